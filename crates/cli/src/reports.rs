//! The `--report` and `--curve` flags, and the files that they write.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use atomic_write_file::AtomicWriteFile;
use clap::Args;
use driftlearn::report::{Block, Report, Table};
use driftlearn::sources::spreadsheet_safe;

use crate::exit::Usage;
use crate::standard::is_standard;

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub struct Reports {
    /// Write a page with charts of what happened, as one HTML file that works offline
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write the charts' series over time as CSV
    #[arg(long, value_name = "FILE")]
    curve: Option<PathBuf>,
}

impl Reports {
    pub fn are_wanted(&self) -> bool {
        self.paths().next().is_some()
    }

    pub fn wants_page(&self) -> bool {
        self.report.is_some()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.report.iter().chain(&self.curve).map(PathBuf::as_path)
    }

    /// Fails now, and not after a long run, on a file that cannot be written.
    pub fn check(&self) -> Result<()> {
        self.paths().try_for_each(check_writable)
    }

    /// The page starts with the command and the seed.
    pub fn write(
        &self,
        (title, seed): (String, u64),
        blocks: impl FnOnce() -> Vec<Block>,
        curve: impl FnOnce() -> Table,
    ) -> Result<()> {
        if let Some(path) = &self.report {
            let words = Vec::from_iter(
                std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()),
            );
            let command = shlex::try_join(words.iter().map(String::as_str))?;
            let mut report = Report::new(title);
            report.blocks = vec![
                Block::Code(format!("driftlearn {command}")),
                Block::Text(format!(
                    "Made by driftlearn {} with seed {seed}.",
                    env!("CARGO_PKG_VERSION")
                )),
            ];
            report.blocks.extend(blocks());
            write_file(path, report.to_html().as_bytes())?;
        }
        self.curve.as_ref().map_or(Ok(()), |path| write_table(path, &curve()))
    }
}

/// A device, a named pipe or a link must be written through, and not replaced.
fn is_special(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}

fn unwritable(path: &Path) -> String {
    format!("{}: cannot be written", path.display())
}

pub fn check_writable(path: &Path) -> Result<()> {
    if is_standard(path) || path.is_dir() {
        bail!(Usage(format!(
            "`{}` is no file; a report, a curve or a table needs one",
            path.display()
        )));
    }
    if is_special(path) {
        return Ok(());
    }
    AtomicWriteFile::open(path).and_then(AtomicWriteFile::discard).with_context(|| unwritable(path))
}

fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = if is_special(path) {
        File::create(path).and_then(|mut file| file.write_all(bytes))
    } else {
        AtomicWriteFile::open(path)
            .and_then(|mut file| file.write_all(bytes).and_then(|()| file.commit()))
    };
    written.with_context(|| unwritable(path))
}

pub fn write_table(path: &Path, table: &Table) -> Result<()> {
    let mut out = csv::Writer::from_writer(Vec::new());
    for row in [&table.header].into_iter().chain(&table.rows) {
        out.write_record(row.iter().map(|cell| spreadsheet_safe(cell).into_owned()))?;
    }
    write_file(path, &out.into_inner()?)
}
