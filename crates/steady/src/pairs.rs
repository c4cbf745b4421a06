//! The terms for pairs of a row's categories and ids.

use crate::terms::{Kind, Term};

/// Pairs are made of no more categories and ids than this.
const MOST_PAIRED: usize = 16;
/// A value makes pairs once it has come in so many rows, or in this share of them. Those of a rarer one would
/// fill the table, and learn next to nothing.
const COMMON_ROWS: f32 = 100.0;
const COMMON_SHARE: f32 = 0.005;

/// A count remembers about so many of the rows in which its term came.
const ROWS_COUNTED: u32 = 1000;

/// The keys of a row's first categories and ids. A rare one has none.
pub(crate) struct Pairs {
    keys: [Option<u32>; MOST_PAIRED],
    len: usize,
    rows: u32,
    least_count: f32,
}

impl Pairs {
    /// For the row that follows so many learned ones.
    #[inline]
    pub(crate) fn after(rows: u32) -> Self {
        Self { keys: [None; MOST_PAIRED], len: 0, rows, least_count: 0.0 }
    }

    /// Takes the row's terms in turn, each with the weight of the rows in which it has come.
    #[inline(always)]
    pub(crate) fn offer(&mut self, term: Term, count: f32) {
        match term.kind {
            // It comes first in every row, and so tells what a row weighs.
            Kind::Bias => {
                let mean_weight = count / self.rows.clamp(1, ROWS_COUNTED) as f32;
                let fewest_rows = COMMON_ROWS.min((COMMON_SHARE * self.rows as f32).floor());
                self.least_count = fewest_rows * mean_weight;
            }
            Kind::Category | Kind::Id if self.len < MOST_PAIRED => {
                self.keys[self.len] = (count >= self.least_count).then_some(term.key);
                self.len += 1;
            }
            _ => {}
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
    let columns_after = |rows, weight: f32| {
        let mut pairs = Pairs::after(rows);
        pairs.offer(Term::BLANK, 1000.0 * weight);
        for (column, count) in (0..).zip([500.0, 30.0, 110.0]) {
            pairs.offer(Term::new(Kind::Id, (column, 7), 1.0), count * weight);
        }
        let mut columns = Vec::new();
        pairs.for_each_term(|term| columns.push(term.column));
        columns
    };
    for weight in [0.01, 1.0, 50.0] {
        assert_eq!(columns_after(4000, weight), [0, 1, 2]);
        assert_eq!(columns_after(1_000_000, weight), [1]);
    }
}
