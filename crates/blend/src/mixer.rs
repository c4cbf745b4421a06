//! Learning how far to trust each expert.

use serde::{Deserialize, Serialize};
use stream::{Error, Prediction, Result, check_parameters, check_state, heap_bytes, packed};

/// Is added to a probability before its logarithm is taken, so that no expert has a veto.
const FLOOR: f64 = 0.01;
const RATES: [f64; 3] = [0.2, 0.04, 0.008];
/// Share of the squared gradients and of the losses that is kept at each label.
const FADE: f64 = 0.999;
/// How sharply a lane with a smaller loss is preferred.
const PREFERENCE: f64 = 0.2;
/// The lanes must beat an anchor's loss by this much to count as much as it does.
const ANCHOR_LEAD: f64 = 5.0;

/// Logistic mixing at one rate of learning.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Lane {
    /// For each expert's logarithms, and then for each one's probabilities.
    #[serde(with = "packed")]
    weights: Vec<f64>,
    #[serde(with = "packed")]
    squares: Vec<f64>,
    /// The fading sum of its log losses.
    loss: f64,
}

impl Lane {
    #[inline]
    fn mix(&self, inputs: &[f64], out: &mut [f64]) {
        let (weighted, offsets) = inputs.split_at(self.weights.len() * out.len());
        kernels::dot_rows(weighted, &self.weights, out);
        out.iter_mut().zip(offsets).for_each(|(score, offset)| *score += offset);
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
        for (other, share) in now.iter_mut().enumerate() {
            *share = weight * (f64::from(other == class) - *share);
        }
        kernels::multiply(now, &inputs[..now.len() * gradients.len()], gradients.len(), gradients);
        kernels::adagrad(&mut self.weights, &mut self.squares, gradients, FADE, rate);
    }
}

/// What a mixer wants back with a row's label.
#[derive(Clone, Copy)]
struct MixerMemo<'a> {
    /// Expert after expert, a probability for each class.
    opinions: &'a [f64],
    /// Lane after lane, the same.
    mixes: &'a [f64],
}

impl<'a> MixerMemo<'a> {
    #[inline]
    fn read(numbers: &'a [f64], experts: usize, classes: usize) -> Self {
        let (opinions, mixes) = numbers.split_at(experts * classes);
        Self { opinions, mixes }
    }
}

stream::stored! {
    /// Combines experts' probabilities by logistic mixing, as context-mixing compressors do.
    ///
    /// A class's score is a weighted sum of each expert's probability for it and of that probability's
    /// logarithm. All classes share the weights, so a new one costs nothing. Three sets of weights learn
    /// at different rates, and each counts as far as its recent answers were good.
    #[derive(Clone, Debug)]
    pub struct Mixer {
        lanes: [Lane; 3],
        /// The fading sum of the last expert's log losses, if it is the anchor.
        anchor_loss: Option<f64>,
    }
    transient {
        scratch: Prediction,
    }
}

impl Mixer {
    /// A mixer that trusts this many experts alike.
    pub fn new(experts: usize) -> Self {
        Self::starting_at(1.5 / experts.max(1) as f64, experts, None)
    }

    /// One that answers as the last expert does, its *anchor*, until the others have shown that their
    /// differences from it help.
    pub(crate) fn anchored(experts: usize) -> Self {
        Self::starting_at(0.0, experts, Some(0.0))
    }

    fn starting_at(weight: f64, experts: usize, anchor_loss: Option<f64>) -> Self {
        let lane =
            Lane { weights: vec![weight; 2 * experts], squares: vec![0.0; 2 * experts], loss: 0.0 };
        Self { lanes: [lane.clone(), lane.clone(), lane], anchor_loss, scratch: Prediction::new() }
    }

    /// Adds experts after the others, up to so many in all.
    pub(crate) fn add_untrusted_experts(&mut self, experts: usize) {
        let known = self.n_experts();
        let zeros = vec![0.0; experts - known];
        for values in self.lanes.iter_mut().flat_map(|lane| [&mut lane.weights, &mut lane.squares])
        {
            *values = [&values[..known], &zeros, &values[known..], &zeros].concat();
        }
    }

    /// The number of experts.
    pub fn n_experts(&self) -> usize {
        self.lanes[0].weights.len() / 2
    }

