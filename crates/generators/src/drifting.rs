//! Drift from one concept to another.

use rand::RngExt;
use stream::{Error, Feature, Result, Rng, Schema, Settings, TaskKind};

use crate::Concept;

stream::settings! {
    /// When and how fast a [`Drifting`] stream changes.
    pub struct Transition {
        /// The row, counted from 0, at which the change starts.
        at: u64 = 5000;
        /// Rows over which the new concept's share rises evenly; 0 is abrupt.
        width: u64 = 0;
        /// Rows after which it changes back, and so on for ever; 0 changes once.
        every: u64 = 0;
    }
    check changes_do_not_overlap;
}

fn changes_do_not_overlap(transition: &Transition) -> Result<()> {
    if transition.every == 0 || transition.width <= transition.every {
        return Ok(());
    }
    Err(Error::setting("width", "at most `every`", transition.width))
}

impl Transition {
    /// The chance that a row comes from the second concept.
    fn share(&self, row: u64) -> f64 {
        let Some(since) = row.checked_sub(self.at) else { return 0.0 };
        let changes = since.checked_div(self.every).unwrap_or(0);
        let into_change = since - changes * self.every;
        let progress = ((into_change as f64 + 1.0) / (self.width as f64 + 1.0)).min(1.0);
        if changes.is_multiple_of(2) { progress } else { 1.0 - progress }
    }
}

/// One concept that gives way to another. Either may itself drift.
///
/// The two need not have the same columns. The second's numeric features take the first's numeric
/// columns in order, and its nominal ones the columns with the same categories; the rest get new
/// columns. A column that the current concept lacks is missing.
#[derive(Clone, Debug)]
pub struct Drifting<A, B> {
    first: A,
    second: B,
    transition: Transition,
    schema: Schema,
    first_width: usize,
    /// The column of each of the second concept's features.
    columns: Vec<usize>,
    second_row: Vec<f64>,
}

impl<A: Concept, B: Concept> Drifting<A, B> {
    /// Fails on a bad transition, and if one has classes and the other numbers.
    pub fn new(first: A, second: B, transition: Transition) -> Result<Self> {
        transition.validate()?;
        if first.task() != second.task() {
            let expected = format!("a stream whose label is {}", first.task().object());
            return Err(Error::setting("to", expected, second.task().object()));
        }
        let mut schema = first.schema();
        let other = second.schema();
        let first_width = schema.width();
        let second_row = vec![0.0; other.width()];
        let mut free: Vec<usize> = (0..first_width).collect();
        let mut columns = Vec::new();
        for feature in other.features {
            let alike =
                |own: &Feature| own.kind == feature.kind && own.categories == feature.categories;
            if let Some(position) = free.iter().position(|&column| alike(&schema.features[column]))
            {
                columns.push(free.remove(position));
            } else {
                columns.push(schema.width());
                schema.features.push(uniquely_named(feature, &schema));
            }
        }
        let classes = schema.classes.len().max(other.classes.len());
        let schema = schema.with_numbered_classes(classes);
        Ok(Self { first, second, transition, schema, first_width, columns, second_row })
    }

    /// Fills `x` from the concept whose turn it is, by `draw`, and gives that one's label.
    fn draw<L>(
        &mut self,
        (row, rng, x): (u64, &mut Rng, &mut [f64]),
        draw: impl Fn(&mut dyn Concept, &mut Rng, &mut [f64]) -> L,
    ) -> L {
        x.fill(f64::NAN);
        let share = self.transition.share(row);
        if share == 0.0 || !rng.random_bool(share) {
            return draw(&mut self.first, rng, &mut x[..self.first_width]);
        }
        let label = draw(&mut self.second, rng, &mut self.second_row);
        self.columns.iter().zip(&self.second_row).for_each(|(&column, &value)| x[column] = value);
        label
    }
}

fn uniquely_named(mut feature: Feature, schema: &Schema) -> Feature {
    while schema.features.iter().any(|other| other.name == feature.name) {
        feature.name.push('b');
    }
    feature
}

impl<A: Concept, B: Concept> Concept for Drifting<A, B> {
    fn schema(&self) -> Schema {
        self.schema.clone()
    }

    fn sample(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> usize {
        self.draw((row, rng, x), |concept, rng, x| concept.sample(row, rng, x))
    }

    fn task(&self) -> TaskKind {
        self.first.task()
    }

    fn sample_number(&mut self, row: u64, rng: &mut Rng, x: &mut [f64]) -> f64 {
        self.draw((row, rng, x), |concept, rng, x| concept.sample_number(row, rng, x))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_abrupt_gradual_or_recurring() {
        let shares = |t: Transition| (0..10).map(|row| t.share(row)).collect::<Vec<_>>();
        let at_two = || Transition::default().at(2);
        assert_eq!(shares(at_two()), [0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
        assert_eq!(shares(at_two().width(3)), [0.0, 0.0, 0.25, 0.5, 0.75, 1.0, 1.0, 1.0, 1.0, 1.0]);
        assert_eq!(
            shares(at_two().width(1).every(3)),
            [0.0, 0.0, 0.5, 1.0, 1.0, 0.5, 0.0, 0.0, 0.5, 1.0]
        );
    }
}
