//! The THRFuzzy paper: streams in short chunks, whole files in three, and its study of settings.

use anyhow::Result;
use driftlearn::eval::Protocol;
use driftlearn::stream::{Condition, Table, seeded_rng};
use driftlearn::{Build, Classifier, Context, ModelSpec};
use rand::seq::SliceRandom;

use super::adaptive_knn::AdaptiveKnn;
use super::cells::{fixed, line, percent, percent_spread};
use super::harness::{Bench, Run, accuracy, generate, mean, reorder, run, run_model};
use super::targets::Origin;

const KNN: &str = "k-NN";
const MODELS: [(&str, &str); 4] = [
    ("default", "thrfuzzy:preset=default"),
    ("paper", "thrfuzzy:preset=paper"),
    ("hrfuzzy", "thrfuzzy:preset=hrfuzzy"),
    (KNN, KNN),
];
const STREAM_ROWS: usize = 50_000;
/// With whether it is shuffled, and the accuracy expected of the first two models.
const STREAMS: [(&str, bool, [f64; 2]); 6] = [
    ("weather", false, [74.5, 64.0]),
    ("electricity", false, [77.0, 61.7]),
    ("sea", false, [84.1, 71.4]),
    ("moving-squares", false, [66.4, 62.6]),
    ("skin", true, [96.2, 85.3]),
    ("localization", false, [63.0, 30.5]),
];
const TOLERANCES: [f64; 2] = [1.5, 3.0];
/// With whether it is shuffled, and what the paper prints for THRFuzzy, HRFuzzy and k-NN.
const FILES: [(&str, bool, &str); 5] = [
    ("skin", false, "97.11 / 87.07 / 88.41"),
    ("skin", true, ""),
    ("localization", false, "88.87 / 87.55 / 83.9"),
    ("breast-cancer", false, "97.07 / 95.87 / 94.83"),
    ("breast-cancer", true, ""),
];

/// The fuzzy rule classifier (Nalavade and Murugan, 2017)
#[derive(clap::Args)]
pub struct Thrfuzzy {}

/// An accuracy, and its cell in a table.
type Figure = (f64, String);

struct Data {
    table: Table,
    shuffled: bool,
    rows: usize,
}

impl Data {
    fn load(bench: &Bench, name: &str, shuffled: bool, rows: usize) -> Result<Option<Self>> {
        let table = bench.load(name, if shuffled { usize::MAX } else { rows })?;
        Ok(table.map(|table| Self { rows: rows.min(table.batch.len()), table, shuffled }))
    }

    fn run(&self, spec: &str, chunk: usize, seed: u64) -> Result<Run> {
        let mut order = Vec::from_iter(0..self.table.batch.len());
        if self.shuffled {
            order.shuffle(&mut seeded_rng(seed));
        }
        let mut table = reorder(&self.table, order.into_iter().take(self.rows));
        let protocol = Protocol::default().batch(Some(chunk)).warmup(chunk as u64);
        match spec {
            KNN => {
                // Only categories are missing in these sets, and they become one more.
                table
                    .batch
                    .values_mut()
                    .iter_mut()
                    .filter(|value| value.is_nan())
                    .for_each(|value| *value = -1.0);
                run_model(AdaptiveKnn::new(table.schema.width(), chunk), &table, &protocol)
            }
            "no-change" => run(spec, &table, &Protocol::default().warmup(chunk as u64), seed),
            _ => run(&format!("{spec},chunk={chunk}"), &table, &protocol, seed),
        }
    }

    /// Each model's runs. The neighbours draw no random numbers and are slow, so they get one seed.
    fn runs(&self, bench: &Bench, specs: &[&str], chunk: usize) -> Result<Vec<Vec<Run>>> {
        let wanted = |spec: &str, seed| spec != KNN || seed == 1;
        let runs = bench.each(specs, |spec, seed| {
            wanted(spec, seed).then(|| self.run(spec, chunk, seed)).transpose()
        })?;
        Ok(runs.into_iter().map(|runs| runs.into_iter().flatten().collect()).collect())
    }

