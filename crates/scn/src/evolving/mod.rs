//! eSCN: the network that learns chunk after chunk.

mod density;
mod forward;
mod learning;
mod pruning;
mod settings;

use fuzzy::{IntervalGaussian, TypeReduction};
use serde::{Deserialize, Serialize};
use stream::settings::check_range;
use stream::{MAX_CLASSES, Moments, Result, Settings, check_state, heap_bytes};

use crate::Fwgrls;
use density::Density;
pub use settings::EscnSettings;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Node {
    region: IntervalGaussian,
    model: Fwgrls,
    /// How much its share has said about the classes, chunk by chunk.
    relevance: Moments,
    /// The scope in which its shape was drawn.
    scope: f64,
}

stream::stored! {
    /// The evolving stochastic configuration network: local quadratic models, each in force within an
    /// interval type-2 fuzzy region, with one output a class, or one for a number.
    ///
    /// It expects features from about -1 to 1, and refuses magnitudes above [`Escn::MAX_INPUT`]. The
    /// `dsscn` crate scales them, and makes a stream classifier of one or more such networks.
    #[derive(Clone, Debug)]
    pub struct Escn {
        settings: EscnSettings,
        classes: usize,
        nodes: Vec<Node>,
        density: Density,
        /// The rows learned since `memory` was last applied.
        #[serde(default)]
        unfaded: u32,
    }
}

/// The terms of a local model: 1, and the first two Chebyshev polynomials of each feature.
fn terms_for(width: usize) -> usize {
    2 * width + 1
}

impl Escn {
    /// The largest magnitude of an input. Least squares on the squares of larger ones loses all
    /// precision.
    pub const MAX_INPUT: f64 = 100.0;

    /// A network with no nodes. Fails on a bad setting.
    pub fn new(settings: EscnSettings, width: usize) -> Result<Self> {
        settings.validate()?;
        check_range("features", width, 1..)?;
        Ok(Self {
            settings,
            classes: 0,
            nodes: Vec::new(),
            density: Density::new(width),
            unfaded: 0,
        })
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.density.width()
    }

    /// One more than the highest class learned, which is the number of outputs.
    pub fn n_classes(&self) -> usize {
        self.classes
    }

    /// The number of nodes.
    pub fn n_nodes(&self) -> usize {
        self.nodes.len()
    }

    /// The scope in which each node's shape was drawn.
    pub fn scopes(&self) -> impl Iterator<Item = f64> {
        self.nodes.iter().map(|node| node.scope)
    }

    /// Adds features until there are so many, as if they had been 0 so far.
    pub fn widen(&mut self, width: usize) {
        self.density.widen(width);
        for node in &mut self.nodes {
            node.region.widen(width);
            node.model.widen(terms_for(width));
        }
    }

    /// Drops what only learning needs, which is most of its memory. If it learns again, it starts from
    /// its present weights with no confidence in them.
    pub fn freeze(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.model.freeze());
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        let nodes: usize =
            self.nodes.iter().map(|node| node.region.heap_bytes() + node.model.heap_bytes()).sum();
        heap_bytes(&self.nodes)
            + nodes
            + (self.width() + self.settings.scopes.len()) * size_of::<f64>()
    }

    fn reduction(&self) -> TypeReduction {
        TypeReduction::new(self.settings.q).expect("the settings were validated")
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        let width = self.width();
        let terms = terms_for(self.width());
        let fits = |node: &Node| {
            node.region.centre().len() == width
                && node.model.n_terms() == terms
                && node.model.weights().len() == terms * self.classes
        };
        let sound =
            width > 0 && self.classes <= MAX_CLASSES && self.nodes.len() <= self.settings.max_nodes;
        check_state(sound && self.nodes.iter().all(fits), "a network's nodes do not fit it")
    }
}

impl EscnSettings {
    /// The most heap bytes that a network can take while it is frozen, and what more it can take
    /// while it learns chunks of `rows` rows.
    #[doc(hidden)]
    pub fn bytes_for(&self, width: usize, classes: usize, rows: usize) -> [usize; 2] {
        let terms = terms_for(width) as f64;
        let nodes = self.max_nodes as f64;
        let region = IntervalGaussian::bytes_for(width) as f64;
        let node = 2.0 * size_of::<Node>() as f64 + region + 8.0 * terms * classes as f64;
        let frozen = nodes * node + 8.0 * (width + self.scopes.len()) as f64;
        let matrices = nodes + if self.fade < 1.0 || self.memory.is_some() { 5.0 } else { 0.0 };
        let scratch = Escn::scratch_for(rows, [width, classes, self.max_nodes]) as f64
            + (width + classes + self.max_nodes) as f64 * rows as f64;
        let learning = 8.0 * (matrices * terms * terms + scratch) + 2.0 * region;
        [frozen as usize, learning as usize]
    }
}
