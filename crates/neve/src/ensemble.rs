//! The paper's algorithm: what each variant does before and after a block's labels.

use drift::Shift;
use prep::Varying;
use qiea::Optimiser;
use rand::Rng as _;
use serde::{Deserialize, Serialize};
use stream::{Batch, Moments, Result, Rng, Rows};
use workers::Workers;

use crate::genome::Layout;
use crate::member::{Member, Scaling};
use crate::{NeveBlueprint, NeveSettings, Variant};

/// The usual error is that of about so many blocks.
const BLOCKS_REMEMBERED: f64 = 20.0;
/// The deviations above it at which an error confirms an alarm, and at which it raises one by itself.
const WORSE_BY: [f64; 2] = [0.5, 1.5];

/// What has happened since the last labels came.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Interlude {
    /// Whether a network was trained on those labels.
    reference_learned: bool,
    alarm: bool,
    /// Whether a network was added ahead of the next labels.
    anticipated: bool,
    pub(crate) shift: Option<Shift>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ensemble<N, V> {
    pub(crate) parts: NeveBlueprint<N, V>,
    /// In order of birth.
    pub(crate) members: Vec<Member>,
    pub(crate) layout: Layout,
    pub(crate) varying: Varying,
    /// The latest rows that have been learned, for gradient descent to rehearse.
    pub(crate) earlier: Batch,
    /// The vote's error rate on the latest blocks, before it learned them.
    #[serde(default)]
    pub(crate) errors: Moments,
    /// The last labelled block, if the variant has a detector.
    pub(crate) reference: Batch,
    pub(crate) interlude: Interlude,
    pub(crate) rng: Rng,
    pub(crate) births: u64,
    pub(crate) drifts: u64,
    #[serde(skip)]
    pub(crate) workers: Workers,
}

impl<N: Optimiser, V: Optimiser> Ensemble<N, V> {
    /// Looks at unlabelled rows that are about to be predicted.
    pub(crate) fn anticipate(&mut self, rows: Rows<'_>) -> Result<()> {
        let reference = self.select(&self.reference)?;
        let selected = self.varying.select_all(rows, vec![(); rows.len()])?;
        let sight = self.parts.detector.proactive(&reference, selected.rows())?;
        self.interlude.shift = None;
        let Some(sight) = sight.filter(|sight| sight.verdict.alarm) else { return Ok(()) };
        self.interlude.alarm = true;
        let may_add = !std::mem::replace(&mut self.interlude.anticipated, true);
        if self.parts.settings.variant == Variant::Pdgl {
            let guessed = Batch::from_rows(selected.rows(), sight.guesses)?;
            if may_add {
                let parent = self.keep_the_best(&guessed, usize::MAX);
                let mut varying = self.varying.clone();
                rows.iter().for_each(|x| varying.learn(x, self.memory(), |_| false));
                // The earlier rows lie where the classes no longer do.
                self.earlier.clear();
                self.train(&guessed, Scaling::of(&varying), parent)?;
            }
            return self.weigh(&guessed);
        }
        if may_add && !self.interlude.reference_learned {
            let parent = self.keep_the_best(&reference, usize::MAX);
            self.train(&reference, Scaling::of(&self.varying), parent)?;
            self.weigh(&reference)?;
        }
        self.interlude.shift = Some(sight.shift);
        Ok(())
    }

