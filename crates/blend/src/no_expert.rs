//! The type of the added experts where there are none.

use serde::{Deserialize, Serialize};
use stream::{Build, Classifier, Context, Prediction, Result};

/// Stands for the experts of an [`Auto`](crate::Auto) to which none were added. It has no values.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum NoExpert {}

impl Build for NoExpert {
    type Model = Self;

    fn build(&self, _: &Context) -> Result<Self> {
        match *self {}
    }
}

impl Classifier for NoExpert {
    fn learn_one(&mut self, _: &[f64], _: usize) -> Result<()> {
        match *self {}
    }

    fn predict_into(&self, _: &[f64], _: &mut Prediction) -> Result<()> {
        match *self {}
    }

    fn n_classes(&self) -> usize {
        match *self {}
    }

    fn memory_bytes(&self) -> usize {
        match *self {}
    }
}
