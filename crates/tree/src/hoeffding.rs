//! The Hoeffding tree.

use serde::{Deserialize, Serialize};
use stream::{Build, Context, Prediction, Result};

use crate::HoeffdingTreeSettings;
use crate::leaf::WeightedRow;
use crate::nodes::{Nodes, Reached};

/// The very fast decision tree of Domingos and Hulten (2000), with naive Bayes in its leaves.
///
/// It never undoes a split, so it follows drift only by growing. At its cap on nodes or memory it
/// stops splitting, and its leaves learn on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HoeffdingTree {
    nodes: Nodes<()>,
}

impl Build for HoeffdingTreeSettings {
    type Model = HoeffdingTree;

    fn build(&self, context: &Context) -> Result<HoeffdingTree> {
        Ok(HoeffdingTree { nodes: Nodes::new(self, (), 0, context)? })
    }
}

impl HoeffdingTree {
    /// The number of branches and leaves.
    pub fn n_nodes(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    fn step(&mut self, row: WeightedRow<'_>, answer: Option<&mut Prediction>) -> Result<()> {
        let leaf = self.nodes.descend(Reached::ROOT, row.x);
        self.nodes.teach(leaf, row, answer);
        self.nodes.keep_within_budget();
        Ok(())
    }

    fn own_gauges(&self) -> Vec<stream::Gauge> {
        Vec::new()
    }
}

/// The classifier traits for a tree that has `nodes`, `step` and `own_gauges`.
macro_rules! classify_by_steps {
    ($tree:ident) => {
        impl stream::WeightedClassifier for $tree {
            fn learn_weighted(&mut self, x: &[f64], class: usize, weight: f64) -> Result<()> {
                self.nodes.check_row(x, class)?;
                stream::check_weight(weight)?;
                if weight == 0.0 {
                    Ok(())
                } else {
                    self.step(WeightedRow { x, class, weight }, None)
                }
            }

            fn test_then_train_weighted(
                &mut self,
                x: &[f64],
                class: usize,
                weight: f64,
                out: &mut Prediction,
            ) -> Result<()> {
                self.nodes.check_row(x, class)?;
                stream::check_weight(weight)?;
                if weight == 0.0 {
                    return self.nodes.predict(x, out);
                }
                self.step(WeightedRow { x, class, weight }, Some(out))
            }
        }

        impl stream::Classifier for $tree {
            stream::learn_by_weight!();

            fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
                self.nodes.check_row(x, class)
            }

            fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
                stream::WeightedClassifier::learn_weighted(self, x, class, 1.0)
            }

            fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
                self.nodes.predict(x, out)
            }

            fn test_then_train(
                &mut self,
                rows: stream::Rows<'_>,
                labels: &[usize],
                out: &mut stream::Predictions,
            ) -> Result<()> {
                rows.with_labels(labels)?.try_for_each(|(x, class)| {
                    self.nodes.check_row(x, class)?;
                    out.push_with(|answer| {
                        self.step(WeightedRow { x, class, weight: 1.0 }, Some(answer))
                    })
                })
            }

            fn n_classes(&self) -> usize {
                self.nodes.classes
            }

            fn memory_bytes(&self) -> usize {
                self.nodes.memory_bytes()
            }

            fn explain(&self, schema: &stream::Schema) -> Option<stream::Explanation> {
                Some(self.nodes.explain(schema))
            }

            fn gauges(&self) -> Vec<stream::Gauge> {
                [self.nodes.gauges(), self.own_gauges()].concat()
            }
        }
    };
}
pub(crate) use classify_by_steps;

classify_by_steps!(HoeffdingTree);
