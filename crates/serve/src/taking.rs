//! One request's way: checked as a whole, logged, and then taken row by row.

use std::io;

use driftlearn::TaskSpec;
use driftlearn::columns::{Notice, Record};
use driftlearn::eval::Arrival;
use driftlearn::session::{self, Identity, Place, Session, Sink};
use driftlearn::sources::{JsonRows, TextRecord};
use hyper::header::{HeaderName, HeaderValue};

use crate::answer::{Answer, JSON};
use crate::checking::{UNKNOWN_ID, check_row, fault};
use crate::line::Line;
use crate::reading::Reading;
use crate::receipts::Receipts;
use crate::request::{Request, Verb};
use crate::settings::Reporter;

/// Why a request was not taken.
pub(crate) enum Failure {
    Refused(Answer),
    /// The log could not be written, and nothing has changed.
    Unlogged(io::Error),
    /// The session can no longer be trusted.
    Fatal(session::Error),
}

impl From<Answer> for Failure {
    fn from(refusal: Answer) -> Self {
        Self::Refused(refusal)
    }
}

impl From<session::Error> for Failure {
    fn from(error: session::Error) -> Self {
        match error {
            session::Error::Read(bad) => Self::Refused(Answer::bad_row(&bad.notice)),
            other => Self::Fatal(other),
        }
    }
}

/// What came of a request that was taken.
pub(crate) struct Taken {
    pub(crate) answer: Answer,
    /// Whether the answer says that rows are kept, and so must wait for the disk.
    pub(crate) is_promise: bool,
    pub(crate) new_rows: u64,
    pub(crate) repeated_rows: u64,
}

/// Writes a request to the log, once it is known to be good and before it is taken.
pub(crate) type Log<'a> = &'a mut dyn FnMut() -> io::Result<()>;

/// One row of a request.
struct Item<'a> {
    place: usize,
    record: &'a TextRecord,
    identity: Identity,
    /// What it is known again by, if anything.
    receipt: Option<String>,
    /// Whether it is only predicted, and has no place in the stream.
    is_question: bool,
}

impl Item<'_> {
    fn is_label(&self) -> bool {
        self.identity.arrival != Arrival::Unlabelled
    }
}

/// A key's own model may refuse a row that is in the log already. That must not end the server, or every
/// replay would end there too.
fn refusal_of(record: &TextRecord, error: session::Error) -> Result<Answer, Failure> {
    match error {
        session::Error::Read(bad) => Ok(Answer::bad_row(&bad.notice)),
        session::Error::Model(cause) => {
            Ok(Answer::bad_row(&Notice::new(cause).at_line(record.line())))
        }
        other => Err(Failure::Fatal(other)),
    }
}

/// One request on its way through.
pub(crate) struct Taking<'a> {
    pub(crate) request: Request<'a>,
    pub(crate) rows: &'a JsonRows,
    pub(crate) receipts: &'a mut Receipts,
    pub(crate) reading: &'a mut Reading,
    pub(crate) reporter: &'a mut dyn Reporter,
}

impl<'a> Taking<'a> {
    pub(crate) fn take<B: TaskSpec>(
        &mut self,
        session: &mut Session<B>,
        log: Log<'_>,
    ) -> Result<Taken, Failure> {
        let items = self.check(session)?;
        let is_promise = items.iter().any(|item| !item.is_question);
        if items.iter().any(|item| !item.is_question && self.answered(item).is_none()) {
            log().map_err(Failure::Unlogged)?;
        } else if !is_promise && session.has_reported() {
            // A question has the model learn the labels that wait. Without its entry, only their order may differ.
            let _ = log();
        }
        let mut lines = Vec::with_capacity(items.len());
        let (mut new_rows, mut repeated_rows) = (0, 0);
        let mut refusals = Vec::new();
        for item in &items {
            if let Some(line) = self.answered(item) {
                repeated_rows += 1;
                lines.push(line.to_owned());
                continue;
            }
            match self.answer(session, item) {
                Ok(line) => {
                    new_rows += u64::from(!item.is_question);
                    lines.push(line);
                }
                Err(error) => {
                    let refusal = refusal_of(item.record, error)?;
                    lines.push(refusal.body.clone());
                    refusals.push(refusal);
                }
            }
        }
        if refusals.len() == items.len()
            && let Some(answer) = refusals.into_iter().next()
        {
            return Ok(Taken { answer, is_promise: false, new_rows, repeated_rows });
        }
        let body = lines.join(",");
        let mut answer =
            Answer::ok(JSON, if self.rows.is_array { format!("[{body}]") } else { body });
        if repeated_rows > 0 {
            answer = answer.with(
                HeaderName::from_static("driftlearn-repeated"),
                HeaderValue::from(repeated_rows),
            );
        }
        Ok(Taken { answer, is_promise, new_rows, repeated_rows })
    }

    fn check<B: TaskSpec>(&mut self, session: &mut Session<B>) -> Result<Vec<Item<'a>>, Failure> {
        let records = &self.rows.records;
        let identities = session.vet(&mut self.reading.vetting, records);
        self.reading.vetting.binding.take_warnings().for_each(drop);
        let mut items = Vec::with_capacity(records.len());
        for (place, (record, identity)) in records.iter().zip(identities?).enumerate() {
            check_row(session, self.request.verb, (record, &identity))?;
            let is_question = self.request.verb == Verb::Predict && identity.id.is_empty();
            let receipt = self.receipt_of(place, &identity).filter(|_| !is_question);
            items.push(Item { place, record, identity, receipt, is_question });
        }
        let is_lost = |item: &Item<'_>| {
            item.identity.arrival == Arrival::Unknown && self.answered(item).is_none()
        };
        if let Some(first) = items.first().filter(|_| items.iter().all(is_lost)) {
            return Err(
                fault(first.record, session.layout().id().unwrap_or_default(), UNKNOWN_ID).into()
            );
        }
        Ok(items)
    }

    /// The key's length keeps a key and an id from running together, and both from a header's.
    fn receipt_of(&self, place: usize, Identity { key, id, .. }: &Identity) -> Option<String> {
        match (id.as_str(), self.request.idempotency_key) {
            ("", "") => None,
            ("", header) => Some(format!("#{place} {header}")),
            (id, _) => Some(format!("{} {key}{id}", key.len())),
        }
    }

    fn answered(&self, item: &Item<'_>) -> Option<&str> {
        self.receipts.find(item.receipt.as_ref()?, item.is_label())
    }

    fn answer<B: TaskSpec>(
        &mut self,
        session: &mut Session<B>,
        item: &Item<'_>,
    ) -> session::Result<String> {
        let Reading { intake, columns, .. } = &mut *self.reading;
        let row = item.is_question.then_some(item.place as u64);
        let mut line = Line::new(columns, self.reporter, row);
        let mut sink: &mut dyn Sink<B::Task> = &mut line;
        let record = std::slice::from_ref(item.record).into();
        if item.is_question {
            session.predict_text(intake, record, Place::Next, &mut sink)?;
        } else {
            session.process_text(intake, record, &mut sink)?;
        }
        if let (Some(id), Some(kept)) = (&item.receipt, line.for_receipt()) {
            self.receipts.add(id, item.is_label(), kept);
        }
        Ok(line.text)
    }
}
