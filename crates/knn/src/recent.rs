//! A fast search among the latest rows, for features of any kind and scale.

use kernels::{Probe, Shortlist, Stripe, TILE};
use serde::{Deserialize, Serialize};
use stream::settings::check_range;
use stream::{MAX_CLASSES, Prediction, Result, Shape, check_parameters, check_state, heap_bytes};

use crate::nearest::Nearest;

/// No numeric feature adds more to a squared distance than a gap of this many units would.
const FURTHEST: f32 = 8.0;
/// What another category adds: as much as two random values of a standardised feature, on average.
const MISMATCH: f32 = 2.0;
/// The ring is laid out in full at the start.
const MOST_ROWS: usize = 1 << 24;
/// Stands for a missing category.
const NO_CATEGORY: f32 = -1.0;

/// A ring of labelled rows, in single precision. The caller gives each numeric feature's scale at
/// the time of a search, so that old rows need no rescaling.
///
/// It is a building block, and panics on a row that does not have its shape. A value that the
/// query lacks is left out of the distance.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "StoredRecent", into = "StoredRecent")]
pub struct Recent {
    shape: Shape,
    capacity: usize,
    /// Is taken from each numeric feature, so that a large offset costs no precision.
    origins: Vec<f64>,
    /// The numeric and then the nominal features, each for all slots.
    columns: Vec<Stripe>,
    labels: Vec<u16>,
    /// The slot of the oldest row; 0 until the ring is full.
    oldest: usize,
    /// Each column's latest value, and how many of the latest rows are known to share it.
    runs: Vec<(f32, usize)>,
}

impl Recent {
    /// An empty ring. Fails if it is to hold no rows, or more than 2^24.
    pub fn new(shape: &Shape, capacity: usize) -> Result<Self> {
        check_range("window", capacity, 1..=MOST_ROWS)?;
        Ok(Self {
            shape: shape.clone(),
            capacity,
            origins: vec![0.0; shape.numeric_features().len()],
            columns: vec![Stripe::default(); shape.width() * capacity.div_ceil(TILE)],
            labels: Vec::with_capacity(capacity),
            oldest: 0,
            runs: vec![(0.0, 0); shape.width()],
        })
    }

    /// The heap bytes that a ring takes, with its distances during a search.
    pub fn bytes_for(shape: &Shape, capacity: usize) -> usize {
        let row = (shape.width() + 1) * size_of::<f32>() + size_of::<u16>();
        capacity.next_multiple_of(TILE).saturating_mul(row).saturating_add(3 * shape.heap_bytes())
    }

    /// The class of the row in a slot. Until the ring is full, a row's slot is its number from 0.
    #[inline]
    pub fn label(&self, slot: usize) -> usize {
        self.labels[slot].into()
    }

    /// Its rows and their classes, from the oldest, in the precision that it keeps.
    pub fn rows(&self) -> impl Iterator<Item = (Vec<f64>, usize)> {
        let slots = (self.oldest..self.labels.len()).chain(0..self.oldest);
        slots.map(|slot| {
            let columns = self.columns.chunks_exact(self.capacity.div_ceil(TILE));
            let mut values = columns.map(|column| f64::from(column[slot / TILE].0[slot % TILE]));
            let mut x = vec![0.0; self.shape.width()];
            for ((&feature, origin), value) in
                self.shape.numeric_features().iter().zip(&self.origins).zip(&mut values)
            {
                x[feature] = origin + value;
            }
            for (&feature, code) in self.shape.nominal_features().iter().zip(values) {
                x[feature] = if code < 0.0 { f64::NAN } else { code };
            }
            (x, self.label(slot))
        })
    }

