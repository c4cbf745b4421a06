//! A model on raw tables, with labels daily and at once, beside what people run today.

mod folder;

use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use driftlearn::eval::{Protocol, Summary};
use driftlearn::report::{Block, Table};
use driftlearn::session::{Policy, Run};
use driftlearn::sources::{Input, ReadOptions, write_spelled_csv};
use driftlearn::{Context, ModelSpec, Session, Source, StreamSpec};

use self::folder::{Entry, Folder, Labels, PeerScores};
use super::cells::{fixed, line, spread};
use super::harness::{Bench, mean};
use crate::in_target;

/// A table is cut into so many days, and its first part in so many is not scored.
const DAYS: u64 = 50;
const WARMUP_PARTS: u64 = 10;
const ORDERS: u64 = 50_000;

/// `auto` on raw tables with late labels, beside LightGBM and other peers
#[derive(clap::Args)]
pub struct Tables {
    /// A folder with catalog.toml, each table as NAME.csv.gz, and the peers' scores.csv [default: the
    /// built-in `orders`]
    pub folder: Option<PathBuf>,
    /// The model
    #[arg(long, value_name = "SPEC", default_value = "auto")]
    model: ModelSpec,
}

impl Tables {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        let folder = self.folder.as_deref().map_or_else(orders, Folder::open)?;
        let (entries, others): (Vec<_>, Vec<_>) =
            folder.entries.iter().cloned().partition(|entry| entry.task == "classify");
        bench.say(&format!(
            "`{}` reads each table as it is, with no flag about its columns; mean of {} seed(s). Every row is predicted before \
             its label is known, and the first tenth is not scored. The best peer is the one with the least log loss, picked \
             for each table afterwards. A ratio below 1 beats them all.",
            self.model,
            bench.seeds()
        ))?;
        self.show(bench, (&folder, &entries), Labels::Daily)?;
        self.show(bench, (&folder, &entries), Labels::Now)?;
        if !others.is_empty() {
            let names = Vec::from_iter(others.iter().map(|entry| entry.name.as_str()));
            bench.say(&format!(
                "Not run, because their targets are numbers: {}.",
                names.join(", ")
            ))?;
        }
        if self.folder.is_some() { credit(bench, &folder.entries) } else { Ok(()) }
    }

    fn show(
        &self,
        bench: &Bench,
        (folder, entries): (&Folder, &[Entry]),
        labels: Labels,
    ) -> Result<()> {
        let runs = bench.each(entries, |entry, seed| {
            measure(&self.model, (folder, entry), labels, seed).with_context(|| entry.name.clone())
        })?;
        let mut rows = Vec::new();
        let mut ratios = Vec::new();
        for (entry, runs) in entries.iter().zip(&runs) {
            let peer = best_peer(folder, entry, labels)?;
            let ratio = mean(runs, |run| Some(run.scores.log_loss()? / peer.log_loss?));
            let pair = |ours: f64, theirs: Option<f64>| match theirs {
                Some(theirs) => format!("{} / {theirs:.3}", fixed(ours, 3)),
                None => fixed(ours, 3),
            };
            let cells = [
                spread(runs, 4, |run| run.scores.log_loss()),
                fixed(peer.log_loss.unwrap_or(f64::NAN), 4),
                peer.peer.clone(),
                fixed(ratio, 3),
                pair(mean(runs, |run| run.scores.auc()), peer.auc),
                pair(mean(runs, |run| run.scores.average_precision()), peer.average_precision),
                fixed(mean(runs, |run| Some(run.model_time.as_secs_f64())), 1),
                fixed(mean(runs, |run| Some(run.memory_bytes as f64 / 1e6)), 0),
            ];
            rows.push(line(&entry.name, cells));
            ratios.push(ratio);
        }
        let overall = mean(&ratios, |ratio| Some(ratio.ln())).exp();
        rows.push(line("geometric mean", ["".into(), "".into(), "".into(), fixed(overall, 3)]));
        let header = [
            "table",
            "log loss",
            "best peer's",
            "best peer",
            "ratio",
            "AUC / peer's",
            "average precision / peer's",
            "seconds",
            "MB",
        ];
        let title = match labels {
            Labels::Daily => format!("Labels daily, in {DAYS} blocks"),
            _ => "Labels at once".into(),
        };
        Ok(bench.show(&title, &header, rows)?)
    }
}

fn measure(
    spec: &ModelSpec,
    (folder, entry): (&Folder, &Entry),
    labels: Labels,
    seed: u64,
) -> Result<Summary> {
    let mut options = ReadOptions::default();
    options.target = Some(entry.target.clone());
    let mut input = Input::open(folder.file(entry), &options, None)?;
    let batch = if labels == Labels::Daily { entry.rows / DAYS } else { 1 };
    let protocol =
        Protocol::default().warmup(entry.rows / WARMUP_PARTS).batch(Some(batch as usize));
    let context = Context::numeric(0).with_seed(seed);
    let mut session = Session::new(spec.clone(), &context, input.new_layout()?, &protocol)?;
    let mut policy = Policy::default();
    policy.positive.clone_from(&entry.positive);
    session.adopt(&policy)?;
    Run::default().feed(&mut session, &mut input, |_| {})?;
    Ok(session.summary())
}

/// Where none is recorded, it is the share of each class so far.
fn best_peer(folder: &Folder, entry: &Entry, labels: Labels) -> Result<PeerScores> {
    let loss = |line: &PeerScores| line.log_loss.unwrap_or(f64::INFINITY);
    if let Some(best) = folder.peers(entry, labels).min_by(|a, b| loss(a).total_cmp(&loss(b))) {
        return Ok(best.clone());
    }
    let scores = measure(&"majority".parse()?, (folder, entry), labels, 1)?.scores;
    Ok(PeerScores {
        table: entry.name.clone(),
        peer: "majority".into(),
        labels,
        log_loss: scores.log_loss(),
        auc: scores.auc(),
        average_precision: scores.average_precision(),
    })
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
        ..Entry::default()
    };
    Ok(Folder { path, entries: vec![entry], scores: Vec::new() })
}

fn credit(bench: &Bench, entries: &[Entry]) -> Result<()> {
    let row = |entry: &Entry| {
        let removed = match entry.leaks_removed.join(", ") {
            names if names.is_empty() => names,
            names => format!(" Removed as leaks: {names}."),
        };
        let made = format!("{} rows.{removed} {}", entry.rows, entry.notes);
        line(
            &entry.name,
            [entry.creator.clone(), entry.licence.clone(), entry.source.clone(), made],
        )
    };
    let header = ["table", "by", "terms", "where to get it", "how it is prepared"];
    let table = Table::new(&header, entries.iter().map(row).collect());
    Ok(bench.add([Block::Heading("The tables".into()), Block::Table(table)])?)
}
