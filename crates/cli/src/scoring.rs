//! The flags that say when labels come, and how rows are scored.

use clap::Args;
use driftlearn::eval::{Holdout, Protocol, Span};
use driftlearn::session::{Policy, parse_span};

use crate::flagging::Flagging;

#[derive(Args)]
#[command(next_help_heading = "Scoring")]
pub struct Scoring {
    /// Stop after this many rows
    #[arg(long, value_name = "N")]
    pub limit: Option<u64>,
    /// Learn the first N rows without scoring them
    #[arg(long, value_name = "N")]
    warmup: Option<u64>,
    /// Predict N rows, then learn them; or with --time, a period such as 1d [default: 1, or the block of
    /// a model that looks at it first]
    #[arg(long, value_name = "N", value_parser = parse_span)]
    batch: Option<Span>,
    /// In turn, learn TRAIN rows unscored and score TEST rows that are never learned
    #[arg(long, value_name = "TRAIN:TEST", value_parser = holdout)]
    holdout: Option<Holdout>,
    /// Each label arrives N rows late, or with --time so long after its row, such as 2d
    #[arg(long, value_name = "N", value_parser = parse_span)]
    delay: Option<Span>,
    /// The column with each row's weight, in learning and in the scores; it is no feature
    #[arg(long, value_name = "COL")]
    pub weight: Option<String>,
    /// The label of a row that hears nothing; every row is then learned when its wait ends
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    assume: Option<String>,
    /// That wait: N rows, or with --time a length such as 30d
    #[arg(long, value_name = "N", value_parser = parse_span)]
    after: Option<Span>,
    #[command(flatten)]
    flagging: Flagging,
}

fn holdout(text: &str) -> Result<Holdout, &'static str> {
    let parse =
        |(train, test): (&str, &str)| Some(Holdout::new(train.parse().ok()?, test.parse().ok()?));
    text.split_once(':').and_then(parse).ok_or("expected two numbers of rows, such as 400:100")
}

impl Scoring {
    /// The flags that were given, over `usual`.
    pub fn protocol(&self, usual: &Protocol) -> Protocol {
        let mut protocol = usual.clone();
        protocol.warmup = self.warmup.unwrap_or(usual.warmup);
        protocol.holdout = self.holdout.or(usual.holdout);
        if let Some(span) = self.batch {
            protocol = protocol.batched_by(span);
        }
        if let Some(span) = self.delay {
            protocol = protocol.delayed_by(span);
        }
        protocol
    }

    /// The parts of a policy that were given.
    pub fn policy(&self) -> Policy {
        let mut policy = self.flagging.policy();
        policy.assume.clone_from(&self.assume);
        policy.after = self.after;
        policy
    }
}

/// A protocol as the flags that give it.
pub fn spelled(protocol: &Protocol) -> Vec<String> {
    let flags = [
        (protocol.warmup > 0).then(|| format!("--warmup {}", protocol.warmup)),
        protocol.batch.map(|rows| format!("--batch {rows}")),
        protocol.batch_seconds.map(|period| format!("--batch {}", Span::Seconds(period))),
        protocol.holdout.map(|cycle| format!("--holdout {}:{}", cycle.train, cycle.test)),
        (protocol.delay > 0).then(|| format!("--delay {}", protocol.delay)),
        (protocol.delay_seconds > 0)
            .then(|| format!("--delay {}", Span::Seconds(protocol.delay_seconds))),
    ];
    flags.into_iter().flatten().collect()
}
