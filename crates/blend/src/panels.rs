//! All the experts, in the order of their opinions.

use serde::{Deserialize, Serialize};
use steady::Residuals;
use stream::{Classifier, Prediction, Result, Shape, check_state};

use crate::curves::Curves;
use crate::forests::Forests;
use crate::history::History;
use crate::neighbours::Neighbours;
use crate::panel::{Panel, Query};
use crate::planes::Planes;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Panels<E> {
    pub(crate) forests: Option<Forests>,
    pub(crate) planes: Option<Planes>,
    pub(crate) curves: Option<Curves>,
    pub(crate) neighbours: Option<Neighbours>,
    pub(crate) history: Option<History>,
    pub(crate) guests: Vec<E>,
    pub(crate) residuals: Option<Residuals>,
}

macro_rules! each_panel {
    ($panels:expr, $borrow:ident, $guests:expr, $panel:ty) => {
        [
            $panels.forests.$borrow().map(|panel| panel as $panel),
            $panels.planes.$borrow().map(|panel| panel as $panel),
            $panels.curves.$borrow().map(|panel| panel as $panel),
            $panels.neighbours.$borrow().map(|panel| panel as $panel),
            $panels.history.$borrow().map(|panel| panel as $panel),
            Some($guests as $panel),
            $panels.residuals.$borrow().map(|panel| panel as $panel),
        ]
        .into_iter()
        .flatten()
    };
}

impl<E: Classifier> Panels<E> {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &dyn Panel> {
        each_panel!(self, as_ref, &self.guests, &dyn Panel)
    }

    pub(crate) fn experts(&self) -> usize {
        self.iter().map(Panel::len).sum()
    }

    #[inline]
    pub(crate) fn opine(
        &self,
        query: Query<'_>,
        mut opinions: &mut [f64],
        scratch: &mut Prediction,
    ) -> Result<()> {
        for panel in self.iter() {
            let own = opinions.split_off_mut(..panel.len() * query.classes);
            panel.opine(query, own.unwrap_or_default(), scratch)?;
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
        for panel in each_panel!(self, as_mut, &mut self.guests, &mut dyn Panel) {
            let own = opinions
                .as_mut()
                .and_then(|rest| rest.split_off_mut(..panel.len() * query.classes));
            panel.learn(query, label, own, scratch)?;
        }
        Ok(())
    }

    /// The most that the parts which grow with the classes can take, with the scratch space of a row.
    pub(crate) fn growing_bytes(&self, shape: &Shape, classes: usize) -> usize {
        let planes = self
            .planes
            .as_ref()
            .map_or(0, |planes| Planes::bytes_for(shape, planes.slots(), classes));
        let scratch = 16 * (self.experts() + 8) * classes + 64 * shape.width();
        let curves = self.curves.as_ref().map_or(0, |curves| curves.bytes_for(classes));
        let others = curves + History::bytes_for(classes) + scratch * size_of::<f64>();
        planes.saturating_add(others)
    }

    pub(crate) fn check(&self, shape: &Shape, classes: usize) -> Result<()> {
        self.planes.iter().try_for_each(|planes| planes.check(shape, classes))?;
        self.curves.iter().try_for_each(|curves| curves.check(shape, classes))?;
        self.neighbours.iter().try_for_each(|neighbours| neighbours.check(shape, classes))?;
        self.history.iter().try_for_each(History::check)?;
        let fits = self.residuals.iter().all(|residuals| residuals.fits(classes));
        check_state(fits, "the recent errors do not fit the classes")
    }
}