    /// The accuracies of [`MODELS`], and the cells of the baselines.
    fn compare(&self, bench: &Bench, chunk: usize) -> Result<(Vec<Figure>, [String; 2])> {
        let runs =
            self.runs(bench, &[&MODELS.map(|model| model.1)[..], &["no-change"]].concat(), chunk)?;
        let mut accuracies =
            Vec::from_iter(runs.iter().map(|runs| {
                (100.0 * mean(runs, Run::accuracy), percent_spread(runs, Run::accuracy))
            }));
        let (prompt, _) = accuracies.remove(MODELS.len());
        let late = percent(mean(&runs[0], |run| run.summary.scores.no_change_accuracy()));
        let majority = percent(mean(&runs[0], |run| run.summary.scores.majority_accuracy()));
        Ok((accuracies, [format!("{prompt:.1} / {late}"), majority]))
    }
}

fn title(name: &str, shuffled: bool) -> String {
    format!("{name}{}", if shuffled { ", shuffled" } else { "" })
}

impl Thrfuzzy {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        bench.say(&format!(
            "Accuracy in %, mean of {} seed(s). Each chunk is predicted and then learned; the first is not scored. \
             No-change repeats the last row's label / the last chunk's. The paper's formulas are reconstructed from its prose.",
            bench.seeds()
        ))?;
        let header =
            [&["data"], &MODELS.map(|model| model.0)[..], &["no-change", "majority"]].concat();
        let mut rows = Vec::new();
        for (name, shuffled, expected) in STREAMS {
            let Some(data) = Data::load(bench, name, shuffled, STREAM_ROWS)? else { continue };
            let (accuracies, baselines) = data.compare(bench, 100)?;
            let cells = accuracies.into_iter().enumerate().map(|(model, (found, cell))| {
                let check = |expected: &f64| {
                    let what = format!("{} on {name}", MODELS[model].0);
                    bench.at_least(Origin::Own, &what, found, expected - TOLERANCES[model])
                };
                cell + expected.get(model).map_or("", check)
            });
            rows.push(line(&title(name, shuffled), cells.chain(baselines)));
        }
        bench.show("Chunks of 100, at most 50,000 rows", &header, rows)?;
        reading(bench)?;

        let mut rows = Vec::new();
        let mut studied = Vec::new();
        for (name, shuffled, printed) in FILES {
            let Some(data) = Data::load(bench, name, shuffled, usize::MAX)? else { continue };
            let (accuracies, baselines) = data.compare(bench, data.rows.div_ceil(3))?;
            let cells = accuracies.into_iter().map(|(_, cell)| cell);
            rows.push(line(
                &title(name, shuffled),
                cells.chain(baselines).chain([printed.to_owned()]),
            ));
            studied.extend((!shuffled).then_some((name, data)));
        }
        bench.show(
            "Whole files in three chunks",
            &[&header[..], &["printed: THRFuzzy / HRFuzzy / k-NN"]].concat(),
            rows,
        )?;
        bench.say(
            "Skin and Breast Cancer are sorted by class, so in file order a constant answer can score 100.",
        )?;
        studied.iter().try_for_each(|(name, data)| study(bench, name, data))
    }
}

/// The rules after each 1,000 rows, without their weights.
fn rule_lists(spec: &str, table: &Table, seed: u64) -> Result<Vec<Vec<Vec<Condition>>>> {
    let mut model =
        spec.parse::<ModelSpec>()?.build(&Context::new(&table.schema).with_seed(seed))?;
    let mut lists = Vec::new();
    for ((x, class), row) in table.batch.labelled().iter().zip(1..) {
        model.learn_one(x, class)?;
        if row % 1000 == 0 {
            let rules = model.explain(&table.schema).into_iter().flat_map(|all| all.rules);
            lists.push(rules.map(|rule| rule.conditions).collect());
        }
    }
    Ok(lists)
}

/// The share of the rules with conditions that are still there 1,000 rows later.
fn survival(lists: &[Vec<Vec<Condition>>]) -> Option<f64> {
    let is_same = |a: &[Condition], b: &[Condition]| {
        a.iter()
            .map(|one| (one.feature, &one.test))
            .eq(b.iter().map(|one| (one.feature, &one.test)))
    };
    let mut lasted = Vec::new();
    for pair in lists.windows(2) {
        let rules = pair[0].iter().filter(|rule| !rule.is_empty());
        lasted.extend(rules.map(|rule| pair[1].iter().any(|later| is_same(rule, later))));
    }
    Some(mean(&lasted, |&has| Some(f64::from(has))))
}

