//! The linear model that answers where adaptation does not pay.

use linear::{Softmax, SoftmaxSettings, Step};
use prep::{Scale, ScaleSettings};
use serde::{Deserialize, Serialize};
use stream::{
    Build, BuildTransformer, Classifier, Context, Moments, Prediction, Result, Transformer,
    WeightedClassifier, check_state,
};

use crate::classifier::CLAMP;

const RATE: f64 = 0.01;
const ROWS_REMEMBERED: f64 = 3000.0;
const BATCHES_REMEMBERED: f64 = 20.0;
/// The network must be right on this share of the rows more, because it carries over to the target less
/// surely.
const HEAD_START: f64 = 0.01;
/// The rows of lead that multiply the odds of a model's share by e.
const DECISIVE_LEAD: f64 = 30.0;

/// Softmax regression for scaled rows. Its owner answers for the memory.
pub(crate) fn linear_model(width: usize, rate: f64) -> Result<Softmax> {
    let settings = SoftmaxSettings::default().step(Step::Constant).rate(rate);
    settings.build(&Context::numeric(width).with_budget(usize::MAX))
}

/// It takes the features in use, unscaled.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pooling {
    /// By the sources alone, because a target far from them would shrink what tells their classes apart.
    scale: Scale,
    model: Softmax,
    /// By how many rows it has lately been right more often than the network.
    lead: f64,
    /// The faded number of rows on which they were compared.
    rows: f64,
    /// The share of the latest batches in which the target lay far from all the sources.
    apartness: Moments,
}

impl Pooling {
    pub(crate) fn new(width: usize) -> Result<Self> {
        let context = Context::numeric(width).with_budget(usize::MAX);
        let scale =
            BuildTransformer::build(&ScaleSettings::default().clamp(Some(CLAMP)), &context)?;
        Ok(Self {
            scale,
            model: linear_model(width, RATE)?,
            lead: 0.0,
            rows: 0.0,
            apartness: Moments::default(),
        })
    }

    pub(crate) fn bytes_for(width: usize, classes: usize) -> usize {
        Softmax::bytes_for(width, classes) + 8 * width * size_of::<f64>()
    }

    #[inline]
    pub(crate) fn widen(&mut self, width: usize) {
        self.scale.widen(width);
        self.model.widen(width);
    }

    #[inline]
    pub(crate) fn predict_into(
        &self,
        values: impl Iterator<Item = f64>,
        out: &mut Prediction,
    ) -> Result<()> {
        out.with_scratch(|x, out| {
            x.extend(values);
            out.with_scratch(|z, out| {
                self.scale.transform_into(x, z)?;
                self.model.predict_into(z, out)
            })
        })
    }

    #[inline]
    pub(crate) fn learn(
        &mut self,
        values: impl Iterator<Item = f64>,
        class: usize,
        weight: f64,
        scratch: &mut Prediction,
    ) -> Result<()> {
        scratch.with_scratch(|x, scratch| {
            x.extend(values);
            self.scale.learn_one(x)?;
            scratch.with_scratch(|z, _| {
                self.scale.transform_into(x, z)?;
                self.model.learn_weighted(z, class, weight)
            })
        })
    }

    pub(crate) fn note_target(&mut self, is_apart: bool) {
        self.apartness.add_within(is_apart.into(), BATCHES_REMEMBERED);
    }

    /// Its share of the answer. Where the target stays apart, the sources' rows do not tell what adaptation
    /// gains, and the network answers alone.
    #[inline]
    pub(crate) fn share(&self) -> f64 {
        if self.apartness.mean() > 0.8 {
            return 0.0;
        }
        kernels::sigmoid((self.lead + HEAD_START * self.rows) / DECISIVE_LEAD)
    }

    /// Counts a labelled row that neither has learned yet.
    #[inline]
    pub(crate) fn compare(&mut self, [is_right, is_network_right]: [bool; 2], weight: f64) {
        let gain = f64::from(is_right) - f64::from(is_network_right);
        let lead = (1.0 - weight / ROWS_REMEMBERED) * self.lead + weight * gain;
        self.rows = (1.0 - weight / ROWS_REMEMBERED) * self.rows + weight;
        // What fades for long enough becomes subnormal, and slow.
        self.lead = if lead.abs() < 1e-9 { 0.0 } else { lead };
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        self.scale.memory_bytes() + self.model.memory_bytes()
    }

    pub(crate) fn check(&self, width: usize, classes: usize) -> Result<()> {
        let widths =
            [self.model.width(), self.scale.moments().len(), self.scale.output_shape().width()];
        let fits = widths == [width; 3] && self.model.n_classes() <= classes;
        check_state(
            fits && (self.lead + self.rows).is_finite(),
            "the pooled model does not fit the network",
        )
    }
}
