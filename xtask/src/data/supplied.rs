//! Sets that the user gives with `--data`.

use std::path::Path;

use anyhow::Result;
use driftlearn::sources::{ReadOptions, Reader};
use driftlearn::stream::Table;

/// These are published with the label in their first column.
const LABEL_FIRST: [&str; 2] = ["susy", "hepmass"];

/// At most `limit` rows of a file in any format that the command reads, with the label last.
pub fn load_supplied(name: &str, path: &Path, limit: usize) -> Result<Table> {
    let mut published = ReadOptions::default();
    published.target = Some("#1".into());
    let reader = LABEL_FIRST.contains(&name).then(|| Reader::open(path, &published).ok()).flatten();
    Ok(Table::collect(
        reader.map_or_else(|| Reader::open(path, &ReadOptions::default()), Ok)?,
        limit,
    )?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn susy_may_have_its_label_at_either_end() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for label_first in [true, false] {
            let line = |row: u32| {
                let label = format!("{}.000e+00", row % 2);
                let value = format!("{row}.5");
                if label_first {
                    format!("{label},{value}\n")
                } else {
                    format!("{value},{label}\n")
                }
            };
            std::fs::write(&file, String::from_iter((0..300).map(line))).unwrap();
            let table = load_supplied("susy", file.path(), 100).unwrap();
            assert_eq!(
                (table.batch.len(), table.batch.rows().row(3), table.schema.classes.len()),
                (100, &[3.5][..], 2)
            );
        }
    }
}
