//! Numbers for each of the keys that were seen most lately.

use stream::{Result, check_state, heap_bytes, packed, resize_within};

use crate::batches::BATCH;
use crate::index::{Index, NOWHERE, Slot};
use crate::terms::Term;

/// What a key takes beside its numbers: itself, its stamp, and at most so much in the index.
const KEY_BYTES: usize = 4 + 4 + 24;

stream::stored! {
    /// A key's numbers are a head, and then a cell for each output. They start as zeros.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub(crate) struct Table {
        pub(crate) budget: usize,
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
        index: Index,
    }
}

/// Where the terms of a batch are.
pub(crate) struct Places([u32; BATCH]);

impl Places {
    #[inline(always)]
    pub(crate) fn iter(&self) -> impl Iterator<Item = Option<usize>> {
        self.0.iter().map(|&place| (place != NOWHERE).then_some(place as usize))
    }
}

impl Table {
    pub(crate) fn new(budget: usize, head: usize, cell: usize) -> Self {
        Self {
            budget,
            head,
            cell,
            outputs: 1,
            clock: 0,
            keys: Vec::new(),
            stamps: Vec::new(),
            numbers: Vec::new(),
            index: Index::default(),
        }
    }

    #[inline]
    pub(crate) fn outputs(&self) -> usize {
        self.outputs
    }

    #[inline]
    pub(crate) fn clock(&self) -> u32 {
        self.clock
    }

    #[inline]
    fn stride(&self) -> usize {
        self.head + self.cell * self.outputs
    }

    fn most_keys(&self, stride: usize) -> usize {
        self.budget / (KEY_BYTES + stride * size_of::<f32>())
    }

    /// The place of each term of a batch, which holds until the next row begins.
    ///
    /// Each of its loops waits for memory once for all the terms, and not once for each.
    pub(crate) fn find(&self, terms: &[Term]) -> Places {
        let mut first_slots = [Slot::EMPTY; BATCH];
        for (slot, term) in first_slots.iter_mut().zip(terms) {
            *slot = self.index.first_slot(term.key);
        }
        let mut places = [NOWHERE; BATCH];
        for ((place, &slot), term) in places.iter_mut().zip(&first_slots).zip(terms) {
            *place = self.index.place_from(term.key, slot);
        }
        self.bring_into_cache(&places[..terms.len()]);
        Places(places)
    }

    #[inline(always)]
    fn bring_into_cache(&self, places: &[u32]) {
        let Some(last) = self.keys.len().checked_sub(1) else { return };
        let mut bits = 0;
        for &place in places {
            let numbers = self.numbers(last.min(place as usize));
            bits ^= numbers[0].to_bits() ^ numbers[numbers.len() - 1].to_bits();
        }
        std::hint::black_box(bits);
    }

    /// The same, where a new term gets a place if there is room.
    #[inline]
    pub(crate) fn find_or_add(&mut self, terms: &[Term]) -> Places {
        let mut places = self.find(terms);
        for (place, term) in places.0.iter_mut().zip(terms) {
            if *place == NOWHERE {
                *place = self.add(term.key);
            }
        }
        places
    }

    #[inline(never)]
    fn add(&mut self, key: u32) -> u32 {
        // It may have come earlier in the same batch.
        let known = self.index.place(key);
        let place = self.keys.len();
        let stride = self.stride();
        let most = self.most_keys(stride);
        if known != NOWHERE || place >= most {
            return known;
        }
        resize_within(&mut self.keys, place + 1, most, key);
        resize_within(&mut self.stamps, place + 1, most, self.clock);
        resize_within(&mut self.numbers, (place + 1) * stride, most * stride, 0.0);
        self.index.add_last(&self.keys);
        place as u32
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
        self.index.rebuild(&self.keys);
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
        self.index.shrink_to_fit();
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
        let lists = heap_bytes(&self.keys) + heap_bytes(&self.stamps) + heap_bytes(&self.numbers);
        lists + self.index.heap_bytes()
    }

    fn restore(&mut self) -> Result<()> {
        self.index.rebuild(&self.keys);
        let is_sound = self.head < 16
            && (1..16).contains(&self.cell)
            && (1..=stream::MAX_CLASSES).contains(&self.outputs)
            && self.stamps.len() == self.keys.len()
            && (0..).zip(&self.keys).all(|(place, &key)| self.index.place(key) == place)
            && self.numbers.len() == self.keys.len() * self.stride()
            && self.numbers.iter().all(|number| number.is_finite());
        check_state(is_sound, "a table of keys is impossible")
    }
}

#[test]
fn a_full_table_keeps_the_keys_in_use_and_their_numbers_as_it_widens() {
    let mut table = Table::new(100 * (KEY_BYTES + 12), 1, 2);
    let term = |key| Term { key, ..Term::BLANK };
    for row in 0..1000 {
        table.begin_row();
        for place in table.find_or_add(&[term(7), term(100 + row)]).iter().flatten() {
            table.visit(place).iter_mut().for_each(|number| *number += 1.0);
        }
    }
    table.widen(3);
    let numbers = |key| Some(table.numbers(table.find(&[term(key)]).iter().next()??));
    assert_eq!(numbers(7).unwrap(), [1000.0, 0.0, 0.0, 1000.0, 1000.0, 0.0, 0.0]);
    assert!(numbers(1099).is_some() && numbers(900).is_none());
    assert!(table.heap_bytes() <= table.budget);
}
