//! From the content of an earlier format to today's.
//!
//! A migration rewrites plain CBOR, so it serves whatever type a user has stored, and today's types know
//! nothing of it. It finds the parts that have changed by the names of their fields.

mod format_1;
mod format_1_systems;
mod tree;

use ciborium::Value;

/// The step from each format to the next, from the first. `None` means that a part is damaged.
const STEPS: [fn(&mut Value) -> Option<()>; crate::VERSION as usize - 1] = [format_1::upgrade];

/// Brings the content of a checkpoint of this version up to date. `None` means that it is damaged.
pub(crate) fn upgrade(content: &[u8], version: u32) -> Option<Vec<u8>> {
    let mut value: Value = ciborium::from_reader(content).ok()?;
    for step in &STEPS[version as usize - 1..] {
        step(&mut value)?;
    }
    let mut upgraded = Vec::new();
    ciborium::into_writer(&value, &mut upgraded).ok()?;
    Some(upgraded)
}
