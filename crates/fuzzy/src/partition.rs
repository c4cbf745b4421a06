//! A feature's range, covered by overlapping terms.

use serde::{Deserialize, Serialize};
use stream::settings::check_range;
use stream::{Predicate, Result, check_complete, check_state, heap_bytes};

/// Where the terms of a [`Partition`] peak.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Peaks {
    /// At evenly spaced quantiles, which suits skewed values.
    Quantile,
    /// Evenly from the least value to the greatest.
    Range,
    /// Between the values at which the classes change. That needs [labels](Partition::fit_to_classes), and
    /// is `Quantile` without them.
    Borders,
}

stream::stored! {
    /// Triangles or trapezoids whose memberships sum to 1, the outer two flat beyond their peaks; or, for a
    /// nominal feature, one crisp term for each category, numbered by its code.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Partition {
        /// Rising; none for categories.
        peaks: Vec<f64>,
        /// For trapezoids: where the flat top ends that starts at each peak.
        #[serde(default)]
        ends: Vec<f64>,
    }
}

/// The membership of a [`position`](Partition::position) in a term; 0 for NaN.
#[inline]
pub fn membership(position: f64, term: u32) -> f64 {
    let closeness = 1.0 - (position - f64::from(term)).abs();
    if closeness > 0.0 { closeness } else { 0.0 }
}

/// The term in which a position has the highest membership, the upper on a tie; `None` for NaN.
#[inline]
pub fn nearest_term(position: f64) -> Option<u32> {
    (!position.is_nan()).then_some((position + 0.5) as u32)
}

impl Partition {
    /// The partition of a nominal feature.
    pub fn categories() -> Self {
        Self { peaks: Vec::new(), ends: Vec::new() }
    }

    /// Trapezoids with these flat tops, which must rise without touching.
    pub(crate) fn with_tops(tops: &[[f64; 2]]) -> Self {
        let side = |side: usize| tops.iter().map(|top| top[side]).collect();
        Self { peaks: side(0), ends: side(1) }
    }

    #[inline]
    fn end(&self, term: usize) -> f64 {
        self.ends.get(term).copied().unwrap_or(self.peaks[term])
    }

    /// Up to `terms` terms over `values`, which it may reorder; equal peaks are merged.
    ///
    /// Fails on fewer than two terms, on no values, and on one that is missing or too large.
    pub fn fit(values: &mut [f64], terms: usize, placing: Peaks) -> Result<Self> {
        check_range("terms", terms, 2..).and(check_range("values", values.len(), 1..))?;
        check_complete(values, values.len())?;
        let last = values.len() - 1;
        // Each selection leaves the smaller values before it, so the next need not look at those.
        let mut settled = 0;
        let mut ranked = |rank: usize| {
            if rank >= settled {
                values[settled..].select_nth_unstable_by(rank - settled, f64::total_cmp);
                settled = rank + 1;
            }
            values[rank]
        };
        let peak = |term: usize| {
            let (ranks, part) = match placing {
                Peaks::Range => ([0, last], term),
                Peaks::Quantile | Peaks::Borders => {
                    let rank = term * last / (terms - 1);
                    let part = term * last % (terms - 1);
                    ([rank, rank + usize::from(part > 0)], part)
                }
            };
            let [low, high] = ranks.map(&mut ranked);
            (low + (high - low) * part as f64 / (terms - 1) as f64).min(high)
        };
        let mut peaks = Vec::from_iter((0..terms).map(peak));
        peaks.dedup();
        Ok(Self { peaks, ends: Vec::new() })
    }

    /// The peaks, rising; none for categories.
    pub fn peaks(&self) -> &[f64] {
        &self.peaks
    }

    /// Where a value lies: 0 at the first term's top or below, 1 at the second's, and so on. A category's
    /// position is its code. NaN stays NaN.
    #[inline]
    pub fn position(&self, value: f64) -> f64 {
        if self.peaks.is_empty() || value.is_nan() {
            return value;
        }
        let passed = self.peaks.iter().filter(|&&peak| peak <= value).count();
        match (passed.checked_sub(1), self.peaks.get(passed)) {
            (Some(term), Some(next)) => {
                let end = self.end(term);
                term as f64 + (value - end).max(0.0) / (next - end)
            }
            (term, _) => term.unwrap_or(0) as f64,
        }
    }

    /// The term here that stands for `term` of an `older` partition of the same feature.
    pub fn carry_over(&self, older: &Self, term: u32) -> u32 {
        let middle = |peak: &f64| peak.midpoint(older.end(term as usize));
        let value = older.peaks.get(term as usize).map(middle);
        value.and_then(|value| nearest_term(self.position(value))).unwrap_or(term)
    }

    /// Whether it has this term.
    pub fn has(&self, term: u32) -> bool {
        self.peaks.is_empty() || (term as usize) < self.peaks.len()
    }

    /// A term with its name and extent. Panics unless the partition [`has`](Self::has) it.
    pub fn describe(&self, term: u32) -> Predicate {
        let index = term as usize;
        let terms = self.peaks.len();
        let names: &[&str] = match terms {
            0 => return Predicate::Is(index),
            1 => &["anything"],
            2 => &["low", "high"],
            3 => &["low", "medium", "high"],
            4 => &["very low", "low", "high", "very high"],
            5 => &["very low", "low", "medium", "high", "very high"],
            _ => &[],
        };
        let numbered = || format!("at level {} of {terms}", index + 1);
        let term = names.get(index).map_or_else(numbered, |&name| name.into());
        let from = index.checked_sub(1).map(|before| self.end(before));
        let peak = self.peaks[index];
        let to = self.peaks.get(index + 1).copied();
        match self.ends.get(index) {
            Some(&end) => Predicate::Within { term, from, top: [peak, end], to },
            None => Predicate::Near { term, from, peak, to },
        }
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        heap_bytes(&self.peaks) + heap_bytes(&self.ends)
    }

    fn restore(&mut self) -> Result<()> {
        check_complete(&self.peaks, self.peaks.len())?;
        check_complete(&self.ends, if self.ends.is_empty() { 0 } else { self.peaks.len() })?;
        let is_in_place = |term: usize| {
            let next = self.peaks.get(term + 1).copied().unwrap_or(f64::INFINITY);
            (self.peaks[term]..next).contains(&self.end(term))
        };
        check_state((0..self.peaks.len()).all(is_in_place), "a feature's terms are out of order")
    }
}
