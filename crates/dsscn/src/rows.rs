//! Answering and learning one row, given the layers' outputs for it.

use drift::Detector;
use stream::age::{BANDS, band_of};
use stream::{Classifier, Features, LateLabel, Prediction, Result};

use crate::Dsscn;
use crate::pass::Outputs;
use crate::recall::{give_credit, write_hints};
use crate::stack::Stack;
use crate::trust::HINTS;

/// Scores are made positive by a curve that bends within about this distance of 0.
const SOFTNESS: f64 = 0.05;

/// A row, and its place in a block that the layers have been run on.
#[derive(Clone, Copy)]
pub(crate) struct Passed<'a> {
    pub(crate) x: &'a [f64],
    pub(crate) outputs: Outputs<'a>,
    pub(crate) row: usize,
}

impl<D: Detector> Dsscn<D> {
    /// Appends the correction's terms: 1, and each feature as the top layer sees it.
    #[inline]
    fn write_terms(&self, x: &[f64], terms: &mut Vec<f64>) {
        terms.push(1.0);
        let Some(top) = self.stack.layers.last() else { return };
        let values = self.stack.varying.select(x).take(top.network.width()).enumerate();
        terms.extend(values.map(|(feature, value)| top.view.scaled(feature, value)));
    }

    /// Writes an answer's memo: the top layer's score for each class, the hints at their errors, and the band
    /// of its age.
    #[inline]
    fn assess(
        &self,
        Passed { x, outputs, row }: Passed<'_>,
        age: u64,
        memo: &mut Vec<f64>,
        scratch: &mut Prediction,
    ) {
        let Stack { parts, layers, .. } = &self.stack;
        let classes = self.n_classes();
        memo.clear();
        memo.extend(outputs.of_row(layers.len() - 1, row));
        memo.resize((1 + HINTS) * classes, 0.0);
        let (scores, hints) = memo.split_at_mut(classes);
        let (recalled, foreseen) = hints.split_at_mut(2 * classes);
        if parts.stack.recall {
            write_hints(layers, (outputs, row), scores, recalled);
        }
        if parts.stack.correction && age != Features::STALE {
            scratch.with_scratch(|terms, _| {
                self.write_terms(x, terms);
                self.correction.foresee(terms, foreseen);
            });
        }
        memo.push(band_of(age) as f64);
    }

    /// Least squares aims the scores at the probabilities, but they can fall below 0.
    #[inline]
    pub(crate) fn answer(&self, passed: Passed<'_>, age: u64, out: &mut Prediction) {
        let counts = self.chunker.counts().weights();
        if self.stack.layers.is_empty() {
            return out.set_proportional(counts);
        }
        out.with_scratch(|memo, out| {
            self.assess(passed, age, memo, out);
            let (scores, hints) = memo.split_at(counts.len());
            let answer = out.begin(counts.len());
            answer.copy_from_slice(scores);
            self.trust[band_of(age)].follow(hints, answer);
            for (score, &count) in answer.iter_mut().zip(counts) {
                let reach = (*score * *score + SOFTNESS * SOFTNESS).sqrt() + score.abs();
                let positive = if *score > 0.0 { reach } else { SOFTNESS * SOFTNESS / reach };
                *score = if count > 0.0 { positive } else { 0.0 };
            }
            out.normalise();
            if self.stack.parts.stack.has_hints() {
                out.memo_mut().clone_from(memo);
            }
        });
    }

    /// Learns a checked row. It may fill the chunk, which changes the layers.
    #[inline]
    pub(crate) fn learn_row(
        &mut self,
        passed: Passed<'_>,
        class: usize,
        late: Option<LateLabel<'_>>,
        scratch: &mut Prediction,
    ) -> Result<()> {
        if self.stack.parts.stack.has_hints() && !self.stack.layers.is_empty() {
            self.learn_hints(passed, class, late, scratch);
        }
        if self.stack.parts.stack.recall {
            give_credit(&mut self.stack.layers, passed.outputs, passed.row, class);
        }
        self.last_delay = late.map_or(0, |late| late.age);
        let classes = self.n_classes().max(class + 1);
        self.chunker.push(passed.x, class, |chunk| self.stack.learn(chunk, classes, self.budget))
    }

    #[inline]
    fn learn_hints(
        &mut self,
        passed: Passed<'_>,
        class: usize,
        late: Option<LateLabel<'_>>,
        scratch: &mut Prediction,
    ) {
        let classes = self.n_classes();
        scratch.with_scratch(|memo, scratch| {
            self.assess(passed, 1, memo, scratch);
            // What it says of a late row now does not show how good it was that long ago.
            let given = match late {
                Some(late) if late.age > 0 || !late.memo.is_empty() => late.memo,
                _ => memo,
            };
            scratch.with_scratch(|errors, scratch| {
                if let Some((scores, hints, band)) = read_memo(given) {
                    write_errors(scores, class, errors);
                    self.trust[band].judge(hints, errors);
                }
                if self.stack.parts.stack.correction {
                    // The correction is left what the recalled layers do not explain.
                    write_errors(&memo[..classes], class, errors);
                    errors
                        .iter_mut()
                        .zip(&memo[classes..])
                        .for_each(|(error, hint)| *error -= hint);
                    scratch.with_scratch(|terms, _| self.teach_correction(passed.x, errors, terms));
                }
            });
        });
    }

    #[inline]
    fn teach_correction(&mut self, x: &[f64], errors: &[f64], terms: &mut Vec<f64>) {
        self.write_terms(x, terms);
        let count = terms.len();
        terms.resize(3 * count, 0.0);
        let (terms, space) = terms.split_at_mut(count);
        self.correction.learn(terms, errors, space);
    }
}

#[inline]
fn read_memo(memo: &[f64]) -> Option<(&[f64], &[f64], usize)> {
    let (&band, numbers) = memo.split_last()?;
    let (scores, hints) = numbers.split_at(numbers.len() / (1 + HINTS));
    let is_sound = hints.len() == HINTS * scores.len()
        && (0.0..BANDS as f64).contains(&band)
        && numbers.iter().all(|number| number.abs() < 1e6);
    is_sound.then_some((scores, hints, band as usize))
}

/// A score beyond 0 or 1 is no error.
#[inline]
fn write_errors(scores: &[f64], class: usize, errors: &mut Vec<f64>) {
    let error = |(own, score): (usize, &f64)| f64::from(own == class) - score.clamp(0.0, 1.0);
    errors.clear();
    errors.extend(scores.iter().enumerate().map(error));
}
