//! The repository's own tasks, run as `cargo xtask`.

mod bench;
mod data;
mod programs;
mod python;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

/// Fetches data sets, runs the benchmarks, and tests the Python package.
#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Task {
    Fetch(data::Fetch),
    Bench(bench::Command),
    Python(python::Python),
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// Among what Cargo builds, where all that is fetched or measured goes too.
fn in_target(path: &str) -> PathBuf {
    let chosen = std::env::var_os("CARGO_TARGET_DIR").and_then(|to| std::path::absolute(to).ok());
    chosen.unwrap_or_else(|| in_repository("target")).join(path)
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Fetch(task) => task.execute(),
        Task::Bench(task) => task.execute(),
        Task::Python(task) => task.execute(),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
