//! An evaluation in progress.

use std::time::{Duration, Instant};

use metrics::Outcome;
use stream::{
    Batch, Classifier, Error, Predictions, Result, Row, Rows, Schema, Settings, Source, check_state,
};

use crate::driver::Driver;
use crate::held::{Held, Waiter};
use crate::protocol::Schedule;
use crate::referee::Referee;
use crate::{Answer, Chronicle, Protocol, Summary};

/// Values read at a time: enough that reading the clock costs nothing, few enough to stay in cache.
const BLOCK_VALUES: usize = 8192;

stream::stored! {
    /// Runs a [`Protocol`] on rows as they come. The result does not depend on how they are sliced, nor
    /// on being stored in between.
    ///
    /// Give every call the same model. After an error, the rows before the bad one stay scored.
    #[derive(Clone, Debug)]
    pub struct Evaluator {
        schedule: Schedule,
        /// Rows that wait for their batch to fill.
        waiting: Batch<Option<usize>>,
        rows: u64,
        model_time: Duration,
        driver: Driver,
        referee: Referee,
        held: Held,
    }
    transient {
        answers: Predictions,
    }
}

impl Evaluator {
    /// An evaluation of `model` on rows of `width` values. Fails on a bad protocol.
    pub fn new(protocol: &Protocol, model: &dyn Classifier, width: usize) -> Result<Self> {
        Ok(Self {
            schedule: Schedule::new(protocol, model)?,
            waiting: Batch::new(width),
            rows: 0,
            model_time: Duration::ZERO,
            driver: Driver::default(),
            referee: Referee::default(),
            held: Held::default(),
            answers: Predictions::new(),
        })
    }

    /// The protocol in force.
    pub fn protocol(&self) -> &Protocol {
        &self.schedule.protocol
    }

    /// Goes on under another protocol, whose warm-up too counts from the first row of all. Rows that
    /// wait for their batch are finished first, unreported. Fails on a bad protocol.
    pub fn reschedule(&mut self, protocol: &Protocol, model: &mut dyn Classifier) -> Result<()> {
        let schedule = Schedule::new(protocol, model)?;
        self.process(model, self.waiting.len(), |_| {})?;
        self.schedule = schedule;
        self.driver.deliver(model, &self.schedule, self.rows)?;
        self.referee.deliver(&self.schedule, self.rows)
    }

    /// The rows that wait for their batch to fill, and so have no answer yet.
    #[doc(hidden)]
    pub fn unanswered(&self) -> usize {
        self.waiting.len()
    }

    /// Refuses an evaluator, as loaded from storage, that does not fit these rows and named classes.
    #[doc(hidden)]
    pub fn check(&self, schema: &Schema) -> Result<()> {
        let pending = self.driver.pending().map(|label| label.1);
        let mut classes = self.waiting.labels().iter().flatten().copied().chain(pending);
        let fits = self.waiting.rows().width() == schema.width()
            && classes.all(|class| class < schema.classes.len())
            && self.held.waiters().all(|waiter| waiter.probabilities.len() <= schema.classes.len());
        check_state(fits, "the rows that wait do not fit the columns")
    }

    fn restore(&mut self) -> Result<()> {
        self.schedule.protocol.validate()?;
        let mut rows = self
            .driver
            .pending()
            .map(|label| label.0)
            .chain(self.held.waiters().map(|waiter| waiter.row));
        let sound = self.schedule.batch > 0
            && self.rows < u64::MAX / 2
            && self.referee.scored <= self.rows
            && rows.all(|row| row < self.rows)
            && self.driver.pending().eq(self.referee.pending.iter().copied());
        check_state(sound, "an evaluation's rows are miscounted")
    }

    /// A good number of rows of this width to [`push`](Self::push) at a time.
    #[doc(hidden)]
    pub fn block_rows(width: usize) -> usize {
        (BLOCK_VALUES / width.max(1)).max(64)
    }

    /// Keeps a [`Chronicle`] from the next answer on, whose row it gives this number. It is not stored
    /// with the evaluator.
    pub fn keep_chronicle(&mut self, first_row: u64) {
        self.referee.chronicle = Some(Chronicle::starting_at(first_row));
    }

    /// Counts a row that is not pushed, so that the chronicle's rows stay the input's.
    pub fn pass_over(&mut self) {
        self.referee.chronicle.iter_mut().for_each(Chronicle::next_row);
    }

    /// The most rows to push next, if a chronicle is to have the gauges in each of its periods.
    pub fn next_block_rows(&self) -> usize {
        let span = self.referee.chronicle.as_ref().map_or(u64::MAX, |kept| kept.timeline().span());
        span.min(Self::block_rows(self.waiting.rows().width()) as u64) as usize
    }

