//! Finding the rows of earlier tables in a new one.

use foldhash::HashMap;

use crate::fingerprint::Fingerprint;
use crate::runs::Length;

/// Single rows prove an overlap if this many are shared beyond so many times what chance would give.
/// Chance then raises an alarm less than once in a million comparisons.
const SURPLUS_ROWS: f64 = 20.0;
const CHANCE_FACTOR: f64 = 4.0;
/// Two tables with this many rows, all different and all shared, are one table in two orders.
const FEWEST_REORDERED: u64 = 8;

/// An earlier table of which the new one repeats some rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overlap {
    /// Its number among the earlier tables, from 0.
    pub table: usize,
    /// An estimate of the rows that they share. It is 0 if they are too few to estimate.
    pub rows: u64,
}

/// A run of an earlier table that is looked for.
#[derive(Clone, Copy, Debug)]
struct Wanted {
    table: usize,
    /// One that is not sampled is the table's first or last, where most overlaps lie.
    is_sampled: bool,
}

/// What the search needs of an earlier table.
#[derive(Clone, Copy, Debug)]
struct Earlier {
    rows: u64,
    all_differ: bool,
    /// The share of its rows that are sampled, and those of them that came twice.
    share: f64,
    pairs: usize,
    /// For each length, the sampled runs that are looked for.
    sampled: [usize; 3],
}

/// The runs of one earlier table that have come, for each length.
#[derive(Clone, Copy, Debug, Default)]
struct Found {
    sampled: [usize; 3],
    any: [bool; 3],
}

/// Reads a new table row by row, and looks for the rows of earlier ones in it.
///
/// It finds an overlap that has an earlier table's first or last 24 rows, or 4 where rows never repeat.
/// Any other is found by sampling: nearly always from a twentieth of the earlier table, and if the rows
/// are in another order, from half of it.
#[derive(Clone, Debug)]
pub struct Comparison {
    earlier: Vec<Earlier>,
    wanted: HashMap<u64, Wanted>,
    new: Fingerprint,
    /// How often each wanted run has come.
    counts: HashMap<u64, u8>,
    found: HashMap<usize, Found>,
    /// The tables that have a run which ends in the latest row, and had not come before.
    latest_matches: Vec<usize>,
}

impl Comparison {
    /// A search for these tables. Rows that several of them have count for the last.
    pub fn new<'a>(tables: impl IntoIterator<Item = &'a Fingerprint>) -> Self {
        let mut wanted = HashMap::default();
        let mut earlier = Vec::new();
        for (table, print) in tables.into_iter().enumerate() {
            for length in Length::ALL {
                let sample = print.sample(length);
                // A run that a table repeats within itself is part of a cycle, and will come again.
                if length != Length::One && sample.mostly_differ() {
                    let ends = [sample.first, print.latest.run(length)].into_iter().flatten();
                    wanted.extend(ends.map(|run| (run, Wanted { table, is_sampled: false })));
                }
                wanted.extend(sample.seen(1).map(|run| (run, Wanted { table, is_sampled: true })));
            }
            let single_rows = print.sample(Length::One);
            earlier.push(Earlier {
                rows: print.rows(),
                all_differ: single_rows.all_differ(),
                share: single_rows.share(),
                pairs: single_rows.seen(2).count(),
                sampled: Length::ALL.map(|length| print.sample(length).seen(1).count()),
            });
        }
        let (new, counts, found, latest_matches) = Default::default();
        Self { earlier, wanted, new, counts, found, latest_matches }
    }

    /// Forgets the new table's rows so far.
    pub fn restart(&mut self) {
        self.new = Fingerprint::default();
        self.counts.clear();
        self.found.clear();
        self.latest_matches.clear();
    }

    /// Takes the hash of the new table's next row, or of its core.
    #[inline]
    pub fn add(&mut self, row: u64) {
        self.latest_matches.clear();
        let runs = self.new.add_and_give_runs((row, row));
        for (length, run) in Length::ALL.into_iter().zip(runs) {
            if let Some(run) = run
                && let Some(&wanted) = self.wanted.get(&run)
            {
                self.count(length, run, wanted);
            }
        }
    }

    fn count(&mut self, length: Length, run: u64, wanted: Wanted) {
        let count = self.counts.entry(run).or_default();
        *count = count.saturating_add(1);
        self.latest_matches.extend((*count == 1).then_some(wanted.table));
        let found = self.found.entry(wanted.table).or_default();
        found.any[length as usize] = true;
        match *count {
            1 if wanted.is_sampled => found.sampled[length as usize] += 1,
            // A row that comes twice is a common one.
            2 if wanted.is_sampled && length == Length::One => found.sampled[0] -= 1,
            _ => {}
        }
    }

    /// The new table's rows so far.
    pub fn rows(&self) -> u64 {
        self.new.rows()
    }

    /// Whether the latest row adds to an overlap. Unlike [`overlaps`](Self::overlaps), it is quick enough
    /// to ask after every row.
    #[inline]
    pub fn latest_row_overlaps(&self) -> bool {
        let overlaps = |table: &usize| self.proof(&self.earlier[*table], &self.found[table]);
        self.latest_matches.iter().any(|table| overlaps(table).is_some())
    }

    /// The earlier tables that the rows so far repeat, the latest first.
    pub fn overlaps(&self) -> Vec<Overlap> {
        let overlap = |(&table, found): (&usize, &Found)| {
            let earlier = &self.earlier[table];
            let length = self.proof(earlier, found)? as usize;
            let share = found.sampled[length] as f64 / earlier.sampled[length].max(1) as f64;
            Some(Overlap { table, rows: self.rows().min((share * earlier.rows as f64) as u64) })
        };
        let mut overlaps = Vec::from_iter(self.found.iter().filter_map(overlap));
        overlaps.sort_by_key(|overlap| std::cmp::Reverse(overlap.table));
        overlaps
    }

    /// The length of the runs that best measure an overlap, if there is one.
    fn proof(&self, earlier: &Earlier, found: &Found) -> Option<Length> {
        let shared_rows = found.sampled[Length::One as usize];
        let all_differ = earlier.all_differ && self.new.sample(Length::One).all_differ();
        let is_reordered = shared_rows as u64 == earlier.rows
            && earlier.rows == self.rows()
            && earlier.rows >= FEWEST_REORDERED;
        if shared_rows as f64 >= SURPLUS_ROWS + CHANCE_FACTOR * self.shared_by_chance(earlier)
            || (all_differ && (found.any[Length::Short as usize] || is_reordered))
        {
            return Some(Length::One);
        }
        found.any[Length::Long as usize].then_some(Length::Long)
    }

    /// A bound on the sampled rows that both tables would have just once, if they were drawn apart.
    ///
    /// By Good and Turing's argument, a table of n rows with d pairs shares at most about 2dm/n of its
    /// single rows with another of m rows. Either table's pairs give such a bound.
    fn shared_by_chance(&self, earlier: &Earlier) -> f64 {
        const UNSEEN_PAIRS: usize = 2;
        let sample = self.new.sample(Length::One);
        let ratio = self.rows() as f64 / earlier.rows as f64;
        let by_earlier = (earlier.pairs + UNSEEN_PAIRS) as f64 * ratio;
        let new_pairs = (sample.seen(2).count() + UNSEEN_PAIRS) as f64;
        let by_new = new_pairs / ratio * earlier.share / sample.share();
        2.0 * by_earlier.min(by_new)
    }
}
