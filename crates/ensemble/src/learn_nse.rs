//! Learn++.NSE and Learn++.CDS.

use chunks::Chunker;
use rand::Rng as _;
use serde::{Deserialize, Serialize};
use stream::settings::{NON_NEGATIVE, POSITIVE};
use stream::{
    Batch, Build, ClassCounts, Classifier, Context, Gauge, Prediction, Result, Rng, Settings,
    check_state, draw_distinct, heap_bytes,
};
use workers::Workers;

use crate::member_factory::{MemberFactory, check_members, heap_of, majority_vote};
use crate::neighbours::oversample;

/// A member's errors that are kept. By then the weights over time have long levelled off.
const ERRORS_KEPT: usize = 100;
/// No member's odds of error count as less, so that its weight stays finite.
const LEAST_ODDS: f64 = 1e-6;
const SMOTE_NEIGHBOURS: usize = 5;

stream::settings! {
    /// Settings for [`LearnNse`].
    pub struct LearnNseSettings {
        /// Rows learned at a time; the model reacts no faster than this.
        chunk: usize = 500, in 1..=100_000_000;
        /// Most members; beyond it the one with the highest error on the last chunk goes.
        members: usize = 15, in 1..=100_000;
        /// Times that a new member goes through its chunk, in a random order.
        passes: usize = 1, in 1..=10_000;
        /// Slope of the sigmoid by which a member's later errors count more.
        slope: f64 = 0.5, in POSITIVE;
        /// Age in chunks at which that sigmoid is half-way.
        halfway: f64 = 10.0, in 0.0..=50.0;
        /// Most synthetic rows for each real one, by which rare classes are filled up; above 0 is Learn++.CDS.
        smote: f64 = 0.0, in NON_NEGATIVE;
    }
    preset "learn-cds" => Self::default().smote(3.0);
}

impl LearnNseSettings {
    /// Adds the members' settings.
    pub fn with_parts<B: Build>(self, base: B) -> LearnNseBlueprint<B> {
        LearnNseBlueprint { settings: self, base }
    }

    /// The weight of a member of this age, from its latest odds of error.
    fn weight(&self, odds: &[f64], age: u64) -> f64 {
        let ages = (age + 1 - odds.len() as u64..)
            .map(|age| kernels::sigmoid(self.slope * (age as f64 - self.halfway)));
        let (sum, total) = odds
            .iter()
            .zip(ages)
            .fold((0.0, 0.0), |(sum, total), (odds, share)| (sum + share * odds, total + share));
        -kernels::ln((sum / total).clamp(LEAST_ODDS, 1.0))
    }
}

/// All that a [`LearnNse`] is built from; see [`LearnNseSettings::with_parts`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LearnNseBlueprint<B> {
    settings: LearnNseSettings,
    base: B,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Member<M> {
    model: M,
    /// Its error over its accuracy on the latest chunks, oldest first.
    odds: Vec<f64>,
    /// Chunks since the one that it learned.
    age: u64,
    weight: f64,
    /// Its answers for the chunk being learned.
    #[serde(skip)]
    guesses: Vec<Option<usize>>,
}

impl<M: Classifier> Member<M> {
    fn guess(&mut self, chunk: &Batch) -> Result<()> {
        let mut answer = Prediction::new();
        self.guesses = Vec::with_capacity(chunk.len());
        chunk.rows().iter().try_for_each(|x| {
            self.model.predict_into(x, &mut answer).map(|()| self.guesses.push(answer.class()))
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Committee<B, M> {
    settings: LearnNseSettings,
    #[serde(rename = "nursery")]
    factory: MemberFactory<B>,
    members: Vec<Member<M>>,
    rng: Rng,
    #[serde(skip)]
    workers: Workers,
}

stream::stored! {
    /// The ensemble of Elwell and Polikar (2011), and with `smote` that of Ditzler and Polikar (2013).
    ///
    /// Each chunk trains one member, which then never learns again. All are weighed by their recent
    /// errors, most of all on the rows that the ensemble got wrong. It answers with the majority until
    /// its first chunk is full.
    #[derive(Clone, Debug)]
    pub struct LearnNse<B: Build> {
        chunker: Chunker,
        #[serde(bound(
            serialize = "B: Serialize, B::Model: Serialize",
            deserialize = "B: Deserialize<'de>, B::Model: Deserialize<'de>"
        ))]
        committee: Committee<B, B::Model>,
    }
}

impl<B: Build + Clone + Send + Sync> Build for LearnNseBlueprint<B> {
    type Model = LearnNse<B>;

