//! What has been counted of some answers.

use serde::{Deserialize, Serialize};
use stream::{Classification, Result, TaskKind};

use crate::results::Answer;
use crate::task::{ScoredTask, is_default};

/// The rows that were answered under a [rule for flagging](crate::FlagRule), after the warm-up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Flags {
    /// All of them, whether they have had a label or not.
    pub rows: u64,
    /// Those that were flagged.
    pub raised: u64,
}

impl Flags {
    /// The share that was flagged; undefined without rows.
    pub fn share(self) -> Option<f64> {
        (self.rows > 0).then(|| self.raised as f64 / self.rows as f64)
    }

    /// A task's scores by name, with the share that was flagged if it has flags.
    pub(crate) fn beside<T: ScoredTask>(
        self,
        scores: &T::Scores,
    ) -> Vec<(&'static str, Option<f64>)> {
        let mut named = T::named(scores);
        named.extend((T::KIND == TaskKind::Classify).then(|| ("flagged.share", self.share())));
        named
    }
}

/// The scores and counts of some answers, such as those to one input.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(bound = "", deny_unknown_fields)]
pub struct Totals<T: ScoredTask = Classification> {
    #[serde(default, skip_serializing_if = "is_default")]
    scorer: T::Scorer,
    scored: u64,
    #[serde(default)]
    unanswered: u64,
    #[serde(default)]
    flags: Flags,
}

impl<T: ScoredTask> Totals<T> {
    /// Counts an answer. Fails on an impossible one.
    #[inline]
    pub fn add(&mut self, answer: &Answer<'_, T>) -> Result<()> {
        if let Some(outcome) = answer.outcome {
            T::record(&mut self.scorer, outcome)?;
            self.scored = self.scored.saturating_add(1);
        }
        self.unanswered = self.unanswered.saturating_add(answer.is_unanswered.into());
        if answer.counts_among_flags {
            self.flags.rows = self.flags.rows.saturating_add(1);
            self.flags.raised = self.flags.raised.saturating_add(answer.is_flagged.into());
        }
        Ok(())
    }

    /// The rows that were scored.
    pub fn scored(&self) -> u64 {
        self.scored
    }

    /// Those that were not, because they came before any label.
    pub fn unanswered(&self) -> u64 {
        self.unanswered
    }

    /// The rows that were flagged.
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The scores.
    pub fn scores(&self) -> T::Scores {
        T::scores(&self.scorer)
    }

    /// The same as [`Summary::named_scores`](crate::Summary::named_scores) gives them.
    pub fn named_scores(&self) -> Vec<(&'static str, Option<f64>)> {
        self.flags.beside::<T>(&self.scores())
    }
}
