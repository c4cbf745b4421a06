//! The three ways in which a [`MarginClassifier`] moves a plane.

use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};
use stream::settings::POSITIVE;
use stream::{Build, Context, Result, Settings};

use crate::MarginClassifier;

/// How the step size of SGD changes over time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Schedule {
    /// 1 / (l2 (1000 + rows learned)).
    Decaying,
    /// Always `rate`, which keeps following a drifting stream.
    Constant,
}

stream::settings! {
    /// Stochastic gradient descent on the hinge loss: a linear support vector machine.
    pub struct SgdSettings {
        /// Strength of the L2 penalty.
        l2: f64 = 1e-4, in 1e-12..=1.0;
        /// `decaying`, or `constant` for a fixed step.
        schedule: Schedule = Schedule::Decaying;
        /// The step under the constant schedule.
        rate: f64 = 0.01, in POSITIVE;
    }
}

stream::settings! {
    /// Rosenblatt's perceptron: a whole step on each mistake.
    pub struct PerceptronSettings {}
}

/// How a passive-aggressive step is held back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Slack {
    /// PA-I: no step is larger than `c`.
    Linear,
    /// PA-II: every step is damped by 1 / 2c.
    Squared,
}

stream::settings! {
    /// The passive-aggressive rule (Crammer and others, 2006): the least step that gives the row a
    /// margin of 1.
    pub struct PassiveAggressiveSettings {
        /// Aggressiveness: smaller resists noise.
        c: f64 = 1.0, in POSITIVE;
        /// `linear` for PA-I, `squared` for PA-II.
        slack: Slack = Slack::Linear;
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rule {
    Sgd(SgdSettings),
    Perceptron(PerceptronSettings),
    PassiveAggressive(PassiveAggressiveSettings),
}

/// A plane's weights are multiplied by `keep`, and then it moves `step` towards the row.
pub(crate) struct Move {
    pub(crate) keep: f64,
    pub(crate) step: f64,
}

impl Rule {
    pub(crate) fn validate(&self) -> Result<()> {
        match self {
            Self::Sgd(settings) => settings.validate(),
            Self::Perceptron(settings) => settings.validate(),
            Self::PassiveAggressive(settings) => settings.validate(),
        }
    }

    /// The move for a row whose score, signed so that positive is right, is `margin`.
    #[inline]
    pub(crate) fn respond(&self, margin: f64, x: &[f64], weight: f64, rows_learned: u64) -> Move {
        match self {
            Self::Sgd(sgd) => {
                let rate = match sgd.schedule {
                    Schedule::Decaying => 1.0 / (sgd.l2 * (1000.0 + rows_learned as f64)),
                    Schedule::Constant => sgd.rate,
                };
                let step = select_unpredictable(margin <= 1.0, rate * weight, 0.0);
                Move { keep: (1.0 - rate * sgd.l2).max(0.0), step }
            }
            Self::Perceptron(_) => {
                Move { keep: 1.0, step: if margin <= 0.0 { weight } else { 0.0 } }
            }
            Self::PassiveAggressive(_) if margin >= 1.0 => Move { keep: 1.0, step: 0.0 },
            Self::PassiveAggressive(pa) => {
                let loss = 1.0 - margin;
                let length = kernels::dot(x, x);
                let cap = pa.c * weight;
                let step = match pa.slack {
                    Slack::Linear if length == 0.0 => 0.0,
                    Slack::Linear => (loss / length).min(cap),
                    // The step is sized for the weights alone, so on a short row a large `c` would
                    // overshoot with the bias, further each time.
                    Slack::Squared => (loss / (length + 0.5 / cap)).min(stream::MAX_MAGNITUDE),
                };
                Move { keep: 1.0, step }
            }
        }
    }
}

macro_rules! builds_margin_classifier {
    ($($settings:ident => $rule:ident),*) => {$(
        impl Build for $settings {
            type Model = MarginClassifier;

            fn build(&self, context: &Context) -> Result<MarginClassifier> {
                MarginClassifier::new(Rule::$rule(self.clone()), context)
            }
        }
    )*};
}

builds_margin_classifier!(
    SgdSettings => Sgd,
    PerceptronSettings => Perceptron,
    PassiveAggressiveSettings => PassiveAggressive
);
