//! The Hoeffding adaptive tree.

use drift::{Adwin, AdwinSettings, Detector, Signal};
use serde::{Deserialize, Serialize};
use stream::{Build, Context, Gauge, Prediction, Result};

use crate::HoeffdingTreeSettings;
use crate::hoeffding::classify_by_steps;
use crate::leaf::WeightedRow;
use crate::nodes::{Monitor, Nodes, Reached};

/// Rows that a subtree and its alternate must each have in their windows to be compared.
const LEAST_WINDOW: f64 = 300.0;
/// The significance level of that comparison.
const LEVEL: f64 = 0.05;

/// Settings for an [`AdaptiveTree`]: how it grows, and how each node is watched.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AdaptiveTreeSettings {
    growth: HoeffdingTreeSettings,
    detector: AdwinSettings,
}

impl AdaptiveTreeSettings {
    /// A tree that grows by `growth` and watches each node with an ADWIN of these settings.
    pub fn new(growth: HoeffdingTreeSettings, detector: AdwinSettings) -> Self {
        Self { growth, detector }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Watch {
    errors: Adwin,
    alternate: Option<u32>,
}

impl Monitor for Watch {
    #[inline]
    fn heap_bytes(&self) -> usize {
        self.errors.memory_bytes() - size_of::<Adwin>()
    }

    fn alternate(&self) -> Option<usize> {
        self.alternate.map(|index| index as usize)
    }
}

/// The Hoeffding adaptive tree of Bifet and Gavaldà (2009).
///
/// Each node keeps a window of its subtree's errors. When they rise, an alternate subtree grows
/// beside it on the same rows. The alternate takes over once it is significantly better, and is
/// dropped once it is significantly worse. Alternates do not answer, and have none of their own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AdaptiveTree {
    nodes: Nodes<Watch>,
    replacements: u64,
}

impl Build for AdaptiveTreeSettings {
    type Model = AdaptiveTree;

    fn build(&self, context: &Context) -> Result<AdaptiveTree> {
        let errors = Adwin::new(self.detector.clone())?;
        let most = errors.memory_limit(1);
        let watch = Watch { errors, alternate: None };
        let nodes = Nodes::new(&self.growth, watch, most, context)?;
        Ok(AdaptiveTree { nodes, replacements: 0 })
    }
}

impl AdaptiveTree {
    /// The number of branches and leaves, with those of the alternates.
    pub fn n_nodes(&self) -> usize {
        self.nodes.len()
    }

    fn step(&mut self, row: WeightedRow<'_>, answer: Option<&mut Prediction>) -> Result<()> {
        let leaf = self.nodes.descend(Reached::ROOT, row.x);
        let missed = self.nodes.teach(leaf, row, answer) != Some(row.class);
        let mut at = Reached::ROOT;
        loop {
            let rose = self.record(at.node, missed)? == Signal::RISE;
            let Some(child) =
                self.nodes.list[at.node].child(row.x).filter(|_| at.node != leaf.node)
            else {
                break;
            };
            if rose
                && self.nodes.list[at.node].monitor.alternate.is_none()
                && self.nodes.has_room_for(1)
            {
                self.nodes.list[at.node].monitor.alternate = Some(self.nodes.add_leaf(&[]) as u32);
            }
            if let Some(node) = self.nodes.list[at.node].monitor.alternate() {
                self.teach_alternate(Reached { node, ..at }, row)?;
                if self.settle(at.node, node) {
                    break;
                }
            }
            at = Reached { node: child, depth: at.depth + 1 };
        }
        self.nodes.keep_within_budget();
        Ok(())
    }

    #[inline]
    fn record(&mut self, node: usize, missed: bool) -> Result<Signal> {
        let watch = &mut self.nodes.list[node].monitor;
        let before = watch.heap_bytes();
        let signal = watch.errors.update(f64::from(missed))?;
        self.nodes.heap = self.nodes.heap + watch.heap_bytes() - before;
        Ok(signal)
    }

    fn teach_alternate(&mut self, root: Reached, row: WeightedRow<'_>) -> Result<()> {
        let leaf = self.nodes.descend(root, row.x);
        let missed = self.nodes.teach(leaf, row, None) != Some(row.class);
        let mut next = Some(root.node);
        while let Some(node) = next {
            self.record(node, missed)?;
            next = self.nodes.list[node].child(row.x).filter(|_| node != leaf.node);
        }
        Ok(())
    }

    /// Drops the worse of a subtree and its alternate, once that is clear. Says whether the
    /// alternate took over.
    fn settle(&mut self, node: usize, alternate: usize) -> bool {
        let [old, new] =
            [node, alternate].map(|index| self.nodes.list[index].monitor.errors.window());
        if old.weight().min(new.weight()) <= LEAST_WINDOW {
            return false;
        }
        let rarity = 1.0 / old.weight() + 1.0 / new.weight();
        let squared_bound =
            2.0 * old.mean() * (1.0 - old.mean()) * kernels::ln(2.0 / LEVEL) * rarity;
        let gain = old.mean() - new.mean();
        if gain * gain <= squared_bound {
            return false;
        }
        self.nodes.list[node].monitor.alternate = None;
        let mut loser = self.nodes.take(alternate);
        if gain > 0.0 {
            std::mem::swap(&mut loser, &mut self.nodes.list[node]);
            self.replacements = self.replacements.saturating_add(1);
        }
        self.nodes.discard(loser);
        gain > 0.0
    }

    fn own_gauges(&self) -> Vec<Gauge> {
        let alternates =
            self.nodes.list.iter().filter(|node| node.monitor.alternate.is_some()).count();
        vec![
            Gauge::new("alternates", alternates as f64),
            Gauge::new("replacements", self.replacements as f64),
        ]
    }
}

classify_by_steps!(AdaptiveTree);
