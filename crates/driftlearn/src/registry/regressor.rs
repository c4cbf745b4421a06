//! How the table of regressors becomes one type.

use conformal::{IntervalSettings, Intervals};
use prep::ScaledTargetSettings;
use serde::{Deserialize, Serialize};
use stream::{
    BuildRegressor, Context, Example, Features, Gauge, Prediction, Regression, Regressor, Result,
};

use super::ModelSpec;
use super::regressors::{BASELINES, Kind};

/// Any built-in model of a number, as made by a [`ModelSpec`]. It gives intervals, and can be cloned,
/// stored and resumed.
pub type NumberModel = Intervals<AnyRegressor>;

/// The regressor behind a [`NumberModel`]'s intervals.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct AnyRegressor(pub(super) Kind);

/// A spec for a part of another regressor, which scales the targets and draws the intervals for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct PartSpec(pub(super) ModelSpec);

impl BuildRegressor for PartSpec {
    type Regressor = AnyRegressor;

    fn build_regressor(&self, context: &Context) -> Result<AnyRegressor> {
        self.0.build_part_of_regressor(context)
    }
}

/// A spec whose regressor gets scaled targets, unless it is a baseline, which must repeat them exactly.
struct WholeSpec(PartSpec);

impl BuildRegressor for WholeSpec {
    type Regressor = AnyRegressor;

    fn build_regressor(&self, context: &Context) -> Result<AnyRegressor> {
        let Self(part @ PartSpec(spec)) = self;
        if BASELINES.contains(&spec.learner_name()) {
            return part.build_regressor(context);
        }
        let settings = ScaledTargetSettings(part.clone());
        let scaled = context.build_inner_regressor(&settings, size_of::<AnyRegressor>())?;
        Ok(AnyRegressor(Kind::Scaled(Box::new(scaled))))
    }
}

impl BuildRegressor for ModelSpec {
    type Regressor = NumberModel;

    fn build_regressor(&self, context: &Context) -> Result<NumberModel> {
        self.check_task(stream::TaskKind::Regress)?;
        IntervalSettings::default()
            .around(WholeSpec(PartSpec(self.clone())))
            .build_regressor(context)
    }
}

/// Declares the kinds of `AnyRegressor` and their entries, as `models!` does for classifiers.
macro_rules! regressors {
    (
        |$context:ident, $rest:ident|
        $($kind:ident($type:ty) = $name:literal, $summary:literal, |$($key:ident: $settings:ty),+| $build:expr;)+
    ) => {
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        pub(super) enum Kind {
            #[serde(rename = "scaled")]
            Scaled(Box<prep::ScaledTarget<AnyRegressor>>),
            $(#[serde(rename = $name)] $kind(Box<$type>),)+
        }

        impl AnyRegressor {
            // Inlined, these two would make each program compile every model again.
            #[inline(never)]
            pub(super) fn inner(&self) -> &dyn stream::Regressor {
                match &self.0 {
                    Kind::Scaled(model) => &**model,
                    $(Kind::$kind(model) => &**model,)+
                }
            }

            #[inline(never)]
            pub(super) fn inner_mut(&mut self) -> &mut dyn stream::Regressor {
                match &mut self.0 {
                    Kind::Scaled(model) => &mut **model,
                    $(Kind::$kind(model) => &mut **model,)+
                }
            }
        }

        pub(super) static REGRESSORS: &[$crate::spec::Entry<super::model::Site, AnyRegressor>] = &[$(
            $crate::spec::entry!($name, $summary, |site $(, $key: $settings)+| {
                #[allow(unused_variables)]
                let ($context, $rest) = (&site.context, PartSpec(site.rest.clone()));
                let model = $context.build_inner_regressor(&$build, size_of::<AnyRegressor>())?;
                Ok(AnyRegressor(Kind::$kind(Box::new(model))))
            })
        ),+];
    };
}
pub(super) use regressors;

impl Regressor for AnyRegressor {
    fn learn_example(&mut self, example: Example<'_, Regression>) -> Result<()> {
        self.inner_mut().learn_example(example)
    }

    fn predict_into(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.inner().predict_into(features, out)
    }

    fn check_row(&self, x: &[f64]) -> Result<()> {
        self.inner().check_row(x)
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.inner().memory_bytes()
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.inner().gauges()
    }

    fn reads_tokens(&self) -> bool {
        self.inner().reads_tokens()
    }

    fn set_threads(&mut self, threads: usize) {
        self.inner_mut().set_threads(threads);
    }

    fn minds_age(&self) -> bool {
        self.inner().minds_age()
    }

    fn takes_weights(&self) -> bool {
        self.inner().takes_weights()
    }
}
