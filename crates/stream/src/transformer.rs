//! The contract of what stands before a learner.

use crate::{Batch, Context, Feature, Result, Rows, Schema, Shape};

/// Settings from which a fresh [`Transformer`] can be made.
pub trait BuildTransformer {
    /// The transformer that these settings describe.
    type Transformer: Transformer;

    /// Makes one that has learned nothing. Fails on a bad setting or too small a budget.
    fn build(&self, context: &Context) -> Result<Self::Transformer>;
}

/// Rewrites rows, by a rule that it learns from them without their labels.
///
/// Its output stays within [`MAX_MAGNITUDE`](crate::MAX_MAGNITUDE), and it keeps the promises of
/// [`Classifier`](crate::Classifier).
pub trait Transformer: Send + Sync {
    /// The kinds of the features that it writes.
    fn output_shape(&self) -> Shape;

    /// Names the features that it writes after those of `input`. The provided form numbers them.
    fn output_features(&self, _input: &Schema) -> Vec<Feature> {
        let named =
            |(&kind, number)| Feature { kind, ..Feature::numeric(format!("derived {number}")) };
        self.output_shape().kinds().iter().zip(1..).map(named).collect()
    }

    /// Adapts the rule to one row. Fails on a bad row, as do all its methods that take one.
    fn learn_one(&mut self, x: &[f64]) -> Result<()>;

    /// Replaces the contents of `out` with the rewritten row. It refuses the rows that
    /// [`learn_one`](Self::learn_one) refuses.
    fn transform_into(&self, x: &[f64], out: &mut Vec<f64>) -> Result<()>;

    /// The bytes that it holds, itself and its heap. They do not grow.
    fn memory_bytes(&self) -> usize;

    /// How many of the features that it writes may never vary.
    fn spare_features(&self) -> usize {
        0
    }

    /// Whether learning `x` is sure to leave its rewritten form as it is. A stage can then hand the
    /// learner whole blocks. Saying no is always safe.
    #[doc(hidden)]
    fn is_settled_for(&self, _x: &[f64]) -> bool {
        false
    }

    /// Learns the leading rows that it would leave as they are, and says how many those were. A stage
    /// then hands them to the learner without a copy. Taking none is always safe.
    #[doc(hidden)]
    fn learn_unchanged(&mut self, _rows: Rows<'_>) -> usize {
        0
    }

    /// The rewritten rows, each with the label that it came with. It allocates.
    fn transform_all<'a, L>(
        &self,
        rows: impl ExactSizeIterator<Item = (&'a [f64], L)>,
    ) -> Result<Batch<L>>
    where
        Self: Sized,
    {
        let mut batch = Batch::with_capacity(self.output_shape().width(), rows.len());
        let mut row = Vec::new();
        for (x, label) in rows {
            self.transform_into(x, &mut row)?;
            batch.push(&row, label)?;
        }
        Ok(batch)
    }

    /// The rewritten row. It allocates.
    fn transform_one(&self, x: &[f64]) -> Result<Vec<f64>> {
        let mut out = Vec::new();
        self.transform_into(x, &mut out)?;
        Ok(out)
    }
}
