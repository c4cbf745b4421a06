//! The Hoeffding tree for a number.

mod bins;
mod leaf;

use serde::{Deserialize, Serialize};
use stream::{
    BuildRegressor, Context, Error, Example, Features, Gauge, MAX_MAGNITUDE, Moments, Prediction,
    Regression, Regressor, Result, Rng, Settings, Shape, check_state, heap_bytes, resize_within,
};

use self::bins::{Bins, Candidate};
use self::leaf::Leaf;
use crate::split::Predicate;
use crate::{HoeffdingTreeSettings, LeafRule};

/// A number counts in a plane as no further from its mean than so many deviations.
const MOST_DEVIATIONS: f64 = 4.0;

/// A question must gain so many times what chance would. The best of some hundred useless ones gains less.
const LEAST_SIGNAL: f64 = 8.0;

/// The numbers' scales learn each of so many first rows, and then one in so many.
const EARLY_ROWS: u64 = 256;
const SCALING_PERIOD: u64 = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Node {
    /// Its children come later in the list.
    Branch {
        test: Predicate,
        children: [u32; 2],
    },
    Leaf(Box<Leaf>),
}

stream::stored! {
    /// A tree that splits a leaf once Hoeffding's bound shows which question removes most of its squared
    /// error, after Ikonomovska, Gama and Džeroski (2011).
    ///
    /// A `majority` leaf answers with its mean, and a `recent` one with a fading mean. An `adaptive` leaf
    /// also fits a plane to the numbers, and answers by whichever has lately been closer. The tree never
    /// undoes a split. At its cap on nodes or memory it stops splitting, and its leaves learn on.
    #[derive(Clone, Debug)]
    #[serde(deny_unknown_fields)]
    pub struct RegressionTree {
        settings: HoeffdingTreeSettings,
        shape: Shape,
        nodes: Vec<Node>,
        most_nodes: usize,
        /// Those of each feature. A nominal one has none, and so counts in no plane.
        moments: Vec<Moments>,
        rows: u64,
        rng: Rng,
    }
    transient {
        /// Each mean, and one over each deviation.
        centres: Vec<f64>,
        factors: Vec<f64>,
        inputs: Vec<f64>,
    }
}

impl BuildRegressor for HoeffdingTreeSettings {
    type Regressor = RegressionTree;

    fn build_regressor(&self, context: &Context) -> Result<RegressionTree> {
        self.validate()?;
        if self.leaves == LeafRule::Bayes {
            let expected = "`majority`, `recent` or `adaptive` for a number";
            return Err(Error::setting("leaves", expected, "bayes"));
        }
        let shape = context.shape().clone();
        let width = shape.width();
        let mut rng = context.rng();
        let root = Leaf::root(Bins::new(&shape, self, &mut rng), width, self.leaves);
        // A leaf that draws other features may have more numbers among them.
        let split_bytes = 2 * size_of::<Node>() + root.memory_bytes() + 16 * width;
        let own = size_of::<RegressionTree>() + shape.heap_bytes() + 56 * (width + 1);
        let splits = context.left_after(own + split_bytes)? / split_bytes;
        Ok(RegressionTree {
            settings: self.clone(),
            shape,
            nodes: vec![Node::Leaf(Box::new(root))],
            most_nodes: self.max_nodes.min(1 + 2 * splits),
            moments: vec![Moments::default(); width],
            rows: 0,
            rng,
            centres: vec![0.0; width],
            factors: vec![0.0; width],
            inputs: Vec::new(),
        })
    }
}

impl RegressionTree {
    /// The number of branches and leaves.
    pub fn n_nodes(&self) -> usize {
        self.nodes.len()
    }

    /// The place of a row's leaf, and its depth.
    #[inline]
    fn descend(&self, x: &[f64]) -> (usize, usize) {
        let (mut node, mut depth) = (0, 0);
        while let Node::Branch { test, children } = &self.nodes[node] {
            node = test.choose(x, *children) as usize;
            depth += 1;
        }
        (node, depth)
    }

