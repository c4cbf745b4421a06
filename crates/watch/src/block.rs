//! Some values in a row, kept as a few of their quantiles.

/// The values of a block.
pub(crate) const ROWS: usize = 32;

/// The quantiles that stand for them.
pub(crate) const SAMPLES: usize = 8;

pub(crate) type Block = [f64; SAMPLES];

/// The quantiles of [`ROWS`] values.
pub(crate) fn summarise(values: &[f64]) -> Block {
    let mut keys: [i64; ROWS] = std::array::from_fn(|row| in_order(values[row].to_bits() as i64));
    keys.sort_unstable();
    let step = ROWS / SAMPLES;
    // The ranks alternate round the middle of each step, so that the samples lean neither way.
    std::array::from_fn(|sample| {
        f64::from_bits(in_order(keys[sample * step + step / 2 - sample % 2]) as u64)
    })
}

/// Turns a float's bits into a whole number of the same order, and back. Those sort twice as fast.
#[inline]
fn in_order(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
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
