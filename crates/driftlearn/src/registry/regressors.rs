//! The table of the learners and stages that can predict a number. One that can also classify has the keys
//! of its entry among the classifiers. An entry's name is part of the stored format.

use baseline::{LastSettings, MeanSettings};
use blend::AutoSettings;
use boost::BoostSettings;
use ensemble::BaggingSettings;
use grf::GrfSettings;
use knn::KnnSettings;
use linear::LeastSquaresSettings;
use prep::{DenseSettings, MinMaxSettings, ScaleSettings, Stage, StageSettings};
use scn::EscnSettings;
use stream::{Regressing, Regression};
use tree::HoeffdingTreeSettings;

use super::AnyDetector;
use super::models::densely;
use super::regressor::{AnyRegressor, PartSpec, regressors};
use super::wiring::*;

pub(super) const BASELINES: [&str; 2] = ["mean", "last"];

regressors! {
    |context, rest|
    Auto(blend::AutoRegressor) = "auto", "boosted trees and linear models, corrected by the newest labels as far as they are fresh",
        |settings: AutoSettings, aim: Aim| settings.with_loss(aim.loss);
    Boost(boost::BoostRegressor) = "boost", "gradient-boosted trees on the latest rows",
        |settings: BoostSettings, aim: Aim| settings.with_loss(aim.loss);
    Linear(Densely<linear::LeastSquares>) = "linear", "linear least squares that forgets",
        |settings: LeastSquaresSettings| densely(settings);
    Knn(Densely<knn::KnnRegressor>) = "knn", "the mean of the nearest neighbours among the latest rows",
        |settings: KnnSettings| densely(settings);
    Tree(tree::RegressionTree) = "ht", "Hoeffding regression tree",
        |settings: HoeffdingTreeSettings| settings;
    Arf(Bagged) = "arf", "Adaptive Random Forest",
        |bagging: BaggingSettings, parts: BaggingParts| parts.wire(bagging, PartSpec, context.seed())?;
    Srp(Bagged) = "srp", "Streaming Random Patches: each member sees some of the features",
        |bagging: BaggingSettings, parts: BaggingParts| parts.wire(bagging, PartSpec, context.seed())?;
    LevBag(Bagged) = "levbag", "leveraging bagging",
        |bagging: BaggingSettings, parts: BaggingParts| parts.wire(bagging, PartSpec, context.seed())?;
    Escn(Densely<dsscn::EscnRegressor>) = "escn", "one evolving fuzzy network, with no drift detector",
        |_preset: Preset, rows: Chunks, layer: EscnSettings| densely(rows.single_layer().for_a_number(layer));
    Mean(baseline::Mean) = "mean", "the mean of the targets so far",
        |settings: MeanSettings| settings;
    Last(baseline::Last) = "last", "the last target, repeated",
        |settings: LastSettings| settings;
    Grf(Before<grf::Grf>) = "grf", "Gaussian receptive fields in place of each number",
        |_preset: Preset, settings: GrfSettings, ranges: FixedRanges| ranges.stage(settings, rest);
    Scale(Before<prep::Scale>) = "scale", "mean 0 and deviation 1 for each number",
        |settings: ScaleSettings, ranges: LiveRanges| ranges.stage(settings, rest);
    MinMax(Before<prep::MinMax>) = "minmax", "each number's range mapped onto 0 to 1",
        |settings: MinMaxSettings, ranges: LiveRanges| ranges.stage(settings, rest);
    Dense(Before<prep::Dense>) = "dense", "gaps filled and categories encoded",
        |settings: DenseSettings| StageSettings::new(settings, rest);
}

type Bagged = ensemble::Bagging<Regressing<PartSpec>, AnyDetector>;
type Before<T> = Stage<T, AnyRegressor, Regression>;
type Densely<R> = Stage<prep::Dense, R, Regression>;
