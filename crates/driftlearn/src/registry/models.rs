//! The table of models. One entry here gives a model to the command line, the conformance checks and
//! the benchmarks. An entry's name is part of the stored format.

use std::convert::identity;

use aomsda::AomsdaSettings;
use autoencoder::AutoencoderSettings;
use baseline::{MajoritySettings, NoChangeSettings};
use bayes::{GaussianNbSettings, MultinomialNbSettings};
use blend::AutoSettings;
use boost::BoostSettings;
use drift::{AdwinSettings, DetectA, RoughSet};
use dsscn::DsscnSettings;
use ensemble::{BaggingSettings, DwmSettings, LearnNseSettings, RcdSettings};
use grf::GrfSettings;
use knn::{KnnSettings, SamKnnSettings};
use linear::{PassiveAggressiveSettings, PerceptronSettings, SgdSettings, SoftmaxSettings};
use metrics::CentralMoments;
use mlp::MlpSettings;
use neve::NeveSettings;
use prep::{DenseSettings, MinMaxSettings, ResetSettings, ScaleSettings, Stage, StageSettings};
use qiea::Mixed;
use scn::EscnSettings;
use thrfuzzy::ThrFuzzySettings;
use tree::{AdaptiveTreeSettings, HoeffdingTreeSettings};

use super::model::models;
use super::wiring::*;
use super::{AnyDetector, Model, ModelSpec};

