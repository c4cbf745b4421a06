//! The mean target of the nearest rows.

use std::collections::VecDeque;

use stream::{
    BuildRegressor, Classifier, Context, Example, Features, Gauge, Moments, Prediction, Prior,
    Regression, Regressor, Result, Task, WeightedClassifier, check_state,
};

use crate::{Knn, KnnSettings};

stream::stored! {
    /// The weighted mean of the targets of the rows that would vote in a [`Knn`].
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub struct KnnRegressor {
        /// Its rows are all of one class.
        neighbours: Knn,
        /// Those of its rows, from the oldest.
        targets: VecDeque<f64>,
    }
}

impl BuildRegressor for KnnSettings {
    type Regressor = KnnRegressor;

    fn build_regressor(&self, context: &Context) -> Result<KnnRegressor> {
        let build = |inner: &Context| self.build_beside(size_of::<f64>(), inner);
        let neighbours = context.build_within(size_of::<VecDeque<f64>>(), build)?;
        Ok(KnnRegressor { neighbours, targets: VecDeque::new() })
    }
}

impl KnnRegressor {
    fn restore(&mut self) -> Result<()> {
        self.targets.iter().copied().try_for_each(Regression::check)?;
        check_state(self.targets.len() == self.neighbours.window.len(), "a row has no target")
    }
}

impl Regressor for KnnRegressor {
    fn learn_example(&mut self, example: Example<'_, Regression>) -> Result<()> {
        if !example.is_worth_learning(self)? {
            return Ok(());
        }
        self.neighbours.learn_weighted(example.features.x, 0, example.weight)?;
        if self.targets.len() == self.neighbours.window.len() {
            self.targets.pop_front();
        }
        self.targets.push_back(example.target);
        Ok(())
    }

    fn predict_into(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.check_row(features.x)?;
        let mut targets = Moments::default();
        self.neighbours.visit_neighbours(features.x, out, |slot, weight| {
            targets.add_label(self.targets[self.neighbours.window.rows_before(slot)], weight);
        });
        targets.write_answer(out);
        Ok(())
    }

    fn check_row(&self, x: &[f64]) -> Result<()> {
        self.neighbours.check_row(x, 0)
    }

    fn memory_bytes(&self) -> usize {
        let targets = size_of_val(&self.targets) + self.targets.len() * size_of::<f64>();
        self.neighbours.memory_bytes() + targets
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.neighbours.gauges()
    }
}
