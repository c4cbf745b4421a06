//! An evaluation in progress.

use std::collections::VecDeque;
use std::time::Duration;

use stream::{
    Batch, Classification, Classifier, Example, Features, Learner, Predictions, Result, Settings,
    Source, TokenBatch, check_state, check_weight,
};

use workers::Workers;

use crate::answering::Delivery;
use crate::arrival::LateLabels;
use crate::assumption::Assumption;
use crate::chronicle::Chronicle;
use crate::clock::Clock;
use crate::flagging::{FlagRule, Flagger};
use crate::parallel::Part;
use crate::protocol::{Protocol, Schedule};
use crate::queue::Queue;
use crate::results::{Answer, Summary};
use crate::scoreboard::Scoreboard;
use crate::staleness::Staleness;
use crate::stamp::Stamp;
use crate::task::{ScoredTask, is_default};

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
        /// Rows that wait for their batch to fill, with their tokens and stamps.
        pub(crate) open: Batch<Option<T::Target>>,
        pub(crate) open_tokens: TokenBatch,
        pub(crate) open_stamps: Vec<Stamp>,
        #[serde(default)]
        pub(crate) clock: Clock,
        #[serde(default)]
        pub(crate) assumption: Option<Assumption<T>>,
        pub(crate) rows: u64,
        #[serde(default)]
        pub(crate) staleness: Staleness,
        pub(crate) model_time: Duration,
        pub(crate) queue: Queue<T>,
        pub(crate) scoreboard: Scoreboard<T>,
        /// Those of the evaluations that it sums up.
        #[serde(default, skip_serializing_if = "is_default")]
        pub(crate) pooled_labels: LateLabels,
    }
    transient {
        pub(crate) answers: Predictions,
        /// The labels of a run of labelled rows.
        pub(crate) targets: Vec<T::Target>,
        pub(crate) delivered: VecDeque<Delivery<T>>,
        pub(crate) workers: Workers,
        pub(crate) parts: Vec<Part<T>>,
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
            open: Batch::new(width),
            open_tokens: TokenBatch::default(),
            open_stamps: Vec::new(),
            clock: Clock::default(),
            assumption: None,
            rows: 0,
            staleness: Staleness::default(),
            model_time: Duration::ZERO,
            queue: Queue::default(),
            scoreboard: Scoreboard::default(),
            pooled_labels: LateLabels::default(),
            answers: Predictions::new(),
            targets: Vec::new(),
            delivered: VecDeque::new(),
            workers: Workers::default(),
            parts: Vec::new(),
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
        self.answer_first(model, self.open.len(), |_| {})?;
        self.schedule = schedule;
        self.deliver(model, (self.rows, self.clock.now))?;
        self.catch_baselines_up()
    }

    /// Sets the threads over which the rows of a large batch are answered. It is not stored, and no result
    /// depends on it.
    pub fn set_threads(&mut self, threads: usize) {
        self.workers = Workers::new(threads);
    }

    /// Names the positive class, for AUC, average precision and flags. With `None`, as at first, it is
    /// the rarer of two by the labels so far.
    pub fn set_positive(&mut self, class: Option<usize>) {
        self.scoreboard.named_positive = class;
    }

    /// The positive class, as things stand.
    pub fn positive(&self) -> Option<usize> {
        self.scoreboard.positive()
    }

    /// Flags the rows from now on by this rule. Fails on a bad one.
    pub fn flag_by(&mut self, rule: FlagRule) -> Result<()> {
        match &mut self.scoreboard.flagger {
            Some(flagger) => flagger.follow(rule)?,
            none => *none = Some(Flagger::new(rule)?),
        }
        Ok(())
    }

    /// What flags the rows, if anything does.
    pub fn flagger(&self) -> Option<&Flagger> {
        self.scoreboard.flagger.as_ref()
    }

    /// The [age](Features::age) of the next row: how many rows back the newest labelled one is.
    #[inline]
    pub fn next_age(&self) -> u64 {
        self.staleness.next_age()
    }

    /// Teaches the model a row that is neither answered nor scored, as the newest. Fails if it is refused.
    #[inline]
    pub fn teach(
        &mut self,
        model: &mut (impl Learner<T> + ?Sized),
        example: Example<'_, T>,
    ) -> Result<()> {
        self.learn_reported(model)?;
        model.teach(example)?;
        self.staleness.count_label(0, example.weight);
        Ok(())
    }

    /// The rows whose time was before that of an earlier row.
    #[inline]
    pub fn rows_out_of_order(&self) -> u64 {
        self.clock.rows_out_of_order
    }

    /// The rows that wait for their batch to fill, and so have no answer yet.
    pub fn open_rows(&self) -> usize {
        self.open.len()
    }

    /// The labels and the answers that wait, so that stored ones can be checked.
    pub fn waiting(&self) -> (impl Iterator<Item = T::Target>, impl Iterator<Item = &[f64]>) {
        let open = self.open.labels().iter().flatten().copied();
        let assumed = self.assumption.map(|assumption| assumption.label);
        let answers = self.queue.rows().map(|(_, row)| &row.answer[..]);
        (open.chain(assumed).chain(self.queue.targets()), answers)
    }

    /// What has become of the rows that came with an id.
    pub fn late_labels(&self) -> LateLabels {
        self.queue.tally.moved_by(LateLabels::default(), self.pooled_labels)
    }

    /// Whether labels have come by id that are yet to be [learned](Self::learn_reported).
    pub fn has_reported(&self) -> bool {
        !self.queue.due.is_empty()
    }

    /// The rows that wait for their labels, by id or by the protocol.
    pub fn waiting_rows(&self) -> usize {
        self.queue.len()
    }

    /// Whether each row is answered as it comes, and none waits for a batch to fill.
    pub fn answers_at_once(&self) -> bool {
        self.schedule.batch == 1
    }

    /// Keeps a [`Chronicle`] from the next answer on, whose row it gives this number. It is not stored
    /// with the evaluator.
    pub fn keep_chronicle(&mut self, first_row: u64) {
        self.scoreboard.chronicle = Some(Chronicle::starting_at(first_row, T::KIND));
    }

    /// Ends that, and gives what was kept.
    pub fn take_chronicle(&mut self) -> Option<Chronicle> {
        self.scoreboard.chronicle.take()
    }

    /// Counts a row that is not pushed, so that the chronicle's rows stay the input's.
    pub fn pass_over(&mut self) {
        self.scoreboard.next_row(None);
    }

    /// The most rows to push next, if a chronicle is to have the gauges in each of its periods.
    pub fn next_block_rows(&self) -> usize {
        let chronicle = self.scoreboard.chronicle.as_ref();
        let span = chronicle.map_or(u64::MAX, |kept| kept.timeline().span());
        span.min(block_rows(self.open.rows().width()) as u64) as usize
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
        rows.iter().try_for_each(|(x, target)| self.add(x.into(), target, Stamp::default()))?;
        self.advance(model, report)
    }

    /// Takes one row, which the model sees at the next [`advance`](Self::advance). A row may be wider
    /// than those before it, which then lack its further values. Fails on a narrower one, and on
    /// an impossible weight.
    #[inline]
    pub fn add(
        &mut self,
        features: Features<'_>,
        target: Option<T::Target>,
        stamp: Stamp,
    ) -> Result<()> {
        check_weight(stamp.weight())?;
        if features.x.len() > self.open.rows().width() {
            self.open.widen(features.x.len());
        }
        self.open.push(features.x, target)?;
        self.open_tokens.push(self.open.len() - 1, features.tokens);
        self.open_stamps.push(Stamp::new(stamp.weight, self.clock.tick(stamp.time)));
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
        match self.schedule.rows_in_whole_batches(self.rows, self.open.len()) {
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
        self.answer_first(model, self.open.len(), report)?;
        Ok(self.summary(model))
    }

    /// The scores so far.
    pub fn summary(&self, model: &(impl Learner<T> + ?Sized)) -> Summary<T> {
        Summary {
            out_of_order: self.clock.rows_out_of_order,
            model_time: self.model_time,
            memory_bytes: model.size_in_bytes(),
            gauges: model.read_gauges(),
            late_labels: self.late_labels(),
            chronicle: self.scoreboard.chronicle.clone(),
            ..Summary::of(self.rows, &self.scoreboard.totals)
        }
    }

    /// The scores alone, without a copy of the chronicle or a look at the model.
    pub fn scores(&self) -> T::Scores {
        self.scoreboard.totals.scores()
    }

    fn restore(&mut self) -> Result<()> {
        self.schedule.protocol.validate()?;
        self.assumption.iter().try_for_each(Assumption::validate)?;
        self.open_stamps.iter().try_for_each(|stamp| check_weight(stamp.weight()))?;
        let sound = self.schedule.batch > 0
            && self.open_stamps.len() == self.open.len()
            && self.rows < u64::MAX / 2
            && self.scoreboard.totals.scored() <= self.rows
            && self.queue.rows().all(|(number, _)| number < self.rows);
        check_state(sound, "an evaluation's rows are miscounted")
    }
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
