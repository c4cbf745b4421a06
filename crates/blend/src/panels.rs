//! All the experts, in the order of their opinions.

use serde::{Deserialize, Serialize};
use steady::Residuals;
use stream::{Classifier, Prediction, Result, Shape, check_state};

use crate::forests::Forests;
use crate::history::History;
use crate::linear_experts::LinearExperts;
use crate::neighbours::Neighbours;
use crate::panel::{Panel, Query};
use crate::ridge_experts::RidgeExperts;
use crate::sleep::Pupils;

/// The stored names are part of the checkpoint format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Panels<E> {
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

macro_rules! each_panel {
    ($panels:expr, $borrow:ident, $extra_experts:expr, $panel:ty) => {
        [
            $panels.forests.$borrow().map(|panel| panel as $panel),
            $panels.linear.$borrow().map(|panel| panel as $panel),
            $panels.ridge.$borrow().map(|panel| panel as $panel),
            $panels.neighbours.$borrow().map(|panel| panel as $panel),
            $panels.history.$borrow().map(|panel| panel as $panel),
            Some($extra_experts as $panel),
            $panels.residuals.$borrow().map(|panel| panel as $panel),
        ]
        .into_iter()
        .flatten()
    };
}

#[inline]
fn teach(
    panel: Option<&mut impl Panel>,
    query: Query<'_>,
    label: (usize, f64),
    scratch: &mut Prediction,
) -> Result<()> {
    panel.map_or(Ok(()), |panel| panel.learn(query, label, None, scratch))
}

impl<E: Classifier> Panels<E> {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &dyn Panel> {
        each_panel!(self, as_ref, &self.extra_experts, &dyn Panel)
    }

    pub(crate) fn experts(&self) -> usize {
        self.iter().map(Panel::len).sum()
    }

    #[inline]
    pub(crate) fn predict(
        &self,
        query: Query<'_>,
        mut opinions: &mut [f64],
        scratch: &mut Prediction,
    ) -> Result<()> {
        for panel in self.iter() {
            let own = opinions.split_off_mut(..panel.len() * query.classes);
            panel.predict(query, own.unwrap_or_default(), scratch)?;
        }
        Ok(())
    }

    /// Teaches each a row. If there is a place for them, they first write their opinions.
    #[inline]
    pub(crate) fn learn(
        &mut self,
        query: Query<'_>,
        label: (usize, f64),
        mut opinions: Option<&mut [f64]>,
        scratch: &mut Prediction,
    ) -> Result<()> {
        for panel in each_panel!(self, as_mut, &mut self.extra_experts, &mut dyn Panel) {
            let own = opinions
                .as_mut()
                .and_then(|rest| rest.split_off_mut(..panel.len() * query.classes));
            panel.learn(query, label, own, scratch)?;
        }
        Ok(())
    }

    /// Teaches a row to some of them.
    #[inline]
    pub(crate) fn teach(
        &mut self,
        pupils: Pupils,
        query: Query<'_>,
        label: (usize, f64),
        scratch: &mut Prediction,
    ) -> Result<()> {
        if pupils == Pupils::All {
            return self.learn(query, label, None, scratch);
        }
        if pupils == Pupils::Quick {
            teach(self.linear.as_mut(), query, label, scratch)?;
            teach(self.residuals.as_mut(), query, label, scratch)?;
        }
        teach(self.neighbours.as_mut(), query, label, scratch)?;
        teach(self.history.as_mut(), query, label, scratch)?;
        teach(Some(&mut self.extra_experts), query, label, scratch)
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
