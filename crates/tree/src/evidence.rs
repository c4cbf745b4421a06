//! What a leaf knows of the features. It is nearly all of a tree's memory.

use bayes::ClassProfiles;
use kernels::Variance;
use serde::{Deserialize, Serialize};
use stream::{Columns, Result, Rng, Shape, check_state, draw_distinct};

/// The features that a leaf has drawn; none if it watches all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Subspace {
    /// The numeric ones, and then the nominal ones.
    features: Vec<usize>,
    numeric: usize,
}

impl Subspace {
    pub(crate) fn draw(shape: &Shape, share: f64, rng: &mut Rng) -> Self {
        let count = ((share * shape.width() as f64).round() as usize).max(2);
        if count >= shape.width() {
            return Self::default();
        }
        let mut features = draw_distinct(rng, shape.width(), count);
        let is_nominal = |feature: usize| shape.kinds()[feature].is_nominal();
        features.sort_unstable_by_key(|&feature| (is_nominal(feature), feature));
        Self { numeric: features.partition_point(|&feature| !is_nominal(feature)), features }
    }

    #[inline]
    pub(crate) fn columns<'a>(&'a self, shape: &'a Shape) -> Columns<'a> {
        let (numeric, nominal) = self.features.split_at(self.numeric);
        if self.features.is_empty() { shape.columns() } else { Columns { numeric, nominal } }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&self.features[..])
    }

    pub(crate) fn check(&self, shape: &Shape) -> Result<()> {
        let Self { features, numeric } = self;
        let drawn =
            *numeric <= features.len() && features.iter().all(|&feature| feature < shape.width());
        check_state(drawn, "a leaf watches features that are not there")
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Evidence {
    subspace: Subspace,
    pub(crate) profiles: ClassProfiles,
    pub(crate) weight: f64,
}

impl Evidence {
    pub(crate) fn new(shape: &Shape, share: f64, rng: &mut Rng) -> Self {
        let subspace = Subspace::draw(shape, share, rng);
        Self { profiles: ClassProfiles::new(subspace.columns(shape)), subspace, weight: 0.0 }
    }

    #[inline]
    pub(crate) fn columns<'a>(&'a self, shape: &'a Shape) -> Columns<'a> {
        self.subspace.columns(shape)
    }

    pub(crate) fn is_partial(&self) -> bool {
        !self.subspace.features.is_empty()
    }

    #[inline]
    pub(crate) fn bayes_scores(&self, shape: &Shape, x: &[f64], priors: &[f64], out: &mut [f64]) {
        self.profiles.scores(self.columns(shape), x, priors, Variance::Sample, out);
    }

    /// Learns a row, and gives the bytes by which it grew.
    #[inline]
    pub(crate) fn learn(&mut self, shape: &Shape, x: &[f64], class: usize, weight: f64) -> usize {
        self.weight += weight;
        self.profiles.learn(self.subspace.columns(shape), x, class, weight, usize::MAX)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.profiles.heap_bytes() + self.subspace.heap_bytes()
    }

    pub(crate) fn check(&self, shape: &Shape, classes: usize) -> Result<()> {
        self.subspace.check(shape)?;
        self.profiles.check(self.columns(shape))?;
        check_state(self.profiles.n_classes() <= classes, "a leaf has an unknown class")
    }
}
