//! The share of the values that lie in some range, and how that has varied from stretch to stretch.
//!
//! A share is judged by the arcsine of its root, on which scale chance moves any share equally far.

use std::sync::LazyLock;

use crate::block::{Block, ROWS, SAMPLES};

/// The stretches that are judged: their blocks, and the least change of a share that matters in them.
pub(crate) const STRETCHES: [(usize, f64); 3] = [(1, 0.75), (3, 0.3), (LONGEST, 0.15)];
pub(crate) const LONGEST: usize = 8;

/// A stretch must lie beyond all earlier ones by so many deviations of chance, or a rare part of a cycle
/// would pass for a change.
const MARGIN: f64 = 2.0;

/// Stretches that vary up to so many times as much as chance may do so by chance.
const INNOCENT_RATIO: f64 = 1.25;

/// A block's few samples add so much to the variance of its count, which tells where a share is near 0 or 1.
const ROUNDING: f64 = 0.17;

/// Beyond what those two explain, their deviation is itself in doubt: by this share, and by more while there are few of them.
const DOUBT: f64 = 0.3;
const DOUBT_OF_FEW: f64 = 12.0;

/// With fewer stretches than these, shorter ones tell more about how much they vary.
const TELLING_STRETCHES: f64 = 8.0;

fn angle(share: f64) -> f64 {
    libm::asin(share.sqrt())
}

/// For each stretch, the angle of each count of samples, with Anscombe's correction for small counts.
static ANGLES: LazyLock<[Vec<f64>; 3]> = LazyLock::new(|| {
    STRETCHES.map(|(blocks, _)| {
        let samples = blocks * SAMPLES;
        (0..=samples).map(|count| angle((count as f64 + 0.375) / (samples as f64 + 0.75))).collect()
    })
});

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Range(pub(crate) f64, pub(crate) f64);

impl Range {
    #[inline]
    pub(crate) fn count_in(self, blocks: &[Block]) -> usize {
        let is_within = |value: f64| (self.0 <= value) & (value <= self.1);
        blocks.as_flattened().iter().map(|&value| usize::from(is_within(value))).sum()
    }

    pub(crate) fn share_in(self, blocks: &[Block]) -> f64 {
        self.count_in(blocks) as f64 / (blocks.len() * SAMPLES) as f64
    }
}

/// How the angle has varied among stretches of one length.
#[derive(Clone, Copy, Debug)]
struct Usual {
    deviation: f64,
    /// By how much that may be too small.
    doubt: f64,
    lowest: f64,
    highest: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Probe {
    pub(crate) range: Range,
    pub(crate) share: f64,
    angle: f64,
    /// For each stretch that the reference is long enough for.
    usual: [Option<Usual>; 3],
    /// Its count in the newest block, in the newest two, and so on.
    latest: [u8; LONGEST],
}

impl Probe {
    pub(crate) fn new(range: Range, reference: &[Block], latest: &[Block]) -> Self {
        let mut counts = [0_u8; crate::series::MOST_REFERENCE];
        for (count, block) in counts.iter_mut().zip(reference) {
            *count = range.count_in(std::slice::from_ref(block)) as u8;
        }
        let counts = &counts[..reference.len()];
        let total: usize = counts.iter().copied().map(usize::from).sum();
        let share = total as f64 / (counts.len() * SAMPLES) as f64;
        let variance = (share * (1.0 - share)).max(0.03) * (SAMPLES * SAMPLES / ROWS) as f64;
        let innocent_ratio = INNOCENT_RATIO * (1.0 + ROUNDING / variance).sqrt();
        let mut usual = [None; 3];
        let mut shorter_ratio = 1.0_f64;
        for (place, (blocks, _)) in STRETCHES.into_iter().enumerate() {
            let stretches = counts.len() as f64 / blocks as f64;
            if stretches < 2.0 {
                break;
            }
            let (deviation, lowest, highest) = spread_of(counts, place);
            let chance = 0.5 / ((blocks * ROWS) as f64).sqrt();
            let least = if stretches < TELLING_STRETCHES { shorter_ratio } else { 1.0 };
            let ratio = (deviation / chance).max(least);
            shorter_ratio = ratio;
            let doubt = (ratio - innocent_ratio).max(0.0) * (DOUBT + DOUBT_OF_FEW / stretches);
            usual[place] = Some(Usual {
                deviation: chance * ratio * (1.0 + 1.0 / stretches).sqrt(),
                doubt: chance * doubt,
                lowest: lowest - MARGIN * chance,
                highest: highest + MARGIN * chance,
            });
        }
        let mut probe = Self { range, share, angle: angle(share), usual, latest: [0; LONGEST] };
        latest.iter().for_each(|block| probe.follow(block));
        probe
    }

