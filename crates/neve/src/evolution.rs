//! The two searches: for a new network, and for the voting weights.

use std::convert::Infallible;

use kernels::{SquashedNetwork, Tile, Tiles};
use qiea::{Individual, Optimiser, Population, Search, Space};
use rand::seq::SliceRandom;
use rand::{Rng as _, RngExt};
use stream::{Batch, Result, Rng};
use workers::Workers;

use crate::descent::Descent;
use crate::genome::Layout;
use crate::member::{Member, Scaling};
use crate::{NeveBlueprint, NeveSettings, Voting};

/// Below this many multiplications for a network, handing work to a thread costs more than it saves.
const WORTH_THREADS: usize = 20_000;

/// The search for a network.
struct Training<'a, S> {
    search: S,
    tiles: Tiles,
    layout: Layout,
    settings: &'a NeveSettings,
    /// The genes that gradient descent has settled, if the search is for the switches alone.
    settled: Option<Individual<'a>>,
}

impl<S> Training<'_, S> {
    /// All the genes of an individual of the search. `bits` is room for them.
    #[inline]
    fn genome<'a>(&'a self, found: Individual<'a>, bits: &'a mut Vec<bool>) -> Individual<'a> {
        let Some(settled) = self.settled else { return found };
        found.bits.clone_into(bits);
        bits.extend_from_slice(&settled.bits[found.bits.len()..]);
        Individual::new(bits, settled.reals)
    }
}

/// One thread's part of each generation, with its scratch space.
struct Share {
    number: usize,
    losses: Vec<f64>,
    network: SquashedNetwork,
    tiles: Vec<Tile>,
    bits: Vec<bool>,
}

impl<S: Search + Send + Sync> Training<'_, S> {
    /// Spends the search's whole budget.
    fn run(&mut self, workers: &Workers) -> Result<()> {
        let new_share = |number| Share {
            number,
            losses: Vec::new(),
            network: self.layout.empty_network(),
            tiles: Vec::new(),
            bits: Vec::new(),
        };
        let mut shares = Vec::from_iter((0..workers.threads()).map(new_share));
        let mut losses = Vec::new();
        while let Some(generation) = self.search.ask() {
            let length = generation.len().div_ceil(shares.len());
            let Ok(()) = workers.try_for_each(&mut shares, |share| {
                self.score(generation, length, share);
                Ok::<(), Infallible>(())
            });
            losses.clear();
            losses.extend(shares.iter().flat_map(|share| &share.losses));
            self.search.tell(&losses)?;
        }
        Ok(())
    }

    /// Finds the losses of a share of so many individuals.
    fn score(&self, generation: &Population, length: usize, share: &mut Share) {
        share.losses.clear();
        for individual in generation.iter().skip(share.number * length).take(length) {
            let genome = self.genome(individual, &mut share.bits);
            self.layout.decode(genome, self.settings.curve(), &mut share.network);
            let fit = share.network.fit(&self.tiles, &mut share.tiles);
            share.losses.push(self.settings.loss(fit));
        }
    }
}

impl<N: Optimiser, V: Optimiser> NeveBlueprint<N, V> {
    /// Each member's loss on a block.
    pub(crate) fn losses(&self, members: &[Member], block: &Batch, classes: usize) -> Vec<f64> {
        let mut tiles = Tiles::default();
        let mut scratch = Vec::new();
        let loss = |member: &Member| {
            member.scaling.tile(block, classes, &mut tiles);
            self.settings.loss(member.network.fit(&tiles, &mut scratch))
        };
        members.iter().map(loss).collect()
    }

    /// A new network for a block. `earlier` are the rows before it that gradient descent rehearses.
    pub(crate) fn evolve_network(
        &self,
        (block, earlier, scaling): (&Batch, &Batch, Scaling),
        (layout, parent): (Layout, Option<&Member>),
        rng: &mut Rng,
        workers: &Workers,
    ) -> Result<Member> {
        let mut genes = parent.map(|parent| parent.genes_for(layout));
        let mut space = layout.space()?;
        let descends = self.settings.passes > 0;
        if descends {
            let (bits, reals) = genes.get_or_insert_with(|| layout.small_random_genes(rng));
            bits[..layout.switches()].fill(true);
            let (rows, order) = self.lessons([earlier, block], &scaling, rng)?;
            Descent::new(layout, bits).run(reals, &rows, &order, earlier.len());
            space = Space::new();
            space.add_bits(layout.switches(), None)?;
        }
        let genes = genes.as_ref().map(|(bits, reals)| Individual::new(bits, reals));
        let settled = genes.filter(|_| descends);
        let start = match settled {
            Some(genes) => Some(Individual::new(&genes.bits[..layout.switches()], &[])),
            None => genes,
        };
        let mut tiles = Tiles::default();
        scaling.tile(block, layout.classes, &mut tiles);
        let evaluations = self.settings.evaluations;
        let search = self.networks.start(&space, start.as_slice(), evaluations, rng.next_u64())?;
        let mut training = Training { search, tiles, layout, settings: &self.settings, settled };
        let is_small = block.len() * layout.reals() < WORTH_THREADS;
        let alone = Workers::default();
        let workers = if is_small { &alone } else { workers };
        workers.within(|| training.run(workers))?;
        let mut bits = Vec::new();
        let best = training.genome(training.search.best().0, &mut bits);
        Ok(Member::new(layout, best, scaling, self.settings.curve()))
    }

    /// The scaled rows for gradient descent, and their order: each pass has the block, and earlier rows.
    fn lessons(
        &self,
        [earlier, block]: [&Batch; 2],
        scaling: &Scaling,
        rng: &mut Rng,
    ) -> Result<(Batch, Vec<usize>)> {
        let width = block.rows().width();
        let mut rows = Batch::with_capacity(width + 1, earlier.len() + block.len());
        let mut scaled = vec![1.0; width + 1];
        for (x, class) in earlier.iter().chain(block.iter()) {
            (0..width).for_each(|feature| scaled[feature] = scaling.apply(x, feature));
            rows.push(&scaled, class)?;
        }
        let mut order = Vec::new();
        for _ in 0..self.settings.passes {
            let first = order.len();
            order.extend(earlier.len()..rows.len());
            order.extend(
                (0..block.len().min(earlier.len())).map(|_| rng.random_range(0..earlier.len())),
            );
            order[first..].shuffle(rng);
        }
        Ok((rows, order))
    }

    /// Each member's ballot for each row.
    fn ballots(&self, members: &[Member], block: &Batch, classes: usize) -> Tiles {
        let width = members.len() * classes;
        let mut tiles = Tiles::default();
        let mut scratch = Vec::new();
        let mut ballots = vec![0.0; block.len() * width];
        let mut row = Vec::new();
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
        tiles
    }

    /// The share of a block that the members get wrong together.
    pub(crate) fn error_of_vote(&self, members: &[Member], block: &Batch, classes: usize) -> f64 {
        let weights = Vec::from_iter(members.iter().map(|member| member.weight));
        self.ballots(members, block, classes).fit_of_vote(&weights, &mut Vec::new()).error_rate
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
        let tiles = self.ballots(members, block, classes);
        let mut scratch = Vec::new();
        let mut space = Space::new();
        let equal = vec![0.5; members.len()];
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
        if self.settings.passes > 0 {
            space = Space::new();
        }
        space.add_bits(1, None)?;
        self.networks.start(&space, &[], self.settings.evaluations, 0).map(drop)
    }
}

fn or_equal<'a>(weights: &'a [f64], equal: &'a [f64]) -> &'a [f64] {
    if weights.iter().any(|&weight| weight > 0.0) { weights } else { equal }
}
