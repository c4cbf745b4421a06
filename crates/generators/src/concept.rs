//! A way to draw rows, and the stream that it makes.

use stream::{Result, Rng, Row, Schema, Source, TaskKind};

/// A distribution of labelled rows, which may depend on time.
pub trait Concept: Send {
    /// Its columns, and its classes, which are named `0`, `1`, ...
    fn schema(&self) -> Schema;

    /// Fills `x` with the stream's row number `row`, counted from 0, and gives its class. It may
    /// panic unless `x` is as wide as the schema.
    fn sample(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> usize;

    /// Whether its labels are classes or numbers.
    fn task(&self) -> TaskKind {
        TaskKind::Classify
    }

    /// [`sample`](Self::sample) for a concept whose labels are numbers.
    fn sample_number(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> f64 {
        self.sample(row, rng, x) as f64
    }
}

impl<C: Concept + ?Sized> Concept for Box<C> {
    fn schema(&self) -> Schema {
        (**self).schema()
    }

    fn sample(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> usize {
        (**self).sample(row, rng, x)
    }

    fn task(&self) -> TaskKind {
        (**self).task()
    }

    fn sample_number(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> f64 {
        (**self).sample_number(row, rng, x)
    }
}

/// An endless stream of a concept's rows. The same seed gives the same rows.
#[derive(Clone, Debug)]
pub struct Generator<C> {
    concept: C,
    schema: Schema,
    rng: Rng,
    row: u64,
    x: Vec<f64>,
}

impl<C: Concept> Generator<C> {
    /// The stream of `concept` for this seed.
    pub fn new(concept: C, seed: u64) -> Self {
        // A model is often given the same seed, and must not draw the numbers that made its rows.
        let schema = concept.schema();
        let rng = Rng::new(seed, u64::MAX);
        Self { x: vec![0.0; schema.width()], concept, schema, rng, row: 0 }
    }
}

impl<C: Concept> Source for Generator<C> {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        let row = self.row;
        self.row += 1;
        if self.concept.task() == TaskKind::Regress {
            let number = self.concept.sample_number(row, &mut self.rng, &mut self.x);
            return Ok(Some(Row::with_number(&self.x, number)));
        }
        let class = self.concept.sample(row, &mut self.rng, &mut self.x);
        Ok(Some(Row::new(&self.x, Some(class))))
    }
}
