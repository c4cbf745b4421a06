//! The STAGGER concepts.

use rand::RngExt;
use stream::{Feature, Result, Rng, Schema, Settings};

use crate::Concept;

stream::settings! {
    /// Settings for [`Stagger`].
    pub struct StaggerSettings {
        /// Class 1 is: 1, small and red; 2, green or a circle; 3, medium or large.
        function: u8 = 1, in 1..=3;
    }
}

/// Schlimmer and Granger (1986): blocks with a size, a colour and a shape.
#[derive(Clone, Debug)]
pub struct Stagger(StaggerSettings);

impl Stagger {
    /// Fails on a bad setting.
    pub fn new(settings: StaggerSettings) -> Result<Self> {
        settings.validate().map(|()| Self(settings))
    }
}

impl Concept for Stagger {
    fn schema(&self) -> Schema {
        let features = vec![
            Feature::with_categories("size", ["small", "medium", "large"]),
            Feature::with_categories("colour", ["red", "green", "blue"]),
            Feature::with_categories("shape", ["circle", "square", "triangle"]),
        ];
        Schema::new(features, "class").with_numbered_classes(2)
    }

    fn sample(&mut self, _row: u64, rng: &mut Rng, x: &mut [f64]) -> usize {
        x.fill_with(|| f64::from(rng.random_range(0..3)));
        let small = x[0] == 0.0;
        let red = x[1] == 0.0;
        let green = x[1] == 1.0;
        let circle = x[2] == 0.0;
        usize::from(match self.0.function {
            1 => small && red,
            2 => green || circle,
            _ => !small,
        })
    }
}
