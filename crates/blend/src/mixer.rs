//! Learning how far to trust each expert.

use serde::{Deserialize, Serialize};
use stream::{Error, Prediction, Result, check_parameters, check_state, heap_bytes};

use crate::modesty::Modesty;

/// Is added to a probability before its logarithm is taken, so that no expert has a veto.
const FLOOR: f64 = 0.01;
const RATES: [f64; 3] = [0.2, 0.04, 0.008];
/// Share of the squared gradients and of the losses that is kept at each label.
const FADE: f64 = 0.999;
/// How sharply a lane with a smaller loss is preferred.
const PREFERENCE: f64 = 0.2;
/// The weights with which an expert joins the others later.
const NEWCOMER_WEIGHT: f64 = 0.2;

/// Logistic mixing at one rate of learning.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Lane {
    /// For each expert's logarithms, and then for each one's probabilities.
    weights: Vec<f64>,
    squares: Vec<f64>,
    /// The fading sum of its log losses.
    loss: f64,
}

impl Lane {
    #[inline]
    fn mix(&self, inputs: &[f64], out: &mut [f64]) {
        kernels::dot_rows(inputs, &self.weights, out);
        kernels::softmax(out);
    }

    /// `now` is what it makes of the inputs as it stands, and is used up.
    #[inline]
    fn learn(
        &mut self,
        inputs: &[f64],
        now: &mut [f64],
        (class, weight): (usize, f64),
        rate: f64,
        gradients: &mut [f64],
    ) {
        now.iter_mut()
            .enumerate()
            .for_each(|(other, share)| *share = weight * (f64::from(other == class) - *share));
        kernels::multiply(now, inputs, gradients.len(), gradients);
        kernels::adagrad(&mut self.weights, &mut self.squares, gradients, FADE, rate);
    }
}

stream::stored! {
    /// Combines experts' probabilities by logistic mixing, as context-mixing compressors do.
    ///
    /// A class's score is a weighted sum of each expert's probability for it and of that probability's
    /// logarithm. All classes share the weights, so a new one costs nothing. Three sets of weights learn
    /// at different rates, and each counts as far as its recent answers were good. Last, the
    /// confidence is corrected by how often such answers have been right.
    #[derive(Clone, Debug)]
    pub struct Mixer {
        lanes: [Lane; 3],
        modesty: Modesty,
    }
    transient {
        scratch: Prediction,
    }
}

impl Mixer {
    /// A mixer that trusts this many experts alike.
    pub fn new(experts: usize) -> Self {
        let start = 1.5 / experts.max(1) as f64;
        let lane =
            Lane { weights: vec![start; 2 * experts], squares: vec![0.0; 2 * experts], loss: 0.0 };
        Self {
            lanes: [lane.clone(), lane.clone(), lane],
            modesty: Modesty::default(),
            scratch: Prediction::new(),
        }
    }

    /// Makes room for one more expert, after the others.
    pub(crate) fn add_expert(&mut self) {
        let experts = self.n_experts();
        for lane in &mut self.lanes {
            for (values, start) in [(&mut lane.weights, NEWCOMER_WEIGHT), (&mut lane.squares, 0.0)]
            {
                values.reserve_exact(2);
                values.insert(experts, start);
                values.push(start);
            }
        }
    }

    /// The number of experts.
    pub fn n_experts(&self) -> usize {
        self.lanes[0].weights.len() / 2
    }

    /// How far each expert is trusted: the sum of its two weights. It can be negative.
    pub fn trust(&self) -> Vec<f64> {
        let (shares, experts) = (self.shares(), self.n_experts());
        let of = |expert: usize| {
            self.lanes
                .iter()
                .zip(shares)
                .map(|(lane, share)| {
                    share * (lane.weights[expert] + lane.weights[experts + expert])
                })
                .sum()
        };
        (0..experts).map(of).collect()
    }

    /// Writes the answer, with the memo that [`learn`](Self::learn) needs.
    ///
    /// `opinions` has each expert's probability for each class, expert after expert; all zeros mean no
    /// opinion. Fails if they are ragged, or not from 0 to 1.
    #[inline]
    pub fn mix(&self, opinions: &[f64], out: &mut Prediction) -> Result<()> {
        let classes = classes_in(opinions, self.n_experts())?;
        out.with_scratch(|inputs, out| {
            fill_inputs(opinions, classes, inputs);
            self.answer(opinions, inputs, out);
        });
        Ok(())
    }

    /// The memo has the opinions, each lane's mix, and their mean before its correction.
    #[inline]
    fn answer(&self, opinions: &[f64], inputs: &[f64], out: &mut Prediction) {
        let classes = opinions.len() / self.n_experts();
        out.with_scratch(|memo, out| {
            memo.extend_from_slice(opinions);
            memo.resize(opinions.len() + (self.lanes.len() + 1) * classes, 0.0);
            let (mixes, mean) = memo[opinions.len()..].split_at_mut(self.lanes.len() * classes);
            let mixes = mixes.chunks_exact_mut(classes.max(1));
            for ((lane, share), mix) in self.lanes.iter().zip(self.shares()).zip(mixes) {
                lane.mix(inputs, mix);
                kernels::add_scaled(mean, share, mix);
            }
            let (total, answer) = (mean.iter().sum::<f64>(), out.begin(classes));
            for (mean, answer) in mean.iter_mut().zip(&mut *answer) {
                *mean /= total;
                *answer = *mean;
            }
            self.modesty.apply(answer);
            out.memo_mut().extend_from_slice(memo);
        });
    }