    fn build(&self, context: &Context) -> Result<LearnNse<B>> {
        let (LearnNseSettings { chunk, members, .. }, width) =
            (self.settings.clone(), context.shape().width());
        self.settings.validate()?;
        let own = Batch::<usize>::bytes_for(width + 2, 3 * chunk)
            .saturating_add(size_of::<LearnNse<B>>());
        let overhead =
            4 * size_of::<Member<B::Model>>() + 2 * (ERRORS_KEPT + chunk) * size_of::<f64>();
        let committee = Committee {
            settings: self.settings.clone(),
            factory: MemberFactory::new(self.base.clone(), context, members + 1, [own, overhead])?,
            members: Vec::new(),
            rng: context.rng(),
            workers: Workers::new(context.threads()),
        };
        Ok(LearnNse { chunker: Chunker::new(width, chunk), committee })
    }
}

impl<B: Build> Committee<B, B::Model> {
    fn learn(&mut self, chunk: &Batch) -> Result<()> {
        self.workers.try_for_each(&mut self.members, |member| member.guess(chunk))?;
        let importance = self.importance(chunk.labels());
        let mut newcomer = Member {
            model: self.train(chunk)?,
            odds: Vec::new(),
            age: 0,
            weight: 0.0,
            guesses: Vec::new(),
        };
        newcomer.guess(chunk)?;
        self.members.iter_mut().for_each(|member| member.age = member.age.saturating_add(1));
        self.members.push(newcomer);
        for member in &mut self.members {
            let answers = std::mem::take(&mut member.guesses)
                .into_iter()
                .zip(chunk.labels())
                .zip(&importance);
            let wrong = answers.filter(|((guess, class), _)| *guess != Some(**class));
            let error = wrong.map(|(_, importance)| importance).sum::<f64>().min(0.5);
            member.odds.drain(..member.odds.len().saturating_sub(ERRORS_KEPT - 1));
            member.odds.push(error / (1.0 - error));
            member.weight = self.settings.weight(&member.odds, member.age);
        }
        if self.members.len() > self.settings.members {
            let latest = self.members[..self.settings.members]
                .iter()
                .flat_map(|member| member.odds.last().copied());
            self.members.remove(stream::likeliest(&Vec::from_iter(latest)).unwrap_or(0));
        }
        Ok(())
    }

    /// Each row's share of an error. Those that the ensemble got right count only as much as its error rate.
    fn importance(&self, labels: &[usize]) -> Vec<f64> {
        let mut votes = Vec::new();
        let right = Vec::from_iter(labels.iter().enumerate().map(|(row, &class)| {
            votes.clear();
            for (guess, weight) in self
                .members
                .iter()
                .filter_map(|member| member.guesses[row].zip(Some(member.weight)))
            {
                votes.resize(votes.len().max(guess + 1), 0.0);
                votes[guess] += weight;
            }
            stream::likeliest(&votes) == Some(class)
        }));
        let wrong = right.iter().filter(|right| !**right).count() as f64;
        let error = (wrong / labels.len() as f64).max(LEAST_ODDS);
        let total = wrong + error * (labels.len() as f64 - wrong);
        right.into_iter().map(|right| if right { error } else { 1.0 } / total).collect()
    }

