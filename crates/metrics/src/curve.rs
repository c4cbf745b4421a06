//! The precision-recall and ROC curves of one class, in bounded memory.
//!
//! Rows are kept in order of their probability, and neighbours merge once they are a small part of
//! their class and of the rows beyond them. So the resolution follows the rows, however closely their
//! probabilities lie, and is finest at the two ends, which decide the average precision.

use serde::{Deserialize, Serialize};
use stream::{Result, check_state};

use crate::ratio;

/// With so many parts, AUC and average precision are within 0.002 of the exact ones.
const FINE: u32 = 500;
/// For one period of a chart or a test, whose scores are far less certain than that.
const COARSE: u32 = 40;
/// New rows wait to be sorted in until there are so many for each part.
const UNSORTED_A_PART: usize = 8;
/// Towards the ends, the share that a step may be of the rows beyond it is this many parts.
const PARTS_OF_TAIL: f64 = 10.0;

/// The rows that have one probability, or nearly so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 3]", into = "[f64; 3]")]
pub(crate) struct Step {
    pub(crate) probability: f64,
    /// The weight of the rows of the class, and of the others.
    pub(crate) positives: f64,
    pub(crate) negatives: f64,
}

impl From<[f64; 3]> for Step {
    fn from([probability, positives, negatives]: [f64; 3]) -> Self {
        Self { probability, positives, negatives }
    }
}

impl From<Step> for [f64; 3] {
    fn from(step: Step) -> Self {
        [step.probability, step.positives, step.negatives]
    }
}

impl Step {
    #[inline]
    pub(crate) fn weight(self) -> f64 {
        self.positives + self.negatives
    }

    #[inline]
    fn of_row((bits, signed_weight): (u64, f64)) -> Self {
        let probability = f64::from_bits(bits);
        Self {
            probability,
            positives: signed_weight.max(0.0),
            negatives: (-signed_weight).max(0.0),
        }
    }

    /// Both together, at the probability of the first.
    #[inline]
    pub(crate) fn with(self, other: Self) -> Self {
        let positives = self.positives + other.positives;
        Self { positives, negatives: self.negatives + other.negatives, ..self }
    }

    /// Some sorted steps, whose weights are those of `self`, at their mean probability.
    #[inline]
    fn at_mean_of(self, steps: &[Self]) -> Self {
        let [_, .., last] = steps else { return self };
        let gaps = steps.iter().map(|step| (step.probability - self.probability) * step.weight());
        let gap = ratio(gaps.sum(), self.weight()).unwrap_or(0.0);
        Self { probability: (self.probability + gap).min(last.probability), ..self }
    }
}

/// The rows that have at least some probability.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Threshold {
    /// That probability.
    pub probability: f64,
    /// Their share of all rows.
    pub share: f64,
    /// The share of them that are positive.
    pub precision: f64,
    /// Their share of the positive rows.
    pub recall: f64,
}

stream::stored! {
    /// How well the probabilities of one class set its rows apart from the others.
    #[derive(Clone, Debug)]
    pub struct Curve {
        parts: u32,
        /// From the least probability up.
        steps: Vec<Step>,
        /// The bits of each new row's probability, which sort as it does, and its weight, which is
        /// below 0 for a negative.
        unsorted: Vec<(u64, f64)>,
    }
    transient {
        merged: Vec<Step>,
    }
}

impl Default for Curve {
    fn default() -> Self {
        Self { parts: FINE, steps: Vec::new(), unsorted: Vec::new(), merged: Vec::new() }
    }
}

impl PartialEq for Curve {
    fn eq(&self, other: &Self) -> bool {
        self.steps() == other.steps()
    }
}

impl Curve {
    pub(crate) fn coarse() -> Self {
        Self { parts: COARSE, ..Self::default() }
    }

