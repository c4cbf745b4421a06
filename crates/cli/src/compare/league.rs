//! A finished comparison on several files, by the models' ranks on each.

use driftlearn::eval::ScoredTask;
use driftlearn::metrics::Friedman;
use driftlearn::report::{Block, Table, views};
use serde_json::{Value, json};

use super::ranking::Ranking;
use super::{Verdict, stacked};

const LEVEL: f64 = 0.05;

pub struct League<T: ScoredTask> {
    files: Vec<Ranking<T>>,
    /// For each file, each model's rank, in the order given. Models that tie share their mean rank.
    ranks: Vec<Vec<f64>>,
    /// `None` for a single model.
    friedman: Option<Friedman>,
}

impl<T: ScoredTask> League<T> {
    pub fn of(files: Vec<Ranking<T>>) -> Self {
        let merits_on = |file: &Ranking<T>| -> Vec<f64> {
            let standings = file.as_given().into_iter();
            standings.map(|(_, standing)| standing.merit(file.standings.metric)).collect()
        };
        let merits = Vec::from_iter(files.iter().map(merits_on));
        let ranks_of = |merits| Friedman::of(&[merits]).map_or(vec![1.0], |one| one.mean_ranks);
        let ranks = merits.iter().map(ranks_of).collect();
        Self { files, ranks, friedman: Friedman::of(&merits) }
    }

    fn names(&self) -> &[String] {
        &self.files[0].names
    }

    fn ranks_of(&self, model: usize) -> Vec<f64> {
        self.ranks.iter().map(|file| file[model]).collect()
    }

    fn mean_rank(&self, model: usize) -> f64 {
        self.ranks_of(model).iter().sum::<f64>() / self.files.len() as f64
    }

    fn critical_difference(&self) -> Option<f64> {
        self.friedman.as_ref()?.critical_difference(LEVEL).ok()
    }

    fn table(&self) -> Table {
        let mut models = Vec::from_iter(0..self.names().len());
        models.sort_by(|&a, &b| self.mean_rank(a).total_cmp(&self.mean_rank(b)));
        let row = |model: usize| {
            let mut row =
                vec![self.names()[model].clone(), format!("{:.2}", self.mean_rank(model))];
            row.extend(self.ranks_of(model).iter().map(f64::to_string));
            row
        };
        let inputs = self.files.iter().map(|file| file.input.as_str());
        let header = Vec::from_iter(["model", "mean rank"].into_iter().chain(inputs));
        Table::new(&header, models.into_iter().map(row).collect())
    }

    fn each(&self, table: impl Fn(&Ranking<T>) -> Table) -> Table {
        stacked(&["file"], self.files.iter().map(|file| (vec![file.input.clone()], table(file))))
    }
}

impl<T: ScoredTask> Verdict for League<T> {
    fn subject(&self) -> String {
        format!("{} file(s)", self.files.len())
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for file in &self.files {
            text += &format!("{:<22}{}\n{}\n", "file", file.input, file.text());
        }
        text += &format!("{}\n", self.table().to_markdown());
        if let Some((friedman, gap)) = self.friedman.as_ref().zip(self.critical_difference()) {
            text += &format!(
                "\nFriedman's test gives p = {:.2}. Two models differ at 5% if their mean ranks are more than {gap:.2} apart.\n",
                friedman.test.p_value
            );
        }
        text
    }

    fn json(&self) -> Value {
        let file = |file: &Ranking<T>| {
            let mut object = file.json();
            object["name"] = file.input.as_str().into();
            object
        };
        let model = |(model, name): (usize, &String)| json!({ "model": name, "mean_rank": self.mean_rank(model), "ranks": self.ranks_of(model) });
        json!({
            "files": Value::from_iter(self.files.iter().map(file)),
            "ranks": Value::from_iter(self.names().iter().enumerate().map(model)),
            "p": self.friedman.as_ref().map(|friedman| friedman.test.p_value),
            "critical_difference": self.critical_difference(),
        })
    }

    fn blocks(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Heading("Ranks".into()), Block::Table(self.table())];
        blocks.extend(self.friedman.iter().flat_map(|test| views::ranks(test, self.names())));
        for file in &self.files {
            let (table, note) = views::ranking(&file.standings, &file.names);
            blocks.extend([
                Block::Heading(file.input.clone()),
                Block::Table(table),
                Block::Text(note),
            ]);
        }
        blocks
    }

    fn by_seed(&self) -> Table {
        self.each(Ranking::by_seed)
    }

    fn curves(&self) -> Table {
        self.each(Ranking::curves)
    }
}
