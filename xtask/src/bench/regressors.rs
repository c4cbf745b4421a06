//! Our regressors beside MOA's, on the same rows in one run.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
use driftlearn::columns::Row;
use driftlearn::report::views::spell_number;
use driftlearn::sources::{Input, ReadOptions, write_csv};
use driftlearn::stream::TaskKind;
use driftlearn::{Source, StreamSpec};

use super::cells::{fixed, line};
use super::harness::Bench;
use super::peers::programs::{Peer, Programs, Timing};
use super::tables::folder::{Entry, Folder};
use super::targets::Origin;
use super::timing::fastest;

const ROWS: u64 = 20_000;
const STREAMS: [(&str, &str); 4] = [
    ("friedman", "friedman"),
    ("friedman-sudden", "friedman:to=(friedman:turn=3),at=5000,every=5000"),
    ("friedman-gradual", "friedman:to=(friedman:turn=3),at=5000,width=10000"),
    ("demand", "demand"),
];
const OTHERS: [&str; 6] = ["boost", "ht", "escn", "scale+knn", "linear", "grf+linear"];

/// Regressors beside MOA's, which it installs under target/peers; needs Python and Java
#[derive(clap::Args)]
pub struct Regressors {
    /// A folder of real tables, as for `tables`, whose numeric ones are added
    folder: Option<PathBuf>,
    /// Time this driftlearn command, and not a fresh release build
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

impl Regressors {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        let programs = Programs::prepare(self.binary.clone())?;
        let mut forests = Vec::new();
        let mut leaders = Vec::new();
        let mut others = Vec::new();
        for (name, path) in self.write_files(&programs.folder)? {
            eprintln!("Running on {name}.");
            let ours = |model: &str| programs.ours(&path, &["--task", "regress", "--model", model]);
            let theirs = |learner: &str| programs.theirs(Peer::Moa, learner, &path);
            let check =
                |what: &str, met| bench.check(Origin::Peer, format!("{what} on {name}"), met);

            let forest = fastest(|| ours("arf"), |run| run.model_seconds)?;
            let rival = theirs("arf-regressor")?;
            let ratio = mae(forest) / mae(rival);
            let speed = forest.speed() / rival.speed();
            let mut cells = [forest, rival].map(|run| spell_number(mae(run))).to_vec();
            cells.push(fixed(ratio, 3) + check("an MAE at most 2% higher", ratio <= 1.02));
            cells.extend([forest, rival].map(|run| fixed(run.speed() / 1e3, 1)));
            cells.push(fixed(speed, 1) + check("10 times the speed", speed >= 10.0));
            forests.push(line(&name, cells));

            let errors = [ours("auto")?, theirs("soknl")?, theirs("sgbr")?].map(mae);
            let ratio = errors[0] / errors[1].min(errors[2]);
            let mut cells = errors.map(spell_number).to_vec();
            cells.push(fixed(ratio, 3) + check("`auto` ahead", ratio < 1.0));
            leaders.push(line(&name, cells));

            let cells = OTHERS.iter().map(|model| Ok(spell_number(mae(ours(model)?))));
            others.push(line(&name, cells.collect::<Result<Vec<_>>>()?));
        }
        bench.say(&format!(
            "Each row is predicted and then learned, and all are scored; one seed. The built-in streams have {ROWS} rows. MOA cannot read \
             raw tables, so both get the features that `arf` would make of one, with categories as their codes and gaps as 0. Both \
             forests have ten trees, and MOA's other learners have their defaults. Speeds are in thousand rows a second on one \
             thread, without parsing and start-up; ours include the intervals."
        ))?;
        let header = ["stream", "`arf` MAE", "MOA's", "ratio", "speed", "MOA's", "times as fast"];
        bench.show("Adaptive random forests", &header, forests)?;
        let header = ["stream", "`auto`", "SOKNL", "boosted regression", "over the better"];
        bench.show("MAE beside MOA's best", &header, leaders)?;
        let header = Vec::from_iter(["stream"].into_iter().chain(OTHERS));
        Ok(bench.show("MAE of our other regressors", &header, others)?)
    }

    /// Each stream's name, and a file of it with nothing but numbers.
    fn write_files(&self, folder: &Path) -> Result<Vec<(String, PathBuf)>> {
        let mut files = Vec::new();
        let raw = folder.join("raw.csv");
        let mut add = |name: &str, table: &Path, target: Option<String>| {
            files.push((name.to_owned(), folder.join(format!("{name}.csv"))));
            write_features(table, target, &folder.join(format!("{name}.csv")))
        };
        for (name, spec) in STREAMS {
            write_csv(spec.parse::<StreamSpec>()?.generator(1)?.limit(ROWS), File::create(&raw)?)?;
            add(name, &raw, None)?;
        }
        if let Some(tables) = self.folder.as_deref().map(Folder::open).transpose()? {
            for entry @ Entry { name, target, .. } in &tables.entries_for(TaskKind::Regress) {
                add(name, &tables.file(entry), Some(target.clone()))?;
            }
        }
        Ok(files)
    }
}

fn mae(run: Timing) -> f64 {
    run.mae.unwrap_or(f64::NAN)
}

/// Writes a table's features, and then its target.
fn write_features(table: &Path, target: Option<String>, path: &Path) -> Result<()> {
    let mut options = ReadOptions::default();
    options.target = target;
    let mut input = Input::open(table, &options, None)?;
    let mut layout = input.new_layout_for(TaskKind::Regress)?;
    let mut binding = input.bind(&mut layout)?;
    let mut row = Row::default();
    let mut rows = Vec::new();
    while let Some(record) = input.peek(1)?.first() {
        layout.encode(&mut binding, (record, &[]), &mut row)?;
        layout.observe(&mut binding, record, &mut row);
        rows.extend(row.target().map(|target| (row.features().x.to_vec(), target)));
        input.consume(1);
    }
    let features = layout.wanted();
    let mut out = csv::Writer::from_path(path)?;
    out.write_record((0..=features.len()).map(|column| format!("x{column}")))?;
    for (x, target) in rows {
        let value = |position: usize| x.get(position).copied().filter(|value| !value.is_nan());
        let values = features.iter().map(|feature| value(feature.position).unwrap_or(0.0));
        out.serialize(Vec::from_iter(values.chain([target])))?;
    }
    Ok(out.flush()?)
}
