//! How an evaluation went over time.

use drift::{Adwin, Detector, Signal};
use metrics::{Outcome, Tally, Timeline};
use stream::Gauge;

/// The detector takes the mean of up to so many errors, once periods are 500 times as long as that.
const LARGEST_GROUP: u64 = 16;
const SCORES: [&str; 3] = ["accuracy", "no_change", "majority"];

/// The accuracy of a model and of the baselines, the model's gauges, and drift alarms, in bounded memory.
///
/// An alarm is ADWIN seeing the model's error rise. The model knows nothing of it.
#[derive(Clone, Debug)]
pub struct Chronicle {
    timeline: Timeline,
    /// The hits again, in periods of scored rows, which stay fine however long the warm-up was.
    scored: Timeline,
    detector: Adwin,
    /// The errors, and the rows, that the detector has not had yet.
    group: [u32; 2],
    /// Whether the current period still lacks a reading of the gauges.
    unread: bool,
}

impl Chronicle {
    pub(crate) fn starting_at(row: u64) -> Self {
        let mut timeline = Timeline::starting_at(row);
        for name in SCORES {
            timeline.figure(name);
        }
        let mut scored = Timeline::starting_at(0);
        scored.figure(SCORES[0]);
        Self { timeline, scored, detector: Adwin::default(), group: [0; 2], unread: false }
    }

    /// The periods and the alarms, with the scores and then the gauges as its figures.
    pub fn timeline(&self) -> &Timeline {
        &self.timeline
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
        self.timeline.figures().nth(number).unwrap_or_default().1
    }

    /// Each gauge's readings in each period.
    pub fn gauges(&self) -> impl Iterator<Item = (&str, &[Tally])> {
        self.timeline.figures().skip(SCORES.len())
    }

    pub(crate) fn scored_hits(&self) -> &[Tally] {
        self.scored.figures().next().unwrap_or_default().1
    }

    #[inline]
    pub(crate) fn next_row(&mut self) {
        self.unread |= self.timeline.next_row();
    }

    #[inline]
    pub(crate) fn score(&mut self, outcome: &Outcome) {
        let guesses = [outcome.predicted, outcome.guesses.no_change, outcome.guesses.majority];
        for (figure, guess) in guesses.into_iter().enumerate() {
            self.timeline.add(figure, f64::from(guess == Some(outcome.truth)));
        }
        self.scored.next_row();
        self.scored.add(0, f64::from(outcome.is_right()));
        self.group = [self.group[0] + u32::from(!outcome.is_right()), self.group[1] + 1];
        if u64::from(self.group[1]) < (self.timeline.span() / 500).min(LARGEST_GROUP) {
            return;
        }
        let [errors, rows] = std::mem::take(&mut self.group).map(f64::from);
        if matches!(self.detector.update(errors / rows), Ok(Signal::RISE)) {
            // One change would otherwise raise several alarms.
            self.detector.reset();
            self.timeline.alarm();
        }
    }

    /// Takes one reading in each period.
    #[inline]
    pub(crate) fn read_gauges(&mut self, gauges: impl FnOnce() -> Vec<Gauge>) {
        if std::mem::take(&mut self.unread) {
            for Gauge { name, value, .. } in gauges() {
                self.timeline
                    .figure(&name)
                    .into_iter()
                    .for_each(|figure| self.timeline.add(figure, value));
            }
        }
    }
}
