//! Class imbalance, made by dropping rows.

use rand::RngExt;
use stream::settings::{OPEN_UNIT, check_range};
use stream::{Moments, Result, Rng, Row, Schema, Settings, Source};

/// The class's share of the input is estimated over about this many rows, so that it may drift.
const MEMORY: f64 = 1000.0;

stream::settings! {
    /// The share of all rows that one class is to have in an [`Undersampled`] stream.
    pub struct Undersampling {
        /// The share; at the start, if it changes.
        share: f64 = 0.1, in OPEN_UNIT;
        /// A second share: the first moves evenly to it and back, for ever.
        to: Option<f64> = None;
        /// Rows given out on the way from one share to the other.
        period: u64 = 10_000, in 1..;
    }
    check second_share_is_possible;
}

fn second_share_is_possible(settings: &Undersampling) -> Result<()> {
    settings.to.map_or(Ok(()), |share| check_range("to", share, OPEN_UNIT))
}

impl Undersampling {
    fn share_at(&self, row: u64) -> f64 {
        let way = 1.0 - ((row as f64 / self.period as f64) % 2.0 - 1.0).abs();
        self.share + way * (self.to.unwrap_or(self.share) - self.share)
    }
}

/// Says which rows to drop at random, so that one class has a fixed or a changing share.
///
/// It drops rows of that class if it has too many, and of the others if too few. It judges by the
/// rows so far, and keeps every row until the class first appears.
#[derive(Clone, Debug)]
pub struct Undersampler {
    class: String,
    settings: Undersampling,
    /// Whether recent rows were of the class.
    natural: Moments,
    rng: Rng,
    kept: u64,
}

impl Undersampler {
    /// `class` is a label as the schema spells it. Fails on a bad setting.
    pub fn new(class: &str, settings: Undersampling, seed: u64) -> Result<Self> {
        settings.validate()?;
        // A stream of its own, since the model and the generator may have the same seed.
        let rng = Rng::new(seed, u64::MAX - 1);
        Ok(Self { class: class.to_owned(), settings, natural: Moments::default(), rng, kept: 0 })
    }

    /// Whether to keep the next labelled row.
    pub fn keeps(&mut self, label: &str) -> bool {
        let is_kept = self.draw(label == self.class);
        self.kept += u64::from(is_kept);
        is_kept
    }

    fn draw(&mut self, is_the_class: bool) -> bool {
        self.natural.fade(1.0 - 1.0 / MEMORY);
        self.natural.add(f64::from(is_the_class));
        // A class that has died out must not hold back the others for ever.
        let natural = self.natural.mean();
        if !(1e-4..=1.0 - 1e-4).contains(&natural) {
            return true;
        }
        let odds = |share: f64| share / (1.0 - share);
        let scarcity = odds(self.settings.share_at(self.kept)) / odds(natural);
        self.rng.random::<f64>() < if is_the_class { scarcity } else { 1.0 / scarcity }
    }
}

/// Any stream, without the rows that an [`Undersampler`] drops. Unlabelled rows always pass.
#[derive(Clone, Debug)]
pub struct Undersampled<S> {
    source: S,
    sampler: Undersampler,
    x: Vec<f64>,
}

impl<S: Source> Undersampled<S> {
    /// `class` is a label as the schema spells it. Fails on a bad setting.
    pub fn new(source: S, class: &str, settings: Undersampling, seed: u64) -> Result<Self> {
        Ok(Self { source, sampler: Undersampler::new(class, settings, seed)?, x: Vec::new() })
    }
}

impl<S: Source> Source for Undersampled<S> {
    fn schema(&self) -> &Schema {
        self.source.schema()
    }

    fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        while let Some(Row { x, class, .. }) = self.source.next_row()? {
            x.clone_into(&mut self.x);
            let label = |class| self.source.schema().classes.get(class).map_or("", String::as_str);
            if class.is_none_or(|class: usize| self.sampler.keeps(label(class))) {
                return Ok(Some(Row::new(&self.x, class)));
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use stream::Table;

    use super::*;
    use crate::{Generator, Sea, SeaSettings};

    /// The share of class 1, naturally 0.32, in each quarter of 40,000 rows.
    fn shares(class: &str, settings: Undersampling) -> Vec<f64> {
        let sea = Generator::new(Sea::new(SeaSettings::default()).unwrap(), 1);
        let table =
            Table::collect(Undersampled::new(sea, class, settings, 1).unwrap(), 40_000).unwrap();
        table
            .batch
            .labels()
            .chunks(10_000)
            .map(|labels| labels.iter().flatten().sum::<usize>() as f64 / 1e4)
            .collect()
    }

    #[test]
    fn a_class_gets_its_fixed_or_changing_share() {
        let fixed = |share| Undersampling::default().share(share);
        assert_abs_diff_eq!(shares("1", fixed(0.05))[..], [0.05; 4], epsilon = 0.01);
        assert_abs_diff_eq!(shares("1", fixed(0.7))[..], [0.7; 4], epsilon = 0.015);
        assert_abs_diff_eq!(shares("absent", fixed(0.7))[..], [0.32; 4], epsilon = 0.015);
        let changing = fixed(0.05).to(Some(0.25)).period(20_000);
        assert_abs_diff_eq!(shares("1", changing)[..], [0.1, 0.2, 0.2, 0.1], epsilon = 0.01);
    }
}
