//! From scores to probabilities. Two classes share one score, the log odds of the second.

/// The number of scores for so many classes.
#[inline]
pub(crate) fn outputs_for(classes: usize) -> usize {
    if classes <= 2 { 1 } else { classes }
}

/// The class whose score is the first.
#[inline]
pub(crate) fn first_class(outputs: usize) -> usize {
    usize::from(outputs == 1)
}

/// Replaces each score with the probability of its class.
#[inline]
pub(crate) fn to_probabilities(scores: &mut [f64]) {
    match scores {
        [odds] => *odds = kernels::sigmoid(*odds),
        _ => kernels::softmax(scores),
    }
}

/// The score that gives a class this probability.
#[inline]
pub(crate) fn score_of(probability: f64, outputs: usize) -> f64 {
    let rest = if outputs == 1 { 1.0 - probability } else { 1.0 };
    kernels::ln(probability.max(1e-12) / rest.max(1e-12))
}

/// Writes a probability for every class.
#[inline]
pub(crate) fn write_probabilities(scores: &[f64], probabilities: &mut [f64]) {
    match (scores, probabilities) {
        (_, []) => {}
        (_, [only]) => *only = 1.0,
        (&[odds], [first, second]) => {
            *first = kernels::sigmoid(-odds);
            *second = kernels::sigmoid(odds);
        }
        (_, probabilities) => {
            probabilities.copy_from_slice(scores);
            kernels::softmax(probabilities);
        }
    }
}
