//! A model on raw tables, with labels daily and at once, beside what people run today.

pub(super) mod folder;
pub(super) mod measuring;
mod numbers;

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use driftlearn::ModelSpec;
use driftlearn::report::{Block, Table};
use driftlearn::stream::TaskKind;

use self::folder::{Entry, Folder, Labels, PeerScores};
use self::measuring::{DAYS, Measured, measure};
use super::cells::{fixed, line, spread};
use super::harness::{Bench, mean};
use super::targets::Origin;

/// With fewer positive rows than this, an AUC is mostly chance.
const FEWEST_POSITIVES: f64 = 500.0;

/// For each table, the runs with each seed.
type Runs = Vec<Vec<Measured>>;

/// `auto` on raw tables with late labels, beside LightGBM and other peers
#[derive(clap::Args)]
pub struct Tables {
    /// A folder with catalog.toml, each table as NAME.csv.gz, and the peers' scores.csv [default: the
    /// built-in `orders`]
    pub folder: Option<PathBuf>,
    /// The model
    #[arg(long, value_name = "SPEC", default_value = "auto")]
    model: ModelSpec,
    /// Only the tables of this task, `classify` or `regress`
    #[arg(long, value_name = "TASK")]
    task: Option<TaskKind>,
}

impl Tables {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        let folder = Folder::open_or_make(self.folder.as_deref())?;
        for task in [TaskKind::Classify, TaskKind::Regress] {
            let entries = folder.entries_for(task);
            if entries.is_empty() || self.task.is_some_and(|only| only != task) {
                continue;
            }
            match (self.model.check_task(task), task) {
                (Err(refusal), _) => bench.say(&format!("Some tables are not run: {refusal}."))?,
                (Ok(()), TaskKind::Classify) => self.classify(bench, &folder, &entries)?,
                (Ok(()), TaskKind::Regress) => numbers::run(bench, &self.model, &folder, &entries)?,
            }
        }
        if self.folder.is_some() { credit(bench, &folder.entries) } else { Ok(()) }
    }

    fn classify(&self, bench: &Bench, folder: &Folder, entries: &[Entry]) -> Result<()> {
        bench.say(&format!(
            "`{}` reads each table as it is, with no flag about its columns; mean of {} seed(s). Every row is predicted before \
             its label is known, and the first tenth is not scored. The best peer is the one with the least log loss, picked \
             for each table afterwards. A ratio below 1 beats them all.",
            self.model,
            bench.seeds()
        ))?;
        let [daily, now, backfill] = [Labels::Daily, Labels::Now, Labels::Backfill].map(|labels| {
            bench.each(entries, |entry, seed| {
                measure(&self.model, (folder, entry), labels, seed)
                    .with_context(|| entry.name.clone())
            })
        });
        let daily = daily?;
        show_scores(bench, (folder, entries), Labels::Daily, &daily)?;
        show_scores(bench, (folder, entries), Labels::Now, &now?)?;
        show_costs(bench, entries, &daily, &backfill?)
    }
}

fn log_loss(run: &Measured) -> Option<f64> {
    run.summary.scores.log_loss()
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    mean(ratios, |ratio| Some(ratio.ln())).exp()
}

