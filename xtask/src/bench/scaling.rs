//! How each learner's time a row grows with the rows, the features and the classes.

use anyhow::Result;
use driftlearn::ModelSpec;
use driftlearn::eval::Protocol;

use super::cells::{fixed, line};
use super::harness::{Bench, generate, run};

/// Rows, features and classes.
const SIZES: [[usize; 3]; 4] = [[5000, 8, 2], [50_000, 8, 2], [5000, 80, 2], [5000, 8, 20]];

/// Each learner's time at ten times the rows, the features and the classes
#[derive(clap::Args)]
pub struct Scaling {}

impl Scaling {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        let mut tables = Vec::new();
        for [rows, features, classes] in SIZES {
            let stream = format!("rbf:features={features},classes={classes},speed=0.0001");
            tables.push(generate(&stream, rows, 1)?);
        }
        let mut rows = Vec::new();
        for name in ModelSpec::learners().into_iter().map(|learner| learner.name) {
            let mut costs = Vec::new();
            for table in &tables {
                let summary = run(name, table, &Protocol::default(), 1)?.summary;
                costs.push(1e6 * summary.model_time.as_secs_f64() / summary.rows as f64);
            }
            let growth = costs[1..].iter().map(|cost| fixed(cost / costs[0], 1));
            rows.push(line(&format!("`{name}`"), [fixed(costs[0], 3)].into_iter().chain(growth)));
        }
        bench.say(
            "The model's time for a row of a drifting `rbf` stream of 5,000 rows, 8 features and 2 classes, \
             and the factor by which that time changes with ten times as many of each.",
        )?;
        Ok(bench.show("Scaling", &["model", "µs a row", "rows", "features", "classes"], rows)?)
    }
}
