//! What is known of each term: how often it came with each class, and its weight in two linear models.
//!
//! The *adaptive* model learns which columns matter. The *cautious* one has no pairs, and small weights that
//! change slowly. It holds where the other has taken a passing spell for a rule.

use serde::{Deserialize, Serialize};
use stream::{heap_bytes, packed};

use crate::batches::Batches;
use crate::belief::{Forecast, Label, Step, TINY};
use crate::link;
use crate::pairs::Pairs;
use crate::relevance::Relevance;
use crate::table::Table;
use crate::terms::{KINDS, Kind, Row, Term};

/// A term has its count, and for each output a cell: its count with that class, and each model's belief.
const CELL: usize = 5;
/// The cautious model's prior deviations for a bias, slope, band, magnitude, category, id, pair, word and
/// any other token.
const CAUTIOUS: [f32; KINDS] = [0.3, 0.15, 0.05, 0.05, 0.2, 0.3, 0.0, 0.1, 0.15];
/// With more outputs than this, pairs would cost too much time and room.
const MOST_OUTPUTS_WITH_PAIRS: usize = 16;
/// A term that has fallen silent still learns one row in so many, so that it can come back.
const TRIAL_PERIOD: u32 = 31;
/// A word's share of a class is shrunk to the usual one by so many rows.
const WORD_PRIOR_ROWS: f64 = 2.0;
/// The shares of a count that are kept at each visit.
const KEPT_OF_WORD: f32 = 0.999_99;
const KEPT_OF_COUNT: f32 = 0.999;
const CAUTIOUS_FORGETTING: f32 = 0.001;

/// How fast the adaptive model forgets. Numbers come in every row, and words keep their meaning.
#[inline(always)]
fn forgetting(kind: Kind) -> f32 {
    match kind {
        Kind::Bias | Kind::Slope | Kind::Band | Kind::Magnitude => 0.005,
        Kind::Category | Kind::Id | Kind::Pair | Kind::Other => 0.002,
        Kind::Word => 0.0001,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LinearModels {
    table: Table,
    relevance: Relevance,
    /// The words that have come with each class.
    #[serde(with = "packed")]
    words: Vec<f64>,
    #[serde(skip)]
    scratch: Scratch,
}

#[derive(Clone, Debug, Default)]
struct Scratch {
    /// Each term, with its place and its scaled value.
    terms: Vec<(Term, u32, f32)>,
    /// The adaptive model's, and the cautious one's.
    forecasts: [Vec<Forecast>; 2],
    steps: [Vec<Step>; 2],
    scores: Vec<f64>,
    scores_by_kind: Vec<f32>,
}

/// How often a term has come.
#[derive(Clone, Copy)]
pub(crate) struct Counts<'a>(&'a [f32]);

impl Counts<'_> {
    #[inline]
    fn weight(self) -> f32 {
        self.0.first().copied().unwrap_or(0.0)
    }

    /// The share of an output's class, as if so many more `rows` had had the `usual` one.
    #[inline]
    pub(crate) fn share(self, output: usize, usual: f64, rows: f64) -> f64 {
        let count_at = |place: usize| self.0.get(place).map_or(0.0, |&count| f64::from(count));
        (count_at(1 + output * CELL) + rows * usual) / (count_at(0) + rows)
    }
}

#[inline(always)]
fn cautious_value(term: Term) -> f32 {
    term.value * CAUTIOUS[term.kind as usize]
}

#[inline(always)]
fn cells(numbers: &[f32], outputs: usize) -> &[[f32; CELL]] {
    &numbers[1..].as_chunks().0[..outputs]
}

impl LinearModels {
    pub(crate) fn within(bytes: usize) -> Self {
        let relevance = Relevance::within(bytes / 8);
        let table = Table::new(bytes.saturating_sub(relevance.heap_bytes()), 1, CELL);
        Self { table, relevance, words: vec![0.0; 2], scratch: Scratch::default() }
    }

    pub(crate) fn outputs(&self) -> usize {
        self.table.outputs()
    }

    pub(crate) fn budget(&self) -> usize {
        self.table.budget
    }

    pub(crate) fn widen(&mut self, outputs: usize) {
        let had_one = self.table.outputs() == 1;
        self.table.widen(outputs);
        stream::grow_exactly(&mut self.words, outputs, 0.0);
        if had_one {
            // The first class had no cell, so its count is what the second leaves of the whole.
            for numbers in self.table.all_mut() {
                numbers[1] = (numbers[0] - numbers[1 + CELL]).max(0.0);
            }
        }
    }

