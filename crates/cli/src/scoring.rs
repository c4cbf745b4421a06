//! The flags that make a protocol.

use clap::Args;
use driftlearn::eval::{Holdout, Protocol};

#[derive(Args)]
#[command(next_help_heading = "Scoring")]
pub struct Scoring {
    /// Stop after this many rows
    #[arg(long, value_name = "N")]
    pub limit: Option<u64>,
    /// Learn the first N rows without scoring them
    #[arg(long, value_name = "N")]
    warmup: Option<u64>,
    /// Predict N rows, then learn them [default: 1, or the block of a model that looks at it first]
    #[arg(long, value_name = "N")]
    batch: Option<usize>,
    /// In turn, learn TRAIN rows unscored and score TEST rows that are never learned
    #[arg(long, value_name = "TRAIN:TEST", value_parser = holdout)]
    holdout: Option<Holdout>,
    /// Each label arrives N rows late, for the model and the baselines alike
    #[arg(long, value_name = "N")]
    delay: Option<u64>,
}

fn holdout(text: &str) -> Result<Holdout, &'static str> {
    let parse =
        |(train, test): (&str, &str)| Some(Holdout::new(train.parse().ok()?, test.parse().ok()?));
    text.split_once(':').and_then(parse).ok_or("expected two numbers of rows, such as 400:100")
}

impl Scoring {
    /// The flags that were given, over `usual`.
    pub fn protocol(&self, usual: &Protocol) -> Protocol {
        (usual.clone())
            .warmup(self.warmup.unwrap_or(usual.warmup))
            .batch(self.batch.or(usual.batch))
            .holdout(self.holdout.or(usual.holdout))
            .delay(self.delay.unwrap_or(usual.delay))
    }
}
