//! The flags that say which class to find, and which rows to flag.

use clap::Args;
use driftlearn::eval::FlagRule;
use driftlearn::session::Policy;

#[derive(Args)]
#[command(next_help_heading = "Finding one class")]
pub struct Flagging {
    /// The class to find [default: of two, `1`, `true` or `yes`, or else the rarer]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: Option<String>,
    /// Flag the rows for which that class has at least this probability
    #[arg(long, value_name = "P", value_parser = threshold, conflicts_with = "flag_top")]
    threshold: Option<FlagRule>,
    /// Flag this share of the rows, such as 1%: those that are likeliest among the latest
    #[arg(long, value_name = "SHARE", value_parser = top)]
    flag_top: Option<FlagRule>,
}

/// A fraction, or a percentage with its sign.
fn share(text: &str) -> Option<f64> {
    match text.strip_suffix('%') {
        Some(percent) => Some(percent.trim().parse::<f64>().ok()? / 100.0),
        None => text.parse().ok(),
    }
}

fn threshold(text: &str) -> Result<FlagRule, &'static str> {
    let rule = share(text).map(FlagRule::Threshold).filter(|rule| rule.validate().is_ok());
    rule.ok_or("expected a probability from 0 to 1, such as 0.3")
}

fn top(text: &str) -> Result<FlagRule, &'static str> {
    // A bare 1 is likelier to mean 1% than all.
    let share = share(text).filter(|&share| share < 1.0 || text.ends_with('%'));
    let rule = share.map(FlagRule::Top).filter(|rule| rule.validate().is_ok());
    rule.ok_or("expected a share from 0.01% to 100%, such as 1% or 0.01")
}

impl Flagging {
    pub fn policy(&self) -> Policy {
        let mut policy = Policy::default();
        policy.positive.clone_from(&self.positive);
        policy.flag = self.threshold.or(self.flag_top);
        policy
    }
}

/// A policy as the flags that give it.
pub fn spelled(policy: &Policy) -> Vec<String> {
    let mut flags = Vec::from_iter(policy.positive.iter().map(|name| format!("--positive {name}")));
    match policy.flag {
        Some(FlagRule::Threshold(least)) => flags.push(format!("--threshold {least}")),
        Some(FlagRule::Top(share)) => flags.push(format!("--flag-top {share}")),
        _ => {}
    }
    flags.extend(policy.assume.iter().map(|label| format!("--assume {label}")));
    flags.extend(policy.after.map(|after| format!("--after {after}")));
    flags
}
