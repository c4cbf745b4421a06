//! Taking a session through one input.

use std::num::NonZeroU64;
use std::ops::ControlFlow::{self, Break, Continue};

use checkpoint::Writer;
use eval::{Answer, Evaluator};
use serde::Serialize;
use sources::{Next, ReadError, Reader};
use stream::{Batch, Build, Classifier, Prediction, Row, Source};

use crate::state::Progress;
use crate::{Error, PredictionsWriter, Result, Session};

/// How an input is taken. The default reads all of it, and writes nothing.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Run {
    /// Where the session is saved: at the end, at a bad row, and on an interruption.
    pub checkpoint: Option<Writer>,
    /// It is also saved after every so many rows of the input.
    pub checkpoint_every: Option<NonZeroU64>,
    /// Gets a line for every row.
    pub predictions: Option<PredictionsWriter>,
    /// Stop after this many rows of the input, counted from its top.
    pub limit: Option<u64>,
}

/// What a run tells on its way.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// This many rows of the input have been read.
    Progress(u64),
    /// A bad row was passed over.
    Skipped(&'a ReadError),
}

/// Why a run without errors ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The input did.
    Complete,
    /// It reached its limit.
    Limit,
    /// Its input was [told to stop](sources::Interruptible).
    Interrupted,
}

fn block_rows(reader: &Reader<'_>, usual: usize) -> u64 {
    if reader.is_live() { 1 } else { usual as u64 }
}

