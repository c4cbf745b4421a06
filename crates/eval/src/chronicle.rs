//! How an evaluation went over time.

use drift::{Adwin, Detector, Signal};
use metrics::{Outcome, Period, Tally, Timeline};
use stream::Gauge;

/// The detector takes the mean of up to so many errors, once periods are 500 times as long as that.
const LARGEST_GROUP: u64 = 16;
const SCORES: [&str; 3] = ["accuracy", "no_change", "majority"];

/// A timeline, and the outcomes in each of its periods.
#[derive(Clone, Debug)]
struct Course {
    timeline: Timeline,
    periods: Vec<Period>,
}

impl Course {
    fn starting_at(row: u64) -> Self {
        Self { timeline: Timeline::starting_at(row), periods: Vec::new() }
    }

    /// Says whether the row opens a period.
    #[inline]
    fn next_row(&mut self) -> bool {
        let opens = self.timeline.next_row();
        if opens {
            self.open_period();
        }
        opens
    }

    #[cold]
    fn open_period(&mut self) {
        let have_lengthened = self.timeline.periods().len() <= self.periods.len();
        if have_lengthened {
            self.periods = self.periods.chunks(2).map(Period::joined).collect();
            self.periods.iter_mut().for_each(Period::close);
        } else if let Some(last) = self.periods.last_mut() {
            last.close();
        }
        self.periods.push(Period::default());
    }

    #[inline]
    fn add(&mut self, outcome: &Outcome) {
        if let Some(period) = self.periods.last_mut() {
            period.add(outcome);
        }
    }
}

/// The scores of a model and of the baselines, the model's gauges, and drift alarms, in bounded memory.
///
/// An alarm is ADWIN seeing the model's error rise. The model knows nothing of it.
#[derive(Clone, Debug)]
pub struct Chronicle {
    by_input: Course,
    /// The outcomes again, in periods of scored rows, which stay fine however long the warm-up was.
    by_scored: Course,
    detector: Adwin,
    /// The errors, and the rows, that the detector has not had yet.
    group: [f64; 2],
    /// Whether the current period still lacks a reading of the gauges.
    unread: bool,
}

impl Chronicle {
    pub(crate) fn starting_at(row: u64) -> Self {
        let mut by_input = Course::starting_at(row);
        for name in SCORES {
            by_input.timeline.figure(name);
        }
        let by_scored = Course::starting_at(0);
        Self { by_input, by_scored, detector: Adwin::default(), group: [0.0; 2], unread: false }
    }

    /// The periods and the alarms, with the scores and then the gauges as its figures.
    pub fn timeline(&self) -> &Timeline {
        &self.by_input.timeline
    }

    /// The model's hits in each period.
    pub fn hits(&self) -> &[Tally] {
        self.figure(0)
    }

    /// The no-change baseline's.
    pub fn no_change_hits(&self) -> &[Tally] {
        self.figure(1)
    }

    /// The majority baseline's.
    pub fn majority_hits(&self) -> &[Tally] {
        self.figure(2)
    }

    fn figure(&self, number: usize) -> &[Tally] {
        self.by_input.timeline.figures().nth(number).unwrap_or_default().1
    }

    /// Each gauge's readings in each period.
    pub fn gauges(&self) -> impl Iterator<Item = (&str, &[Tally])> {
        self.by_input.timeline.figures().skip(SCORES.len())
    }

    /// The model's outcomes in each period.
    pub fn periods(&self) -> &[Period] {
        &self.by_input.periods
    }

    pub(crate) fn scored_periods(&self) -> &[Period] {
        &self.by_scored.periods
    }

    #[inline]
    pub(crate) fn next_row(&mut self, time: Option<i64>) {
        self.unread |= self.by_input.next_row();
        if let Some(time) = time {
            self.by_input.timeline.set_time(time);
        }
    }

    #[inline]
    pub(crate) fn score(&mut self, outcome: &Outcome) {
        let guesses = [outcome.predicted, outcome.guesses.no_change, outcome.guesses.majority];
        let hits = guesses.map(|guess| f64::from(guess == Some(outcome.truth)));
        for (figure, hit) in hits.into_iter().enumerate() {
            self.by_input.timeline.add_weighted(figure, hit, outcome.weight);
        }
        self.by_input.add(outcome);
        self.by_scored.next_row();
        self.by_scored.add(outcome);
        self.group = [self.group[0] + 1.0 - hits[0], self.group[1] + 1.0];
        if (self.group[1] as u64) < (self.by_input.timeline.span() / 500).min(LARGEST_GROUP) {
            return;
        }
        let [errors, rows] = std::mem::take(&mut self.group);
        if matches!(self.detector.update(errors / rows), Ok(Signal::RISE)) {
            // One change would otherwise raise several alarms.
            self.detector.reset();
            self.by_input.timeline.alarm();
        }
    }

    /// Takes one reading in each period.
    #[inline]
    pub(crate) fn read_gauges(&mut self, gauges: impl FnOnce() -> Vec<Gauge>) {
        if std::mem::take(&mut self.unread) {
            for Gauge { name, value, .. } in gauges() {
                let timeline = &mut self.by_input.timeline;
                if let Some(figure) = timeline.figure(&name) {
                    timeline.add(figure, value);
                }
            }
        }
    }
}
