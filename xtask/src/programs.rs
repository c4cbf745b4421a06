//! Running other programs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::{in_repository, in_target};

/// What the program printed. Its messages are shown only if it fails.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let name = command.get_program().to_string_lossy().into_owned();
    let ended = command.stdin(Stdio::null()).output().context(format!("cannot start {name}"))?;
    ensure!(ended.status.success(), "{name} failed:\n{}", String::from_utf8_lossy(&ended.stderr));
    Ok(ended.stdout)
}

/// Runs the program in full view.
pub fn shown(command: &mut Command) -> Result<()> {
    let name = command.get_program().to_string_lossy().into_owned();
    let status = command.status().context(format!("cannot start {name}"))?;
    ensure!(status.success(), "{name} ended with {status}");
    Ok(())
}

/// A figure of a running process's memory in MB, such as `VmRSS` or its peak `VmHWM`. Only Linux tells.
pub fn megabytes(process: &Child, figure: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{}/status", process.id())).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(figure)?.strip_prefix(':'))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<f64>().ok()? * 1024.0 / 1e6)
}

/// Builds the `driftlearn` command for release, and gives its path.
pub fn built_command() -> Result<PathBuf> {
    eprintln!("Building the driftlearn command.");
    let target = in_target("");
    let build = ["build", "--release", "--bin", "driftlearn", "--target-dir"];
    output(Command::new(env!("CARGO")).args(build).arg(&target).current_dir(in_repository("")))?;
    Ok(target.join("release/driftlearn").with_extension(std::env::consts::EXE_EXTENSION))
}

/// A Python environment of our own.
pub struct Venv(PathBuf);

impl Venv {
    /// Makes it and installs the requirements, unless these very ones are there.
    pub fn prepare(folder: PathBuf, requirements: &Path) -> Result<Self> {
        let wanted = fs::read(requirements)?;
        let installed = folder.join("requirements.txt");
        let venv = Self(folder);
        if fs::read(&installed).ok().as_ref() != Some(&wanted) {
            eprintln!("Installing Python packages in {}.", venv.0.display());
            let python = if cfg!(windows) { "python" } else { "python3" };
            output(Command::new(python).args(["-m", "venv"]).arg(&venv.0))
                .and_then(|_| output(venv.module("pip").args(["install", "-r"]).arg(requirements)))
                .context("this needs Python 3.11 or later")?;
            fs::write(installed, wanted)?;
        }
        Ok(venv)
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.0.join(if cfg!(windows) { "Scripts" } else { "bin" }).join(name)
    }

    /// Its interpreter, with NumPy on one thread.
    pub fn python(&self) -> Command {
        let mut python = Command::new(self.program("python"));
        python.envs([("OMP_NUM_THREADS", "1"), ("OPENBLAS_NUM_THREADS", "1")]);
        python
    }

    pub fn module(&self, name: &str) -> Command {
        let mut python = self.python();
        python.args(["-m", name]);
        python
    }
}
