//! Scaling by the running minimum and maximum.

use spread::Extent;
use stream::{
    BuildTransformer, Context, Feature, Result, Schema, Shape, Transformer, check_state, heap_bytes,
};

stream::settings! {
    /// Settings for [`MinMax`].
    pub struct MinMaxSettings {}
}

stream::stored! {
    /// Maps the range that each numeric feature has shown so far onto 0 to 1; a value beyond it is
    /// not clamped. A constant feature becomes 0. Nominal and missing values pass through.
    #[derive(Clone, Debug)]
    pub struct MinMax {
        shape: Shape,
        extents: Vec<Extent>,
    }
}

impl BuildTransformer for MinMaxSettings {
    type Transformer = MinMax;

    fn build(&self, context: &Context) -> Result<MinMax> {
        let shape = context.shape().clone();
        let ranges =
            MinMax { extents: vec![Extent::default(); shape.numeric_features().len()], shape };
        context.left_after(ranges.memory_bytes()).map(|_| ranges)
    }
}

impl MinMax {
    fn restore(&mut self) -> Result<()> {
        check_state(self.extents.len() == self.shape.numeric_features().len(), "a range is missing")
    }
}

impl Transformer for MinMax {
    fn output_features(&self, input: &Schema) -> Vec<Feature> {
        crate::scaled_features(&self.shape, input)
    }

    fn output_shape(&self) -> Shape {
        self.shape.clone()
    }

    #[inline]
    fn learn_one(&mut self, x: &[f64]) -> Result<()> {
        self.shape.check(x)?;
        for (extent, &feature) in self.extents.iter_mut().zip(self.shape.numeric_features()) {
            extent.add(x[feature]);
        }
        Ok(())
    }

    #[inline]
    fn transform_into(&self, x: &[f64], out: &mut Vec<f64>) -> Result<()> {
        self.shape.check(x)?;
        x.clone_into(out);
        for (extent, &feature) in self.extents.iter().zip(self.shape.numeric_features()) {
            out[feature] = extent.locate(x[feature]);
        }
        Ok(())
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.shape.heap_bytes() + heap_bytes(&self.extents)
    }
}
