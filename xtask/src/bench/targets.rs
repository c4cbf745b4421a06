//! The targets that a suite's figures are held against, and where each comes from.

use serde::{Deserialize, Serialize};

/// What a figure is held against.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// A figure that a paper prints.
    Paper,
    /// What another library or method has on the same data.
    Peer,
    /// A goal of ours, or a floor under an earlier result. Meeting it shows only that nothing has broken.
    Own,
}

const ORIGINS: [(Origin, &str); 3] = [
    (Origin::Paper, "the paper's figures"),
    (Origin::Peer, "targets set by peers"),
    (Origin::Own, "our own floors"),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub origin: Origin,
    /// The figure and its bound, in words.
    pub claim: String,
    pub is_met: bool,
}

/// For each origin that has any, how many of its targets are met, and their claims.
fn tallies(targets: &[Target]) -> impl Iterator<Item = (String, Vec<String>)> {
    ORIGINS.into_iter().filter_map(|(origin, name)| {
        let own = Vec::from_iter(targets.iter().filter(|target| target.origin == origin));
        let met = own.iter().filter(|target| target.is_met).count();
        let claims = own.iter().map(|target| target.claim.clone() + mark(target.is_met));
        (!own.is_empty())
            .then(|| (format!("{met} of {} of {name} met", own.len()), claims.collect()))
    })
}

/// What stands beside a figure.
pub fn mark(is_met: bool) -> &'static str {
    if is_met { "" } else { " !" }
}

/// A paragraph for each origin, which states every target.
pub fn paragraphs(targets: &[Target]) -> Vec<String> {
    tallies(targets).map(|(tally, claims)| format!("{tally}: {}.", claims.join("; "))).collect()
}

/// The counts alone.
pub fn verdict(targets: &[Target]) -> String {
    let counts = Vec::from_iter(tallies(targets).map(|(tally, _)| tally));
    if counts.is_empty() { "no figure has a target".into() } else { counts.join(", ") }
}

#[test]
fn a_papers_figures_are_counted_apart_from_our_floors() {
    let targets = [(Origin::Own, "a", true), (Origin::Paper, "b", false), (Origin::Own, "c", true)]
        .map(|(origin, claim, is_met)| Target { origin, claim: claim.into(), is_met });
    let expected =
        ["0 of 1 of the paper's figures met: b !.", "2 of 2 of our own floors met: a; c."];
    assert_eq!(paragraphs(&targets), expected);
}
