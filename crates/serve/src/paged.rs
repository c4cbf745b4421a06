//! A queue whose copies share its pages, so that the engine need not stand still while one is made.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

const PAGE_ITEMS: usize = 512;

/// Its items are numbered from 0 as they come.
#[derive(Clone, Debug)]
pub(crate) struct PagedQueue<T> {
    pages: VecDeque<Arc<Vec<T>>>,
    /// The numbers of the oldest item, and of the next to come.
    start: usize,
    end: usize,
}

impl<T> Default for PagedQueue<T> {
    fn default() -> Self {
        Self { pages: VecDeque::new(), start: 0, end: 0 }
    }
}

impl<T: Clone> PagedQueue<T> {
    /// Gives the item's number.
    pub(crate) fn push(&mut self, item: T) -> usize {
        if self.end.is_multiple_of(PAGE_ITEMS) {
            self.pages.push_back(Arc::new(Vec::with_capacity(PAGE_ITEMS)));
        }
        if let Some(page) = self.pages.back_mut() {
            Arc::make_mut(page).push(item);
        }
        self.end += 1;
        self.end - 1
    }

    /// Takes out the oldest item, with its number.
    pub(crate) fn pop(&mut self) -> Option<(usize, T)> {
        let (number, item) = self.iter().next()?;
        let item = item.clone();
        self.start += 1;
        if self.start.is_multiple_of(PAGE_ITEMS) {
            self.pages.pop_front();
        }
        Some((number, item))
    }

    /// The item with this number, which must be in the queue.
    pub(crate) fn get(&self, number: usize) -> &T {
        &self.pages[number / PAGE_ITEMS - self.start / PAGE_ITEMS][number % PAGE_ITEMS]
    }

    /// From the oldest, with their numbers.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        (self.start..self.end).map(|number| (number, self.get(number)))
    }
}

impl<T: Clone + Serialize> Serialize for PagedQueue<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(|(_, item)| item))
    }
}

impl<'de, T: Clone + Deserialize<'de>> Deserialize<'de> for PagedQueue<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut queue = Self::default();
        for item in Vec::deserialize(deserializer)? {
            queue.push(item);
        }
        Ok(queue)
    }
}

#[test]
fn a_copy_stays_as_it_was() {
    let mut queue = PagedQueue::default();
    for item in 0..1000 {
        assert_eq!(queue.push(item), item);
    }
    let copy = queue.clone();
    for item in 0..2000 {
        queue.push(item + 1000);
        assert_eq!(queue.pop(), Some((item, item)));
    }
    assert!(copy.iter().map(|(_, &item)| item).eq(0..1000));
    assert!(queue.iter().map(|(_, &item)| item).eq(2000..3000));
    assert_eq!(queue.pages.len(), 3);
}
