//! What a leaf knows of the features: the targets in a few bins of each.

use serde::{Deserialize, Serialize};
use stream::{Result, Rng, Shape, check_state, heap_bytes, packed};

use crate::HoeffdingTreeSettings;
use crate::evidence::Subspace;
use crate::split::{LEAST_SHARE, Predicate};

/// The weight of some rows, and the weighted sum of their targets.
pub(super) type Sums = [f64; 2];

/// Where a number's bins start, and their width, which is 0 while it has had one value.
type Range = [f64; 2];

/// A question, the squared error that it would remove, and the rows that would answer yes and no.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) test: Predicate,
    pub(super) gain: f64,
    pub(super) sides: [Sums; 2],
}

/// A number's bins are equally wide, and grow twice as wide whenever a value falls outside them. A
/// category has the bin of its code, and the last bin has all further ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Bins {
    subspace: Subspace,
    count: usize,
    /// A [`Range`] for each number; NaN before its first value.
    #[serde(with = "packed")]
    ranges: Vec<f64>,
    /// Feature after feature, the [`Sums`] of each bin.
    #[serde(with = "packed")]
    sums: Vec<f64>,
}

/// The values may fill only half of the bins.
fn count_for(settings: &HoeffdingTreeSettings) -> usize {
    2 * settings.thresholds as usize + 2
}

fn joined(first: Sums, second: Sums) -> Sums {
    [first[0] + second[0], first[1] + second[1]]
}

/// The bin of a value, for which the bins may have to move.
#[inline]
fn place(value: f64, range: &mut Range, bins: &mut [Sums]) -> usize {
    let position = (value - range[0]) / range[1];
    if position > 0.0 && position < bins.len() as f64 {
        return position as u32 as usize;
    }
    make_room(value, range, bins)
}

#[cold]
fn make_room(value: f64, [start, width]: &mut Range, bins: &mut [Sums]) -> usize {
    let half = bins.len() / 2;
    if start.is_nan() || (*width == 0.0 && value == *start) {
        [*start, *width] = [value, 0.0];
        return half;
    }
    if *width == 0.0 {
        // The first value stays in the middle of its bin, and the second comes about half-way to the edge.
        *width = ((value - *start).abs() / (half / 2).max(1) as f64).max(1e-300);
        *start -= (half as f64 + 0.5) * *width;
    }
    while !(0.0..bins.len() as f64).contains(&((value - *start) / *width)) {
        for bin in 0..half {
            bins[bin] = joined(bins[2 * bin], bins[2 * bin + 1]);
        }
        bins[half..].fill([0.0; 2]);
        if value < *start {
            bins.rotate_left(half);
            *start -= bins.len() as f64 * *width;
        }
        *width *= 2.0;
    }
    ((value - *start) / *width) as usize
}

impl Bins {
    pub(super) fn new(shape: &Shape, settings: &HoeffdingTreeSettings, rng: &mut Rng) -> Self {
        let subspace = Subspace::draw(shape, settings.subspace, rng);
        let columns = subspace.columns(shape);
        let count = count_for(settings);
        let ranges = vec![f64::NAN; 2 * columns.numeric.len()];
        let sums = vec![0.0; 2 * count * (columns.numeric.len() + columns.nominal.len())];
        Self { subspace, count, ranges, sums }
    }

    #[inline]
    pub(super) fn learn(&mut self, shape: &Shape, x: &[f64], row: Sums) {
        let columns = self.subspace.columns(shape);
        let mut features = self.sums.as_chunks_mut().0.chunks_exact_mut(self.count);
        let numbers = columns.numeric.iter().zip(self.ranges.as_chunks_mut().0);
        for ((&feature, range), bins) in numbers.zip(&mut features) {
            if !x[feature].is_nan() {
                let bin = place(x[feature], range, bins);
                bins[bin] = joined(bins[bin], row);
            }
        }
        for (&feature, bins) in columns.nominal.iter().zip(features) {
            if !x[feature].is_nan() {
                let bin = (x[feature] as usize).min(self.count - 1);
                bins[bin] = joined(bins[bin], row);
            }
        }
    }

    /// The best question about each feature that has any.
    pub(super) fn candidates<'a>(&'a self, shape: &'a Shape) -> impl Iterator<Item = Candidate> {
        let columns = self.subspace.columns(shape);
        let ranges = self.ranges.as_chunks().0.iter().map(Some).chain(std::iter::repeat(None));
        let features = columns.numeric.iter().chain(columns.nominal).zip(ranges);
        let bins = self.sums.as_chunks().0.chunks_exact(self.count);
        features.zip(bins).filter_map(|((&feature, range), bins)| best_of(feature, range, bins))
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.subspace.heap_bytes() + heap_bytes(&self.ranges) + heap_bytes(&self.sums)
    }

    pub(super) fn check(&self, shape: &Shape, settings: &HoeffdingTreeSettings) -> Result<()> {
        self.subspace.check(shape)?;
        let columns = self.subspace.columns(shape);
        let is_range = |[start, width]: &Range| {
            start.is_nan() || (start.abs() < 1e30 && (0.0..1e30).contains(width))
        };
        let is_sound = self.count == count_for(settings)
            && self.ranges.len() == 2 * columns.numeric.len()
            && self.sums.len() == 2 * self.count * (columns.numeric.len() + columns.nominal.len())
            && self.ranges.as_chunks().0.iter().all(is_range)
            && self.sums.iter().all(|sum| sum.is_finite());
        check_state(is_sound, "a leaf's bins are impossible")
    }
}

/// `range` is `None` for a nominal feature.
fn best_of(feature: usize, range: Option<&Range>, bins: &[Sums]) -> Option<Candidate> {
    let all = bins.iter().copied().fold([0.0; 2], joined);
    let mut best = None::<Candidate>;
    let mut yes = [0.0; 2];
    for (bin, &own) in bins[..bins.len() - 1].iter().enumerate().filter(|(_, own)| own[0] > 0.0) {
        yes = if range.is_some() { joined(yes, own) } else { own };
        let no = [all[0] - yes[0], all[1] - yes[1]];
        if yes[0].min(no[0]) <= LEAST_SHARE * all[0] {
            continue;
        }
        let gap = yes[1] / yes[0] - no[1] / no[0];
        let gain = gap * gap * (yes[0] * no[0] / all[0]);
        if gain > best.map_or(0.0, |best| best.gain) {
            let end = |[start, width]: &Range| start + (bin + 1) as f64 * width;
            let test = Predicate {
                feature: feature as u32,
                nominal: range.is_none(),
                value: range.map_or(bin as f64, end),
                missing_is_yes: yes[0] >= no[0],
            };
            best = Some(Candidate { test, gain, sides: [yes, no] });
        }
    }
    best
}

#[test]
fn bins_that_have_widened_both_ways_still_find_a_step() {
    let shape = Shape::numeric(1);
    let settings = HoeffdingTreeSettings::default();
    let mut bins = Bins::new(&shape, &settings, &mut stream::seeded_rng(1));
    for x in [50.0, 50.5, 10.0, 90.0, 20.0, 80.0] {
        bins.learn(&shape, &[x], [1.0, if x < 30.0 { 4.0 } else { 1.0 }]);
    }
    let best = bins.candidates(&shape).next().unwrap();
    assert!((20.0..50.0).contains(&best.test.value), "{}", best.test.value);
    // The two sides are constant, so all of the squared error goes: 2 · 2² + 4 · 1².
    assert_eq!((best.gain, best.sides), (12.0, [[2.0, 8.0], [4.0, 4.0]]));
}
