//! All the experts, in the order of their opinions.

use serde::{Deserialize, Serialize};
use steady::Residuals;
use stream::{Classifier, Prediction, Result, Shape, check_state};

use crate::expert_group::{ExpertGroup, Query};
use crate::forests::Forests;
use crate::history::History;
use crate::linear_experts::LinearExperts;
use crate::neighbours::Neighbours;
use crate::ridge_experts::RidgeExperts;
use crate::sleep::Taught;

/// The stored names are part of the checkpoint format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Experts<E> {
    pub(crate) forests: Option<Forests>,
    #[serde(rename = "planes")]
    pub(crate) linear: Option<LinearExperts>,
    #[serde(rename = "curves")]
    pub(crate) ridge: Option<RidgeExperts>,
    pub(crate) neighbours: Option<Neighbours>,
    pub(crate) history: Option<History>,
    #[serde(rename = "guests")]
    pub(crate) extra_experts: Vec<E>,
    pub(crate) residuals: Option<Residuals>,
}

macro_rules! each_group {
    ($groups:expr, $borrow:ident, $extra_experts:expr, $group:ty) => {
        [
            $groups.forests.$borrow().map(|group| group as $group),
            $groups.linear.$borrow().map(|group| group as $group),
            $groups.ridge.$borrow().map(|group| group as $group),
            $groups.neighbours.$borrow().map(|group| group as $group),
            $groups.history.$borrow().map(|group| group as $group),
            Some($extra_experts as $group),
            $groups.residuals.$borrow().map(|group| group as $group),
        ]
        .into_iter()
        .flatten()
    };
}

impl<E: Classifier> Experts<E> {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &dyn ExpertGroup> {
        each_group!(self, as_ref, &self.extra_experts, &dyn ExpertGroup)
    }

    pub(crate) fn experts(&self) -> usize {
        self.iter().map(ExpertGroup::len).sum()
    }

    #[inline]
    pub(crate) fn predict(
        &self,
        query: Query<'_>,
        mut opinions: &mut [f64],
        scratch: &mut Prediction,
    ) -> Result<()> {
        for group in self.iter() {
            let own = opinions.split_off_mut(..group.len() * query.classes);
            group.predict(query, own.unwrap_or_default(), scratch)?;
        }
        Ok(())
    }

    /// Lets each write its opinions of a row, and learn it.
    #[inline]
    pub(crate) fn predict_then_learn(
        &mut self,
        query: Query<'_>,
        label: (usize, f64),
        mut opinions: &mut [f64],
        scratch: &mut Prediction,
    ) -> Result<()> {
        for group in each_group!(self, as_mut, &mut self.extra_experts, &mut dyn ExpertGroup) {
            let own = opinions.split_off_mut(..group.len() * query.classes);
            group.predict_then_learn(query, label, own.unwrap_or_default(), scratch)?;
        }
        Ok(())
    }

    /// Teaches a row to some of them.
    #[inline]
    pub(crate) fn teach(
        &mut self,
        taught: Taught,
        query: Query<'_>,
        label: (usize, f64),
        scratch: &mut Prediction,
    ) -> Result<()> {
        for group in each_group!(self, as_mut, &mut self.extra_experts, &mut dyn ExpertGroup) {
            if group.cost() <= taught {
                group.learn(query, label, scratch)?;
            }
        }
        Ok(())
    }

    /// The most that the parts which grow with the classes can take, with the scratch space of a row.
    pub(crate) fn growing_bytes(&self, shape: &Shape, classes: usize) -> usize {
        let linear = self
            .linear
            .as_ref()
            .map_or(0, |linear| LinearExperts::bytes_for(shape, linear.slots(), classes));
        let scratch = 16 * (self.experts() + 8) * classes + 64 * shape.width();
        let ridge = self.ridge.as_ref().map_or(0, |ridge| ridge.bytes_for(classes));
        let others = ridge + History::bytes_for(classes) + scratch * size_of::<f64>();
        linear.saturating_add(others)
    }

    pub(crate) fn check(&self, shape: &Shape, classes: usize) -> Result<()> {
        if let Some(linear) = &self.linear {
            linear.check(shape, classes)?;
        }
        if let Some(ridge) = &self.ridge {
            ridge.check(shape, classes)?;
        }
        if let Some(neighbours) = &self.neighbours {
            neighbours.check(shape, classes)?;
        }
        self.history.iter().try_for_each(History::check)?;
        let fits = self.residuals.iter().all(|residuals| residuals.fits(classes));
        check_state(fits, "the recent errors do not fit the classes")
    }
}
