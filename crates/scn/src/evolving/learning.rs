//! Learning a chunk: growing and moving nodes, and fitting their models.

use fuzzy::IntervalGaussian;
use rand::RngExt;
use spread::Extent;
use stream::{Batch, Moments, Regression, Result, Rng, Rows, Task, check_class};

use super::density::reach;
use super::forward::expand;
use super::{Escn, Node, terms_for};
use crate::Fwgrls;
use crate::residual::{Contest, Residual};

/// A node with less of a row than this does not learn it.
pub(super) const LEAST_SHARE: f64 = 1e-3;

const ROWS_AHEAD: usize = 32;

/// A chunk, with working space for it.
pub(super) struct Training<'a> {
    pub(super) rows: usize,
    /// What an output should be for a row, given the row and then the output.
    pub(super) target: &'a dyn Fn(usize, usize) -> f64,
    pub(super) columns: Vec<f64>,
    pub(super) scratch: Vec<f64>,
}

impl Escn {
    /// Learns a chunk of rows in order. `rng` draws the shapes of new nodes.
    ///
    /// Fails, and learns nothing, on a wrong width, a missing or unscaled value, or an impossible class.
    pub fn learn(&mut self, chunk: &Batch, rng: &mut Rng) -> Result<()> {
        chunk.iter().try_for_each(|(x, class)| self.check_input(x).and(check_class(class)))?;
        let Some(&highest) = chunk.labels().iter().max() else { return Ok(()) };
        self.classes = self.classes.max(highest + 1);
        self.learn_targets(chunk.rows(), &|row, class| f64::from(chunk.labels()[row] == class), rng)
    }

    /// The same for a network whose one output is a number.
    pub fn learn_numbers(&mut self, chunk: &Batch<f64>, rng: &mut Rng) -> Result<()> {
        chunk
            .iter()
            .try_for_each(|(x, target)| self.check_input(x).and(Regression::check(target)))?;
        if chunk.is_empty() {
            return Ok(());
        }
        self.classes = self.classes.max(1);
        self.learn_targets(chunk.rows(), &|row, _| chunk.labels()[row], rng)
    }

    fn learn_targets(
        &mut self,
        chunk: Rows<'_>,
        target: &dyn Fn(usize, usize) -> f64,
        rng: &mut Rng,
    ) -> Result<()> {
        let kept = self.settings.fade * self.take_fading(chunk.len());
        for Node { model, .. } in &mut self.nodes {
            model.grow(self.classes);
            if model.covariance().is_empty() {
                model.restart();
            } else if kept < 1.0 {
                model.forget(kept);
            }
        }
        let sizes = [self.width(), self.classes, self.settings.max_nodes];
        let scratch = vec![0.0; Self::scratch_for(chunk.len().max(4), sizes)];
        let mut training = Training { rows: chunk.len(), target, columns: Vec::new(), scratch };
        chunk.columns_into(&mut training.columns);

        // The nodes' shares of the next rows are found together, and again when a node comes or moves.
        let mut may_grow = true;
        let mut ahead = 0..0;
        let mut columns = Vec::new();
        let mut shares = Vec::new();
        for (row, x) in chunk.iter().enumerate() {
            let density = self.density.at(x);
            if self.evolve(x, density, &mut may_grow, &mut training, rng)? || row == ahead.end {
                ahead = row..chunk.len().min(row + ROWS_AHEAD);
                chunk.slice(ahead.clone()).columns_into(&mut columns);
                shares.resize(self.nodes.len() * ahead.len(), 0.0);
                self.shares_into(&columns, ahead.len(), &mut shares, &mut training.scratch);
            }
            self.density.add(x, density);
            let shares = shares.iter().skip(row - ahead.start).step_by(ahead.len());
            self.fit(x, |output| target(row, output), shares.copied(), &mut training.scratch);
        }
        self.nodes
            .iter_mut()
            .for_each(|node| node.model.decay(self.settings.decay, &mut training.scratch));
        self.prune(&mut training);
        Ok(())
    }

    /// The weight that `memory` leaves the earlier rows, as so many more come. Fading costs as much as
    /// hundreds of rows, so it waits for a fifth of the memory.
    fn take_fading(&mut self, rows: usize) -> f64 {
        let Some(memory) = self.settings.memory else { return 1.0 };
        self.unfaded = self.unfaded.saturating_add(rows.try_into().unwrap_or(u32::MAX));
        if self.unfaded < memory / 5 {
            return 1.0;
        }
        let rows = std::mem::take(&mut self.unfaded).min(memory);
        kernels::exp(-f64::from(rows) / f64::from(memory))
    }

