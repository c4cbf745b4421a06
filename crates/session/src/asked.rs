//! How stale the newest label is for rows that are asked about one by one, and learned apart from that.
//!
//! Such rows have no ids, so a label finds its row by the row's values.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use columns::{Cell, Key, Record};
use foldhash::HashMap;
use foldhash::quality::FixedState;

/// Beyond this many rows, one age is as good as another.
const MOST_ROWS: usize = 8192;

/// The latest rows that were asked about, numbered from 0. It is never stored, and bears on no learning.
#[derive(Clone, Debug, Default)]
pub(crate) struct Asked {
    hashes: VecDeque<u64>,
    /// The number of the latest row with each of those hashes.
    latest: HashMap<u64, u64>,
    count: u64,
    /// The count when a label last came.
    count_at_label: u64,
    /// The rows up to the newest labelled one.
    labelled: u64,
}

/// Tells rows apart by their cells, in whatever order. Their features would not do: those change as the
/// columns learn of new categories. The cell called `label` does not count.
fn hash_of(record: &impl Record, label: &str) -> u64 {
    let state = FixedState::default();
    let hashes = record.cells().map(|(key, cell)| {
        let column = match key {
            Key::Name(name) if name != label => state.hash_one(name),
            Key::Position(position) => position as u64,
            _ => return 0,
        };
        match cell {
            Cell::Text(text) => state.hash_one((column, text)),
            Cell::Number(number) => state.hash_one((column, number.to_bits())),
            _ => 0,
        }
    });
    hashes.fold(0, u64::wrapping_add)
}

impl Asked {
    /// Gives the rows between the newest labelled one and this. To ask again before any label counts once.
    pub(crate) fn ask(&mut self, row: &impl Record, label: &str) -> u64 {
        let hash = hash_of(row, label);
        let again =
            self.latest.get(&hash).filter(|&&number| number >= self.count_at_label).copied();
        again.unwrap_or_else(|| self.add(hash)) - self.labelled
    }

    fn add(&mut self, hash: u64) -> u64 {
        if self.hashes.len() == MOST_ROWS
            && let Some(oldest) = self.hashes.pop_front()
            && self.latest.get(&oldest) == Some(&(self.count - MOST_ROWS as u64))
        {
            self.latest.remove(&oldest);
        }
        self.hashes.push_back(hash);
        self.latest.insert(hash, self.count);
        self.count += 1;
        self.count - 1
    }

    /// Takes a labelled row. Of several that are alike, it is the first that lacks its label. One that was
    /// never asked about is the newest of all.
    #[inline]
    pub(crate) fn hear_label(&mut self, row: &impl Record, label: &str) {
        self.count_at_label = self.count;
        if self.labelled == self.count {
            return;
        }
        let hash = hash_of(row, label);
        let first_kept = self.count - self.hashes.len() as u64;
        match self.latest.get(&hash) {
            Some(&latest) if latest >= self.labelled => {
                let first = self.labelled.max(first_kept);
                let mut unlabelled = self.hashes.range((first - first_kept) as usize..);
                self.labelled =
                    first + 1 + unlabelled.position(|&own| own == hash).unwrap_or(0) as u64;
            }
            Some(_) => {}
            // It may be one of those that are no longer kept.
            None if self.labelled < first_kept => self.labelled += 1,
            None => self.labelled = self.count,
        }
    }

    /// Starts anew, as when rows come that have their place in the stream.
    #[inline]
    pub(crate) fn forget(&mut self) {
        self.count_at_label = self.count;
        self.labelled = self.count;
    }
}

#[test]
fn a_label_finds_its_row_however_late_it_is() {
    struct Numbered(u64);

    impl Record for Numbered {
        fn line(&self) -> u64 {
            0
        }

        fn cells(&self) -> impl Iterator<Item = (Key<'_>, Cell<'_>)> {
            [(Key::Name("x"), Cell::Number(self.0 as f64))].into_iter()
        }
    }

    for delay in [0, 500, 9000] {
        let mut asked = Asked::default();
        for number in 0..20_000 {
            let gaps = [(); 2].map(|()| asked.ask(&Numbered(number), "y"));
            assert_eq!(gaps, [number.min(delay); 2]);
            if let Some(then) = number.checked_sub(delay) {
                asked.hear_label(&Numbered(then), "y");
            }
        }
    }
    let mut asked = Asked::default();
    (0..10).for_each(|number| _ = asked.ask(&Numbered(number), "y"));
    asked.hear_label(&Numbered(77), "y");
    assert_eq!(asked.ask(&Numbered(3), "y"), 0);
}
