//! The folder of fetched sets.

use std::io::BufWriter;
use std::path::PathBuf;

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use driftlearn::sources::Reader;
use driftlearn::stream::{Batch, Table};

use super::catalogue::{Dataset, find};
use super::convert::convert;
use crate::in_target;

pub struct Cache(pub PathBuf);

impl Default for Cache {
    fn default() -> Self {
        Self(in_target("datasets"))
    }
}

impl Cache {
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.csv"))
    }

    pub fn has(&self, name: &str) -> bool {
        self.path(name).is_file()
    }

    /// The CSV appears whole or not at all.
    pub fn store(&self, dataset: &Dataset, files: &[Vec<u8>]) -> Result<u64> {
        std::fs::create_dir_all(&self.0)
            .with_context(|| format!("cannot create {}", self.0.display()))?;
        let mut file = AtomicWriteFile::open(self.path(&dataset.name))?;
        let rows = convert(dataset, files, BufWriter::new(&mut file))?;
        file.commit()?;
        Ok(rows)
    }

    /// At most `limit` rows of a cached set. Classes are numbered in the order of their names, as in
    /// the papers' programs, which matters where a tie goes to the lowest.
    pub fn load(&self, name: &str, limit: usize) -> Result<Table> {
        let reader = Reader::open(self.path(name), &find(name)?.cached_options())?;
        let Table { mut schema, batch: as_read, .. } = Table::collect(reader, limit)?;
        let by_appearance = schema.classes.clone();
        schema.classes.sort();
        let mut batch = Batch::with_capacity(schema.width(), as_read.len());
        for (x, class) in as_read.iter() {
            batch.push(
                x,
                class.and_then(|class| schema.classes.binary_search(&by_appearance[class]).ok()),
            )?;
        }
        Ok(Table::new(schema, batch))
    }
}
