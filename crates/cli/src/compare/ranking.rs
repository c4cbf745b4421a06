//! A finished comparison on one file, for people and for programs.

use driftlearn::columns::Layout;
use driftlearn::eval::{ScoredTask, Standing, Standings, Summary};
use driftlearn::report::{Block, Table, views};
use driftlearn::stream::TaskKind;
use indicatif::HumanCount;
use serde_json::{Value, json};

use super::{Verdict, stacked};
use crate::summary;

/// The columns of the table of seeds, by their names in JSON, where a slash leads into an object. The
/// others than the baselines differ from seed to seed.
fn figures(task: TaskKind) -> &'static [&'static str] {
    match task {
        TaskKind::Classify => &[
            "accuracy",
            "kappa",
            "kappa_t",
            "kappa_m",
            "balanced_accuracy",
            "g_mean",
            "macro_f1",
            "log_loss",
            "calibration_error",
            "model_seconds",
            "memory_bytes",
            "baselines/no_change",
            "baselines/majority",
            "auc",
            "average_precision",
            "mean_probability",
        ],
        TaskKind::Regress => &[
            "mae",
            "rmse",
            "r2",
            "bias",
            "coverage",
            "interval_width",
            "model_seconds",
            "memory_bytes",
            "baselines/last",
            "baselines/mean",
        ],
    }
}

pub struct Ranking<T: ScoredTask> {
    pub input: String,
    /// The winner's.
    pub rules: Vec<Block>,
    pub standings: Standings<T>,
    /// In the order given.
    pub names: Vec<String>,
    /// How each read the columns.
    pub layouts: Vec<Layout>,
    pub seed: u64,
    pub skipped: u64,
}

impl<T: ScoredTask> Ranking<T> {
    /// Each model's place from 0, in the order given.
    pub fn as_given(&self) -> Vec<(usize, &Standing<T>)> {
        let mut places = Vec::from_iter(self.standings.places.iter().enumerate());
        places.sort_by_key(|(_, standing)| standing.model);
        places
    }

    fn runs<'a>(
        &'a self,
        standing: &'a Standing<T>,
    ) -> impl Iterator<Item = (u64, &'a Summary<T>)> {
        (0..).map(|offset| self.seed.wrapping_add(offset)).zip(&standing.runs)
    }

    fn run_json(&self, standing: &Standing<T>, run: &Summary<T>) -> Value {
        summary::json(&self.names[standing.model], &self.layouts[standing.model], run)
    }

    fn facts(&self) -> Vec<(String, String)> {
        let standing = &self.standings.places[0];
        let mut facts = summary::reading(&self.layouts[standing.model], &standing.runs[0]);
        facts.extend(
            (standing.runs.len() > 1).then(|| ("seeds".into(), standing.runs.len().to_string())),
        );
        facts.extend(
            (self.skipped > 0)
                .then(|| ("bad rows skipped".into(), HumanCount(self.skipped).to_string())),
        );
        facts
    }
}

impl<T: ScoredTask> Verdict for Ranking<T> {
    fn subject(&self) -> String {
        self.input.clone()
    }

    fn text(&self) -> String {
        let (table, note) = views::ranking(&self.standings, &self.names);
        format!("{}\n{}\n\n{note}\n", summary::lines(&self.facts()), table.to_markdown())
    }

    /// A model's figures are the means over its seeds; its classes and gauges are the first seed's.
    fn json(&self) -> Value {
        let result = |(place, standing): (usize, &Standing<T>)| {
            let runs = Vec::from_iter(
                self.runs(standing).map(|(seed, run)| (seed, self.run_json(standing, run))),
            );
            let mut result = runs[0].1.clone();
            let keys = || figures(T::KIND).iter().copied().filter(|key| !key.contains('/'));
            for key in keys().filter(|_| runs.len() > 1) {
                let values = Vec::from_iter(runs.iter().filter_map(|run| run.1[key].as_f64()));
                let mean = values.iter().sum::<f64>() / values.len() as f64;
                result[key] = if result[key].is_u64() { json!(mean as u64) } else { json!(mean) };
            }
            let own = |(seed, run): &(u64, Value)| {
                let figures = keys().map(|key| (key, run[key].clone()));
                Value::from_iter([("seed", json!(seed))].into_iter().chain(figures))
            };
            (result["rank"], result["seeds"]) = (json!(place + 1), runs.iter().map(own).collect());
            result
        };
        let name = |place: usize| &self.names[self.standings.places[place].model];
        let differences = self.standings.differences.iter().map(|pair| {
            json!({ "ahead": name(pair.ahead), "behind": name(pair.behind), "lead": pair.lead, "p": pair.p_value, "significant": pair.is_significant() })
        });
        json!({
            "metric": self.standings.metric.key(),
            "results": Value::from_iter(self.as_given().into_iter().map(result)),
            "differences": Value::from_iter(differences),
            "skipped": self.skipped,
        })
    }

    fn by_seed(&self) -> Table {
        let keys = [&["rows", "scored"], figures(T::KIND)].concat();
        let mut rows = Vec::new();
        for (_, standing) in self.as_given() {
            for (seed, run) in self.runs(standing) {
                let run = self.run_json(standing, run);
                let number = |key: &&str| run.pointer(&format!("/{key}"))?.as_number().cloned();
                let cells = keys.iter().map(|key| number(key).map(|value| value.to_string()));
                let mut row = vec![self.names[standing.model].clone(), seed.to_string()];
                row.extend(cells.map(Option::unwrap_or_default));
                rows.push(row);
            }
        }
        let names = keys.iter().map(|key| key.trim_start_matches("baselines/"));
        Table::new(&Vec::from_iter(["model", "seed"].into_iter().chain(names)), rows)
    }

    fn curves(&self) -> Table {
        let runs = self.as_given().into_iter().flat_map(|(_, standing)| {
            let name = &self.names[standing.model];
            let curve =
                |(seed, run): (u64, _)| (vec![name.clone(), seed.to_string()], summary::curve(run));
            self.runs(standing).map(curve)
        });
        stacked(&["model", "seed"], runs)
    }

    /// The comparison, and then the winner's first seed in detail.
    fn blocks(&self) -> Vec<Block> {
        let winner = &self.standings.places[0];
        let name = &self.names[winner.model];
        let schema = self.layouts[winner.model].schema();
        let mut details = summary::details(name, schema, &winner.runs[0], self.rules.clone());
        for block in &mut details {
            if let Block::Heading(text) = block {
                *text = format!("{text}: {}", self.names[winner.model]);
            }
        }
        [vec![Block::Facts(self.facts())], views::comparison(&self.standings, &self.names), details]
            .concat()
    }
}