    /// Adds each linear model's `scores` and the words' `odds`, and shows the counts of each category and id.
    #[inline]
    pub(crate) fn assess(
        &self,
        row: Row<'_>,
        scores: &mut [f64],
        odds: &mut [f64],
        mut show: impl FnMut(Term, Counts<'_>),
    ) {
        let outputs = odds.len();
        let all_words = self.words.iter().map(|words| words + 1.0).sum::<f64>();
        let usual =
            |output: usize| (self.words[link::first_class(outputs) + output] + 1.0) / all_words;
        let mut words = 0.0_f64;
        let mut count = |term: Term, counts: Counts<'_>| {
            if term.kind != Kind::Word {
                return show(term, counts);
            }
            words += 1.0;
            for (output, odds) in odds.iter_mut().enumerate() {
                *odds +=
                    link::score_of(counts.share(output, usual(output), WORD_PRIOR_ROWS), outputs);
            }
        };
        self.add_scores(row, scores, &mut count);
        if words > 0.0 {
            for (output, odds) in odds.iter_mut().enumerate() {
                *odds = (*odds - words * link::score_of(usual(output), outputs)) / words.sqrt();
            }
        }
    }

    /// Each linear model's score for a number.
    #[inline]
    pub(crate) fn scores_of_number(&self, row: Row<'_>) -> [f64; 2] {
        let mut scores = [0.0; 2];
        self.add_scores(row, &mut scores, &mut |_, _| {});
        scores
    }

    fn add_scores(
        &self,
        row: Row<'_>,
        scores: &mut [f64],
        count: &mut dyn FnMut(Term, Counts<'_>),
    ) {
        let mut pairs = Pairs::after(self.table.clock());
        let mut count = |term, counts: Counts<'_>| {
            pairs.offer(term, counts.weight());
            if term.kind != Kind::Bias {
                count(term, counts);
            }
        };
        let matters = |term| self.relevance.matters(term);
        row.for_each_batch(matters, &mut |terms| self.add_terms(terms, scores, &mut count));
        if scores.len() / 2 <= MOST_OUTPUTS_WITH_PAIRS {
            let mut add = |terms: &[Term]| self.add_terms(terms, scores, &mut |_, _| {});
            let mut batches = Batches::new(&mut add);
            pairs.for_each_term(|term| batches.add_if(term, matters(term)));
            batches.pass_on();
        }
    }

