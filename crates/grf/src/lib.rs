//! Gaussian receptive fields (Lobo, Oregi, Bifet and Del Ser, 2019).
//!
//! Each numeric feature is replaced by how strongly it excites a few overlapping bell curves laid
//! over its range, which lets a linear learner draw curved boundaries.
//!
//! ```
//! use grf::GrfSettings;
//! use grf::stream::{BuildTransformer, Context, Transformer};
//!
//! let mut fields = GrfSettings::default().build(&Context::numeric(1))?;
//! fields.learn_one(&[0.0])?;
//! fields.learn_one(&[1.0])?;
//! let excited = fields.transform_one(&[0.5])?;
//! assert_eq!(format!("{excited:.3?}"), "[0.135, 1.000, 0.135]");
//! # Ok::<(), grf::stream::Error>(())
//! ```
//!
//! To put the fields before a learner, with their ranges fixed on the first rows as in the paper, use
//! `prep::StageSettings::new(fields, learner).calibrate(rows)`. Add `.late(true)` if a feature may
//! be constant at first.

use spread::Extent;
use stream::{
    BuildTransformer, Context, Feature, FeatureKind, Result, Schema, Settings, Shape, Transformer,
    check_state, heap_bytes,
};

/// The traits, rows and errors that every driftlearn crate shares.
#[doc(no_inline)]
pub use stream;

stream::settings! {
    /// Settings for [`Grf`].
    pub struct GrfSettings {
        /// Fields for each numeric feature.
        fields: usize = 3, in 3..=10_000;
        /// Sharpness: the fields' spacing over their width. Larger means less overlap.
        gamma: f64 = 2.0, in stream::settings::POSITIVE;
    }
}

stream::stored! {
    /// The encoder. It learns each numeric feature's range, and spaces the fields evenly so that the
    /// outer two lie half a spacing outside it.
    ///
    /// A missing value, and any value of a feature that has not varied, excites no field. Values
    /// outside the range fade towards that. Nominal features pass through, after the fields.
    #[derive(Clone, Debug)]
    pub struct Grf {
        settings: GrfSettings,
        shape: Shape,
        extents: Vec<Extent>,
    }
}

impl BuildTransformer for GrfSettings {
    type Transformer = Grf;

    fn build(&self, context: &Context) -> Result<Grf> {
        self.validate()?;
        let shape = context.shape().clone();
        let extents = vec![Extent::default(); shape.numeric_features().len()];
        // Whoever takes the output holds at least a value and a kind for each field.
        context.left_after(
            extents.len() * self.fields * (size_of::<f64>() + size_of::<FeatureKind>()),
        )?;
        Ok(Grf { settings: self.clone(), shape, extents })
    }
}

/// The logarithm of how much a value excites a field. Its `position` is in spacings from the centre
/// of field 0.
#[inline]
pub fn log_excitation(gamma: f64, position: f64, field: u32) -> f64 {
    let widths = gamma * (position - f64::from(field));
    -0.5 * widths * widths
}

impl Grf {
    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        check_state(self.extents.len() == self.shape.numeric_features().len(), "a range is missing")
    }
}

impl Transformer for Grf {
    fn output_features(&self, input: &Schema) -> Vec<Feature> {
        let count = self.settings.fields;
        let fields = |&position: &usize| {
            let name = input.feature(position).name;
            (1..=count)
                .map(move |field| Feature::numeric(format!("{name} (field {field} of {count})")))
        };
        let nominal = self.shape.nominal_features().iter().map(|&position| input.feature(position));
        self.shape.numeric_features().iter().flat_map(fields).chain(nominal).collect()
    }

    fn output_shape(&self) -> Shape {
        let mut kinds = vec![FeatureKind::Numeric; self.extents.len() * self.settings.fields];
        kinds.extend(self.shape.kinds().iter().filter(|kind| kind.is_nominal()));
        kinds.into()
    }

    fn learn_one(&mut self, x: &[f64]) -> Result<()> {
        self.shape.check(x)?;
        for (extent, &feature) in self.extents.iter_mut().zip(self.shape.numeric_features()) {
            extent.add(x[feature]);
        }
        Ok(())
    }

    fn transform_into(&self, x: &[f64], out: &mut Vec<f64>) -> Result<()> {
        self.shape.check(x)?;
        let GrfSettings { fields, gamma } = self.settings;
        out.clear();
        for (extent, &feature) in self.extents.iter().zip(self.shape.numeric_features()) {
            // In spacings from the first centre, so that field `j` is centred at `j`.
            let position = (x[feature] - extent.min()) / extent.span() * (fields - 2) as f64 + 0.5;
            let position = if position.is_finite() { position } else { f64::INFINITY };
            out.extend((0..fields as u32).map(|field| log_excitation(gamma, position, field)));
        }
        kernels::exp_all(out);
        out.extend(self.shape.nominal_features().iter().map(|&feature| x[feature]));
        Ok(())
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.shape.heap_bytes() + heap_bytes(&self.extents)
    }
}