    /// Writes what a plane takes: each number in deviations from its mean, and 1.
    #[inline]
    fn write_inputs(&self, x: &[f64], inputs: &mut Vec<f64>) {
        inputs.resize(x.len() + 1, 1.0);
        let scales = self.centres.iter().zip(&self.factors);
        for ((input, value), (centre, factor)) in inputs.iter_mut().zip(x).zip(scales) {
            let deviations = ((value - centre) * factor).clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS);
            *input = if deviations.is_nan() { 0.0 } else { deviations };
        }
    }

    fn learn_scales(&mut self, x: &[f64]) {
        for &feature in self.shape.numeric_features() {
            if !x[feature].is_nan() {
                self.moments[feature].add(x[feature]);
            }
        }
        self.update_scales();
    }

    fn update_scales(&mut self) {
        self.centres.clear();
        self.centres.extend(self.moments.iter().map(Moments::mean));
        self.factors.clear();
        let factor = |moments: &Moments| moments.spread().map_or(0.0, f64::recip);
        self.factors.extend(self.moments.iter().map(factor));
    }

    /// Splits a leaf whose grace period is over, if the bound sets its best question apart from the best
    /// about any other feature, or shows that the choice no longer matters.
    fn review(&mut self, node: usize) {
        let Self { settings, shape, nodes, rng, .. } = self;
        let first_child = nodes.len() as u32;
        let Node::Leaf(leaf) = &mut nodes[node] else { return };
        let mut best = None::<Candidate>;
        let mut runner_up = 0.0_f64;
        for candidate in leaf.bins.candidates(shape) {
            let best_gain = best.map_or(0.0, |best| best.gain);
            runner_up = runner_up.max(candidate.gain.min(best_gain));
            best = if candidate.gain > best_gain { Some(candidate) } else { best };
        }
        let Some(Candidate { test, gain, sides }) = best else {
            // A wild value may have put all others into one bin, or the features drawn are of no use here.
            leaf.bins = Bins::new(shape, settings, rng);
            return;
        };
        if gain < LEAST_SIGNAL * leaf.noise() {
            return;
        }
        let bound = (-kernels::ln(settings.delta) / (2.0 * leaf.weight)).sqrt();
        if runner_up / gain >= 1.0 - bound && bound >= settings.tie {
            return;
        }
        let children = sides.map(|sums| leaf.child(Bins::new(shape, settings, rng), sums));
        nodes[node] = Node::Branch { test, children: [first_child, first_child + 1] };
        for child in children {
            resize_within(nodes, nodes.len() + 1, self.most_nodes, Node::Leaf(Box::new(child)));
        }
    }

    fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Leaf(leaf) => Some(&**leaf),
            Node::Branch { .. } => None,
        })
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        self.update_scales();
        self.leaves().try_for_each(|leaf| leaf.bins.check(&self.shape, &self.settings))?;
        let leads_on = |(place, node): (usize, &Node)| match node {
            Node::Leaf(leaf) => leaf.fits(self.moments.len() + 1),
            Node::Branch { test, children } => {
                let is_later =
                    |&child: &u32| (place + 1..self.nodes.len()).contains(&(child as usize));
                (test.feature as usize) < self.shape.width() && children.iter().all(is_later)
            }
        };
        let is_sound = !self.nodes.is_empty()
            && self.moments.len() == self.shape.width()
            && self.nodes.iter().enumerate().all(leads_on);
        check_state(is_sound, "a tree's nodes do not form a tree")
    }
}

impl Regressor for RegressionTree {
    fn learn_example(&mut self, example: Example<'_, Regression>) -> Result<()> {
        if !example.is_worth_learning(self)? {
            return Ok(());
        }
        let Example { features: Features { x, .. }, target, weight, .. } = example;
        if self.rows < EARLY_ROWS || self.rows.is_multiple_of(SCALING_PERIOD) {
            self.learn_scales(x);
        }
        self.rows = self.rows.wrapping_add(1);
        let mut inputs = std::mem::take(&mut self.inputs);
        self.write_inputs(x, &mut inputs);
        let (node, depth) = self.descend(x);
        let may_split = depth < self.settings.max_depth && self.nodes.len() + 2 <= self.most_nodes;
        if let Node::Leaf(leaf) = &mut self.nodes[node] {
            leaf.learn(&inputs, (target, weight), &self.settings);
            leaf.bins.learn(&self.shape, x, [weight, weight * target]);
            let wait = f64::from(self.settings.grace).max(self.settings.patience * leaf.weight);
            if may_split && leaf.since_attempt >= wait {
                leaf.since_attempt = 0.0;
                self.review(node);
            }
        }
        self.inputs = inputs;
        Ok(())
    }

    fn predict_into(&self, features: Features<'_>, out: &mut Prediction) -> Result<()> {
        self.check_row(features.x)?;
        let number = out.with_scratch(|inputs, _| {
            self.write_inputs(features.x, inputs);
            let Node::Leaf(leaf) = &self.nodes[self.descend(features.x).0] else { return None };
            leaf.answer(inputs)
        });
        out.set_number(number.map(|number| number.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE)));
        Ok(())
    }

    #[inline]
    fn check_row(&self, x: &[f64]) -> Result<()> {
        self.shape.check(x)
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + self.shape.heap_bytes()
            + heap_bytes(&self.nodes)
            + heap_bytes(&self.moments)
            + heap_bytes(&self.centres)
            + heap_bytes(&self.factors)
            + heap_bytes(&self.inputs)
            + self.leaves().map(Leaf::memory_bytes).sum::<usize>()
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![Gauge::new("nodes", self.nodes.len() as f64)]
    }
}
