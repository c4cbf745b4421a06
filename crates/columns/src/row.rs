//! An encoded record.

use stream::{Features, Token};

use crate::label::Label;
use crate::value::Value;

/// A cell from which the layout may have something to learn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Visit {
    /// Its number among the record's cells.
    pub(crate) cell: usize,
    /// `None` for a column that the layout does not know.
    pub(crate) column: Option<usize>,
    pub(crate) value: Value,
}

/// A record as features and a label. Keep one and pass it again and again, and encoding allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Row {
    pub(crate) x: Vec<f64>,
    pub(crate) tokens: Vec<Token>,
    pub(crate) token_columns: Vec<u32>,
    pub(crate) target: Option<f64>,
    pub(crate) label: Label,
    pub(crate) new_class: String,
    pub(crate) id: String,
    pub(crate) weight: Option<f64>,
    pub(crate) time: Option<i64>,
    pub(crate) visits: Vec<Visit>,
    /// The hashes of the ids in cells that need no visit.
    pub(crate) sighted_ids: Vec<u64>,
    /// Which of the layout's columns have a value, and how many that were active before.
    pub(crate) is_filled: Vec<bool>,
    pub(crate) filled: usize,
    /// Each column that has a date, with its days since 1970.
    pub(crate) dates: Vec<(usize, f64)>,
    pub(crate) buffer: Vec<u8>,
}

impl Row {
    /// The fixed features, as in the layout's schema, and the tokens.
    #[inline]
    pub fn features(&self) -> Features<'_> {
        Features::new(&self.x, &self.tokens)
    }

    /// The number of the column that each token comes from; `u32::MAX` if the layout has none for it.
    #[inline]
    pub fn token_columns(&self) -> &[u32] {
        &self.token_columns
    }

    /// The label as a number, which for a class is its code.
    #[inline]
    pub fn target(&self) -> Option<f64> {
        self.target
    }

    /// Its weight, if it has one.
    #[inline]
    pub fn weight(&self) -> Option<f64> {
        self.weight
    }

    /// Its time by the [named clock](crate::Layout::clock), in seconds since 1970.
    #[inline]
    pub fn time(&self) -> Option<i64> {
        self.time
    }

    /// Whether its label is a class that no row has had before.
    #[inline]
    pub fn has_new_class(&self) -> bool {
        self.label == Label::New
    }

    /// Whether its label should be a number, and is none.
    pub fn has_unreadable_label(&self) -> bool {
        self.label == Label::Unreadable
    }

    /// The id as it is written; empty if it has none.
    #[inline]
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The id in the form by which a late label finds its row.
    #[inline]
    pub fn id_key(&self) -> &str {
        crate::text::hash::without_zero_fraction(&self.id)
    }
}
