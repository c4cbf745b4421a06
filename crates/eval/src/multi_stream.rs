//! Scoring a model on an unlabelled target stream while labelled source streams teach it.

use std::time::{Duration, Instant};

use stream::{
    Batch, Classification, Moments, MultiSourceClassifier, Predictions, Result, Rows, Shape,
};

use crate::scoreboard::Scoreboard;
use crate::{Answer, Chronicle, Summary};

/// For each batch, predicts the whole target and then lets the model learn from all streams.
///
/// A model that knows nothing yet learns before it predicts, and so the first batch is not scored. The
/// target's labels are used for the score alone; the baselines, like the model, know only the sources'
/// earlier labels.
#[derive(Clone, Debug, Default)]
pub struct MultiStreamEvaluator {
    batches: u64,
    rows: u64,
    scoreboard: Scoreboard<Classification>,
    model_time: Duration,
    trust: Vec<Moments>,
    answers: Predictions,
}

impl MultiStreamEvaluator {
    /// Keeps a [`Chronicle`] of the target from its next row on.
    pub fn keep_chronicle(&mut self) {
        self.scoreboard.chronicle =
            Some(Chronicle::starting_at(self.rows, stream::TaskKind::Classify));
    }

    /// Names the positive class; see [`Evaluator::set_positive`](crate::Evaluator::set_positive).
    pub fn set_positive(&mut self, class: Option<usize>) {
        self.scoreboard.named_positive = class;
    }

    /// Takes the next batch of each stream, and reports the answer for each target row.
    ///
    /// Fails on a row that the model refuses.
    pub fn step(
        &mut self,
        model: &mut dyn MultiSourceClassifier,
        sources: &[Batch],
        target: &Batch<Option<usize>>,
        mut report: impl FnMut(Answer<'_>),
    ) -> Result<()> {
        self.answers.clear();
        let started = Instant::now();
        let learns_first = self.batches == 0 && model.n_classes() == 0;
        if learns_first {
            model.learn_streams(sources, target.rows())?;
        }
        for x in target.rows().iter() {
            self.answers.push_with(|answer| model.predict_into(x, answer))?;
        }
        if !learns_first {
            model.learn_streams(sources, target.rows())?;
        }
        self.model_time += started.elapsed();

        for (probabilities, label) in self.answers.iter().zip(target.labels()) {
            let scored = label.filter(|_| self.batches > 0).map(|class| (class, 1.0));
            self.scoreboard.next_row(None);
            let remarks = self.scoreboard.remark_on(probabilities);
            let mut answer = Answer::new(self.rows, probabilities);
            self.scoreboard.enter(&mut answer, remarks, scored)?;
            report(answer);
            self.rows += 1;
        }
        self.batches += 1;
        if let Some(kept) = &mut self.scoreboard.chronicle {
            kept.read_gauges(|| model.gauges());
        }
        self.trust.resize(self.trust.len().max(sources.len()), Moments::default());
        for ((trust, &weight), source) in
            self.trust.iter_mut().zip(model.source_weights()).zip(sources)
        {
            if !source.is_empty() {
                trust.add(weight);
            }
        }
        sources
            .iter()
            .flat_map(Batch::labels)
            .try_for_each(|&class| self.scoreboard.teach_baselines(class, 1.0))
    }

    /// Each source's mean weight over the batches in which it had rows; `None` if the model gave none.
    pub fn mean_source_weights(&self) -> Vec<Option<f64>> {
        self.trust.iter().map(|trust| (trust.weight() > 0.0).then(|| trust.mean())).collect()
    }

    /// The target's scores so far.
    pub fn summary(&self, model: &dyn MultiSourceClassifier) -> Summary {
        Summary {
            chronicle: self.scoreboard.chronicle.clone(),
            model_time: self.model_time,
            memory_bytes: model.memory_bytes(),
            gauges: model.gauges(),
            ..Summary::of(self.rows, &self.scoreboard.totals)
        }
    }
}

/// Divides one stream's batch into `sources + 1` streams, from its densest rows to its outermost,
/// which are the target. Gives the numbers of each one's rows, in time order.
///
/// A row's distance is the sum of its squared z-scores within the batch, over the numeric features
/// that it has. All the streams keep one concept, so this cannot test a misleading source.
///
/// Fails on a row that does not fit the shape.
pub fn gaussian_split(rows: Rows<'_>, shape: &Shape, sources: usize) -> Result<Vec<Vec<usize>>> {
    rows.iter().try_for_each(|x| shape.check(x))?;
    let mut distances = vec![0.0; rows.len()];
    for &feature in shape.numeric_features() {
        let column = || rows.iter().map(|x| x[feature]);
        let moments: Moments = column().filter(|value| !value.is_nan()).collect();
        for (distance, value) in distances
            .iter_mut()
            .zip(column())
            .filter(|(_, value)| moments.varies() && !value.is_nan())
        {
            *distance += (value - moments.mean()) * (value - moments.mean()) / moments.variance();
        }
    }
    let mut ranked: Vec<usize> = (0..rows.len()).collect();
    ranked.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
    let part = |index: usize| {
        let mut part = ranked
            [index * rows.len() / (sources + 1)..(index + 1) * rows.len() / (sources + 1)]
            .to_vec();
        part.sort_unstable();
        part
    };
    Ok((0..=sources).map(part).collect())
}

#[test]
fn worked_split() {
    let values = [0, 10, 1, 30, 2, 20, 3, 90, 4, 40, 5, 50, 6, 0, 11, 80].map(f64::from);
    let parts = gaussian_split(Rows::new(&values, 2).unwrap(), &Shape::numeric(2), 3).unwrap();
    assert_eq!(parts, [[4, 5], [1, 2], [0, 6], [3, 7]]);
}
