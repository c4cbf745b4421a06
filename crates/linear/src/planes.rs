//! The parameters of a linear model.

use stream::{
    Explanation, Influence, Result, Schema, check_parameters, check_state, grow_exactly, heap_bytes,
};

stream::stored! {
    /// Linear functions of the same features: a weight for each feature, and a bias.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Planes {
        width: usize,
        /// Each plane's weights and then its bias.
        values: Vec<f64>,
    }
}

impl Planes {
    pub(crate) fn new(width: usize) -> Self {
        Self { width, values: Vec::new() }
    }

    pub(crate) fn bytes_for(width: usize, planes: usize) -> usize {
        planes * (width + 1) * size_of::<f64>()
    }

    /// The weights and the bias of each plane.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[f64], f64)> {
        self.values
            .chunks_exact(self.width + 1)
            .map(|plane| (&plane[..self.width], plane[self.width]))
    }

    /// The weights and the bias of one plane.
    #[inline]
    pub(crate) fn plane_mut(&mut self, plane: usize) -> (&mut [f64], &mut f64) {
        let plane = &mut self.values[plane * (self.width + 1)..][..=self.width];
        let (weights, bias) = plane.split_at_mut(self.width);
        (weights, &mut bias[0])
    }

    #[inline]
    pub(crate) fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub(crate) fn score(&self, plane: usize, x: &[f64]) -> f64 {
        let plane = &self.values[plane * (self.width + 1)..][..=self.width];
        kernels::dot(&plane[..self.width], x) + plane[self.width]
    }

    #[inline]
    pub(crate) fn scores(&self, x: &[f64], out: &mut [f64]) {
        out.iter_mut().enumerate().for_each(|(plane, out)| *out = self.score(plane, x));
    }

    /// The weights, with the planes standing for the classes from `first` on.
    pub(crate) fn explain(&self, schema: &Schema, first: usize) -> Explanation {
        let influences = self.iter().zip(first..).flat_map(|((weights, _), class)| {
            weights
                .iter()
                .enumerate()
                .map(move |(feature, &weight)| Influence::new(feature, class, weight))
        });
        Explanation::of_influences(schema, influences.collect())
    }

    /// Adds features with a weight of 0 until there are so many.
    pub(crate) fn widen(&mut self, width: usize) {
        let mut values = Vec::with_capacity(self.iter().len() * (width + 1));
        for (weights, bias) in self.iter() {
            values.extend(weights);
            values.extend(std::iter::repeat_n(0.0, width - self.width));
            values.push(bias);
        }
        *self = Self { width, values };
    }

    /// Adds zero planes until there are `planes`.
    pub(crate) fn grow(&mut self, planes: usize) {
        grow_exactly(&mut self.values, planes * (self.width + 1), 0.0);
    }

    /// Turns the only plane into two: its opposite, then itself.
    pub(crate) fn mirror(&mut self) {
        self.values = self.values.iter().map(|value| -value).chain(self.values.clone()).collect();
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        heap_bytes(&self.values)
    }

    pub(crate) fn check(&self, width: usize, planes: usize) -> Result<()> {
        check_state(self.width == width, "a linear model's parts differ in width")?;
        check_parameters(&self.values, planes * (width + 1))
    }

    fn restore(&mut self) -> Result<()> {
        check_state(self.width < u32::MAX as usize, "a linear model is impossibly wide")
    }
}
