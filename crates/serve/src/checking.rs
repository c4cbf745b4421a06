//! Finding what is wrong with a request, before any of it is taken.

use driftlearn::TaskSpec;
use driftlearn::columns::{Key, Layout, Notice, Record, listed, quoted};
use driftlearn::eval::Arrival;
use driftlearn::session::{Identity, Session};
use driftlearn::sources::{JsonRows, TextRecord};
use hyper::StatusCode;

use crate::answer::Answer;
use crate::limits;
use crate::request::{Request, Verb};

/// Among more columns than these, such as one for each word, a name in another letter case is another column.
const MOST_COLUMNS_SEARCHED: usize = 1000;

pub(crate) const UNKNOWN_ID: &str = "no row waits for a label under this id";

/// A request's rows, with their fields spelled as the columns are. Those to predict have no labels.
pub(crate) fn rows_of(request: Request<'_>, layout: &Layout) -> Result<JsonRows, Answer> {
    let unreadable = |error| {
        Answer::refusal(
            StatusCode::BAD_REQUEST,
            format!("the body is not one JSON row or an array of rows: {error}"),
        )
    };
    let mut rows = JsonRows::parse(request.body, limits::ROWS).map_err(unreadable)?;
    if rows.records.len() > limits::ROWS {
        let cause = format!("the request has more rows than the limit of {}", limits::ROWS);
        return Err(Answer::refusal(StatusCode::PAYLOAD_TOO_LARGE, cause));
    }
    let label = layout.schema().target.as_str();
    let own_spelling = |name: &str| {
        if layout.has_column(name) {
            return None;
        }
        let roles = [Some(label), layout.id(), layout.weight()].into_iter().flatten();
        let columns =
            (0..layout.n_columns()).filter(|_| layout.n_columns() <= MOST_COLUMNS_SEARCHED);
        let mut names =
            roles.chain(columns.take(MOST_COLUMNS_SEARCHED).map(|column| layout.name_of(column)));
        names.find(|own| own.eq_ignore_ascii_case(name)).filter(|own| *own != name)
    };
    for record in &mut rows.records {
        record.rename(own_spelling);
        if request.verb == Verb::Predict {
            record.blank(label);
        }
    }
    Ok(rows)
}

pub(crate) fn fault(record: &TextRecord, field: &str, cause: &str) -> Answer {
    Answer::bad_row(&Notice::new(cause).at_line(record.line()).in_column(None, field))
}

/// Refuses a row that a file's header would have shown to be a mistake.
pub(crate) fn check_row<B: TaskSpec>(
    session: &Session<B>,
    verb: Verb,
    (record, identity): (&TextRecord, &Identity),
) -> Result<(), Answer> {
    let label = &session.schema().target;
    let roles = [Some(label.as_str()), session.layout().id(), session.key_column()];
    if let Some(nested) = roles.into_iter().flatten().find(|role| is_nested(record, role)) {
        return Err(fault(record, nested, "it must be one value, and not an array or an object"));
    }
    if verb == Verb::Learn && !record.has_cell(label) {
        return Err(fault(
            record,
            label,
            "the label is missing; for a row that has none, send null",
        ));
    }
    if identity.has_unreadable_label {
        return Err(fault(record, label, "the label is not a number"));
    }
    if !matches!(identity.arrival, Arrival::Unlabelled | Arrival::Labelled) {
        return Ok(());
    }
    if let Some(key) = session.key_column().filter(|key| !record.has_cell(key)) {
        return Err(fault(record, key, "the key is missing"));
    }
    if has_a_feature(session, record) {
        return Ok(());
    }
    if verb == Verb::Learn && !identity.id.is_empty() && identity.arrival == Arrival::Unlabelled {
        return Err(fault(record, label, "the row has neither a label nor a feature"));
    }
    let layout = session.layout();
    let columns =
        layout.names().next().map(|_| format!(" of the columns {}", listed(layout.names())));
    let mut cause = format!("the row has none{}", columns.unwrap_or(" but its label or id".into()));
    if let Some(id) = layout.id().filter(|_| verb == Verb::Learn && identity.id.is_empty()) {
        cause += &format!(", and no {} to find its row by", quoted(id));
    }
    Err(Answer::bad_row(&Notice::new(cause).at_line(record.line())))
}

/// A nested value is read as cells whose names go on after its own.
fn is_nested(record: &TextRecord, field: &str) -> bool {
    let is_part = |name: &str| name.strip_prefix(field).is_some_and(|rest| rest.starts_with('.'));
    !record.has_cell(field)
        && record.cells().any(|(key, _)| matches!(key, Key::Name(name) if is_part(name)))
}

fn has_a_feature<B: TaskSpec>(session: &Session<B>, record: &TextRecord) -> bool {
    let layout = session.layout();
    let roles =
        [Some(layout.schema().target.as_str()), layout.id(), layout.weight(), session.key_column()];
    let is_feature = |name: &str| {
        !roles.contains(&Some(name)) && (layout.has_column(name) || !layout.has_had_rows())
    };
    record.cells().any(|(key, _)| matches!(key, Key::Name(name) if is_feature(name)))
}
