//! Growing and pruning by the network's significance: its expected bias and variance.

use drift::{ControlChart, ControlChartSettings, Detector};
use serde::{Deserialize, Serialize};
use stream::{Result, Rng};

use crate::AutoencoderSettings;
use crate::network::Network;
use crate::profile::{Profile, lowest};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sizing {
    bias: ControlChart,
    variance: ControlChart,
    since_change: u32,
}

/// The squared bias towards `class` and the variance of the answers, given each node's mean activation.
fn significance(
    network: &Network,
    activations: &[f64],
    class: usize,
    scratch: &mut [f64],
) -> [f64; 2] {
    let (squares, scratch) = scratch.split_at_mut(activations.len());
    let (mean, second) = scratch[..2 * network.classes()].split_at_mut(network.classes());
    squares.iter_mut().zip(activations).for_each(|(square, value)| *square = value * value);
    network.classify(activations, mean);
    network.classify(squares, second);
    let length = |term: &dyn Fn(usize) -> f64| {
        (0..mean.len()).map(term).map(|value| value * value).sum::<f64>().sqrt()
    };
    let miss = |index: usize| mean[index] - f64::from(index == class);
    [
        length(&|index| miss(index) * miss(index)),
        length(&|index| second[index] - mean[index] * mean[index]),
    ]
}

impl Sizing {
    pub(crate) fn new(settings: &AutoencoderSettings) -> Result<Self> {
        let chart = |multiplier| {
            ControlChart::new(
                ControlChartSettings::default().multiplier(multiplier).memory(settings.memory),
            )
        };
        Ok(Self { bias: chart(1.0)?, variance: chart(2.0)?, since_change: 0 })
    }

    /// Takes a labelled row of the source with this profile, and changes the network's size if due.
    pub(crate) fn review(
        &mut self,
        network: &mut Network,
        (profile, class): (&Profile, usize),
        settings: &AutoencoderSettings,
        rng: &mut Rng,
        scratch: &mut [f64],
    ) -> Result<()> {
        let ((fewest, most), nodes) = (settings.node_limits(network.classes()), network.nodes());
        if fewest == most {
            return Ok(());
        }
        let (activations, scratch) = scratch.split_at_mut(nodes);
        profile.expected_activations(network, activations, scratch);
        let [bias, variance] = significance(network, activations, class, scratch);
        let underfits = self.bias.update(bias)?.is_drift();
        let overfits = self.variance.update(variance)?.is_drift();
        if overfits && settings.joint_reset {
            self.bias.rebase();
        }
        self.since_change = self.since_change.saturating_add(1);
        if self.since_change >= settings.pause {
            if underfits {
                (nodes..most).take(profile.components.len()).for_each(|_| network.add_node(rng));
            } else if overfits && nodes > fewest {
                let (node, activation) = lowest(activations.iter().copied());
                network.remove_node(node, activation);
            }
        }
        if network.nodes() != nodes {
            self.since_change = 0;
        }
        Ok(())
    }
}

#[test]
fn worked_significance() {
    let network = crate::network::tests::example();
    let mut profile = Profile::default();
    let mut activations = [0.0; 2];
    [[0.0, -3.0], [2.0, 1.0]].iter().for_each(|z| profile.learn(z, 1, 5000.0));
    profile.expected_activations(&network, &mut activations, &mut [0.0; 4]);
    let found = [activations, significance(&network, &activations, 1, &mut [0.0; 6])].concat();
    approx::assert_abs_diff_eq!(
        found[..],
        [0.676017, 0.286623, 0.782236, 0.277615],
        epsilon = 1e-6
    );
}
