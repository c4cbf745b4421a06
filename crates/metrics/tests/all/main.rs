//! Scores, and tests of significance.

mod scores;
mod significance;
