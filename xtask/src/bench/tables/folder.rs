//! A folder of raw tables, with their catalogue and the peers' scores.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use driftlearn::sources::write_spelled_csv;
use driftlearn::stream::TaskKind;
use driftlearn::{Source, StreamSpec};
use serde::{Deserialize, Serialize};

use crate::in_target;

const ORDERS: u64 = 50_000;

/// When a row's label comes.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Labels {
    /// Once all of its block has been predicted.
    Daily,
    /// Before the next row.
    Now,
    /// At once for the rows that are not scored, and then daily.
    Backfill,
    /// Any other way, which this suite does not measure.
    #[serde(other)]
    Other,
}

/// One table of `catalog.toml`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub name: String,
    pub task: String,
    pub target: String,
    pub rows: u64,
    pub positive: Option<String>,
    /// What LightGBM is told of the columns.
    pub times: Vec<String>,
    pub day_first: bool,
    pub ids: Vec<String>,
    pub texts: Vec<String>,
    pub source: String,
    pub creator: String,
    pub licence: String,
    pub leaks_removed: Vec<String>,
    pub notes: String,
}

#[derive(Deserialize)]
struct Catalogue {
    table: Vec<Entry>,
}

/// One line of `scores.csv`.
#[derive(Clone, Deserialize)]
pub struct PeerScores {
    pub table: String,
    pub peer: String,
    pub labels: Labels,
    pub log_loss: Option<f64>,
    pub auc: Option<f64>,
    pub average_precision: Option<f64>,
    pub mae: Option<f64>,
    pub rmse: Option<f64>,
}

pub struct Folder {
    pub path: PathBuf,
    pub entries: Vec<Entry>,
    pub scores: Vec<PeerScores>,
}

/// A folder with the one built-in raw table.
fn orders() -> Result<Folder> {
    let path = in_target("bench/orders");
    fs::create_dir_all(&path)?;
    let spec: StreamSpec = "orders".parse()?;
    let rows = spec.generator(1)?.limit(ORDERS);
    write_spelled_csv(rows, File::create(path.join("orders.csv"))?, spec.spelling())?;
    let entry = Entry {
        name: "orders".into(),
        task: "classify".into(),
        target: "fraud".into(),
        rows: ORDERS,
        times: vec!["time".into()],
        ids: ["order", "customer", "merchant"].map(String::from).into(),
        texts: vec!["note".into()],
        ..Entry::default()
    };
    Ok(Folder { path, entries: vec![entry], scores: Vec::new() })
}

impl Folder {
    /// Without a path, it has the built-in `orders` alone.
    pub fn open_or_make(path: Option<&Path>) -> Result<Self> {
        path.map_or_else(orders, Self::open)
    }

    pub fn open(path: &Path) -> Result<Self> {
        let file = path.join("catalog.toml");
        let name = || file.display().to_string();
        let catalogue: Catalogue =
            toml::from_str(&fs::read_to_string(&file).with_context(name)?).with_context(name)?;
        let file = path.join("scores.csv");
        let mut scores = Vec::<PeerScores>::new();
        if file.exists() {
            let lines = csv::Reader::from_path(&file)?.into_deserialize();
            scores = lines.collect::<Result<_, _>>().with_context(|| file.display().to_string())?;
        }
        // Earlier versions and prototypes of our own are no peers.
        scores.retain(|line| !line.peer.starts_with("driftlearn") && line.peer != "reference");
        Ok(Self { path: path.into(), entries: catalogue.table, scores })
    }

    pub fn entries_for(&self, task: TaskKind) -> Vec<Entry> {
        self.entries.iter().filter(|entry| entry.task == task.name()).cloned().collect()
    }

    /// A table's file, which may be compressed.
    pub fn file(&self, entry: &Entry) -> PathBuf {
        let plain = self.path.join(format!("{}.csv", entry.name));
        if plain.exists() { plain } else { plain.with_extension("csv.gz") }
    }

    /// A peer that waits a day for its labels is a rival however soon they come.
    pub fn peers<'a>(
        &'a self,
        entry: &'a Entry,
        labels: Labels,
    ) -> impl Iterator<Item = &'a PeerScores> {
        let is_rival = move |line: &PeerScores| [labels, Labels::Daily].contains(&line.labels);
        self.scores.iter().filter(move |line| line.table == entry.name && is_rival(line))
    }
}
