//! Revising the terms and the rules on the window.

use drift::ChunkDetector;
use fuzzy::{Clusterer, Fit, Partition, Peaks, Rule, RuleBase, Sample};
use stream::{Batch, FeatureKind, Result};

use crate::ThrFuzzySettings;
use crate::candidates::Cells;
use crate::learner::Learner;
use crate::thinning::thin;

impl<D: ChunkDetector, C: Clusterer> Learner<D, C> {
    /// `chunk` is the end of the window.
    pub(crate) fn revise(&mut self, chunk: &Batch) -> Result<()> {
        let ThrFuzzySettings { connective, aggregate, .. } = self.parts.settings;
        let partitions = self.fit_partitions(chunk)?;
        let sample = Sample::new(&self.window, &partitions, connective)?;
        self.fallback = sample.shares().collect();
        let mut old = self.base.rules().to_vec();
        for (feature, term) in old.iter_mut().flat_map(|rule| &mut rule.conditions) {
            *term = partitions[*feature].carry_over(&self.base.partitions()[*feature], *term);
        }
        let rules = if self.parts.settings.is_fitted() {
            self.fit_together(sample, old, &Cells::of(self.window.rows(), &partitions))?
        } else {
            self.weigh_singly(sample, &old, (chunk, &Cells::of(chunk.rows(), &partitions)))?
        };
        self.base = RuleBase::new(partitions, rules, connective, aggregate)?;
        Ok(())
    }

    fn fit_partitions(&self, chunk: &Batch) -> Result<Vec<Partition>> {
        let ThrFuzzySettings { terms, peaks, chunk: size, .. } = self.parts.settings;
        let fit = |(feature, kind): (usize, &FeatureKind)| {
            let values = self.window.rows().column(feature);
            match peaks {
                _ if kind.is_nominal() => Ok(Partition::categories()),
                Peaks::Borders => {
                    // Terms that were made from the first few rows have no claim to stay.
                    let older = self
                        .base
                        .partitions()
                        .get(feature)
                        .filter(|_| chunk.len() >= size.min(100));
                    let labelled = values.zip(self.window.labels().iter().copied());
                    Partition::fit_to_classes(labelled, terms, older)
                }
                _ => Partition::fit(&mut Vec::from_iter(values), terms, peaks),
            }
        };
        self.shape.kinds().iter().enumerate().map(fit).collect()
    }

    fn candidates(&mut self, cells: &Cells, rows: &mut [usize], class: usize) -> Result<Vec<Rule>> {
        let ThrFuzzySettings { rules, terms, .. } = self.parts.settings;
        cells.candidates((rows, class), [rules, terms], &self.parts.clusterer, &mut self.rng)
    }

    /// Each class's latest rows propose rules, however far back they lie, so a rare class has some too.
    fn fit_together(&mut self, sample: Sample, old: Vec<Rule>, cells: &Cells) -> Result<Vec<Rule>> {
        let ThrFuzzySettings { chunk, rules, conditions, .. } = self.parts.settings;
        let mut fit = Fit::new(sample, old);
        let classes = fit.classes();
        for &class in &classes {
            let labels = self.window.labels();
            let latest = (0..labels.len()).rev().filter(|&row| labels[row] == class);
            let mut rows = Vec::from_iter(latest.take(chunk.div_ceil(2)));
            fit.revise(class, self.candidates(cells, &mut rows, class)?, [rules, conditions]);
        }
        Ok(fit.into_rules(classes.len() < self.met.iter().filter(|&&met| met).count()))
    }

    /// The paper's way: old rules and new are weighed each by itself, and then thinned.
    fn weigh_singly(
        &mut self,
        mut sample: Sample,
        old: &[Rule],
        (chunk, cells): (&Batch, &Cells),
    ) -> Result<Vec<Rule>> {
        let ThrFuzzySettings { rules: most, conditions, weight, holo, .. } = self.parts.settings;
        let mut rules = Vec::new();
        let mut pool = Vec::<(Rule, f64)>::new();
        for class in 0..self.fallback.len() {
            if self.fallback[class] == 0.0 {
                continue;
            }
            let mut rows =
                Vec::from_iter((0..chunk.len()).filter(|&row| chunk.labels()[row] == class));
            let mut new = self.candidates(cells, &mut rows, class)?;
            if conditions > 0 {
                new.iter_mut().for_each(|rule| sample.shorten(rule, conditions));
            }
            for mut rule in old.iter().filter(|rule| rule.class == class).cloned().chain(new) {
                let is_new = pool.iter().all(|(other, _)| other.conditions != rule.conditions);
                if is_new && !rule.conditions.is_empty() {
                    pool.extend(sample.weigh(&mut rule, weight).map(|merit| (rule, merit)));
                }
            }
            thin(&mut pool, most, holo);
            rules.extend(pool.drain(..).map(|(rule, _)| rule));
        }
        Ok(rules)
    }
}
