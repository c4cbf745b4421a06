//! What the parts made of a row before they knew its label, as a list of numbers.
//!
//! It has the number of outputs, the prior's scores, each part's, and then the trees' further inputs.

/// The parts: the trees, the two linear models, the words' odds, and a bias.
pub(crate) const PARTS: usize = 5;
/// No score or input is larger.
pub(crate) const MOST_VALUE: f64 = 1e4;

pub(crate) struct Memo<'a> {
    pub(crate) prior: &'a [f64],
    /// Part after part, what it adds to each score.
    pub(crate) parts: &'a [f64],
    /// NaN is missing.
    pub(crate) inputs: &'a [f64],
}

impl<'a> Memo<'a> {
    /// Reads one, if it has no more outputs and inputs than these.
    #[inline]
    pub(crate) fn read(
        numbers: &'a [f64],
        most_outputs: usize,
        most_inputs: usize,
    ) -> Option<Self> {
        let (&outputs, rest) = numbers.split_first()?;
        let outputs =
            Some(outputs as usize).filter(|outputs| (1..=most_outputs).contains(outputs))?;
        let (scores, inputs) = rest.split_at_checked((1 + PARTS) * outputs)?;
        let is_sound = inputs.len() <= most_inputs
            && scores.iter().all(|score| score.abs() <= MOST_VALUE)
            && !inputs.iter().any(|input| input.abs() > MOST_VALUE);
        let (prior, parts) = scores.split_at(outputs);
        is_sound.then_some(Self { prior, parts, inputs })
    }
}

/// Lays a new one out, and gives its prior, its parts at 0, and its inputs as missing.
#[inline]
pub(crate) fn begin(numbers: &mut Vec<f64>, outputs: usize, inputs: usize) -> [&mut [f64]; 3] {
    numbers.clear();
    numbers.push(outputs as f64);
    numbers.resize(1 + (1 + PARTS) * outputs, 0.0);
    numbers.resize(numbers.len() + inputs, f64::NAN);
    let (prior, rest) = numbers[1..].split_at_mut(outputs);
    let (parts, inputs) = rest.split_at_mut(PARTS * outputs);
    [prior, parts, inputs]
}