models! {
    |context, rest|
    learners {
        Majority(baseline::Majority) = "majority", "the most frequent label so far",
            |settings: MajoritySettings| settings;
        NoChange(baseline::NoChange) = "no-change", "the last label, repeated",
            |settings: NoChangeSettings| settings;
        Knn(Densely<knn::Knn>) = "knn", "nearest neighbours among the latest rows",
            |settings: KnnSettings| densely(settings);
        HoeffdingTree(tree::HoeffdingTree) = "ht", "Hoeffding tree",
            |settings: HoeffdingTreeSettings| settings;
        AdaptiveTree(tree::AdaptiveTree) = "hat", "Hoeffding adaptive tree, which replaces stale subtrees",
            |growth: HoeffdingTreeSettings, watch: NodeWatch| AdaptiveTreeSettings::new(
                growth,
                AdwinSettings::default().delta(watch.drift_delta),
            );
        MultinomialNb(Densely<bayes::MultinomialNb>) = "mnb", "multinomial naive Bayes, for counts and amounts",
            |settings: MultinomialNbSettings| densely(settings);
        GaussianNb(bayes::GaussianNb) = "gnb", "Gaussian naive Bayes",
            |settings: GaussianNbSettings| settings;
        Sgd(Densely<linear::MarginClassifier>) = "sgd", "linear support vector machine by gradient descent",
            |settings: SgdSettings| densely(settings);
        Perceptron(Densely<linear::MarginClassifier>) = "perceptron", "perceptron",
            |settings: PerceptronSettings| densely(settings);
        PassiveAggressive(Densely<linear::MarginClassifier>) = "pa", "passive-aggressive linear classifier",
            |settings: PassiveAggressiveSettings| densely(settings);
        Mlp(Densely<mlp::Mlp>) = "mlp", "multilayer perceptron",
            |settings: MlpSettings| densely(settings);
        Softmax(Densely<linear::Softmax>) = "softmax", "softmax regression",
            |settings: SoftmaxSettings| densely(settings);
        Dsscn(Densely<dsscn::Dsscn<AnyDetector>>) = "dsscn", "a stack of evolving fuzzy networks that adds a layer on drift",
            |_preset: Preset, stack: DsscnSettings, layer: EscnSettings, alarm: LayerAlarm| densely(stack.with_parts(
                layer,
                alarm.detector.map(|detector| detector.build(context.seed())).transpose()?,
            ));
        Escn(Densely<dsscn::Dsscn>) = "escn", "one evolving fuzzy network, with no drift detector",
            |_preset: Preset, rows: Chunks, layer: EscnSettings| densely(rows.single_layer().with_parts(layer, None));
        Aomsda(Densely<aomsda::Aomsda>) = "aomsda", "a self-sizing autoencoder that adapts from labelled streams to an unlabelled one",
            |_preset: Preset, adaptation: AomsdaSettings, network: AutoencoderSettings, moments: CentralMoments|
                densely(adaptation.with_parts(network, moments));
        Neve(Densely<neve::Neve>) = "neve", "an ensemble of small networks, evolved on each block by quantum-inspired search",
            |_preset: Preset, ensemble: NeveSettings, search: Generations, detector: DetectA| densely(ensemble.with_parts(
                NeveSettings::network_optimiser().population(search.population),
                Mixed::default().population(search.population),
                detector,
            ));
        ThrFuzzy(thrfuzzy::ThrFuzzy) = "thrfuzzy", "a short list of fuzzy rules that a person can read",
            |_preset: RulePreset, rules: ThrFuzzySettings, detector: RoughSet, method: Candidates| rules.with_parts(detector, method.cluster);
        HrFuzzy(thrfuzzy::ThrFuzzy) = "hrfuzzy", "its forerunner, which is `thrfuzzy:preset=hrfuzzy`",
            |rules: ThrFuzzySettings, detector: RoughSet, method: Candidates| rules.with_parts(detector, method.cluster);
        Arf(Bagged) = "arf", "Adaptive Random Forest",
            |bagging: BaggingSettings, parts: BaggingParts| parts.wire(bagging, identity, context.seed())?;
        Srp(Bagged) = "srp", "Streaming Random Patches: each member sees some of the features",
            |bagging: BaggingSettings, parts: BaggingParts| parts.wire(bagging, identity, context.seed())?;
        LevBag(Bagged) = "levbag", "leveraging bagging",
            |bagging: BaggingSettings, parts: BaggingParts| parts.wire(bagging, identity, context.seed())?;
        SamKnn(Densely<knn::SamKnn>) = "sam-knn", "nearest neighbours with a short-term and a long-term memory",
            |settings: SamKnnSettings| densely(settings);
        Dwm(ensemble::Dwm<ModelSpec>) = "dwm", "Dynamic Weighted Majority",
            |settings: DwmSettings, members: Base| settings.with_parts(members.base);
        LearnNse(ensemble::LearnNse<ModelSpec>) = "learn-nse", "Learn++.NSE: a member for each chunk, weighted by its recent errors",
            |settings: LearnNseSettings, members: Base| settings.with_parts(members.base);
        LearnCds(ensemble::LearnNse<ModelSpec>) = "learn-cds", "Learn++.CDS: the same, with rare classes oversampled",
            |settings: LearnNseSettings, members: Base| settings.with_parts(members.base);
        Rcd(ensemble::Rcd<ModelSpec, AnyDetector>) = "rcd", "a learner for each concept, taken up again when it recurs",
            |settings: RcdSettings, members: Base, alarm: Alarm| settings.with_parts(members.base, alarm.detector.build(context.seed())?);
        Boost(boost::Boost) = "boost", "gradient-boosted trees on the latest rows",
            |settings: BoostSettings, _aim: Aim| settings;
        Auto(blend::Auto<Model>) = "auto", "boosted trees and linear models, corrected by short memories as far as the labels are fresh",
            |settings: AutoSettings, extra: ExtraExpert, _aim: Aim| settings.with_experts(Vec::from_iter(extra.expert));
    }
    stages {
        Grf(Stage<grf::Grf, Model>) = "grf", "Gaussian receptive fields in place of each number",
            |_preset: Preset, settings: GrfSettings, ranges: FixedRanges| ranges.stage(settings, rest);
        Scale(Stage<prep::Scale, Model>) = "scale", "mean 0 and deviation 1 for each number",
            |settings: ScaleSettings, ranges: LiveRanges| ranges.stage(settings, rest);
        MinMax(Stage<prep::MinMax, Model>) = "minmax", "each number's range mapped onto 0 to 1",
            |settings: MinMaxSettings, ranges: LiveRanges| ranges.stage(settings, rest);
        Dense(Stage<prep::Dense, Model>) = "dense", "gaps filled and categories encoded; learners that need it have it built in",
            |settings: DenseSettings| StageSettings::new(settings, rest);
        Reset(prep::Reset<ModelSpec, AnyDetector>) = "reset", "restarts what follows when its error rises",
            |alarm: Alarm| ResetSettings::new(alarm.detector.build(context.seed())?, rest);
    }
}

type Bagged = ensemble::Bagging<ModelSpec, AnyDetector>;

/// A learner that needs complete, numeric rows, behind the stage that makes them.
type Densely<C> = Stage<prep::Dense, C>;

pub(super) fn densely<B>(learner: B) -> StageSettings<DenseSettings, B> {
    StageSettings::new(DenseSettings::default(), learner)
}
