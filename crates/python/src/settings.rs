//! A model's arguments, as Python sends them.

use driftlearn::columns::{ColumnOptions, DateOrder, Decimal, Layout};
use driftlearn::eval::Protocol;
use driftlearn::session::Session;
use driftlearn::stream::{Regressing, TaskKind};
use driftlearn::{AnySession, Context, ModelSpec};
use serde::Deserialize;

use crate::block;
use crate::failure::Result;

/// What a new model is made from. A checkpoint keeps it all.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    spec: String,
    task: TaskKind,
    seed: u64,
    budget: Option<usize>,
    max_pending: usize,
    /// An empty one makes a watch.
    target: Option<String>,
    /// The first columns, in their order.
    names: Vec<String>,
    categorical: Vec<String>,
    /// Whether any other column is passed over.
    is_closed: bool,
    spare: usize,
    absent_is_zero: bool,
    nominal: Vec<String>,
    text: Vec<String>,
    time: Option<String>,
    ignore: Vec<String>,
    missing: Vec<String>,
}

impl Settings {
    /// A session that has learned nothing.
    pub fn session(self) -> Result<AnySession> {
        let spec: ModelSpec = self.spec.parse()?;
        let budget = self.budget.unwrap_or(Context::DEFAULT_BUDGET);
        let context = Context::numeric(0).with_seed(self.seed).with_budget(budget);
        let protocol = Protocol::default().max_pending(self.max_pending);
        let name = spec.to_string();
        if self.target.as_deref() == Some("") {
            return Ok(AnySession::Classes(driftlearn::watch_session(self.layout()?, Vec::new())?));
        }
        Ok(match self.task {
            TaskKind::Classify => AnySession::Classes(
                Session::new(spec, &context, self.layout()?, &protocol)?.named(name),
            ),
            TaskKind::Regress => {
                let session = Session::new(Regressing(spec), &context, self.layout()?, &protocol)?;
                AnySession::Numbers(session.named(name))
            }
        })
    }

    fn layout(self) -> Result<Layout> {
        let mut options = ColumnOptions::default();
        options.nominal = self.nominal;
        options.text = self.text;
        options.time = self.time;
        options.ignore = self.ignore;
        options.missing = self.missing;
        let mut layout = Layout::empty(self.target.as_deref());
        layout.open(&block::header("", &self.names, &self.categorical), &options)?;
        layout.reserve(self.spare);
        if self.absent_is_zero {
            layout.take_absent_as_zero();
        }
        if self.is_closed {
            layout.close();
        }
        Ok(layout)
    }
}

/// What may change in a model's life. As for the command, a checkpoint does not keep it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Usage {
    pub threads: usize,
    dates: Option<DateOrder>,
    decimal: Option<Decimal>,
    strict: bool,
}

impl Usage {
    pub fn options(&self) -> ColumnOptions {
        let mut options = ColumnOptions::default();
        options.dates = self.dates;
        options.decimal = self.decimal;
        options.strict = self.strict;
        options
    }
}