    /// Takes more rows, and reports the answers for every batch that is now complete.
    ///
    /// Fails on a row that the model refuses.
    pub fn push(
        &mut self,
        model: &mut dyn Classifier,
        rows: &Batch<Option<usize>>,
        report: impl FnMut(Answer<'_>),
    ) -> Result<()> {
        rows.iter().try_for_each(|(x, label)| self.waiting.push(x, label))?;
        let is_whole = |batch: &std::ops::Range<usize>| {
            batch.len() == self.schedule.batch_at(self.rows + batch.start as u64)
        };
        let ready =
            self.schedule.batches(self.rows, self.waiting.len()).take_while(is_whole).last();
        self.process(model, ready.map_or(0, |batch| batch.end), report)
    }

    /// What has become of the rows that came with an id.
    pub fn late_labels(&self) -> crate::LateLabels {
        self.held.tally
    }

    /// Takes a row with an id, and gives its probabilities at once.
    ///
    /// A row without a label is held. When a later one with that id has a label, the held row is
    /// learned, and scored by its answer at the time, which is given again. Any other labelled row is
    /// predicted and learned, unless it has no features or repeats a label; there is then no answer.
    /// Fails under a protocol that holds labels back itself.
    pub fn push_identified(
        &mut self,
        model: &mut dyn Classifier,
        id: &str,
        Row { x, class, .. }: Row<'_>,
    ) -> Result<&[f64]> {
        if self.protocol().holds_labels_back() {
            return Err(Error::setting(
                "id",
                "used without `batch`, `delay` or `holdout`",
                "one of them",
            ));
        }
        if let Some(chronicle) = &mut self.referee.chronicle {
            chronicle.next_row();
            chronicle.read_gauges(|| model.gauges());
        }
        let (held, most, started) =
            (&mut self.held, self.schedule.protocol.max_pending, Instant::now());
        self.answers.clear();
        if class.is_none() || !held.release(id, most) {
            if class.is_some() && held.was_answered(id) {
                held.tally.repeated += 1;
                return Ok(&[]);
            }
            if class.is_some() && !id.is_empty() && x.iter().all(|value| value.is_nan()) {
                held.tally.unknown += 1;
                return Ok(&[]);
            }
            if self.schedule.observed {
                model.observe(Rows::one(x))?;
            }
            let spare = &mut held.spare;
            self.answers.push_with(|answer| {
                model.predict_into(x, answer)?;
                answer.probabilities().clone_into(&mut spare.probabilities);
                answer.memo().clone_into(&mut spare.memo);
                Ok::<(), Error>(())
            })?;
            x.clone_into(&mut spare.x);
            (spare.row, spare.guesses) = (self.rows, self.referee.baselines.guesses());
            self.rows += 1;
        }
        let Some(class) = class else {
            self.model_time = self.model_time.saturating_add(started.elapsed());
            if !id.is_empty() {
                held.hold(id, most);
            }
            return Ok(self.answers.iter().next().unwrap_or_default());
        };
        let Waiter { row, x, probabilities, memo, guesses } = &held.spare;
        model.learn_late(x, class, memo, self.rows - 1 - row)?;
        self.model_time = self.model_time.saturating_add(started.elapsed());
        let outcome = Outcome::from_probabilities(class, probabilities).beside(*guesses);
        self.referee.record(self.schedule.use_of(*row).scored.then_some(outcome))?;
        self.referee.baselines.learn(class)?;
        Ok(probabilities)
    }

    /// Ends the stream: the rows that still wait make a last, short batch. Labels that are still on
    /// their way are not learned.
    ///
    /// Fails on a row that the model refuses.
    pub fn finish(
        &mut self,
        model: &mut dyn Classifier,
        report: impl FnMut(Answer<'_>),
    ) -> Result<Summary> {
        self.process(model, self.waiting.len(), report)?;
        Ok(self.summary(model))
    }

    /// Pushes all of `source` and finishes.
    ///
    /// Fails where the source or the model does.
    pub fn run(
        &mut self,
        model: &mut dyn Classifier,
        mut source: impl Source,
        mut report: impl FnMut(Answer<'_>),
    ) -> Result<Summary> {
        let mut block = Batch::new(source.schema().width());
        loop {
            let rows = self.next_block_rows();
            block.clear();
            let read = source.read_into(&mut block, rows);
            self.push(model, &block, &mut report)?;
            if read? < rows {
                return self.finish(model, report);
            }
        }
    }

    /// The scores so far.
    pub fn summary(&self, model: &dyn Classifier) -> Summary {
        Summary {
            rows: self.rows,
            scored: self.referee.scored,
            scores: self.referee.scorer.scores(),
            model_time: self.model_time,
            memory_bytes: model.memory_bytes(),
            gauges: model.gauges(),
            late_labels: self.held.tally,
            chronicle: self.referee.chronicle.clone(),
        }
    }

    fn process(
        &mut self,
        model: &mut dyn Classifier,
        rows: usize,
        mut report: impl FnMut(Answer<'_>),
    ) -> Result<()> {
        let block = (self.waiting.rows().slice(0..rows), &self.waiting.labels()[..rows]);
        self.answers.clear();
        let started = Instant::now();
        let driven = self.driver.run(model, &self.schedule, self.rows, block, &mut self.answers);
        self.model_time = self.model_time.saturating_add(started.elapsed());
        let judged =
            self.referee.judge(&self.schedule, self.rows, block.1, &self.answers, &mut report);
        self.rows += self.answers.len() as u64;
        self.waiting.remove_first(rows);
        self.referee.chronicle.iter_mut().for_each(|kept| kept.read_gauges(|| model.gauges()));
        driven.and(judged)
    }
}

/// Evaluates `model` on all of `source`. Fails on a bad protocol, and where the source or the model does.
pub fn evaluate(
    model: &mut dyn Classifier,
    source: impl Source,
    protocol: &Protocol,
) -> Result<Summary> {
    Evaluator::new(protocol, model, source.schema().width())?.run(model, source, |_| {})
}
