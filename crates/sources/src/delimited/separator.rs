//! Finding the character between a file's cells.

use std::collections::BTreeMap;

/// Of two that divide the rows equally well, the earlier wins: a file with semicolons has decimal commas.
const USUAL: [u8; 4] = *b"\t;,|";

/// The one that divides the most rows into the same number of cells. A live input has only its last
/// line to go by.
pub(super) fn find(start: &[u8], is_live: bool) -> u8 {
    if !start.iter().any(|byte| USUAL.contains(byte)) {
        return b' ';
    }
    let last_line = start.trim_ascii_end().rsplit(|byte| b"\r\n".contains(byte)).next();
    let text = last_line.filter(|_| is_live).unwrap_or(start);
    let scored = USUAL.into_iter().rev().map(|separator| (rows_alike(text, separator), separator));
    match scored.max_by_key(|&(rows, _)| rows) {
        // Sentences have spaces too, so those must do far better.
        Some((rows, _)) if !is_live && rows_alike(text, b' ') > 2 * rows + 2 => b' ',
        Some((1.., separator)) => separator,
        _ => b',',
    }
}

/// The most rows that have one number of cells, above 1.
fn rows_alike(text: &[u8], separator: u8) -> usize {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text);
    let mut rows_by_width = BTreeMap::new();
    for record in reader.into_byte_records().flatten() {
        let cells = record.iter().filter(|cell| separator != b' ' || !cell.is_empty());
        *rows_by_width.entry(cells.count()).or_insert(0) += 1;
    }
    rows_by_width.split_off(&2).into_values().max().unwrap_or(0)
}
