//! An evaluation in progress.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use stream::{
    Batch, Classification, Classifier, Features, Learner, Predictions, Result, Settings, Source,
    TokenBatch, check_state,
};

use crate::chronicle::Chronicle;
use crate::protocol::{Protocol, Schedule};
use crate::queue::{LateLabels, Queue};
use crate::results::{Answer, Summary};
use crate::scoreboard::{Scoreboard, ScoredTask};

/// Values read at a time: enough that reading the clock costs nothing, few enough to stay in cache.
const BLOCK_VALUES: usize = 8192;

stream::stored! {
    /// Runs a [`Protocol`] on rows as they come. The result does not depend on how they are sliced, nor
    /// on being stored in between.
    ///
    /// Give every call the same model. After an error, the rows before the bad one stay scored.
    #[derive(Clone, Debug)]
    #[serde(bound = "", deny_unknown_fields)]
    pub struct Evaluator<T: ScoredTask = Classification> {
        pub(crate) schedule: Schedule,
        /// Rows that wait for their batch to fill, and their tokens.
        pub(crate) unanswered: Batch<Option<T::Target>>,
        pub(crate) unanswered_tokens: TokenBatch,
        pub(crate) rows: u64,
        pub(crate) model_time: Duration,
        pub(crate) queue: Queue<T>,
        pub(crate) scoreboard: Scoreboard<T>,
    }
    transient {
        pub(crate) answers: Predictions,
        /// The labels of a run of labelled rows.
        pub(crate) targets: Vec<T::Target>,
        /// The labels that the model has just been given, each with the rows predicted by then.
        pub(crate) delivered: VecDeque<(u64, T::Target)>,
    }
}

impl Evaluator {
    /// An evaluation of `model` on rows of `width` values. Fails on a bad protocol.
    pub fn new(protocol: &Protocol, model: &dyn Classifier, width: usize) -> Result<Self> {
        Self::for_task(protocol, model, width)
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
}

impl<T: ScoredTask> Evaluator<T> {
    /// [`new`](Evaluator::new) for a learner of any task.
    pub fn for_task(
        protocol: &Protocol,
        model: &(impl Learner<T> + ?Sized),
        width: usize,
    ) -> Result<Self> {
        Ok(Self {
            schedule: Schedule::new(protocol, model.preview_rows())?,
            unanswered: Batch::new(width),
            unanswered_tokens: TokenBatch::default(),
            rows: 0,
            model_time: Duration::ZERO,
            queue: Queue::default(),
            scoreboard: Scoreboard::default(),
            answers: Predictions::new(),
            targets: Vec::new(),
            delivered: VecDeque::new(),
        })
    }

    /// The protocol in force.
    pub fn protocol(&self) -> &Protocol {
        &self.schedule.protocol
    }

    /// Goes on under another protocol, whose warm-up too counts from the first row of all. Rows that
    /// wait for their batch are finished first, unreported. Fails on a bad protocol.
    pub fn reschedule(
        &mut self,
        protocol: &Protocol,
        model: &mut (impl Learner<T> + ?Sized),
    ) -> Result<()> {
        let schedule = Schedule::new(protocol, model.preview_rows())?;
        self.answer_first(model, self.unanswered.len(), |_| {})?;
        self.schedule = schedule;
        self.deliver(model, self.rows)?;
        catch_baselines_up(&mut self.scoreboard, &mut self.delivered, self.rows)
    }

    /// The rows that wait for their batch to fill, and so have no answer yet.
    #[doc(hidden)]
    pub fn unanswered(&self) -> usize {
        self.unanswered.len()
    }

    /// The labels and the answers that wait, so that stored ones can be checked.
    #[doc(hidden)]
    pub fn waiting(&self) -> (impl Iterator<Item = T::Target>, impl Iterator<Item = &[f64]>) {
        let unanswered = self.unanswered.labels().iter().flatten().copied();
        let answers = self.queue.rows().map(|(_, row)| &row.answer[..]);
        (unanswered.chain(self.queue.scheduled_targets()), answers)
    }

    /// What has become of the rows that came with an id.
    pub fn late_labels(&self) -> LateLabels {
        self.queue.tally
    }

