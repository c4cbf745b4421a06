//! Features that were constant while a stage was calibrated, and get their turn when they vary.

use serde::{Deserialize, Serialize};
use stream::{Result, Rows, Transformer, check_state};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Straggler {
    position: usize,
    /// Its one value, or NaN while it has had none.
    value: f64,
    /// The values since it began to vary.
    varied: usize,
}

impl Straggler {
    #[inline]
    fn learns_from(&self, x: &[f64]) -> bool {
        let value = x.get(self.position).filter(|value| !value.is_nan());
        value.is_some_and(|&value| self.varied > 0 || value != self.value)
    }

    fn take(&mut self, value: f64) {
        if self.value.is_nan() {
            self.value = value;
        } else {
            self.varied += 1;
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Stragglers {
    /// The values on which each is calibrated; with 0 there are none.
    rows: usize,
    features: Vec<Straggler>,
}

impl Stragglers {
    pub(crate) fn new(rows: usize) -> Self {
        Self { rows, features: Vec::new() }
    }

    /// Notes the features that have not varied in these rows.
    pub(crate) fn find(&mut self, held: Rows<'_>) {
        for position in (0..held.width()).filter(|_| self.rows > 0) {
            let mut values = held.column(position).filter(|value| !value.is_nan());
            let value = values.next().unwrap_or(f64::NAN);
            if values.all(|other| other == value) {
                self.features.push(Straggler { position, value, varied: 0 });
            }
        }
    }

    #[inline]
    pub(crate) fn learn_from(&self, x: &[f64]) -> bool {
        self.features.iter().any(|feature| feature.learns_from(x))
    }

    /// Lets the transformer learn a row in which all other features are missing. Fails on a bad row.
    pub(crate) fn teach(
        &mut self,
        transformer: &mut impl Transformer,
        x: &[f64],
        row: &mut Vec<f64>,
    ) -> Result<()> {
        transformer.transform_into(x, row)?;
        row.clear();
        row.resize(x.len(), f64::NAN);
        for feature in self.features.iter_mut().filter(|feature| feature.learns_from(x)) {
            row[feature.position] = x[feature.position];
            feature.take(x[feature.position]);
        }
        self.features.retain(|feature| feature.varied < self.rows);
        transformer.learn_one(row)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&self.features[..])
    }

    pub(crate) fn check(&self) -> Result<()> {
        let is_sound = self.features.iter().all(|feature| feature.varied < self.rows);
        check_state(is_sound, "a feature has been calibrated for too long")
    }
}
