//! How large each column's weights are expected to be: automatic relevance determination.
//!
//! A term's prior deviation is that of its kind, times a factor for its column. Both are learned from new
//! rows, before the weights are. If a column's score should have been larger, its factor grows. So
//! useless columns and pairs fall silent, and one setting serves tables of every kind.

use serde::{Deserialize, Serialize};
use stream::{heap_bytes, packed};

use crate::belief::{Step, TINY};
use crate::terms::{KINDS, Kind, Term};

/// For a bias, slope, band, magnitude, category, id, pair, word and any other token.
const FIRST_DEVIATIONS: [f32; KINDS] = [0.3, 0.2, 0.1, 0.1, 0.3, 0.5, 0.1, 0.15, 0.3];
/// The prior precisions of the logarithms of a kind's deviation and of a column's factor.
const KIND_PRECISION: f32 = 10.0;
const COLUMN_PRECISION: f32 = 2.0;
const KEPT: f32 = 0.9999;
const LONGEST_STEP: f32 = 0.1;
const LEAST_SCALE: f32 = 1e-3;
const MOST_SCALE: f32 = 30.0;
/// A pair whose prior deviation has shrunk below this has fallen silent, and so has a number's band or magnitude.
const SILENT_PAIR: f32 = 0.07;
const SILENT_RANGE: f32 = 0.05;
/// Beyond this many, or beyond its budget, columns share their factors.
const MOST_FACTORS: usize = 4096;

/// A scale, and the precision that the rows have added to its logarithm.
type Scale = [f32; 2];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Relevance {
    kinds: [Scale; KINDS],
    /// A power of two of scales.
    #[serde(with = "packed")]
    columns: Vec<f32>,
}

/// A Newton step on the logarithm of a scale, given what it added to each output's score.
#[inline(always)]
fn rescale(
    [scale, information]: &mut Scale,
    prior: f32,
    steps: &[Step],
    scores: impl Iterator<Item = f32>,
) {
    let mut gradient = 0.0;
    *information = KEPT * *information + TINY;
    for (step, score) in steps.iter().zip(scores) {
        gradient += step.gradient * score;
        *information += step.hessian * score * score;
    }
    let step = (gradient / (prior + *information)).clamp(-LONGEST_STEP, LONGEST_STEP);
    *scale = (*scale * (1.0 + step)).clamp(LEAST_SCALE, MOST_SCALE);
}

impl Relevance {
    pub(crate) fn within(bytes: usize) -> Self {
        let factors = 1 << (bytes / size_of::<Scale>()).clamp(1, MOST_FACTORS).ilog2();
        Self {
            kinds: FIRST_DEVIATIONS.map(|first| [first, 0.0]),
            columns: [1.0, 0.0].repeat(factors),
        }
    }

    #[inline(always)]
    fn place_of(&self, term: Term) -> usize {
        (term.column as usize * KINDS + term.kind as usize) & (self.columns.len() / 2 - 1)
    }

    /// A term's value, times its prior deviation.
    #[inline(always)]
    pub(crate) fn scaled(&self, term: Term) -> f32 {
        term.value * self.kinds[term.kind as usize][0] * self.columns[2 * self.place_of(term)]
    }

    /// Whether a term is worth its time.
    #[inline(always)]
    pub(crate) fn matters(&self, term: Term) -> bool {
        match term.kind {
            Kind::Pair => self.scaled(term) >= SILENT_PAIR,
            Kind::Band | Kind::Magnitude => self.scaled(term) >= SILENT_RANGE,
            _ => true,
        }
    }

    /// Takes what a term added to each output's score.
    #[inline(always)]
    pub(crate) fn learn_column(
        &mut self,
        term: Term,
        steps: &[Step],
        scores: impl Iterator<Item = f32>,
    ) {
        if !matches!(term.kind, Kind::Bias | Kind::Word | Kind::Other) {
            let place = self.place_of(term);
            rescale(&mut self.columns.as_chunks_mut().0[place], COLUMN_PRECISION, steps, scores);
        }
    }

    /// Takes, kind after kind, what its terms added to each output's score. The bias's scale is fixed.
    #[inline]
    pub(crate) fn learn_kinds(&mut self, steps: &[Step], scores: &[f32]) {
        for (scale, scores) in self.kinds.iter_mut().zip(scores.chunks(steps.len())).skip(1) {
            rescale(scale, KIND_PRECISION, steps, scores.iter().copied());
        }
    }

    pub(crate) fn is_sound(&self) -> bool {
        let is_sound = |[scale, information]: &Scale| {
            (LEAST_SCALE..=MOST_SCALE).contains(scale) && (0.0..=f32::MAX).contains(information)
        };
        self.columns.len() >= 2
            && self.columns.len().is_power_of_two()
            && self.kinds.iter().chain(self.columns.as_chunks().0).all(is_sound)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        heap_bytes(&self.columns)
    }
}