    /// Learns a block, within a budget.
    pub(crate) fn learn(&mut self, rows: &Batch, budget: usize) -> Result<()> {
        let NeveSettings { variant, members, fill, relearn, probation, .. } = self.parts.settings;
        let classes = rows.labels().iter().fold(self.layout.classes, |n, class| n.max(class + 1));
        let width = self.varying.full_width();
        let memory = self.memory();
        let has_room = |used| self.parts.bytes_for([width, used], classes) <= budget;
        rows.iter().for_each(|(x, _)| self.varying.learn(x, memory, has_room));
        self.layout = Layout::new(self.varying.positions().len(), self.layout.hidden, classes);
        let block = &self.select(rows)?;

        let reacts = variant == Variant::Rd || (variant.is_proactive() && relearn);
        let alarm = (reacts && self.has_changed(block)?) || self.interlude.alarm;
        let parent = self.keep_the_best(block, members);
        let is_early = block.len() < self.parts.settings.block;
        let trains = variant == Variant::Nd
            || (fill && is_early)
            || self.members.len() < if fill { members } else { 1 }
            || (reacts && alarm);
        if trains {
            self.train(block, Scaling::of(&self.varying), parent)?;
        }
        if variant == Variant::Rd && !probation {
            self.keep_the_best(block, members);
        }
        self.weigh(block)?;

        if variant != Variant::Nd {
            self.reference = rows.clone();
        }
        self.keep_for_rehearsal(rows)?;
        self.drifts = self.drifts.saturating_add(alarm.into());
        self.interlude = Interlude { reference_learned: trains, ..Interlude::default() };
        Ok(())
    }

    /// The features in use, on which the networks and the detector work.
    fn select(&self, rows: &Batch) -> Result<Batch> {
        self.varying.select_all(rows.rows(), rows.labels().to_vec())
    }

    /// The rows that the scales remember.
    fn memory(&self) -> f64 {
        (self.parts.settings.block as f64 / self.parts.settings.blend).max(2.0)
    }

    /// Whether the detector tells the block from the last. Most blocks of real data differ, and a border can
    /// move unseen, so with `confirm` the ensemble's error has a say.
    fn has_changed(&mut self, block: &Batch) -> Result<bool> {
        if self.reference.is_empty() {
            return Ok(false);
        }
        if self.parts.settings.confirm {
            let error = self.parts.error_of_vote(&self.members, block, self.layout.classes);
            let [is_worse, is_far_worse] = WORSE_BY.map(|deviations| {
                error > self.errors.mean() + deviations * self.errors.deviation()
            });
            self.errors.add_within(error, BLOCKS_REMEMBERED);
            if is_far_worse || !is_worse {
                return Ok(is_far_worse);
            }
        }
        Ok(self.parts.detector.reactive(&self.select(&self.reference)?, block)?.alarm)
    }

    fn keep_for_rehearsal(&mut self, rows: &Batch) -> Result<()> {
        let most = self.parts.settings.rehearsed_rows();
        let newest = rows.iter().skip(rows.len().saturating_sub(most));
        self.earlier.remove_first((self.earlier.len() + newest.len()).saturating_sub(most));
        self.earlier.try_reserve_total(most)?;
        newest.into_iter().try_for_each(|(x, class)| self.earlier.push(x, class))
    }

    /// Drops the members with the highest loss, the older on a tie, until at most `most` are left.
    /// Gives the position of the best.
    fn keep_the_best(&mut self, block: &Batch, most: usize) -> Option<usize> {
        let mut losses = self.parts.losses(&self.members, block, self.layout.classes);
        while let Some(worst) = stream::likeliest(&losses).filter(|_| losses.len() > most) {
            losses.remove(worst);
            self.members.remove(worst);
        }
        (0..losses.len()).min_by(|&a, &b| losses[a].total_cmp(&losses[b]))
    }

    fn train(&mut self, block: &Batch, scaling: Scaling, parent: Option<usize>) -> Result<()> {
        let parent =
            parent.filter(|_| self.parts.settings.warm_start).map(|best| &self.members[best]);
        let member = self.parts.evolve_network(
            (block, &self.select(&self.earlier)?, scaling),
            (self.layout, parent),
            &mut self.rng,
            &self.workers,
        )?;
        self.members.push(member);
        self.births = self.births.saturating_add(1);
        Ok(())
    }

    fn weigh(&mut self, block: &Batch) -> Result<()> {
        self.parts.evolve_weights(
            &mut self.members,
            (block, self.layout.classes),
            self.rng.next_u64(),
        )
    }
}
