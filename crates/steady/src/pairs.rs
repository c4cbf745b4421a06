//! The terms for pairs of a row's categories and ids.

use crate::terms::{Kind, Term};

/// Pairs are made of no more categories and ids than this.
const MOST_PAIRED: usize = 16;
/// A value makes pairs once it has come in so many rows, or in this share of them. Those of a rarer one would
/// fill the table, and learn next to nothing.
const COMMON_ROWS: f32 = 100.0;
const COMMON_SHARE: f32 = 0.005;

/// The keys of a row's first categories and ids. A rare one has none.
pub(crate) struct Pairs {
    keys: [Option<u32>; MOST_PAIRED],
    len: usize,
    fewest_rows: f32,
}

impl Pairs {
    /// For the row that follows so many.
    #[inline]
    pub(crate) fn after(rows: u32) -> Self {
        let fewest_rows = COMMON_ROWS.min((COMMON_SHARE * rows as f32).floor());
        Self { keys: [None; MOST_PAIRED], len: 0, fewest_rows }
    }

    /// Takes any term of the row, which has come in so many `rows` before.
    #[inline(always)]
    pub(crate) fn offer(&mut self, term: Term, rows: impl FnOnce() -> f32) {
        if matches!(term.kind, Kind::Category | Kind::Id) && self.len < MOST_PAIRED {
            self.keys[self.len] = (rows() >= self.fewest_rows).then_some(term.key);
            self.len += 1;
        }
    }

    /// Visits their terms. A term's column is the number of its pair of columns.
    #[inline(always)]
    pub(crate) fn for_each_term(&self, mut visit: impl FnMut(Term)) {
        let mut column = 0;
        for (place, &first) in self.keys[..self.len].iter().enumerate() {
            for &second in &self.keys[..place] {
                if let Some(keys) = first.zip(second) {
                    visit(Term { column, ..Term::new(Kind::Pair, keys, 1.0) });
                }
                column += 1;
            }
        }
    }
}

#[test]
fn a_rare_value_makes_no_pairs_and_leaves_the_others_their_numbers() {
    let columns_after = |rows| {
        let mut pairs = Pairs::after(rows);
        for (column, count) in (0..).zip([500.0, 20.0, 100.0]) {
            pairs.offer(Term::new(Kind::Id, (column, 7), 1.0), || count);
        }
        let mut columns = Vec::new();
        pairs.for_each_term(|term| columns.push(term.column));
        columns
    };
    assert_eq!(columns_after(4000), [0, 1, 2]);
    assert_eq!(columns_after(1_000_000), [1]);
}
