//! The two searches: for a new network, and for the voting weights.

use kernels::{SquashedNetwork, Tile, Tiles};
use qiea::{Individual, Optimiser, Population, Search, Space};
use stream::{Batch, Result};
use workers::{Rounds, Workers};

use crate::genome::Layout;
use crate::member::{Member, Scaling};
use crate::{NeveBlueprint, NeveSettings, Voting};

/// Below this many multiplications for a network, handing work to a thread costs more than it saves.
const WORTH_THREADS: usize = 20_000;

/// The search for a network, with a round for each generation.
struct Training<'a, S> {
    search: S,
    tiles: Tiles,
    layout: Layout,
    settings: &'a NeveSettings,
}

impl<S: Search + Send + Sync> Rounds for Training<'_, S> {
    type Scratch = (SquashedNetwork, Vec<Tile>);
    type Error = stream::Error;

    fn scratch(&self) -> Self::Scratch {
        (self.layout.empty_network(), Vec::new())
    }

    fn jobs(&self) -> Option<usize> {
        self.search.ask().map(Population::len)
    }

    fn run(&self, job: usize, (network, scratch): &mut Self::Scratch) -> f64 {
        self.search.ask().map_or(f64::NAN, |generation| {
            self.layout.decode(generation.get(job), self.settings.curve(), network);
            self.settings.loss(network.fit(&self.tiles, scratch))
        })
    }

    fn conclude(&mut self, losses: &[f64]) -> Result<()> {
        self.search.tell(losses)
    }
}

impl<N: Optimiser, V: Optimiser> NeveBlueprint<N, V> {
    /// Each member's loss on a block.
    pub(crate) fn losses(&self, members: &[Member], block: &Batch, classes: usize) -> Vec<f64> {
        let (mut tiles, mut scratch) = (Tiles::default(), Vec::new());
        let loss = |member: &Member| {
            member.scaling.tile(block, classes, &mut tiles);
            self.settings.loss(member.network.fit(&tiles, &mut scratch))
        };
        members.iter().map(loss).collect()
    }

    pub(crate) fn evolve_network(
        &self,
        (block, scaling): (&Batch, Scaling),
        (layout, parent): (Layout, Option<&Member>),
        seed: u64,
        workers: &Workers,
    ) -> Result<Member> {
        let (space, curve, mut tiles) = (layout.space()?, self.settings.curve(), Tiles::default());
        scaling.tile(block, layout.classes, &mut tiles);
        let genes = parent.map(|parent| parent.genes_for(layout));
        let start = genes.as_ref().map(|(bits, reals)| Individual::new(bits, reals));
        let search =
            self.networks.start(&space, start.as_slice(), self.settings.evaluations, seed)?;
        let (mut training, alone) =
            (Training { search, tiles, layout, settings: &self.settings }, Workers::default());
        if block.len() * layout.reals() < WORTH_THREADS { &alone } else { workers }
            .run_rounds(&mut training)?;
        Ok(Member::new(layout, training.search.best().0, scaling, curve))
    }

    pub(crate) fn evolve_weights(
        &self,
        members: &mut [Member],
        (block, classes): (&Batch, usize),
        seed: u64,
    ) -> Result<()> {
        members.iter_mut().for_each(|member| member.weight = 1.0);
        if self.settings.voting == Voting::Simple || members.len() < 2 {
            return Ok(());
        }
        let (width, mut tiles, mut scratch) =
            (members.len() * classes, Tiles::default(), Vec::new());
        let (mut ballots, mut row) = (vec![0.0; block.len() * width], Vec::new());
        for (position, member) in members.iter().enumerate() {
            member.scaling.tile(block, classes, &mut tiles);
            member.network.each_score(&tiles, &mut scratch, &mut row, |row, scores| {
                let places = &mut ballots[row * width + position * classes..];
                places
                    .iter_mut()
                    .zip(self.settings.ballot(scores))
                    .for_each(|(place, &share)| *place = share);
            });
        }
        tiles.fill(block.labels(), [width, classes], |row, place| {
            ballots[row * width + place] as f32
        });

        let (mut space, equal) = (Space::new(), vec![0.5; members.len()]);
        space.add_reals(members.len(), 0.0..=1.0, None)?;
        let starts = [Individual::new(&[], &equal)];
        let mut search = self.votes.start(&space, &starts, self.settings.vote_evaluations, seed)?;
        let (best, _) = search.minimise(|weights| {
            self.settings.loss(tiles.fit_of_vote(or_equal(weights.reals, &equal), &mut scratch))
        })?;
        let weights = or_equal(best.reals, &equal);
        members.iter_mut().zip(weights).for_each(|(member, &weight)| member.weight = weight);
        Ok(())
    }

    /// Refuses optimisers that could not start, so that learning a block cannot fail half-way.
    pub(crate) fn check_optimisers(&self) -> Result<()> {
        let mut space = Space::new();
        space.add_reals(1, 0.0..=1.0, None)?;
        self.votes.start(&space, &[], self.settings.vote_evaluations, 0)?;
        space.add_bits(1, None)?;
        self.networks.start(&space, &[], self.settings.evaluations, 0).map(drop)
    }
}

fn or_equal<'a>(weights: &'a [f64], equal: &'a [f64]) -> &'a [f64] {
    if weights.iter().any(|&weight| weight > 0.0) { weights } else { equal }
}
