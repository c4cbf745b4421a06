//! Which rows someone should look at.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use stream::settings::check_range;
use stream::{Result, check_state};

/// A budget's threshold comes from the latest rows: enough for this many flags, and at least so many rows.
const FLAGS_REMEMBERED: f64 = 20.0;
const FEWEST_ROWS: f64 = 1000.0;
/// It is set again each time that one part in so many of those rows is new.
const RENEWALS: usize = 20;
/// Being ahead of the budget by this share of the remembered flags halves the rate that is aimed at, and
/// being as far behind doubles it.
const SLACK: f64 = 0.2;
/// It never gets ahead by more than this share of them.
const MOST_OVERDRAFT: f64 = 0.8;

/// When a row is flagged.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FlagRule {
    /// If the positive class has at least this probability.
    Threshold(f64),
    /// If it is among this share of the latest rows that are likeliest to be positive: from 0.0001 to 1.
    Top(f64),
}

impl FlagRule {
    /// Refuses a probability or a share that is out of its range.
    pub fn validate(self) -> Result<()> {
        match self {
            Self::Threshold(probability) => check_range("threshold", probability, 0.0..=1.0),
            Self::Top(share) => check_range("flag_top", share, 0.0001..=1.0),
        }
    }
}

stream::stored! {
    /// Follows a [`FlagRule`], row by row and without looking ahead.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub struct Flagger {
        rule: FlagRule,
        /// The probabilities of the latest rows, and how many of them the threshold has not seen.
        recent: VecDeque<f64>,
        unseen: usize,
        threshold: f64,
        /// The flags that the budget has allowed, less those that were raised.
        credit: f64,
    }
    transient {
        ranked: Vec<f64>,
    }
}

impl Flagger {
    /// One that has seen no rows. Fails on a bad rule.
    pub fn new(rule: FlagRule) -> Result<Self> {
        rule.validate()?;
        let recent = VecDeque::new();
        Ok(Self { rule, recent, unseen: 0, threshold: 1.0, credit: 0.0, ranked: Vec::new() })
    }

    /// Goes on under another rule, with what it has seen. Fails on a bad one.
    pub fn follow(&mut self, rule: FlagRule) -> Result<()> {
        rule.validate()?;
        if std::mem::replace(&mut self.rule, rule) != rule {
            self.credit = 0.0;
            self.unseen = self.recent.len();
        }
        Ok(())
    }

    /// Its rule.
    pub fn rule(&self) -> FlagRule {
        self.rule
    }

    /// The probability from which rows are now flagged.
    pub fn threshold(&self) -> f64 {
        match self.rule {
            FlagRule::Threshold(probability) => probability,
            FlagRule::Top(_) => self.threshold,
        }
    }

    /// Whether the next row is flagged, given the probability that it is positive.
    #[inline]
    pub fn decide(&mut self, probability: f64) -> bool {
        match self.rule {
            FlagRule::Threshold(least) => probability >= least,
            FlagRule::Top(share) => self.spend(share, probability),
        }
    }

    fn spend(&mut self, share: f64, probability: f64) -> bool {
        let window = (FLAGS_REMEMBERED / share).max(FEWEST_ROWS) as usize;
        if self.unseen > 0 && self.unseen >= self.recent.len() / RENEWALS {
            self.set_threshold(share, window);
        }
        self.credit += share;
        let overdraft = MOST_OVERDRAFT * share * self.recent.len() as f64;
        // Rows that tie with the threshold may be many, and get only what the others have left.
        let is_flagged = match probability > self.threshold {
            true => self.credit + overdraft >= 1.0,
            false => self.credit >= 1.0 && (probability == self.threshold || share == 1.0),
        };
        self.credit -= f64::from(is_flagged);
        self.recent.drain(..(self.recent.len() + 1).saturating_sub(window));
        self.recent.push_back(probability);
        self.unseen += 1;
        is_flagged
    }

    fn set_threshold(&mut self, share: f64, window: usize) {
        let doublings = self.credit / (SLACK * share * window as f64);
        let aim = share * kernels::exp(doublings * std::f64::consts::LN_2);
        let above = (aim * self.recent.len() as f64) as usize;
        self.ranked.clear();
        self.ranked.extend(&self.recent);
        self.threshold = match above < self.ranked.len() {
            true => *self.ranked.select_nth_unstable_by(above, |a, b| b.total_cmp(a)).1,
            false => 0.0,
        };
        self.unseen = 0;
    }

    fn restore(&mut self) -> Result<()> {
        self.rule.validate()?;
        let mut probabilities = self.recent.iter().chain([&self.threshold]);
        let sound = probabilities.all(|probability| (0.0..=1.0).contains(probability))
            && self.credit.is_finite()
            && self.unseen < usize::MAX / 2;
        check_state(sound, "a budget for flags is impossible")
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn a_budget_is_kept_however_the_probabilities_move() {
        // Each takes the share of the stream that has passed, and a random share.
        let streams: [fn(f64, f64) -> f64; 6] = [
            |_, luck| luck,
            |time, luck| luck * [0.01, 0.9, 0.1, 0.5, 0.001][(5.0 * time) as usize],
            |time, _| time,
            |time, _| 1.0 - time,
            |_, _| 0.5,
            |_, luck| f64::from(luck > 0.97),
        ];
        for (number, probability) in streams.into_iter().enumerate() {
            let mut flagger = Flagger::new(FlagRule::Top(0.01)).unwrap();
            let mut rng = stream::seeded_rng(1);
            let mut is_flagged =
                |row| flagger.decide(probability(f64::from(row) / 2e4, rng.random()));
            let flags = (0..20_000).filter(|&row| is_flagged(row)).count();
            assert!((160..=216).contains(&flags), "{number}: {flags}");
        }
    }

    #[test]
    fn a_budget_goes_to_the_likeliest_rows() {
        let mut flagger = Flagger::new(FlagRule::Top(0.05)).unwrap();
        let mut rng = stream::seeded_rng(1);
        let rows = (0..20_000).map(|_| rng.random::<f64>());
        let flagged = Vec::from_iter(rows.filter(|&probability| flagger.decide(probability)));
        let among_the_top = flagged.iter().filter(|&&probability| probability > 0.95).count();
        assert!(among_the_top > 850, "{among_the_top} of {}", flagged.len());
    }
}
