//! A least-squares fit to each number and its square, read both softly and sharply.

use linear::Ridge;
use serde::{Deserialize, Serialize};
use stream::{Prediction, Result, Shape, check_state};

use crate::expert_group::{ExpertGroup, Query};
use crate::sleep::Taught;

/// Its cost is quadratic in the numbers, so wider rows go without it.
const MOST_NUMBERS: usize = 32;
const MEMORY: u32 = 2000;
/// The scores are multiplied by these. With both, the mixer can follow a gentle boundary or a step.
const SOFT: f64 = 3.0;
const SHARP: f64 = 12.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RidgeExperts(Ridge);

fn inputs(shape: &Shape) -> usize {
    1 + 2 * shape.numeric_features().len()
}

impl RidgeExperts {
    pub(crate) fn new(shape: &Shape) -> Result<Option<Self>> {
        let fits = (1..=MOST_NUMBERS).contains(&shape.numeric_features().len());
        fits.then(|| Ridge::new(inputs(shape), MEMORY).map(Self)).transpose()
    }

    pub(crate) fn bytes_for(&self, classes: usize) -> usize {
        Ridge::bytes_for(self.0.width(), classes)
    }

    pub(crate) fn check(&self, shape: &Shape, classes: usize) -> Result<()> {
        let fits = (self.0.width(), self.0.n_classes()) == (inputs(shape), classes);
        check_state(fits, "the least-squares expert does not fit the features")
    }

    #[inline]
    fn answer(&self, row: &[f64], opinions: &mut [f64]) {
        let (soft, sharp) = opinions.split_at_mut(opinions.len() / 2);
        self.0.scores(row, soft);
        for (soft, sharp) in soft.iter_mut().zip(&mut *sharp) {
            (*soft, *sharp) = (SOFT * *soft, SHARP * *soft);
        }
        kernels::softmax(soft);
        kernels::softmax(sharp);
    }
}

#[inline]
fn encode(query: Query<'_>, row: &mut Vec<f64>) {
    row.push(1.0);
    for (number, &feature) in query.shape.numeric_features().iter().enumerate() {
        let value = if query.x[feature].is_nan() {
            0.0
        } else {
            query.standardised(query.x[feature], number)
        };
        row.extend([value, 0.25 * value * value]);
    }
}

impl ExpertGroup for RidgeExperts {
    fn names(&self) -> Vec<String> {
        ["soft_least_squares", "sharp_least_squares"].map(String::from).into()
    }

    fn len(&self) -> usize {
        2
    }

    fn predict(
        &self,
        query: Query<'_>,
        opinions: &mut [f64],
        scratch: &mut Prediction,
    ) -> Result<()> {
        scratch.with_scratch(|row, _| {
            encode(query, row);
            self.answer(row, opinions);
        });
        Ok(())
    }

    fn learn(
        &mut self,
        query: Query<'_>,
        (class, _): (usize, f64),
        scratch: &mut Prediction,
    ) -> Result<()> {
        scratch.with_scratch(|row, _| {
            encode(query, row);
            self.0.learn(row, class);
        });
        Ok(())
    }

    fn predict_then_learn(
        &mut self,
        query: Query<'_>,
        (class, _): (usize, f64),
        opinions: &mut [f64],
        scratch: &mut Prediction,
    ) -> Result<()> {
        scratch.with_scratch(|row, _| {
            encode(query, row);
            self.answer(row, opinions);
            self.0.learn(row, class);
        });
        Ok(())
    }

    fn cost(&self) -> Taught {
        Taught::All
    }

    fn heap_bytes(&self) -> usize {
        self.0.heap_bytes()
    }
}
