//! Choosing a split from a leaf's statistics.

use std::hint::select_unpredictable;

use kernels::{LANES, ln};
use serde::{Deserialize, Serialize};
use stream::Columns;

use crate::HoeffdingTreeSettings;
use crate::evidence::Evidence;

/// A side with less than this share of the rows is not worth a node.
pub(crate) const LEAST_SHARE: f64 = 0.01;
/// A gain this small is rounding error.
const LEAST_GAIN: f64 = 1e-10;

/// The question at a branch. Rows that answer yes go to side 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Predicate {
    pub(crate) feature: u32,
    /// Whether it asks `x == value` instead of `x <= value`.
    pub(crate) nominal: bool,
    pub(crate) value: f64,
    pub(crate) missing_is_yes: bool,
}

impl Predicate {
    #[inline]
    pub(crate) fn choose(&self, x: &[f64], [yes, no]: [u32; 2]) -> u32 {
        let value = x[self.feature as usize];
        if self.nominal || value.is_nan() {
            let holds = value == self.value || (value.is_nan() && self.missing_is_yes);
            return select_unpredictable(holds, yes, no);
        }
        select_unpredictable(value <= self.value, yes, no)
    }
}

#[derive(Clone, Copy)]
struct Candidate {
    gain: f64,
    /// The position among the features of its kind.
    index: usize,
    nominal: bool,
    value: f64,
}

pub(crate) enum Found {
    /// A split worth making, with the weight of each class that it would send to each side.
    Split { test: Predicate, sides: [Vec<f64>; 2] },
    /// There are splits, but too few rows to choose among them.
    TooEarly,
    /// No split gains anything.
    Nothing,
}

/// The search in one leaf. `yes` and `no` hold the sides of the candidate being weighed.
pub(crate) struct Search<'a> {
    evidence: &'a Evidence,
    yes: &'a mut [f64],
    no: &'a mut [f64],
}

impl<'a> Search<'a> {
    pub(crate) fn new(evidence: &'a Evidence, scratch: &'a mut Vec<f64>) -> Self {
        let classes = evidence.profiles.n_classes();
        scratch.resize(2 * classes, 0.0);
        let (yes, no) = scratch.split_at_mut(classes);
        Self { evidence, yes, no }
    }

    /// The best split, if Hoeffding's bound for `weight` rows sets it apart from the best on any
    /// other feature, or shows that the choice no longer matters.
    pub(crate) fn run(
        mut self,
        columns: Columns<'_>,
        settings: &HoeffdingTreeSettings,
        weight: f64,
    ) -> Found {
        let (mut best, mut runner_up): (Option<Candidate>, f64) = (None, 0.0);
        let mut enter = |candidate: Candidate| {
            if candidate.gain > LEAST_GAIN {
                let best_gain = best.map_or(0.0, |best| best.gain);
                runner_up = runner_up.max(candidate.gain.min(best_gain));
                best = if candidate.gain > best_gain { Some(candidate) } else { best };
            }
        };
        let [by_class, overall] = self.evidence.profiles.normals();
        let to_bits = 1.0 / (self.evidence.weight * std::f64::consts::LN_2);
        for (group, all) in overall.iter().enumerate() {
            let classes = by_class.get(group..).unwrap_or_default();
            let cuts = all.best_cuts(classes, overall.len(), settings.thresholds, LEAST_SHARE);
            for (index, lane) in (group * LANES..columns.numeric.len()).zip(0..LANES) {
                enter(Candidate {
                    gain: cuts.gain[lane] * to_bits,
                    index,
                    nominal: false,
                    value: cuts.value[lane],
                });
            }
        }
        (0..columns.nominal.len()).filter_map(|index| self.best_category(index)).for_each(enter);
        let Some(best) = best else { return Found::Nothing };
        self.divide(best.index, best.nominal, best.value);
        // Only the classes that are here can add to the gain, however many the stream has.
        let present = self.yes.iter().zip(&*self.no).filter(|(yes, no)| *yes + *no > 0.0).count();
        let range = ln(present.max(2) as f64) / std::f64::consts::LN_2;
        let bound = range * (-ln(settings.delta) / (2.0 * weight)).sqrt();
        if best.gain - runner_up <= bound && bound >= settings.tie {
            return Found::TooEarly;
        }
        let features = if best.nominal { columns.nominal } else { columns.numeric };
        let test = Predicate {
            feature: features[best.index] as u32,
            nominal: best.nominal,
            value: best.value,
            missing_is_yes: self.yes.iter().sum::<f64>() >= self.no.iter().sum::<f64>(),
        };
        Found::Split { test, sides: [self.yes.to_vec(), self.no.to_vec()] }
    }

    fn best_category(&mut self, index: usize) -> Option<Candidate> {
        let counts = &self.evidence.profiles.nominal()[index];
        // Of a feature's many categories, a leaf has seen few.
        let is_seen = |&code: &usize| counts.category(code).iter().any(|&weight| weight > 0.0);
        let candidates = (0..counts.n_categories()).filter(is_seen).map(|code| {
            let value = code as f64;
            self.divide(index, true, value);
            let gain = information_gain(self.yes, self.no, self.evidence.weight);
            Candidate { gain, index, nominal: true, value }
        });
        candidates.reduce(|best, next| if next.gain > best.gain { next } else { best })
    }

    fn divide(&mut self, index: usize, nominal: bool, value: f64) {
        let profiles = &self.evidence.profiles;
        let [by_class, overall] = profiles.normals();
        for (class, (yes, no)) in self.yes.iter_mut().zip(self.no.iter_mut()).enumerate() {
            let total;
            (*yes, total) = if nominal {
                let counts = &profiles.nominal()[index];
                (counts.category(value as usize)[class], counts.totals()[class])
            } else {
                let normals = &by_class[class * overall.len() + index / LANES];
                (normals.weight_up_to(value)[index % LANES], normals.weight[index % LANES])
            };
            *no = (total - *yes).max(0.0);
        }
    }
}

/// The bits of entropy that a split removes, averaged over all `weight` rows: those that lack the
/// feature gain nothing.
fn information_gain(yes: &[f64], no: &[f64], weight: f64) -> f64 {
    let yes_weight = yes.iter().sum::<f64>();
    let no_weight = no.iter().sum::<f64>();
    let present = yes_weight + no_weight;
    if yes_weight.min(no_weight) <= LEAST_SHARE * present {
        return 0.0;
    }
    // The entropy of counts w, times their total t, is t ln t - Σ w ln w.
    let spread = |weight: f64| if weight > 0.0 { weight * ln(weight) } else { 0.0 };
    let by_class =
        yes.iter().zip(no).map(|(&yes, &no)| spread(yes) + spread(no) - spread(yes + no));
    let nats = spread(present) - spread(yes_weight) - spread(no_weight) + by_class.sum::<f64>();
    nats / (weight * std::f64::consts::LN_2)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn gain_is_in_bits_and_discounts_missing_values() {
        assert_abs_diff_eq!(information_gain(&[8.0, 0.0], &[0.0, 8.0], 16.0), 1.0, epsilon = 1e-12);
        assert_abs_diff_eq!(
            information_gain(&[8.0, 0.0], &[0.0, 8.0], 64.0),
            0.25,
            epsilon = 1e-12
        );
        assert_abs_diff_eq!(
            information_gain(&[6.0, 2.0], &[3.0, 3.0], 14.0),
            0.048127,
            epsilon = 1e-6
        );
        assert_eq!(information_gain(&[1.0, 0.0], &[0.0, 100.0], 101.0), 0.0);
    }
}