    /// Keeps a [`Chronicle`] from the next answer on, whose row it gives this number. It is not stored
    /// with the evaluator.
    pub fn keep_chronicle(&mut self, first_row: u64) {
        self.scoreboard.chronicle = Some(Chronicle::starting_at(first_row));
    }

    /// Counts a row that is not pushed, so that the chronicle's rows stay the input's.
    pub fn pass_over(&mut self) {
        self.scoreboard.next_row();
    }

    /// The most rows to push next, if a chronicle is to have the gauges in each of its periods.
    pub fn next_block_rows(&self) -> usize {
        let chronicle = self.scoreboard.chronicle.as_ref();
        let span = chronicle.map_or(u64::MAX, |kept| kept.timeline().span());
        span.min(block_rows(self.unanswered.rows().width()) as u64) as usize
    }

    /// Takes more rows, and reports the answers for every batch that is now complete.
    ///
    /// Fails on a row that the model refuses.
    pub fn push(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        rows: &Batch<Option<T::Target>>,
        report: impl FnMut(Answer<'_, T>),
    ) -> Result<()> {
        rows.iter().try_for_each(|(x, target)| self.add(x.into(), target))?;
        self.advance(model, report)
    }

    /// Takes one row, which the model sees at the next [`advance`](Self::advance). A row may be wider
    /// than those before it, which then lack its further values. Fails on a narrower one.
    #[inline]
    pub fn add(&mut self, features: Features<'_>, target: Option<T::Target>) -> Result<()> {
        if features.x.len() > self.unanswered.rows().width() {
            self.unanswered.widen(features.x.len());
        }
        self.unanswered.push(features.x, target)?;
        self.unanswered_tokens.push(self.unanswered.len() - 1, features.tokens);
        Ok(())
    }

    /// Reports the answers for every batch that the rows so far complete.
    ///
    /// Fails on a row that the model refuses.
    pub fn advance(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        report: impl FnMut(Answer<'_, T>),
    ) -> Result<()> {
        match self.schedule.rows_in_whole_batches(self.rows, self.unanswered.len()) {
            0 => Ok(()),
            rows => self.answer_first(model, rows, report),
        }
    }

    /// Ends the stream: the rows that still wait make a last, short batch. Labels that are still on
    /// their way are not learned.
    ///
    /// Fails on a row that the model refuses.
    pub fn finish(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        report: impl FnMut(Answer<'_, T>),
    ) -> Result<Summary<T>> {
        self.answer_first(model, self.unanswered.len(), report)?;
        Ok(self.summary(model))
    }

    /// The scores so far.
    pub fn summary(&self, model: &(impl Learner<T> + ?Sized)) -> Summary<T> {
        Summary {
            rows: self.rows,
            scored: self.scoreboard.scored,
            scores: T::scores(&self.scoreboard.scorer),
            model_time: self.model_time,
            memory_bytes: model.size_in_bytes(),
            gauges: model.read_gauges(),
            late_labels: self.queue.tally,
            chronicle: self.scoreboard.chronicle.clone(),
        }
    }

    /// Takes the model through the first unanswered rows, and then scores them, off its clock.
    fn answer_first(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        rows: usize,
        report: impl FnMut(Answer<'_, T>),
    ) -> Result<()> {
        self.answers.clear();
        let started = Instant::now();
        let answered = if self.schedule.is_immediate() {
            self.test_then_train(model, rows)
        } else {
            self.answer_by_schedule(model, rows)
        };
        self.model_time = self.model_time.saturating_add(started.elapsed());
        let scored = self.score_answers(report);
        self.unanswered.remove_first(rows);
        self.unanswered_tokens.remove_first(rows);
        if let Some(chronicle) = &mut self.scoreboard.chronicle {
            chronicle.read_gauges(|| model.read_gauges());
        }
        answered.and(scored)
    }

    /// Hands the model each run of labelled rows whole, so that it can share work between its steps.
    fn test_then_train(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        count: usize,
    ) -> Result<()> {
        let rows = self.unanswered.rows();
        let tokens = self.unanswered_tokens.rows();
        let labels = &self.unanswered.labels()[..count];
        let mut start = 0;
        while start < count {
            self.targets.clear();
            self.targets.extend(labels[start..].iter().map_while(|&label| label));
            let run = start..start + self.targets.len();
            let end = run.end;
            let out = &mut self.answers;
            model.answer_then_teach(
                rows.slice(run.clone()),
                tokens.slice(run),
                &self.targets,
                out,
            )?;
            if end < count {
                let unlabelled = Features::new(rows.row(end), tokens.row(end));
                out.push_with(|answer| model.answer(unlabelled, answer))?;
            }
            start = end + 1;
        }
        Ok(())
    }

    fn answer_by_schedule(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        count: usize,
    ) -> Result<()> {
        let mut start = 0;
        while start < count {
            let end = start + self.schedule.batch_at(self.rows + start as u64).min(count - start);
            let rows = self.unanswered.rows();
            if self.schedule.observed {
                model.preview(rows.slice(start..end))?;
            }
            for index in start..end {
                let number = self.rows + index as u64;
                let features =
                    Features::new(rows.row(index), self.unanswered_tokens.rows().row(index));
                let is_learned = self.schedule.use_of(number).learned;
                let target = self.unanswered.labels()[index].filter(|_| is_learned);
                self.answers.push_with(|answer| {
                    model.answer(features, answer)?;
                    if let Some(target) = target {
                        self.queue.schedule(number, features, answer, target);
                    }
                    Ok::<(), stream::Error>(())
                })?;
            }
            self.deliver(model, self.rows + end as u64)?;
            start = end;
        }
        Ok(())
    }

    /// Gives the model the labels that are due once so many rows have been predicted.
    fn deliver(&mut self, model: &mut (impl Learner<T> + ?Sized), predicted: u64) -> Result<()> {
        let is_due = |number| self.schedule.has_arrived(number, predicted);
        while let Some((number, row, target)) = self.queue.take_due(is_due) {
            row.teach(model, target, predicted - 1 - number)?;
            self.queue.recycle(row);
            self.delivered.push_back((predicted, target));
        }
        Ok(())
    }

    fn score_answers(&mut self, mut report: impl FnMut(Answer<'_, T>)) -> Result<()> {
        let Self { schedule, scoreboard, delivered, rows, .. } = self;
        let is_immediate = schedule.is_immediate();
        for (probabilities, &target) in self.answers.iter().zip(self.unanswered.labels()) {
            let row = *rows;
            let scored = target.filter(|_| schedule.use_of(row).scored);
            scoreboard.next_row();
            let outcome = scoreboard.score(probabilities, scoreboard.guesses(), scored)?;
            report(Answer { row, probabilities, outcome });
            *rows += 1;
            match target {
                Some(target) if is_immediate => scoreboard.teach_baselines(target)?,
                _ => catch_baselines_up(scoreboard, delivered, *rows)?,
            }
        }
        Ok(())
    }

    fn restore(&mut self) -> Result<()> {
        self.schedule.protocol.validate()?;
        let sound = self.schedule.batch > 0
            && self.rows < u64::MAX / 2
            && self.scoreboard.scored <= self.rows
            && self.queue.rows().all(|(number, _)| number < self.rows);
        check_state(sound, "an evaluation's rows are miscounted")
    }
}

/// Gives the baselines the labels that the model had once so many rows were predicted.
#[inline]
fn catch_baselines_up<T: ScoredTask>(
    scoreboard: &mut Scoreboard<T>,
    delivered: &mut VecDeque<(u64, T::Target)>,
    predicted: u64,
) -> Result<()> {
    while let Some((_, target)) = delivered.pop_front_if(|(when, _)| *when <= predicted) {
        scoreboard.teach_baselines(target)?;
    }
    Ok(())
}

/// A good number of rows of this width to take at a time.
pub fn block_rows(width: usize) -> usize {
    (BLOCK_VALUES / width.max(1)).max(64)
}

/// Evaluates `model` on all of `source`. Fails on a bad protocol, and where the source or the model does.
pub fn evaluate(
    model: &mut dyn Classifier,
    source: impl Source,
    protocol: &Protocol,
) -> Result<Summary> {
    Evaluator::new(protocol, model, source.schema().width())?.run(model, source, |_| {})
}
