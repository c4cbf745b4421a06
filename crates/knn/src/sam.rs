//! Nearest neighbours with a self-adjusting memory.

use kernels::LANES;
use stream::{
    Build, Classifier, Context, Gauge, MAX_CLASSES, Prediction, Predictions, Result, Rng, Rows,
    Settings, check_class, check_complete, check_state, heap_bytes, likeliest,
};

use crate::long_term::reach;
use crate::nearest::Nearest;
use crate::window::Window;

/// A row's record has a bit for each short-term window that got it right: the whole, its newer half,
/// and so on. The top bits are for the three memories as they stood.
const MEMORIES: [u32; 3] = [29, 30, 31];
const WINDOW_BITS: u32 = (1 << MEMORIES[0]) - 1;

stream::settings! {
    /// Settings for [`SamKnn`].
    pub struct SamKnnSettings {
        /// Neighbours that vote, each by one over its distance.
        k: usize = 5, in 1..=1000;
        /// Rows in both memories together; fewer if the memory budget is too small for them.
        window: usize = 5000, in 20..=100_000_000;
        /// Fewest rows to which the short-term memory is cut.
        shortest: usize = 50, in 1..;
        /// Share of the rows that the long-term memory may hold before it is compressed.
        long_term: f64 = 0.4, in 0.0..=0.9;
    }
}

stream::stored! {
    /// SAM-kNN, after Losing, Hammer and Wersing (2016).
    ///
    /// A short-term memory is halved whenever its newer half has been right more often. What it drops
    /// goes to a long-term memory, less what contradicts the present. Whichever of the two, or of their
    /// union, has lately been right most often answers.
    #[derive(Clone, Debug)]
    pub struct SamKnn {
        settings: SamKnnSettings,
        short: Window,
        long: Window,
        /// One for each row of the short-term memory.
        records: Vec<u32>,
        classes: usize,
        cuts: u64,
        rng: Rng,
    }
    transient {
        scratch: Prediction,
        retesting: Retesting,
    }
}

/// Buffers for testing a window again, which on a noisy stream happens every few dozen rows.
#[derive(Clone, Debug, Default)]
struct Retesting {
    x: Vec<f64>,
    votes: Vec<f64>,
    distances: Vec<f64>,
    best: Vec<f64>,
}

impl Build for SamKnnSettings {
    type Model = SamKnn;

    fn build(&self, context: &Context) -> Result<SamKnn> {
        self.validate()?;
        let width = context.numeric_width()?;
        // Either memory may come to hold nearly all rows, and a cut copies some.
        let group = 3 * Window::group_bytes(width) + 4 * LANES * size_of::<f64>();
        let fixed =
            size_of::<SamKnn>() + (8 * MAX_CLASSES + 16 * self.k + 4 * width) * size_of::<f64>();
        let rows = self.window.min((3 + context.left_after(fixed + 4 * group)? / group) * LANES);
        let memory = Window::new(width, rows + 1);
        Ok(SamKnn {
            settings: self.clone(),
            short: memory.clone(),
            long: memory,
            records: Vec::new(),
            classes: 0,
            cuts: 0,
            rng: context.rng(),
            scratch: Prediction::new(),
            retesting: Retesting::default(),
        })
    }
}

fn vote(neighbours: impl Iterator<Item = (f64, usize)>, votes: &mut [f64]) -> Option<usize> {
    votes.fill(0.0);
    neighbours.for_each(|(distance, class)| votes[class] += distance.sqrt().max(1e-9).recip());
    likeliest(votes).filter(|&class| votes[class] > 0.0)
}

fn labelled(nearest: &Nearest<'_>, rows: &Window) -> impl Iterator<Item = (f64, usize)> + Clone {
    nearest.found().map(|(distance, slot)| (distance, rows.label(slot)))
}

impl SamKnn {
    /// The windows that are compared, of a short-term memory with `len` rows.
    fn windows(&self, len: usize) -> u32 {
        (len / self.settings.shortest).max(1).ilog2() + 1
    }

    fn hits(records: &[u32], bit: u32) -> u32 {
        records.iter().map(|record| record >> bit & 1).sum()
    }