fn show_scores(
    bench: &Bench,
    (folder, entries): (&Folder, &[Entry]),
    labels: Labels,
    runs: &Runs,
) -> Result<()> {
    let (title, target) = match labels {
        Labels::Daily => (format!("Labels daily, in {DAYS} blocks"), 0.975),
        _ => ("Labels at once".into(), 0.94),
    };
    let mut rows = Vec::new();
    let mut to_best = Vec::new();
    let mut to_lightgbm = Vec::new();
    for (entry, runs) in entries.iter().zip(runs) {
        let check =
            |what: &str, met| bench.check(Origin::Peer, format!("{what} on {}", entry.name), met);
        let peer = best_peer(folder, entry, labels)?;
        let lightgbms =
            folder.peers(entry, labels).filter(|line| line.peer.starts_with("lightgbm"));
        let lightgbm = lightgbms.filter_map(|line| line.log_loss).fold(f64::NAN, f64::min);
        let ratios = [peer.log_loss.unwrap_or(f64::NAN), lightgbm]
            .map(|theirs| mean(runs, log_loss) / theirs);
        let auc = mean(runs, |run| run.summary.scores.auc());
        let positives = mean(runs, |Measured { summary, .. }| {
            Some(summary.scores.search().curve().positive_rate()? * summary.scored as f64)
        });
        let auc_mark = match peer.auc.filter(|_| positives >= FEWEST_POSITIVES) {
            Some(theirs) => check("AUC at most 0.01 lower", auc >= theirs - 0.01),
            None => "",
        };
        let pair = |ours: f64, theirs: Option<f64>| match theirs {
            Some(theirs) => format!("{} / {theirs:.3}", fixed(ours, 3)),
            None => fixed(ours, 3),
        };
        let cells = [
            spread(runs, 4, log_loss),
            peer.peer.clone(),
            fixed(ratios[0], 3) + check("log loss no higher", ratios[0] <= 1.0),
            fixed(ratios[1], 3),
            pair(auc, peer.auc) + auc_mark,
            pair(mean(runs, |run| run.summary.scores.average_precision()), peer.average_precision),
        ];
        rows.push(line(&entry.name, cells));
        to_best.push(ratios[0]);
        to_lightgbm.push(ratios[1]);
    }
    if entries.len() > 1 {
        let overall = geometric_mean(&to_best);
        let mark = bench.check(
            Origin::Peer,
            format!("a geometric mean of at most {target}"),
            overall <= target,
        );
        let cells = [
            "".into(),
            "".into(),
            fixed(overall, 3) + mark,
            fixed(geometric_mean(&to_lightgbm), 3),
            "".into(),
            "".into(),
        ];
        rows.push(line("geometric mean", cells));
    }
    let header = [
        "table",
        "log loss",
        "best peer",
        "over its",
        "over the best LightGBM's",
        "AUC / peer's",
        "average precision / peer's",
    ];
    Ok(bench.show(&title, &header, rows)?)
}

fn show_costs(bench: &Bench, entries: &[Entry], daily: &Runs, backfill: &Runs) -> Result<()> {
    let mut rows = Vec::new();
    for ((entry, daily), backfill) in entries.iter().zip(daily).zip(backfill) {
        let check =
            |what: &str, met| bench.check(Origin::Own, format!("{what} on {}", entry.name), met);
        let megabytes = mean(daily, |run| Some(run.summary.memory_bytes as f64 / 1e6));
        let cost = mean(backfill, log_loss) / mean(daily, log_loss);
        let cells = [
            fixed(megabytes, 0) + check("under 100 MB", megabytes < 100.0),
            fixed(cost, 3) + check("a backfill under 1.02", cost < 1.02),
        ];
        rows.push(line(&entry.name, cells));
    }
    let header = ["table", "MB", "log loss after a backfill"];
    bench.show("Memory and backfill, with daily labels", &header, rows)?;
    Ok(bench.say(
        "In a backfill the first tenth has its labels at once; its log loss is over that with daily labels \
         throughout. The suite `peers` has the CPU time.",
    )?)
}

/// Where none is recorded, it is the share of each class so far.
fn best_peer(folder: &Folder, entry: &Entry, labels: Labels) -> Result<PeerScores> {
    let loss = |line: &PeerScores| line.log_loss.unwrap_or(f64::INFINITY);
    if let Some(best) = folder.peers(entry, labels).min_by(|a, b| loss(a).total_cmp(&loss(b))) {
        return Ok(best.clone());
    }
    let scores =
        measure(&"majority".parse::<ModelSpec>()?, (folder, entry), labels, 1)?.summary.scores;
    Ok(PeerScores {
        table: entry.name.clone(),
        peer: "majority".into(),
        labels,
        log_loss: scores.log_loss(),
        auc: scores.auc(),
        average_precision: scores.average_precision(),
        mae: None,
        rmse: None,
    })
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
