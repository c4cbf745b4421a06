//! The checks for regressors.

use rand::RngExt;
use serde::{Serialize, de::DeserializeOwned};

use super::rows::{eventful, generate};
use super::{Check, Failure, Verdict, bits, ensure, reload, run_checks, save};
use crate::{
    BuildRegressor, Context, Error, Example, Features, Learner, MAX_MAGNITUDE, Prediction,
    Predictions, Regressor, Rows, TokenRows, seeded_rng,
};

/// Enough rows for any learner to master an easy problem.
const LESSON: usize = 2000;

type Lesson = Vec<(Vec<f64>, f64)>;

/// The checks for the regressors that one set of settings builds.
#[derive(Clone, Debug)]
pub struct RegressorConformance<B> {
    settings: B,
    is_baseline: bool,
    needs_dense_rows: bool,
    needs_scaled_targets: bool,
}

/// Three features from 0 to 1, and a target from 10 to 20 that two of them nearly settle.
fn easy(rows: usize, seed: u64) -> Lesson {
    let mut rng = seeded_rng(seed);
    let mut row = || {
        let x: [f64; 3] = rng.random();
        (x.to_vec(), 10.0 + 7.0 * x[0] + 3.0 * x[1] + rng.random_range(-0.2..0.2))
    };
    (0..rows).map(|_| row()).collect()
}

fn retargeted(lesson: &Lesson, target: impl Fn(usize, f64) -> f64) -> Lesson {
    lesson.iter().enumerate().map(|(row, (x, own))| (x.clone(), target(row, *own))).collect()
}

/// A trained model's answer, which must be a finite number, within its interval if it has one.
fn sound_answer(model: &impl Regressor, x: &[f64]) -> Verdict<f64> {
    let mut answer = Prediction::new();
    model.predict_into(x.into(), &mut answer)?;
    let number = answer.number().ok_or("it has no opinion")?;
    let [low, high] = answer.interval().unwrap_or([number; 2]);
    let is_sound = low.is_finite() && high.is_finite() && (low..=high).contains(&number);
    ensure(is_sound, format!("{:?} is no answer", answer.probabilities()))?;
    Ok(number)
}

/// Every answer when each row is predicted and then learned.
fn trace(model: &mut impl Regressor, lesson: &[(Vec<f64>, f64)]) -> Verdict<Vec<Vec<f64>>> {
    let mut answer = Prediction::new();
    let step = |(x, target): &(Vec<f64>, f64)| {
        model.predict_into(x[..].into(), &mut answer)?;
        model.learn_one(x, *target)?;
        Ok(answer.probabilities().to_vec())
    };
    lesson.iter().map(step).collect()
}

impl<B: BuildRegressor<Regressor: Clone + Serialize + DeserializeOwned>> RegressorConformance<B> {
    /// All checks, for a model that takes any input and any target.
    pub fn new(settings: B) -> Self {
        Self { settings, is_baseline: false, needs_dense_rows: false, needs_scaled_targets: false }
    }

    /// The model is a baseline that ignores the features, so its errors are not checked.
    #[must_use]
    pub fn baseline(self) -> Self {
        Self { is_baseline: true, ..self }
    }

    /// The model takes no nominal features and no missing values.
    #[must_use]
    pub fn needs_dense_rows(self) -> Self {
        Self { needs_dense_rows: true, ..self }
    }

    /// The model leaves wild targets and odd units to a wrapper, so those are not tried.
    #[must_use]
    pub fn needs_scaled_targets(self) -> Self {
        Self { needs_scaled_targets: true, ..self }
    }

    /// Runs every check, and stops at the first broken promise.
    pub fn run(&self) -> Result<(), Failure> {
        let of_all: [Check<Self>; 6] = [
            ("a new model has no opinion, and then learns", Self::learns),
            ("a saved model resumes exactly, on any thread count", Self::resumes_exactly),
            ("slicing does not matter", Self::slicing_does_not_matter),
            ("an error leaves the model as it was", Self::errors_change_nothing),
            ("extreme values leave no NaN", Self::extreme_values),
            ("memory levels off within the budget", Self::bounded),
        ];
        let of_targets: [Check<Self>; 3] = [
            ("a constant target is repeated", Self::constant_target),
            ("another unit changes only the answers' unit", Self::any_unit),
            ("one wild target does no lasting harm", Self::wild_target),
        ];
        run_checks(self, &of_all)?;
        if self.needs_scaled_targets { Ok(()) } else { run_checks(self, &of_targets) }
    }

