//! The latest rows, laid out for the distance kernel.

use kernels::LANES;
use serde::{Deserialize, Serialize};
use stream::{Batch, Error, Result, check_class, check_complete, check_state, heap_bytes};

/// A ring of labelled rows. Row `slot` is lane `slot % LANES` of group `slot / LANES`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "StoredWindow", into = "StoredWindow")]
pub(crate) struct Window {
    width: usize,
    capacity: usize,
    groups: Vec<[f64; LANES]>,
    labels: Vec<u16>,
    /// The slot of the oldest row; 0 until the ring is full.
    oldest: usize,
}

impl Window {
    pub(crate) fn new(width: usize, capacity: usize) -> Self {
        Self { width, capacity, groups: Vec::new(), labels: Vec::new(), oldest: 0 }
    }

    /// The bytes that each [`LANES`] rows take, with their distances during a prediction.
    pub(crate) fn group_bytes(width: usize) -> usize {
        LANES * ((width + 1) * size_of::<f64>() + size_of::<u16>())
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn len(&self) -> usize {
        self.labels.len()
    }

    pub(crate) fn label(&self, slot: usize) -> usize {
        self.labels[slot].into()
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        heap_bytes(&self.groups) + heap_bytes(&self.labels)
    }

    pub(crate) fn row(&self, slot: usize) -> impl Iterator<Item = f64> {
        self.groups[slot / LANES * self.width..][..self.width]
            .iter()
            .map(move |lanes| lanes[slot % LANES])
    }

    /// Keeps the rows in some slots, in order. The ring must not have come round.
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        let mut kept = 0;
        for slot in (0..self.len()).filter(|&slot| keep(slot)) {
            self.copy(slot, kept);
            kept += 1;
        }
        self.truncate(kept);
    }

    /// Puts the last row in place of another. The ring must not have come round.
    pub(crate) fn swap_remove(&mut self, slot: usize) {
        self.copy(self.len() - 1, slot);
        self.truncate(self.len() - 1);
    }

    fn copy(&mut self, from: usize, to: usize) {
        self.labels[to] = self.labels[from];
        for feature in 0..self.width {
            self.groups[to / LANES * self.width + feature][to % LANES] =
                self.groups[from / LANES * self.width + feature][from % LANES];
        }
    }

    fn truncate(&mut self, len: usize) {
        self.labels.truncate(len);
        self.groups.truncate(len.div_ceil(LANES) * self.width);
    }

    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    /// Adds a checked row, over the oldest if the ring is full.
    pub(crate) fn push(&mut self, x: &[f64], class: usize) {
        let slot = if self.len() < self.capacity {
            self.add_slot()
        } else {
            let next = (self.oldest + 1) % self.capacity;
            std::mem::replace(&mut self.oldest, next)
        };
        self.labels[slot] = class as u16;
        for (lanes, &value) in self.groups[slot / LANES * self.width..].iter_mut().zip(x) {
            lanes[slot % LANES] = value;
        }
    }

    fn add_slot(&mut self) -> usize {
        let slot = self.len();
        if slot == self.labels.capacity() {
            // Doubling as a `Vec` would, but never past the capacity, which the budget has set.
            let slots = (2 * slot).max(LANES).min(self.capacity);
            self.labels.reserve_exact(slots - slot);
            self.groups.reserve_exact(slots.div_ceil(LANES) * self.width - self.groups.len());
        }
        self.labels.push(0);
        self.groups.resize(self.len().div_ceil(LANES) * self.width, [0.0; LANES]);
        slot
    }

    /// The slots from the oldest row to the newest, as two runs.
    pub(crate) fn by_age(&self) -> [std::ops::Range<usize>; 2] {
        [self.oldest..self.len(), 0..self.oldest]
    }

    /// The number of rows that are older than the one in a slot.
    pub(crate) fn rows_before(&self, slot: usize) -> usize {
        slot.checked_sub(self.oldest).unwrap_or(slot + self.len() - self.oldest)
    }

    /// Replaces `out` with the squared distance from `x` to the row in each slot.
    pub(crate) fn distances(&self, x: &[f64], out: &mut Vec<f64>) {
        self.distances_within(0..self.len(), x, out);
    }

    /// The same for some of the slots; what `out` holds for the others means nothing.
    pub(crate) fn distances_within(
        &self,
        slots: std::ops::Range<usize>,
        x: &[f64],
        out: &mut Vec<f64>,
    ) {
        let first = slots.start / LANES;
        let end = slots.end.div_ceil(LANES);
        out.resize(end * LANES, 0.0);
        kernels::squared_distances(
            &self.groups[first * self.width..end * self.width],
            x,
            &mut out[first * LANES..],
        );
    }
}

/// The rows from oldest to newest, whatever the layout in memory.
#[derive(Serialize, Deserialize)]
struct StoredWindow {
    capacity: usize,
    rows: Batch,
}

impl From<Window> for StoredWindow {
    fn from(window: Window) -> Self {
        let mut rows = Batch::with_capacity(window.width, window.len());
        for slot in window.by_age().into_iter().flatten() {
            let x = Vec::from_iter(window.row(slot));
            rows.push(&x, window.label(slot)).expect("the batch is as wide as the window");
        }
        Self { capacity: window.capacity, rows }
    }
}

impl TryFrom<StoredWindow> for Window {
    type Error = Error;

    fn try_from(StoredWindow { capacity, rows }: StoredWindow) -> Result<Self> {
        check_state(rows.len().max(1) <= capacity, "a window of rows overflows")?;
        let mut window = Self::new(rows.rows().width(), capacity);
        for (x, class) in rows.iter() {
            check_complete(x, x.len())?;
            check_class(class)?;
            window.push(x, class);
        }
        Ok(window)
    }
}
