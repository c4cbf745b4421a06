//! From a command's result to a message and an exit code.

use std::io::{self, Write};
use std::process::ExitCode;

use driftlearn::columns::printable;
use driftlearn::sources::{Fault, Notice, ReadError};
use driftlearn::{Error, session};

use crate::signals;
use crate::standard::STANDARD_OUTPUT;

const BAD_DATA: u8 = 1;
const BAD_USAGE: u8 = 2;
const CHANGED: u8 = 3;
/// As a shell reports SIGPIPE.
const CLOSED_PIPE: u8 = 141;

/// A mistake in the command line that shows only once it is acted on.
#[derive(Debug)]
pub struct Usage(pub String);

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Usage {}

/// Standard output has closed while there was still something to learn.
#[derive(Debug)]
pub struct Unfinished(pub String);

impl std::fmt::Display for Unfinished {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Unfinished {}

/// `detect` was asked to say by its exit code that something has changed.
#[derive(Debug)]
pub struct Changed;

impl std::fmt::Display for Changed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a column has changed")
    }
}

impl std::error::Error for Changed {}

pub fn conclude(result: anyhow::Result<()>) -> ExitCode {
    let quiet = ExitCode::from(signals::exit_code().unwrap_or(0));
    let Err(error) = result else { return quiet };
    if error.is::<Changed>() {
        return ExitCode::from(CHANGED);
    }
    let error = error.downcast().map_or_else(|other| other, of_server);
    let model = match error.downcast_ref() {
        Some(session::Error::Model(model)) => Some(model),
        _ => error.downcast_ref::<Error>(),
    };
    let read = match (error.downcast_ref(), model) {
        (Some(session::Error::Read(read)), _) => Some(read),
        (_, Some(Error::Source(source))) => source.downcast_ref(),
        _ => error.downcast_ref::<ReadError>(),
    };
    let fault = read.map(|error| error.fault);
    if is_closed_pipe(&error) || fault == Some(Fault::Interrupted) {
        return quiet;
    }
    let message = format!("{error:#}");
    match read {
        Some(read) => tell("error", &message.replace(&read.to_string(), &with_flags(&read.notice))),
        None => tell("error", &message),
    }
    if error.is::<Unfinished>() {
        return ExitCode::from(CLOSED_PIPE);
    }
    let misused = error.is::<Usage>()
        || fault == Some(Fault::Options)
        || matches!(model, Some(Error::InvalidSetting { .. } | Error::OverBudget { .. }));
    ExitCode::from(if misused { BAD_USAGE } else { BAD_DATA })
}

fn of_server(error: serve::Error) -> anyhow::Error {
    match error {
        serve::Error::Session(inner) => inner.into(),
        serve::Error::NeedsToken(_) | serve::Error::BadToken => {
            Usage(format!("{error}; put one in DRIFTLEARN_TOKEN, or in a file for --token-file"))
                .into()
        }
        other => other.into(),
    }
}

/// Only standard output may close quietly.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(session::Error::Write { name, cause, .. }) if name == STANDARD_OUTPUT => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// A notice that names the options as flags.
pub fn with_flags(notice: &Notice) -> String {
    notice.spelled(|option, value| format!("--{option} {value}").trim_end().to_owned())
}

pub fn warn(notice: &Notice) {
    tell("warning", &with_flags(notice));
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn tell(kind: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(message));
}
