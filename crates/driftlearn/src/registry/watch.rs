//! Detectors of change in the columns of a stream.

use std::fmt;
use std::str::FromStr;

use drift::{BlockWatch, DetectA, Detector};
use stream::{Error, Result, Row};
use watch::Ranks;

use super::{AnyDetector, DetectorSpec};
use crate::spec::{Entry, Resolved, entry, resolve_one};
use crate::{Description, SpecError};

stream::settings! {
    struct Blocks {
        /// Rows that are compared with as many before them.
        block: usize = 200, in 3..;
        /// Chance of a false alarm on a pair of blocks.
        alpha: f64 = DetectA::default().alpha, in stream::settings::OPEN_UNIT;
    }
}

static JOINT: &[Entry<usize, BlockWatch>] = &[entry!(
    "detect-a",
    "the means and covariances of several columns, block against block; for `detect` alone",
    |width, blocks: Blocks| BlockWatch::new(
        DetectA::default().alpha(blocks.alpha),
        blocks.block,
        *width
    )
)];

/// A checked description of a [`Watch`]: any [`DetectorSpec`] for one column, or `detect-a` for several.
#[derive(Clone)]
pub struct WatchSpec(Kind<DetectorSpec, Resolved<usize, BlockWatch>>);

/// Looks for change in rows.
#[derive(Clone, Debug)]
pub struct Watch(Kind<Single, BlockWatch>);

/// These would take a column's unit or its tails for a change. Unless a key says what to expect, they get ranks.
const RANKED: [&str; 2] = ["adwin", "page-hinkley"];

#[derive(Clone, Debug)]
struct Single {
    detector: AnyDetector,
    wants_ranks: bool,
    /// None while all values have been 0 or 1, as errors are.
    ranks: Option<Ranks>,
}

impl Single {
    fn update(&mut self, value: f64) -> Result<bool> {
        let is_error = value == 0.0 || value == 1.0 || value.is_nan();
        if self.wants_ranks && self.ranks.is_none() && !is_error {
            self.start_afresh();
        }
        let value = self.ranks.as_mut().map_or(Some(value), |ranks| ranks.of(value));
        let is_alarm = self.detector.update(value.unwrap_or(f64::NAN))?.is_drift();
        if is_alarm && self.ranks.is_some() {
            self.start_afresh();
        }
        Ok(is_alarm)
    }

    fn start_afresh(&mut self) {
        self.detector.reset();
        self.ranks = Some(Ranks::default());
    }
}

#[derive(Clone, Debug)]
enum Kind<S, J> {
    Single(S),
    Joint(J),
}

impl WatchSpec {
    /// The detectors that a spec can name.
    pub fn all() -> Vec<Description> {
        DetectorSpec::all().into_iter().chain(JOINT.iter().map(Entry::describe)).collect()
    }

    /// A watch on rows of `width` numbers. Fails if the detector cannot take so many.
    pub fn build(&self, width: usize, seed: u64) -> Result<Watch> {
        match &self.0 {
            Kind::Single(spec) if width == 1 => {
                let wants_ranks = RANKED.contains(&spec.to_string().as_str());
                Ok(Kind::Single(Single { detector: spec.build(seed)?, wants_ranks, ranks: None }))
            }
            Kind::Single(spec) => {
                Err(Error::setting("detector", "`detect-a` for several columns", spec))
            }
            Kind::Joint(spec) => spec.make(&width).map(Kind::Joint),
        }
        .map(Watch)
    }
}

impl Watch {
    /// Takes a row, and says whether it raises an alarm. Only `detect-a` looks at the class.
    ///
    /// Fails on a wrong width, or a value that the detector cannot take.
    pub fn update(&mut self, Row { x, class, .. }: Row<'_>) -> Result<bool> {
        match (&mut self.0, x) {
            (Kind::Single(detector), &[value]) => detector.update(value),
            (Kind::Single(_), _) => Err(Error::WrongWidth { expected: 1, found: x.len() }),
            (Kind::Joint(watch), _) => {
                Ok(watch.update(x, class.unwrap_or(0))?.is_some_and(|verdict| verdict.alarm))
            }
        }
    }
}

impl FromStr for WatchSpec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let parts = crate::spec::parse(text)?;
        let names = Vec::from_iter(Self::all().into_iter().map(|detector| detector.name));
        match parts.first().map(|part| part.name.as_str()) {
            Some(name) if name == JOINT[0].name => {
                resolve_one(text, JOINT, "detector").map(Kind::Joint)
            }
            Some(name) if !names.contains(&name) => Err(SpecError(format!(
                "there is no detector `{name}`; choose from {}",
                names.join(", ")
            ))),
            _ => text.parse().map(Kind::Single),
        }
        .map(Self)
    }
}

impl fmt::Display for WatchSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Single(spec) => spec.fmt(f),
            Kind::Joint(spec) => spec.as_given.fmt(f),
        }
    }
}

impl fmt::Debug for WatchSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "WatchSpec({self})")
    }
}
