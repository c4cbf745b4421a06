//! `cargo xtask python`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::programs::{Venv, built_command, output, shown};
use crate::{in_repository, in_target};

/// Lint, build and test the Python package in target/python; needs Python 3.11 and Java 17
#[derive(clap::Args)]
pub struct Python {
    /// Compare with this driftlearn command, and not a fresh release build
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// Test this build of the extension, and not a wheel
    #[arg(long, value_name = "PATH")]
    extension: Option<PathBuf>,
    /// Arguments for pytest, such as `-k "not spark"`
    #[arg(last = true)]
    pytest: Vec<String>,
}

impl Python {
    pub fn execute(self) -> Result<()> {
        let venv = environment()?;
        let package = in_repository("crates/python");
        let run = |tool: &str, arguments: &str| {
            let mut command = venv.module(tool);
            command.env("MYPY_CACHE_DIR", in_target("python/mypy"));
            shown(command.args(arguments.split(' ')).current_dir(in_repository("")))
                .context(format!("{tool} found faults"))
        };
        run("ruff", "check --no-cache")?;
        run("ruff", "format --no-cache --check crates/python xtask/peers")?;
        let sources = "crates/python/python crates/python/examples xtask/peers";
        run("mypy", &format!("--config-file crates/python/pyproject.toml {sources}"))?;

        let binary = self.binary.map_or_else(built_command, |path| Ok(path.canonicalize()?))?;
        let mut pytest = venv.module("pytest");
        match &self.extension {
            Some(extension) => _ = pytest.env("PYTHONPATH", assemble_package(extension)?),
            None => install_wheel(&venv, "quick")?,
        }
        pytest.args(["-p", "no:cacheprovider"]).args(self.pytest).env("DRIFTLEARN_BINARY", binary);
        shown(pytest.current_dir(package)).context("the tests failed")
    }
}

pub fn environment() -> Result<Venv> {
    let requirements = in_repository("crates/python/requirements-dev.txt");
    Venv::prepare(in_target("python/venv"), &requirements)
}

/// Builds the wheel with a Cargo profile, and puts it in place of any other.
pub fn install_wheel(venv: &Venv, profile: &str) -> Result<()> {
    let wheels = in_target("python/wheels");
    if wheels.exists() {
        fs::remove_dir_all(&wheels)?;
    }
    let mut build = Command::new(venv.program("maturin"));
    build.args(["build", "--profile", profile, "--out"]).arg(&wheels);
    shown(build.current_dir(in_repository("crates/python")))?;
    let wheel = fs::read_dir(wheels)?.next().context("maturin gave no wheel")??.path();
    output(venv.module("pip").args(["install", "--no-deps", "--force-reinstall"]).arg(wheel))?;
    Ok(())
}

/// Puts the package's source and its extension together, and gives the folder from which it can be imported.
fn assemble_package(extension: &Path) -> Result<PathBuf> {
    let folder = in_target("python/assembled");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    let package = folder.join("driftlearn");
    fs::create_dir_all(&package)?;
    for file in fs::read_dir(in_repository("crates/python/python/driftlearn"))? {
        let file = file?;
        if file.file_type()?.is_file() {
            fs::copy(file.path(), package.join(file.file_name()))?;
        }
    }
    fs::copy(extension, package.join("_core.abi3.so"))?;
    Ok(folder)
}
