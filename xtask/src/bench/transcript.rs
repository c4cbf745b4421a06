//! What a suite has shown, and the files made from it.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use atomic_write_file::AtomicWriteFile;
use driftlearn::report::{Block, Report, Table};
use serde::{Deserialize, Serialize};

use super::targets::{Target, paragraphs};

#[derive(Default, Serialize, Deserialize)]
pub struct Transcript {
    pub report: Report,
    pub targets: Vec<Target>,
    /// The data sets that were not there.
    pub lacking: Vec<String>,
    /// The targets before the current table.
    #[serde(skip)]
    shown: usize,
}

impl Transcript {
    /// Keeps a block, and prints it as Markdown.
    pub fn add(&mut self, block: Block) -> io::Result<()> {
        block.to_markdown().map_or(Ok(()), |text| writeln!(io::stdout(), "{text}\n"))?;
        self.report.blocks.push(block);
        Ok(())
    }

    /// A table, with the targets that were checked since the last.
    pub fn show(&mut self, title: &str, table: Table) -> io::Result<()> {
        let verdicts = paragraphs(&self.targets[self.shown..]);
        self.shown = self.targets.len();
        let blocks = [Block::Heading(title.into()), Block::Table(table)].into_iter();
        blocks.chain(verdicts.into_iter().map(Block::Text)).try_for_each(|block| self.add(block))
    }

    /// The claims of the targets that were missed.
    pub fn misses(&self) -> Vec<&str> {
        let missed = self.targets.iter().filter(|target| !target.is_met);
        missed.map(|target| target.claim.as_str()).collect()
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
