//! Some values in a row, kept as a few of their quantiles.

/// The values of a block.
pub(crate) const ROWS: usize = 32;

/// The quantiles that stand for them.
pub(crate) const SAMPLES: usize = 8;

pub(crate) type Block = [f64; SAMPLES];

/// It changes the order of the [`ROWS`] values.
pub(crate) fn summarise(values: &mut [f64]) -> Block {
    values.sort_unstable_by(f64::total_cmp);
    let step = ROWS / SAMPLES;
    // The ranks alternate round the middle of each step, so that the samples lean neither way.
    std::array::from_fn(|sample| values[sample * step + step / 2 - sample % 2])
}

/// That of so many ones among zeros.
pub(crate) fn of_count(ones: usize) -> Block {
    let samples = (ones * SAMPLES + ROWS / 2) / ROWS;
    std::array::from_fn(|sample| f64::from(sample < samples))
}

/// A share of some sorted values lies below this one.
pub(crate) fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted[((share * sorted.len() as f64) as usize).min(sorted.len() - 1)]
}

/// The share of some sorted values that lie below one, of which equal ones count half.
pub(crate) fn rank(sorted: &[f64], value: f64) -> f64 {
    let below = sorted.partition_point(|&other| other < value);
    let up_to = sorted.partition_point(|&other| other <= value);
    (below + up_to) as f64 / (2 * sorted.len()) as f64
}

pub(crate) fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by(f64::total_cmp);
    values
}
