//! What a session keeps of its keys.

use columns::Layout;
use serde::{Deserialize, Serialize};

/// What a checkpoint holds of the keys. Their models are in a [`KeyStore`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    pub(super) column: String,
    pub(super) count: u64,
    /// The store's version that goes with the checkpoint; 0 before the first.
    pub(super) version: u64,
    /// The inputs so far, by which a member sees that one has ended.
    pub(crate) inputs: u64,
    /// What a new key starts from. It has had every header and option, and no row.
    pub(crate) blank_layout: Layout,
}
