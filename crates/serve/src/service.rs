//! A session that takes requests. The same requests in the same order always do the same to it.

use driftlearn::columns::{Key, Record, TargetKind, TargetSurvey};
use driftlearn::session::{self, Session};
use driftlearn::sources::JsonRows;
use driftlearn::stream::Regressing;
use driftlearn::{AnySession, with_session};
use loader::Loadable;

use crate::answer::{Answer, JSON};
use crate::checking::rows_of;
use crate::reading::{Manner, Reading};
use crate::receipts::Receipts;
use crate::request::{Request, Verb};
use crate::settings::Reporter;
use crate::taking::{Failure, Log, Taken, Taking};

pub(crate) struct Service {
    pub(crate) session: AnySession,
    pub(crate) manner: Manner,
    pub(crate) receipts: Receipts,
    reading: Reading,
}

pub(crate) fn attach<B: Loadable>(
    session: &mut Session<B>,
    store: Option<Box<dyn session::KeyStore>>,
) {
    if let Some(store) = store {
        session.attach_keys(store, B::codec());
    }
}

impl Service {
    pub(crate) fn new(
        mut session: AnySession,
        manner: Manner,
        receipts: Receipts,
    ) -> session::Result<Self> {
        let reading = with_session!(&mut session, |one| Reading::of(one, &manner))?;
        Ok(Self { session, manner, receipts, reading })
    }

    pub(crate) fn take(
        &mut self,
        request: Request<'_>,
        log: Log<'_>,
        reporter: &mut dyn Reporter,
    ) -> Result<Taken, Failure> {
        if request.verb == Verb::CatchUp {
            log().map_err(Failure::Unlogged)?;
            with_session!(&mut self.session, |one| one.learn_reported())
                .map_err(session::Error::from)?;
            return Ok(Taken {
                answer: Answer::ok(JSON, String::new()),
                is_promise: false,
                new_rows: 0,
                repeated_rows: 0,
            });
        }
        let rows = rows_of(request, self.session.layout())?;
        let open = match self.settled_by(&rows)? {
            Some(settled) => Some(self.replace_session(settled)?),
            None => None,
        };
        let Self { session, receipts, reading, .. } = self;
        let mut taking = Taking { request, rows: &rows, receipts, reading, reporter };
        let taken = with_session!(session, |one| taking.take(one, log));
        if let (Some(open), Err(_)) = (open, &taken) {
            self.replace_session(open)?;
        }
        taken
    }

    /// The session as one for numbers, if these are its first labels and they show that.
    fn settled_by(&self, rows: &JsonRows) -> session::Result<Option<AnySession>> {
        let AnySession::Classes(open) = &self.session else { return Ok(None) };
        if !(self.manner.guesses_task && open.is_task_open()) {
            return Ok(None);
        }
        let mut survey = TargetSurvey::new(self.manner.decimal);
        rows.records
            .iter()
            .for_each(|record| survey.add(record.get(Key::Name(&open.schema().target))));
        if survey.kind() != TargetKind::Quantities {
            return Ok(None);
        }
        Ok(Some(AnySession::Numbers(open.clone().settle_task(Regressing(open.spec().clone()))?)))
    }

    fn replace_session(&mut self, mut other: AnySession) -> session::Result<AnySession> {
        let store = with_session!(&mut self.session, |one| one.detach_keys())?;
        with_session!(&mut other, |one| attach(one, store));
        self.reading = with_session!(&mut other, |one| Reading::of(one, &self.manner))?;
        Ok(std::mem::replace(&mut self.session, other))
    }
}
