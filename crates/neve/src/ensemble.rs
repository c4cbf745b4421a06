//! The paper's algorithm: what each variant does before and after a block's labels.

use drift::Shift;
use qiea::Optimiser;
use rand::Rng as _;
use serde::{Deserialize, Serialize};
use stream::{Batch, Moments, Result, Rng, Rows};
use workers::Workers;

use crate::genome::Layout;
use crate::member::{Member, Scaling};
use crate::{NeveBlueprint, NeveSettings, Variant};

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
    pub(crate) features: Vec<Moments>,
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
        let sight = self.parts.detector.proactive(&self.reference, rows)?;
        self.interlude.shift = None;
        let Some(sight) = sight.filter(|sight| sight.verdict.alarm) else { return Ok(()) };
        self.interlude.alarm = true;
        let may_add = !std::mem::replace(&mut self.interlude.anticipated, true);
        if self.parts.settings.variant == Variant::Pdgl {
            let guessed = Batch::from_rows(rows, sight.guesses)?;
            if may_add {
                let parent = self.keep_the_best(&guessed, usize::MAX);
                self.train(&guessed, Scaling::of(self.blended(rows)), parent)?;
            }
            return self.weigh(&guessed);
        }
        if may_add && !self.interlude.reference_learned {
            let reference = self.reference.clone();
            let parent = self.keep_the_best(&reference, usize::MAX);
            self.train(&reference, Scaling::of(self.features.iter().copied()), parent)?;
            self.weigh(&reference)?;
        }
        self.interlude.shift = Some(sight.shift);
        Ok(())
    }

    pub(crate) fn learn(&mut self, block: &Batch) -> Result<()> {
        let NeveSettings { variant, members, fill, relearn, probation, .. } = self.parts.settings;
        self.layout.classes =
            block.labels().iter().fold(self.layout.classes, |n, class| n.max(class + 1));
        let parent = self.keep_the_best(block, members);
        self.features = self.blended(block.rows()).collect();

        let reacts = variant == Variant::Rd || (variant.is_proactive() && relearn);
        let alarm = self.interlude.alarm
            || (reacts
                && !self.reference.is_empty()
                && self.parts.detector.reactive(&self.reference, block)?.alarm);
        let trains = variant == Variant::Nd
            || self.members.len() < if fill { members } else { 1 }
            || (reacts && alarm);
        if trains {
            self.train(block, Scaling::of(self.features.iter().copied()), parent)?;
        }
        if variant == Variant::Rd && !probation {
            self.keep_the_best(block, members);
        }
        self.weigh(block)?;

        if variant != Variant::Nd {
            self.reference = block.clone();
        }
        self.drifts = self.drifts.saturating_add(alarm.into());
        self.interlude = Interlude { reference_learned: trains, ..Interlude::default() };
        Ok(())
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

    /// The features' moments with those of `rows` blended in.
    fn blended(&self, rows: Rows<'_>) -> impl Iterator<Item = Moments> {
        let share = self.parts.settings.blend;
        self.features.iter().enumerate().map(move |(feature, &(mut moments))| {
            let mut newest: Moments = rows.column(feature).collect();
            newest.fade(if moments.weight() > 0.0 { share } else { 1.0 } / newest.weight());
            moments.fade(1.0 - share);
            moments.merge(&newest);
            moments
        })
    }

    fn train(&mut self, block: &Batch, scaling: Scaling, parent: Option<usize>) -> Result<()> {
        let parent =
            parent.filter(|_| self.parts.settings.warm_start).map(|best| &self.members[best]);
        let seed = self.rng.next_u64();
        let member = self.parts.evolve_network(
            (block, scaling),
            (self.layout, parent),
            seed,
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