    /// Writes the answer. If given the class, it also gives the row's record and its reach, and leaves
    /// its nearest long-term rows in `long_best`.
    fn consult(
        &self,
        x: &[f64],
        class: Option<usize>,
        long_best: &mut Vec<f64>,
        out: &mut Prediction,
    ) -> (u32, Option<f64>) {
        let k = self.settings.k;
        let len = self.short.len();
        let mut record = 0;
        let trusted = likeliest(&MEMORIES.map(|bit| f64::from(Self::hits(&self.records, bit))));
        out.with_scratch(|distances, out| {
            out.with_scratch(|short_best, out| {
                let votes = out.begin(self.classes);
                let mut short = Nearest::new(k, short_best);
                let mut offered = len;
                self.short.distances(x, distances);
                for window in (0..self.windows(len + 1)).rev() {
                    let start = (len + 1 - ((len + 1) >> window)).min(len);
                    short.offer_backwards(distances, start..std::mem::replace(&mut offered, start));
                    record |=
                        u32::from(vote(labelled(&short, &self.short), votes) == class) << window;
                }
                let mut long = Nearest::new(k, long_best);
                self.long.distances(x, distances);
                long.offer_backwards(distances, 0..self.long.len());

                let new = labelled(&short, &self.short);
                let old = labelled(&long, &self.long);
                let from_old = old
                    .clone()
                    .enumerate()
                    .filter(|(rank, old)| {
                        rank + new.clone().filter(|new| new.0 <= old.0).count() < k
                    })
                    .count();
                let mut ask = |memory: usize| {
                    let [from_new, from_old] = [[k, 0], [0, k], [k - from_old, from_old]][memory];
                    vote(new.clone().take(from_new).chain(old.clone().take(from_old)), votes)
                };
                (0..3).for_each(|memory| {
                    record |= u32::from(ask(memory) == class) << MEMORIES[memory]
                });
                trusted.and_then(&mut ask).or_else(|| ask(0));
                out.normalise();
                (record, class.and_then(|class| reach(&short, &self.short, class)))
            })
        })
    }

    fn step(&mut self, x: &[f64], class: usize, out: &mut Prediction) -> Result<()> {
        self.check_row(x, class)?;
        let record = out.with_scratch(|long_best, out| {
            let (record, reach) = self.consult(x, Some(class), long_best, out);
            self.long.clean(long_best.as_chunks().0, class, reach.unwrap_or(-1.0));
            record
        });
        self.classes = self.classes.max(class + 1);
        self.short.push(x, class);
        self.records.push(record);
        let len = self.short.len();
        if self.windows(len) > self.windows(len - 1) {
            self.retest(self.windows(len) - 1);
        }
        self.cut_if_stale();
        self.make_room()
    }

    /// Tests each row of a window on those before it in that window alone. The running records are
    /// only near to that, because a window's start moves. Its first rows lack neighbours, and keep theirs.
    fn retest(&mut self, window: u32) {
        let Retesting { x, votes, distances, best } = &mut self.retesting;
        let len = self.short.len();
        let start = self.short.len() - (self.short.len() >> window);
        votes.resize(self.classes, 0.0);
        for slot in start + self.settings.k..len {
            x.clear();
            x.extend(self.short.row(slot));
            self.short.distances_within(start..slot, x, distances);
            let mut nearest = Nearest::new(self.settings.k, best);
            nearest.offer_backwards(distances, start..slot);
            let hit = vote(labelled(&nearest, &self.short), votes) == Some(self.short.label(slot));
            self.records[slot] = self.records[slot] & !(1 << window) | u32::from(hit) << window;
        }
    }

    fn cut_if_stale(&mut self) {
        let len = self.short.len();
        let mut retested = 1_u32;
        let best = loop {
            let accuracy = |window: u32| {
                f64::from(Self::hits(&self.records[len - (len >> window)..], window))
                    / (len >> window) as f64
            };
            let ranked = (0..self.windows(len)).map(|window| (accuracy(window), window));
            let best = ranked
                .reduce(|best, next| if next.0 > best.0 { next } else { best })
                .map_or(0, |best| best.1);
            if retested >> best & 1 == 1 {
                break best;
            }
            self.retest(best);
            retested |= 1 << best;
        };
        if best > 0 {
            let mut dropped = Window::new(self.short.width(), len);
            move_oldest(&mut self.short, len - (len >> best), &mut dropped);
            self.records.drain(..dropped.len());
            self.records.iter_mut().for_each(|record| {
                *record = *record & !WINDOW_BITS | (*record & WINDOW_BITS) >> best
            });
            self.clean_by_the_present(&mut dropped);
            let kept = dropped.len();
            move_oldest(&mut dropped, kept, &mut self.long);
            self.cuts = self.cuts.saturating_add(1);
        }
    }

