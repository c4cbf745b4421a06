//! Scores as text.

/// How a score is written.
pub type Spelling = fn(f64) -> String;
/// A score's line, and its name in JSON.
pub type Line = (&'static str, &'static str, Spelling);

pub fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

pub fn decimal(score: f64) -> String {
    format!("{score:.3}")
}
