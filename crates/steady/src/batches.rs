//! A row's terms in batches that are looked up together, with the terms of their pairs.

use crate::terms::{Kind, Term};

/// The most terms of a batch.
pub(crate) const BATCH: usize = 64;
/// Pairs are made of no more categories and ids than this.
const MOST_PAIRED: usize = 16;

/// Says by its number whether a pair of columns makes a term. With `None`, none does.
pub(crate) type Pairs<'a> = Option<&'a dyn Fn(u32) -> bool>;

/// Takes the terms of one row, and passes on each full batch.
pub(crate) struct Batches<'a> {
    visit: &'a mut dyn FnMut(&[Term]),
    batch: [Term; BATCH],
    len: usize,
    /// The keys of the first categories and ids.
    paired: [u32; MOST_PAIRED],
    paired_len: usize,
}

impl<'a> Batches<'a> {
    #[inline(always)]
    pub(crate) fn new(visit: &'a mut dyn FnMut(&[Term])) -> Self {
        Self { visit, batch: [Term::BLANK; BATCH], len: 0, paired: [0; MOST_PAIRED], paired_len: 0 }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, term: Term) {
        if matches!(term.kind, Kind::Category | Kind::Id) && self.paired_len < MOST_PAIRED {
            self.paired[self.paired_len] = term.key;
            self.paired_len += 1;
        }
        self.batch[self.len] = term;
        self.len += 1;
        if self.len == BATCH {
            (self.visit)(&self.batch);
            self.len = 0;
        }
    }

    /// Adds the chosen pairs, and passes on what is left.
    #[inline]
    pub(crate) fn finish(&mut self, pairs: Pairs<'_>) {
        if let Some(is_chosen) = pairs {
            let mut column = 0;
            for first in 0..self.paired_len {
                for second in 0..first {
                    if is_chosen(column) {
                        let keys = (self.paired[first], self.paired[second]);
                        self.add(Term { column, ..Term::new(Kind::Pair, keys, 1.0) });
                    }
                    column += 1;
                }
            }
        }
        (self.visit)(&self.batch[..self.len]);
    }
}