    fn add_terms(
        &self,
        terms: &[Term],
        scores: &mut [f64],
        count: &mut dyn FnMut(Term, Counts<'_>),
    ) {
        match scores {
            [adaptive, cautious] => {
                let mut sums = [*adaptive, *cautious];
                self.add_batch(terms, &mut sums, count);
                [*adaptive, *cautious] = sums;
            }
            _ => self.add_batch(terms, scores, count),
        }
    }

    /// It is compiled once for a single output, and once for any number.
    #[inline(always)]
    fn add_batch(
        &self,
        terms: &[Term],
        scores: &mut [f64],
        count: &mut dyn FnMut(Term, Counts<'_>),
    ) {
        let outputs = scores.len() / 2;
        let (adaptive, cautious) = scores.split_at_mut(outputs);
        for (&term, place) in terms.iter().zip(self.table.find(terms).iter()) {
            let numbers = place.map(|place| self.table.numbers(place));
            if let Some(numbers) = numbers {
                let value = self.relevance.scaled(term);
                for (output, [_, weight, _, cautious_weight, _]) in
                    cells(numbers, outputs).iter().enumerate()
                {
                    adaptive[output] += f64::from(weight * value);
                    cautious[output] += f64::from(cautious_weight * cautious_value(term));
                }
            }
            if term.kind.is_counted() {
                count(term, Counts(numbers.unwrap_or_default()));
            }
        }
    }

    /// Learns a row, whose scores start from the prior's.
    #[inline]
    pub(crate) fn learn(&mut self, row: &[Term], label: (Label, f64), prior: &[f64]) {
        self.table.begin_row();
        self.find_terms(row, prior.len());
        // These are compiled once for a single output, and once for any number.
        if prior.len() == 1 {
            self.find_steps(label, &prior[..1]);
            self.learn_relevance(1);
            self.take_steps(label, 1);
        } else {
            self.find_steps(label, prior);
            self.learn_relevance(prior.len());
            self.take_steps(label, prior.len());
        }
    }

    /// Lists a row's terms and pairs, and gives the new ones a place.
    #[inline]
    fn find_terms(&mut self, row: &[Term], outputs: usize) {
        let Self { table, relevance, scratch: Scratch { terms, .. }, .. } = self;
        let is_trial = table.clock().is_multiple_of(TRIAL_PERIOD);
        let is_learned = |term| is_trial || relevance.matters(term);
        let mut pairs = Pairs::after(table.clock());
        terms.clear();
        let mut find = |batch: &[Term], count: &mut dyn FnMut(Term, Counts<'_>)| {
            for (&term, place) in batch.iter().zip(table.find_or_add(batch).iter()) {
                if term.kind.is_counted() {
                    count(term, Counts(place.map_or(&[], |place| table.numbers(place))));
                }
                if let Some(place) = place {
                    terms.push((term, place as u32, relevance.scaled(term)));
                }
            }
        };
        let mut offer = |term, counts: Counts<'_>| pairs.offer(term, counts.weight());
        let mut find_own = |batch: &[Term]| find(batch, &mut offer);
        let mut batches = Batches::new(&mut find_own);
        row.iter().for_each(|&term| batches.add_if(term, is_learned(term)));
        batches.pass_on();
        if outputs <= MOST_OUTPUTS_WITH_PAIRS {
            let mut find_pairs = |batch: &[Term]| find(batch, &mut |_, _| {});
            let mut batches = Batches::new(&mut find_pairs);
            pairs.for_each_term(|term| batches.add_if(term, is_learned(term)));
            batches.pass_on();
        }
    }

    #[inline(always)]
    fn find_steps(&mut self, label: (Label, f64), prior: &[f64]) {
        let Scratch { terms, forecasts, steps, scores, .. } = &mut self.scratch;
        let outputs = prior.len();
        let [adaptive, cautious] = forecasts.each_mut().map(|forecasts| {
            forecasts.clear();
            forecasts.resize(outputs, Forecast::default());
            &mut forecasts[..outputs]
        });
        for &(term, place, value) in &*terms {
            for (output, cell) in
                cells(self.table.numbers(place as usize), outputs).iter().enumerate()
            {
                adaptive[output].add([cell[1], cell[2]], value);
                cautious[output].add([cell[3], cell[4]], cautious_value(term));
            }
        }
        for (forecasts, steps) in forecasts.iter().zip(steps) {
            prior.clone_into(scores);
            Step::towards(label, forecasts, scores, steps);
        }
    }

    #[inline(always)]
    fn learn_relevance(&mut self, outputs: usize) {
        let Self { table, relevance, scratch, .. } = self;
        let Scratch { terms, steps: [steps, _], scores_by_kind, .. } = scratch;
        let steps = &steps[..outputs];
        scores_by_kind.clear();
        scores_by_kind.resize(KINDS * outputs, 0.0);
        for &(term, place, value) in &*terms {
            let cells = cells(table.numbers(place as usize), outputs);
            let own_scores = cells.iter().map(|[_, weight, ..]| weight * value);
            let sums = &mut scores_by_kind[term.kind as usize * outputs..];
            sums.iter_mut().zip(own_scores.clone()).for_each(|(sum, score)| *sum += score);
            relevance.learn_column(term, steps, own_scores);
        }
        relevance.learn_kinds(steps, scores_by_kind);
    }

    #[inline(always)]
    fn take_steps(&mut self, (label, weight): (Label, f64), outputs: usize) {
        let class = if let Label::Class(class) = label { Some(class) } else { None };
        let Self { table, words, scratch: Scratch { terms, steps, .. }, .. } = self;
        let [steps, cautious_steps] = steps.each_ref().map(|steps| &steps[..outputs]);
        for &(term, place, value) in &*terms {
            let numbers = table.visit(place as usize);
            let is_word = term.kind == Kind::Word;
            let kept_count = if is_word { KEPT_OF_WORD } else { KEPT_OF_COUNT };
            numbers[0] = kept_count * numbers[0] + weight as f32;
            let cells = &mut numbers[1..].as_chunks_mut::<CELL>().0[..outputs];
            for (output, [count, beliefs @ ..]) in cells.iter_mut().enumerate() {
                let is_its_class = Some(link::first_class(outputs) + output) == class;
                *count = kept_count * *count + if is_its_class { weight as f32 } else { TINY };
                let beliefs = beliefs.as_chunks_mut().0;
                steps[output].apply(&mut beliefs[0], value, forgetting(term.kind));
                cautious_steps[output].apply(
                    &mut beliefs[1],
                    cautious_value(term),
                    CAUTIOUS_FORGETTING,
                );
            }
            if is_word && let Some(class) = class {
                words[class] += weight;
            }
        }
    }

    pub(crate) fn fit(&self, outputs: usize) -> bool {
        let is_sound = |numbers: &[f32]| {
            let is_positive = |cell: &[f32; CELL]| cell.iter().step_by(2).all(|&sum| sum >= 0.0);
            numbers[0] >= 0.0 && cells(numbers, outputs).iter().all(is_positive)
        };
        self.table.fits([1, CELL, outputs], is_sound)
            && self.relevance.is_sound()
            && self.words.len() == outputs.max(2)
            && self.words.iter().all(|words| (0.0..1e100).contains(words))
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let Scratch { terms, forecasts: [forecasts, _], steps: [steps, _], scores, scores_by_kind } =
            &self.scratch;
        let scratch = heap_bytes(terms)
            + 2 * (heap_bytes(forecasts) + heap_bytes(steps))
            + heap_bytes(scores)
            + heap_bytes(scores_by_kind);
        self.table.heap_bytes() + self.relevance.heap_bytes() + heap_bytes(&self.words) + scratch
    }
}
