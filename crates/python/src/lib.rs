//! `driftlearn._core`: models, detectors and encoders on rows of numbers.
//!
//! The Python half of the package turns keys, categories and labels into those numbers. Names and
//! results cross as JSON, in the form that checkpoints and the command give them.
#![cfg(feature = "bindings")]

mod arrays;
mod catalogue;
mod detectors;
mod failure;
mod fields;
mod keys;
mod model;
mod pace;
mod runs;

#[pyo3::pymodule]
mod _core {
    use driftlearn::{sources, stream};

    #[pymodule_export]
    use crate::catalogue::{catalogue, check_spec, generate, parse_bytes};
    #[pymodule_export]
    use crate::detectors::{Detector, detect};
    #[pymodule_export]
    use crate::fields::Fields;
    #[pymodule_export]
    use crate::keys::Keys;
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::runs::{adapt, evaluate};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_CATEGORIES: usize = stream::MAX_CATEGORIES;
    #[pymodule_export]
    const MAX_CLASSES: usize = stream::MAX_CLASSES;
    #[pymodule_export]
    const MAX_COLUMNS: usize = sources::MAX_COLUMNS;
    #[pymodule_export]
    const MAX_MAGNITUDE: f64 = stream::MAX_MAGNITUDE;
    #[pymodule_export]
    const MAX_NAME_BYTES: usize = sources::MAX_NAME_BYTES;
}
