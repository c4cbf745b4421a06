//! Keys that belong to no crate's own settings, because they choose how parts are wired together.

use std::str::FromStr;

use boost::NumberLoss;
use drift::AdwinSettings;
use dsscn::DsscnSettings;
use ensemble::{BaggingBlueprint, BaggingSettings};
use fuzzy::Clustering;
use prep::StageSettings;
use qiea::Mixed;
use stream::BuildTransformer;

use super::{AnyDetector, DetectorSpec, ModelSpec};

fn spec<S: FromStr<Err = crate::SpecError>>(text: &str) -> S {
    text.parse().expect("it is in the tables")
}

stream::settings! {
    pub(super) struct NodeWatch {
        /// ADWIN's `delta` at each node; larger reacts sooner and more often by chance.
        drift_delta: f64 = AdwinSettings::default().delta, in stream::settings::OPEN_UNIT;
    }
}

stream::settings! {
    pub(super) struct FixedRanges {
        /// First rows that fix the ranges and are then learned in order; 0 widens them for ever.
        calibrate: usize = 200;
        /// Whether a feature that is constant in those rows gets its range once it varies.
        late: bool = true;
    }
    paper Self::default().late(false);
}

impl FixedRanges {
    pub(super) fn stage<S: BuildTransformer, B>(self, first: S, rest: B) -> StageSettings<S, B> {
        StageSettings::new(first, rest).calibrate(self.calibrate).late(self.late)
    }
}

stream::settings! {
    pub(super) struct LiveRanges {
        /// First rows that fix the scale and are then learned in order; 0 adapts for ever.
        calibrate: usize = 0;
    }
}

impl LiveRanges {
    pub(super) fn stage<S: BuildTransformer, B>(self, first: S, rest: B) -> StageSettings<S, B> {
        StageSettings::new(first, rest).calibrate(self.calibrate).late(true)
    }
}

stream::settings! {
    pub(super) struct Aim {
        /// For a number: `absolute` predicts the median, and `squared` the mean.
        loss: NumberLoss = NumberLoss::Absolute;
    }
}

stream::settings! {
    pub(super) struct Alarm {
        /// The detector that watches the errors.
        detector: DetectorSpec = DetectorSpec::default();
    }
    preset "rcd" => Self::default().detector(spec("ddm"));
}

stream::settings! {
    pub(super) struct LayerAlarm {
        /// The detector whose alarm adds a layer, or `none`.
        detector: Option<DetectorSpec> = Some(spec("hoeffding:drift=0.01,warning=0.01"));
    }
    paper Self::default().detector(Some(spec("hoeffding")));
}

stream::settings! {
    pub(super) struct Chunks {
        /// Rows that the network learns at a time.
        chunk: usize = DsscnSettings::default().chunk, in 1..=100_000_000;
        /// Whether the first chunk comes in parts that double from a few rows.
        early_start: bool = true;
        /// Whether further output weights follow the latest errors row by row.
        correction: bool = true;
    }
    paper Self::default().early_start(false).correction(false);
}

impl Chunks {
    pub(super) fn single_layer(self) -> DsscnSettings {
        let stack = DsscnSettings::default().weighting(false).recall(false);
        stack.chunk(self.chunk).early_start(self.early_start).correction(self.correction)
    }
}

stream::settings! {
    pub(super) struct Generations {
        /// Individuals in a generation of either search.
        population: usize = Mixed::default().population, in 1..=100_000;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Origin {
    Default,
    Paper,
}

stream::settings! {
    pub(super) struct Preset {
        /// `default`, or `paper` for the method as published; other keys override either.
        preset: Origin = Origin::Default;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum RuleOrigin {
    Default,
    Paper,
    Hrfuzzy,
}

stream::settings! {
    pub(super) struct RulePreset {
        /// `default`, `paper` for the method as published, or `hrfuzzy`; other keys override each.
        preset: RuleOrigin = RuleOrigin::Default;
    }
}

stream::settings! {
    pub(super) struct Candidates {
        /// How a class's rows are clustered into candidate rules: `kfcm` or `kmeans`.
        cluster: Clustering = Clustering::Kfcm;
    }
    preset "hrfuzzy" => Self::default().cluster(Clustering::Kmeans);
}

const EAGER_TREE: &str = "ht:grace=50,delta=0.01";

stream::settings! {
    pub(super) struct Base {
        /// The members' model.
        base: ModelSpec = spec(EAGER_TREE);
    }
    preset "dwm" => Self { base: spec("gnb") };
}

stream::settings! {
    pub(super) struct BaggingParts {
        /// The members' model.
        base: ModelSpec = spec("ht:grace=50,delta=0.01,subspace=0.6");
        /// The detector whose alarm replaces a member.
        detector: DetectorSpec = spec("adwin:delta=0.001");
        /// The detector whose alarm starts a member's successor, or `none`.
        warning: Option<DetectorSpec> = Some(spec("adwin:delta=0.01"));
    }
    preset "srp" => Self { base: spec(EAGER_TREE), detector: spec("adwin:delta=1e-5"), warning: Some(spec("adwin:delta=1e-4")) };
    preset "levbag" => Self { base: spec("ht"), detector: spec("adwin"), warning: None };
}

impl BaggingParts {
    /// `member` makes the members' spec into one for their task.
    pub(super) fn wire<B>(
        self,
        settings: BaggingSettings,
        member: impl FnOnce(ModelSpec) -> B,
        seed: u64,
    ) -> stream::Result<BaggingBlueprint<B, AnyDetector>> {
        let warning = self.warning.map(|warning| warning.build(seed)).transpose()?;
        Ok(settings.with_parts(member(self.base), self.detector.build(seed)?, warning))
    }
}

stream::settings! {
    pub(super) struct ExtraExpert {
        /// Any model, to be mixed in as one more expert.
        expert: Option<ModelSpec> = None;
    }
}
