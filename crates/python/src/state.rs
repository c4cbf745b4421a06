//! A session, and the way of single rows through it.

use driftlearn::columns::{ColumnOptions, Notice, listed};
use driftlearn::eval::{Arrival, Protocol};
use driftlearn::explain::Reason;
use driftlearn::session::{self, Intake};
use driftlearn::stream::{Explanation, check_weight};
use driftlearn::watch::Alarm;
use driftlearn::{AnySession, with_session};

use crate::dict_row::{self, DictRow};
use crate::failure::{Failure, Result};
use crate::replies::OneReply;
use crate::settings::Usage;

pub struct State {
    pub session: AnySession,
    /// How cells are read.
    pub options: ColumnOptions,
    /// All dicts are one input, so that a column is warned of only a few times.
    dicts: Intake,
    dicts_taken: u64,
    /// Whether it still stands where the command left it, perhaps in the middle of an input.
    untouched: bool,
}

impl State {
    pub fn new(mut session: AnySession) -> Result<Self> {
        let options = ColumnOptions::default();
        let dicts = with_session!(&mut session, |session| {
            session.check_has_one_model()?;
            session.learn_reported()?;
            session.bind(&dict_row::header(), &options)?
        });
        Ok(Self { session, options, dicts, dicts_taken: 0, untouched: true })
    }

    pub fn configure(&mut self, usage: &Usage) -> Result<()> {
        with_session!(&mut self.session, |session| session.set_threads(usage.threads));
        self.options = usage.options();
        self.bind_dicts()
    }

    pub fn bind_dicts(&mut self) -> Result<()> {
        self.dicts = with_session!(&self.session, |session| session
            .bind(&dict_row::header(), &self.options))?;
        Ok(())
    }

    /// Leaves these columns out from now on.
    pub fn ignore(&mut self, names: Vec<String>) -> Result<()> {
        let mut options = ColumnOptions::default();
        options.ignore = names;
        with_session!(&mut self.session, |session| session.open(&dict_row::header(), &options))?;
        Ok(())
    }

    /// Whether a cell with this key would be read, or one within it.
    pub fn reads(&self, key: &str) -> bool {
        let layout = self.session.layout();
        if layout.weight() == Some(key) {
            return true;
        }
        if layout.has_column(key) {
            return layout.names().any(|name| name == key);
        }
        let is_within =
            |name: &str| name.strip_prefix(key).is_some_and(|rest| rest.starts_with('.'));
        !layout.is_closed() || layout.names().any(is_within)
    }

    pub fn begin(&mut self, protocol: &Protocol) -> Result<()> {
        with_session!(&mut self.session, |session| session.begin_input(protocol))?;
        self.untouched = false;
        Ok(())
    }

    /// Leaves the command's input, before anything is learned.
    pub fn touch(&mut self) -> Result<()> {
        if self.untouched {
            self.begin(&self.session.protocol().clone())?;
        }
        Ok(())
    }

    /// Does `work` with further classes, which are forgotten again if it fails.
    pub fn with_classes<T>(
        &mut self,
        new: &[String],
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if new.is_empty() {
            return work(self);
        }
        let known = self.session.layout().schema().classes.len();
        with_session!(&mut self.session, |session| session.add_classes(new))?;
        work(self).inspect_err(|_| {
            with_session!(&mut self.session, |session| session.truncate_classes(known))
        })
    }

    pub fn predict(&mut self, mut row: DictRow<'_>) -> Result<OneReply> {
        row.number = self.dicts_taken;
        let mut reply = OneReply::default();
        reply.warnings.extend(self.doubt_keys(&row));
        with_session!(&mut self.session, |session| session.predict_next(
            &mut self.dicts,
            [row][..].into(),
            &mut reply
        ))
        .map_err(of_one_row)?;
        Ok(reply)
    }

