//! A transformer and the learner behind it, as one model.

mod classifier;
mod regressor;

use serde::{Deserialize, Serialize};
use stream::{
    Batch, BuildTransformer, Classification, Context, Example, Features, Learner, Prediction,
    Prior, Result, Task, Transformer, check_state, heap_bytes,
};

use crate::stragglers::Stragglers;

/// Settings for a [`Stage`]: those of its transformer and of the learner behind it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StageSettings<S, B> {
    transformer: S,
    learner: B,
    calibrate: usize,
    #[serde(default)]
    late: bool,
}

impl<S: BuildTransformer, B> StageSettings<S, B> {
    /// A stage whose transformer adapts to each row before the learner gets it.
    pub fn new(transformer: S, learner: B) -> Self {
        Self { transformer, learner, calibrate: 0, late: false }
    }

    /// Fixes the transformer on the first `rows` rows, which the learner then gets in order, so that
    /// its inputs never change their meaning. Until then the stage answers by the labels alone.
    /// With 0, the transformer adapts for ever.
    #[must_use]
    pub fn calibrate(self, rows: usize) -> Self {
        Self { calibrate: rows, ..self }
    }

    /// Whether a feature that is constant in those rows is calibrated on as many, once it varies. The
    /// transformer must then take missing values.
    #[must_use]
    pub fn late(self, late: bool) -> Self {
        Self { late, ..self }
    }
}

impl<S: BuildTransformer, B> StageSettings<S, B> {
    /// The stage, round the learner that `build` makes from its settings.
    fn assemble<K: Task, L: Learner<K>>(
        &self,
        context: &Context,
        build: impl FnOnce(&B, &Context) -> Result<L>,
    ) -> Result<Stage<S::Transformer, L, K>> {
        let transformer = self.transformer.build(context)?;
        let width = context.shape().width();
        let shape = transformer.output_shape();
        let row = Vec::with_capacity(shape.width());
        let held_rows = self.calibrate.max(3 * usize::from(self.late));
        let parts = size_of::<Stage<S::Transformer, L, K>>() + transformer.memory_bytes();
        let own_bytes = Batch::<K::Target>::bytes_for(width + 2, held_rows)
            .saturating_add(parts + heap_bytes(&row));
        let inner = context.clone().with_shape(shape);
        let inner = inner.with_more_spare_features(transformer.spare_features());
        let learner = inner.build_within(own_bytes, |inner| build(&self.learner, inner))?;
        let phase = match self.calibrate {
            0 => Phase::Adapting,
            rows => Phase::Calibrating {
                rows,
                held: Batch::with_capacity(width, rows),
                weights: Vec::new(),
                counts: K::Prior::default(),
            },
        };
        let stragglers = Stragglers::new(if self.late { self.calibrate } else { 0 });
        Ok(Stage { transformer, learner, phase, stragglers, row })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "", rename_all = "kebab-case")]
enum Phase<K: Task> {
    Adapting,
    Calibrating {
        rows: usize,
        held: Batch<K::Target>,
        /// Those of the held rows, up to the last that has one.
        #[serde(default)]
        weights: Vec<f64>,
        counts: K::Prior,
    },
    Fixed,
}

stream::stored! {
    /// A classifier or a regressor that passes each row through a transformer to a learner.
    #[derive(Clone, Debug)]
    pub struct Stage<T: Transformer, L: Learner<K>, K: Task = Classification> {
        transformer: T,
        learner: L,
        #[serde(bound = "")]
        phase: Phase<K>,
        #[serde(default)]
        stragglers: Stragglers,
    }
    transient {
        row: Vec<f64>,
    }
}

impl<T: Transformer, L: Learner<K>, K: Task> Stage<T, L, K> {
    /// The transformer.
    pub fn transformer(&self) -> &T {
        &self.transformer
    }

    /// The learner behind it.
    pub fn learner(&self) -> &L {
        &self.learner
    }

    /// Refuses a row that the transformer or the learner would. It allocates.
    fn check_both(&self, x: &[f64], target: K::Target) -> Result<()> {
        K::check(target)?;
        self.learner.check_example(&self.transformer.transform_one(x)?, target)
    }

    /// Takes a row whose label and weight the learner is sure to take. `learn` gives it the learner.
    #[inline]
    fn learn_with(
        &mut self,
        x: &[f64],
        (target, weight): (K::Target, f64),
        learn: impl FnOnce(&mut L, &[f64]) -> Result<()>,
    ) -> Result<()> {
        match &mut self.phase {
            Phase::Fixed if self.stragglers.learn_from(x) => {
                self.stragglers.teach(&mut self.transformer, x, &mut self.row)?
            }
            Phase::Fixed => {}
            Phase::Adapting => self.transformer.learn_one(x)?,
            Phase::Calibrating { rows, held, weights, counts } => {
                self.transformer.transform_into(x, &mut self.row)?;
                held.push(x, target)?;
                self.transformer.learn_one(x)?;
                if weight != 1.0 {
                    weights.resize(held.len() - 1, 1.0);
                    weights.push(weight);
                }
                counts.add_label(target, weight);
                return if held.len() < *rows { Ok(()) } else { self.replay() };
            }
        }
        self.transformer.transform_into(x, &mut self.row)?;
        learn(&mut self.learner, &self.row)
    }

    #[inline]
    fn answer_through(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        out.with_scratch(|row, out| {
            self.transformer.transform_into(features.x, row)?;
            let Phase::Calibrating { counts, .. } = &self.phase else {
                return self.learner.answer(features.with_x(row), out);
            };
            counts.write_answer(out);
            Ok(())
        })
    }

    #[cold]
    fn replay(&mut self) -> Result<()> {
        let phase = std::mem::replace(&mut self.phase, Phase::Fixed);
        let Phase::Calibrating { held, weights, .. } = phase else { return Ok(()) };
        self.stragglers.find(held.rows());
        let weights = weights.into_iter().chain(std::iter::repeat(1.0));
        for ((x, target), weight) in held.iter().zip(weights) {
            self.transformer.transform_into(x, &mut self.row)?;
            let example = Example::new(self.row[..].into(), target, None);
            self.learner.teach(example.weighted(weight))?;
        }
        Ok(())
    }

    fn total_bytes(&self) -> usize {
        let held = match &self.phase {
            Phase::Calibrating { held, weights, counts, .. } => {
                held.heap_bytes() + size_of_val(&weights[..]) + counts.bytes_on_heap()
            }
            Phase::Adapting | Phase::Fixed => self.stragglers.heap_bytes(),
        };
        let parts = self.transformer.memory_bytes() + self.learner.size_in_bytes();
        size_of::<Self>() - size_of::<T>() - size_of::<L>() + parts + held + heap_bytes(&self.row)
    }

    fn restore(&mut self) -> Result<()> {
        self.stragglers.check()?;
        let Phase::Calibrating { rows, held, .. } = &mut self.phase else { return Ok(()) };
        check_state(held.len() < *rows, "a stage holds more rows than it calibrates on")?;
        for (x, target) in held.iter() {
            self.transformer.transform_into(x, &mut self.row)?;
            self.learner.check_example(&self.row, target)?;
        }
        held.try_reserve_total(*rows)
    }
}
