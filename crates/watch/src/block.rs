//! Some values in a row, kept as a few of their quantiles.

/// The values of a block.
pub(crate) const ROWS: usize = 32;

/// The quantiles that stand for them.
pub(crate) const SAMPLES: usize = 8;

pub(crate) type Block = [f64; SAMPLES];

/// The quantiles of [`ROWS`] values.
pub(crate) fn summarise(values: &[f64]) -> Block {
    let mut keys: [i64; ROWS] = std::array::from_fn(|row| key_of(values[row]));
    keys.sort_unstable();
    let step = ROWS / SAMPLES;
    // The ranks alternate round the middle of each step, so that the samples lean neither way.
    std::array::from_fn(|sample| value_of(keys[sample * step + step / 2 - sample % 2]))
}

/// A float as a whole number of the same order. Those sort twice as fast.
#[inline]
fn key_of(value: f64) -> i64 {
    let bits = value.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

#[inline]
fn value_of(key: i64) -> f64 {
    f64::from_bits(if key < 0 { key ^ i64::MAX } else { key } as u64)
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
    let mut keys = Vec::from_iter(values.map(key_of));
    keys.sort_unstable();
    keys.into_iter().map(value_of).collect()
}
