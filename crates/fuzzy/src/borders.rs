//! Terms that end where the classes change.

use std::ops::Range;

use stream::settings::check_range;
use stream::{Result, check_class, check_complete};

use crate::{Partition, nearest_term};

/// The widths that a slope may have, as a share of the way from its border to the nearer term's median.
const WIDTHS: [f64; 4] = [1.0, 0.5, 0.15, 0.02];
/// New borders must gain so many times as much as the old, beyond chance.
const CLEARLY_BETTER: f64 = 1.05;
/// The nats that a border loses at the very edge of its span.
const COST_AT_THE_EDGE: f64 = 2.0;

/// A feature's values in rising order, each with its class.
struct Sorted {
    rows: Vec<(f64, usize)>,
    classes: usize,
    /// `n ln n` for each count.
    table: Vec<f64>,
}

impl Partition {
    /// Up to `terms` trapezoids, whose borders tell the classes of these values apart. A slope is as
    /// steep as the change is sudden. An `older` partition stays unless the new one is clearly better.
    ///
    /// Fails as [`fit`](Self::fit) does, and on an impossible class.
    pub fn fit_to_classes(
        values: impl Iterator<Item = (f64, usize)>,
        terms: usize,
        older: Option<&Self>,
    ) -> Result<Self> {
        let sorted = Sorted::new(values.collect())?;
        check_range("terms", terms, 2..)?;
        let starts = sorted.borders(terms);
        if let Some(older) = older.filter(|older| older.peaks().len() >= 2) {
            let term = |row: usize| nearest_term(older.position(sorted.rows[row].0));
            let old =
                Vec::from_iter((1..sorted.rows.len()).filter(|&row| term(row) != term(row - 1)));
            let [gain, old_gain] = [&starts, &old].map(|starts| sorted.gain(starts));
            // The new borders were chosen on these very rows.
            let chance = 2.0 * sorted.least_gain() * starts.len() as f64;
            if gain <= CLEARLY_BETTER * old_gain + chance {
                return Ok(older.clone());
            }
        }
        Ok(Self::with_tops(&sorted.tops(&starts)))
    }
}

impl Sorted {
    fn new(mut rows: Vec<(f64, usize)>) -> Result<Self> {
        check_range("values", rows.len(), 1..)?;
        rows.iter()
            .try_for_each(|&(value, class)| check_complete(&[value], 1).and(check_class(class)))?;
        rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let classes = rows.iter().map(|row| row.1 + 1).max().unwrap_or(0);
        let mut table = Vec::from_iter((0..=rows.len()).map(|count| count.max(1) as f64));
        kernels::ln_all(&mut table);
        table.iter_mut().zip(0_u32..).for_each(|(log, count)| *log *= f64::from(count));
        Ok(Self { rows, classes, table })
    }

    /// What a border must gain, in nats, to be more than chance.
    fn least_gain(&self) -> f64 {
        0.75 * kernels::ln(self.rows.len() as f64)
    }

    fn counts(&self, rows: Range<usize>) -> Vec<usize> {
        let mut counts = vec![0; self.classes];
        self.rows[rows].iter().for_each(|row| counts[row.1] += 1);
        counts
    }

    /// The entropy of these rows' classes, times their number.
    fn disorder(&self, rows: Range<usize>) -> f64 {
        self.table[rows.len()]
            - self.counts(rows).iter().map(|&count| self.table[count]).sum::<f64>()
    }

