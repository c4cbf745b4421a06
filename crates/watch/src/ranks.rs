//! Numbers as their ranks, for a detector that minds their unit or their tails.

use crate::block;

/// So many first values are the reference.
const REFERENCE: usize = 200;

/// Turns numbers into the share of the first 200 that lie below them.
#[derive(Clone, Debug, Default)]
pub struct Ranks {
    reference: Vec<f64>,
}

impl Ranks {
    /// A value's rank from 0 to 1; none for one that is missing, or that goes into the reference.
    pub fn of(&mut self, value: f64) -> Option<f64> {
        if value.is_nan() {
            return None;
        }
        if self.reference.len() == REFERENCE {
            return Some(block::rank(&self.reference, value));
        }
        let place = self.reference.partition_point(|&other| other < value);
        self.reference.insert(place, value);
        None
    }
}
