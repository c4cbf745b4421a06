//! Softmax regression on hashed tokens, in a table of fixed size.

use serde::{Deserialize, Serialize};
use stream::{Result, Token, check_state, heap_bytes};

const RATE: f32 = 0.2;
/// The share of a weight's squared gradients that is kept each time that it moves.
const FADE: f32 = 0.9995;
/// Is added to the squared gradients, so that a first small error takes a small step.
const FLOOR: f32 = 0.3;
/// A class whose probability is this near the truth is left alone, which spares most of the work.
const NEGLIGIBLE: f64 = 2e-3;
/// Keeps the squared gradients within single precision.
const MOST_WEIGHT: f64 = 1e4;
const MOST_SLOTS: usize = 1 << 24;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Slot {
    weight: f32,
    squares: f32,
}

/// Softmax regression by AdaGrad, with the hashing trick (Weinberger and others, 2009).
///
/// A token's weights, one for each class, lie side by side from the slot that its hash points to. So
/// neither a new token nor a new class takes more memory. It is a building block: it has no bias, and
/// does not check its tokens.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "StoredTable", into = "StoredTable")]
pub struct HashedSoftmax {
    /// A power of two of them.
    slots: Vec<Slot>,
}

impl HashedSoftmax {
    /// The largest model whose table fits in so many bytes.
    pub fn within(bytes: usize) -> Self {
        let slots = (bytes / size_of::<Slot>()).clamp(1, MOST_SLOTS);
        Self { slots: vec![Slot::default(); 1 << slots.ilog2()] }
    }

    #[inline]
    fn slot_of(&self, token: Token, class: usize) -> usize {
        (token.hash as usize).wrapping_add(class) & (self.slots.len() - 1)
    }

    /// Writes the probability of each class that `out` has a place for.
    #[inline]
    pub fn probabilities(&self, tokens: impl Iterator<Item = Token>, out: &mut [f64]) {
        out.fill(0.0);
        for token in tokens {
            for (class, score) in out.iter_mut().enumerate() {
                *score += f64::from(self.slots[self.slot_of(token, class)].weight * token.value);
            }
        }
        kernels::softmax(out);
    }

    /// Takes a step, given the [`probabilities`](Self::probabilities) that it had for the tokens.
    #[inline]
    pub fn learn(
        &mut self,
        tokens: impl Iterator<Item = Token> + Clone,
        (class, weight): (usize, f64),
        probabilities: &[f64],
    ) {
        for other in 0..probabilities.len().max(class + 1) {
            let error = probabilities.get(other).unwrap_or(&0.0) - f64::from(other == class);
            if error.abs() < NEGLIGIBLE {
                continue;
            }
            for token in tokens.clone() {
                let gradient = (error * weight.min(MOST_WEIGHT)) as f32 * token.value;
                let place = self.slot_of(token, other);
                let slot = &mut self.slots[place];
                slot.squares = FADE * slot.squares + gradient * gradient;
                slot.weight -= RATE * gradient / (FLOOR + slot.squares).sqrt();
            }
        }
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        heap_bytes(&self.slots)
    }
}

/// Only the slots in use, each as its distance from the one before, its weight and its squares.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredTable {
    slots: usize,
    used: Vec<(usize, f32, f32)>,
}

impl From<HashedSoftmax> for StoredTable {
    fn from(model: HashedSoftmax) -> Self {
        let mut used = Vec::new();
        let mut previous = 0;
        for (place, &slot) in model.slots.iter().enumerate() {
            if slot != Slot::default() {
                used.push((place - previous, slot.weight, slot.squares));
                previous = place;
            }
        }
        Self { slots: model.slots.len(), used }
    }
}

impl TryFrom<StoredTable> for HashedSoftmax {
    type Error = stream::Error;

    fn try_from(stored: StoredTable) -> Result<Self> {
        const FAULT: &str = "a table of hashed weights is impossible";
        check_state(stored.slots.is_power_of_two() && stored.slots <= MOST_SLOTS, FAULT)?;
        let mut slots = vec![Slot::default(); stored.slots];
        let mut place = 0_usize;
        for (distance, weight, squares) in stored.used {
            place = place.saturating_add(distance);
            let is_moderate = weight.abs() < 1e20 && (0.0..1e20).contains(&squares);
            check_state(place < slots.len() && is_moderate, FAULT)?;
            slots[place] = Slot { weight, squares };
        }
        Ok(Self { slots })
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn a_first_step_is_adagrads() {
        let mut model = HashedSoftmax::within(1000);
        let tokens = [Token::new(63, 2.0)];
        let mut probabilities = [0.0; 2];
        model.probabilities(tokens.into_iter(), &mut probabilities);
        model.learn(tokens.into_iter(), (1, 1.0), &probabilities);
        model.probabilities(tokens.into_iter(), &mut probabilities);
        // The gradients are 1 and -1, so each weight moves by 0.2 / √1.3.
        let margin = 2.0 * 2.0 * 0.2 / 1.3_f64.sqrt();
        assert_abs_diff_eq!(probabilities[1], 1.0 / (1.0 + (-margin).exp()), epsilon = 1e-6);
        assert_eq!(model.heap_bytes(), 512);
        assert_eq!(HashedSoftmax::try_from(StoredTable::from(model.clone())).unwrap(), model);
    }
}
