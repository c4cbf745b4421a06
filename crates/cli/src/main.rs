//! The `driftlearn` command.

fn main() -> std::process::ExitCode {
    driftlearn_cli::run(std::env::args_os())
}
