//! The bands of an answer's [age](crate::Features::age): 1, 2 to 7, 8 to 31, 32 to 127, and so on. A model
//! learns for each how far the newest labels can be trusted.

/// The number of bands. The last has every age from 8,192 on.
pub const BANDS: usize = 8;

/// The band of an age.
#[inline]
pub fn band_of(age: u64) -> usize {
    (age.max(1).ilog2() as usize).div_ceil(2).min(BANDS - 1)
}

/// The rows that lie between an answer in this band and the newest label, roughly.
#[inline]
pub fn typical_gap(band: usize) -> u64 {
    if band == 0 { 0 } else { 1 << (2 * band) }
}

#[test]
fn each_band_is_four_times_as_long_as_the_last() {
    let ages = [0, 1, 2, 7, 8, 31, 32, 8191, 8192, u64::MAX];
    assert_eq!(ages.map(band_of), [0, 0, 1, 1, 2, 2, 3, 6, 7, 7]);
}
