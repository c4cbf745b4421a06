//! Purity, determinism, slicing, errors and bounded memory.

use ndarray::{ArrayView2, s};
use rand::RngExt;

use super::rows::{eventful, generate, split};
use super::{
    Conformance, Storable, Verdict, bits, ensure, learn_all, reload, save, sound_answer, trace,
};
use crate::{Batch, Build, Classifier, Context, Error, MAX_CLASSES, Prediction, Predictions};

impl<B: Build<Model: Storable>> Conformance<B> {
    fn eventful(&self) -> (Context, Batch) {
        eventful(3 * self.lesson(), self.needs_dense_rows)
    }

    pub(super) fn predicting_changes_nothing(&self) -> Verdict {
        let (context, rows) = self.eventful();
        let mut asked = self.settings.build(&context)?;
        let mut answer = Prediction::new();
        for (x, class) in rows.iter() {
            asked.predict_into(&[1e6, -1e6, 1e6, 999.0], &mut answer)?;
            asked.learn_one(x, class)?;
        }
        let unasked = self.trained(&context, &rows)?;
        ensure(save(&asked)? == save(&unasked)?, "asking about an outlier changed the state")
    }

    pub(super) fn deterministic(&self) -> Verdict {
        let (context, rows) = self.eventful();
        let mut first = self.settings.build(&context)?;
        let mut second = self.settings.build(&context.with_threads(3))?;
        ensure(trace(&mut first, &rows)? == trace(&mut second, &rows)?, "the answers differ")?;
        ensure(save(&first)? == save(&second)?, "the states differ")
    }

    pub(super) fn resumes_exactly(&self) -> Verdict {
        let (context, rows) = self.eventful();
        for saved_at in [0, 1, 37, rows.len() / 2 + 3] {
            let (before, after) = split(&rows, saved_at);
            let mut unbroken = self.trained(&context, &before)?;
            let mut resumed = reload(&unbroken)?;
            let same = trace(&mut unbroken, &after)? == trace(&mut resumed, &after)?
                && save(&unbroken)? == save(&resumed)?;
            ensure(same, format!("a model saved after {saved_at} rows went its own way"))?;
        }
        Ok(())
    }

    pub(super) fn slicing_does_not_matter(&self) -> Verdict {
        let (context, rows) = self.eventful();
        let mut by_row = self.settings.build(&context)?;
        let mut by_block = by_row.clone();
        let mut by_array = by_row.clone();
        let mut by_memo = by_row.clone();
        let expected = trace(&mut by_row, &rows)?;

        let array = ArrayView2::from_shape((rows.len(), 4), rows.rows().values())?;
        let mut answers = Predictions::new();
        let mut start = 0;
        for size in [1, 7, 0, 256, 33, 1000].into_iter().cycle() {
            let end = rows.len().min(start + size);
            let labels = &rows.labels()[start..end];
            by_block.test_then_train(rows.rows().slice(start..end), labels, &mut answers)?;
            by_array.learn(array.slice(s![start..end, ..]), labels)?;
            start = end;
            if end == rows.len() {
                break;
            }
        }
        let mut answer = Prediction::new();
        for (x, class) in rows.iter() {
            by_memo.predict_into(x, &mut answer)?;
            by_memo.learn_late(x, class, answer.memo(), 0)?;
        }

        ensure(answers.iter().map(bits).eq(expected), "`test_then_train` answers differently")?;
        let state = save(&by_row)?;
        ensure(save(&by_block)? == state, "`test_then_train` learns differently")?;
        ensure(save(&by_array)? == state, "`learn` learns differently")?;
        ensure(save(&by_memo)? == state, "`learn_late` at age 0 learns differently")
    }

    pub(super) fn errors_change_nothing(&self) -> Verdict {
        let (context, rows) = self.eventful();
        let good = [1.0; 4];
        for learned in [0, 10, self.lesson()] {
            let mut model = self.trained(&context, &split(&rows, learned).0)?;
            let state = save(&model)?;
            for x in [&[1.0; 3][..], &[1.0; 5], &[]] {
                let wrong_width = |result| matches!(result, Err(Error::WrongWidth { .. }));
                ensure(wrong_width(model.learn_one(x, 0)), "learned a row of the wrong width")?;
                ensure(model.predict_one(x).is_err(), "predicted a row of the wrong width")?;
            }
            for value in [5e19, -1e200, f64::INFINITY] {
                let x = [1.0, 1.0, value, 1.0];
                let too_large = matches!(model.learn_one(&x, 5), Err(Error::TooLarge { .. }));
                ensure(too_large && model.predict_one(&x).is_err(), format!("took {value:e}"))?;
                let block = ndarray::arr2(&[good, x]);
                ensure(model.learn(block.view(), &[0, 1]).is_err(), "learned a bad block")?;
            }
            for class in [MAX_CLASSES, usize::MAX] {
                ensure(model.learn_one(&good, class).is_err(), format!("learned class {class}"))?;
            }
            let short = model.test_then_train(rows.rows(), &[0], &mut Predictions::new());
            ensure(short.is_err(), "took fewer labels than rows")?;
            ensure(save(&model)? == state, "a refused call changed the state")?;
        }
        let refused = self.settings.build(&context.with_budget(1));
        ensure(matches!(refused, Err(Error::OverBudget { .. })), "claims to fit in one byte")
    }

    pub(super) fn bounded(&self) -> Verdict {
        const WIDTH: usize = 60;
        const STEPS: usize = 20;
        let mut context = Context::numeric(WIDTH).with_budget(1_000_000);
        while let Err(Error::OverBudget { needed, .. }) = self.settings.build(&context) {
            ensure(needed > context.budget(), "it refuses a budget that it says is enough")?;
            context = context.with_budget(2 * needed);
        }
        let mut model = self.settings.build(&context)?;
        let mut sizes = Vec::new();
        for step in 0..STEPS {
            // Half the labels are noise; the rest reward ever finer structure.
            let rows = generate(WIDTH, self.endless_rows / STEPS, step as u64, |_, rng, x| {
                x.fill_with(|| rng.random());
                let patterned = x[..12].iter().sum::<f64>() > 6.0;
                usize::from(if rng.random() { patterned } else { rng.random() })
            });
            learn_all(&mut model, &rows)?;
            sound_answer(&model, rows.rows().row(0))?;
            sizes.push(model.memory_bytes());
        }
        let within = sizes.iter().all(|&size| size <= context.budget());
        ensure(within, format!("sizes {sizes:?} pass the budget of {}", context.budget()))?;
        let stored = save(&model)?.len();
        ensure(
            stored <= 4096 + 2 * model.memory_bytes(),
            format!("reports {} bytes, but stores {stored}", model.memory_bytes()),
        )
    }
}
