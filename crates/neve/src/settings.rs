//! How an ensemble is put together.

use drift::DetectA;
use kernels::{Curve, Fit, TILE};
use prep::Varying;
use qiea::{Mixed, Optimiser};
use serde::{Deserialize, Serialize};
use spread::Covariance;
use stream::settings::FRACTION;
use stream::{Batch, Build, Context, Result, Settings};

use crate::Neve;
use crate::genome::Layout;
use crate::member::Member;

/// More would take minutes for each block.
const MOST_EVALUATIONS: usize = 10_000_000;

/// When a new network is trained.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Variant {
    /// No detection: on every block.
    Nd,
    /// Reactive detection: when a block's labels show that it differs from the last.
    Rd,
    /// Proactive, by group labels: also before the labels, on those that clustering guesses.
    Pdgl,
    /// Proactive, by pattern mean shift: the new rows are moved back to where the networks know them.
    Pdpms,
}

impl Variant {
    pub(crate) fn is_proactive(self) -> bool {
        matches!(self, Self::Pdgl | Self::Pdpms)
    }
}

/// How the networks' answers are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Voting {
    /// The mean of their probabilities, under evolved weights.
    Linear,
    /// One vote each, under evolved weights.
    Weighted,
    /// One vote each, all alike.
    Simple,
}

stream::settings! {
    /// Settings for [`Neve`]. By themselves they build it with the default optimisers and detector.
    pub struct NeveSettings {
        /// When a network is trained: `nd` always, `rd` on an alarm, `pdgl` and `pdpms` before the labels too.
        variant: Variant = Variant::Nd;
        /// Rows learned at a time; the model reacts no faster than this.
        block: usize = 100, in 1..=10_000_000;
        /// Networks kept, beside the newest.
        members: usize = 10, in 1..=100_000;
        /// Most hidden neurons of a network.
        hidden: usize = 10, in 1..=10_000;
        /// How answers are combined: `linear`, `weighted` or `simple`.
        voting: Voting = Voting::Linear;
        /// Passes of gradient descent over the block for a new network; with 0 its weights are evolved too.
        passes: usize = 5, in 0..=10_000;
        /// Rows before the block, of which each pass also takes some.
        rehearsal: usize = 2000, in 0..=10_000_000;
        /// Networks tried in search of a new one; time grows in proportion.
        evaluations: usize = 100, in 1..=MOST_EVALUATIONS;
        /// Sets of voting weights tried on each block.
        vote_evaluations: usize = 200, in 1..=MOST_EVALUATIONS;
        /// Share of the newest block in the means and deviations that scale the input.
        blend: f64 = 0.2, in FRACTION;
        /// Whether the search starts from the network that is best on the block.
        warm_start: bool = true;
        /// Whether the Brier score decides between equally accurate candidates.
        tie_break: bool = true;
        /// Whether activations are exact, and not a faster rational curve.
        exact: bool = false;
        /// Whether a network's outputs are scaled to sum to 1; if not, a majority vote rounds each.
        normalise: bool = true;
        /// Whether a detector's newcomer is judged on the next block, and not on its own.
        probation: bool = true;
        /// Whether a network is trained on every block until the ensemble is full.
        fill: bool = true;
        /// Whether the proactive variants also train once the labels have come.
        relearn: bool = true;
        /// Whether an alarm on labelled rows needs a worse error than usual, and a far worse one raises it alone.
        confirm: bool = true;
        /// Whether the first eight blocks come in parts that grow from a few rows.
        early_start: bool = true;
    }
    paper Self {
        passes: 0,
        evaluations: 1000,
        warm_start: false,
        tie_break: false,
        exact: true,
        normalise: false,
        probation: false,
        fill: false,
        relearn: false,
        confirm: false,
        early_start: false,
        ..Self::default()
    };
}

impl NeveSettings {
    /// The default optimiser of networks, which takes smaller steps than [`Mixed::default`] and starts
    /// with most neurons on.
    pub fn network_optimiser() -> Mixed {
        Mixed::default().observation(0.2).width(0.2).on(0.9)
    }

    /// Adds the optimisers of the networks and of the voting weights, and the detector.
    pub fn with_parts<N: Optimiser, V: Optimiser>(
        self,
        networks: N,
        votes: V,
        detector: DetectA,
    ) -> NeveBlueprint<N, V> {
        NeveBlueprint { settings: self, networks, votes, detector }
    }

    pub(crate) fn rehearsed_rows(&self) -> usize {
        if self.passes > 0 { self.rehearsal } else { 0 }
    }

    pub(crate) fn curve(&self) -> Curve {
        if self.exact { Curve::Tanh } else { Curve::Rational }
    }

    pub(crate) fn loss(&self, fit: Fit) -> f64 {
        if self.tie_break { fit.loss } else { fit.error_rate }
    }
}

impl Build for NeveSettings {
    type Model = Neve;

    fn build(&self, context: &Context) -> Result<Neve> {
        let networks = Self::network_optimiser();
        self.clone().with_parts(networks, Mixed::default(), DetectA::default()).build(context)
    }
}

/// All that a [`Neve`] is built from; see [`NeveSettings::with_parts`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NeveBlueprint<N = Mixed, V = Mixed> {
    pub(crate) settings: NeveSettings,
    pub(crate) networks: N,
    pub(crate) votes: V,
    pub(crate) detector: DetectA,
}

impl NeveBlueprint {
    /// Our closest reading of the paper, in the detector too.
    pub fn paper() -> Self {
        let networks = NeveSettings::network_optimiser();
        NeveSettings::paper().with_parts(networks, Mixed::default(), DetectA::paper())
    }
}

impl<N: Optimiser, V: Optimiser> NeveBlueprint<N, V> {
    /// The most that the model can take at its caps, with its working space while it learns a block. Of
    /// so many features it uses so many.
    pub(crate) fn bytes_for(&self, [full_width, width]: [usize; 2], classes: usize) -> usize {
        let NeveSettings { variant, block, members, hidden, passes, .. } = self.settings;
        let rehearsed = self.settings.rehearsed_rows();
        let layout = Layout::new(width, hidden, classes);
        let members = members + 2;
        let genome = layout.bits() + layout.reals() * size_of::<f64>();
        let tiles =
            block.next_multiple_of(TILE).saturating_mul(width + 2 + members * layout.classes);
        let blocks_kept = if variant == Variant::Nd { 1 } else { 3 };
        let detection = 4 * Covariance::bytes_for(width) + 4 * classes * width * size_of::<f64>();
        [
            size_of::<Neve<N, V>>() + 2 * Varying::bytes_for(full_width, width),
            Batch::<usize>::bytes_for(full_width, rehearsed + blocks_kept * block),
            Batch::<usize>::bytes_for(width + 1, 2 * rehearsed + (1 + blocks_kept) * block),
            4 * genome + 4 * passes * block * size_of::<usize>(),
            members.saturating_mul(2 * size_of::<Member>() + 2 * genome + 64 * width),
            (genome + 8 * layout.bits())
                .saturating_mul(self.networks.individuals_held().saturating_add(6)),
            (8 * members).saturating_mul(self.votes.individuals_held().saturating_add(6)),
            tiles.saturating_mul(size_of::<f32>() + size_of::<f64>()),
            if variant == Variant::Nd { 0 } else { detection },
        ]
        .into_iter()
        .fold(0, usize::saturating_add)
    }
}
