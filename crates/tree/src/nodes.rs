//! The nodes of a tree in one flat list, so that no walk, copy or drop is recursive.

use serde::{Deserialize, Serialize};
use stream::{
    Context, Gauge, MAX_CLASSES, Prediction, Result, Rng, Settings, Shape, check_class, check_state,
};

use crate::HoeffdingTreeSettings;
use crate::evidence::Evidence;
use crate::leaf::{Leaf, WeightedRow};
use crate::split::{Found, Predicate, Search};

pub(crate) const ROOT: usize = 0;
/// The list grows by this many nodes at a time, so that its size follows from its length.
pub(crate) const NODES_PER_STEP: usize = 16;

/// What a kind of tree keeps at every node.
pub(crate) trait Monitor: Clone {
    fn heap_bytes(&self) -> usize;

    /// The root of a subtree that is being grown to replace this node.
    fn alternate(&self) -> Option<usize>;
}

impl Monitor for () {
    fn heap_bytes(&self) -> usize {
        0
    }

    fn alternate(&self) -> Option<usize> {
        None
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    Branch { test: Predicate, children: [u32; 2] },
    Leaf(Box<Leaf>),
    Vacant,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Node<M> {
    pub(crate) kind: Kind,
    pub(crate) monitor: M,
}

impl<M: Monitor> Node<M> {
    pub(crate) fn heap_bytes(&self) -> usize {
        self.monitor.heap_bytes() + self.leaf().map_or(0, Leaf::memory_bytes)
    }

    #[inline]
    pub(crate) fn leaf(&self) -> Option<&Leaf> {
        if let Kind::Leaf(leaf) = &self.kind { Some(leaf) } else { None }
    }

    /// The child that a row goes to; none at a leaf.
    #[inline]
    pub(crate) fn child(&self, x: &[f64]) -> Option<usize> {
        let Kind::Branch { test, children } = &self.kind else { return None };
        Some(test.choose(x, *children) as usize)
    }

    pub(crate) fn children(&self) -> impl Iterator<Item = usize> + use<M> {
        let children =
            if let Kind::Branch { children, .. } = self.kind { Some(children) } else { None };
        children.into_iter().flatten().map(|child| child as usize)
    }
}

/// A leaf that a row has reached.
#[derive(Clone, Copy)]
pub(crate) struct Reached {
    pub(crate) node: usize,
    pub(crate) depth: usize,
}

stream::stored! {
    #[derive(Clone, Debug)]
    pub(crate) struct Nodes<M: Monitor> {
        pub(crate) settings: HoeffdingTreeSettings,
        pub(crate) shape: Shape,
        pub(crate) classes: usize,
        pub(crate) list: Vec<Node<M>>,
        /// What a new node's monitor starts as.
        pub(crate) fresh_monitor: M,
        pub(crate) vacant: Vec<u32>,
        pub(crate) budget: usize,
        /// A sleeping leaf wakes once its promise is above this.
        pub(crate) wake_above: f64,
        rng: Rng,
    }
    transient {
        /// The bytes that all nodes hold on the heap.
        pub(crate) heap: usize,
        /// The naive Bayes scores of the current row, or the split search's working space.
        pub(crate) scores: Vec<f64>,
    }
}

impl<M: Monitor> Nodes<M> {
    pub(crate) fn new(
        settings: &HoeffdingTreeSettings,
        monitor: M,
        monitor_limit: usize,
        context: &Context,
    ) -> Result<Self> {
        settings.validate()?;
        let mut nodes = Self {
            settings: settings.clone(),
            shape: context.shape().clone(),
            classes: 0,
            list: Vec::new(),
            fresh_monitor: monitor,
            vacant: Vec::new(),
            budget: context.budget(),
            wake_above: 0.0,
            rng: context.rng(),
            heap: 0,
            scores: Vec::new(),
        };
        nodes.add_leaf(&[]);
        context.left_after(nodes.least_budget() + monitor_limit)?;
        Ok(nodes)
    }

    pub(crate) fn len(&self) -> usize {
        self.list.len() - self.vacant.len()
    }

    #[inline]
    pub(crate) fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        self.shape.check(x)?;
        check_class(class)
    }

    #[inline]
    pub(crate) fn descend(&self, from: Reached, x: &[f64]) -> Reached {
        let mut at = from;
        while let Some(child) = self.list[at.node].child(x) {
            at = Reached { node: child, depth: at.depth + 1 };
        }
        at
    }

    pub(crate) fn predict(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        self.shape.check(x)?;
        if let Some(leaf) = self.list[self.descend(Reached::ROOT, x).node].leaf() {
            leaf.predict(self.settings.leaves, &self.shape, x, out);
        }
        out.pad(self.classes);
        Ok(())
    }

    /// Lets a leaf answer, if asked, and then learn a checked row; both need the same scores. Gives
    /// the class that it would have named.
    #[inline]
    pub(crate) fn teach(
        &mut self,
        at: Reached,
        row: WeightedRow<'_>,
        answer: Option<&mut Prediction>,
    ) -> Option<usize> {
        let Kind::Leaf(leaf) = &mut self.list[at.node].kind else { return None };
        let rule = self.settings.leaves;
        leaf.score(rule, &self.shape, row.x, &mut self.scores);
        if let Some(answer) = answer {
            leaf.answer(rule, &self.scores, answer);
            answer.pad(self.classes);
        }
        let guess = leaf.guess(rule, &self.scores);
        self.heap += leaf.learn(&self.shape, &self.settings, row, &self.scores);
        self.classes = self.classes.max(row.class + 1);
        let HoeffdingTreeSettings { grace, patience, .. } = self.settings;
        if leaf.since_attempt >= f64::from(grace)
            && leaf.since_attempt >= patience * leaf.counts.total()
        {
            self.review(at);
        }
        guess
    }

    /// Splits or wakes a leaf whose grace period is over.
    fn review(&mut self, at: Reached) {
        let may_split = at.depth < self.settings.max_depth && self.has_room_for(2);
        let Kind::Leaf(leaf) = &mut self.list[at.node].kind else { return };
        leaf.since_attempt = 0.0;
        match &leaf.evidence {
            None if leaf.promise() > self.wake_above => {
                self.heap += leaf
                    .evidence
                    .insert(Evidence::new(&self.shape, self.settings.subspace, &mut self.rng))
                    .heap_bytes();
            }
            Some(evidence) if may_split && leaf.promise() > 0.0 => {
                let search = Search::new(evidence, &mut self.scores);
                match search.run(evidence.columns(&self.shape), &self.settings, leaf.counts.total())
                {
                    Found::Split { test, sides } => {
                        self.heap -= leaf.memory_bytes();
                        let children = sides.map(|inherited| self.add_leaf(&inherited) as u32);
                        self.list[at.node].kind = Kind::Branch { test, children };
                    }
                    // The features that it drew are of no use here, so it draws others.
                    Found::Nothing if evidence.is_partial() => {
                        self.heap -= leaf.evidence_bytes();
                        self.heap += leaf
                            .evidence
                            .insert(Evidence::new(
                                &self.shape,
                                self.settings.subspace,
                                &mut self.rng,
                            ))
                            .heap_bytes();
                    }
                    Found::Nothing | Found::TooEarly => {}
                }
            }
            _ => {}
        }
    }

    pub(crate) fn add_leaf(&mut self, inherited: &[f64]) -> usize {
        let kind = Kind::Leaf(Box::new(Leaf::new(
            Evidence::new(&self.shape, self.settings.subspace, &mut self.rng),
            inherited,
        )));
        let node = Node { kind, monitor: self.fresh_monitor.clone() };
        self.heap += node.heap_bytes();
        if let Some(index) = self.vacant.pop() {
            self.list[index as usize] = node;
            return index as usize;
        }
        let len = self.list.len();
        self.list.reserve_exact((len + 1).next_multiple_of(NODES_PER_STEP) - len);
        self.list.push(node);
        len
    }

    /// Takes a node out of the list. Its bytes stay counted.
    pub(crate) fn take(&mut self, index: usize) -> Node<M> {
        self.vacant.push(index as u32);
        let vacant = Node { kind: Kind::Vacant, monitor: self.fresh_monitor.clone() };
        self.heap += vacant.heap_bytes();
        std::mem::replace(&mut self.list[index], vacant)
    }

    /// Frees a node that is out of the list, and all that hangs from it.
    pub(crate) fn discard(&mut self, node: Node<M>) {
        let mut doomed = vec![node];
        while let Some(node) = doomed.pop() {
            self.heap -= node.heap_bytes();
            doomed.extend(
                node.children().chain(node.monitor.alternate()).map(|index| self.take(index)),
            );
        }
    }

    pub(crate) fn gauges(&self) -> Vec<Gauge> {
        let mut nodes = 0;
        let mut depth = 0;
        let mut sleeping = 0;
        let mut open = vec![Reached::ROOT];
        while let Some(at) = open.pop() {
            let node = &self.list[at.node];
            (nodes, depth) = (nodes + 1, depth.max(at.depth));
            sleeping += usize::from(node.leaf().is_some_and(|leaf| leaf.evidence.is_none()));
            open.extend(node.children().map(|node| Reached { node, depth: at.depth + 1 }));
        }
        let figures = [("nodes", nodes), ("depth", depth), ("sleeping_leaves", sleeping)];
        figures.map(|(name, value)| Gauge::new(name, value as f64)).into()
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        check_state(self.classes <= MAX_CLASSES, "there are too many classes")?;
        check_state(self.fresh_monitor.alternate().is_none(), "a new node would have a subtree")?;
        // Each node must be met exactly once, from the root or in the list of vacancies.
        let mut met = vec![false; self.list.len()];
        let vacancies = self.vacant.iter().map(|&index| (index as usize, true));
        let mut open: Vec<(usize, bool)> = vacancies.chain([(ROOT, false)]).collect();
        while let Some((index, vacant)) = open.pop() {
            let first_visit = met.get_mut(index).is_some_and(|met| !std::mem::replace(met, true));
            check_state(first_visit, "a tree's nodes do not form a tree")?;
            let node = &self.list[index];
            check_state(vacant == matches!(node.kind, Kind::Vacant), "a tree has a hole")?;
            match &node.kind {
                Kind::Leaf(leaf) => leaf.check(&self.shape, self.classes)?,
                Kind::Branch { test, .. } => {
                    check_state(
                        (test.feature as usize) < self.shape.width(),
                        "a split has no feature",
                    )?;
                }
                Kind::Vacant => {}
            }
            open.extend(
                node.children().chain(node.monitor.alternate()).map(|index| (index, false)),
            );
        }
        self.heap = self.list.iter().map(Node::heap_bytes).sum();
        check_state(met.into_iter().all(|met| met), "a tree has stray nodes")
    }
}

impl Reached {
    pub(crate) const ROOT: Self = Self { node: ROOT, depth: 0 };
}
