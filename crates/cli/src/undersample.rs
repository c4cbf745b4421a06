//! The `--undersample` flag.

use std::str::FromStr;

use anyhow::Result;
use driftlearn::Source;
use driftlearn::generators::{Undersampled, Undersampler, Undersampling};
use driftlearn::session::LabelFilter;

use crate::exit::tell;

pub const HELP: &str = "Drop rows at random until CLASS has this share of them; with CLASS=SHARE:SHARE:ROWS the \
    share moves between the two, over ROWS rows each way";

#[derive(Clone)]
pub struct Undersample {
    class: String,
    shares: Undersampling,
}

impl FromStr for Undersample {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, &'static str> {
        let parse = |(class, shares): (&str, &str)| {
            let shares = match shares.split(':').collect::<Vec<_>>()[..] {
                [share] => Undersampling::default().share(share.parse().ok()?),
                [from, to, rows] => Undersampling::default()
                    .share(from.parse().ok()?)
                    .to(Some(to.parse().ok()?))
                    .period(rows.parse().ok()?),
                _ => return None,
            };
            Some(Self { class: class.to_owned(), shares })
        };
        text.rsplit_once('=')
            .and_then(parse)
            .ok_or("expected a label and its share, as in fraud=0.05 or fraud=0.05:0.25:10000")
    }
}

impl Undersample {
    /// For the records of a run.
    pub fn filter(&self, seed: u64) -> Result<LabelFilter> {
        let mut sampler = Undersampler::new(&self.class, self.shares.clone(), seed)?;
        Ok(Box::new(move |label| sampler.keeps(label)))
    }

    /// For generated rows.
    pub fn apply<S: Source>(&self, source: S, seed: u64) -> Result<Undersampled<S>> {
        Ok(Undersampled::new(source, &self.class, self.shares.clone(), seed)?)
    }

    pub fn warn_unless_among(&self, classes: &[String]) {
        if !classes.contains(&self.class) {
            let class = &self.class;
            tell(
                "warning",
                &format!("no row has the label `{class}`, so --undersample dropped none"),
            );
        }
    }
}
