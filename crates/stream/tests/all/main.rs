//! The shared contracts, through their public interface.

#[cfg(feature = "conformance")]
mod conformance;
mod stats;
mod storing;