    /// Learns the label of a row from the memo of its answer, `age` rows later. A class that the
    /// experts did not know then teaches nothing. Fails on what is not such a memo.
    #[inline]
    pub fn learn(&mut self, memo: &[f64], class: usize, age: u64) -> Result<()> {
        self.learn_weighted(memo, (class, 1.0), age)
    }

    #[inline]
    pub(crate) fn learn_weighted(
        &mut self,
        memo: &[f64],
        class: (usize, f64),
        age: u64,
    ) -> Result<()> {
        let classes = classes_in(memo, self.n_experts() + self.lanes.len() + 1)?;
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch.with_scratch(|inputs, scratch| {
            fill_inputs(&memo[..self.n_experts() * classes], classes, inputs);
            let mixes = scratch.begin(self.lanes.len() * classes).chunks_exact_mut(classes.max(1));
            self.lanes.iter().zip(mixes).for_each(|(lane, mix)| lane.mix(inputs, mix));
            scratch.with_scratch(|working, scratch| {
                working.extend_from_slice(scratch.probabilities());
                self.correct(inputs, memo, working, class, age);
            });
        });
        self.scratch = scratch;
        Ok(())
    }

    /// Answers and learns at once, to the same bits, sharing the work.
    #[inline]
    pub(crate) fn mix_then_learn(
        &mut self,
        opinions: &[f64],
        class: (usize, f64),
        age: u64,
        out: &mut Prediction,
    ) -> Result<()> {
        let classes = classes_in(opinions, self.n_experts())?;
        out.with_scratch(|inputs, out| {
            fill_inputs(opinions, classes, inputs);
            self.answer(opinions, inputs, out);
            out.with_scratch(|working, out| {
                working
                    .extend_from_slice(&out.memo()[opinions.len()..][..self.lanes.len() * classes]);
                self.correct(inputs, out.memo(), working, class, age);
            });
        });
        Ok(())
    }

    /// `working` starts as what each lane now makes of the inputs.
    #[inline]
    fn correct(
        &mut self,
        inputs: &[f64],
        memo: &[f64],
        working: &mut Vec<f64>,
        (class, weight): (usize, f64),
        age: u64,
    ) {
        let (experts, classes) = (self.n_experts(), working.len() / self.lanes.len());
        if class >= classes || classes < 2 {
            return;
        }
        let (then, mean) = memo[experts * classes..].split_at(working.len());
        self.modesty.learn(mean, class, weight);
        // Late labels come in runs that all teach the same lesson, so each must count for less.
        let patience = (1.0 + age as f64 * 0.5).sqrt();
        working.resize(then.len() + 2 * experts, 0.0);
        let (now, gradients) = working.split_at_mut(then.len());
        let mixes = then.chunks_exact(classes).zip(now.chunks_exact_mut(classes));
        for ((lane, rate), (then, now)) in self.lanes.iter_mut().zip(RATES).zip(mixes) {
            lane.loss = FADE * lane.loss - weight * kernels::ln(then[class] + 1e-4);
            lane.learn(inputs, now, (class, weight), rate / patience, gradients);
        }
    }

    #[inline]
    fn shares(&self) -> [f64; 3] {
        let mut shares = self.lanes.each_ref().map(|lane| -PREFERENCE * lane.loss);
        kernels::softmax(&mut shares);
        shares
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.lanes
            .iter()
            .map(|lane| heap_bytes(&lane.weights) + heap_bytes(&lane.squares))
            .sum::<usize>()
            + self.scratch.heap_bytes()
    }

    fn restore(&mut self) -> Result<()> {
        self.modesty.check()?;
        self.lanes.iter().try_for_each(|Lane { weights, squares, loss }| {
            check_parameters(weights, 2 * self.n_experts())
                .and(check_parameters(squares, weights.len()))?;
            let bounded = weights.iter().chain([loss]).all(|value| value.abs() < 1e100);
            check_state(
                bounded && squares.iter().all(|&squares| squares >= 0.0),
                "a mixer's weights are impossible",
            )
        })
    }
}

#[inline]
fn classes_in(probabilities: &[f64], lists: usize) -> Result<usize> {
    let classes = stream::Rows::new(probabilities, lists)?.len();
    match probabilities.iter().find(|share| !(0.0..=1.0).contains(*share)) {
        Some(&value) => Err(Error::InvalidValue {
            what: "an expert's probability",
            expected: "from 0 to 1",
            value,
        }),
        None => Ok(classes),
    }
}

/// Class after class: the logarithm of each expert's probability, and then each probability, doubled.
#[inline]
fn fill_inputs(opinions: &[f64], classes: usize, inputs: &mut Vec<f64>) {
    inputs.resize(2 * opinions.len(), 0.0);
    let Some(experts) = opinions.len().checked_div(classes) else { return };
    for (class, inputs) in inputs.chunks_exact_mut(2 * experts).enumerate() {
        let (logarithms, doubles) = inputs.split_at_mut(experts);
        for (expert, (floored, double)) in logarithms.iter_mut().zip(doubles).enumerate() {
            let share = opinions[expert * classes + class];
            (*floored, *double) = (share + FLOOR, 2.0 * share);
        }
        kernels::ln_all(logarithms);
    }
}
