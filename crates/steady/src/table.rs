//! Numbers for each of the keys that were seen most lately.

use foldhash::HashMap;
use stream::{Result, check_state, heap_bytes, packed, resize_within};

/// What a key takes beside its numbers: itself, its stamp, and at most so much in the index.
const KEY_BYTES: usize = 4 + 4 + 24;

stream::stored! {
    /// A key's numbers are a head, and then a cell for each output. They start as zeros.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub(crate) struct Table {
        budget: usize,
        head: usize,
        cell: usize,
        outputs: usize,
        /// Counts the rows, and wraps.
        clock: u32,
        #[serde(with = "packed")]
        keys: Vec<u32>,
        /// When each key was last changed.
        #[serde(with = "packed")]
        stamps: Vec<u32>,
        #[serde(with = "packed")]
        numbers: Vec<f32>,
    }
    transient {
        places: HashMap<u32, u32>,
    }
}

impl Table {
    pub(crate) fn new(budget: usize, head: usize, cell: usize) -> Self {
        let keys = Vec::new();
        let stamps = Vec::new();
        let numbers = Vec::new();
        Self {
            budget,
            head,
            cell,
            outputs: 1,
            clock: 0,
            keys,
            stamps,
            numbers,
            places: HashMap::default(),
        }
    }

    #[inline]
    pub(crate) fn outputs(&self) -> usize {
        self.outputs
    }

    #[inline]
    fn stride(&self) -> usize {
        self.head + self.cell * self.outputs
    }

    fn most_keys(&self, stride: usize) -> usize {
        self.budget / (KEY_BYTES + stride * size_of::<f32>())
    }

    #[inline(always)]
    pub(crate) fn find(&self, key: u32) -> Option<usize> {
        self.places.get(&key).map(|&place| place as usize)
    }

    /// A key's place, which holds until the next row begins; `None` if it is new and there is no room.
    #[inline(always)]
    pub(crate) fn find_or_add(&mut self, key: u32) -> Option<usize> {
        self.find(key).or_else(|| self.add(key))
    }

    #[inline(never)]
    fn add(&mut self, key: u32) -> Option<usize> {
        let place = self.keys.len();
        let stride = self.stride();
        let most = self.most_keys(stride);
        if place >= most {
            return None;
        }
        resize_within(&mut self.keys, place + 1, most, key);
        resize_within(&mut self.stamps, place + 1, most, self.clock);
        resize_within(&mut self.numbers, (place + 1) * stride, most * stride, 0.0);
        self.places.insert(key, place as u32);
        Some(place)
    }

    #[inline]
    pub(crate) fn numbers(&self, place: usize) -> &[f32] {
        &self.numbers[place * self.stride()..][..self.stride()]
    }

    /// The same, to be changed.
    #[inline]
    pub(crate) fn visit(&mut self, place: usize) -> &mut [f32] {
        let stride = self.stride();
        self.stamps[place] = self.clock;
        &mut self.numbers[place * stride..][..stride]
    }

    /// The rows since a key's last visit.
    #[inline]
    pub(crate) fn idle_rows(&self, place: usize) -> u32 {
        self.clock.wrapping_sub(self.stamps[place])
    }

    /// Counts a row. A full table first drops the half of its keys that have been idle longest.
    #[inline]
    pub(crate) fn begin_row(&mut self) {
        self.clock = self.clock.wrapping_add(1);
        if self.keys.len() >= self.most_keys(self.stride()) {
            self.keep_latest(self.keys.len() / 2);
        }
    }

    #[cold]
    fn keep_latest(&mut self, count: usize) {
        let mut kept = Vec::from_iter(0..self.keys.len());
        if count < kept.len() {
            kept.select_nth_unstable_by_key(count, |&place| (self.idle_rows(place), place));
            kept.truncate(count);
            kept.sort_unstable();
        }
        let stride = self.stride();
        for (new, &old) in kept.iter().enumerate() {
            self.keys[new] = self.keys[old];
            self.stamps[new] = self.stamps[old];
            self.numbers.copy_within(old * stride..(old + 1) * stride, new * stride);
        }
        self.keys.truncate(count);
        self.stamps.truncate(count);
        self.numbers.truncate(kept.len() * stride);
        self.index_keys();
    }

    fn index_keys(&mut self) {
        self.places.clear();
        self.places.extend(self.keys.iter().copied().zip(0..));
    }

    /// Adds outputs, for which keys may have to go. A single one becomes the second.
    #[cold]
    pub(crate) fn widen(&mut self, outputs: usize) {
        let narrow = self.stride();
        let wide = self.head + self.cell * outputs;
        self.keep_latest(self.most_keys(wide));
        let first = self.head + self.cell * crate::link::first_class(self.outputs);
        let mut numbers = vec![0.0; self.keys.len() * wide];
        for (new, old) in numbers.chunks_mut(wide).zip(self.numbers.chunks(narrow)) {
            let (head, cells) = old.split_at(self.head);
            new[..self.head].copy_from_slice(head);
            new[first..][..cells.len()].copy_from_slice(cells);
        }
        self.numbers = numbers;
        self.outputs = outputs;
        self.keys.shrink_to_fit();
        self.stamps.shrink_to_fit();
        self.places.shrink_to_fit();
    }

    /// Every key's numbers, to be changed without a visit.
    pub(crate) fn all_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        let stride = self.stride();
        self.numbers.chunks_mut(stride)
    }

    /// Whether it has this layout, and every key's numbers are sound.
    pub(crate) fn fits(&self, layout: [usize; 3], is_sound: impl Fn(&[f32]) -> bool) -> bool {
        [self.head, self.cell, self.outputs] == layout
            && self.numbers.chunks(self.stride()).all(is_sound)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let index = self.places.capacity() * 8 / 7 * (size_of::<(u32, u32)>() + 1);
        index + heap_bytes(&self.keys) + heap_bytes(&self.stamps) + heap_bytes(&self.numbers)
    }

    fn restore(&mut self) -> Result<()> {
        self.index_keys();
        let is_sound = self.head < 16
            && (1..16).contains(&self.cell)
            && (1..=stream::MAX_CLASSES).contains(&self.outputs)
            && [self.stamps.len(), self.places.len()] == [self.keys.len(); 2]
            && self.numbers.len() == self.keys.len() * self.stride()
            && self.numbers.iter().all(|number| number.is_finite());
        check_state(is_sound, "a table of keys is impossible")
    }
}

#[test]
fn a_full_table_keeps_the_keys_in_use_and_their_numbers_as_it_widens() {
    let mut table = Table::new(100 * (KEY_BYTES + 12), 1, 2);
    for row in 0..1000 {
        table.begin_row();
        for key in [7, 100 + row] {
            if let Some(place) = table.find_or_add(key) {
                table.visit(place).iter_mut().for_each(|number| *number += 1.0);
            }
        }
    }
    table.widen(3);
    let numbers = |key| table.find(key).map(|place| table.numbers(place));
    assert_eq!(numbers(7).unwrap(), [1000.0, 0.0, 0.0, 1000.0, 1000.0, 0.0, 0.0]);
    assert!(numbers(1099).is_some() && numbers(900).is_none());
    assert!(table.heap_bytes() <= table.budget);
}