    /// A row more central or more remote than every centre gets a node of its own if none covers it.
    /// A more central one that is covered becomes the centre of the node that covers it best. Says
    /// whether either happened.
    fn evolve(
        &mut self,
        x: &[f64],
        density: f64,
        may_grow: &mut bool,
        training: &mut Training<'_>,
        rng: &mut Rng,
    ) -> Result<bool> {
        let centres: Extent =
            self.nodes.iter().map(|node| self.density.at(node.region.centre())).collect();
        if (centres.min()..=centres.max()).contains(&density) {
            return Ok(false);
        }
        let nearest = self.nearest(x, &mut training.scratch);
        let covers = |strength: f64| -2.0 * strength <= reach(x.len(), self.settings.coverage);
        match nearest {
            Some((node, strength)) if covers(strength) && density > centres.max() => {
                self.nodes[node].region.move_to(x).map(|()| true)
            }
            Some((_, strength)) if covers(strength) => Ok(false),
            _ if *may_grow && self.nodes.len() < self.settings.max_nodes => {
                let Some((region, scope)) = self.configure(x, training, rng)? else {
                    *may_grow = false;
                    return Ok(false);
                };
                self.add_node(region, scope, nearest.map(|(node, _)| node)).map(|()| true)
            }
            _ => Ok(false),
        }
    }

    /// The node that fires most strongly, with the logarithm of its strength.
    fn nearest(&self, x: &[f64], scratch: &mut [f64]) -> Option<(usize, f64)> {
        let strengths = self.nodes.iter().map(|node| {
            let mut bounds = [0.0; 2];
            node.region.log_memberships(x, &mut bounds, scratch);
            self.reduction().log_strength(bounds[0], bounds[1])
        });
        strengths.enumerate().reduce(|best, next| if next.1 > best.1 { next } else { best })
    }

    /// Draws shapes round `centre`, in ever wider scopes and with ever lower demands, until one
    /// explains enough of the chunk's errors. Gives it with its scope.
    fn configure(
        &self,
        centre: &[f64],
        training: &mut Training<'_>,
        rng: &mut Rng,
    ) -> Result<Option<(IntervalGaussian, f64)>> {
        let rows = training.rows;
        let width = centre.len();
        let mut errors = vec![0.0; self.classes * rows];
        self.outputs_into(&training.columns, &mut errors, &mut training.scratch);
        for (place, error) in errors.iter_mut().enumerate() {
            *error -= (training.target)(place % rows, place / rows);
        }
        let residual = Residual::new(errors, rows);
        let (bounds, scratch) = training.scratch.split_at_mut(2 * rows);

        let mut region = IntervalGaussian::new(
            centre.to_vec(),
            vec![0.0; width * width],
            self.settings.uncertainty,
        )?;
        let mut slack = 1.0 - self.settings.contraction;
        for &scope in &self.settings.scopes {
            let bound = scope / (width as f64).sqrt();
            let mut contest = Contest::new(slack - slack / (self.nodes.len() + 1) as f64);
            for _ in 0..self.settings.candidates {
                region.reshape(|| rng.random_range(-bound..=bound))?;
                region.log_memberships(&training.columns, bounds, scratch);
                contest.enter(&region, residual.merit(self.reduction().relative_strengths(bounds)));
            }
            if let Some(region) = contest.winner() {
                return Ok(Some((region, scope)));
            }
            slack *= rng.random::<f64>();
        }
        Ok(None)
    }

    /// The new node starts from the weights of its nearest neighbour.
    fn add_node(
        &mut self,
        region: IntervalGaussian,
        scope: f64,
        nearest: Option<usize>,
    ) -> Result<()> {
        let mut model = match nearest {
            Some(node) => self.nodes[node].model.clone(),
            None => Fwgrls::new(terms_for(self.width()), self.classes, self.settings.prior)?,
        };
        model.restart();
        self.nodes.reserve_exact(1);
        self.nodes.push(Node { region, model, relevance: Moments::default(), scope });
        Ok(())
    }

    #[inline]
    fn fit(
        &mut self,
        x: &[f64],
        target_of: impl Fn(usize) -> f64,
        shares: impl Iterator<Item = f64>,
        scratch: &mut [f64],
    ) {
        let (terms, scratch) = scratch.split_at_mut(terms_for(x.len()));
        expand(x, 1, terms);
        let (targets, scratch) = scratch.split_at_mut(self.classes);
        targets.iter_mut().enumerate().for_each(|(output, target)| *target = target_of(output));
        for (node, share) in
            self.nodes.iter_mut().zip(shares).filter(|(_, share)| *share >= LEAST_SHARE)
        {
            node.model.update(terms, targets, share, scratch);
        }
    }
}
