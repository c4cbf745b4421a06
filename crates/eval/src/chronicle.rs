//! How an evaluation went over time.

use drift::{Adwin, Detector, Signal};
use metrics::{NumberOutcome, Outcome, Period, Tally, Timeline};
use stream::{Gauge, Moments, TaskKind};

/// The detector takes the mean of up to so many errors, once periods are 500 times as long as that.
const LARGEST_GROUP: u64 = 16;
/// The first figures of a timeline: the model's score, and then the baselines'.
const SCORES: usize = 3;

/// The errors of a number that the usual one remembers.
const ERRORS_REMEMBERED: f64 = 5000.0;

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
    fn add(&mut self, add: impl Fn(&mut Period)) {
        self.periods.last_mut().into_iter().for_each(add);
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
    task: TaskKind,
    /// The sizes of a number's errors, by which the detector's are scaled.
    errors: Moments,
}

impl Chronicle {
    pub(crate) fn starting_at(row: u64, task: TaskKind) -> Self {
        let mut by_input = Course::starting_at(row);
        let names: [&str; SCORES] = match task {
            TaskKind::Classify => ["accuracy", "no_change", "majority"],
            TaskKind::Regress => ["mae", "last", "mean"],
        };
        for name in names {
            by_input.timeline.figure(name);
        }
        Self {
            by_input,
            by_scored: Course::starting_at(0),
            detector: Adwin::default(),
            group: [0.0; 2],
            unread: false,
            task,
            errors: Moments::default(),
        }
    }

    /// What was predicted.
    pub fn task(&self) -> TaskKind {
        self.task
    }

    /// The periods and the alarms, with the scores and then the gauges as its figures.
    pub fn timeline(&self) -> &Timeline {
        &self.by_input.timeline
    }

    /// As [`Timeline::date_by`].
    pub fn date_by(&mut self, other: &Timeline) {
        self.by_input.timeline.date_by(other);
    }

    /// The model's hits in each period; for a number, the sizes of its errors.
    pub fn hits(&self) -> &[Tally] {
        self.figure(0)
    }

    /// Those of repeating the last label.
    pub fn no_change_hits(&self) -> &[Tally] {
        self.figure(1)
    }

    /// Those of the majority, or of the mean.
    pub fn majority_hits(&self) -> &[Tally] {
        self.figure(2)
    }

    fn figure(&self, number: usize) -> &[Tally] {
        self.by_input.timeline.figures().nth(number).unwrap_or_default().1
    }

    /// Each gauge's readings in each period.
    pub fn gauges(&self) -> impl Iterator<Item = (&str, &[Tally])> {
        self.by_input.timeline.figures().skip(SCORES)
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
        self.enter((hits, outcome.weight), |period| period.add(outcome));
        self.watch(1.0 - hits[0]);
    }

    #[inline]
    pub(crate) fn score_number(&mut self, outcome: &NumberOutcome) {
        let [last, mean] = outcome.guesses.map_or([f64::NAN; 2], |both| [both.last, both.mean]);
        let errors = [outcome.predicted, last, mean].map(|number| (outcome.truth - number).abs());
        self.enter((errors, outcome.weight), |period| period.add_number(outcome));
        // An error of the usual size is half wrong, and a wild one hardly moves the usual size.
        let usual = self.errors.mean();
        let counted = if usual > 0.0 { errors[0].min(10.0 * usual) } else { errors[0] };
        self.errors.add_within(counted, ERRORS_REMEMBERED);
        self.watch(if errors[0] > 0.0 { errors[0] / (errors[0] + usual) } else { 0.0 });
    }

    #[inline]
    fn enter(&mut self, (figures, weight): ([f64; SCORES], f64), add: impl Fn(&mut Period) + Copy) {
        for (figure, value) in figures.into_iter().enumerate() {
            self.by_input.timeline.add_weighted(figure, value, weight);
        }
        self.by_input.add(add);
        self.by_scored.next_row();
        self.by_scored.add(add);
    }

    /// Takes an error from 0 to 1.
    #[inline]
    fn watch(&mut self, error: f64) {
        self.group = [self.group[0] + error, self.group[1] + 1.0];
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
