//! The features that have varied, and their scales.

use stream::{Batch, Result, Rows, check_complete, check_state, heap_bytes};

use crate::RobustMoments;

stream::stored! {
    /// Picks the features that have varied, in the order in which they did, and keeps their moments. A
    /// learner that is built on these pays nothing for a category's slot until that is used.
    ///
    /// The first feature is always in use. It is a building block, and takes checked, complete rows.
    #[derive(Clone, Debug)]
    pub struct Varying {
        positions: Vec<usize>,
        moments: Vec<RobustMoments>,
        /// The other features, each with its one value.
        constants: Vec<(usize, f64)>,
        rows: u64,
    }
}

impl Varying {
    /// One for rows of this width.
    pub fn new(width: usize) -> Self {
        let used = width.min(1);
        Self {
            positions: Vec::from_iter(0..used),
            moments: vec![RobustMoments::default(); used],
            constants: Vec::from_iter((used..width).map(|position| (position, 0.0))),
            rows: 0,
        }
    }

    /// The most heap bytes that it takes.
    pub fn bytes_for(width: usize, used: usize) -> usize {
        width * size_of::<(usize, f64)>() + used * (size_of::<usize>() + size_of::<RobustMoments>())
    }

    /// The width of the rows that it takes.
    #[inline]
    pub fn full_width(&self) -> usize {
        self.positions.len() + self.constants.len()
    }

    /// Where each feature in use stands in those rows.
    #[inline]
    pub fn positions(&self) -> &[usize] {
        &self.positions
    }

    /// The moments of each feature in use.
    #[inline]
    pub fn moments(&self) -> &[RobustMoments] {
        &self.moments
    }

    /// Learns a row. The moments remember about `memory` rows. A feature that varies for the first time
    /// comes into use if the learner `has_room` for so many.
    #[inline]
    pub fn learn(&mut self, x: &[f64], memory: f64, has_room: impl Fn(usize) -> bool) {
        if self.rows == 0 {
            self.constants.iter_mut().for_each(|(position, value)| *value = x[*position]);
        }
        let differs = |&(position, value): &(usize, f64)| x[position] != value;
        while let Some(place) = self.constants.iter().position(differs)
            && has_room(self.positions.len() + 1)
        {
            let (position, value) = self.constants.remove(place);
            self.positions.reserve_exact(1);
            self.positions.push(position);
            self.moments.reserve_exact(1);
            self.moments.push(RobustMoments::of_constant(value, memory.min(self.rows as f64)));
        }
        for (moments, &position) in self.moments.iter_mut().zip(&self.positions) {
            moments.add(x[position], memory);
        }
        self.rows = self.rows.saturating_add(1);
    }

    /// A row's values of the features in use.
    #[inline]
    pub fn select<'a>(&'a self, x: &'a [f64]) -> impl ExactSizeIterator<Item = f64> + 'a {
        self.positions.iter().map(|&position| x[position])
    }

    /// The same for many rows, each with its label.
    pub fn select_all<L>(&self, rows: Rows<'_>, labels: Vec<L>) -> Result<Batch<L>> {
        let mut selected = Batch::with_capacity(self.positions.len(), rows.len());
        let mut row = Vec::new();
        for (x, label) in rows.iter().zip(labels) {
            row.clear();
            row.extend(self.select(x));
            selected.push(&row, label)?;
        }
        Ok(selected)
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        heap_bytes(&self.positions) + heap_bytes(&self.moments) + heap_bytes(&self.constants)
    }

    fn restore(&mut self) -> Result<()> {
        let mut all = self.positions.clone();
        all.extend(self.constants.iter().map(|constant| constant.0));
        all.sort_unstable();
        self.constants.iter().try_for_each(|&(_, value)| check_complete(&[value], 1))?;
        let is_sound = all.into_iter().eq(0..self.full_width())
            && self.moments.len() == self.positions.len()
            && self.positions.len() >= self.full_width().min(1)
            && self.moments.iter().all(RobustMoments::is_sound);
        check_state(is_sound, "the features in use do not fit the rows")
    }
}

#[test]
fn features_come_into_use_as_they_vary_and_as_there_is_room() {
    let mut varying = Varying::new(5);
    for x in [[1.0; 5], [1.0, 1.0, 1.0, 4.0, 1.0], [1.0, 7.0, 7.0, 1.0, 1.0]] {
        varying.learn(&x, 100.0, |used| used <= 3);
    }
    assert!(varying.select(&[10.0, 11.0, 12.0, 13.0, 14.0]).eq([10.0, 13.0, 11.0]));
    assert!(varying.moments().iter().map(RobustMoments::mean).eq([1.0, 2.0, 3.0]));
}
