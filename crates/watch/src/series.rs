//! The blocks of one column, of which the latest are held against a reference of earlier ones.

use serde::{Deserialize, Serialize};
use stream::{Result, check_state, packed};

use crate::block::{self, Block, SAMPLES};
use crate::change::Change;
use crate::probe::{LONGEST, Probe, Range, share_doubts};
use crate::steps::Steps;

/// The most blocks of a reference. That is three days of a value a minute.
pub(crate) const MOST_REFERENCE: usize = 144;
const LEAST_REFERENCE: u64 = 3;

/// The reference is renewed when it could be longer by a third, or by so many blocks.
const LONGEST_WAIT: u64 = 48;

/// The shares of the reference at which its numbers are cut into ranges.
const CUTS: [f64; 5] = [0.1, 0.25, 0.5, 0.75, 0.9];

/// Numbers are far out if they lie so many of the reference's spans beyond it.
const FAR_SPANS: f64 = 3.0;

/// A category with less than this share of the reference cannot fall by enough to matter.
const COMMON_SHARE: f64 = 0.1;

/// What a series' values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Nature {
    Numbers,
    Categories,
    /// 1 for a gap, and else 0.
    Gaps,
}

stream::stored! {
    /// Blocks are numbered from 0.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub(crate) struct Series {
        pub(crate) nature: Nature,
        /// The samples of the latest blocks.
        #[serde(with = "packed")]
        samples: Vec<f64>,
        blocks: u64,
        /// The first block that a reference may have.
        regime: u64,
        /// The first block of the reference, and the one after its last.
        reference: [u64; 2],
        /// No alarm is raised before there are so many blocks.
        quiet_until: u64,
        /// The blocks at the last two alarms.
        alarms: [Option<u64>; 2],
        steps: Steps,
    }
    transient {
        probes: Vec<Probe>,
    }
}

impl Series {
    pub(crate) fn new(nature: Nature) -> Self {
        Self {
            nature,
            samples: Vec::new(),
            blocks: 0,
            regime: 0,
            reference: [0; 2],
            quiet_until: 0,
            alarms: [None; 2],
            steps: Steps::default(),
            probes: Vec::new(),
        }
    }

    fn first_kept(&self) -> u64 {
        self.blocks - (self.samples.len() / SAMPLES) as u64
    }

    fn between(&self, [start, end]: [u64; 2]) -> &[Block] {
        let first = self.first_kept();
        &self.samples.as_chunks().0[(start - first) as usize..(end - first) as usize]
    }

    fn latest(&self) -> &[Block] {
        let start = self.reference[1].max(self.blocks.saturating_sub(LONGEST as u64));
        self.between([start, self.blocks])
    }

    /// `strictness` is the number of deviations that make an alarm.
    pub(crate) fn add(&mut self, block: Block, strictness: f64) -> Option<Change> {
        self.samples.extend(block);
        self.blocks += 1;
        self.probes.iter_mut().for_each(|probe| probe.follow(&block));
        let mut change = (self.blocks >= self.quiet_until).then(|| self.test(strictness)).flatten();
        if let Some(found) = &change {
            let mut steps = self.steps;
            if steps.is_routine(found, self.between(self.reference), self.latest()) {
                change = None;
            }
            self.steps = steps;
            self.start_regime();
        }
        self.renew_reference();
        change
    }

    fn test(&self, strictness: f64) -> Option<Change> {
        let reference = Some(self.between(self.reference)).filter(|blocks| !blocks.is_empty())?;
        let latest = self.latest();
        let newcomer = self.newcomer(latest).map(|range| Probe::new(range, reference, latest));
        let surprises =
            self.probes.iter().chain(&newcomer).map(|one| (one, one.surprise(latest.len())));
        let (probe, surprise) = surprises.max_by(|a, b| a.1.total_cmp(&b.1))?;
        (surprise > strictness)
            .then(|| Change::between(self.nature, probe.range, reference, probe.changed(latest)))
            .filter(Change::matters)
    }

    /// The category that is commonest in the latest blocks, of those in the last that have no probe.
    fn newcomer(&self, latest: &[Block]) -> Option<Range> {
        let last = latest.last().filter(|_| self.nature == Nature::Categories)?;
        let repeated = last.windows(2).filter(|pair| pair[0] == pair[1]);
        let ranges = repeated.map(|pair| Range(pair[0], pair[0]));
        let unprobed = ranges.filter(|range| self.probes.iter().all(|probe| probe.range != *range));
        let commonest = unprobed.max_by_key(|range| range.count_in(latest))?;
        let recent = &latest[latest.len().saturating_sub(3)..];
        let share = commonest.share_in(latest).max(commonest.share_in(recent) / 2.0);
        (share >= 1.5 * COMMON_SHARE || last[0] == last[SAMPLES - 1]).then_some(commonest)
    }