    /// The rows of each term, where those after the first start at these rows.
    fn spans(&self, starts: &[usize]) -> Vec<Range<usize>> {
        let edges = [&[0], starts, &[self.rows.len()]].concat();
        edges.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    fn gain(&self, starts: &[usize]) -> f64 {
        let left: f64 = self.spans(starts).into_iter().map(|span| self.disorder(span)).sum();
        self.disorder(0..self.rows.len()) - left
    }

    /// The row at which to divide a span, and the gain. Where the classes tell little, that is near its middle.
    fn best_cut(&self, span: Range<usize>) -> Option<(usize, f64)> {
        let whole = self.counts(span.clone());
        let mut before = vec![0; self.classes];
        let mut change = 0.0;
        let mut best: Option<(usize, f64)> = None;
        let table = &self.table;
        for row in span.start + 1..span.end {
            let class = self.rows[row - 1].1;
            let own = before[class];
            let other = whole[class] - before[class];
            change += table[own + 1] - table[own] + table[other - 1] - table[other];
            before[class] += 1;
            let left = row - span.start;
            let right = span.end - row;
            let balance = (4 * left * right) as f64 / (span.len() * span.len()) as f64;
            let information = change + table[span.len()] - table[left] - table[right];
            let gain = information - COST_AT_THE_EDGE * (1.0 - balance);
            if self.rows[row - 1].0 < self.rows[row].0 && best.is_none_or(|best| gain > best.1) {
                best = Some((row, gain));
            }
        }
        best
    }

    /// The rows at which terms start. There is one border in any case, which may matter beside another feature.
    fn borders(&self, terms: usize) -> Vec<usize> {
        let mut starts = Vec::new();
        while starts.len() + 1 < terms {
            let cuts = self.spans(&starts).into_iter().filter_map(|span| self.best_cut(span));
            match cuts.max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((row, gain)) if starts.is_empty() || gain > self.least_gain() => {
                    starts.push(row)
                }
                _ => break,
            }
            starts.sort_unstable();
        }
        starts
    }

    /// Each term's flat top.
    fn tops(&self, starts: &[usize]) -> Vec<[f64; 2]> {
        let spans = self.spans(starts);
        let median = |span: &Range<usize>| self.rows[span.start + span.len() / 2].0;
        let mut tops = Vec::from_iter(spans.iter().map(|span| [median(span); 2]));
        for (term, pair) in spans.windows(2).enumerate() {
            let [low, high] = [median(&pair[0]), median(&pair[1])];
            let border = self.rows[pair[1].start - 1].0.midpoint(self.rows[pair[1].start].0);
            let slope = |width: f64| {
                let reach = width * (border - low).min(high - border);
                [(border - reach).max(low), (border + reach).min(high)]
            };
            let slopes =
                WIDTHS.into_iter().map(slope).filter(|[from, to]| from < to).chain([[low, high]]);
            let fitted =
                slopes.map(|slope| (slope, self.fit_of(slope, pair[0].start..pair[1].end)));
            let best = fitted.max_by(|a, b| a.1.total_cmp(&b.1));
            [tops[term][1], tops[term + 1][0]] = best.map_or([low, high], |best| best.0);
        }
        tops
    }

    /// The variance of these rows' classes that a slope explains.
    fn fit_of(&self, [from, to]: [f64; 2], rows: Range<usize>) -> f64 {
        let rows = &self.rows[rows];
        let height = |value: f64| ((value - from) / (to - from)).clamp(0.0, 1.0);
        let mean = rows.iter().map(|row| height(row.0)).sum::<f64>() / rows.len() as f64;
        let mut products = vec![0.0; self.classes];
        let mut squares = f64::MIN_POSITIVE;
        for &(value, class) in rows {
            let gap = height(value) - mean;
            products[class] += gap;
            squares += gap * gap;
        }
        kernels::dot(&products, &products) / squares
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    /// For 1,000 values from 0 to 100, whose class is 1 with this chance.
    fn fitted(seed: u64, chance: impl Fn(f64) -> f64, older: Option<&Partition>) -> Partition {
        let mut rng = stream::seeded_rng(seed);
        let row = |_| {
            let value = rng.random_range(0.0..100.0);
            (value, usize::from(rng.random_bool(chance(value))))
        };
        Partition::fit_to_classes((0..1000).map(row), 5, older).unwrap()
    }

    fn band(value: f64) -> f64 {
        f64::from((30.0..70.0).contains(&value))
    }

    #[test]
    fn a_sudden_change_gets_a_steep_slope_and_a_gradual_one_does_not() {
        let sudden = fitted(1, band, None);
        assert_eq!(
            [29.0, 31.0, 69.0, 71.0].map(|value| sudden.position(value)),
            [0.0, 1.0, 1.0, 2.0]
        );
        let gradual = fitted(1, |value| value / 100.0, None);
        let on_slopes = (0..100).filter(|&value| gradual.position(f64::from(value)).fract() > 0.0);
        assert!(on_slopes.count() > 30);
    }

    #[test]
    fn borders_stay_until_the_classes_move() {
        let first = fitted(1, band, None);
        assert_eq!(fitted(2, band, Some(&first)), first);
        assert_eq!(fitted(2, |value| band(value - 10.0), Some(&first)).position(35.0), 0.0);
    }
}
