//! How the rows of requests are read, and what their answers hold.

use driftlearn::TaskSpec;
use driftlearn::columns::{ColumnOptions, DateOrder, Decimal, Header};
use driftlearn::session::{self, Intake, PredictionColumns, Session};
use serde::{Deserialize, Serialize};

use crate::settings::Settings;

/// Those of the settings that bear on what a request does, and that a session does not keep.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Manner {
    pub(crate) decimal: Option<Decimal>,
    dates: Option<DateOrder>,
    strict: bool,
    pub(crate) guesses_task: bool,
    probabilities: bool,
    reasons: usize,
}

impl Manner {
    pub(crate) fn of(settings: &Settings) -> Self {
        let ColumnOptions { decimal, dates, strict, .. } = settings.columns;
        let Settings { guesses_task, probabilities, reasons, .. } = *settings;
        Self { decimal, dates, strict, guesses_task, probabilities, reasons }
    }

    fn options(&self) -> ColumnOptions {
        let mut options = ColumnOptions::default();
        options.decimal = self.decimal;
        options.dates = self.dates;
        options.strict = self.strict;
        options
    }
}

/// How the rows of requests reach a session.
pub(crate) struct Reading {
    pub(crate) intake: Intake,
    /// For the check beforehand, whose warnings nobody hears.
    pub(crate) vetting: Intake,
    pub(crate) columns: PredictionColumns,
}

pub(crate) fn header() -> Header {
    Header::keyed("request")
}

impl Reading {
    pub(crate) fn of<B: TaskSpec>(
        session: &mut Session<B>,
        manner: &Manner,
    ) -> session::Result<Self> {
        session.keep_watch(Vec::new());
        session.keep_chronicle();
        session.keep_values();
        session.keep_importance();
        let mut intake = session.open(&header(), &manner.options())?;
        let mut vetting = intake.clone();
        if manner.guesses_task && session.layout().task().is_none() {
            vetting.binding.doubt_task();
        }
        // A row that only the model of its key can refuse must not stop those after it.
        intake.skips_bad_rows = true;
        let mut columns = PredictionColumns::default();
        columns.task = session.task();
        columns.id = intake.binding.has_id();
        columns.flag = session.flagger().is_some();
        columns.reasons = manner.reasons;
        columns.further_classes = manner.probabilities;
        Ok(Self { intake, vetting, columns })
    }
}
