//! What a suite has shown, and the files made from it.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use atomic_write_file::AtomicWriteFile;
use driftlearn::report::{Block, Report, Table};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Transcript {
    pub report: Report,
    pub checked: usize,
    pub misses: Vec<String>,
    /// The data sets that were not there.
    pub lacking: Vec<String>,
    /// The checks and the misses before the current table.
    #[serde(skip)]
    judged: [usize; 2],
}

impl Transcript {
    /// Keeps a block, and prints it as Markdown.
    pub fn add(&mut self, block: Block) -> io::Result<()> {
        block.to_markdown().map_or(Ok(()), |text| writeln!(io::stdout(), "{text}\n"))?;
        self.report.blocks.push(block);
        Ok(())
    }

    /// A table, with the verdict on the figures that were checked since the last.
    pub fn show(&mut self, title: &str, table: Table) -> io::Result<()> {
        let now = [self.checked, self.misses.len()];
        let before = std::mem::replace(&mut self.judged, now);
        let verdict = verdict(now[0] - before[0], now[1] - before[1]);
        [
            Block::Heading(title.into()),
            Block::Table(table),
            Block::Text(format!("Verdict: {verdict}.")),
        ]
        .into_iter()
        .try_for_each(|block| self.add(block))
    }

    pub fn write_json(&self, path: &Path) -> Result<()> {
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(&serde_json::to_vec_pretty(self)?)?;
        Ok(file.commit()?)
    }

    pub fn write_markdown(&self, folder: &Path, name: &str) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let driftlearn::report::Markdown { text, pictures, .. } = self.report.to_markdown(name);
        let mut files = pictures.into_iter().chain([(format!("{name}.md"), text)]);
        files.try_for_each(|(name, text)| fs::write(folder.join(name), text))
    }

    pub fn write_all(&self, folder: &Path, name: &str) -> Result<()> {
        self.write_markdown(folder, name)?;
        fs::write(folder.join(format!("{name}.html")), self.report.to_html())?;
        self.write_json(&folder.join(format!("{name}.json")))
    }
}

pub fn verdict(checked: usize, missed: usize) -> String {
    match (checked, missed) {
        (0, _) => "no figure has a target".into(),
        (_, 0) => format!("all {checked} checked figure(s) are within tolerance"),
        _ => format!("{missed} of {checked} checked figure(s) are outside tolerance, marked !"),
    }
}
