//! One evolving network as a regressor.

use chunks::Chunker;
use prep::Varying;
use scn::{Escn, EscnSettings};
use serde::{Deserialize, Serialize};
use stream::{
    Batch, BuildRegressor, Context, Example, Features, Gauge, MAX_MAGNITUDE, Prediction, Prior,
    Regression, Regressor, Result, Rng, Settings, check_complete, check_state,
};

use crate::DsscnSettings;
use crate::layer::View;

/// All that an [`EscnRegressor`] is built from; see [`DsscnSettings::for_a_number`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EscnRegressorBlueprint {
    stack: DsscnSettings,
    layer: EscnSettings,
}

impl DsscnSettings {
    /// A single layer that predicts a number. Of these settings it takes `chunk` and `early_start`.
    pub fn for_a_number(self, layer: EscnSettings) -> EscnRegressorBlueprint {
        EscnRegressorBlueprint { stack: self, layer }
    }
}

/// What has been learned from the whole chunks.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Learned {
    varying: Varying,
    /// The most features that the budget lets it use.
    most_used: usize,
    view: View,
    network: Escn,
    rng: Rng,
}

stream::stored! {
    /// An [`Escn`] that scales its own input, and learns a chunk of rows at a time. Until the first is
    /// full, it answers with the mean. It takes complete, numeric rows, and no weights.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub struct EscnRegressor {
        chunker: Chunker<Regression>,
        learned: Learned,
    }
}

impl EscnRegressorBlueprint {
    fn bytes_for(&self, width: usize, used: usize) -> usize {
        let rows = Batch::<f64>::bytes_for(width + used, self.stack.chunk);
        let [frozen, learning] = self.layer.bytes_for(used, 1, self.stack.chunk);
        let own = size_of::<EscnRegressor>() + Varying::bytes_for(width, used) + 32 * (used + 16);
        [rows, frozen, learning].into_iter().fold(own, usize::saturating_add)
    }
}

impl BuildRegressor for EscnRegressorBlueprint {
    type Regressor = EscnRegressor;

    fn build_regressor(&self, context: &Context) -> Result<EscnRegressor> {
        self.stack.validate()?;
        let width = context.numeric_width()?;
        let network = Escn::new(self.layer.clone(), 1)?;
        let expected = context.expected_width().max(1);
        context.left_after(self.bytes_for(width, expected))?;
        let fits = |used: &usize| self.bytes_for(width, *used) <= context.budget();
        let most_used = (expected..=width).take_while(fits).last().unwrap_or(expected);
        let chunker = match self.stack.early_start {
            true => Chunker::growing(width, self.stack.chunk, 1),
            false => Chunker::new(width, self.stack.chunk),
        };
        let varying = Varying::new(width);
        let view = View::new(&[], Vec::new());
        let learned = Learned { varying, most_used, view, network, rng: context.rng() };
        Ok(EscnRegressor { chunker, learned })
    }
}

impl Learned {
    fn learn(&mut self, chunk: &Batch<f64>) -> Result<()> {
        let most_used = self.most_used;
        chunk
            .iter()
            .for_each(|(x, _)| self.varying.learn(x, f64::INFINITY, |used| used <= most_used));
        let used = self.varying.positions().len();
        if used == 0 {
            return Ok(());
        }
        self.view = View::new(self.varying.moments(), vec![1.0; used]);
        if used > self.network.width() {
            self.network.widen(used);
        }
        let mut rows = self.varying.select_all(chunk.rows(), chunk.labels().to_vec())?;
        for (place, value) in rows.values_mut().iter_mut().enumerate() {
            *value = self.view.scaled(place % used, *value);
        }
        self.network.learn_numbers(&rows, &mut self.rng)
    }

    #[inline]
    fn number(&self, x: &[f64], scratch: &mut Vec<f64>) -> f64 {
        let used = self.network.width();
        let values = self.varying.select(x).enumerate();
        scratch.extend(values.map(|(feature, value)| self.view.scaled(feature, value)));
        scratch.resize(used + Escn::scratch_for(1, [used, 1, self.network.n_nodes()]), 0.0);
        let (inputs, space) = scratch.split_at_mut(used);
        let mut output = [0.0];
        self.network.outputs_into(inputs, &mut output, space);
        output[0].clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE)
    }
}

impl EscnRegressor {
    fn restore(&mut self) -> Result<()> {
        let Learned { varying, view, network, .. } = &self.learned;
        let width = self.chunker.width();
        self.chunker.check_waiting(|x| check_complete(x, width))?;
        let used = varying.positions().len();
        let is_fitted = network.width() == used && network.n_classes() == 1 && view.fits(used);
        let is_sound = varying.full_width() == width && (network.n_nodes() == 0 || is_fitted);
        check_state(is_sound && network.n_classes() <= 1, "a network does not fit its features")
    }
}

impl Regressor for EscnRegressor {
    fn learn_example(&mut self, example: Example<'_, Regression>) -> Result<()> {
        if !example.is_worth_learning(self)? {
            return Ok(());
        }
        self.chunker.push(example.features.x, example.target, |chunk| self.learned.learn(chunk))
    }

    fn predict_into(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.check_row(features.x)?;
        if self.learned.network.n_nodes() == 0 {
            self.chunker.counts().write_answer(out);
            return Ok(());
        }
        let number = out.with_scratch(|scratch, _| self.learned.number(features.x, scratch));
        out.set_number(Some(number));
        Ok(())
    }

    fn check_row(&self, x: &[f64]) -> Result<()> {
        check_complete(x, self.chunker.width())
    }

    fn memory_bytes(&self) -> usize {
        let Learned { varying, view, network, .. } = &self.learned;
        let parts = varying.heap_bytes() + view.heap_bytes() + network.heap_bytes();
        size_of::<Self>() + self.chunker.heap_bytes() + parts
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![Gauge::new("nodes", self.learned.network.n_nodes() as f64)]
    }

    fn takes_weights(&self) -> bool {
        false
    }
}