    /// How far each expert is trusted: the sum of its two weights. It can be negative.
    pub fn trust(&self) -> Vec<f64> {
        let experts = self.n_experts();
        let mut trust = vec![0.0; experts];
        for (lane, share) in self.lanes.iter().zip(self.shares()) {
            lane.weights
                .chunks(experts.max(1))
                .for_each(|weights| kernels::add_scaled(&mut trust, share, weights));
        }
        if let (Some(_), [others @ .., anchor]) = (self.anchor_loss, &mut trust[..]) {
            *anchor += 1.0 - others.iter().sum::<f64>();
        }
        trust
    }

    /// Whether its loss has lately been below this share of its anchor's.
    #[inline]
    pub(crate) fn beats_anchor(&self, share: f64) -> bool {
        self.anchor_loss
            .is_none_or(|anchor| self.lanes.iter().any(|lane| lane.loss < share * anchor))
    }

    /// Writes the answer, with the memo that [`learn`](Self::learn) needs.
    ///
    /// `opinions` has each expert's probability for each class, expert after expert; all zeros mean no
    /// opinion. Fails if they are ragged, or not from 0 to 1.
    #[inline]
    pub fn mix(&self, opinions: &[f64], out: &mut Prediction) -> Result<()> {
        let classes = classes_in(opinions, self.n_experts())?;
        out.with_scratch(|inputs, out| {
            self.fill_inputs(opinions, classes, inputs);
            self.answer(opinions, inputs, out);
        });
        Ok(())
    }

    /// Class after class: the logarithm of each expert's probability, and then each probability, doubled.
    /// With an anchor, the others' are differences from its own, and its exact logarithms follow as offsets.
    #[inline]
    fn fill_inputs(&self, opinions: &[f64], classes: usize, inputs: &mut Vec<f64>) {
        inputs.resize(2 * opinions.len(), 0.0);
        let experts = self.n_experts();
        for (class, inputs) in inputs.chunks_exact_mut(2 * experts).enumerate() {
            let (logarithms, doubles) = inputs.split_at_mut(experts);
            for (expert, (floored, double)) in logarithms.iter_mut().zip(doubles).enumerate() {
                let share = opinions[expert * classes + class];
                (*floored, *double) = (share + FLOOR, 2.0 * share);
            }
            kernels::ln_all(logarithms);
        }
        if self.anchor_loss.is_none() {
            return;
        }
        for (anchor, others) in inputs.chunks_exact_mut(experts).filter_map(<[f64]>::split_last_mut)
        {
            others.iter_mut().for_each(|other| *other -= *anchor);
        }
        inputs.extend(
            opinions[opinions.len() - classes..].iter().map(|share| kernels::ln(share + 1e-12)),
        );
    }

    /// Writes the answer and its [`MixerMemo`].
    #[inline]
    fn answer(&self, opinions: &[f64], inputs: &[f64], out: &mut Prediction) {
        let classes = opinions.len() / self.n_experts();
        let shares @ [.., anchor_share] = self.shares();
        out.with_scratch(|mixes, out| {
            mixes.resize(self.lanes.len() * classes, 0.0);
            let answer = out.begin(classes);
            kernels::add_scaled(answer, anchor_share, &opinions[opinions.len() - classes..]);
            for ((lane, share), mix) in
                self.lanes.iter().zip(shares).zip(mixes.chunks_exact_mut(classes.max(1)))
            {
                lane.mix(inputs, mix);
                kernels::add_scaled(answer, share, mix);
            }
            out.normalise();
            out.memo_mut().extend_from_slice(opinions);
            out.memo_mut().extend_from_slice(mixes);
        });
    }

    /// Learns the label of a row from the memo of its answer, `age` rows later. A class that the
    /// experts did not know then teaches nothing. Fails on what is not such a memo.
    #[inline]
    pub fn learn(&mut self, memo: &[f64], class: usize, age: u64) -> Result<()> {
        let mut scratch = std::mem::take(&mut self.scratch);
        let learned = self.learn_weighted(memo, (class, 1.0), age, &mut scratch);
        self.scratch = scratch;
        learned
    }

    #[inline]
    pub(crate) fn can_learn(&self, memo: &[f64]) -> bool {
        !memo.is_empty() && classes_in(memo, self.n_experts() + self.lanes.len()).is_ok()
    }

