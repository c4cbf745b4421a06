//! What only a session that classifies can do.

use columns::{Fault, Layout, Record};
use eval::{Answer, MultiStreamEvaluator};
use stream::{Batch, Build, Classifier, Explanation, Learner, MultiSourceClassifier, Task};

use crate::error::Result;
use crate::intake::{Intake, Records, Sink};
use crate::state::{Session, Spec};

impl<B: Spec> Session<B> {
    /// Adds a class for each name, for [`Cell::Class`](columns::Cell::Class). Fails, and changes nothing,
    /// on a name that cannot be one, or if the budget does not hold so many.
    pub fn add_classes(&mut self, names: &[String]) -> stream::Result<()> {
        if self.flagger().is_some() {
            let classes = self.schema().classes.len() + names.len();
            self.check_positive_among(classes).map_err(|notice| notice.fault(Fault::Options))?;
        }
        let x = vec![0.0; self.layout.schema().width()];
        let fits = |classes: usize| {
            self.model.check_example(&x, B::Task::target(classes.saturating_sub(1) as f64))
        };
        self.layout.add_classes(names, fits)?;
        self.update_positive();
        Ok(())
    }

    /// Forgets the classes after the first `count`, which no row may have had.
    pub fn truncate_classes(&mut self, count: usize) {
        self.layout.truncate_classes(count);
        self.update_positive();
    }
}

impl<B: Build + Sync> Session<B> {
    /// The part of [`explain`](Self::explain) that bears on one record. Fails on a bad one.
    pub fn explain_record<R: Record>(
        &self,
        intake: &mut Intake,
        record: &R,
    ) -> Result<Option<Explanation>> {
        self.layout.encode_features(&mut intake.binding, (record, &[]), &mut intake.row)?;
        let mut scratch = Vec::new();
        let x = self.model.features.of(intake.row.features().x, &mut scratch);
        Ok(self.model().explain_row(&self.model_schema(), x)?)
    }
}

/// For a model that learns from labelled streams to predict an unlabelled one.
impl<B: Build<Model: MultiSourceClassifier> + Sync> Session<B> {
    /// Encodes the next records of one stream, for [`step_streams`](Self::step_streams). Fails on a bad one.
    pub fn encode_stream<R: Record>(
        &mut self,
        intake: &mut Intake,
        records: Records<'_, R>,
        sink: &mut impl Sink,
    ) -> Result<Batch<Option<usize>>> {
        let mut batch = Batch::new(0);
        for record in records.iter() {
            self.layout.encode(&mut intake.binding, record, &mut intake.row)?;
            self.observe(intake, record.0, sink)?;
            intake.binding.take_warnings().for_each(|warning| sink.warn(warning));
            let x = intake.row.features().x;
            batch.widen(x.len());
            batch.push(x, intake.row.target().map(|class| class as usize))?;
        }
        Ok(batch)
    }

    /// Takes a later state of its layout, by which streams were read elsewhere at a fixed width.
    #[doc(hidden)]
    pub fn follow_layout(&mut self, layout: &Layout) {
        self.layout.clone_from(layout);
        self.layout.serve(self.budget(), self.model.takes_tokens());
        self.update_positive();
    }

    /// Lists the streams that it has just learned as one input, so that they can be taken back.
    #[doc(hidden)]
    pub fn list_streams(&mut self, name: String, rows: u64, is_first: bool) {
        let listed = self.ledger.add(is_first);
        listed.name = name;
        listed.time = crate::ledger::now();
        listed.rows = rows;
        listed.is_finished = true;
        self.progress.is_listed = true;
    }

    /// Takes the next batch of each stream, and fails, as [`MultiStreamEvaluator::step`] does. The first
    /// batches settle the model's features.
    pub fn step_streams(
        &mut self,
        evaluator: &mut MultiStreamEvaluator,
        (sources, target): (&[Batch<Option<usize>>], &Batch<Option<usize>>),
        report: impl FnMut(Answer<'_>),
    ) -> stream::Result<()> {
        let select = |batch: &Batch<Option<usize>>| {
            let features = &self.model.features;
            let mut selected = Batch::new(features.width());
            let mut scratch = Vec::new();
            for (x, class) in batch.iter() {
                selected.push(features.of_early_row(x, &mut scratch), class)?;
            }
            Ok(selected)
        };
        let labelled = sources.iter().map(|source| Ok(select(source)?.labelled()));
        let sources = labelled.collect::<stream::Result<Vec<_>>>()?;
        let target: stream::Result<_> = select(target);
        evaluator.set_positive(self.named_positive());
        evaluator.step(self.model.established_learner(), &sources, &target?, report)
    }
}
