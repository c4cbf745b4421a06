//! The cell that says whose row it is, where each customer or device has a model of its own.

use crate::binding::{Binding, Place};
use crate::encode::read_name;
use crate::layout::Layout;
use crate::notice::ReadError;
use crate::record::Record;
use crate::text::{gap, hash};

impl Layout {
    /// A record's key in the column of this name: empty for a gap, and `None` if it has no such cell.
    /// `7.0` is the key `7`, as it would be the same id.
    ///
    /// Fails on a key that is no text, or is too long.
    pub fn key_in(
        &self,
        binding: &Binding,
        record: &impl Record,
        column: &str,
    ) -> Result<Option<String>, ReadError> {
        let wanted = self.caches.by_name.get(column).map(|&index| Place::Column(index));
        let found = record.cells().find(|&(key, _)| Some(binding.place(key, self)) == wanted);
        let Some((place, cell)) = found else { return Ok(None) };
        let mut buffer = Vec::new();
        let text = read_name(binding, (record.line(), place), cell.bytes(&mut buffer), "key")?;
        let key = if gap::is_sure_gap(text) { "" } else { hash::without_zero_fraction(text) };
        Ok(Some(key.to_owned()))
    }
}