    /// A row with none of the model's keys gets the same answer as any other such row.
    fn doubt_keys(&self, row: &DictRow<'_>) -> Option<Notice> {
        let layout = self.session.layout();
        let is_known = |name| layout.has_column(name);
        if row.names().any(is_known) || row.names().next().is_none() || !layout.has_a_usual_column()
        {
            return None;
        }
        let known = listed(layout.names());
        Some(Notice::new(format!("the row has none of the model's columns, which are {known}")))
    }

    pub fn explain(&mut self, row: &DictRow<'_>) -> Result<Option<Explanation>> {
        let AnySession::Classes(session) = &self.session else { return Ok(None) };
        session.explain_record(&mut self.dicts, row).map_err(of_one_row)
    }

    pub fn reasons(&mut self, row: &DictRow<'_>, count: usize) -> Result<Vec<Reason>> {
        with_session!(&self.session, |session| session.reasons(&mut self.dicts, row, count))
            .map_err(of_one_row)
    }

    /// Takes a row through a watch.
    pub fn watch(&mut self, row: DictRow<'_>) -> Result<OneReply> {
        self.touch()?;
        self.take(row)
    }

    /// As JSON. Their rows are counted over all inputs, of which Python knows nothing.
    pub fn spell_alarms(&self, mut alarms: Vec<Alarm>) -> Result<String> {
        for alarm in &mut alarms {
            alarm.row += with_session!(&self.session, |session| session.watched_before());
        }
        Ok(serde_json::to_string(&alarms)?)
    }

    /// Learns a row, whose class may be among the `new` ones.
    pub fn learn(&mut self, row: DictRow<'_>, new: &[String]) -> Result<OneReply> {
        self.dicts.only_teaches = true;
        self.with_classes(new, |state| {
            state.touch()?;
            state.take(row)
        })
    }

    /// Predicts, scores and learns a row, or holds it for its label.
    pub fn process(
        &mut self,
        row: DictRow<'_>,
        new: &[String],
        protocol: &Protocol,
    ) -> Result<OneReply> {
        self.dicts.only_teaches = false;
        self.dicts.binding.expect_ids(true);
        let known = self.session.layout().schema().classes.len();
        let reply = self.with_classes(new, |state| {
            if state.untouched || state.session.protocol() != protocol {
                state.begin(protocol)?;
            }
            state.take(row)
        })?;
        // A label that is only counted makes no class.
        let is_stray =
            matches!(reply.arrival, Some(Arrival::Unknown | Arrival::Repeated | Arrival::TooLate));
        if !new.is_empty() && is_stray {
            with_session!(&mut self.session, |session| session.truncate_classes(known));
        }
        Ok(reply)
    }

    /// Fails on a weight that is impossible, or that the model cannot take.
    pub fn check_weights(&self, weights: &[f64]) -> Result<()> {
        weights.iter().try_for_each(|&weight| check_weight(weight))?;
        if weights.iter().any(|weight| ![0.0, 1.0].contains(weight)) {
            with_session!(&self.session, |session| session.check_weights())?;
        }
        Ok(())
    }

    fn take(&mut self, mut row: DictRow<'_>) -> Result<OneReply> {
        if let Some(weight) = row.weight {
            self.check_weights(&[weight])?;
        }
        row.number = self.dicts_taken;
        let mut reply = OneReply::default();
        with_session!(&mut self.session, |session| session.process(
            &mut self.dicts,
            [row][..].into(),
            &mut reply
        ))
        .map_err(of_one_row)?;
        with_session!(&mut self.session, |session| session.learn_reported())?;
        self.wait_for_threads();
        self.dicts_taken += 1;
        Ok(reply)
    }

    /// Python may fork once a call returns, and the child must not get a model that a thread is changing.
    pub fn wait_for_threads(&self) {
        with_session!(&self.session, |session| session.wait_for_threads());
    }
}

/// The call that raises tells which row it was.
pub fn of_one_row(mut error: session::Error) -> Failure {
    if let session::Error::Read(fault) = &mut error {
        fault.notice.line = None;
    }
    error.into()
}