    /// Adds a row, over the oldest if the ring is full. The `i`-th numeric feature is stored as
    /// `stand_in(i)` if it is missing.
    #[inline]
    pub fn push(&mut self, x: &[f64], class: usize, stand_in: impl Fn(usize) -> f64) {
        let is_first = self.labels.is_empty();
        let stride = self.capacity.div_ceil(TILE);
        let slot = if self.labels.len() < self.capacity {
            self.labels.push(0);
            self.labels.len() - 1
        } else {
            let next = (self.oldest + 1) % self.capacity;
            std::mem::replace(&mut self.oldest, next)
        };
        self.labels[slot] = class as u16;
        let numeric = self.shape.numeric_features().iter().zip(&mut self.origins).enumerate().map(
            |(index, (&feature, origin))| {
                let value = if x[feature].is_nan() { stand_in(index) } else { x[feature] };
                *origin = if is_first { value } else { *origin };
                (value - *origin) as f32
            },
        );
        let nominal = self
            .shape
            .nominal_features()
            .iter()
            .map(|&feature| (x[feature] as f32).max(NO_CATEGORY));
        let columns = self.columns.chunks_exact_mut(stride).zip(&mut self.runs);
        for ((column, run), value) in columns.zip(numeric.chain(nominal)) {
            column[slot / TILE].0[slot % TILE] = value;
            *run = (value, 1 + usize::from(value == run.0) * run.1);
        }
    }

    /// Finds the `k` rows nearest to `x` among the latest so many, for each of some rising `horizons`.
    ///
    /// `factors` scale the numeric features. `visit` gets each horizon's position and its rows'
    /// squared distances and slots, nearest first. Of equally near rows, the newer counts. It is fastest
    /// for a `k` of at most 16.
    #[inline]
    pub fn search(
        &self,
        (x, factors): (&[f64], &[f64]),
        (k, horizons): (usize, &[usize]),
        scratch: &mut Prediction,
        mut visit: impl FnMut(usize, &mut dyn Iterator<Item = (f64, usize)>),
    ) {
        let len = self.labels.len();
        let probe = |value: f64, factor: f64, cap| Probe {
            value: value as f32,
            factor: if value.is_nan() { 0.0 } else { factor.min(1e30) as f32 },
            cap,
        };
        let numeric = self.shape.numeric_features().iter().zip(&self.origins).zip(factors);
        let numeric = numeric.map(|((&feature, origin), &factor)| {
            probe(x[feature] - origin, factor, FURTHEST * FURTHEST)
        });
        let nominal = self
            .shape
            .nominal_features()
            .iter()
            .map(|&feature| probe(x[feature], MISMATCH.into(), MISMATCH));
        // One-hot features mostly agree with the whole window, and then add nothing.
        let probes = numeric.chain(nominal).zip(&self.runs).map(|(probe, &(value, rows))| {
            if rows >= len && value == probe.value { Probe { factor: 0.0, ..probe } } else { probe }
        });
        scratch.with_single_scratch(|distances, scratch| {
            distances.resize(len.next_multiple_of(TILE), 0.0);
            let distances = distances.as_chunks_mut().0;
            kernels::capped_distances(
                &self.columns,
                self.capacity.div_ceil(TILE),
                probes,
                distances,
            );
            // By age, the slots run down from before the oldest, and then down from the last.
            let below = |age: usize| self.oldest - age.min(self.oldest);
            let above = |age: usize| len - age.min(len).saturating_sub(self.oldest);
            let ages = [0].iter().chain(horizons).zip(horizons);
            let further = ages.map(|(&from, &to)| [below(to)..below(from), above(to)..above(from)]);
            if k <= TILE {
                let mut nearest = Shortlist::new(k.max(1));
                return further.enumerate().for_each(|(position, runs)| {
                    runs.into_iter().for_each(|run| nearest.offer_backwards(distances, run));
                    visit(position, &mut nearest.found());
                });
            }
            scratch.with_scratch(|best, _| {
                let mut nearest = Nearest::new(k, best);
                for (position, runs) in further.enumerate() {
                    runs.into_iter()
                        .for_each(|run| nearest.offer_backwards(distances.as_flattened(), run));
                    visit(position, &mut nearest.found());
                }
            });
        });
    }