    /// Takes a row, whose probability and weight have been checked.
    #[inline]
    pub(crate) fn add(&mut self, probability: f64, is_positive: bool, weight: f64) {
        // -0 would sort above 1.
        let bits = probability.abs().to_bits();
        self.unsorted.push((bits, if is_positive { weight } else { -weight }));
        if self.has_many_unsorted() {
            self.sort_in();
        }
    }

    #[inline]
    fn has_many_unsorted(&self) -> bool {
        self.unsorted.len() >= UNSORTED_A_PART * self.parts as usize
    }

    #[cold]
    fn sort_in(&mut self) {
        sort_rows(&mut self.unsorted);
        let rows = self.unsorted.iter().copied().map(Step::of_row);
        merge(&self.steps, rows, &mut self.merged);
        self.unsorted.clear();
        coarsen(&self.merged, self.parts, &mut self.steps);
    }

    /// Makes it small, for one that takes no more rows. A few rows alone stay unsorted, since most are never read.
    pub(crate) fn close(&mut self) {
        if self.has_many_unsorted() || !self.steps.is_empty() {
            self.sort_in();
        }
        self.steps.shrink_to_fit();
        self.unsorted.shrink_to_fit();
        self.merged = Vec::new();
    }

    /// Takes all the rows of another, and loses none of their detail.
    pub(crate) fn absorb(&mut self, other: &Self) {
        let mut merged = Vec::new();
        merge(&self.steps, other.steps.iter().copied(), &mut merged);
        self.steps = merged;
        self.unsorted.extend(&other.unsorted);
    }

    /// Makes it the curve of the other of two classes.
    pub(crate) fn mirror(&mut self) {
        let mirrored = self.steps().into_iter().rev().map(|step| Step {
            probability: 1.0 - step.probability,
            positives: step.negatives,
            negatives: step.positives,
        });
        merge(&[], mirrored, &mut self.steps);
        self.unsorted.clear();
    }

    /// Makes it the curve of a class that none of its rows had, or was given a chance of.
    pub(crate) fn flatten(&mut self) {
        let negatives = self.total().weight();
        self.clear();
        self.steps.extend((negatives > 0.0).then_some(Step { negatives, ..Step::default() }));
    }

    pub(crate) fn clear(&mut self) {
        self.steps.clear();
        self.unsorted.clear();
    }

    pub(crate) fn scale(&mut self, factor: f64) {
        for step in &mut self.steps {
            step.positives *= factor;
            step.negatives *= factor;
        }
        self.unsorted.iter_mut().for_each(|(_, weight)| *weight *= factor);
    }

    /// All its rows, from the least probability up.
    pub(crate) fn steps(&self) -> Vec<Step> {
        let mut rows = self.unsorted.clone();
        sort_rows(&mut rows);
        let mut steps = Vec::new();
        merge(&self.steps, rows.into_iter().map(Step::of_row), &mut steps);
        steps
    }

    fn total(&self) -> Step {
        let rows = self.unsorted.iter().copied().map(Step::of_row);
        self.steps.iter().copied().chain(rows).fold(Step::default(), Step::with)
    }

    /// The area under the ROC curve: the chance that a positive row has a higher probability than a
    /// negative one, with ties counting half. Undefined without rows of both kinds.
    pub fn auc(&self) -> Option<f64> {
        let mut below = Step::default();
        let mut won = 0.0;
        for step in self.steps() {
            won += step.positives * (below.negatives + step.negatives / 2.0);
            below = below.with(step);
        }
        ratio(won, below.positives * below.negatives)
    }

    /// The mean, over the positive rows, of the precision among the rows that are at least as probable.
    /// Undefined without a positive row.
    pub fn average_precision(&self) -> Option<f64> {
        let mut above = Step::default();
        let mut sum = 0.0;
        for step in self.steps().into_iter().rev() {
            above = above.with(step);
            sum += step.positives * ratio(above.positives, above.weight()).unwrap_or(0.0);
        }
        ratio(sum, above.positives)
    }

