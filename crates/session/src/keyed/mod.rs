//! A model for each key, such as a customer or a device.
//!
//! Each key has a whole session of its own, a member, which gets just the rows that a run on that key alone
//! would. The session in front reads every row too. It keeps the scores of all, the watch and the inputs, and
//! its own model learns nothing.

mod gathering;
pub(crate) mod keys;
mod members;
pub(crate) mod residents;
mod routing;
mod splitting;
pub(crate) mod store;
