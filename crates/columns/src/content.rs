//! A hash of what a record holds, however its file was saved.

use foldhash::HashSet;

use crate::column::Origin;
use crate::header::{Declared, Header};
use crate::label::truth_of;
use crate::layout::Layout;
use crate::record::{Cell, Key, Record};
use crate::text::{hash, number};

/// A longer whole number may be an id whose last digits a float would lose.
const MOST_DIGITS: usize = 15;

/// Hashes the records of one input. The format, the order and case of the columns, empty cells,
/// `True` for `1`, and zeros at the end of a fraction make no difference. Checkpoints keep these hashes,
/// so they never change.
#[derive(Clone, Debug)]
pub struct ContentHasher {
    /// The hash of each field's name. A row index has none, because each export counts from 0 again.
    names: Vec<Option<u64>>,
    ignored_names: HashSet<u64>,
}

impl ContentHasher {
    /// For an input with this header.
    pub fn new(header: &Header) -> Self {
        let names = header.fields.iter().map(|field| match field.declared {
            Declared::Unusable(_) => None,
            _ => Some(hash::lower_case(&field.name)),
        });
        Self { names: names.collect(), ignored_names: HashSet::default() }
    }

    /// The same, knowing which columns this layout leaves out, or is told to `ignore`.
    pub fn beside(header: &Header, layout: &Layout, ignore: &[String]) -> Self {
        let stored = layout.columns.iter().filter(|column| column.origin == Origin::Ignored);
        let given = ignore.iter().map(|name| match header.find(name) {
            Ok(Some(position)) => &header.fields[position].name,
            _ => name,
        });
        let names = stored.map(|column| &column.name).chain(given);
        Self {
            ignored_names: names.map(|name| hash::lower_case(name)).collect(),
            ..Self::new(header)
        }
    }

    /// The hash of one record.
    #[inline]
    pub fn hash(&self, record: &impl Record) -> u64 {
        self.hashes(record).0
    }

    /// That, and the hash of its cells that are not ignored.
    #[inline]
    pub fn hashes(&self, record: &impl Record) -> (u64, u64) {
        let mut all: u64 = 0;
        let mut used: u64 = 0;
        for (key, cell) in record.cells() {
            let name = match key {
                Key::Position(position) => self.names.get(position).copied().flatten(),
                Key::Name(name) => Some(hash::lower_case(name)),
                Key::Label => Some(0),
                Key::Id => Some(1),
            };
            let Some((name, value)) = name.zip(hash_of(cell)) else { continue };
            let hash = hash::combine(name, value);
            all = all.wrapping_add(hash);
            if !self.ignored_names.contains(&name) {
                used = used.wrapping_add(hash);
            }
        }
        (all, used)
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
            if let Some(number) = number.filter(is_exact) {
                return Some(number.to_bits());
            }
            let text = String::from_utf8_lossy(bytes);
            Some(truth_of(&text).map_or_else(|| hash::exact(&text), f64::to_bits))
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
    assert_eq!(hasher.hash(&[("y", "True")]), hasher.hash(&[("y", "1")]));
    assert_eq!(hash, 7_691_464_611_749_409_861, "the hash is pinned");
}
