//! The rows that are kept to teach a new model, and when that is worth doing.

use columns::EARLY_ROWS;
use serde::{Deserialize, Serialize};
use stream::{Example, Moments, Task, Token};

/// No more rows are kept than this, nor more than fit in such a share of the budget.
const MOST_ROWS: usize = 1024;
const BUDGET_PARTS: usize = 8;
/// Models may be rebuilt for so many rows in all, and for three more with each row that is kept.
const FREE_REPLAYS: usize = 2000;
const REPLAYS_A_ROW: usize = 3;
/// A new model is first tried on this many rows, and again each time that they have doubled.
const FIRST_TRIAL: usize = 32;
/// It must be better by so many standard errors.
const CLEAR_LEAD: f64 = 3.0;
/// The pause after trials that all failed doubles from the rows of one, up to so many times.
const MOST_DOUBLINGS: u32 = 6;

/// A row that the model has learned.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "", deny_unknown_fields)]
pub(crate) struct KeptRow<T: Task> {
    pub(crate) x: Vec<f64>,
    pub(crate) tokens: Vec<Token>,
    pub(crate) target: T::Target,
    pub(crate) weight: f64,
    /// The model's loss on it, if it is kept for a trial.
    pub(crate) loss: f64,
}

/// Why rows are being kept.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) enum Phase {
    /// They are all that the model has learned, so a new one that learns them loses nothing.
    Opening { replayed: usize },
    /// The model has learned more, so a new one must prove better. No rows are kept during a pause.
    Established { pause: u64, failures: u32 },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "", deny_unknown_fields)]
pub(crate) struct KeptRows<T: Task> {
    pub(crate) phase: Phase,
    pub(crate) rows: Vec<KeptRow<T>>,
}

impl<T: Task> KeptRows<T> {
    pub(crate) fn new() -> Self {
        Self { phase: Phase::Opening { replayed: 0 }, rows: Vec::new() }
    }

    pub(crate) fn are_all_it_learned(&self) -> bool {
        matches!(self.phase, Phase::Opening { .. })
    }

    pub(crate) fn keep(&mut self, example: Example<'_, T>, loss: f64) {
        self.rows.push(KeptRow {
            x: example.features.x.to_vec(),
            tokens: example.features.tokens.to_vec(),
            target: example.target,
            weight: example.weight,
            loss,
        });
    }

    /// Whether no further row is to be kept, by the size of the latest.
    pub(crate) fn are_full(&self, budget: usize) -> bool {
        let Some(last) = self.rows.last() else { return false };
        let bytes = size_of_val(last) + size_of_val(&last.x[..]) + size_of_val(&last.tokens[..]);
        self.rows.len() >= (budget / BUDGET_PARTS / bytes).clamp(EARLY_ROWS as usize, MOST_ROWS)
    }

    /// Says whether the rows may be taught again, and counts that. It keeps the work linear in the rows,
    /// however often the features change.
    pub(crate) fn allow_replay(&mut self) -> bool {
        let rows = self.rows.len();
        let Phase::Opening { replayed } = &mut self.phase else { return false };
        let is_allowed = replayed.saturating_add(rows) <= FREE_REPLAYS + REPLAYS_A_ROW * rows;
        if is_allowed {
            *replayed += rows;
        }
        is_allowed
    }

    pub(crate) fn are_due_for_trial(&self) -> bool {
        self.rows.len() >= FIRST_TRIAL && self.rows.len().is_power_of_two()
    }

    /// Whether a new model's losses on the later half of the rows are clearly below those kept.
    pub(crate) fn are_beaten_by(&self, losses: &[f64]) -> bool {
        let pairs = self.rows.iter().zip(losses).skip(self.rows.len() / 2);
        let lead: Moments = pairs.map(|(row, loss)| row.weight * (row.loss - loss)).collect();
        lead.mean() > CLEAR_LEAD * (lead.sample_variance() / lead.weight()).sqrt()
    }

    /// Drops the rows. The next may be kept for a trial at once.
    pub(crate) fn establish(&mut self) {
        self.rows = Vec::new();
        self.phase = Phase::Established { pause: 0, failures: 0 };
    }

    /// Drops the rows of trials that all failed, and waits longer than after the last such.
    pub(crate) fn pause(&mut self) {
        let Phase::Established { pause, failures } = &mut self.phase else { return };
        *failures = failures.saturating_add(1);
        *pause = (MOST_ROWS as u64) << MOST_DOUBLINGS.min(*failures - 1);
        self.rows = Vec::new();
    }

    pub(crate) fn pause_left(&self) -> u64 {
        if let Phase::Established { pause, .. } = self.phase { pause } else { 0 }
    }

    pub(crate) fn wait(&mut self, rows: u64) {
        if let Phase::Established { pause, .. } = &mut self.phase {
            *pause = pause.saturating_sub(rows);
        }
    }
}
