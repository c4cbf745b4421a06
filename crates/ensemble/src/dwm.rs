//! Dynamic Weighted Majority.

use serde::{Deserialize, Serialize};
use stream::settings::OPEN_UNIT;
use stream::{
    Build, ClassCounts, Classifier, Context, Gauge, Prediction, Result, Settings, check_state,
    heap_bytes,
};

use crate::member_factory::{MemberFactory, check_members, heap_of, majority_vote};

stream::settings! {
    /// Settings for [`Dwm`].
    pub struct DwmSettings {
        /// Rows between reviews of the weights and members.
        period: u64 = 50, in 1..;
        /// Share of its weight that a member keeps when it is wrong at a review.
        beta: f64 = 0.5, in OPEN_UNIT;
        /// Weight, beside the heaviest's, below which a member goes.
        theta: f64 = 0.01, in OPEN_UNIT;
        /// Most members; beyond it the lightest goes.
        members: usize = 20, in 1..=100_000;
    }
}

impl DwmSettings {
    /// Adds the members' settings.
    pub fn with_parts<B: Build>(self, base: B) -> DwmBlueprint<B> {
        DwmBlueprint { settings: self, base }
    }
}

/// All that a [`Dwm`] is built from; see [`DwmSettings::with_parts`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DwmBlueprint<B> {
    settings: DwmSettings,
    base: B,
}

stream::stored! {
    /// The ensemble of Kolter and Maloof (2007). All members learn every row. At a review, those that
    /// get the row wrong lose weight, and a new one joins if the ensemble gets it wrong.
    #[derive(Clone, Debug)]
    pub struct Dwm<B: Build> {
        settings: DwmSettings,
        #[serde(rename = "nursery")]
        factory: MemberFactory<B>,
        #[serde(bound(serialize = "B::Model: Serialize", deserialize = "B::Model: Deserialize<'de>"))]
        members: Vec<(B::Model, f64)>,
        counts: ClassCounts,
        rows: u64,
    }
    transient {
        answer: Prediction,
    }
}

impl<B: Build + Clone + Send + Sync> Build for DwmBlueprint<B> {
    type Model = Dwm<B>;

    fn build(&self, context: &Context) -> Result<Dwm<B>> {
        self.settings.validate()?;
        let bytes = [size_of::<Dwm<B>>(), 4 * size_of::<(B::Model, f64)>()];
        let factory = MemberFactory::new(self.base.clone(), context, self.settings.members, bytes)?;
        let members = vec![(factory.spawn(0)?, 1.0)];
        Ok(Dwm {
            settings: self.settings.clone(),
            factory,
            members,
            counts: ClassCounts::default(),
            rows: 0,
            answer: Prediction::new(),
        })
    }
}

impl<B: Build> Dwm<B> {
    fn review(&mut self, x: &[f64], class: usize) -> Result<()> {
        for (member, weight) in &mut self.members {
            member.predict_into(x, &mut self.answer)?;
            *weight *= if self.answer.class() == Some(class) { 1.0 } else { self.settings.beta };
        }
        majority_vote(
            self.members.iter().map(|(member, weight)| (member, *weight)),
            x,
            &self.counts,
            &mut self.answer,
        )?;
        let heaviest = self.members.iter().fold(0.0, |heaviest, member| member.1.max(heaviest));
        self.members.retain_mut(|(_, weight)| {
            *weight /= heaviest;
            *weight >= self.settings.theta
        });
        if self.answer.class() != Some(class) {
            let lightest = (0..self.members.len())
                .min_by(|&a, &b| self.members[a].1.total_cmp(&self.members[b].1));
            if let Some(lightest) = lightest.filter(|_| self.members.len() >= self.settings.members)
            {
                self.members.remove(lightest);
            }
            self.members.push((self.factory.spawn(self.rows)?, 1.0));
        }
        Ok(())
    }

    fn restore(&mut self) -> Result<()> {
        self.settings.validate()?;
        let weighted =
            self.members.iter().all(|member| (self.settings.theta..=1.0).contains(&member.1));
        check_state(weighted && !self.members.is_empty(), "a member's weight is impossible")?;
        check_members(self.members.iter().map(|member| &member.0), &self.counts)
    }
}

impl<B: Build + Send + Sync> Classifier for Dwm<B> {
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        self.factory.check_row(x, class, &self.counts)
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.check_row(x, class)?;
        self.rows = self.rows.wrapping_add(1);
        if self.rows.is_multiple_of(self.settings.period) {
            self.review(x, class)?;
        }
        self.counts.add(class, 1.0);
        self.members.iter_mut().try_for_each(|(member, _)| member.learn_one(x, class))
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        majority_vote(
            self.members.iter().map(|(member, weight)| (member, *weight)),
            x,
            &self.counts,
            out,
        )
    }

    fn n_classes(&self) -> usize {
        self.counts.n_classes()
    }

    fn memory_bytes(&self) -> usize {
        let members = heap_bytes(&self.members)
            + self.members.iter().map(|member| heap_of(&member.0)).sum::<usize>();
        size_of::<Self>()
            + self.factory.heap_bytes()
            + self.counts.heap_bytes()
            + self.answer.heap_bytes()
            + members
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![Gauge::new("members", self.members.len() as f64)]
    }
}
