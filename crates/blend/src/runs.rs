//! Answering and then learning a run of rows whose labels come at once.
//!
//! The steady answer and the experts do not need each other, so two threads can each take the whole run.

use prep::Scale;
use steady::{Residuals, Steady};
use stream::{
    Classifier, Example, Features, Prediction, Predictions, Result, Rows, Shape, TokenRows,
    Transformer,
};

use crate::auto::Auto;
use crate::expert_group::{ExpertGroup, Query};
use crate::experts::Experts;

/// A shorter run is not worth waking a thread for.
const FEWEST_ROWS_TO_SHARE: usize = 16;

/// Checked rows. One with a new class is a run of its own.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub(crate) rows: Rows<'a>,
    pub(crate) tokens: TokenRows<'a>,
    pub(crate) labels: &'a [usize],
}

impl<'a> Run<'a> {
    fn iter(self) -> impl Iterator<Item = (Features<'a>, usize)> {
        let features = move |row| Features::new(self.rows.row(row), self.tokens.row(row));
        (0..self.labels.len()).map(move |row| (features(row), self.labels[row]))
    }
}

/// What each thread works on. Its scale follows the rows.
struct Side<'a> {
    run: Run<'a>,
    shape: &'a Shape,
    scale: Scale,
    classes: usize,
}

impl Side<'_> {
    /// Visits each row with its class, and gives the opinions of so many experts that were written on the way.
    fn gather(
        &mut self,
        experts: usize,
        mut visit: impl FnMut(Query<'_>, usize, &mut [f64], &mut Prediction) -> Result<()>,
    ) -> Result<Vec<f64>> {
        let len = experts * self.classes;
        let mut opinions = vec![0.0; self.run.labels.len() * len];
        let mut scratch = Prediction::new();
        for (row, (features, class)) in self.run.iter().enumerate() {
            let query = Query::new(features, self.shape, &self.scale, self.classes);
            visit(query, class, &mut opinions[row * len..][..len], &mut scratch)?;
            self.scale.learn_one(features.x)?;
        }
        Ok(opinions)
    }

    fn ask_and_teach_experts(&mut self, groups: &mut Experts<impl Classifier>) -> Result<Vec<f64>> {
        if let Some(forests) = &mut groups.forests {
            forests.learn_ahead(self.run.rows, self.run.labels)?;
        }
        self.gather(groups.experts(), |query, class, opinions, scratch| {
            groups.predict_then_learn(query, (class, 1.0), opinions, scratch)
        })
    }

    /// The recent errors are those of the steady answer, so they go with it.
    fn ask_and_teach_steady(
        &mut self,
        steady: &mut Steady,
        mut residuals: Option<&mut Residuals>,
    ) -> Result<Vec<f64>> {
        let mut memo = Vec::new();
        self.gather(1 + usize::from(residuals.is_some()), |query, class, opinions, scratch| {
            let (corrected, answer) = opinions.split_at_mut(opinions.len() - query.classes);
            steady.predict(query.row(), answer, &mut memo, scratch);
            if let Some(residuals) = &mut residuals {
                let query = Query { steady: answer, ..query };
                residuals.predict_then_learn(query, (class, 1.0), corrected, scratch)?;
            }
            steady.learn(query.row(), (class, 1.0), (&memo, 0));
            Ok(())
        })
    }
}

impl<E: Classifier> Auto<E> {
    pub(crate) fn answer_then_learn_run(
        &mut self,
        run: Run<'_>,
        out: &mut Predictions,
    ) -> Result<()> {
        // While a forest stands in for the steady answer, it must not know the rows to come.
        let may_run_ahead = self.head_start == 0;
        let is_long = run.labels.len() >= FEWEST_ROWS_TO_SHARE;
        if may_run_ahead && is_long && self.steady.is_some() && self.workers.threads() > 1 {
            return self.share_run(run, out);
        }
        if let Some(forests) = self.groups.forests.as_mut().filter(|_| may_run_ahead) {
            forests.learn_ahead(run.rows, run.labels)?;
        }
        for (features, class) in run.iter() {
            out.push_with(|answer| self.step(Example::new(features, class, None), answer))?;
        }
        Ok(())
    }

    /// It gives the bits that one thread would.
    fn share_run(&mut self, run: Run<'_>, out: &mut Predictions) -> Result<()> {
        let classes = self.n_classes();
        let Self { shape, scale, groups, steady: Some(steady), workers, .. } = self else {
            return Ok(());
        };
        let [mut first, mut second] =
            [(); 2].map(|()| Side { run, shape, scale: scale.clone(), classes });
        let mut residuals = groups.residuals.take();
        let (of_steady, of_experts) = workers.join(
            || first.ask_and_teach_steady(steady, residuals.as_mut()),
            || second.ask_and_teach_experts(groups),
        );
        groups.residuals = residuals;
        *scale = first.scale;
        let sides = [of_experts?, of_steady?];

        let mut opinions = Vec::new();
        for (row, &class) in run.labels.iter().enumerate() {
            opinions.clear();
            for side in &sides {
                let len = side.len() / run.labels.len();
                opinions.extend_from_slice(&side[row * len..][..len]);
            }
            out.push_with(|answer| self.mixer.mix_then_learn(&opinions, (class, 1.0), 0, answer))?;
            self.sleep.count_young();
            self.count_label((class, 1.0), 0);
        }
        Ok(())
    }
}
