//! What differs between bagging classifiers and bagging regressors.

use stream::{
    ClassCounts, Classification, Example, Learner, Moments, Prediction, Prior, Regression,
    Regressor, Result, Task, WeightedClassifier,
};

use crate::member_factory::conclude;

/// How the answers to a task are added up and judged.
pub trait Voting: Task {
    /// The number of sums in a vote, given the labels so far.
    fn places(labels: &Self::Prior) -> usize;

    /// Adds one member's answer, which counts `trust` times.
    fn cast(answer: &Prediction, trust: f64, votes: &mut [f64]);

    /// Answers by the votes, or by the labels if nobody voted.
    fn conclude(votes: &[f64], labels: &Self::Prior, out: &mut Prediction);

    /// How wrong an answer was, from 0 to 1; `None` for no opinion.
    fn error(answer: &Prediction, target: Self::Target, labels: &Self::Prior) -> Option<f64>;
}

impl Voting for Classification {
    #[inline]
    fn places(counts: &ClassCounts) -> usize {
        counts.n_classes()
    }

    #[inline]
    fn cast(answer: &Prediction, trust: f64, votes: &mut [f64]) {
        let shares = votes.iter_mut().zip(answer.probabilities());
        shares.for_each(|(vote, share)| *vote += trust * share);
    }

    #[inline]
    fn conclude(votes: &[f64], counts: &ClassCounts, out: &mut Prediction) {
        conclude(votes, counts, out);
    }

    #[inline]
    fn error(answer: &Prediction, class: usize, _counts: &ClassCounts) -> Option<f64> {
        answer.class().map(|guess| f64::from(guess != class))
    }
}

/// The sums are those of the weighted numbers and of the weights.
impl Voting for Regression {
    #[inline]
    fn places(_targets: &Moments) -> usize {
        2
    }

    #[inline]
    fn cast(answer: &Prediction, trust: f64, votes: &mut [f64]) {
        if let Some(number) = answer.number() {
            votes[0] += trust * number;
            votes[1] += trust;
        }
    }

    #[inline]
    fn conclude(votes: &[f64], targets: &Moments, out: &mut Prediction) {
        match *votes {
            [sum, weight] if weight > 0.0 => out.set_number(Some(sum / weight)),
            _ => targets.write_answer(out),
        }
    }

    /// An error of half the targets' deviation is half wrong.
    #[inline]
    fn error(answer: &Prediction, target: f64, targets: &Moments) -> Option<f64> {
        let size = (target - answer.number()?).abs();
        Some(if size > 0.0 { size / (size + targets.deviation() / 2.0) } else { 0.0 })
    }
}

/// A model that can be a member: any [`WeightedClassifier`] or [`Regressor`].
pub trait Voter<T: Task>: Learner<T> + Send + Sync {
    /// Learns a row with its weight, after writing its answer if that is wanted.
    fn take_row(
        &mut self,
        x: &[f64],
        label: (T::Target, f64),
        answer: Option<&mut Prediction>,
    ) -> Result<()>;
}

impl<C: WeightedClassifier> Voter<Classification> for C {
    #[inline]
    fn take_row(
        &mut self,
        x: &[f64],
        (class, weight): (usize, f64),
        answer: Option<&mut Prediction>,
    ) -> Result<()> {
        match answer {
            Some(answer) => self.test_then_train_weighted(x, class, weight, answer),
            None => self.learn_weighted(x, class, weight),
        }
    }
}

impl<R: Regressor> Voter<Regression> for R {
    #[inline]
    fn take_row(
        &mut self,
        x: &[f64],
        (target, weight): (f64, f64),
        answer: Option<&mut Prediction>,
    ) -> Result<()> {
        answer.map_or(Ok(()), |answer| self.predict_into(x.into(), answer))?;
        self.learn_example(Example::new(x.into(), target, None).weighted(weight))
    }
}