    fn trained(&self, context: &Context, lesson: &[(Vec<f64>, f64)]) -> Verdict<B::Regressor> {
        let mut model = self.settings.build_regressor(context)?;
        lesson.iter().try_for_each(|(x, target)| model.learn_one(x, *target))?;
        Ok(model)
    }

    /// Noise, drifts and, unless the model needs dense rows, a nominal feature and gaps.
    fn eventful(&self) -> (Context, Lesson) {
        let (context, rows) = eventful(LESSON, self.needs_dense_rows);
        let row = |(x, class): (&[f64], usize)| (x.to_vec(), 5.0 * class as f64 + x[1].max(0.0));
        (context, rows.iter().map(row).collect())
    }

    /// The mean would be off by 1.8.
    fn expect_mastery(&self, model: &B::Regressor) -> Verdict {
        let mut error = 0.0;
        for (x, target) in easy(200, 2) {
            error += (sound_answer(model, &x)? - target).abs() / 200.0;
        }
        ensure(error < 0.9 || self.is_baseline, format!("it is off by {error} on an easy problem"))
    }

    fn learns(&self) -> Verdict {
        let mut model = self.settings.build_regressor(&Context::numeric(3))?;
        let mut stale = Prediction::new();
        stale.set_number(Some(1.0));
        model.predict_into([1.0; 3][..].into(), &mut stale)?;
        ensure(stale.probabilities().is_empty(), "it answered before learning")?;
        model.learn_one(&[1.0; 3], 7.0)?;
        sound_answer(&model, &[1.0; 3])?;
        self.expect_mastery(&self.trained(&Context::numeric(3), &easy(LESSON, 1))?)
    }

    fn resumes_exactly(&self) -> Verdict {
        let (context, lesson) = self.eventful();
        let mut unbroken = self.settings.build_regressor(&context.clone().with_threads(3))?;
        let expected = trace(&mut unbroken, &lesson)?;
        for saved_at in [0, 1, 37, LESSON / 2 + 3] {
            let mut resumed = reload(&self.trained(&context, &lesson[..saved_at])?)?;
            let same = bits(&trace(&mut resumed, &lesson[saved_at..])?.concat())
                == bits(&expected[saved_at..].concat())
                && save(&unbroken)? == save(&resumed)?;
            ensure(same, format!("a model saved after {saved_at} rows went its own way"))?;
        }
        Ok(())
    }

    fn slicing_does_not_matter(&self) -> Verdict {
        let (context, lesson) = self.eventful();
        let mut by_row = self.settings.build_regressor(&context)?;
        let mut by_block = by_row.clone();
        let expected = trace(&mut by_row, &lesson)?;
        let mut answers = Predictions::new();
        for block in lesson.chunks(257) {
            let (rows, targets): (Vec<_>, Vec<_>) = block.iter().cloned().unzip();
            let values = rows.concat();
            let rows = Rows::new(&values, context.shape().width())?;
            by_block.answer_then_teach(rows, TokenRows::default(), &targets, &mut answers)?;
        }
        ensure(answers.iter().eq(&expected), "blocks with memos are answered differently")?;
        ensure(save(&by_block)? == save(&by_row)?, "blocks with memos are learned differently")
    }

    fn errors_change_nothing(&self) -> Verdict {
        let (context, lesson) = self.eventful();
        for learned in [0, 10, 500] {
            let mut model = self.trained(&context, &lesson[..learned])?;
            let state = save(&model)?;
            for x in [&[1.0; 3][..], &[1.0; 5], &[1.0, 1.0, 5e19, 1.0]] {
                let is_refused = model.learn_one(x, 1.0).is_err() && model.predict_one(x).is_err();
                ensure(is_refused, format!("took the row {x:?}"))?;
            }
            for target in [f64::NAN, f64::INFINITY, -5e19] {
                ensure(model.learn_one(&[1.0; 4], target).is_err(), format!("learned {target}"))?;
            }
            let example = Example::new(Features::from(&[9.0; 4][..]), -1e6, None);
            ensure(model.learn_example(example.weighted(-1.0)).is_err(), "took a weight of -1")?;
            model.learn_example(example.weighted(0.0))?;
            ensure(save(&model)? == state, "a refused call, or weight 0, changed the state")?;
        }
        let refused = self.settings.build_regressor(&context.with_budget(1));
        ensure(matches!(refused, Err(Error::OverBudget { .. })), "claims to fit in one byte")
    }

