//! A regressor with its intervals.

use serde::{Deserialize, Serialize};
use stream::age::{BANDS, band_of};
use stream::{
    BuildRegressor, Context, Example, Features, Gauge, LateLabel, MAX_MAGNITUDE, Moments,
    Prediction, Regression, Regressor, Result, Settings, check_state,
};

use crate::calibration::Calibration;
use crate::size::{Case, SizeModel};

/// A band of age has the intervals of the steady answer until it has had so many labels.
const FEWEST_ROWS: u64 = 30;

/// A row counts for no more than so many times the mean weight.
const MOST_WEIGHT: f64 = 10.0;

/// The labels that the mean weight and the mean delay remember.
const MEMORY: f64 = 2000.0;

/// A miss stretches the intervals by about this share, or by half of it if labels come so many rows late.
const STRETCH_RATE: f64 = 0.01;
const HALVING_DELAY: f64 = 100.0;

stream::settings! {
    /// Settings for [`Intervals`].
    pub struct IntervalSettings {
        /// Share of the targets that are to lie in their intervals.
        coverage: f64 = 0.9, in 0.5..=0.999;
    }
}

impl IntervalSettings {
    /// Adds the settings of the regressor.
    pub fn around<B: BuildRegressor>(self, regressor: B) -> IntervalBlueprint<B> {
        IntervalBlueprint { settings: self, regressor }
    }
}

/// All that [`Intervals`] are built from; see [`IntervalSettings::around`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IntervalBlueprint<B> {
    settings: IntervalSettings,
    regressor: B,
}

stream::stored! {
    /// A regressor whose answers have [intervals](Prediction::interval). While no target has been below 0,
    /// no answer and no interval is.
    ///
    /// Where labels come late, give each its answer's memo. Without that, the intervals can only learn how
    /// good an answer would be now.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub struct Intervals<R: Regressor> {
        settings: IntervalSettings,
        regressor: R,
        sizes: SizeModel,
        /// For each band of age. The last also has the error of every steady answer.
        calibrations: Vec<Calibration>,
        weights: Moments,
        delays: Moments,
        has_had_negatives: bool,
    }
    transient {
        answer: Prediction,
    }
}

/// What was said of a row. It ends the memo.
#[derive(Clone, Copy)]
struct Said {
    numbers: [f64; 2],
    sizes: [f64; 2],
    ends: [f64; 2],
    turmoil: f64,
    band: usize,
}

impl Said {
    #[inline]
    fn write(self, memo: &mut Vec<f64>) {
        let pairs = [self.numbers, self.sizes, self.ends, [self.turmoil, self.band as f64]];
        memo.extend_from_slice(pairs.as_flattened());
    }

    /// Also gives the regressor's own memo.
    #[inline]
    fn read(memo: &[f64]) -> Option<(Self, &[f64])> {
        let (own, values) = memo.split_last_chunk::<8>()?;
        let &[numbers, sizes, ends, [turmoil, band]] = values.as_chunks().0 else { return None };
        let is_sound = values.iter().all(|value| value.abs() < 1e30)
            && numbers[0].abs() <= MAX_MAGNITUDE
            && (0.0..BANDS as f64).contains(&band);
        is_sound.then_some((Self { numbers, sizes, ends, turmoil, band: band as usize }, own))
    }
}

impl<B: BuildRegressor> BuildRegressor for IntervalBlueprint<B> {
    type Regressor = Intervals<B::Regressor>;

    fn build_regressor(&self, context: &Context) -> Result<Self::Regressor> {
        self.settings.validate()?;
        let sizes = SizeModel::new(context.shape());
        let own = size_of::<Self::Regressor>() + sizes.heap_bytes() + BANDS * Calibration::BYTES;
        Ok(Intervals {
            settings: self.settings.clone(),
            regressor: context.build_inner_regressor(&self.regressor, own)?,
            sizes,
            calibrations: vec![Calibration::new(1.0 - self.settings.coverage); BANDS],
            weights: Moments::default(),
            delays: Moments::default(),
            has_had_negatives: false,
            answer: Prediction::new(),
        })
    }
}

impl<R: Regressor> Intervals<R> {
    /// The regressor behind it.
    pub fn regressor(&self) -> &R {
        &self.regressor
    }

    #[inline]
    fn bounded(&self, number: f64) -> f64 {
        number.clamp(if self.has_had_negatives { -MAX_MAGNITUDE } else { 0.0 }, MAX_MAGNITUDE)
    }

    #[inline]
    fn calibration_of(&self, band: usize) -> usize {
        if self.calibrations[band].rows >= FEWEST_ROWS { band } else { BANDS - 1 }
    }

