//! What sets the bagging ensembles apart.

use drift::{Adwin, Detector};
use serde::{Deserialize, Serialize};
use stream::settings::FRACTION;

/// Which member an alarm replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Replace {
    /// The one that raised it.
    Alarmed,
    /// The one with the highest error, at most once in 32 rows.
    Worst,
}

stream::settings! {
    /// Settings for [`Bagging`](crate::Bagging). Over trees that draw features for each leaf, and with a
    /// warning detector, the defaults are the Adaptive Random Forest of Gomes and others (2017).
    pub struct BaggingSettings {
        /// Members.
        trees: usize = 10, in 1..=100_000;
        /// Mean of the Poisson weight with which a member learns a row.
        lambda: f64 = 6.0, in 0.01..=100.0;
        /// Share of the features, at least two, that each member draws and sees.
        patch: f64 = 1.0, in FRACTION;
        /// Which member an alarm replaces: the `alarmed` one or the `worst`.
        replace: Replace = Replace::Alarmed;
        /// A member's vote counts as its accuracy to this power.
        power: u8 = 1, in 0..=32;
        /// Rows that this accuracy remembers; `none` is all since the member began.
        memory: Option<u32> = None;
    }
    check memory_is_possible;
    preset "srp" => Self::random_patches();
    preset "levbag" => Self::leveraging();
}

fn memory_is_possible(settings: &BaggingSettings) -> stream::Result<()> {
    stream::settings::check_range("memory", settings.memory.unwrap_or(2), 2..)
}

impl BaggingSettings {
    /// Streaming Random Patches (Gomes, Read and Bifet, 2019), given a warning detector. The paper has a
    /// `power` of 1, with which ten members are at the mercy of a few poor patches.
    pub fn random_patches() -> Self {
        Self::default().patch(0.6).power(8)
    }

    /// Leveraging bagging (Bifet, Holmes and Pfahringer, 2010), given no warning detector.
    pub fn leveraging() -> Self {
        Self::default().replace(Replace::Worst).power(0)
    }

    /// Adds the members' settings and a fresh detector of their errors. When the more sensitive
    /// `warning` sees a rise, a successor starts to learn in the background.
    pub fn with_parts<B, D: Detector>(
        self,
        base: B,
        detector: D,
        warning: Option<D>,
    ) -> BaggingBlueprint<B, D> {
        BaggingBlueprint { settings: self, base, detector, warning }
    }
}

/// All that a [`Bagging`](crate::Bagging) is built from; see [`BaggingSettings::with_parts`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BaggingBlueprint<B, D = Adwin> {
    pub(super) settings: BaggingSettings,
    pub(super) base: B,
    pub(super) detector: D,
    pub(super) warning: Option<D>,
}
