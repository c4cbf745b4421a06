//! Where a source's rows lie: one Gaussian, or a mixture that adapts.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};
use stream::{Moments, heap_bytes};

use crate::network::Network;

/// Each component has the moments of every feature, whose common weight is the component's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Profile {
    pub(crate) components: Vec<Vec<Moments>>,
}

fn weight(component: &[Moments]) -> f64 {
    component.first().map_or(1.0, Moments::weight)
}

/// A component of weight 1 at `z`.
fn centred(z: &[f64], deviation: f64) -> Vec<Moments> {
    let around = |value: &f64| {
        let mut moments = Moments::default();
        [value - deviation, value + deviation]
            .into_iter()
            .for_each(|end| moments.add_weighted(end, 0.5));
        moments
    };
    z.iter().map(around).collect()
}

impl Profile {
    #[inline]
    pub(crate) fn learn(&mut self, z: &[f64], most: usize, memory: f64) {
        match &mut self.components[..] {
            [] => self.components.push(centred(z, if most == 1 { 0.0 } else { 0.5 })),
            [only] if most == 1 => only
                .iter_mut()
                .zip(z)
                .for_each(|(moments, &value)| moments.add_within(value, memory)),
            _ => self.learn_mixture(z, most, memory),
        }
    }

    /// The nearest component takes the row. If even that is far, the row founds a new one, in a free
    /// place or in that of a component that has withered.
    fn learn_mixture(&mut self, z: &[f64], most: usize, memory: f64) {
        let surprise = |component: &Vec<Moments>| {
            let scores = component
                .iter()
                .zip(z)
                .map(|(m, value)| (value - m.mean()) * (value - m.mean()) / (m.variance() + 0.01));
            scores.fold(0.0, f64::max)
        };
        let (nearest, least_surprise) = lowest(self.components.iter().map(surprise));
        for component in &mut self.components {
            let factor = (1.0 - 1.0 / memory).max(1e-6 / weight(component).max(1e-6));
            component.iter_mut().for_each(|moments| moments.fade(factor));
        }
        let is_far = least_surprise > 9.0 + 2.0 * kernels::ln(z.len().max(1) as f64);
        let (lightest, least_weight) =
            lowest(self.components.iter().map(|component| weight(component)));
        if is_far && self.components.len() < most {
            self.components.push(centred(z, 0.5));
        } else if is_far && least_weight < 0.01 * self.total_weight() {
            self.components[lightest] = centred(z, 0.5);
        } else {
            self.components[nearest]
                .iter_mut()
                .zip(z)
                .for_each(|(moments, &value)| moments.add(value));
        }
    }

    /// Adds features up to this width, as if they had been 0 so far.
    pub(crate) fn widen(&mut self, width: usize) {
        for component in &mut self.components {
            let mut zeros = Moments::default();
            zeros.add_weighted(0.0, weight(component));
            stream::grow_exactly(component, width, zeros);
        }
    }

    fn total_weight(&self) -> f64 {
        self.components.iter().map(|component| weight(component)).sum()
    }

    /// Each node's mean activation over the source, by the probit approximation of the sigmoid.
    #[inline]
    pub(crate) fn expected_activations(
        &self,
        network: &Network,
        out: &mut [f64],
        scratch: &mut [f64],
    ) {
        let (centre, scratch) = scratch.split_at_mut(network.width());
        let hidden = &mut scratch[..out.len()];
        let total = self.total_weight().max(f64::MIN_POSITIVE);
        out.fill(0.0);
        for component in &self.components {
            centre
                .iter_mut()
                .zip(component)
                .for_each(|(value, m)| *value = m.mean() / (1.0 + PI / 8.0 * m.variance()).sqrt());
            network.encode(centre, hidden);
            kernels::add_scaled(out, weight(component) / total, hidden);
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        heap_bytes(&self.components) + self.components.iter().map(heap_bytes).sum::<usize>()
    }
}

/// The position and the value of the lowest, the first on a tie.
pub(crate) fn lowest(values: impl Iterator<Item = f64>) -> (usize, f64) {
    values
        .enumerate()
        .fold((0, f64::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
}

#[test]
fn a_mixture_gives_each_cluster_a_component_up_to_its_cap() {
    let components = |clusters: u32| {
        let mut profile = Profile::default();
        (0..1000).for_each(|row| profile.learn(&[f64::from(row % clusters) * 3.0], 8, 5000.0));
        profile.components.len()
    };
    assert_eq!([1, 3, 20].map(components), [1, 3, 8]);
}
