//! `auto` for a number: a steady answer, its successor after a drift, and a correction by the newest labels.

mod correction;
mod history;
mod probation;
mod successor;

use boost::NumberLoss;
use prep::{Scale, ScaleSettings};
use serde::{Deserialize, Serialize};
use steady::{Parts, Row, SteadyNumber};
use stream::age::band_of;
use stream::{
    BuildRegressor, BuildTransformer, Context, Example, Features, Gauge, MAX_MAGNITUDE, Prediction,
    Regression, Regressor, Result, Settings, Shape, Transformer, check_state, check_tokens,
};

use self::correction::Correction;
use self::successor::Successor;
use crate::AutoSettings;

/// The least that the steady answer and the buffers take, and what they take more for each feature.
const LEAST_BYTES: usize = 16 << 10;
const LEAST_BYTES_A_FEATURE: usize = 512;

/// A label that is up to so many rows late is still news, so its row is answered again for the history:
/// the steady answer may have learned much since.
const NEWS_ROWS: u64 = 32;

/// A memo starts with the band of the answer's age, the steady number, its successor's gap from that, the
/// number that both gave, and the correction. The steady answer's own memo follows, and then the correction's.
const HEAD: usize = 5;

/// All that an [`AutoRegressor`] is built from; see [`AutoSettings::with_loss`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AutoRegressorBlueprint {
    settings: AutoSettings,
    loss: NumberLoss,
}

impl AutoSettings {
    /// The same for a number. It has no neighbours, and only minds whether `trees` is 0.
    pub fn with_loss(self, loss: NumberLoss) -> AutoRegressorBlueprint {
        AutoRegressorBlueprint { settings: self, loss }
    }
}

stream::stored! {
    /// A regressor that needs no choosing. It scales its own features, and takes nominal ones, missing
    /// values and tokens as they are. Its targets should lie round 0, as [`prep::ScaledTarget`] makes them.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub struct AutoRegressor {
        shape: Shape,
        scale: Scale,
        steady: SteadyNumber,
        successor: Option<Successor>,
        correction: Option<Correction>,
    }
    transient {
        scratch: Prediction,
    }
}

impl BuildRegressor for AutoRegressorBlueprint {
    type Regressor = AutoRegressor;

    fn build_regressor(&self, context: &Context) -> Result<AutoRegressor> {
        let Self { settings, loss } = self;
        settings.validate()?;
        let shape = context.shape().clone();
        let buffers = LEAST_BYTES + LEAST_BYTES_A_FEATURE * shape.width();
        let spare = context.left_after(buffers + Correction::least_bytes(shape.width()))?;
        let share = |number: u64, bytes: usize| context.part(number).with_budget(bytes);
        let parts = Parts { trees: settings.trees > 0, linear: settings.linear };
        let correction = || Correction::new(*loss, parts.trees, &share(1, spare / 4));
        let mut auto = AutoRegressor {
            shape,
            scale: ScaleSettings::default().memory(Some(20_000)).clamp(Some(6.0)).build(context)?,
            steady: SteadyNumber::new(parts, *loss, &share(0, spare / 8 * 5))?,
            successor: Successor::new(*loss, &share(2, spare / 8)).filter(|_| parts.trees),
            correction: settings.history.then(correction).transpose()?,
            scratch: Prediction::new(),
        };
        auto.set_threads(context.threads());
        Ok(auto)
    }
}

