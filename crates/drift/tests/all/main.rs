//! The detectors, through their public interface.

mod contract;
mod detect_a;
mod peers;