    fn train(&mut self, chunk: &Batch) -> Result<B::Model> {
        let mut rows = chunk.clone();
        let mut counts = ClassCounts::default();
        chunk.labels().iter().for_each(|&class| counts.add(class, 1.0));
        let most = counts.weights().iter().copied().fold(0.0, f64::max);
        for (class, &count) in counts.weights().iter().enumerate() {
            let wanted = (most - count).min(self.settings.smote * count) as usize;
            if wanted > 0 {
                let own =
                    chunk.select((0..chunk.len()).filter(|&row| chunk.labels()[row] == class));
                oversample(
                    self.factory.shape(),
                    &own,
                    [wanted, SMOTE_NEIGHBOURS],
                    &mut self.rng,
                    &mut rows,
                )?;
            }
        }
        let mut model = self.factory.spawn(self.rng.next_u64())?;
        for _ in 0..self.settings.passes {
            let mut order = draw_distinct(&mut self.rng, rows.len(), rows.len()).into_iter();
            order.try_for_each(|row| model.learn_one(rows.rows().row(row), rows.labels()[row]))?;
        }
        Ok(model)
    }
}

impl<B: Build> LearnNse<B> {
    fn restore(&mut self) -> Result<()> {
        let Committee { settings, factory, members, .. } = &self.committee;
        settings.validate()?;
        self.chunker.check_waiting(|x| factory.shape().check(x))?;
        let sound = |member: &Member<B::Model>| {
            (0.0..=100.0).contains(&member.weight)
                && (member.odds.len() as u64..u64::MAX / 2).contains(&member.age.saturating_add(1))
                && member.odds.iter().all(|odds| (0.0..=1.0).contains(odds))
        };
        check_state(
            members.iter().all(sound) && self.chunker.width() == factory.shape().width(),
            "a member's errors are impossible",
        )?;
        check_members(members.iter().map(|member| &member.model), self.chunker.counts())
    }
}

impl<B: Build + Send + Sync> Classifier for LearnNse<B> {
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        self.committee.factory.check_row(x, class, self.chunker.counts())
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.check_row(x, class)?;
        self.chunker.push(x, class, |chunk| self.committee.learn(chunk))
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        let Committee { factory, members, .. } = &self.committee;
        factory.shape().check(x)?;
        // The newest member decides if all are worthless.
        let weight = |member: &Member<B::Model>| {
            member.weight + if member.age == 0 { LEAST_ODDS } else { 0.0 }
        };
        let voters = members
            .iter()
            .map(|member| (&member.model, weight(member)))
            .filter(|voter| voter.1 > 0.0);
        majority_vote(voters, x, self.chunker.counts(), out)
    }

    fn set_threads(&mut self, threads: usize) {
        self.committee.workers = Workers::new(threads);
    }

    fn n_classes(&self) -> usize {
        self.chunker.counts().n_classes()
    }

    fn memory_bytes(&self) -> usize {
        let Committee { factory, members, .. } = &self.committee;
        let each = members.iter().map(|member| heap_of(&member.model) + heap_bytes(&member.odds));
        size_of::<Self>()
            + self.chunker.heap_bytes()
            + factory.heap_bytes()
            + heap_bytes(members)
            + each.sum::<usize>()
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![Gauge::new("members", self.committee.members.len() as f64)]
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn later_errors_count_more_in_a_members_weight() {
        let settings = LearnNseSettings::default().slope(1.0).halfway(1.0);
        assert_abs_diff_eq!(settings.weight(&[0.25], 0), 4_f64.ln(), epsilon = 1e-12);
        // The sigmoid is 0.268941 and 0.5 at ages 0 and 1.
        assert_abs_diff_eq!(
            settings.weight(&[0.25, 1.0], 1),
            -(0.567235_f64 / 0.768941).ln(),
            epsilon = 1e-6
        );
        assert_eq!(
            (settings.weight(&[1.0; 3], 9), settings.weight(&[0.0], 0).is_finite()),
            (0.0, true)
        );
    }
}
