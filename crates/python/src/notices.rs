//! Warnings and errors about rows, in Python's words.

use driftlearn::columns::{Notice, quoted};
use pyo3::prelude::*;

/// The whole message, with rows in place of lines and arguments in place of flags.
pub fn message(notice: &Notice) -> String {
    let input = Some(notice.input.clone()).filter(|input| !input.is_empty());
    let row = notice.line.map(|row| format!("row {row}"));
    let column = notice.column_name.as_ref().map(|name| format!("column {}", quoted(name)));
    let place = Vec::from_iter([input, row, column].into_iter().flatten()).join(", ");

    let mut matter = Notice::new(&notice.cause);
    matter.advice.clone_from(&notice.advice);
    let matter = matter.spelled(|option, value| {
        let argument = option.replace('-', "_");
        if value.is_empty() { format!("{argument}=") } else { format!("{argument}={value:?}") }
    });
    if place.is_empty() { matter } else { format!("{place}: {matter}") }
}

/// Gives each as a `DataWarning`. No lock may be held, because the program's own handler may run.
pub fn warn(py: Python<'_>, warnings: impl IntoIterator<Item = Notice>) -> PyResult<()> {
    for warning in warnings {
        py.import("driftlearn._warnings")?.call_method1("warn", (message(&warning),))?;
    }
    Ok(())
}