    /// After an alarm the reference starts afresh. But a column that changes for the third time in a short
    /// while does so by habit, and keeps all its past as its reference.
    fn start_regime(&mut self) {
        let is_habit = self.alarms[0].is_some_and(|at| self.blocks - at <= MOST_REFERENCE as u64);
        self.alarms = [self.alarms[1], Some(self.blocks)];
        self.regime = if is_habit { self.first_kept() } else { self.blocks };
        self.quiet_until = self.blocks + if is_habit { 3 * LONGEST as u64 } else { 0 };
        self.reference = [self.blocks; 2];
        self.probes.clear();
    }

    fn renew_reference(&mut self) {
        let age = self.blocks - self.regime;
        let end = self.blocks - (age / 3).min(LONGEST as u64);
        let start = self.regime.max(end.saturating_sub(MOST_REFERENCE as u64));
        let [old_start, old_end] = self.reference;
        let wait = ((old_end - old_start) / 3).clamp(1, LONGEST_WAIT);
        let is_due = old_start == old_end || end >= old_end + wait;
        if !is_due || end - start < LEAST_REFERENCE || self.blocks + 1 < self.quiet_until {
            return;
        }
        self.reference = [start, end];
        let spare = end.saturating_sub(MOST_REFERENCE as u64).saturating_sub(self.first_kept());
        self.samples.drain(..spare as usize * SAMPLES);
        self.regime = self.regime.max(self.first_kept());
        self.make_probes();
    }

    fn make_probes(&mut self) {
        let reference = self.between(self.reference);
        let ranges = match self.nature {
            _ if reference.is_empty() => Vec::new(),
            Nature::Numbers => ranges_of_numbers(reference),
            Nature::Categories => common_categories(reference),
            Nature::Gaps => vec![Range(1.0, 1.0)],
        };
        self.probes =
            ranges.into_iter().map(|range| Probe::new(range, reference, self.latest())).collect();
        share_doubts(&mut self.probes);
    }

    fn restore(&mut self) -> Result<()> {
        let kept = (self.samples.len() / SAMPLES) as u64;
        let [start, end] = self.reference;
        let is_sound = self.samples.len().is_multiple_of(SAMPLES)
            && self.samples.iter().all(|sample| sample.is_finite())
            && (kept..u64::MAX / 2).contains(&self.blocks)
            && [self.first_kept(), start, end, self.blocks].is_sorted()
            && (self.first_kept()..=self.blocks).contains(&self.regime)
            && end - start <= MOST_REFERENCE as u64
            && self.alarms.iter().flatten().all(|&at| at <= self.blocks)
            && self.quiet_until <= self.blocks + MOST_REFERENCE as u64;
        check_state(is_sound, "the watch on a column is impossible")?;
        self.make_probes();
        Ok(())
    }
}

/// A third of a long reference's samples are enough to cut it. They come from every rank in turn.
fn sorted_samples(reference: &[Block]) -> Vec<f64> {
    let step = if reference.len() > 32 { 3 } else { 1 };
    block::sorted(reference.as_flattened().iter().copied().step_by(step))
}

fn ranges_of_numbers(reference: &[Block]) -> Vec<Range> {
    let sorted = sorted_samples(reference);
    let cuts = CUTS.map(|share| block::quantile(&sorted, share));
    let mut ranges = vec![Range(cuts[0], cuts[4]), Range(cuts[1], cuts[3])];
    for cut in cuts {
        ranges.push(Range(f64::MIN, cut));
        let equals = sorted.partition_point(|&value| value <= cut)
            - sorted.partition_point(|&value| value < cut);
        if equals as f64 >= COMMON_SHARE * sorted.len() as f64 {
            ranges.push(Range(cut, f64::MAX));
        }
    }
    // In a cycle, every other range has been both empty and full.
    let lowest = sorted[0];
    let highest = sorted[sorted.len() - 1];
    let reach = FAR_SPANS * (highest - lowest);
    ranges.push(Range(lowest - reach, highest + reach));
    ranges.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    ranges.dedup();
    ranges
}

fn common_categories(reference: &[Block]) -> Vec<Range> {
    let sorted = sorted_samples(reference);
    let runs = sorted.chunk_by(|a, b| a == b);
    let common = runs.filter(|run| run.len() as f64 >= COMMON_SHARE * sorted.len() as f64);
    common.map(|run| Range(run[0], run[0])).collect()
}