    fn extreme_values(&self) -> Verdict {
        let extremes = [MAX_MAGNITUDE, -MAX_MAGNITUDE, 0.0, 5e-324, -1e-160, 1e-30, 1.0];
        for kinds in [&extremes[..], &extremes[2..5], &extremes[3..]] {
            let mut rng = seeded_rng(1);
            let mut draw = || kinds[rng.random_range(0..kinds.len())];
            let lesson = Vec::from_iter((0..700).map(|_| (vec![draw(), draw(), draw()], draw())));
            let model = reload(&self.trained(&Context::numeric(3), &lesson)?)?;
            for value in extremes {
                sound_answer(&model, &[value, 1.0, -value])?;
            }
        }
        Ok(())
    }

    fn bounded(&self) -> Verdict {
        const WIDTH: usize = 20;
        let mut context = Context::numeric(WIDTH).with_budget(300_000);
        while let Err(Error::OverBudget { needed, .. }) = self.settings.build_regressor(&context) {
            ensure(needed > context.budget(), "it refuses a budget that it says is enough")?;
            context = context.with_budget(2 * needed);
        }
        let mut model = self.settings.build_regressor(&context)?;
        let rows = generate(WIDTH, 5 * LESSON, 1, |_, rng, x| {
            x.fill_with(|| rng.random());
            rng.random_range(0..3)
        });
        for (row, (x, noise)) in rows.iter().enumerate() {
            model.learn_one(x, x[..12].iter().sum::<f64>() + noise as f64)?;
            let size = if row % 50 == 0 { model.memory_bytes() } else { 0 };
            ensure(size <= context.budget(), format!("{size} bytes pass {}", context.budget()))?;
        }
        let stored = save(&model)?.len();
        let held = model.memory_bytes();
        ensure(stored <= 4096 + 2 * held, format!("reports {held} bytes, but stores {stored}"))
    }

    fn constant_target(&self) -> Verdict {
        for constant in [0.0, -0.1, 1e15] {
            let lesson = retargeted(&easy(300, 1), |_, _| constant);
            let number = sound_answer(&self.trained(&Context::numeric(3), &lesson)?, &[0.5; 3])?;
            ensure(number == constant, format!("it answered {number} for {constant}"))?;
        }
        Ok(())
    }

    fn any_unit(&self) -> Verdict {
        let lesson = retargeted(&easy(LESSON / 2, 1), |_, target| (8.0 * target).round());
        let answers = |unit: f64, offset: f64| -> Verdict<Vec<f64>> {
            let mut model = self.settings.build_regressor(&Context::numeric(3))?;
            let answers = trace(&mut model, &retargeted(&lesson, |_, own| unit * own + offset))?;
            Ok(answers.concat().iter().map(|number| (number - offset) / unit).collect())
        };
        let expected = answers(1.0, 0.0)?;
        for unit in [3e-17, 7e12] {
            let gaps = answers(unit, 0.0)?.into_iter().zip(&expected).map(|(a, b)| (a - b).abs());
            let gap = gaps.fold(0.0, f64::max);
            ensure(gap < 1e-6, format!("in a unit of {unit:e}, an answer is off by {gap}"))?;
        }
        let far_off = retargeted(&easy(LESSON, 1), |_, target| 1e15 + 100.0 * target);
        let model = self.trained(&Context::numeric(3), &far_off)?;
        let [low, high] = [0.1, 0.9].map(|x| sound_answer(&model, &[x; 3]));
        let rise = high? - low?;
        ensure(rise > 400.0 || self.is_baseline, format!("near 1e15, it rises by {rise} of 800"))
    }

    fn wild_target(&self) -> Verdict {
        for wild in [0, 5, 30, 100, LESSON - 300] {
            let factor = |row: usize| if row == wild { 1e6 } else { 1.0 };
            let lesson = retargeted(&easy(LESSON, 1), |row, target| factor(row) * target);
            let model = self.trained(&Context::numeric(3), &lesson)?;
            self.expect_mastery(&model)
                .map_err(|miss| format!("after one in row {wild}, {miss}"))?;
        }
        Ok(())
    }
}
