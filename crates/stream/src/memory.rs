//! Keeping count of a model's bytes.

use crate::{Error, Result};

/// The bytes that a vector has allocated, not counting what its items point to.
#[inline]
pub fn heap_bytes<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

/// Lengthens a vector to `len` without spare capacity, so that its size follows from its length.
/// Meant for growth that is rare, such as a new class. A longer vector is left as it is.
#[cold]
pub fn grow_exactly<T: Clone>(items: &mut Vec<T>, len: usize, filler: T) {
    if len > items.len() {
        items.reserve_exact(len - items.len());
        items.resize(len, filler);
    }
}

/// Sets a vector's length. Its room doubles as usual, but never past the `most` that a budget allows.
#[inline]
pub fn resize_within<T: Clone>(items: &mut Vec<T>, len: usize, most: usize, filler: T) {
    if len > items.capacity() {
        items.reserve_exact(len.saturating_mul(2).min(most).max(len) - items.len());
    }
    items.resize(len, filler);
}

/// The bytes left of `budget` after `needed`, or [`Error::OverBudget`].
pub fn check_budget(needed: usize, budget: usize) -> Result<usize> {
    budget.checked_sub(needed).ok_or(Error::OverBudget { needed, budget })
}

/// A copy of a matrix, row by row, with zeros that take its rows from one width to a greater one.
pub fn widen_rows(matrix: &[f64], before: usize, after: usize) -> Vec<f64> {
    let rows = matrix.chunks_exact(before.max(1));
    let mut wider = vec![0.0; rows.len() * after];
    for (place, row) in wider.chunks_exact_mut(after.max(1)).zip(rows) {
        place[..before].copy_from_slice(row);
    }
    wider
}
