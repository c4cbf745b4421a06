//! How the rules are found and used.

use drift::{ChunkDetector, RoughSet};
use fuzzy::{Aggregate, Clusterer, Clustering, Connective, Defuzzifier, Peaks, Weighting};
use metrics::EntropyWeight;
use serde::{Deserialize, Serialize};
use stream::{Batch, Build, Context, Result, Settings};

use crate::ThrFuzzy;

/// When the rules are revised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Update {
    /// After every chunk.
    Always,
    /// After an alarm, or a class or category that the model has not met.
    Drift,
}

stream::settings! {
    /// Settings for [`ThrFuzzy`]. By themselves they build it with the default detector and clusterer.
    pub struct ThrFuzzySettings {
        /// Rows learned at a time; the model reacts no faster than this.
        chunk: usize = 100, in 1..=100_000_000;
        /// Chunks in the window that weighs the rules; an alarm empties it.
        window_chunks: usize = 10, in 1..=1_000_000;
        /// Most terms of a numeric feature, from very low to very high.
        terms: usize = 5, in 2..=1000;
        /// Where the terms peak: between the classes' `borders`, by `quantile`, or evenly over the `range`.
        peaks: Peaks = Peaks::Borders;
        /// Most rules for each class.
        rules: usize = 8, in 1..=1000;
        /// Most conditions in a rule; 0 tests every feature.
        conditions: usize = 3;
        /// How conditions are joined: `product`, `min` or `or`.
        connective: Connective = Connective::Product;
        /// A rule's weight: `fitted` with the others, its `margin` of confidence, or the `count` of its rows.
        weight: Weighting = Weighting::Fitted;
        /// A class's score: the `sum` or the `max` of its rules' votes.
        aggregate: Aggregate = Aggregate::Sum;
        /// How scores become a class: `argmax`, `centroid` or `bisector`.
        decide: Defuzzifier = Defuzzifier::Argmax;
        /// When the rules are revised: `always`, or on `drift`.
        update: Update = Update::Always;
        /// How features are weighed when rules are compared: `tanh` or `sigmoid`.
        holo: EntropyWeight = EntropyWeight::Tanh;
        /// Whether the first eight chunks come in parts that grow from a few rows.
        early_start: bool = true;
    }
    paper Self {
        window_chunks: 1,
        terms: 3,
        peaks: Peaks::Range,
        rules: 2,
        conditions: 0,
        connective: Connective::Min,
        weight: Weighting::Count,
        aggregate: Aggregate::Max,
        decide: Defuzzifier::Centroid,
        update: Update::Drift,
        early_start: false,
        ..Self::default()
    };
    preset "hrfuzzy" => Self::paper().holo(EntropyWeight::Sigmoid);
}

impl ThrFuzzySettings {
    /// Weights can be fitted only where votes add up, and a rule without conditions fires.
    pub(crate) fn is_fitted(&self) -> bool {
        self.weight == Weighting::Fitted
            && self.aggregate == Aggregate::Sum
            && self.connective != Connective::Or
    }

    /// Adds a fresh detector, and the clusterer that proposes rules.
    pub fn with_parts<D: ChunkDetector, C: Clusterer>(
        self,
        detector: D,
        clusterer: C,
    ) -> ThrFuzzyBlueprint<D, C> {
        ThrFuzzyBlueprint { settings: self, detector, clusterer }
    }
}

impl Build for ThrFuzzySettings {
    type Model = ThrFuzzy;

    fn build(&self, context: &Context) -> Result<ThrFuzzy> {
        self.clone().with_parts(RoughSet::default(), Clustering::Kfcm).build(context)
    }
}

/// All that a [`ThrFuzzy`] is built from; see [`ThrFuzzySettings::with_parts`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ThrFuzzyBlueprint<D = RoughSet, C = Clustering> {
    pub(crate) settings: ThrFuzzySettings,
    pub(crate) detector: D,
    pub(crate) clusterer: C,
}

impl ThrFuzzyBlueprint {
    /// Our closest reading of the paper. On some streams it scores below the majority class.
    pub fn paper() -> Self {
        ThrFuzzySettings::paper().with_parts(RoughSet::paper(), Clustering::Kfcm)
    }

    /// The paper's forerunner and rival: the same with k-means and the sigmoid weight.
    pub fn hrfuzzy() -> Self {
        ThrFuzzySettings::paper()
            .holo(EntropyWeight::Sigmoid)
            .with_parts(RoughSet::paper(), Clustering::Kmeans)
    }
}

impl<D: ChunkDetector, C: Clusterer> ThrFuzzyBlueprint<D, C> {
    /// The most that the model can take at its caps, with its working space while it learns a chunk.
    pub(crate) fn bytes_for(&self, width: usize, classes: usize) -> usize {
        let ThrFuzzySettings { chunk, window_chunks, terms, rules, conditions, .. } = self.settings;
        let longest = if conditions == 0 { width } else { conditions.min(width) };
        [
            size_of::<ThrFuzzy<D, C>>() + self.detector.chunk_memory_limit(chunk),
            Batch::<usize>::bytes_for(width + 2, chunk.saturating_mul(2 * window_chunks + 3)),
            chunk.saturating_mul(window_chunks).saturating_mul((rules + 10) * size_of::<f64>()),
            2 * chunk * rules * size_of::<f64>(),
            2 * width * (2 * terms + 11) * size_of::<f64>(),
            2 * (rules + 1) * (classes * (80 + 16 * longest) + 16 * (width + rules)),
            (2 * classes + 1) * size_of::<f64>(),
        ]
        .into_iter()
        .fold(0, usize::saturating_add)
    }
}
