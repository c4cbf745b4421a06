//! How an evaluation went over time.

use drift::{Adwin, Detector, Signal};
use metrics::{Tally, Timeline};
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
    group: [f64; 2],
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
        Self { timeline, scored, detector: Adwin::default(), group: [0.0; 2], unread: false }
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

    /// Takes the hits of the model and of the two baselines.
    #[inline]
    pub(crate) fn score(&mut self, hits: [f64; 3]) {
        for (figure, hit) in hits.into_iter().enumerate() {
            self.timeline.add(figure, hit);
        }
        self.scored.next_row();
        self.scored.add(0, hits[0]);
        self.group = [self.group[0] + 1.0 - hits[0], self.group[1] + 1.0];
        if (self.group[1] as u64) < (self.timeline.span() / 500).min(LARGEST_GROUP) {
            return;
        }
        let [errors, rows] = std::mem::take(&mut self.group);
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
