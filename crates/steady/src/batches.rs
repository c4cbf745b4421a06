//! Terms in batches that are looked up together.

use crate::terms::Term;

/// The most terms of a batch.
pub(crate) const BATCH: usize = 64;

/// Takes terms, and passes on each full batch.
pub(crate) struct Batches<'a> {
    visit: &'a mut dyn FnMut(&[Term]),
    batch: [Term; BATCH],
    len: usize,
}

impl<'a> Batches<'a> {
    #[inline(always)]
    pub(crate) fn new(visit: &'a mut dyn FnMut(&[Term])) -> Self {
        Self { visit, batch: [Term::BLANK; BATCH], len: 0 }
    }

    #[inline(always)]
    pub(crate) fn add_if(&mut self, term: Term, is_chosen: bool) {
        // It is written in any case, because a branch would often be mispredicted.
        self.batch[self.len] = term;
        self.len += usize::from(is_chosen);
        if self.len == BATCH {
            self.pass_on();
        }
    }

    /// Passes on the terms that it has, if any.
    #[inline]
    pub(crate) fn pass_on(&mut self) {
        if self.len > 0 {
            (self.visit)(&self.batch[..std::mem::take(&mut self.len)]);
        }
    }
}
