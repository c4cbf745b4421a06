//! What the labels alone foretell.

use serde::{Deserialize, Serialize};
use stream::{Prediction, Result, check_state, grow_exactly, heap_bytes};

use crate::expert_group::{ExpertGroup, Query};
use crate::sleep::Taught;

const MOST_WEIGHT: f64 = 1e6;

/// The fading shares of some classes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Shares(Vec<f64>);

impl Shares {
    fn add(&mut self, (class, weight): (usize, f64), kept: f64) {
        if class >= self.0.len() {
            grow_exactly(&mut self.0, class + 1, 0.0);
        }
        self.0
            .iter_mut()
            .for_each(|count| *count = if *count > 1e-30 { *count * kept } else { 0.0 });
        self.0[class] += weight.min(MOST_WEIGHT);
    }

    fn write(&self, opinion: &mut [f64]) {
        let total: f64 = self.0.iter().sum();
        opinion.iter_mut().zip(&self.0).for_each(|(share, count)| *share = count / total.max(1.0));
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct History {
    recent: Shares,
    /// What has followed each class.
    successors: Vec<Shares>,
    last: Option<usize>,
}

impl History {
    pub(crate) fn bytes_for(classes: usize) -> usize {
        (classes + 1) * (size_of::<Shares>() + classes * size_of::<f64>())
    }

    pub(crate) fn check(&self) -> Result<()> {
        let mut counts = self.successors.iter().chain([&self.recent]).flat_map(|shares| &shares.0);
        let sound = counts.all(|count| (0.0..1e9).contains(count))
            && self.last.is_none_or(|last| last < self.successors.len());
        check_state(sound, "the history of the labels is impossible")
    }
}

impl ExpertGroup for History {
    fn names(&self) -> Vec<String> {
        ["recent_labels", "next_label"].map(String::from).into()
    }

    fn len(&self) -> usize {
        2
    }

    fn predict(&self, query: Query<'_>, opinions: &mut [f64], _: &mut Prediction) -> Result<()> {
        let (recent, next) = opinions.split_at_mut(query.classes);
        self.recent.write(recent);
        if let Some(last) = self.last {
            self.successors[last].write(next);
        }
        Ok(())
    }

    fn learn(
        &mut self,
        _: Query<'_>,
        (class, weight): (usize, f64),
        _: &mut Prediction,
    ) -> Result<()> {
        if class >= self.successors.len() {
            grow_exactly(&mut self.successors, class + 1, Shares::default());
        }
        self.recent.add((class, weight), 0.9);
        if let Some(last) = self.last.replace(class) {
            self.successors[last].add((class, weight), 0.99);
        }
        Ok(())
    }

    fn cost(&self) -> Taught {
        Taught::Cheap
    }

    fn heap_bytes(&self) -> usize {
        heap_bytes(&self.successors)
            + self
                .successors
                .iter()
                .chain([&self.recent])
                .map(|shares| heap_bytes(&shares.0))
                .sum::<usize>()
    }
}
