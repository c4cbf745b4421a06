//! Scores, and tests of significance.

mod curves;
mod scores;
mod significance;
