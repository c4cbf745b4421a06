//! The ways in which a suite makes several streams, and running a model across them.

use anyhow::Result;
use driftlearn::eval::{MultiStreamEvaluator, Summary, gaussian_split};
use driftlearn::sources::StreamBatches;
use driftlearn::stream::{Batch, Moments, Table};
use driftlearn::{Build, Context, ModelSpec, Schema};

use super::harness::{generate, mean};

/// Sources and a target, batch by batch.
pub struct Streams {
    schema: Schema,
    batches: Vec<StreamBatches>,
}

impl Streams {
    /// From whole streams, the target last, `rows` of each at a time.
    fn cut(schema: &Schema, streams: &[Batch<Option<usize>>], rows: usize) -> Self {
        let (target, sources) = streams.split_last().expect("there is a target");
        let batch = |first: usize| {
            let part = |stream: &Batch<Option<usize>>| {
                stream.select(first.min(stream.len())..stream.len().min(first + rows))
            };
            StreamBatches::new(
                sources.iter().map(|source| part(source).labelled()).collect(),
                part(target),
            )
        };
        Self {
            schema: schema.clone(),
            batches: (0..target.len()).step_by(rows).map(batch).collect(),
        }
    }

    /// A scenario's target, with its three sources repeated as often as needed.
    pub fn scenario(kind: &str, sources: usize, rows: usize, seed: u64) -> Result<Self> {
        let numbers = (0..sources).map(|source| source % 3 + 1).chain([4]);
        let stream = |(number, index)| {
            generate(&format!("scenario:kind={kind},stream={number}"), rows, 1000 * seed + index)
        };
        let tables = numbers.zip(0..).map(stream).collect::<Result<Vec<_>>>()?;
        let schema = tables[0].schema.clone();
        Ok(Self::cut(
            &schema,
            &tables.into_iter().map(|table| table.batch).collect::<Vec<_>>(),
            500,
        ))
    }

    /// The paper's protocol: each batch, in time order, is split by density.
    pub fn split(table: &Table, sources: usize, rows: usize) -> Result<Self> {
        let size = rows * (sources + 1);
        let shape = table.schema.shape();
        let mut orders = vec![Vec::new(); sources + 1];
        for first in (0..table.batch.len() / size).map(|batch| batch * size) {
            let parts =
                gaussian_split(table.batch.rows().slice(first..first + size), &shape, sources)?;
            orders
                .iter_mut()
                .zip(parts)
                .for_each(|(order, part)| order.extend(part.into_iter().map(|row| first + row)));
        }
        Ok(Self::cut(
            &table.schema,
            &orders.into_iter().map(|order| table.batch.select(order)).collect::<Vec<_>>(),
            rows,
        ))
    }

    /// What the authors' program does: the whole file is ranked once, which looks ahead and destroys
    /// the order in time. The outer quarter is the target; the rest is ranked again and cut in three.
    pub fn ranked_once(table: &Table) -> Self {
        let ranked = |batch: &Batch<Option<usize>>| {
            let columns: Vec<Moments> = (0..batch.rows().width())
                .map(|feature| batch.iter().map(|(x, _)| x[feature]).collect())
                .collect();
            let term = |(value, column): (&f64, &Moments)| {
                if column.varies() {
                    ((value - column.mean()) / column.deviation()).powi(4)
                } else {
                    0.0
                }
            };
            let distances: Vec<f64> =
                batch.iter().map(|(x, _)| x.iter().zip(&columns).map(term).sum()).collect();
            let mut order: Vec<usize> = (0..batch.len()).collect();
            order.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
            batch.select(order)
        };
        let all = ranked(&table.batch);
        let quarter = table.batch.len() / 4;
        let inner = ranked(&all.select(0..3 * quarter));
        let mut streams: Vec<_> =
            (0..3).map(|part| inner.select(part * quarter..(part + 1) * quarter)).collect();
        streams.push(all.select(3 * quarter..all.len()));
        Self::cut(&table.schema, &streams, 500)
    }

    pub fn run(&self, spec: &str, seed: u64) -> Result<Summary> {
        self.run_with(spec, seed, |_, _| {})
    }

    /// The mean of the batches' accuracies, in which a short last batch counts as much as any.
    pub fn accuracy_by_batch(&self, spec: &str, seed: u64) -> Result<f64> {
        let mut batches = vec![Moments::default(); self.batches.len()];
        self.run_with(spec, seed, |batch, is_right| batches[batch].add(is_right.into()))?;
        Ok(mean(&batches, |batch| (batch.weight() > 0.0).then(|| batch.mean())))
    }

    /// `score` gets the batch of each scored row, and whether its answer was right.
    fn run_with(
        &self,
        spec: &str,
        seed: u64,
        mut score: impl FnMut(usize, bool),
    ) -> Result<Summary> {
        let mut model =
            spec.parse::<ModelSpec>()?.build(&Context::new(&self.schema).with_seed(seed))?;
        let mut evaluator = MultiStreamEvaluator::default();
        for (number, batch) in self.batches.iter().enumerate() {
            evaluator.step(&mut model, &batch.sources, &batch.target, |answer| {
                if let Some(outcome) = answer.outcome {
                    score(number, outcome.is_right());
                }
            })?;
        }
        Ok(evaluator.summary(&model))
    }
}
