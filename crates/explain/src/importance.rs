//! How much each column moves a model's answers, through time.
//!
//! A column's importance is the mean square of what an answer changes by when the column is swapped, which is
//! Sobol's total index. Each such pair of rows has one with the more unusual answer, so it is enough to start
//! from that one. Rows are therefore drawn by how unusual their answers are, which finds a rare class's causes
//! in few answers.

use columns::Layout;
use rand::RngExt;
use stream::{Result, Rng, TaskKind, seeded_rng};

use crate::swapping::Question;

/// Beyond so many periods, neighbours merge.
const MOST_PERIODS: usize = 16;
const FIRST_SPAN: u64 = 500;

/// A row that is drawn has no more than so many of its columns swapped.
const MOST_COLUMNS: usize = 32;

/// This share of the draws goes to all rows alike.
const EVEN_SHARE: f64 = 0.2;

/// The answers that the usual one remembers.
const MEMORY: f64 = 500.0;

/// Every row is looked at at first, and then ever fewer: one more is passed over after every so many.
const THINNING_ROWS: u64 = 256;

/// Some columns with their shares of the importance, from the largest.
pub type Shares<'a> = Vec<(&'a str, f64)>;

/// The importances over the rows that it has been shown.
#[derive(Clone, Debug)]
pub struct Importance {
    task: TaskKind,
    longest_step: u64,
    rng: Rng,
    rows: u64,
    /// The rows that the next one to be looked at stands for, and those until then.
    step: u64,
    wait: u64,
    /// The mean answer, the mean square of the distance from it, and the answers that they have had.
    usual: Vec<f64>,
    usual_distance: f64,
    answers: f64,
    own: Vec<f64>,
    next_column: usize,
    /// The rows of a period, and each one's last row with a sum for each column.
    span: u64,
    periods: Vec<(u64, Vec<f64>)>,
}

fn distance(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| (a - b) * (a - b)).sum()
}

impl Importance {
    /// One that looks at one row in `step` in the long run, for about two answers each.
    pub fn new(task: TaskKind, step: u64) -> Self {
        Self {
            task,
            longest_step: step.max(1),
            rng: seeded_rng(1),
            rows: 0,
            step: 1,
            wait: 0,
            usual: Vec::new(),
            usual_distance: 0.0,
            answers: 0.0,
            own: Vec::new(),
            next_column: 0,
            span: FIRST_SPAN,
            periods: Vec::new(),
        }
    }

    /// Counts the row with this number, and says whether it wants to [`look`](Self::look) at it.
    #[inline]
    pub fn wants(&mut self, row: u64) -> bool {
        if self.rows == self.span * self.periods.len() as u64 {
            self.open_period();
        }
        self.rows += 1;
        if let Some((last_row, _)) = self.periods.last_mut() {
            *last_row = row;
        }
        if self.wait > 0 {
            self.wait -= 1;
            return false;
        }
        self.step = (1 + self.rows / THINNING_ROWS).min(self.longest_step);
        self.wait = self.rng.random_range(0..2 * self.step - 1);
        true
    }

    #[cold]
    fn open_period(&mut self) {
        if self.periods.len() == MOST_PERIODS {
            self.span *= 2;
            let join = |pair: &[(u64, Vec<f64>)]| (pair[1].0, sum_of(pair));
            self.periods = self.periods.chunks(2).map(join).collect();
        }
        self.periods.push((0, Vec::new()));
    }

    /// Asks the model about a row that it has not learned. Fails if the model does.
    pub fn look(&mut self, question: &mut Question<'_>) -> Result<()> {
        let answer = question.as_it_is()?;
        let values =
            if self.task == TaskKind::Regress { answer.len().min(1) } else { answer.len() };
        answer[..values].clone_into(&mut self.own);
        let layout = question.layout;
        let donors = question.donors;
        let columns = layout.n_columns();
        if self.own.is_empty() || donors.is_empty() || columns == 0 {
            return Ok(());
        }
        let own_distance = self.follow_answer();
        let rarity = if own_distance > 0.0 { own_distance / self.usual_distance } else { 0.0 };
        let swapped = columns.min(MOST_COLUMNS);
        let chance = ((EVEN_SHARE + (1.0 - EVEN_SHARE) * rarity) / swapped as f64).min(1.0);
        if self.rng.random::<f64>() >= chance {
            return Ok(());
        }
        let Some((_, sums)) = self.periods.last_mut() else { return Ok(()) };
        sums.resize(columns, 0.0);
        for _ in 0..swapped {
            self.next_column = (self.next_column + 1) % columns;
            if !layout.is_used(self.next_column) {
                continue;
            }
            let donor = &donors[self.rng.random_range(0..donors.len())];
            let other = question.swapped(self.next_column, Some(donor))?;
            if distance(other, &self.usual) <= own_distance {
                sums[self.next_column] += distance(other, &self.own) * self.step as f64 / chance;
            }
        }
        Ok(())
    }

    /// Moves the usual answer, and gives the square of the last one's distance from it.
    fn follow_answer(&mut self) -> f64 {
        self.answers = (self.answers + 1.0).min(MEMORY);
        self.usual.resize(self.own.len(), 0.0);
        for (usual, own) in self.usual.iter_mut().zip(&self.own) {
            *usual += (own - *usual) / self.answers;
        }
        let own_distance = distance(&self.own, &self.usual);
        self.usual_distance += (own_distance - self.usual_distance) / self.answers;
        own_distance
    }

    /// Each column's share over all the rows. There are none if no answer has depended on any column.
    pub fn shares<'a>(&self, layout: &'a Layout) -> Shares<'a> {
        shares_of(&sum_of(&self.periods), layout)
    }

    /// The same for each of up to 16 periods, with its last row.
    pub fn periods<'a>(&self, layout: &'a Layout) -> Vec<(u64, Shares<'a>)> {
        let mut periods = self.periods.clone();
        // A last period that has only begun has too few rows to tell.
        if periods.len() > 1 && self.rows < self.span * periods.len() as u64 - self.span / 2 {
            let last_two = periods.split_off(periods.len() - 2);
            periods.push((last_two[1].0, sum_of(&last_two)));
        }
        let shares = periods.iter().map(|(row, sums)| (*row, shares_of(sums, layout)));
        shares.filter(|(_, shares)| !shares.is_empty()).collect()
    }
}

fn sum_of(periods: &[(u64, Vec<f64>)]) -> Vec<f64> {
    let mut total = Vec::new();
    for (_, sums) in periods {
        total.resize(total.len().max(sums.len()), 0.0);
        total.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
    }
    total
}

fn shares_of<'a>(sums: &[f64], layout: &'a Layout) -> Shares<'a> {
    let used = || sums.iter().enumerate().filter(|(column, _)| layout.is_used(*column));
    let total: f64 = used().map(|(_, sum)| sum).sum();
    let shares = used().map(|(column, sum)| (layout.name_of(column), sum / total));
    let mut shares = Vec::from_iter(shares.filter(|_| total > 0.0));
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares
}
