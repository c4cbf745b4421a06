//! The buffer of a model that learns a chunk of rows at a time.

use crate::{Batch, ClassCounts, Result, check_class, check_state, check_values};

crate::stored! {
    /// Collects rows into chunks of a fixed size, so that how the caller slices them does
    /// not matter. It also counts the classes, by which the model answers until its first chunk.
    #[derive(Clone, Debug)]
    pub struct Chunker {
        size: usize,
        rows: Batch,
        counts: ClassCounts,
    }
}

impl Chunker {
    /// An empty buffer, which takes [`Batch::bytes_for`] its size. A size of 0 counts as 1.
    pub fn new(width: usize, size: usize) -> Self {
        let size = size.max(1);
        Self { size, rows: Batch::with_capacity(width, size), counts: ClassCounts::default() }
    }

    /// The number of values in a row.
    pub fn width(&self) -> usize {
        self.rows.rows().width()
    }

    /// The rows that the current chunk still lacks.
    pub fn room(&self) -> usize {
        self.size - self.rows.len()
    }

    /// The classes of all rows so far, in this chunk and before it.
    pub fn counts(&self) -> &ClassCounts {
        &self.counts
    }

    /// Refuses loaded state whose waiting rows the model would not have taken.
    pub fn check_waiting(&self, check: impl FnMut(&[f64]) -> Result<()>) -> Result<()> {
        self.rows.rows().iter().try_for_each(check)
    }

    /// Adds a checked row. If that fills the chunk, `learn` gets it and the buffer starts again.
    ///
    /// Fails on a wrong width. If `learn` fails, the chunk is lost and its classes stay counted.
    #[inline]
    pub fn push(
        &mut self,
        x: &[f64],
        class: usize,
        learn: impl FnOnce(&Batch) -> Result<()>,
    ) -> Result<()> {
        self.rows.push(x, class)?;
        self.counts.add(class, 1.0);
        if self.room() > 0 {
            return Ok(());
        }
        let learned = learn(&self.rows);
        self.rows.clear();
        learned
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.rows.heap_bytes() + self.counts.heap_bytes()
    }

    fn restore(&mut self) -> Result<()> {
        self.rows
            .iter()
            .try_for_each(|(x, class)| check_values(x, x.len()).and(check_class(class)))?;
        let known = self.rows.labels().iter().all(|&class| class < self.counts.n_classes());
        check_state(known && self.rows.len() < self.size, "a chunk of rows is impossible")?;
        self.rows.try_reserve_total(self.size)
    }
}