impl AutoRegressor {
    /// Writes a row's memo, and gives its number and its steady one.
    #[inline]
    fn assess(
        &self,
        features: Features<'_>,
        memo: &mut Vec<f64>,
        scratch: &mut Prediction,
    ) -> [f64; 2] {
        let band = band_of(features.age);
        let row = Row::new(features, &self.shape, self.scale.moments(), self.scale.factors());
        memo.resize(HEAD, 0.0);
        let elder = self.steady.predict(row, memo, scratch);
        let [gap, share] = self.successor.as_ref().map_or([0.0; 2], |successor| {
            [successor.gap(features.x, elder, scratch), successor.share()]
        });
        let steady = elder + share * gap;
        let added = self.correction.as_ref().map_or(0.0, |correction| {
            correction.of((features.x, band), (steady, &self.steady), memo, scratch)
        });
        memo[..HEAD].copy_from_slice(&[band as f64, elder, gap, steady, added]);
        [(steady + added).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE), steady]
    }

    /// `now` is empty, and gets the row's memo as it would be now, if that is needed.
    #[inline]
    fn teach(
        &mut self,
        example: Example<'_, Regression>,
        now: &mut Vec<f64>,
        scratch: &mut Prediction,
    ) -> Result<()> {
        let Example { features, target, weight, late, .. } = example;
        let delay = late.map_or(0, |late| late.age);
        let given = late.map(|late| late.memo).filter(|memo| is_memo(memo));
        if given.is_none() || (1..=NEWS_ROWS).contains(&delay) {
            self.assess(features.aged(1), now, scratch);
        }
        let memo = given.unwrap_or(now);
        let [band, elder, gap, steady, added] = std::array::from_fn(|place| memo[place]);
        let (steady_memo, own_memo) = memo[HEAD..].split_at(SteadyNumber::MEMO);
        if let Some(correction) = &mut self.correction {
            // What it says of a late row now does not show how good it was that long ago.
            if given.is_some() || (delay == 0 && self.steady.rows() > 0) {
                correction.learn((own_memo, band as usize), target - steady, weight);
                if band == 0.0 {
                    correction.review(target - steady, added);
                }
            }
            let steady = now.first_chunk().map_or(steady, |&[_, _, _, steady]| steady);
            correction.follow(features.x, [target, steady], weight, self.steady.warp());
        }
        if let Some(successor) = &mut self.successor {
            successor.learn(features.x, (target, weight), [elder, gap, steady]);
        }
        self.scale.learn_one(features.x)?;
        let row = Row::new(features, &self.shape, self.scale.moments(), self.scale.factors());
        self.steady.learn(row, (target, weight), (steady_memo, delay));
        Ok(())
    }

    fn restore(&mut self) -> Result<()> {
        let fits = self.scale.output_shape() == self.shape
            && self.steady.fits(&self.shape)
            && self.successor.iter().all(|successor| successor.fits(self.shape.width()))
            && self.correction.iter().all(|correction| correction.fits(&self.shape));
        check_state(fits, "the parts of `auto` do not fit its features")
    }
}

#[inline]
fn is_memo(memo: &[f64]) -> bool {
    memo.len() >= HEAD + SteadyNumber::MEMO
        && memo[..HEAD].iter().all(|number| number.abs() <= 2.0 * MAX_MAGNITUDE)
}

impl Regressor for AutoRegressor {
    fn learn_example(&mut self, example: Example<'_, Regression>) -> Result<()> {
        if !example.is_worth_learning(self)? {
            return Ok(());
        }
        let mut scratch = std::mem::take(&mut self.scratch);
        let taught = scratch.with_scratch(|now, scratch| self.teach(example, now, scratch));
        self.scratch = scratch;
        taught
    }

    fn predict_into(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.check_row(features.x)?;
        check_tokens(features.tokens)?;
        if self.steady.rows() == 0 {
            out.set_number(None);
            return Ok(());
        }
        out.with_scratch(|memo, out| {
            let [number, steady] = self.assess(features, memo, out);
            out.set_number(Some(number));
            out.set_steady_number(steady);
            out.memo_mut().extend_from_slice(memo);
        });
        Ok(())
    }

    fn check_row(&self, x: &[f64]) -> Result<()> {
        self.shape.check(x)
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>() - size_of::<Scale>()
            + self.shape.heap_bytes()
            + self.scale.memory_bytes()
            + self.steady.heap_bytes()
            + self.successor.as_ref().map_or(0, Successor::heap_bytes)
            + self.correction.as_ref().map_or(0, Correction::heap_bytes)
            + self.scratch.heap_bytes()
    }

    fn gauges(&self) -> Vec<Gauge> {
        let mut gauges = self.steady.gauges();
        gauges.extend(self.successor.iter().map(|own| Gauge::new("successor_share", own.share())));
        gauges
    }

    fn set_threads(&mut self, threads: usize) {
        self.steady.set_helpers(&backlog::Helpers::new(threads.saturating_sub(1)));
    }

    fn reads_tokens(&self) -> bool {
        self.steady.reads_tokens()
    }

    fn minds_age(&self) -> bool {
        self.correction.is_some()
    }
}