    fn clean_by_the_present(&self, dropped: &mut Window) {
        let k = self.settings.k;
        let mut x = Vec::new();
        let mut distances = Vec::new();
        let mut best = Vec::new();
        for slot in 0..self.short.len() {
            x.clear();
            x.extend(self.short.row(slot));
            self.short.distances(&x, &mut distances);
            distances[slot] = f64::INFINITY;
            let mut nearest = Nearest::new(k, &mut best);
            nearest.offer_backwards(&distances, 0..self.short.len());
            let Some(reach) = reach(&nearest, &self.short, self.short.label(slot)) else {
                continue;
            };
            dropped.distances(&x, &mut distances);
            Nearest::new(k, &mut best).offer_backwards(&distances, 0..dropped.len());
            dropped.clean(best.as_chunks().0, self.short.label(slot), reach);
        }
    }

    /// When the memories are full, the oldest rows pass to the long-term one, which is then halved.
    fn make_room(&mut self) -> Result<()> {
        let rows = self.short.capacity() - 1;
        if self.short.len() + self.long.len() <= rows {
            return Ok(());
        }
        let allowed = (self.settings.long_term * rows as f64) as usize;
        if self.long.len() <= allowed {
            let moved =
                (allowed - self.long.len() + (rows / 10).min(200)).min(self.short.len() - 1);
            move_oldest(&mut self.short, moved, &mut self.long);
            self.records.drain(..moved);
        }
        self.long.compress(&mut self.rng)?;
        // Classes of one row each cannot be halved.
        let room = rows.saturating_sub(self.short.len()).min(rows / 2);
        self.long.retain(|slot| slot < room);
        Ok(())
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        let Self { short, long, .. } = self;
        let sound = (short.width(), short.capacity()) == (long.width(), long.capacity())
            && (short.len() + long.len()).max(20) < short.capacity()
            && short.capacity() <= self.settings.window + 1
            && self.records.len() == short.len()
            && self.classes <= MAX_CLASSES
            && [short, long]
                .iter()
                .all(|rows| (0..rows.len()).all(|slot| rows.label(slot) < self.classes));
        check_state(sound, "the two memories do not fit each other")
    }
}

fn move_oldest(from: &mut Window, count: usize, to: &mut Window) {
    let mut x = Vec::new();
    for slot in 0..count {
        x.clear();
        x.extend(from.row(slot));
        to.push(&x, from.label(slot));
    }
    from.retain(|slot| slot >= count);
}

impl Classifier for SamKnn {
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        check_complete(x, self.short.width()).and(check_class(class))
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        let mut scratch = std::mem::take(&mut self.scratch);
        let learned = self.step(x, class, &mut scratch);
        self.scratch = scratch;
        learned
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        check_complete(x, self.short.width())?;
        out.with_scratch(|long_best, out| self.consult(x, None, long_best, out));
        Ok(())
    }

    fn test_then_train(
        &mut self,
        rows: Rows<'_>,
        labels: &[usize],
        out: &mut Predictions,
    ) -> Result<()> {
        rows.with_labels(labels)?
            .try_for_each(|(x, class)| out.push_with(|answer| self.step(x, class, answer)))
    }

    fn n_classes(&self) -> usize {
        self.classes
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + self.short.heap_bytes()
            + self.long.heap_bytes()
            + heap_bytes(&self.records)
            + self.scratch.heap_bytes()
            + heap_bytes(&self.retesting.distances)
    }

    fn gauges(&self) -> Vec<Gauge> {
        let counts = [
            ("short_term_rows", self.short.len() as u64),
            ("long_term_rows", self.long.len() as u64),
            ("drifts", self.cuts),
        ];
        counts.map(|(name, count)| Gauge::new(name, count as f64)).into()
    }
}
