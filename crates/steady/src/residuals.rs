//! What another model has lately got wrong.

use stream::{Result, check_state, heap_bytes};

use crate::belief::{Belief, Forecast, Label, MOST_WEIGHT, Step};
use crate::link;
use crate::table::Table;
use crate::terms::{KINDS, Row, Term};

/// The prior deviations for a bias, slope, band, magnitude, category, id, pair, word and any other token.
const DEVIATIONS: [f32; KINDS] = [0.4, 0.1, 0.15, 0.15, 0.3, 0.8, 0.0, 0.1, 0.2];
/// A weight whose term does not come for so many rows has faded to a half.
const HALF_LIFE: f32 = 500.0;

stream::stored! {
    /// A linear model of the errors of another, whose weights fade as rows go by.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub struct Residuals {
        table: Table,
    }
    transient {
        /// Each term's place and its scaled value.
        terms: Vec<(usize, f32)>,
        forecasts: Vec<Forecast>,
        steps: Vec<Step>,
        scores: Vec<f64>,
    }
}

#[inline(always)]
fn scaled(term: Term) -> f32 {
    term.value * DEVIATIONS[term.kind as usize]
}

/// The share of a weight that is left after so many rows.
#[inline(always)]
fn persistence(idle_rows: u32) -> f32 {
    HALF_LIFE / (HALF_LIFE + idle_rows as f32)
}

/// As a weight fades, its variance goes back to the prior's.
#[inline(always)]
fn fade([weight, information]: &mut Belief, kept: f32) {
    *weight *= kept;
    *information = *information * kept * kept / (1.0 + *information * (1.0 - kept * kept));
}

#[inline]
fn write_scores(probabilities: &[f64], outputs: usize, scores: &mut Vec<f64>) {
    let classes = (link::first_class(outputs)..).take(outputs);
    let shares = classes.map(|class| probabilities.get(class).copied().unwrap_or(0.0));
    scores.clear();
    scores.extend(shares.map(|share| link::score_of(share, outputs)));
}

impl Residuals {
    /// One for so many classes so far, whose weights take no more than so many bytes.
    pub fn new(classes: usize, bytes: usize) -> Self {
        let mut table = Table::new(bytes, 0, size_of::<Belief>() / size_of::<f32>());
        if classes > 2 {
            table.widen(classes);
        }
        Self {
            table,
            terms: Vec::new(),
            forecasts: Vec::new(),
            steps: Vec::new(),
            scores: Vec::new(),
        }
    }

    /// Whether it has been taught just so many classes.
    pub fn fits(&self, classes: usize) -> bool {
        self.table.outputs() == link::outputs_for(classes)
    }

    /// Writes what it makes of the other model's probabilities, `base`, for each class so far.
    #[inline]
    pub fn correct(&self, row: Row<'_>, base: &[f64], out: &mut [f64], scratch: &mut Vec<f64>) {
        let scores = scratch;
        write_scores(base, self.table.outputs(), scores);
        row.for_each_batch(|_| true, &mut |terms| {
            for (&term, place) in terms.iter().zip(self.table.find(terms).iter()) {
                let Some(place) = place else { continue };
                let value = scaled(term) * persistence(self.table.idle_rows(place));
                let beliefs = self.table.numbers(place).as_chunks().0;
                for (score, [weight, _]) in scores.iter_mut().zip(beliefs) {
                    *score += f64::from(weight * value);
                }
            }
        });
        link::write_probabilities(scores, out);
    }

    /// Learns a row for which the other model had the probabilities `base`, if it knew this class.
    #[inline]
    pub fn learn(&mut self, row: Row<'_>, (class, weight): (usize, f64), base: &[f64]) {
        let Self { table, terms, forecasts, steps, scores } = self;
        if link::outputs_for(class + 1) > table.outputs() {
            table.widen(class + 1);
        }
        if class >= base.len() || base.len() < 2 {
            return;
        }
        table.begin_row();
        terms.clear();
        forecasts.clear();
        forecasts.resize(table.outputs(), Forecast::default());
        row.for_each_batch(|_| true, &mut |batch| {
            for (&term, place) in batch.iter().zip(table.find_or_add(batch).iter()) {
                terms.extend(place.map(|place| (place, scaled(term))));
            }
        });
        for &(place, value) in &*terms {
            let kept = persistence(table.idle_rows(place));
            for (forecast, belief) in forecasts.iter_mut().zip(table.visit(place).as_chunks_mut().0)
            {
                fade(belief, kept);
                forecast.add(*belief, value);
            }
        }
        write_scores(base, table.outputs(), scores);
        Step::towards((Label::Class(class), weight.min(MOST_WEIGHT)), forecasts, scores, steps);
        for &(place, value) in &*terms {
            for (step, belief) in steps.iter().zip(table.visit(place).as_chunks_mut().0) {
                step.apply(belief, value, 0.0);
            }
        }
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        let scratch =
            heap_bytes(&self.terms) + heap_bytes(&self.forecasts) + heap_bytes(&self.steps);
        self.table.heap_bytes() + scratch + heap_bytes(&self.scores)
    }

    fn restore(&mut self) -> Result<()> {
        let is_sound = |numbers: &[f32]| {
            numbers.as_chunks().0.iter().all(|[_, information]| *information >= 0.0)
        };
        let fits = self.table.fits([0, 2, self.table.outputs()], is_sound);
        check_state(fits, "the weights of the recent errors are impossible")
    }
}
