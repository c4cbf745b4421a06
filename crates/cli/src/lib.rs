//! The `driftlearn` command, for a program that offers it with [a learner of its own](driftlearn::register_learner).

mod adapt;
mod alarms;
mod bad_rows;
mod checkpointing;
mod column_flags;
mod compare;
mod completions;
mod detect;
mod exit;
mod flagging;
mod generate;
mod input;
mod inspect;
mod keys;
mod learned_inputs;
mod modelling;
mod models;
mod outputs;
mod predict;
mod predictions;
mod reports;
mod run;
mod scoring;
mod serve;
mod signals;
mod size;
mod spelling;
mod standard;
mod summary;
mod task;
mod undersample;
mod undo;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Models that keep learning while the data changes.
#[derive(Parser)]
#[command(
    name = "driftlearn",
    version,
    after_help = "Example:\n  driftlearn run sensors.csv --target fault --report report.html"
)]
enum Command {
    Run(Box<run::Run>),
    Compare(Box<compare::Compare>),
    Predict(Box<predict::Predict>),
    Serve(Box<serve::Serve>),
    Inspect(inspect::Inspect),
    Undo(undo::Undo),
    Adapt(Box<adapt::Adapt>),
    Detect(Box<detect::Detect>),
    Generate(generate::Generate),
    Models(models::Models),
    Completions(completions::Completions),
}

/// Runs a command line, whose first word is the program's name.
///
/// It acts as the whole program: it prints, takes over the signals, and exits the process on `--help` or a bad flag.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    execute(Vec::from_iter(arguments))
}

/// It is not generic, so that it is compiled here and not in each program.
fn execute(arguments: Vec<OsString>) -> ExitCode {
    exit::conclude(match Command::parse_from(arguments) {
        Command::Run(command) => command.execute(),
        Command::Compare(command) => command.execute(),
        Command::Predict(command) => command.execute(),
        Command::Serve(command) => command.execute(),
        Command::Inspect(command) => command.execute(),
        Command::Undo(command) => command.execute(),
        Command::Detect(command) => command.execute(),
        Command::Adapt(command) => command.execute(),
        Command::Generate(command) => command.execute(),
        Command::Models(command) => command.execute(),
        Command::Completions(command) => command.execute(Command::command()),
    })
}
