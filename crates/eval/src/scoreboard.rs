//! Scoring answers beside the baselines, which get each label exactly when the model does.

use serde::{Deserialize, Serialize};
use stream::Result;

use crate::chronicle::Chronicle;
use crate::flagging::Flagger;
use crate::results::Answer;
use crate::task::{Circumstances, ScoredTask, is_default};
use crate::totals::Totals;

/// What was noted beside a row's answer, when that was given.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Remarks<T: ScoredTask> {
    pub(crate) guesses: T::Guesses,
    pub(crate) flag: Option<bool>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(bound = "", deny_unknown_fields)]
pub(crate) struct Scoreboard<T: ScoredTask> {
    pub(crate) totals: Totals<T>,
    #[serde(default, skip_serializing_if = "is_default")]
    baselines: T::Baselines,
    #[serde(default)]
    pub(crate) named_positive: Option<usize>,
    #[serde(default)]
    pub(crate) flagger: Option<Flagger>,
    #[serde(skip)]
    pub(crate) chronicle: Option<Chronicle>,
}

impl<T: ScoredTask> Scoreboard<T> {
    #[inline]
    pub(crate) fn positive(&self) -> Option<usize> {
        self.named_positive.or_else(|| T::usual_positive(&self.baselines))
    }

    /// Asks the baselines about a row that has just been answered, and decides whether it is flagged.
    #[inline]
    pub(crate) fn remark_on(&mut self, answer: &[f64]) -> Remarks<T> {
        let probability = self.positive().and_then(|positive| answer.get(positive));
        let flag = self
            .flagger
            .as_mut()
            .filter(|_| !answer.is_empty())
            .map(|flagger| probability.is_some_and(|&probability| flagger.decide(probability)));
        Remarks { guesses: T::guess(&self.baselines), flag }
    }

    #[inline]
    pub(crate) fn teach_baselines(&mut self, target: T::Target, weight: f64) -> Result<()> {
        T::teach_baselines(&mut self.baselines, target, weight)
    }

    /// Counts a row of the input, whether it is scored or not.
    #[inline]
    pub(crate) fn next_row(&mut self, time: Option<i64>) {
        if let Some(chronicle) = &mut self.chronicle {
            chronicle.next_row(time);
        }
    }

    /// Counts an answer, and scores it if there is a label with a weight to score it by.
    #[inline]
    pub(crate) fn enter(
        &mut self,
        answer: &mut Answer<'_, T>,
        Remarks { guesses, flag }: Remarks<T>,
        label: Option<(T::Target, f64)>,
    ) -> Result<()> {
        answer.is_flagged = flag == Some(true);
        answer.counts_among_flags &= flag.is_some();
        if let Some((target, weight)) = label.filter(|&(_, weight)| weight != 0.0) {
            answer.is_unanswered =
                answer.probabilities.is_empty() && guesses == T::Guesses::default();
            let given = Circumstances { guesses, weight, positive: self.positive(), flag };
            let judge = || T::judge(answer.probabilities, target, given);
            answer.outcome = (!answer.is_unanswered).then(judge);
        }
        self.count(answer)
    }

    #[inline]
    pub(crate) fn count(&mut self, answer: &Answer<'_, T>) -> Result<()> {
        self.totals.add(answer)?;
        if let (Some(chronicle), Some(outcome)) = (&mut self.chronicle, &answer.outcome) {
            T::chronicle(chronicle, outcome);
        }
        Ok(())
    }
}
