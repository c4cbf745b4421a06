//! An owned block of rows.

use crate::{Error, Result, Rows, check_state, heap_bytes};

crate::stored! {
    /// An owned block of rows, each with a label of type `L`.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Batch<L = usize> {
        width: usize,
        values: Vec<f64>,
        labels: Vec<L>,
    }
}

impl<L> Batch<L> {
    /// An empty batch for rows of `width` values.
    pub fn new(width: usize) -> Self {
        Self::with_capacity(width, 0)
    }

    /// An empty batch that takes `rows` rows without allocating again.
    pub fn with_capacity(width: usize, rows: usize) -> Self {
        Self { width, values: Vec::with_capacity(width * rows), labels: Vec::with_capacity(rows) }
    }

    /// A copy of `rows`, with a label for each. Fails if there are more or fewer labels.
    pub fn from_rows(rows: Rows<'_>, labels: Vec<L>) -> Result<Self> {
        if labels.len() != rows.len() {
            return Err(Error::LengthMismatch { rows: rows.len(), labels: labels.len() });
        }
        Ok(Self { width: rows.width(), values: rows.values().to_vec(), labels })
    }

    /// The rows whose values `columns` holds feature by feature, with a label for each. Fails if the
    /// values do not make whole rows.
    pub fn from_columns(columns: &[f64], labels: &[L]) -> Result<Self>
    where
        L: Clone,
    {
        let features = Rows::new(columns, labels.len())?;
        let mut values = Vec::with_capacity(columns.len());
        features.columns_into(&mut values);
        Ok(Self { width: features.len(), values, labels: labels.to_vec() })
    }

    /// The bytes that `rows` rows of `width` values take.
    pub fn bytes_for(width: usize, rows: usize) -> usize {
        rows.saturating_mul(width * size_of::<f64>() + size_of::<L>())
    }

    /// Appends a row. Fails if it has another width.
    #[inline]
    pub fn push(&mut self, x: &[f64], label: L) -> Result<()> {
        if x.len() != self.width {
            return Err(Error::WrongWidth { expected: self.width, found: x.len() });
        }
        self.values.extend_from_slice(x);
        self.labels.push(label);
        Ok(())
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The features.
    #[inline]
    pub fn rows(&self) -> Rows<'_> {
        Rows { values: &self.values, width: self.width, len: self.len() }
    }

    /// All values, row after row, to be changed in place.
    #[inline]
    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// The labels.
    #[inline]
    pub fn labels(&self) -> &[L] {
        &self.labels
    }

    /// Each row with its label.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[f64], L)> + Clone
    where
        L: Copy,
    {
        self.rows().iter().zip(self.labels.iter().copied())
    }

    /// Makes room for exactly `rows` rows in all. Fails if the memory cannot be had.
    pub fn try_reserve_total(&mut self, rows: usize) -> Result<()> {
        let more = rows.saturating_sub(self.len());
        let values = self.values.try_reserve_exact(more.saturating_mul(self.width));
        check_state(
            values.and(self.labels.try_reserve_exact(more)).is_ok(),
            "a buffer of rows is impossibly large",
        )
    }

    /// A copy of some of the rows, in the order given. Panics on a row that is not there.
    #[must_use]
    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self
    where
        L: Copy,
    {
        let labels = Vec::from_iter(rows);
        let mut values = Vec::with_capacity(labels.len() * self.width);
        labels.iter().for_each(|&row| values.extend_from_slice(self.rows().row(row)));
        Self {
            width: self.width,
            values,
            labels: labels.into_iter().map(|row| self.labels[row]).collect(),
        }
    }

    /// Lengthens every row to `width` with missing values. Wider rows stay as they are.
    pub fn widen(&mut self, width: usize) {
        if width <= self.width {
            return;
        }
        let mut values = Vec::with_capacity(width * self.len());
        for (number, x) in self.rows().iter().enumerate() {
            values.extend_from_slice(x);
            values.resize((number + 1) * width, f64::NAN);
        }
        self.values = values;
        self.width = width;
    }

    /// Removes all rows and keeps the allocation.
    pub fn clear(&mut self) {
        self.values.clear();
        self.labels.clear();
    }

    /// Removes the first `rows` rows. Panics if there are fewer.
    pub fn remove_first(&mut self, rows: usize) {
        self.values.drain(..rows * self.width);
        self.labels.drain(..rows);
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        heap_bytes(&self.values) + heap_bytes(&self.labels)
    }

    fn restore(&mut self) -> Result<()> {
        let whole = self.width.checked_mul(self.len()) == Some(self.values.len());
        check_state(whole, "a batch's values do not fill its rows")
    }
}

impl Batch<Option<usize>> {
    /// A copy of the rows that have a label.
    pub fn labelled(&self) -> Batch {
        let Self { width, values, labels } =
            self.select((0..self.len()).filter(|&row| self.labels[row].is_some()));
        Batch { width, values, labels: labels.into_iter().flatten().collect() }
    }
}
