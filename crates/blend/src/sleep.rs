//! Letting the experts sleep while labels come too late for them to help.
//!
//! Asleep, they are seldom asked about a row of some age, and the costly ones learn only a sample of the
//! labels. They wake when those trials show a gain, or when the steady answer's errors jump, as after a drift.
//! They wake too when most answers are young again.

use serde::{Deserialize, Serialize};
use stream::Moments;

use crate::Mixer;

/// Answers in the first so many bands, whose ages are below 128, are young. Sleep does not spare the experts those.
pub(crate) const WAKEFUL_BANDS: usize = 4;
/// A label that is less late than this is fresh.
const FRESH_DELAY: u64 = 64;

/// Where the experts do no good, they are asked about one row in so many, to see if that changes.
const TRIAL_PERIOD: u64 = 5;
/// The same while they sleep. It is a prime, so that it falls in with no cycle of the rows.
const SLEEPING_TRIAL_PERIOD: u64 = 31;

/// They do good if their loss is below this share of the steady answer's, and they stay awake if below that one.
const USEFUL_LOSS: f64 = 0.997;
const WAKING_LOSS: f64 = 0.98;
/// They fall asleep after so many late labels without a reason to stay awake.
const CALM_LABELS: u64 = 1024;

/// They also wake once the labels of young answers outnumber the others by so many. A block starts with fewer.
const MOST_YOUNG_LEAD: u64 = 512;

/// The recent error remembers so many labels, and the usual one so many.
const RECENT_LABELS: f64 = 64.0;
const USUAL_LABELS: f64 = 8192.0;
/// It has jumped once it lies so many deviations of one error above the usual.
const JUMP: f64 = 0.7;

/// The experts that learn a label. Each step takes in those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Taught {
    /// Those that only note a row down, and the user's own.
    Cheap,
    /// Also the linear ones that follow the last few rows.
    Quick,
    All,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sleep {
    /// The late labels since there was last a reason to be awake.
    calm_labels: u64,
    /// By how many the labels of answers in the wakeful bands have lately outnumbered the others.
    young_lead: u64,
    /// The steady answer's squared errors.
    recent_error: f64,
    errors: Moments,
}

impl Sleep {
    #[inline]
    pub(crate) fn is_asleep(&self) -> bool {
        self.calm_labels >= CALM_LABELS
    }

    /// Whether the experts are asked about the row with this number, for the mixer of a band after the first.
    #[inline]
    pub(crate) fn asks(&self, row: u64, band: usize, mixer: &Mixer) -> bool {
        if band >= WAKEFUL_BANDS && self.is_asleep() {
            return row.is_multiple_of(SLEEPING_TRIAL_PERIOD);
        }
        row.is_multiple_of(TRIAL_PERIOD) || mixer.beats_anchor(USEFUL_LOSS)
    }

    /// Who learns a label that is so many rows late, for an answer in this band.
    #[inline]
    pub(crate) fn taught(&self, band: usize, delay: u64) -> Taught {
        if !self.is_asleep() {
            return Taught::All;
        }
        match (band < WAKEFUL_BANDS, delay < FRESH_DELAY) {
            (true, true) => Taught::All,
            (false, _) if self.calm_labels.is_multiple_of(SLEEPING_TRIAL_PERIOD) => Taught::All,
            (false, true) => Taught::Quick,
            (_, false) => Taught::Cheap,
        }
    }

    /// Takes the label of an answer in a wakeful band.
    #[inline]
    pub(crate) fn count_young(&mut self) {
        if self.young_lead < MOST_YOUNG_LEAD {
            self.young_lead += 1;
        } else {
            self.calm_labels = 0;
        }
    }

    /// Takes the probability that the steady answer gave to any other label, and the mixer of its band.
    #[inline]
    pub(crate) fn update(&mut self, probability: f64, mixer: &Mixer) {
        self.young_lead = self.young_lead.saturating_sub(1);
        let error = (1.0 - probability) * (1.0 - probability);
        self.recent_error += (error - self.recent_error) / RECENT_LABELS;
        self.errors.add_within(error, USUAL_LABELS);
        let has_jumped = self.recent_error > self.errors.mean() + JUMP * self.errors.deviation();
        if has_jumped || mixer.beats_anchor(WAKING_LOSS) {
            self.calm_labels = 0;
        } else {
            self.calm_labels = self.calm_labels.saturating_add(1);
        }
    }

    pub(crate) fn is_sound(&self) -> bool {
        (0.0..=1.0).contains(&self.recent_error)
    }
}
