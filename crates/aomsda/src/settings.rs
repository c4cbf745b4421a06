//! How the streams are combined.

use autoencoder::AutoencoderSettings;
use metrics::{CentralMoments, Discrepancy};
use serde::{Deserialize, Serialize};
use stream::settings::check_range;
use stream::{Build, Context, Result, Settings};

use crate::Aomsda;

/// What the discrepancy between a source and the target does to the encoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Penalty {
    /// It is itself minimised.
    Gradient,
    /// It sets the strength of an L2 penalty, as the paper has it.
    Decay,
}

/// The order in which a round's rows are learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Order {
    /// All streams shuffled together.
    Mixed,
    /// One stream after another, as the paper has it, so that the last source has the last word.
    InTurn,
}

stream::settings! {
    /// Settings for [`Aomsda`]. By themselves they build it with the default network and discrepancy.
    pub struct AomsdaSettings {
        /// How sharply a source far from the target loses weight; 0 ignores the distance.
        selectivity: f64 = 2.0, in 0.0..=100.0;
        /// Whether a source also loses weight if its labels go against the other sources'.
        agreement: bool = true;
        /// Whether a linear model of the pooled sources answers as far as it does better.
        pooling: bool = true;
        /// Strength of the pull that makes sources and target look alike; 0 turns it off.
        alignment: f64 = 1.0, in 0.0..=1000.0;
        /// How that pull acts: `gradient` or `decay`.
        penalty: Penalty = Penalty::Gradient;
        /// Strength of the pull that makes neighbouring target rows agree; 0 turns it off.
        smoothing: f64 = 1.0, in 0.0..=1000.0;
        /// Rows of each stream between adaptation steps; `none` is the whole batch.
        block: Option<usize> = Some(64);
        /// The order of a round's rows: `mixed` or `in-turn`.
        order: Order = Order::Mixed;
    }
    check block_has_pairs;
    paper Self {
        selectivity: 0.0,
        agreement: false,
        pooling: false,
        penalty: Penalty::Decay,
        block: None,
        order: Order::InTurn,
        ..Self::default()
    };
}

fn block_has_pairs(settings: &AomsdaSettings) -> Result<()> {
    check_range("block", settings.block.unwrap_or(2), 2..)
}

impl AomsdaSettings {
    /// Adds the network's settings, and the measure of how far a source is from the target.
    pub fn with_parts<D: Discrepancy>(
        self,
        network: AutoencoderSettings,
        discrepancy: D,
    ) -> AomsdaBlueprint<D> {
        AomsdaBlueprint { adaptation: self, network, discrepancy }
    }
}

impl Build for AomsdaSettings {
    type Model = Aomsda;

    fn build(&self, context: &Context) -> Result<Aomsda> {
        self.clone()
            .with_parts(AutoencoderSettings::default(), CentralMoments::default())
            .build(context)
    }
}

/// All that an [`Aomsda`] is built from; see [`AomsdaSettings::with_parts`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AomsdaBlueprint<D = CentralMoments> {
    pub(crate) adaptation: AomsdaSettings,
    pub(crate) network: AutoencoderSettings,
    pub(crate) discrepancy: D,
}

impl AomsdaBlueprint {
    /// Our closest reading of the paper, in the network too.
    pub fn paper() -> Self {
        AomsdaSettings::paper().with_parts(AutoencoderSettings::paper(), CentralMoments::paper())
    }
}
