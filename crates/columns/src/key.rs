//! The cell that says whose row it is, where each customer or device has a model of its own.

use crate::binding::{Binding, Place};
use crate::dictionary::MAX_NAME_BYTES;
use crate::layout::Layout;
use crate::notice::{Fault, Notice, ReadError, utf8};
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
        let refuse = |notice| binding.locate(notice, record.line(), place).fault(Fault::Row);
        let mut buffer = Vec::new();
        let text = utf8(cell.bytes(&mut buffer)).map_err(|notice| refuse(*notice))?;
        if text.len() > MAX_NAME_BYTES {
            let cause = format!("the key is longer than the limit of {MAX_NAME_BYTES} bytes");
            return Err(refuse(Notice::new(cause)));
        }
        let key = if gap::is_sure_gap(text) { "" } else { hash::without_zero_fraction(text) };
        Ok(Some(key.to_owned()))
    }
}
