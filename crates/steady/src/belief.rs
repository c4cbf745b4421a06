//! Bayesian linear or logistic regression with one variance for each weight: a diagonal extended Kalman filter.
//!
//! A rare term's weight is uncertain and moves far, and a common one's hardly moves. So no rate of
//! learning has to be chosen.

use crate::link;

/// A row counts for no more than this, which keeps every sum within single precision.
pub(crate) const MOST_WEIGHT: f64 = 1e4;
/// Is added to what fades, since subnormal numbers are slow.
pub(crate) const TINY: f32 = 1e-20;

/// A number makes the weights forget as much as a class whose rows have this Hessian.
const LAPSE_OF_NUMBER: f64 = 0.1;

/// A weight, in units of its prior deviation, and the precision that the rows have added to the prior's 1.
pub(crate) type Belief = [f32; 2];

/// The score of one output, summed over a row's terms.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Forecast {
    mean: f32,
    variance: f32,
}

impl Forecast {
    #[inline(always)]
    pub(crate) fn add(&mut self, [weight, information]: Belief, value: f32) {
        self.mean += weight * value;
        self.variance += value * value / (1.0 + information);
    }
}

/// What a row turned out to be.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Label {
    Class(usize),
    Number(Number),
}

/// A target that is a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Number {
    /// In deviations from the mean.
    pub(crate) standard: f64,
    /// The variance of the errors, in that unit.
    pub(crate) noise: f64,
    /// An error of more deviations than this pulls no harder.
    pub(crate) reach: f64,
}

/// What a label tells about one score.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Step {
    /// The slope of the log likelihood, damped by how unsure the score was.
    pub(crate) gradient: f32,
    pub(crate) hessian: f32,
    /// How much the row makes the weights forget. For a class it is the Hessian, so that a rare one, whose
    /// rows say little each, is remembered for more of them.
    lapse: f32,
}

impl Step {
    /// Writes each output's step. `scores` are what the forecasts add to, and are used up.
    #[inline]
    pub(crate) fn towards(
        (label, weight): (Label, f64),
        forecasts: &[Forecast],
        scores: &mut [f64],
        steps: &mut Vec<Self>,
    ) {
        scores.iter_mut().zip(forecasts).for_each(|(score, own)| *score += f64::from(own.mean));
        steps.clear();
        let class = match label {
            Label::Class(class) => class,
            Label::Number(number) => {
                return steps.push(Self::towards_number((number, weight), forecasts[0], scores[0]));
            }
        };
        link::to_probabilities(scores);
        let classes = link::first_class(scores.len())..;
        for ((&probability, forecast), own) in scores.iter().zip(forecasts).zip(classes) {
            let probability = probability.clamp(1e-7, 1.0 - 1e-7);
            let error = f64::from(own == class) - probability;
            let hessian = weight * probability * (1.0 - probability);
            let gradient = weight * error / (1.0 + hessian * f64::from(forecast.variance));
            let hessian = hessian as f32;
            steps.push(Self { gradient: gradient as f32, hessian, lapse: hessian });
        }
    }

    #[inline]
    fn towards_number((number, weight): (Number, f64), forecast: Forecast, score: f64) -> Self {
        let error = number.standard - score;
        let variance = f64::from(forecast.variance);
        let reach = number.reach * (number.noise + variance).sqrt();
        let hessian = weight * (reach / error.abs()).min(1.0) / number.noise;
        let gradient = hessian * error / (1.0 + hessian * variance);
        let lapse = (weight * LAPSE_OF_NUMBER) as f32;
        Self { gradient: gradient as f32, hessian: hessian as f32, lapse }
    }

    /// So that the weight can follow a drift, a share of its information is forgotten.
    #[inline(always)]
    pub(crate) fn apply(self, [weight, information]: &mut Belief, value: f32, forgetting: f32) {
        let kept = (1.0 - forgetting * self.lapse).max(0.5);
        *weight += self.gradient * value / (1.0 + *information);
        *information = kept * *information + self.hessian * value * value + TINY;
    }
}

#[test]
fn a_first_step_is_that_of_a_kalman_filter() {
    let mut forecast = Forecast::default();
    let mut belief = [0.0; 2];
    let mut steps = Vec::new();
    forecast.add(belief, 2.0);
    Step::towards((Label::Class(1), 1.0), &[forecast], &mut [0.0], &mut steps);
    steps[0].apply(&mut belief, 2.0, 0.0);
    // The precision goes from 1 to 1 + 2² / 4, and the mean moves by 2 · 0.5 over that.
    assert_eq!(belief, [0.5, 1.0]);
}
