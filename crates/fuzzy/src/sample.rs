//! Labelled rows, against which rules are scored and shortened.

use serde::{Deserialize, Serialize};
use stream::{Batch, Connective, Error, Result, check_class};

use crate::{Partition, Rule, membership, nearest_term};

/// Confidences and merits that are no further apart than this are tied.
pub const TIE: f64 = 1e-9;

/// How a rule is weighed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Weighting {
    /// By how far its class's confidence exceeds every other's.
    Margin,
    /// By the share of all rows that have its class and its terms.
    Count,
    /// Together with the others, by a [`Fit`](crate::Fit). A rule that is weighed alone gets its margin.
    Fitted,
}

/// The positions of labelled rows, feature by feature and within that class by class.
///
/// Its methods panic on a rule that names a feature or class which the rows lack.
#[derive(Clone, Debug)]
pub struct Sample {
    positions: Vec<f64>,
    /// Where each class's rows begin, and then where the last one's end.
    starts: Vec<usize>,
    connective: Connective,
    /// The strength, on each row, of the conditions joined so far.
    strengths: Vec<f64>,
}

impl Sample {
    /// Places the rows by one partition a feature. Fails on another width, or an impossible class.
    pub fn new(rows: &Batch, partitions: &[Partition], connective: Connective) -> Result<Self> {
        if partitions.len() != rows.rows().width() {
            return Err(Error::WrongWidth {
                expected: partitions.len(),
                found: rows.rows().width(),
            });
        }
        let labels = rows.labels();
        let highest = rows.labels().iter().copied().max().unwrap_or(0);
        check_class(highest)?;
        let mut order = Vec::from_iter(0..rows.len());
        order.sort_by_key(|&row| labels[row]);
        let starts = (0..=highest + 1)
            .map(|class| order.partition_point(|&row| labels[row] < class))
            .collect();
        let mut positions = Vec::with_capacity(rows.rows().values().len());
        for (feature, partition) in partitions.iter().enumerate() {
            positions
                .extend(order.iter().map(|&row| partition.position(rows.rows().row(row)[feature])));
        }
        Ok(Self { positions, starts, connective, strengths: vec![0.0; rows.len()] })
    }

    /// The share of the rows in each class.
    pub fn shares(&self) -> impl ExactSizeIterator<Item = f64> {
        (0..self.starts.len() - 1).map(|class| self.share(class))
    }

    /// Sets a rule's weight, and gives its merit; `None` if it is of no use.
    pub fn weigh(&mut self, rule: &mut Rule, weighting: Weighting) -> Option<f64> {
        let len = self.strengths.len();
        if weighting == Weighting::Count {
            let has = |row: usize, &(feature, term): &(usize, u32)| {
                nearest_term(self.positions[feature * len + row]) == Some(term)
            };
            let matches = self
                .rows_of(rule.class)
                .filter(|&row| rule.conditions.iter().all(|one| has(row, one)));
            rule.weight = matches.count() as f64 / len as f64;
            return Some(rule.weight).filter(|&merit| merit > 0.0);
        }
        self.strengths.fill(self.connective.neutral());
        rule.conditions.iter().for_each(|&condition| self.join(condition));
        let total = sum(&self.strengths, &self.strengths, |strength, _| strength);
        let confidence = |class| {
            let own = &self.strengths[self.rows_of(class)];
            self.confidence(class, sum(own, own, |strength, _| strength), total)
        };
        let rivals = (0..self.starts.len() - 1).filter(|&class| class != rule.class);
        let merit = confidence(rule.class);
        rule.weight = (merit - rivals.map(confidence).fold(0.0, f64::max)).clamp(0.0, 1.0);
        Some(merit).filter(|&merit| merit > self.share(rule.class) + TIE)
    }

    /// Keeps at most `most` of a rule's conditions: each time the one that makes its class likeliest,
    /// the first in any case and the others while that rises.
    pub fn shorten(&mut self, rule: &mut Rule, most: usize) {
        self.strengths.fill(self.connective.neutral());
        let mut kept = 0;
        let mut reached = f64::NEG_INFINITY;
        while kept < most {
            let mut best = None;
            for (index, &condition) in rule.conditions.iter().enumerate().skip(kept) {
                let confidence = self.confidence_with(condition, rule.class);
                if confidence > reached + TIE {
                    (best, reached) = (Some(index), confidence);
                }
            }
            let Some(best) = best else { break };
            self.join(rule.conditions[best]);
            rule.conditions[kept..=best].rotate_right(1);
            kept += 1;
        }
        rule.conditions.truncate(kept);
        rule.conditions.shrink_to_fit();
        rule.conditions.sort_unstable();
    }

    pub(crate) fn len(&self) -> usize {
        self.strengths.len()
    }

    /// The strength of these conditions on each row.
    pub(crate) fn strengths_of(&self, conditions: &[(usize, u32)]) -> Vec<f64> {
        let mut strengths = vec![self.connective.neutral(); self.len()];
        conditions.iter().for_each(|&condition| self.join_into(condition, &mut strengths));
        strengths
    }

    pub(crate) fn rows_of(&self, class: usize) -> std::ops::Range<usize> {
        self.starts[class]..self.starts[class + 1]
    }

    fn share(&self, class: usize) -> f64 {
        self.rows_of(class).len() as f64 / self.strengths.len().max(1) as f64
    }

    /// The class's part of the total strength, drawn towards its share by a few imagined rows.
    fn confidence(&self, class: usize, own: f64, total: f64) -> f64 {
        let imagined = (self.strengths.len() as f64 / 100.0).max(2.0);
        (own + imagined * self.share(class)) / (total + imagined)
    }

    fn join(&mut self, condition: (usize, u32)) {
        let mut strengths = std::mem::take(&mut self.strengths);
        self.join_into(condition, &mut strengths);
        self.strengths = strengths;
    }

    pub(crate) fn join_into(&self, (feature, term): (usize, u32), strengths: &mut [f64]) {
        let positions = &self.positions[feature * strengths.len()..];
        for (strength, &position) in strengths.iter_mut().zip(positions) {
            *strength = self.connective.join(*strength, membership(position, term));
        }
    }

    fn confidence_with(&self, (feature, term): (usize, u32), class: usize) -> f64 {
        let len = self.strengths.len();
        let own = self.rows_of(class);
        let [before, own, after] = [0..own.start, own.clone(), own.end..len].map(|rows| {
            let strengths = &self.strengths[rows.clone()];
            let positions = &self.positions[feature * len..][rows];
            match self.connective {
                Connective::Product => {
                    sum(strengths, positions, |strength, at| strength * membership(at, term))
                }
                other => sum(strengths, positions, |strength, at| {
                    other.join(strength, membership(at, term))
                }),
            }
        });
        self.confidence(class, own, before + own + after)
    }
}

/// Sums in eight lanes, so that the loop vectorises and gives the same bits however it is compiled.
#[inline]
pub(crate) fn sum(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a, a_rest), (b, b_rest), mut lanes) = (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0; 8]);
    for (a, b) in a.iter().zip(b) {
        lanes = std::array::from_fn(|lane| lanes[lane] + term(a[lane], b[lane]));
    }
    lanes.into_iter().chain(a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b))).sum()
}
