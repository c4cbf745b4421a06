//! Which outcomes count, and how much.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use stream::settings::check_range;
use stream::{Result, check_state};

use crate::{Outcome, Scores};

/// The weight of new rows is brought back to 1 when it has grown to this.
const RESCALE_AT: f64 = 1e100;

/// How far back a [`Scorer`] looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Horizon {
    /// Every row counts alike.
    #[default]
    Cumulative,
    /// Only this many of the latest rows count.
    Window(usize),
    /// With each row, all earlier ones count this many times as much: from 0.001 to 1.
    Fading(f64),
}

impl Horizon {
    fn validate(self) -> Result<()> {
        match self {
            Self::Cumulative => Ok(()),
            Self::Window(rows) => check_range("window", rows, 1..),
            Self::Fading(factor) => check_range("fading", factor, 0.001..=1.0),
        }
    }
}

stream::stored! {
    /// Takes outcomes one at a time and gives their [`Scores`]. The default is cumulative.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Scorer {
        horizon: Horizon,
        tally: Scores,
        /// New rows count this much more instead of old ones less, which would touch every cell.
        boost: f64,
        window: VecDeque<Outcome>,
    }
}

impl Default for Scorer {
    fn default() -> Self {
        Self {
            horizon: Horizon::Cumulative,
            tally: Scores::default(),
            boost: 1.0,
            window: VecDeque::new(),
        }
    }
}

impl Scorer {
    /// A scorer with no outcomes. Fails on an empty window or a factor out of range.
    pub fn new(horizon: Horizon) -> Result<Self> {
        horizon.validate()?;
        Ok(Self { horizon, ..Self::default() })
    }

    /// Takes one outcome. Fails on an impossible class, probability or weight.
    #[inline]
    pub fn record(&mut self, outcome: Outcome) -> Result<()> {
        outcome.check()?;
        match self.horizon {
            Horizon::Cumulative => self.tally.add(&outcome, outcome.weight),
            Horizon::Window(rows) => {
                if self.window.len() >= rows {
                    self.window.pop_front();
                }
                self.window.push_back(outcome);
            }
            Horizon::Fading(factor) => {
                self.boost /= factor;
                if self.boost > RESCALE_AT {
                    self.tally.scale(1.0 / std::mem::replace(&mut self.boost, 1.0));
                }
                self.tally.add(&outcome, outcome.weight * self.boost);
            }
        }
        Ok(())
    }

    /// The scores within the horizon. A window is tallied afresh, in time linear in its length.
    pub fn scores(&self) -> Scores {
        let mut scores = self.tally.clone();
        scores.scale(1.0 / self.boost);
        self.window.iter().for_each(|outcome| scores.add(outcome, outcome.weight));
        scores
    }

    fn restore(&mut self) -> Result<()> {
        self.horizon.validate()?;
        self.window.iter().try_for_each(Outcome::check)?;
        check_state((1.0..=RESCALE_AT).contains(&self.boost), "a fading weight is impossible")
    }
}
