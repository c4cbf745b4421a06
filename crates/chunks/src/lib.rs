//! The buffer of a model that learns a chunk of rows at a time.
//!
//! ```
//! let mut chunker: chunks::Chunker = chunks::Chunker::new(1, 4);
//! let mut sizes = Vec::new();
//! for row in 0..10 {
//!     chunker.push(&[f64::from(row)], 0, |chunk| {
//!         sizes.push(chunk.len());
//!         Ok(())
//!     })?;
//! }
//! assert_eq!((sizes, chunker.room()), (vec![4, 4], 2));
//! # Ok::<(), chunks::stream::Error>(())
//! ```

/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;
use stream::{Batch, Classification, Prior, Result, Task, check_state, check_values};

/// Growing chunks start from at least so many rows.
const FEWEST_ROWS: usize = 6;

stream::stored! {
    /// Collects rows into chunks of a fixed size, so that how the caller slices them does
    /// not matter. It also sums up the labels, by which the model answers until its first chunk.
    #[derive(Clone, Debug)]
    #[serde(bound = "")]
    pub struct Chunker<T: Task = Classification> {
        size: usize,
        rows: Batch<T::Target>,
        counts: T::Prior,
        /// The sizes of the short chunks that are still to come, the next one last.
        #[serde(default)]
        short_sizes: Vec<usize>,
    }
}

impl<T: Task> Chunker<T> {
    /// An empty buffer, which takes [`Batch::bytes_for`] its size. A size of 0 counts as 1.
    pub fn new(width: usize, size: usize) -> Self {
        let size = size.max(1);
        let rows = Batch::with_capacity(width, size);
        Self { size, rows, counts: T::Prior::default(), short_sizes: Vec::new() }
    }

    /// The same, but the chunks start from a few rows and double after every `steps` of them, so that a
    /// model has something to say early. If `steps` is a power of two, none runs past a multiple of `size`.
    pub fn growing(width: usize, size: usize, steps: usize) -> Self {
        let mut chunker = Self::new(width, size);
        let steps = steps.clamp(1, 64);
        let mut end = chunker.size.saturating_mul(steps);
        while end > 0 {
            let start = if end / 2 >= steps * FEWEST_ROWS { end / 2 } else { 0 };
            let edge = |step: usize| (end - start) * step / steps;
            chunker.short_sizes.extend((0..steps).rev().map(|step| edge(step + 1) - edge(step)));
            end = start;
        }
        chunker
    }

    fn current_size(&self) -> usize {
        self.short_sizes.last().copied().unwrap_or(self.size)
    }

    /// The number of values in a row.
    pub fn width(&self) -> usize {
        self.rows.rows().width()
    }

    /// The rows that the current chunk still lacks.
    pub fn room(&self) -> usize {
        self.current_size() - self.rows.len()
    }

    /// The labels of all rows so far, in this chunk and before it.
    pub fn counts(&self) -> &T::Prior {
        &self.counts
    }

    /// Refuses loaded state whose waiting rows the model would not have taken.
    pub fn check_waiting(&self, check: impl FnMut(&[f64]) -> Result<()>) -> Result<()> {
        self.rows.rows().iter().try_for_each(check)
    }

    /// Adds a checked row. If that fills the chunk, `learn` gets it and the buffer starts again.
    ///
    /// Fails on a wrong width. If `learn` fails, the chunk is lost and its labels stay counted.
    #[inline]
    pub fn push(
        &mut self,
        x: &[f64],
        target: T::Target,
        learn: impl FnOnce(&Batch<T::Target>) -> Result<()>,
    ) -> Result<()> {
        self.rows.push(x, target)?;
        self.counts.add_label(target, 1.0);
        if self.room() > 0 {
            return Ok(());
        }
        let learned = learn(&self.rows);
        self.rows.clear();
        self.short_sizes.pop();
        learned
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.rows.heap_bytes() + self.counts.bytes_on_heap() + size_of_val(&self.short_sizes[..])
    }

    fn restore(&mut self) -> Result<()> {
        self.rows
            .iter()
            .try_for_each(|(x, target)| check_values(x, x.len()).and(T::check(target)))?;
        let known = self.rows.labels().iter().all(|&target| self.counts.covers(target));
        let are_short = self.short_sizes.iter().all(|size| (1..=self.size).contains(size));
        let has_room = self.rows.len() < self.current_size();
        check_state(known && are_short && has_room, "a chunk of rows is impossible")?;
        self.rows.try_reserve_total(self.size)
    }
}

#[test]
fn growing_chunks_double_and_then_end_at_multiples_of_their_size() {
    let sizes = |size: usize, steps: usize| {
        let mut chunker: Chunker = Chunker::growing(1, size, steps);
        let mut sizes = Vec::new();
        for _ in 0..(steps + 1) * size {
            let note = |chunk: &Batch| {
                sizes.push(chunk.len());
                Ok(())
            };
            chunker.push(&[0.0], 0, note).unwrap();
        }
        sizes
    };
    assert_eq!(sizes(500, 1), [7, 8, 16, 31, 63, 125, 250, 500]);
    assert_eq!(sizes(50, 2), [6, 6, 6, 7, 12, 13, 25, 25, 50]);
    assert_eq!(sizes(11, 2), [11, 11, 11]);
}