    /// Takes the newest block.
    #[inline]
    pub(crate) fn follow(&mut self, block: &Block) {
        let count = self.range.count_in(std::slice::from_ref(block)) as u8;
        let earlier = self.latest;
        self.latest =
            std::array::from_fn(|more| count + more.checked_sub(1).map_or(0, |less| earlier[less]));
    }

    /// By how many deviations the `latest` so many blocks differ, in the stretch in which that is most. It is 0 unless
    /// the difference matters.
    #[inline]
    pub(crate) fn surprise(&self, latest: usize) -> f64 {
        let mut most = 0.0_f64;
        for (place, (blocks, least_change)) in STRETCHES.into_iter().enumerate() {
            let Some(usual) = self.usual[place].filter(|_| blocks <= latest) else { break };
            let count = usize::from(self.latest[blocks - 1]);
            let share = count as f64 / (blocks * SAMPLES) as f64;
            if (share - self.share).abs() < least_change {
                continue;
            }
            let angle = ANGLES[place][count];
            if !(usual.lowest..=usual.highest).contains(&angle) {
                most = most.max((angle - self.angle).abs() / (usual.deviation + usual.doubt));
            }
        }
        most
    }

    /// Those of the latest blocks that have come since the change.
    pub(crate) fn changed<'a>(&self, latest: &'a [Block]) -> &'a [Block] {
        let evidence = |start: &usize| {
            let since = &latest[*start..];
            (self.range.share_in(since) - self.share).abs() * (since.len() as f64).sqrt()
        };
        let start = (0..latest.len()).max_by(|a, b| evidence(a).total_cmp(&evidence(b)));
        // The first of them may have come partly before it.
        &latest[(start.unwrap_or(0) + 1).min(latest.len() - 1)..]
    }
}

/// A column that wanders shows it best in its middle, but it fills and empties its other ranges too.
pub(crate) fn share_doubts(probes: &mut [Probe]) {
    for place in 0..STRETCHES.len() {
        let doubts = probes.iter().filter_map(|probe| Some(probe.usual[place]?.doubt));
        let most = doubts.fold(0.0, f64::max);
        let varying = probes.iter_mut().filter(|probe| 0.0 < probe.share && probe.share < 1.0);
        for usual in varying.filter_map(|probe| probe.usual[place].as_mut()) {
            usual.doubt = most;
        }
    }
}

/// The deviation, the lowest and the highest of the angles of all stretches of one length.
fn spread_of(counts: &[u8], place: usize) -> (f64, f64, f64) {
    let angles = &ANGLES[place];
    let blocks = STRETCHES[place].0;
    let mut count: usize = counts[..blocks - 1].iter().copied().map(usize::from).sum();
    let (mut sum, mut squares) = (0.0, 0.0);
    let mut lowest = usize::MAX;
    let mut highest = 0;
    for (&entering, &leaving) in counts[blocks - 1..].iter().zip(counts) {
        count += usize::from(entering);
        sum += angles[count];
        squares += angles[count] * angles[count];
        lowest = lowest.min(count);
        highest = highest.max(count);
        count -= usize::from(leaving);
    }
    let stretches = (counts.len() + 1 - blocks) as f64;
    let variance = squares / stretches - (sum / stretches) * (sum / stretches);
    (variance.max(0.0).sqrt(), angles[lowest], angles[highest])
}
