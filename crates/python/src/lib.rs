//! `driftlearn._core`: models, detectors and encoders on Python's dicts and tables.
//!
//! Python's values become cells here, and the `columns` crate reads those as it reads a file's.
//! Settings and results cross as JSON, in the form that checkpoints and the command give them.
#![cfg(feature = "bindings")]

mod admission;
mod arrays;
mod block;
mod catalogue;
mod cells;
mod column;
mod detectors;
mod dict_row;
mod failure;
mod fields;
mod model;
mod notices;
mod numeric_columns;
mod pace;
mod page;
mod policy;
mod replies;
mod runs;
mod settings;
mod state;
mod values;

#[pyo3::pymodule]
mod _core {
    use driftlearn::{columns, stream};

    #[pymodule_export]
    use crate::catalogue::{catalogue, check_spec, generate, parse_bytes, target_kind};
    #[pymodule_export]
    use crate::column::{Column, read_arrow};
    #[pymodule_export]
    use crate::detectors::{Detector, detect};
    #[pymodule_export]
    use crate::fields::Fields;
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::numeric_columns::NumericColumns;
    #[pymodule_export]
    use crate::runs::{adapt, evaluate, learn, predict, watch};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_CLASSES: usize = stream::MAX_CLASSES;
    #[pymodule_export]
    const MAX_COLUMNS: usize = columns::MAX_COLUMNS;
}
