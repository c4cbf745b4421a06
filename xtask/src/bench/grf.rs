//! The receptive-field paper: nine learners, each with and without the fields.

use std::collections::HashMap;

use anyhow::Result;
use driftlearn::eval::Protocol;
use driftlearn::metrics::SlidingMcNemar;
use driftlearn::prep::MinMaxSettings;
use driftlearn::stream::{Batch, BuildTransformer, Table, Transformer, seeded_rng};
use rand::seq::SliceRandom;

use super::cells::{fixed, percent, spread};
use super::harness::{Bench, Run, generate, mean, reorder, run};
use super::targets::Origin;

const LEARNERS: [&str; 9] = ["knn", "ht", "hat", "mnb", "gnb", "sgd", "perceptron", "pa", "mlp"];
/// The paper gives these their pre-training rows in random order.
const SHUFFLED: [&str; 4] = ["sgd", "perceptron", "pa", "mlp"];
const TOLERANCE: f64 = 0.015;
const ROWS: usize = 50_000;

/// Pre-training rows, fields, the neighbours' keys, and whether the whole file is scaled first.
#[derive(Clone, Copy)]
struct Setup(usize, usize, &'static str, bool);

const REAL: [(&str, Setup); 4] = [
    ("weather", Setup(4500, 3, "k=5,window=50", true)),
    ("electricity", Setup(11_000, 5, "k=3,window=10", false)),
    ("moving-squares", Setup(12_500, 11, "k=20,window=50", false)),
    ("sea-stream", Setup(10_000, 3, "k=15,window=100", false)),
];
/// Each with the key that makes its second concept.
const SYNTHETIC: [(&str, &str); 4] = [
    ("circle", "radius=0.3"),
    ("line", "offset=0.55"),
    ("sinev", "offset=1"),
    ("sineh", "phase=-0.785398"),
];

/// For each learner: kappa plain, kappa with the fields, and the McNemar percentage.
type Printed = HashMap<String, [f64; 3]>;

/// Gaussian receptive fields (Lobo, Oregi, Bifet and Del Ser, 2019)
#[derive(clap::Args)]
pub struct Grf {
    /// Rows in each window of McNemar's test
    #[arg(long, value_name = "N", default_value_t = 500)]
    window: usize,
}

impl Grf {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        SlidingMcNemar::new(self.window, 0.05)?;
        let paper: HashMap<String, Printed> = toml::from_str(include_str!("../../paper/grf.toml"))?;
        bench.say(&format!(
            "Kappa without / with the fields of `grf:preset=paper`, after pre-training; mean of {} seed(s). McNemar is the % of windows of {} rows \
             (500 in the paper) in which the two differ. `!` marks a real-data cell more than {TOLERANCE} from the paper; `hat` is not \
             held to it, because the paper's tree had a fault. As in the paper, weather and sinev are scaled over the whole file, \
             which looks ahead.",
            bench.seeds(),
            self.window
        ))?;
        for (name, setup) in REAL {
            let Some(table) = bench.load(name, ROWS)? else { continue };
            self.study(bench, name, &table, setup, "", Some((&paper[name], true)))?;
            self.study(
                bench,
                &format!("{name}, with Algorithm 1's reset on drift"),
                &table,
                setup,
                "reset+",
                None,
            )?;
        }
        for (name, second) in SYNTHETIC {
            let authors = bench.load(&format!("minku-{name}"), ROWS)?;
            for (concept, keys) in ["", second].into_iter().enumerate() {
                // The paper repeats 999 rows 50 times, so it tests on rows that it trained on.
                let repeated = |first: usize| (first..first + 999).cycle().take(999 * 50);
                let (table, origin) = match &authors {
                    Some(file) => (reorder(file, repeated(1000 * concept)), "the authors' rows"),
                    None => (
                        reorder(&generate(&format!("{name}:{keys}"), 999, 1)?, repeated(0)),
                        "generated rows",
                    ),
                };
                let slip = if name == "sinev" {
                    "; the paper's learners got the row number in place of y"
                } else {
                    ""
                };
                let title = format!("{name}, concept {}, {origin}{slip}", concept + 1);
                let printed = &paper[&format!("minku-{name}-{}", concept + 1)];
                self.study(
                    bench,
                    &title,
                    &table,
                    Setup(12_500, 3, "k=3,window=10", name == "sinev"),
                    "",
                    Some((printed, false)),
                )?;
            }
        }
        let name = if bench.cache.has("airlines") { "airlines" } else { "airlines-6k" };
        let Some(table) = bench.load(name, ROWS)? else { return Ok(()) };
        let title =
            format!("{name}, without the label among the features that gave the paper 1.000");
        self.study(
            bench,
            &title,
            &table,
            Setup(table.batch.len() / 4, 3, "k=7,window=70", false),
            "",
            None,
        )
    }

    /// One table. `paper` has the printed figures, and whether ours must match them.
    fn study(
        &self,
        bench: &Bench,
        title: &str,
        table: &Table,
        setup: Setup,
        stage: &str,
        paper: Option<(&Printed, bool)>,
    ) -> Result<()> {
        let Setup(pretraining, fields, neighbours, scaled) = setup;
        let table = if scaled { &scale_whole(table)? } else { table };
        let protocol = Protocol::default().warmup(pretraining as u64);
        let pairs = bench.each(&LEARNERS, |&learner, seed| {
            let mut order: Vec<usize> = (0..table.batch.len()).collect();
            order[..if SHUFFLED.contains(&learner) { pretraining } else { 0 }]
                .shuffle(&mut seeded_rng(seed));
            let table = reorder(table, order);
            let plain =
                format!("{stage}{learner}:{}", if learner == "knn" { neighbours } else { "" });
            let encoded =
                format!("grf:preset=paper,fields={fields},calibrate={pretraining}+{plain}");
            let default = encoded.replace("preset=paper,", "");
            let [plain, encoded, default] =
                [plain, encoded, default].map(|spec| run(&spec, &table, &protocol, seed));
            Ok([plain?, encoded?, default?])
        })?;
        let mut rows = Vec::new();
        for (learner, pairs) in LEARNERS.into_iter().zip(&pairs) {
            let both = |figure: fn(&Run) -> Option<f64>| {
                [0, 1].map(|side| mean(pairs, |pair| figure(&pair[side])))
            };
            let kappas = both(Run::kappa);
            let printed = paper.map_or([f64::NAN; 3], |(printed, _)| printed[learner]);
            let binding = paper.is_some_and(|(_, binding)| binding) && learner != "hat";
            let ours = [0, 1].map(|side| {
                let met = (kappas[side] - printed[side]).abs() <= TOLERANCE;
                spread(pairs, 3, |pair| pair[side].kappa())
                    + if binding {
                        bench.check(
                            Origin::Paper,
                            format!(
                                "{}{learner} within {TOLERANCE} of {}",
                                ["", "grf+"][side],
                                printed[side]
                            ),
                            met,
                        )
                    } else {
                        ""
                    }
            });
            rows.push(vec![
                learner.to_owned(),
                [0, 1].map(|side| fixed(printed[side], 3)).join(" / "),
                ours.join(" / "),
                spread(pairs, 3, |pair| pair[2].kappa()),
                fixed(printed[2], 1),
                percent(mean(pairs, |pair| self.mcnemar_share(pair))),
                both(Run::seconds).map(|seconds| fixed(1e3 * seconds, 1)).join(" / "),
            ]);
        }
        for baseline in ["no-change", "majority"] {
            let kappa = run(baseline, table, &protocol, 1)?.kappa();
            rows.push(vec![
                baseline.to_owned(),
                String::new(),
                fixed(kappa.unwrap_or(f64::NAN), 3),
            ]);
        }
        Ok(bench.show(
            title,
            &[
                "learner",
                "kappa, paper",
                "kappa, ours",
                "default `grf`",
                "McNemar, paper",
                "McNemar, ours",
                "time, ms",
            ],
            rows,
        )?)
    }

    fn mcnemar_share(&self, [plain, encoded, _]: &[Run; 3]) -> Option<f64> {
        let mut test = SlidingMcNemar::new(self.window, 0.05).ok()?;
        for (&first, &second) in plain.hits.iter().zip(&encoded.hits) {
            test.record(first, second);
        }
        test.share()
    }
}

fn scale_whole(table: &Table) -> Result<Table> {
    let mut scaler = MinMaxSettings::default().build(&driftlearn::Context::new(&table.schema))?;
    table.batch.iter().try_for_each(|(x, _)| scaler.learn_one(x))?;
    let mut batch = Batch::new(table.schema.width());
    table.batch.iter().try_for_each(|(x, class)| batch.push(&scaler.transform_one(x)?, class))?;
    Ok(Table::new(table.schema.clone(), batch))
}
