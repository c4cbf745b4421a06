//! The table of detectors, and their specs.

use std::fmt;
use std::str::FromStr;

use drift::{Detector, Signal};
use stream::Result;

use crate::spec::{Entry, Resolved, entry, resolve_one, stored_as_text};
use crate::{Description, SpecError};

/// Declares `AnyDetector` and its entries. An entry's name is part of the stored format.
macro_rules! detectors {
    ($($variant:ident = $name:literal, $summary:literal, $settings:ident $(, $seed:ident)?;)+) => {
        /// Any built-in detector, as made by a [`DetectorSpec`].
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        pub struct AnyDetector(Kind);

        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        enum Kind {
            $(#[serde(rename = $name)] $variant(Box<drift::$variant>),)+
        }

        impl AnyDetector {
            fn inner(&self) -> &dyn Detector {
                match &self.0 { $(Kind::$variant(detector) => &**detector,)+ }
            }

            fn inner_mut(&mut self) -> &mut dyn Detector {
                match &mut self.0 { $(Kind::$variant(detector) => &mut **detector,)+ }
            }
        }

        static DETECTORS: &[Entry<u64, AnyDetector>] = &[$(
            entry!($name, $summary, |_seed, settings: drift::$settings| {
                $(let $seed = *_seed;)?
                Ok(AnyDetector(Kind::$variant(Box::new(drift::$variant::new(settings $(, $seed)?)?))))
            })
        ),+];
    };
}

detectors! {
    Adwin = "adwin", "a window that shrinks when its ends disagree", AdwinSettings;
    Ddm = "ddm", "the error rate against its best so far", DdmSettings;
    Eddm = "eddm", "the distance between errors against its best so far", EddmSettings;
    HddmA = "hddm-a", "Hoeffding's bound on plain averages", HddmASettings;
    HddmW = "hddm-w", "McDiarmid's bound on fading averages", HddmWSettings;
    PageHinkley = "page-hinkley", "accumulated excess over the mean", PageHinkleySettings;
    Ecdd = "ecdd", "a control chart on a fading average of errors", EcddSettings;
    Hoeffding = "hoeffding", "DSSCN's three-state test on the last few blocks", HoeffdingSettings;
    Kswin = "kswin", "the newest values' distribution against older ones'", KswinSettings, seed;
}

impl Detector for AnyDetector {
    fn update(&mut self, value: f64) -> Result<Signal> {
        self.inner_mut().update(value)
    }

    fn update_block(&mut self, values: &[f64]) -> Result<Signal> {
        self.inner_mut().update_block(values)
    }

    fn mean(&self) -> Option<f64> {
        self.inner().mean()
    }

    fn reset(&mut self) {
        self.inner_mut().reset();
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.inner().memory_bytes()
    }

    fn memory_limit(&self, block: usize) -> usize {
        size_of::<Self>() + self.inner().memory_limit(block)
    }
}

/// A checked description of a detector, such as `adwin:delta=0.01`. The default is `adwin`.
#[derive(Clone)]
pub struct DetectorSpec(Resolved<u64, AnyDetector>);

impl DetectorSpec {
    /// The detectors that a spec can name.
    pub fn all() -> Vec<Description> {
        DETECTORS.iter().map(Entry::describe).collect()
    }

    /// A detector that has seen no values.
    ///
    /// Fails on settings that contradict each other.
    pub fn build(&self, seed: u64) -> Result<AnyDetector> {
        self.0.make(&seed)
    }

    /// The spec with every key spelled out.
    pub fn in_full(&self) -> String {
        self.0.in_full.to_string()
    }
}

impl Default for DetectorSpec {
    fn default() -> Self {
        "adwin".parse().expect("it is in the table")
    }
}

impl FromStr for DetectorSpec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        resolve_one(text, DETECTORS, "detector").map(Self)
    }
}

impl fmt::Display for DetectorSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_given.fmt(f)
    }
}

stored_as_text!(DetectorSpec);
