//! Bringing an answer's confidence to how often such answers have been right.
//!
//! A softmax grows ever surer away from a boundary, while noisy labels keep its accuracy level.

use serde::{Deserialize, Serialize};
use stream::{Result, check_state, likeliest};

/// Evenly spaced confidences from 0 to 1, between which the correction is linear.
const KNOTS: usize = 21;
/// A knot starts as if this many answers had needed no correction, and remembers no more than the second.
const ANSWERS: [f64; 2] = [50.0, 2000.0];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Modesty {
    corrections: [f64; KNOTS],
    answers: [f64; KNOTS],
}

impl Default for Modesty {
    fn default() -> Self {
        Self { corrections: [0.0; KNOTS], answers: [ANSWERS[0]; KNOTS] }
    }
}

/// The two knots around a confidence, each with its share.
#[inline]
fn knots(confidence: f64) -> [(usize, f64); 2] {
    let place = confidence * (KNOTS - 1) as f64;
    let below = (place as u32).min(KNOTS as u32 - 2);
    let above = place - f64::from(below);
    [(below as usize, 1.0 - above), (below as usize + 1, above)]
}

impl Modesty {
    #[inline]
    fn corrected(&self, confidence: f64) -> f64 {
        knots(confidence)
            .iter()
            .fold(confidence, |sum, &(knot, share)| sum + share * self.corrections[knot])
    }

    /// Moves probability between the likeliest class and the rest, which keep their order.
    #[inline]
    pub(crate) fn apply(&self, answer: &mut [f64]) {
        let Some(best) = likeliest(answer) else { return };
        let confidence = std::mem::take(&mut answer[best]);
        let (rest, rival) = answer
            .iter()
            .fold((0.0, 0.0_f64), |(rest, rival), &share| (rest + share, rival.max(share)));
        if rest < 1e-100 {
            answer[best] = confidence;
            return;
        }
        let tie = rival / (rest + rival);
        let corrected =
            self.corrected(confidence).max(0.9 * tie + 0.1 * confidence).min(1.0 - 0.25 * rest);
        let factor = (1.0 - corrected) / rest;
        answer.iter_mut().for_each(|share| *share *= factor);
        answer[best] = corrected;
    }

    /// Learns from an answer as it was before its correction.
    #[inline]
    pub(crate) fn learn(&mut self, answer: &[f64], class: usize, weight: f64) {
        let Some(best) = likeliest(answer) else { return };
        let error = f64::from(best == class) - self.corrected(answer[best]);
        for (knot, share) in knots(answer[best]) {
            let share = (share * weight).min(ANSWERS[0]);
            self.answers[knot] = (self.answers[knot] + share).min(ANSWERS[1]);
            self.corrections[knot] += share * error / self.answers[knot];
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let sound = self.corrections.iter().all(|correction| correction.abs() < 1e6)
            && self.answers.iter().all(|answers| (ANSWERS[0]..=ANSWERS[1]).contains(answers));
        check_state(sound, "a correction of the confidence is impossible")
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn confidence_comes_down_to_the_accuracy_but_never_changes_the_class() {
        for (right_in_ten, expected) in [(8, 0.8), (1, 0.9 * 0.4 + 0.1 * 0.97)] {
            let (mut modesty, mut answer) = (Modesty::default(), [0.01, 0.97, 0.02]);
            (0..20_000)
                .for_each(|row| modesty.learn(&answer, usize::from(row % 10 < right_in_ten), 1.0));
            modesty.apply(&mut answer);
            assert_abs_diff_eq!(
                answer[..],
                [(1.0 - expected) / 3.0, expected, (1.0 - expected) / 1.5],
                epsilon = 0.005
            );
        }
    }
}