    /// Whether it was made for this shape, and has only classes below `classes`.
    pub fn fits(&self, shape: &Shape, classes: usize) -> bool {
        self.shape == *shape && self.labels.iter().all(|&label| usize::from(label) < classes)
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.shape.heap_bytes()
            + heap_bytes(&self.origins)
            + heap_bytes(&self.columns)
            + heap_bytes(&self.labels)
            + heap_bytes(&self.runs)
    }
}

/// The rows slot by slot, whatever the layout in memory.
#[derive(Serialize, Deserialize)]
struct StoredRecent {
    shape: Shape,
    capacity: usize,
    origins: Vec<f64>,
    rows: Vec<(Vec<f32>, u16)>,
    oldest: usize,
}

impl From<Recent> for StoredRecent {
    fn from(Recent { shape, capacity, origins, columns, labels, oldest, .. }: Recent) -> Self {
        let row = |(slot, label): (usize, u16)| {
            let columns = columns.chunks_exact(capacity.div_ceil(TILE));
            (columns.map(|column| column[slot / TILE].0[slot % TILE]).collect(), label)
        };
        Self {
            shape,
            capacity,
            origins,
            rows: labels.into_iter().enumerate().map(row).collect(),
            oldest,
        }
    }
}

impl TryFrom<StoredRecent> for Recent {
    type Error = stream::Error;

    fn try_from(
        StoredRecent { shape, capacity, origins, rows, oldest }: StoredRecent,
    ) -> Result<Self> {
        check_parameters(&origins, shape.numeric_features().len())?;
        let is_sound = |(x, label): &(Vec<f32>, u16)| {
            x.len() == shape.width()
                && x.iter().all(|value| value.is_finite())
                && usize::from(*label) < MAX_CLASSES
        };
        let sound = rows.len() <= capacity
            && oldest < if rows.len() == capacity { capacity } else { 1 }
            && rows.iter().all(is_sound);
        check_state(sound, "a window of rows is impossible")?;
        let mut recent = Self { origins, oldest, ..Self::new(&shape, capacity)? };
        for (slot, (x, label)) in rows.into_iter().enumerate() {
            recent.labels.push(label);
            for (column, value) in recent.columns.chunks_exact_mut(capacity.div_ceil(TILE)).zip(x) {
                column[slot / TILE].0[slot % TILE] = value;
            }
        }
        Ok(recent)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use stream::{FeatureKind, seeded_rng};

    use super::*;

    #[test]
    fn each_horizon_finds_what_a_sort_would() {
        let mut recent =
            Recent::new(&vec![FeatureKind::NOMINAL, FeatureKind::Numeric].into(), 50).unwrap();
        let mut rng = seeded_rng(1);
        let mut rows = Vec::<[f64; 2]>::new();
        for row in 0..130 {
            let x = [
                f64::from(rng.random_range(0..1 + row as u32 / 60)),
                1e12 + f64::from(rng.random_range(0..40)),
            ];
            let horizons = [2, 20, 99];
            let k = [3, 16, 17][row % 3];
            recent.search(
                (&x, &[0.5]),
                (k, &horizons),
                &mut Prediction::new(),
                |position, found| {
                    let distance = |other: &[f64; 2]| {
                        2.0 * f64::from(other[0] != x[0])
                            + ((other[1] - x[1]) / 2.0).powi(2).min(64.0)
                    };
                    let latest = rows.iter().enumerate().rev().take(horizons[position].min(50));
                    let mut expected =
                        Vec::from_iter(latest.map(|(row, other)| (distance(other), row)));
                    expected.sort_by(|a, b| a.0.total_cmp(&b.0));
                    assert!(
                        found
                            .map(|(distance, slot)| (distance, recent.label(slot)))
                            .eq(expected.into_iter().take(k))
                    );
                },
            );
            recent.push(&x, row, |_| 0.0);
            rows.push(x);
        }
        assert!(recent.rows().eq((80..130).map(|row| (rows[row].to_vec(), row))));
    }
}
