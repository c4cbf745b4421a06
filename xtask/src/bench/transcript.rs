//! What a suite has shown, and the files made from it.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use atomic_write_file::AtomicWriteFile;
use driftlearn::report::{Block, Report, Table};
use serde::{Deserialize, Serialize};

use super::targets::{Target, mark, paragraphs};

#[derive(Default, Serialize, Deserialize)]
pub struct Transcript {
    pub report: Report,
    /// The same for the manual, without the targets.
    pub page: Report,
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
        self.page.blocks.push(without_marks(block.clone()));
        self.add_to_report(block)
    }

    /// The same for one that speaks of targets, which the manual's page leaves out.
    pub fn add_to_report(&mut self, block: Block) -> io::Result<()> {
        block.to_markdown().map_or(Ok(()), |text| writeln!(io::stdout(), "{text}\n"))?;
        self.report.blocks.push(block);
        Ok(())
    }

    /// A table, with the targets that were checked since the last.
    pub fn show(&mut self, title: &str, table: Table) -> io::Result<()> {
        let verdicts = paragraphs(&self.targets[self.shown..]);
        self.shown = self.targets.len();
        self.add(Block::Heading(title.into()))?;
        self.add(Block::Table(table))?;
        verdicts.into_iter().try_for_each(|verdict| self.add_to_report(Block::Text(verdict)))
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

    pub fn write_all(&self, folder: &Path, name: &str) -> Result<()> {
        write_markdown(&self.report, folder, name)?;
        fs::write(folder.join(format!("{name}.html")), self.report.to_html())?;
        self.write_json(&folder.join(format!("{name}.json")))
    }
}

fn without_marks(mut block: Block) -> Block {
    if let Block::Table(table) = &mut block {
        for cell in table.rows.iter_mut().flatten() {
            *cell = cell.replace(mark(false), "");
        }
    }
    block
}

pub fn write_markdown(report: &Report, folder: &Path, name: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let driftlearn::report::Markdown { text, pictures, .. } = report.to_markdown(name);
    let mut files = pictures.into_iter().chain([(format!("{name}.md"), text)]);
    files.try_for_each(|(name, text)| fs::write(folder.join(name), text))
}

#[test]
fn the_manuals_page_has_the_figures_and_nothing_of_the_targets() {
    let mut transcript = Transcript::default();
    let claim = "twice as fast".into();
    transcript.targets.push(Target { origin: super::targets::Origin::Own, claim, is_met: false });
    let row = vec!["ours".into(), format!("1.7{}", mark(false))];
    transcript.show("Speed", Table::new(&["model", "ratio"], vec![row])).unwrap();
    let [report, page] = [&transcript.report, &transcript.page].map(|one| one.to_markdown("").text);
    assert!(report.contains("1.7 !") && report.contains("twice as fast"));
    assert!(page.contains("1.7") && !page.contains('!') && !page.contains("twice"));
}