    /// The curve that rows with these probabilities should give, if the probabilities are right. Those that
    /// are none are passed over.
    pub fn expected(probabilities: impl Iterator<Item = f64>) -> Self {
        let mut curve = Self::default();
        for probability in probabilities.filter(|one| (0.0..=1.0).contains(one)) {
            curve.add(probability, true, probability);
            curve.add(probability, false, 1.0 - probability);
        }
        curve
    }

    /// What flagging would give, for each threshold from the highest. There is nothing without a positive row.
    pub fn thresholds(&self) -> Vec<Threshold> {
        let total = self.total();
        let mut flagged = Step::default();
        let at = |step: Step| {
            flagged = flagged.with(step);
            Some(Threshold {
                probability: step.probability,
                share: ratio(flagged.weight(), total.weight())?,
                precision: ratio(flagged.positives, flagged.weight())?,
                recall: ratio(flagged.positives, total.positives)?,
            })
        };
        self.steps().into_iter().rev().filter_map(at).collect()
    }

    /// The share of the rows that are positive, which is the average precision of guessing.
    pub fn positive_rate(&self) -> Option<f64> {
        let total = self.total();
        ratio(total.positives, total.weight())
    }

    /// The mean probability, which should be near the [`positive_rate`](Self::positive_rate).
    pub fn mean_probability(&self) -> Option<f64> {
        let expected = self.steps().into_iter().map(|step| step.probability * step.weight());
        ratio(expected.sum(), self.total().weight())
    }

    fn restore(&mut self) -> Result<()> {
        let is_weight = |weight: f64| (0.0..f64::INFINITY).contains(&weight);
        let is_sound = |step: Step| {
            (0.0..=1.0).contains(&step.probability)
                && is_weight(step.positives)
                && is_weight(step.negatives)
        };
        let sound = (COARSE..=FINE).contains(&self.parts)
            && self.steps.is_sorted_by(|a, b| a.probability < b.probability)
            && self.steps.iter().copied().all(is_sound)
            && self.unsorted.iter().copied().map(Step::of_row).all(is_sound);
        check_state(sound, "a tally of probabilities is impossible")
    }
}

/// Equal probabilities go by their weights, so that the order of their sums is settled.
fn sort_rows(rows: &mut [(u64, f64)]) {
    rows.sort_unstable_by_key(|&(bits, weight)| {
        u128::from(bits) << 64 | u128::from(weight.to_bits())
    });
}

/// Replaces `out` with two sorted lists as one, in which no probability comes twice.
fn merge(old: &[Step], new: impl Iterator<Item = Step>, out: &mut Vec<Step>) {
    out.clear();
    let mut add = |step: Step| match out.last_mut() {
        Some(last) if last.probability == step.probability => *last = last.with(step),
        _ => out.push(step),
    };
    let mut old = old.iter().copied().peekable();
    for step in new {
        while let Some(earlier) = old.next_if(|earlier| earlier.probability <= step.probability) {
            add(earlier);
        }
        add(step);
    }
    old.for_each(add);
}

/// Replaces `out` with the steps, of which neighbours are joined while they stay small.
fn coarsen(steps: &[Step], parts: u32, out: &mut Vec<Step>) {
    out.clear();
    let Some((&first, rest)) = steps.split_first() else { return };
    let total = rest.iter().copied().fold(first, Step::with);
    let part = 1.0 / f64::from(parts);
    let mut below = 0.0_f64;
    let mut open = first;
    let mut start = 0;
    for (&step, place) in rest.iter().zip(1..) {
        let joined = open.with(step);
        let tail = below.min(total.weight() - below - joined.weight());
        let is_small = joined.positives <= part * total.positives
            && joined.negatives <= part * total.negatives
            && joined.weight() <= PARTS_OF_TAIL * part * tail;
        if is_small {
            open = joined;
        } else {
            below += open.weight();
            out.push(open.at_mean_of(&steps[start..place]));
            open = step;
            start = place;
        }
    }
    out.push(open.at_mean_of(&steps[start..]));
}