/// Whether the rules are few and stay, so that a person can read them.
fn reading(bench: &Bench) -> Result<()> {
    const SPECS: [&str; 2] = ["thrfuzzy", "thrfuzzy:peaks=quantile,weight=margin"];
    let mut tables = Vec::new();
    for stream in ["agrawal:function=1", "agrawal:function=2", "agrawal:function=7", "orders"] {
        tables.push((stream, generate(stream, 20_000, 1)?));
    }
    for name in ["weather", "electricity"] {
        tables.extend(bench.load(name, 20_000)?.map(|table| (name, table)));
    }
    let mut rows = Vec::new();
    for (name, table) in &tables {
        let runs = bench.each(&SPECS, |spec, seed| run(spec, table, &Protocol::default(), seed))?;
        let lists = bench.each(&SPECS, |spec, seed| rule_lists(spec, table, seed))?;
        let accuracies = [0, 1].map(|spec| accuracy(&runs[spec]));
        let aucs = [0, 1].map(|spec| 100.0 * mean(&runs[spec], |run| run.summary.scores.auc()));
        let counts = [0, 1].map(|spec| mean(&runs[spec], |run| run.gauge("rules")));
        let lasting = [0, 1].map(|spec| 100.0 * mean(&lists[spec], |lists| survival(lists)));
        let mut cells = [accuracies, aucs, counts, lasting]
            .map(|both| both.map(|one| fixed(one, 1)).join(" / "));
        if *name == "agrawal:function=1" {
            cells[0] += bench.at_least(Origin::Own, "accuracy on function 1", accuracies[0], 97.0);
            cells[2] +=
                bench.check(Origin::Own, "at most 10 rules there".into(), counts[0] <= 10.0);
        } else if *name == "weather" {
            cells[3] += bench.at_least(Origin::Own, "rules that last on weather", lasting[0], 50.0);
        }
        rows.push(line(name, cells));
    }
    let header = ["first 20,000 rows", "accuracy", "AUC", "mean rules", "% that last 1,000 rows"];
    bench.show(&format!("The default / `{}`, row by row", SPECS[1]), &header, rows)?;
    Ok(bench.say(
        "A rule has lasted if its conditions are the same, to the last digit of their bounds.",
    )?)
}

/// The paper's settings against the number of chunks.
fn study(bench: &Bench, name: &str, data: &Data) -> Result<()> {
    let mut specs = Vec::new();
    for decide in ["centroid", "bisector"] {
        for (threshold, rules) in [(0.4, 2), (0.4, 4), (0.6, 2), (0.6, 4)] {
            specs.push(format!(
                "thrfuzzy:preset=paper,decide={decide},threshold={threshold},rules={rules}"
            ));
        }
    }
    let specs =
        Vec::from_iter(specs.iter().map(String::as_str).chain([MODELS[2].1, KNN, MODELS[0].1]));
    let mut rows = Vec::from_iter(
        specs.iter().map(|spec| vec![spec.trim_start_matches("thrfuzzy:").to_owned()]),
    );
    let classes = data.table.schema.classes.len() as f64;
    for chunks in 3..=7 {
        for (row, runs) in
            rows.iter_mut().zip(data.runs(bench, &specs, data.rows.div_ceil(chunks))?)
        {
            let accuracy = mean(&runs, Run::accuracy);
            let against_rest = 1.0 - 2.0 * (1.0 - accuracy) / classes;
            row.push(format!(
                "{} / {} / {:.2}",
                percent(accuracy),
                percent(against_rest),
                mean(&runs, Run::seconds)
            ));
        }
    }
    let header = line("model", (3..=7).map(|chunks| format!("{chunks} chunks")));
    Ok(bench.show(
        &format!("{name} in file order: accuracy / one against the rest / seconds"),
        &header,
        rows,
    )?)
}