    /// Learns how far a row's answer was from its target.
    #[inline]
    fn judge(&mut self, example: Example<'_, Regression>, said: Said, is_as_given: bool) {
        let Said { numbers, sizes, ends: [low, high], turmoil, band } = said;
        let weight = (example.weight / self.weights.mean()).min(MOST_WEIGHT);
        let errors = numbers.map(|number| example.target - number);
        let case = Case { x: example.features.x, number: numbers[1], band, turmoil };
        self.sizes.learn(case, errors, weight.min(2.0));
        if sizes[0] <= 0.0 || sizes[1] <= 0.0 {
            return;
        }
        let miss = 1.0 - self.settings.coverage;
        if is_as_given {
            // The labels of a block all miss together, so late ones take smaller steps.
            let rate = STRETCH_RATE / (1.0 + self.delays.mean() / HALVING_DELAY);
            let has_missed = f64::from(!(low..=high).contains(&example.target));
            let used = self.calibration_of(band);
            self.calibrations[used].stretch_by(rate * weight * (has_missed - miss));
        }
        let scaled = |which: usize| (errors[which] / sizes[which]).clamp(-1e6, 1e6);
        self.calibrations[BANDS - 1].add((scaled(1), weight), miss);
        if band + 1 < BANDS {
            self.calibrations[band].add((scaled(0), weight), miss);
        }
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        let is_sound = self.sizes.is_sound()
            && self.calibrations.len() == BANDS
            && self.calibrations.iter().all(Calibration::is_sound)
            && self.delays.mean() >= 0.0
            && self.weights.mean() >= 0.0;
        check_state(is_sound, "the intervals are impossible")
    }

    #[inline]
    fn teach(&mut self, example: Example<'_, Regression>, now: &mut Prediction) -> Result<()> {
        let delay = example.late.map_or(0, |late| late.age);
        let given = example.late.and_then(|late| Said::read(late.memo));
        if given.is_none() {
            self.predict_into(example.features.aged(1), now)?;
        }
        let is_as_given = given.is_some() || delay == 0;
        let said = given.or_else(|| Said::read(now.memo()));
        let own_memo = said.filter(|_| is_as_given).map_or(&[][..], |(_, own)| own);
        let own =
            Example::new(example.features, example.target, Some(LateLabel::new(own_memo, delay)));
        self.regressor.learn_example(own.weighted(example.weight))?;
        if example.weight > 0.0 {
            self.weights.add_within(example.weight, MEMORY);
            self.delays.add_within(delay as f64, MEMORY);
            self.has_had_negatives |= example.target < 0.0;
            if let Some((said, _)) = said {
                self.judge(example, said, is_as_given);
            }
        }
        Ok(())
    }
}

impl<R: Regressor> Regressor for Intervals<R> {
    #[inline]
    fn learn_example(&mut self, example: Example<'_, Regression>) -> Result<()> {
        self.sizes.shape.check(example.features.x)?;
        let mut now = std::mem::take(&mut self.answer);
        let taught = self.teach(example, &mut now);
        self.answer = now;
        taught
    }

    #[inline]
    fn predict_into(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.sizes.shape.check(features.x)?;
        self.regressor.predict_into(features, out)?;
        out.map_numbers(|number| self.bounded(number));
        let Some((number, steady)) = out.number().zip(out.steady_number()) else { return Ok(()) };
        let band = band_of(features.age);
        let turmoil = self.sizes.turmoil();
        let sizes = self.sizes.sizes(Case { x: features.x, number: steady, band, turmoil });
        let used = self.calibration_of(band);
        let size = if used == band { sizes[0] } else { sizes[1] };
        let ends = self.calibrations[used].ends.map(|end| self.bounded(number + end * size));
        out.set_interval(ends);
        Said { numbers: [number, steady], sizes, ends, turmoil, band }.write(out.memo_mut());
        Ok(())
    }

    fn check_row(&self, x: &[f64]) -> Result<()> {
        self.sizes.shape.check(x)?;
        self.regressor.check_row(x)
    }

    fn memory_bytes(&self) -> usize {
        let own = size_of::<Self>() + self.sizes.heap_bytes() + BANDS * Calibration::BYTES;
        own - size_of::<R>() + self.regressor.memory_bytes()
    }

    fn gauges(&self) -> Vec<Gauge> {
        self.regressor.gauges()
    }

    fn reads_tokens(&self) -> bool {
        self.regressor.reads_tokens()
    }

    fn set_threads(&mut self, threads: usize) {
        self.regressor.set_threads(threads);
    }

    fn minds_age(&self) -> bool {
        true
    }

    fn takes_weights(&self) -> bool {
        self.regressor.takes_weights()
    }
}
