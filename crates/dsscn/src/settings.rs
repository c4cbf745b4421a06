//! How a stack is put together.

use drift::{Detector, Hoeffding, HoeffdingSettings};
use prep::Varying;
use scn::{Correction, EscnSettings};
use serde::{Deserialize, Serialize};
use spread::Covariance;
use stream::settings::NON_NEGATIVE;
use stream::{Batch, Build, Context, Result};

use crate::Dsscn;
use crate::layer::Layer;
use crate::pass::scratch_for;

/// What the detector is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Watched {
    /// Whether the top layer got each row wrong.
    Errors,
    /// The mean of each row's scaled features, which misses a change that leaves them where they are.
    Inputs,
}

stream::settings! {
    /// Settings for [`Dsscn`]. By themselves they build it with default layers and detector.
    pub struct DsscnSettings {
        /// Rows that the layers learn at a time.
        chunk: usize = 500, in 1..=100_000_000;
        /// Most layers; beyond it the lowest goes.
        max_layers: usize = 8, in 1..=1000;
        /// How much of the outputs below is mixed into a layer's input.
        shift: f64 = 0.001, in 0.0..=1.0;
        /// Whether features that repeat others are scaled down.
        weighting: bool = true;
        /// Whether a layer whose outputs repeat a higher one's is removed.
        pruning: bool = true;
        /// The compression index at or below which outputs count as repeated.
        merge: f64 = 0.005, in NON_NEGATIVE;
        /// Most chunks held back during a warning, for a new layer to start from.
        held: usize = 2, in 0..=1000;
        /// Whether a new layer starts as an unsure copy of the top one, and not empty.
        inherit: bool = false;
        /// What the detector is given: `errors` or `inputs`.
        watch: Watched = Watched::Errors;
        /// Whether the first chunk comes in parts that double from a few rows.
        early_start: bool = true;
        /// Whether further output weights follow the latest errors row by row.
        correction: bool = true;
        /// Whether frozen layers join the answer as far as that pays, and one learns again when its concept returns.
        recall: bool = true;
    }
    paper Self::default().early_start(false).correction(false).recall(false);
}

impl DsscnSettings {
    /// The default detector. The paper's levels, which [`Hoeffding::default`] has, raise a false alarm on one
    /// chunk in 10 to 15.
    pub fn detector() -> HoeffdingSettings {
        HoeffdingSettings::default().drift(0.01).warning(0.01)
    }

    /// Whether anything is added to the top layer's answer.
    pub(crate) fn has_hints(&self) -> bool {
        self.correction || self.recall
    }

    /// Adds the settings of each layer, and a fresh detector. With no detector there is one layer
    /// for ever, which is eSCN alone.
    pub fn with_parts<D: Detector>(
        self,
        layer: EscnSettings,
        detector: Option<D>,
    ) -> DsscnBlueprint<D> {
        DsscnBlueprint { stack: self, layer, detector }
    }
}

impl Build for DsscnSettings {
    type Model = Dsscn;

    fn build(&self, context: &Context) -> Result<Dsscn> {
        let detector = Hoeffding::new(Self::detector())?;
        self.clone().with_parts(EscnSettings::default(), Some(detector)).build(context)
    }
}

/// All that a [`Dsscn`] is built from; see [`DsscnSettings::with_parts`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DsscnBlueprint<D = Hoeffding> {
    pub(crate) stack: DsscnSettings,
    pub(crate) layer: EscnSettings,
    pub(crate) detector: Option<D>,
}

impl<D: Detector> DsscnBlueprint<D> {
    /// The most that the model can take at its caps, with its working space while it learns a chunk. Of
    /// so many features it uses so many, and its frozen layers may keep what they need to learn again.
    pub(crate) fn bytes_for(
        &self,
        [width, used]: [usize; 2],
        classes: usize,
        are_ready: bool,
    ) -> usize {
        let DsscnSettings { chunk, max_layers, held, correction, .. } = self.stack;
        let (layers, held) = if self.detector.is_some() { (max_layers, held) } else { (1, 0) };
        let rows = chunk * (held + 1);
        let [frozen, learning] = self.layer.bytes_for(used, classes, rows);
        let layer =
            frozen.saturating_add(2 * size_of::<Layer>() + (3 + classes) * used * size_of::<f64>());
        let pass = scratch_for(chunk + rows, layers, [used, classes, self.layer.max_nodes]);
        [
            size_of::<Dsscn<D>>() + Covariance::bytes_for(used) + Varying::bytes_for(width, used),
            self.detector.as_ref().map_or(0, |detector| detector.memory_limit(chunk)),
            Batch::<usize>::bytes_for(width, chunk + 3 * rows),
            layer.saturating_mul(layers + 1),
            learning.saturating_mul(if are_ready { layers } else { 1 }),
            pass.saturating_mul(size_of::<f64>()),
            if correction { Correction::bytes_for(used + 1, classes) } else { 0 },
        ]
        .into_iter()
        .fold(0, usize::saturating_add)
    }
}
