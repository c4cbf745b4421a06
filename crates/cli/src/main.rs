//! The `driftlearn` command.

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

fn main() -> ExitCode {
    exit::conclude(match Command::parse() {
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
