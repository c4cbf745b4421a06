//! Where the models of idle keys are put away.

use crate::error::Result;

/// Bytes by key, in versions. A checkpoint names the version that goes with it, so the two agree however
/// a process ends.
pub trait KeyStore: Send + Sync {
    /// Whether it is only read. Nothing is then put into it.
    fn is_read_only(&self) -> bool;

    /// The latest model of a key, if it has one.
    fn model(&mut self, key: &str) -> Result<Option<Vec<u8>>>;

    /// Replaces that, for the next version.
    fn put_model(&mut self, key: &str, model: &[u8]) -> Result<()>;

    /// The key of the latest row with this id, if that is still known.
    fn key_of(&mut self, id: &str) -> Result<Option<String>>;

    /// Notes the key of a row that waits for its label.
    fn put_id(&mut self, id: &str, key: &str) -> Result<()>;

    /// Waits until all that has been put is on the disk, and gives its version. Earlier ones stay.
    fn commit(&mut self) -> Result<u64>;

    /// Hears that the checkpoint has this version now, and whether the last one is kept for `undo`.
    fn confirm(&mut self, version: u64, keeps_last: bool) -> Result<()>;
}
