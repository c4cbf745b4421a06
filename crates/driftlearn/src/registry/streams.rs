//! The table of synthetic streams, and their specs.

use std::fmt;
use std::str::FromStr;

use generators::*;
use stream::{Result, Settings};

use crate::spec::{Entry, Resolved, describe, entry, resolve_one, settings};
use crate::{Description, Key, SpecError};

macro_rules! streams {
    ($($name:literal, $summary:literal, $settings:ty => $new:path;)+) => {
        static STREAMS: &[Entry<(), Box<dyn Concept>>] = &[$(
            entry!($name, $summary, |(), settings: $settings, course: Course, transition: Transition| {
                course.apply(Box::new($new(settings)?), transition)
            })
        ),+];
    };
}

streams! {
    "orders", "a raw table of orders with times, ids and notes, of which 2% are fraud", OrdersSettings => Orders::new;
    "demand", "a number: hourly demand, which follows the clock and the weather, and grows", DemandSettings => Demand::new;
    "friedman", "a number: a curved function of five of ten features", FriedmanSettings => Friedman::new;
    "sea", "a threshold on the sum of two of three features", SeaSettings => Sea::new;
    "hyperplane", "the side of a plane, which may turn", HyperplaneSettings => Hyperplane::new;
    "agrawal", "ten rules about loan applicants", AgrawalSettings => Agrawal::new;
    "stagger", "three rules about three nominal features", StaggerSettings => Stagger::new;
    "led", "digits on a faulty display", LedSettings => Led::new;
    "rbf", "random clusters, which may travel", RbfSettings => Rbf::new;
    "turning", "a plane in four features that turns right round", TurningSettings => Turning::new;
    "blobs", "five classes of clusters that travel in straight lines", BlobsSettings => Blobs::new;
    "jumps", "three clusters that all move at once, now and then", JumpsSettings => Jumps::new;
    "regions", "a board of fixed classes, shown one field at a time", RegionsSettings => Regions::new;
    "scenario", "one of four related streams, for `adapt`", ScenarioSettings => Scenario::new;
    "circle", "inside or outside a circle; labels alternate", CircleSettings => Minku::circle;
    "line", "above or below a line; labels alternate", LineSettings => Minku::line;
    "sinev", "above or below a low wave; labels alternate", SineVSettings => Minku::sine_v;
    "sineh", "above or below a tall wave; labels alternate", SineHSettings => Minku::sine_h;
}

stream::settings! {
    struct Course {
        /// Share of all labels that are wrong.
        noise: f64 = 0.0, in 0.0..=1.0;
        /// The stream that this one drifts to, in brackets; it may drift on in turn.
        to: Option<String> = None;
    }
}

impl Course {
    fn apply(
        &self,
        mut concept: Box<dyn Concept>,
        transition: Transition,
    ) -> Result<Box<dyn Concept>> {
        if let Some(next) = &self.to {
            concept = Box::new(Drifting::new(
                concept,
                next.parse::<StreamSpec>()?.concept()?,
                transition,
            )?);
        }
        Ok(Box::new(Noisy::new(concept, self.noise)?))
    }
}

/// A checked description of a synthetic stream, such as `sea:noise=0.1,to=(sea:threshold=9),at=500`.
#[derive(Clone)]
pub struct StreamSpec(Resolved<(), Box<dyn Concept>>);

impl StreamSpec {
    /// The streams that a spec can name, each with the keys that are its own.
    pub fn all() -> Vec<Description> {
        let shared = Self::shared_keys();
        let own = |mut stream: Description| {
            stream.keys.retain(|key| !shared.contains(key));
            stream
        };
        STREAMS.iter().map(Entry::describe).map(own).collect()
    }

    /// The keys for noise and drift, which every stream has.
    pub fn shared_keys() -> Vec<Key> {
        [describe(&Course::default()), describe(&Transition::default())].concat()
    }

    /// The concept, with its noise and drift.
    ///
    /// Fails on settings that contradict each other.
    pub fn concept(&self) -> Result<Box<dyn Concept>> {
        self.0.make(&())
    }

    /// How its values are written in a table, where that is not as numbers.
    pub fn spelling(&self) -> sources::Spelling {
        if self.0.entry.name == "orders" { Orders::spell } else { |_, _, _| false }
    }

    /// Its endless rows for this seed.
    ///
    /// Fails as [`concept`](Self::concept) does.
    pub fn generator(&self, seed: u64) -> Result<Generator<Box<dyn Concept>>> {
        Ok(Generator::new(self.concept()?, seed))
    }
}

fn is_about_drift(key: &str) -> bool {
    Transition::KEYS.iter().any(|(name, _)| *name == key)
}

impl FromStr for StreamSpec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let resolved = resolve_one(text, STREAMS, "stream")?;
        if let Some(next) = settings::<Course>(&resolved.as_given)?.to {
            next.parse::<Self>()?;
        } else if let Some((key, _)) =
            resolved.as_given.keys.iter().find(|(key, _)| is_about_drift(key))
        {
            return Err(SpecError(format!(
                "`{key}` needs a stream to drift to, as in `to=(sea:threshold=9)`"
            )));
        }
        Ok(Self(resolved))
    }
}

impl fmt::Display for StreamSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_given.fmt(f)
    }
}

impl fmt::Debug for StreamSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StreamSpec({self})")
    }
}
