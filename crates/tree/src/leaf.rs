//! A leaf: what it has seen, and how it answers.

use serde::{Deserialize, Serialize};
use stream::{ClassCounts, Prediction, Result, Shape, check_state, grow_exactly, likeliest};

use crate::evidence::Evidence;
use crate::{HoeffdingTreeSettings, LeafRule};

/// A checked row of positive weight.
#[derive(Clone, Copy)]
pub(crate) struct WeightedRow<'a> {
    pub(crate) x: &'a [f64],
    pub(crate) class: usize,
    pub(crate) weight: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Leaf {
    /// The rows seen here, and its share of those that its parent saw.
    pub(crate) counts: ClassCounts,
    /// The same, fading; empty unless the leaf answers by them and has had a row.
    recent: Vec<f64>,
    /// `None` while the leaf sleeps to save memory.
    pub(crate) evidence: Option<Evidence>,
    pub(crate) since_attempt: f64,
    /// The weight of rows that naive Bayes got right, less that which the majority did.
    bayes_lead: f64,
}

impl Leaf {
    pub(crate) fn new(evidence: Evidence, inherited: &[f64]) -> Self {
        let mut counts = ClassCounts::default();
        for (class, &weight) in
            inherited.iter().enumerate().rev().filter(|(_, weight)| **weight > 0.0)
        {
            counts.add(class, weight);
        }
        Self {
            counts,
            recent: Vec::new(),
            evidence: Some(evidence),
            since_attempt: 0.0,
            bayes_lead: 0.0,
        }
    }

    /// The class counts by which it answers.
    #[inline]
    pub(crate) fn shares(&self) -> &[f64] {
        if self.recent.is_empty() { self.counts.weights() } else { &self.recent }
    }

    /// Whether naive Bayes answers here, and not the class counts.
    #[inline]
    fn trusts_bayes(&self, rule: LeafRule) -> bool {
        self.evidence.is_some()
            && (rule == LeafRule::Bayes || (rule == LeafRule::Adaptive && self.bayes_lead >= 0.0))
    }

    /// Replaces `scores` with those of naive Bayes, or empties it if the leaf has no use for them.
    #[inline]
    pub(crate) fn score(&self, rule: LeafRule, shape: &Shape, x: &[f64], scores: &mut Vec<f64>) {
        scores.clear();
        if let Some(evidence) =
            self.evidence.as_ref().filter(|_| matches!(rule, LeafRule::Bayes | LeafRule::Adaptive))
        {
            scores.resize(self.counts.n_classes(), 0.0);
            evidence.bayes_scores(shape, x, self.counts.weights(), scores);
        }
    }

    /// Writes the answer for a row with these [`score`](Self::score)s.
    #[inline]
    pub(crate) fn answer(&self, rule: LeafRule, scores: &[f64], out: &mut Prediction) {
        if self.trusts_bayes(rule) {
            let probabilities = out.begin(scores.len());
            probabilities.copy_from_slice(scores);
            kernels::softmax(probabilities);
        } else {
            out.set_proportional(self.shares());
        }
    }

    pub(crate) fn predict(&self, rule: LeafRule, shape: &Shape, x: &[f64], out: &mut Prediction) {
        out.with_scratch(|scores, out| {
            if self.trusts_bayes(rule) {
                self.score(rule, shape, x, scores);
            }
            self.answer(rule, scores, out);
        });
    }

    /// The class that the leaf names for a row with these scores.
    #[inline]
    pub(crate) fn guess(&self, rule: LeafRule, scores: &[f64]) -> Option<usize> {
        if self.trusts_bayes(rule) { likeliest(scores) } else { likeliest(self.shares()) }
    }

    /// Learns a row with these scores, and gives the bytes by which the leaf grew.
    #[inline]
    pub(crate) fn learn(
        &mut self,
        shape: &Shape,
        settings: &HoeffdingTreeSettings,
        WeightedRow { x, class, weight }: WeightedRow<'_>,
        scores: &[f64],
    ) -> usize {
        let faded = if settings.leaves == LeafRule::Recent {
            self.fade(settings.fade, class, weight)
        } else {
            0
        };
        if let Some(bayes) = likeliest(scores) {
            let majority_right = self.counts.majority() == Some(class);
            self.bayes_lead += weight * (f64::from(bayes == class) - f64::from(majority_right));
        }
        let new_classes = (class + 1).saturating_sub(self.counts.n_classes());
        self.counts.add(class, weight);
        self.since_attempt += weight;
        let growth =
            self.evidence.as_mut().map_or(0, |evidence| evidence.learn(shape, x, class, weight));
        growth + (new_classes + faded) * size_of::<f64>()
    }

    /// Counts a row among the recent ones, and gives the number of counts that were added.
    #[inline]
    fn fade(&mut self, kept: f64, class: usize, weight: f64) -> usize {
        let before = self.recent.len();
        if before == 0 {
            // What it has inherited counts as two such rows.
            let worth = 2.0 * weight / self.counts.total();
            self.recent = self.counts.weights().iter().map(|count| count * worth).collect();
        }
        if class >= self.recent.len() {
            grow_exactly(&mut self.recent, class + 1, 0.0);
        }
        // A count is dropped before it becomes subnormal, which would be slow.
        self.recent
            .iter_mut()
            .for_each(|count| *count = if *count > 1e-100 { *count * kept } else { 0.0 });
        self.recent[class] += weight;
        self.recent.len() - before
    }

    /// The weight of the rows that its majority gets wrong: the most that splitting it could gain.
    pub(crate) fn promise(&self) -> f64 {
        let weights = self.counts.weights();
        self.counts.majority().map_or(0.0, |majority| self.counts.total() - weights[majority])
    }

    pub(crate) fn evidence_bytes(&self) -> usize {
        self.evidence.as_ref().map_or(0, Evidence::heap_bytes)
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + (self.counts.n_classes() + self.recent.len()) * size_of::<f64>()
            + self.evidence_bytes()
    }

    pub(crate) fn check(&self, shape: &Shape, classes: usize) -> Result<()> {
        check_state(self.counts.n_classes() <= classes, "a leaf has an unknown class")?;
        let faded = [0, self.counts.n_classes()].contains(&self.recent.len())
            && self.recent.iter().all(|count| (0.0..f64::INFINITY).contains(count));
        check_state(faded, "a leaf's recent counts are impossible")?;
        self.evidence.as_ref().map_or(Ok(()), |evidence| evidence.check(shape, classes))
    }
}
