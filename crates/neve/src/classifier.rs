//! The ensemble as a classifier that takes one row at a time.

use chunks::Chunker;
use prep::Varying;
use qiea::{Mixed, Optimiser};
use stream::{
    Batch, Build, Classifier, Context, Gauge, Moments, Prediction, Result, Rows, Settings,
    check_budget, check_class, check_complete, check_state, heap_bytes,
};
use workers::Workers;

use crate::NeveBlueprint;
use crate::ensemble::{Ensemble, Interlude};
use crate::genome::Layout;
use crate::member::Member;

/// Fewer rows than this allow no test.
const FEWEST_OBSERVED: usize = 3;

stream::stored! {
    /// A NEVE whose networks are evolved by an `N` and whose voting weights by a `V`. It answers with
    /// the majority until its first block is full.
    #[derive(Clone, Debug)]
    pub struct Neve<N: Optimiser = Mixed, V: Optimiser = Mixed> {
        chunker: Chunker,
        ensemble: Ensemble<N, V>,
        /// The features that it keeps room for, whether they have varied or not.
        #[serde(default)]
        expected_width: usize,
        budget: usize,
    }
}

impl<N: Optimiser, V: Optimiser> NeveBlueprint<N, V> {
    fn validate(&self) -> Result<()> {
        self.settings.validate().and(self.detector.validate())?;
        self.check_optimisers()
    }
}

impl<N: Optimiser + Clone, V: Optimiser + Clone> Build for NeveBlueprint<N, V> {
    type Model = Neve<N, V>;

    fn build(&self, context: &Context) -> Result<Neve<N, V>> {
        self.validate()?;
        let width = context.numeric_width()?;
        let expected_width = context.expected_width();
        context.left_after(self.bytes_for([width, expected_width], 2))?;
        let varying = Varying::new(width);
        let ensemble = Ensemble {
            parts: self.clone(),
            members: Vec::new(),
            layout: Layout::new(varying.positions().len(), self.settings.hidden, 0),
            varying,
            earlier: Batch::new(width),
            errors: Moments::default(),
            reference: Batch::new(width),
            interlude: Interlude::default(),
            rng: context.rng(),
            births: 0,
            drifts: 0,
            workers: Workers::new(context.threads()),
        };
        let chunker = if self.settings.early_start {
            Chunker::growing(width, self.settings.block, 8)
        } else {
            Chunker::new(width, self.settings.block)
        };
        Ok(Neve { chunker, ensemble, expected_width, budget: context.budget() })
    }
}

impl<N: Optimiser, V: Optimiser> Neve<N, V> {
    /// `x` has the features in use.
    fn vote(&self, x: &[f64], out: &mut Prediction) {
        let (Ensemble { parts, members, .. }, counts) =
            (&self.ensemble, self.chunker.counts().weights());
        out.with_scratch(|scratch, out| {
            let totals = out.begin(counts.len());
            for member in members.iter().filter(|member| member.weight > 0.0) {
                let ballot = parts.settings.ballot(member.scores(x, scratch));
                for ((total, share), &count) in totals.iter_mut().zip(ballot).zip(counts) {
                    *total += if count > 0.0 { member.weight * share } else { 0.0 };
                }
            }
        });
        out.normalise();
        if out.probabilities().is_empty() {
            out.set_proportional(counts);
        }
    }

    fn restore(&mut self) -> Result<()> {
        let width = self.chunker.width();
        let classes = self.n_classes();
        let Ensemble { parts, members, layout, varying, earlier, reference, interlude, .. } =
            &mut self.ensemble;
        parts.validate()?;
        self.chunker.check_waiting(|x| check_complete(x, width))?;
        let kept = || reference.iter().chain(earlier.iter());
        kept().try_for_each(|(x, _)| check_complete(x, width))?;
        let used = varying.positions().len();
        let fits = *layout == Layout::new(used, parts.settings.hidden, layout.classes.min(classes))
            && [varying.full_width(), reference.rows().width(), earlier.rows().width()]
                == [width; 3]
            && self.expected_width <= width
            && kept().all(|(_, class)| class < layout.classes)
            && interlude.shift.as_ref().is_none_or(|shift| shift.width() == used);
        check_state(fits, "an ensemble's statistics do not fit its rows")?;
        members.iter_mut().try_for_each(|member| member.restore(*layout, parts.settings.curve()))
    }
}

impl<N: Optimiser, V: Optimiser> Classifier for Neve<N, V> {
    fn check_row(&self, x: &[f64], class: usize) -> Result<()> {
        check_complete(x, self.chunker.width())?;
        if class >= self.n_classes() {
            check_class(class)?;
            let used = self.ensemble.layout.inputs.max(self.expected_width);
            check_budget(self.ensemble.parts.bytes_for([x.len(), used], class + 1), self.budget)?;
        }
        Ok(())
    }

    fn learn_one(&mut self, x: &[f64], class: usize) -> Result<()> {
        self.check_row(x, class)?;
        self.chunker.push(x, class, |block| self.ensemble.learn(block, self.budget))
    }

    fn predict_into(&self, x: &[f64], out: &mut Prediction) -> Result<()> {
        check_complete(x, self.chunker.width())?;
        out.with_scratch(|used, out| {
            used.extend(self.ensemble.varying.select(x));
            let Some(shift) = &self.ensemble.interlude.shift else {
                self.vote(used, out);
                return Ok(());
            };
            out.with_scratch(|moved, out| shift.undo(used, moved).map(|()| self.vote(moved, out)))
        })
    }

    fn set_threads(&mut self, threads: usize) {
        self.ensemble.workers = Workers::new(threads);
    }

    fn observed_block(&self) -> Option<usize> {
        let settings = &self.ensemble.parts.settings;
        settings.variant.is_proactive().then_some(settings.block)
    }

    fn observe(&mut self, rows: Rows<'_>) -> Result<()> {
        rows.iter().try_for_each(|x| check_complete(x, self.chunker.width()))?;
        if self.observed_block().is_none() || rows.len() < FEWEST_OBSERVED {
            return Ok(());
        }
        self.ensemble.anticipate(rows)
    }

    fn n_classes(&self) -> usize {
        self.chunker.counts().n_classes()
    }

    fn memory_bytes(&self) -> usize {
        let Ensemble { members, varying, earlier, reference, interlude, .. } = &self.ensemble;
        let networks = heap_bytes(members) + members.iter().map(Member::heap_bytes).sum::<usize>();
        let detection =
            reference.heap_bytes() + interlude.shift.as_ref().map_or(0, drift::Shift::heap_bytes);
        let rows = self.chunker.heap_bytes() + earlier.heap_bytes();
        size_of::<Self>() + rows + varying.heap_bytes() + networks + detection
    }

    fn gauges(&self) -> Vec<Gauge> {
        let Ensemble { members, births, drifts, .. } = &self.ensemble;
        let nodes: usize = members.iter().map(|member| member.network.size()[1]).sum();
        let counts = [
            ("members", members.len() as u64),
            ("nodes", nodes as u64),
            ("trained", *births),
            ("drifts", *drifts),
            ("features_in_use", self.ensemble.layout.inputs as u64),
        ];
        counts.map(|(name, count)| Gauge::new(name, count as f64)).into()
    }
}