    #[inline]
    pub(crate) fn learn_weighted(
        &mut self,
        memo: &[f64],
        label: (usize, f64),
        age: u64,
        scratch: &mut Prediction,
    ) -> Result<()> {
        let classes = classes_in(memo, self.n_experts() + self.lanes.len())?;
        let memo = MixerMemo::read(memo, self.n_experts(), classes);
        scratch.with_scratch(|inputs, scratch| {
            self.fill_inputs(memo.opinions, classes, inputs);
            scratch.with_scratch(|working, _| {
                working.resize(self.lanes.len() * classes, 0.0);
                let mixes = working.chunks_exact_mut(classes.max(1));
                self.lanes.iter().zip(mixes).for_each(|(lane, mix)| lane.mix(inputs, mix));
                self.correct(inputs, memo, working, label, age);
            });
        });
        Ok(())
    }

    /// Answers and learns at once, to the same bits, sharing the work.
    #[inline]
    pub(crate) fn mix_then_learn(
        &mut self,
        opinions: &[f64],
        label: (usize, f64),
        age: u64,
        out: &mut Prediction,
    ) -> Result<()> {
        let classes = classes_in(opinions, self.n_experts())?;
        out.with_scratch(|inputs, out| {
            self.fill_inputs(opinions, classes, inputs);
            self.answer(opinions, inputs, out);
            out.with_scratch(|working, out| {
                let memo = MixerMemo::read(out.memo(), self.n_experts(), classes);
                working.extend_from_slice(memo.mixes);
                self.correct(inputs, memo, working, label, age);
            });
        });
        Ok(())
    }

    /// `working` starts as what each lane now makes of the inputs.
    #[inline]
    fn correct(
        &mut self,
        inputs: &[f64],
        MixerMemo { opinions, mixes: then }: MixerMemo<'_>,
        working: &mut Vec<f64>,
        (class, weight): (usize, f64),
        age: u64,
    ) {
        let experts = self.n_experts();
        let classes = working.len() / self.lanes.len();
        if class >= classes || classes < 2 {
            return;
        }
        // Late labels come in runs that all teach the same lesson, so each must count for less.
        let pace = 1.0 / (1.0 + 0.5 * age as f64).sqrt();
        let say = 1.0 / (1.0 + 0.2 * age as f64).sqrt();
        let add_loss = |loss: &mut f64, answer: &[f64]| {
            *loss = (1.0 - say * (1.0 - FADE)) * *loss
                - say * weight * kernels::ln(answer[class] + 1e-4);
        };
        if let Some(loss) = &mut self.anchor_loss {
            add_loss(loss, &opinions[opinions.len() - classes..]);
        }
        working.resize(then.len() + 2 * experts, 0.0);
        let (now, gradients) = working.split_at_mut(then.len());
        let mixes = then.chunks_exact(classes).zip(now.chunks_exact_mut(classes));
        for ((lane, rate), (then, now)) in self.lanes.iter_mut().zip(RATES).zip(mixes) {
            add_loss(&mut lane.loss, then);
            lane.learn(inputs, now, (class, weight), rate * pace, gradients);
        }
    }

    /// How much each lane counts, and then the anchor.
    #[inline]
    fn shares(&self) -> [f64; 4] {
        let [quick, middle, slow] = self.lanes.each_ref().map(|lane| lane.loss);
        let anchor = self.anchor_loss.map_or(f64::INFINITY, |loss| loss - ANCHOR_LEAD);
        let mut shares = [quick, middle, slow, anchor].map(|loss| -PREFERENCE * loss);
        kernels::softmax(&mut shares);
        shares
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        let lanes =
            self.lanes.iter().map(|lane| heap_bytes(&lane.weights) + heap_bytes(&lane.squares));
        lanes.sum::<usize>() + self.scratch.heap_bytes()
    }

    fn restore(&mut self) -> Result<()> {
        self.lanes.iter().try_for_each(|Lane { weights, squares, loss }| {
            check_parameters(weights, 2 * self.n_experts())
                .and(check_parameters(squares, weights.len()))?;
            let bounded = weights
                .iter()
                .chain([loss])
                .chain(&self.anchor_loss)
                .all(|value| value.abs() < 1e100);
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
