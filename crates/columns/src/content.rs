//! A hash of what a record holds, however its file was saved.

use crate::header::{Declared, Header};
use crate::record::{Cell, Key, Record};
use crate::text::{hash, number};

/// A longer whole number may be an id whose last digits a float would lose.
const MOST_DIGITS: usize = 15;

/// Hashes the records of one input. The format, the order and the letter case of the columns, empty
/// cells, and zeros at the end of a fraction make no difference. Checkpoints keep these hashes, so they
/// never change.
#[derive(Clone, Debug)]
pub struct ContentHasher {
    /// The hash of each field's name. A row index has none, because each export counts from 0 again.
    names: Vec<Option<u64>>,
}

impl ContentHasher {
    /// For an input with this header.
    pub fn new(header: &Header) -> Self {
        let names = header.fields.iter().map(|field| match field.declared {
            Declared::Unusable(_) => None,
            _ => Some(hash::lower_case(&field.name)),
        });
        Self { names: names.collect() }
    }

    /// The hash of one record.
    #[inline]
    pub fn hash(&self, record: &impl Record) -> u64 {
        let mut sum: u64 = 0;
        for (key, cell) in record.cells() {
            let name = match key {
                Key::Position(position) => self.names.get(position).copied().flatten(),
                Key::Name(name) => Some(hash::lower_case(name)),
                Key::Label => Some(0),
                Key::Id => Some(1),
            };
            if let Some((name, value)) = name.zip(hash_of(cell)) {
                sum = sum.wrapping_add(hash::combine(name, value));
            }
        }
        sum
    }
}

#[inline]
fn hash_of(cell: Cell<'_>) -> Option<u64> {
    match cell {
        Cell::Missing | Cell::Text([]) => None,
        Cell::Number(number) => Some(number.to_bits()),
        Cell::Class(class) => Some(class as u64),
        Cell::Text(bytes) => {
            let is_exact = |_: &f64| bytes.len() <= MOST_DIGITS || bytes.contains(&b'.');
            let number = number::plain(bytes).filter(|number| number.is_finite());
            Some(number.filter(is_exact).map_or_else(|| hash::of_bytes(bytes), f64::to_bits))
        }
    }
}

#[test]
fn only_the_values_and_their_columns_count() {
    let hasher = ContentHasher::new(&Header::keyed(""));
    let hash = hasher.hash(&[("id", "9007199254740993"), ("x", "1.50"), ("y", "a")]);
    let resaved = [("Y", "a"), ("note", ""), ("X", "1.5"), ("ID", "9007199254740993")];
    assert_eq!(hasher.hash(&resaved), hash);
    assert_ne!(hasher.hash(&[("id", "9007199254740992"), ("x", "1.5"), ("y", "a")]), hash);
    assert_ne!(hasher.hash(&[("id", "9007199254740993"), ("y", "1.5"), ("x", "a")]), hash);
    assert_eq!(hash, 7_691_464_611_749_409_861, "the hash is pinned");
}