impl Run {
    /// Predicts, scores and learns the rest of an input.
    ///
    /// Fails on a bad row, an output that cannot be written, or a reader of another layout.
    /// After a bad row, all that came before it is learned, written and saved. After any other error,
    /// the checkpoint is as it was last saved.
    pub fn feed<B>(
        mut self,
        session: &mut Session<B>,
        reader: &mut Reader<'_>,
        mut tell: impl FnMut(Event<'_>),
    ) -> Result<Ending>
    where
        B: Build,
        Session<B>: Serialize,
    {
        if !reader.schema().extends(session.schema()) {
            return Err(Error::OtherLayout);
        }
        let (width, every) =
            (reader.schema().width(), self.checkpoint_every.map_or(u64::MAX, u64::from));
        let mut block = Batch::new(width);
        let ending = loop {
            let done = session.progress.rows;
            let until_save = every - done % every;
            let rows = block_rows(reader, session.evaluator.next_block_rows()).min(until_save);
            let ending = self.take_block(session, reader, rows, &mut block, &mut tell)?;
            self.predictions.iter_mut().try_for_each(PredictionsWriter::flush)?;
            tell(Event::Progress(session.progress.rows));
            match ending {
                Some(ending) => break ending,
                None if rows == until_save => self.save(session, reader)?,
                None => {}
            }
        };
        // A batch that is cut short stays open in the checkpoint, so that a resumed run can fill it.
        let complete = matches!(ending, Ok(Ending::Complete));
        if !complete {
            self.save(session, reader)?;
        }
        let Session { model, evaluator, progress, .. } = session;
        evaluator.finish(model, |answer| self.answer(progress, answer, reader))?;
        self.catch_up(progress);
        self.predictions.iter_mut().try_for_each(PredictionsWriter::flush)?;
        if complete {
            self.save(session, reader)?;
        }
        Ok(ending?)
    }

    /// Writes the answer for every row of an input, whose labels are not read. It learns and saves nothing.
    ///
    /// Fails on a bad row, an output that cannot be written, or a reader that lacks the model's classes.
    pub fn predict(
        mut self,
        model: &dyn Classifier,
        reader: &mut Reader<'_>,
        mut tell: impl FnMut(Event<'_>),
    ) -> Result<Ending> {
        if reader.schema().classes.len() < model.n_classes() {
            return Err(Error::OtherLayout);
        }
        reader.ignore_labels();
        let (mut answer, mut done, block) = (
            Prediction::new(),
            0,
            block_rows(reader, Evaluator::block_rows(reader.schema().width())),
        );
        loop {
            let answered = match self.next(
                reader,
                done,
                |row| model.predict_into(row.x, &mut answer),
                &mut tell,
            ) {
                Continue(Some(_)) => answer.probabilities(),
                Continue(None) => &[],
                Break(ending) => {
                    self.predictions.iter_mut().try_for_each(PredictionsWriter::flush)?;
                    return Ok(ending?);
                }
            };
            self.write(&mut done, reader.id().unwrap_or(""), answered, &reader.schema().classes);
            if done % block == 0 {
                self.predictions.iter_mut().try_for_each(PredictionsWriter::flush)?;
                tell(Event::Progress(done));
            }
        }
    }

    #[inline]
    fn next<'r>(
        &self,
        reader: &'r mut Reader<'_>,
        done: u64,
        accept: impl FnOnce(Row<'_>) -> stream::Result<()>,
        tell: &mut impl FnMut(Event<'_>),
    ) -> ControlFlow<Result<Ending, ReadError>, Option<Row<'r>>> {
        if self.limit.is_some_and(|limit| done >= limit) {
            return Break(Ok(Ending::Limit));
        }
        match reader.next_accepted(accept) {
            Ok(Next::Row(row)) => Continue(Some(row)),
            Ok(Next::Skipped(error)) => {
                tell(Event::Skipped(&error));
                Continue(None)
            }
            Ok(Next::End) => Break(Ok(Ending::Complete)),
            Ok(Next::Interrupted) => Break(Ok(Ending::Interrupted)),
            Err(error) => Break(Err(error)),
        }
    }

    fn take_block<B: Build>(
        &mut self,
        Session { model, evaluator, progress, skipped, .. }: &mut Session<B>,
        reader: &mut Reader<'_>,
        rows: u64,
        block: &mut Batch<Option<usize>>,
        tell: &mut impl FnMut(Event<'_>),
    ) -> Result<Option<Result<Ending, ReadError>>> {
        let (mut ending, classes) = (None, model.n_classes());
        for _ in 0..rows {
            // A new class may be one too many for the budget, which must show while the row's line is known.
            let fits = |Row { x, class, .. }: Row<'_>| {
                class
                    .filter(|&class| class >= classes)
                    .map_or(Ok(()), |class| model.check_row(x, class))
            };
            match self.next(reader, progress.rows, fits, tell) {
                Continue(Some(row)) => block.push(row.x, row.class)?,
                Continue(None) => {
                    evaluator.pass_over();
                    (*skipped, progress.rows) = (*skipped + 1, progress.rows + 1);
                    self.catch_up(progress);
                    continue;
                }
                Break(end) => {
                    ending = Some(end);
                    break;
                }
            }
            if let Some(id) = reader.id() {
                let answer = evaluator.push_identified(
                    model,
                    id,
                    Row::new(block.rows().row(0), block.labels()[0]),
                )?;
                self.write(&mut progress.lines, id, answer, &reader.schema().classes);
                block.clear();
            } else {
                progress.unanswered.push_back(progress.rows);
            }
            progress.rows += 1;
        }
        evaluator.push(model, block, |answer| self.answer(progress, answer, reader))?;
        block.clear();
        Ok(ending)
    }

    #[inline]
    fn answer(&mut self, progress: &mut Progress, answer: Answer<'_>, reader: &Reader<'_>) {
        progress.unanswered.pop_front();
        self.write(&mut progress.lines, "", answer.probabilities, &reader.schema().classes);
        self.catch_up(progress);
    }

    /// Writes the lines of the skipped rows whose turn has come.
    #[inline]
    fn catch_up(&mut self, progress: &mut Progress) {
        while progress.lines < progress.unanswered.front().copied().unwrap_or(progress.rows) {
            self.write(&mut progress.lines, "", &[], &[]);
        }
    }

    #[inline]
    fn write(&mut self, lines: &mut u64, id: &str, answer: &[f64], classes: &[String]) {
        self.predictions.iter_mut().for_each(|out| out.write(*lines, id, answer, classes));
        *lines += 1;
    }

    /// The predictions reach the disk first, so that a checkpoint never counts on lines that were lost.
    fn save<B: Build>(&mut self, session: &mut Session<B>, reader: &Reader<'_>) -> Result<()>
    where
        Session<B>: Serialize,
    {
        session.layout.clone_from(reader.layout());
        session.progress.position = reader.position();
        let Some(writer) = &self.checkpoint else { return Ok(()) };
        session.progress.predictions =
            self.predictions.as_mut().map_or(Ok(None), PredictionsWriter::mark)?;
        Ok(writer.save(session)?)
    }
}
