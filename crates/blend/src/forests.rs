//! Two small forests: one whose leaves remember, and one whose leaves follow the last few rows.

use backlog::{Deferred, Helpers, Update};
use drift::{Adwin, AdwinSettings};
use ensemble::{Bagging, BaggingSettings};
use serde::{Deserialize, Serialize};
use stream::{
    Build, Classifier, Context, Prediction, Predictions, Result, Rows, WeightedClassifier,
};
use tree::{HoeffdingTreeSettings, LeafRule};

use crate::expert_group::{ExpertGroup, Query, record};
use crate::sleep::Taught;

/// More features for a leaf cost time and gain nothing.
const MOST_FEATURES: f64 = 24.0;
/// Probabilities that a forest may work out ahead.
const VALUES_AHEAD: usize = 512;
/// The rows that wait for a forest fill no more than one part in so many of the model's budget, nor more than this.
const PARTS_OF_BUDGET: usize = 512;
const MOST_WAITING_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
struct Forest(Bagging<HoeffdingTreeSettings>);

/// Checked rows that a forest has yet to learn, so that another thread can teach it.
#[derive(Default)]
struct Pending {
    values: Vec<f64>,
    /// Each row's class and weight.
    labels: Vec<(usize, f64)>,
}

impl Update for Forest {
    type Backlog = Pending;

    fn apply(&mut self, Pending { values, labels }: &mut Pending) {
        let width = values.len() / labels.len().max(1);
        for (row, (class, weight)) in labels.drain(..).enumerate() {
            // A forest refuses no row that it has checked.
            let learned = self.0.learn_weighted(&values[row * width..][..width], class, weight);
            debug_assert!(learned.is_ok());
        }
        values.clear();
    }

    fn bytes(Pending { values, labels }: &Pending) -> usize {
        size_of_val(&values[..]) + size_of_val(&labels[..])
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Forests {
    forests: [Deferred<Forest>; 2],
    /// Their answers for the rows that they have learned ahead of the other experts.
    #[serde(skip)]
    ahead: [Predictions; 2],
    #[serde(skip)]
    answers_given: usize,
}

impl Forests {
    pub(crate) const AHEAD_BYTES: usize = 6 * VALUES_AHEAD * size_of::<f64>();

    pub(crate) fn new(context: &Context, trees: usize) -> Result<Self> {
        let growth = HoeffdingTreeSettings::default()
            .grace(50)
            .patience(0.15)
            .delta(0.01)
            .max_nodes(4000)
            .subspace((MOST_FEATURES / context.shape().width() as f64).min(0.6))
            .leaves(LeafRule::Recent);
        let forest = |number, fade| {
            let bagging = BaggingSettings::default().trees(trees).power(4).memory(Some(200));
            let detector = Adwin::new(AdwinSettings::default().delta(0.0001))?;
            bagging
                .with_parts(growth.clone().fade(fade), detector, None)
                .build(&context.part(number))
        };
        let forests = [forest(0, 0.995)?, forest(1, 0.75)?].map(|forest| Forest(forest).into());
        Ok(Self { forests, ahead: Default::default(), answers_given: 0 })
    }

    pub(crate) fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        self.forests[0].read(|Forest(forest)| forest.check_row(x, class))
    }

    /// Leaves the learning of late labels to these threads. `budget` is the whole model's.
    pub(crate) fn set_helpers(&mut self, helpers: &Helpers, budget: usize) {
        for forest in &mut self.forests {
            forest.set_helpers(helpers.clone(), MOST_WAITING_BYTES.min(budget / PARTS_OF_BUDGET));
        }
    }

    pub(crate) fn rows_ahead(classes: usize) -> usize {
        VALUES_AHEAD / classes.max(2)
    }

    /// Learns checked rows tree by tree, which keeps each tree in the cache. [`ExpertGroup::predict_then_learn`] must then
    /// be given the same rows.
    pub(crate) fn learn_ahead(&mut self, rows: Rows<'_>, labels: &[usize]) -> Result<()> {
        self.answers_given = 0;
        self.forests.iter_mut().zip(&mut self.ahead).try_for_each(|(forest, answers)| {
            answers.clear();
            forest.change(|Forest(forest)| forest.test_then_train(rows, labels, answers))
        })
    }
}

impl ExpertGroup for Forests {
    fn names(&self) -> Vec<String> {
        ["steady_forest", "quick_forest"].map(String::from).into()
    }

    fn len(&self) -> usize {
        2
    }

    fn predict(
        &self,
        query: Query<'_>,
        opinions: &mut [f64],
        scratch: &mut Prediction,
    ) -> Result<()> {
        for (position, forest) in self.forests.iter().enumerate() {
            forest.read(|Forest(forest)| forest.predict_into(query.x, scratch))?;
            record(scratch.probabilities(), position, query.classes, opinions);
        }
        Ok(())
    }

    fn learn(&mut self, query: Query<'_>, label: (usize, f64), _: &mut Prediction) -> Result<()> {
        for forest in &mut self.forests {
            forest.put_off(|pending| {
                pending.values.extend_from_slice(query.x);
                pending.labels.push(label);
            });
        }
        Ok(())
    }

    fn predict_then_learn(
        &mut self,
        query: Query<'_>,
        (class, weight): (usize, f64),
        opinions: &mut [f64],
        scratch: &mut Prediction,
    ) -> Result<()> {
        for (position, forest) in self.forests.iter_mut().enumerate() {
            let answer = match self.ahead[position].get(self.answers_given) {
                Some(answer) => answer,
                None => {
                    forest.change(|Forest(forest)| {
                        forest.test_then_train_weighted(query.x, class, weight, scratch)
                    })?;
                    scratch.probabilities()
                }
            };
            record(answer, position, query.classes, opinions);
        }
        self.answers_given = self.answers_given.saturating_add(1);
        Ok(())
    }

    fn cost(&self) -> Taught {
        Taught::All
    }

    fn heap_bytes(&self) -> usize {
        let bytes = |forest: &Deferred<Forest>| {
            let own = forest.read(|Forest(forest)| forest.memory_bytes());
            Deferred::<Forest>::HEAP_BYTES - size_of::<Forest>() + own
        };
        self.forests.iter().map(bytes).sum::<usize>()
            + self.ahead.iter().map(Predictions::heap_bytes).sum::<usize>()
    }
}
