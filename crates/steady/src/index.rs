//! From a key to its place, by open addressing.
//!
//! A general hash map would do the same. But a large table is slow to come from memory, and this one lets
//! the first probes for many keys be made together, so that their waits overlap.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use stream::heap_bytes;

/// The place of a key that has none.
pub(crate) const NOWHERE: u32 = u32::MAX;
/// At most so many tenths of the slots are in use.
const MOST_TENTHS: usize = 7;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    key: u32,
    place: u32,
}

impl Slot {
    pub(crate) const EMPTY: Self = Self { key: 0, place: NOWHERE };
}

#[derive(Clone, Debug)]
pub(crate) struct Index {
    /// A power of two of them.
    slots: Vec<Slot>,
    /// It is random, so that no choice of ids can crowd the slots. No result depends on it.
    hasher: RandomState,
}

impl Default for Index {
    fn default() -> Self {
        Self { slots: vec![Slot::EMPTY], hasher: RandomState::default() }
    }
}

impl Index {
    #[inline(always)]
    fn home(&self, key: u32) -> usize {
        self.hasher.hash_one(key) as usize & (self.slots.len() - 1)
    }

    /// The slot in which a key is sought first.
    #[inline(always)]
    pub(crate) fn first_slot(&self, key: u32) -> Slot {
        self.slots[self.home(key)]
    }

    /// A key's place or [`NOWHERE`], given its [first slot](Self::first_slot).
    #[inline(always)]
    pub(crate) fn place_from(&self, key: u32, first: Slot) -> u32 {
        if first.key == key { first.place } else { self.place(key) }
    }

    #[inline(always)]
    pub(crate) fn place(&self, key: u32) -> u32 {
        self.slots[self.slot_for(key)].place
    }

    /// The slot that has a key, or the empty one that it would get.
    #[inline(always)]
    fn slot_for(&self, key: u32) -> usize {
        let mut slot = self.home(key);
        while self.slots[slot].key != key && self.slots[slot].place != NOWHERE {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    /// Adds the last of the keys, where it has the others already.
    #[inline]
    pub(crate) fn add_last(&mut self, keys: &[u32]) {
        if slots_for(keys.len()) > self.slots.len() {
            self.rebuild(keys);
        } else {
            self.insert(keys, keys.len() - 1);
        }
    }

    /// Makes each key's position in the list its place.
    pub(crate) fn rebuild(&mut self, keys: &[u32]) {
        self.slots.clear();
        stream::grow_exactly(&mut self.slots, slots_for(keys.len()), Slot::EMPTY);
        for place in 0..keys.len() {
            self.insert(keys, place);
        }
    }

    #[inline]
    fn insert(&mut self, keys: &[u32], place: usize) {
        let slot = self.slot_for(keys[place]);
        self.slots[slot] = Slot { key: keys[place], place: place as u32 };
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.slots.shrink_to_fit();
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        heap_bytes(&self.slots)
    }
}

#[inline]
fn slots_for(keys: usize) -> usize {
    (keys * 10 / MOST_TENTHS + 1).next_power_of_two()
}

#[test]
fn every_key_is_found_as_the_index_grows_and_no_other() {
    let mut index = Index::default();
    let mut keys = Vec::new();
    for key in (0..3000).map(|number| number << 12) {
        assert_eq!(index.place_from(key, index.first_slot(key)), NOWHERE);
        keys.push(key);
        index.add_last(&keys);
    }
    for (place, &key) in (0..).zip(&keys) {
        assert_eq!(index.place_from(key, index.first_slot(key)), place);
    }
}
