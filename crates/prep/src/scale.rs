//! Standardisation by the running mean and deviation.

use stream::settings::check_range;
use stream::{
    BuildTransformer, Context, Feature, Moments, Result, Schema, Settings, Shape, Transformer,
    check_state, grow_exactly, heap_bytes,
};

stream::settings! {
    /// Settings for [`Scale`].
    pub struct ScaleSettings {
        /// Rows that the statistics remember, so that they follow a drifting feature; `none` is all.
        memory: Option<u32> = None;
        /// Deviations beyond which a value is cut off, in the output and in the statistics.
        clamp: Option<f64> = None;
    }
    check options_are_possible;
}

fn options_are_possible(settings: &ScaleSettings) -> Result<()> {
    check_range("memory", settings.memory.unwrap_or(2), 2..)?;
    check_range("clamp", settings.clamp.unwrap_or(2.0), 2.0..=stream::MAX_MAGNITUDE)
}

/// Until it has had this many values, a feature's deviation is too unsure to cut anything off by.
const SURE_WEIGHT: f64 = 30.0;

stream::stored! {
    /// Gives each numeric feature mean 0 and deviation 1, as far as the rows so far tell. A constant
    /// feature becomes 0. Nominal and missing values pass through.
    #[derive(Clone, Debug)]
    pub struct Scale {
        settings: ScaleSettings,
        shape: Shape,
        moments: Vec<Moments>,
    }
    transient {
        factors: Vec<f64>,
    }
}

impl BuildTransformer for ScaleSettings {
    type Transformer = Scale;

    fn build(&self, context: &Context) -> Result<Scale> {
        self.validate()?;
        let shape = context.shape().clone();
        let moments = vec![Moments::default(); shape.numeric_features().len()];
        let factors = vec![0.0; moments.len()];
        let scale = Scale { settings: self.clone(), shape, factors, moments };
        context.left_after(scale.memory_bytes()).map(|_| scale)
    }
}

#[inline]
fn factor(moments: &Moments) -> f64 {
    let variance = moments.variance();
    if variance > 0.0 { variance.sqrt().recip() } else { 0.0 }
}

impl Scale {
    /// The moments of each numeric feature.
    #[inline]
    pub fn moments(&self) -> &[Moments] {
        &self.moments
    }

    /// One over each numeric feature's deviation; 0 for a constant.
    #[inline]
    pub fn factors(&self) -> &[f64] {
        &self.factors
    }

    /// Adds features until there are so many. All must be numeric.
    #[inline]
    pub fn widen(&mut self, width: usize) {
        if width > self.shape.width() {
            self.shape = Shape::numeric(width);
            grow_exactly(&mut self.moments, width, Moments::default());
            grow_exactly(&mut self.factors, width, 0.0);
        }
    }

    fn restore(&mut self) -> Result<()> {
        self.factors = self.moments.iter().map(factor).collect();
        self.settings.validate()?;
        check_state(self.moments.len() == self.shape.numeric_features().len(), "a scale is missing")
    }
}

impl Transformer for Scale {
    fn output_features(&self, input: &Schema) -> Vec<Feature> {
        crate::scaled_features(&self.shape, input)
    }

    fn output_shape(&self) -> Shape {
        self.shape.clone()
    }

    #[inline]
    fn learn_one(&mut self, x: &[f64]) -> Result<()> {
        self.shape.check(x)?;
        let memory = self.settings.memory.map_or(f64::INFINITY, f64::from);
        let limit = self.settings.clamp.unwrap_or(f64::INFINITY);
        for ((moments, cached), &feature) in
            self.moments.iter_mut().zip(&mut self.factors).zip(self.shape.numeric_features())
        {
            if !x[feature].is_nan() {
                let mut value = x[feature];
                let gap = x[feature] - moments.mean();
                if gap.abs() * *cached > limit && moments.weight() >= SURE_WEIGHT {
                    value = moments.mean() + (limit / *cached).copysign(gap);
                }
                moments.add_within(value, memory);
                *cached = factor(moments);
            }
        }
        Ok(())
    }

    #[inline]
    fn transform_into(&self, x: &[f64], out: &mut Vec<f64>) -> Result<()> {
        self.shape.check(x)?;
        x.clone_into(out);
        let limit = self.settings.clamp.unwrap_or(stream::MAX_MAGNITUDE);
        for ((moments, factor), &feature) in
            self.moments.iter().zip(&self.factors).zip(self.shape.numeric_features())
        {
            out[feature] = ((x[feature] - moments.mean()) * factor).clamp(-limit, limit);
        }
        Ok(())
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + self.shape.heap_bytes()
            + heap_bytes(&self.moments)
            + heap_bytes(&self.factors)
    }
}
