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
