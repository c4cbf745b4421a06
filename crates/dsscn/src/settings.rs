//! How a stack is put together.

use drift::{Detector, Hoeffding};
use scn::{Escn, EscnSettings};
use serde::{Deserialize, Serialize};
use stream::settings::NON_NEGATIVE;
use stream::{Batch, Build, Context, Covariance, Result};

use crate::Dsscn;
use crate::layer::Layer;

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
        /// Rows learned at a time; the model reacts no faster than this.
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
    }
}

impl DsscnSettings {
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
        self.clone().with_parts(EscnSettings::default(), Some(Hoeffding::default())).build(context)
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
    /// The most that the model can take at its caps, with its working space while it learns a chunk.
    pub(crate) fn bytes_for(&self, width: usize, classes: usize) -> usize {
        let DsscnSettings { chunk, max_layers, held, .. } = self.stack;
        let (layers, held) = if self.detector.is_some() { (max_layers, held) } else { (1, 0) };
        let rows = chunk * (held + 1);
        let [frozen, learning] = self.layer.bytes_for(width, classes, rows);
        let layer = frozen
            .saturating_add(2 * size_of::<Layer>() + (3 + classes) * width * size_of::<f64>());
        let pass = rows
            .saturating_mul(2 * width + layers * classes)
            .saturating_add(Escn::scratch_for(rows, [width, classes, self.layer.max_nodes]));
        [
            size_of::<Dsscn<D>>() + Covariance::bytes_for(width),
            self.detector.as_ref().map_or(0, |detector| detector.memory_limit(chunk)),
            Batch::<usize>::bytes_for(width, chunk + 3 * rows),
            layer.saturating_mul(layers + 1),
            learning,
            pass.saturating_mul(size_of::<f64>()),
        ]
        .into_iter()
        .fold(0, usize::saturating_add)
    }
}
