//! What an answer wants back with its label, as a list of numbers.

/// The list has these three in turn, then the lengths of the last two, and last the band. That is written
/// as a negative number, in which no mixer's own memo ends.
#[derive(Clone, Copy)]
pub(crate) struct Memo<'a> {
    /// Empty if the experts were not asked.
    pub(crate) mixer: &'a [f64],
    pub(crate) steady_answer: &'a [f64],
    pub(crate) steady: &'a [f64],
    pub(crate) band: usize,
}

/// Completes a list that has the mixer's memo.
#[inline]
pub(crate) fn finish(numbers: &mut Vec<f64>, steady_answer: &[f64], steady: &[f64], band: usize) {
    numbers.extend_from_slice(steady_answer);
    numbers.extend_from_slice(steady);
    numbers.extend([steady_answer.len() as f64, steady.len() as f64, -1.0 - band as f64]);
}

impl<'a> Memo<'a> {
    /// Reads one, if it is of a model with no more bands and classes than these.
    #[inline]
    pub(crate) fn read(numbers: &'a [f64], bands: usize, classes: usize) -> Option<Self> {
        let &[ref rest @ .., answer_len, steady_len, mark] = numbers else { return None };
        let (rest, steady) = rest.split_at(rest.len().checked_sub(steady_len as usize)?);
        let (mixer, steady_answer) = rest.split_at(rest.len().checked_sub(answer_len as usize)?);
        let band = (-1.0 - mark) as usize;
        let is_sound = mark < 0.0
            && band < bands
            && steady_answer.len() <= classes
            && steady_answer.iter().all(|share| (0.0..=1.0).contains(share));
        is_sound.then_some(Self { mixer, steady_answer, steady, band })
    }
}
