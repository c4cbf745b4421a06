//! The nearest rows within several horizons, from one pass over the distances.

use knn::Recent;
use serde::{Deserialize, Serialize};
use stream::{Prediction, Result, Shape, check_state};

use crate::expert_group::{ExpertGroup, Query};
use crate::sleep::Taught;

const NEIGHBOURS: usize = 12;
const HORIZONS: [usize; 4] = [16, 96, 512, usize::MAX];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Neighbours(Recent);

impl Neighbours {
    pub(crate) fn new(shape: &Shape, rows: usize) -> Result<Self> {
        Recent::new(shape, rows).map(Self)
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = (Vec<f64>, usize)> {
        self.0.rows()
    }

    pub(crate) fn check(&self, shape: &Shape, classes: usize) -> Result<()> {
        check_state(self.0.fits(shape, classes), "the stored rows do not fit the features")
    }
}

impl ExpertGroup for Neighbours {
    fn names(&self) -> Vec<String> {
        let horizons = ["16", "96", "512", "all"].into_iter();
        horizons
            .flat_map(|rows| {
                ["rank", "distance"].map(|vote| format!("neighbours_{rows}_by_{vote}"))
            })
            .collect()
    }

    fn len(&self) -> usize {
        2 * HORIZONS.len()
    }

    fn predict(
        &self,
        query: Query<'_>,
        opinions: &mut [f64],
        scratch: &mut Prediction,
    ) -> Result<()> {
        let Query { x, scale, classes, .. } = query;
        self.0.search((x, scale.factors()), (NEIGHBOURS, &HORIZONS), scratch, |horizon, found| {
            let (by_rank, by_distance) =
                opinions[2 * horizon * classes..][..2 * classes].split_at_mut(classes);
            let mut nearest = None;
            let mut totals = [1e-9; 2];
            for ((distance, slot), rank) in found.zip(0_u32..) {
                let closeness = *nearest.get_or_insert(distance + 1e-9) / (distance + 1e-9);
                let votes = [6.0 / f64::from(6 + rank), closeness * closeness];
                by_rank[self.0.label(slot)] += votes[0];
                by_distance[self.0.label(slot)] += votes[1];
                totals = [totals[0] + votes[0], totals[1] + votes[1]];
            }
            for (votes, total) in [by_rank, by_distance].into_iter().zip(totals) {
                votes.iter_mut().for_each(|vote| *vote /= total);
            }
        });
        Ok(())
    }

    fn learn(
        &mut self,
        query: Query<'_>,
        (class, _): (usize, f64),
        _: &mut Prediction,
    ) -> Result<()> {
        self.0.push(query.x, class, |feature| query.scale.moments()[feature].mean());
        Ok(())
    }

    fn cost(&self) -> Taught {
        Taught::Cheap
    }

    fn heap_bytes(&self) -> usize {
        self.0.heap_bytes()
    }
}
