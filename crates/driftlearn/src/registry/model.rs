//! How the table of models becomes one type.

use stream::{
    Batch, Classifier, Context, Example, MultiSourceClassifier, Prediction, Result, Rows,
    WeightedClassifier,
};

use super::ModelSpec;
use super::models::Kind;

/// Any built-in or [registered](crate::register_learner) model, as made by a [`ModelSpec`]. It can be cloned, stored and resumed.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub struct Model(pub(super) Kind);

/// What an entry is built from besides its keys.
pub(super) struct Site {
    pub(super) context: Context,
    /// What follows a stage; nothing follows a learner.
    pub(super) rest: ModelSpec,
}

/// Declares the kinds of `Model` and their entries. Each closure takes settings, whose fields are the entry's keys,
/// and gives what builds the variant; it may use the two names bound at the top.
macro_rules! models {
    (
        |$context:ident, $rest:ident|
        learners { $($learner:ident($learner_type:ty) = $learner_name:literal, $learner_summary:literal,
            |$($learner_key:ident: $learner_settings:ty),+| $learner_build:expr;)+ }
        stages { $($stage:ident($stage_type:ty) = $stage_name:literal, $stage_summary:literal,
            |$($stage_key:ident: $stage_settings:ty),+| $stage_build:expr;)+ }
    ) => {
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        pub(super) enum Kind {
            $(#[serde(rename = $learner_name)] $learner(Box<$learner_type>),)+
            $(#[serde(rename = $stage_name)] $stage(Box<$stage_type>),)+
            #[serde(rename = "own")]
            Own(Box<super::own_model::OwnModel>),
        }

        impl Model {
            // Inlined, these two would make each program compile every model again.
            #[inline(never)]
            pub(super) fn inner(&self) -> &dyn stream::Classifier {
                match &self.0 {
                    $(Kind::$learner(model) => &**model,)+
                    $(Kind::$stage(model) => &**model,)+
                    Kind::Own(model) => &**model,
                }
            }

            #[inline(never)]
            pub(super) fn inner_mut(&mut self) -> &mut dyn stream::Classifier {
                match &mut self.0 {
                    $(Kind::$learner(model) => &mut **model,)+
                    $(Kind::$stage(model) => &mut **model,)+
                    Kind::Own(model) => &mut **model,
                }
            }
        }

        pub(super) static LEARNERS: &[$crate::spec::Entry<super::model::Site, Model>] = &[$(
            $crate::spec::entry!($learner_name, $learner_summary, |site $(, $learner_key: $learner_settings)+| {
                let $context = &site.context;
                Ok(Model(Kind::$learner(Box::new($context.build_inner(&$learner_build, size_of::<Model>())?))))
            })
        ),+];

        pub(super) static STAGES: &[$crate::spec::Entry<super::model::Site, Model>] = &[$(
            $crate::spec::entry!($stage_name, $stage_summary, |site $(, $stage_key: $stage_settings)+| {
                let ($context, $rest) = (&site.context, site.rest.clone());
                Ok(Model(Kind::$stage(Box::new($context.build_inner(&$stage_build, size_of::<Model>())?))))
            })
        ),+];
    };
}
pub(super) use models;

impl Classifier for Model {
    stream::forward_classifier!(Model::inner, Model::inner_mut);
}

/// A model that [takes no weights](Classifier::takes_weights) refuses any but 0 and 1.
impl WeightedClassifier for Model {
    fn learn_weighted(&mut self, x: &[f64], class: usize, weight: f64) -> Result<()> {
        self.learn_example(Example::new(x.into(), class, None).weighted(weight))
    }

    fn test_then_train_weighted(
        &mut self,
        x: &[f64],
        class: usize,
        weight: f64,
        out: &mut Prediction,
    ) -> Result<()> {
        match &mut self.0 {
            Kind::HoeffdingTree(tree) => tree.test_then_train_weighted(x, class, weight, out),
            Kind::AdaptiveTree(tree) => tree.test_then_train_weighted(x, class, weight, out),
            _ => {
                self.predict_into(x, out)?;
                self.learn_weighted(x, class, weight)
            }
        }
    }
}

/// A model that cannot adapt, or that stands behind `reset`, learns the sources pooled, and has no use for the target.
impl MultiSourceClassifier for Model {
    fn learn_streams(&mut self, sources: &[Batch], target: Rows<'_>) -> Result<()> {
        match &mut self.0 {
            Kind::Aomsda(model) => model.learn_streams(sources, target),
            Kind::Grf(stage) => stage.learn_streams(sources, target),
            Kind::Scale(stage) => stage.learn_streams(sources, target),
            Kind::MinMax(stage) => stage.learn_streams(sources, target),
            Kind::Dense(stage) => stage.learn_streams(sources, target),
            _ => stream::learn_pooled(self, sources),
        }
    }

    fn source_weights(&self) -> &[f64] {
        match &self.0 {
            Kind::Aomsda(model) => model.source_weights(),
            Kind::Grf(stage) => stage.source_weights(),
            Kind::Scale(stage) => stage.source_weights(),
            Kind::MinMax(stage) => stage.source_weights(),
            Kind::Dense(stage) => stage.source_weights(),
            _ => &[],
        }
    }
}
