//! A finished run, for people and for programs.

use std::io::{self, Write};
use std::path::Path;

use driftlearn::columns::{Kind, Layout};
use driftlearn::eval::Summary;
use driftlearn::kernels::simd_level;
use driftlearn::report::{Block, Table, views};
use driftlearn::stream::Explanation;
use driftlearn::{Schema, Session};
use indicatif::{HumanBytes, HumanCount};
use serde_json::Value;

/// Longer lists of names are cut short in the text; the JSON has them all.
const NAMES_SHOWN: usize = 12;
/// Longer explanations are cut short on a page.
const RULES_SHOWN: usize = 200;
pub const NOTHING_SCORED: &str =
    "no row was scored: check --warmup, --holdout and --limit, and that the label column is filled";

/// Prints a result, on standard error if the predictions have standard output.
pub fn print(text: &str, predictions: Option<&Path>) -> anyhow::Result<()> {
    let taken = predictions.is_some_and(crate::input::is_standard);
    Ok(if taken {
        io::stderr().write_all(text.as_bytes())
    } else {
        io::stdout().write_all(text.as_bytes())
    }?)
}

/// A result in both its forms.
pub struct Report {
    pub json: Value,
    facts: Vec<(String, String)>,
    explanation: String,
}

impl Report {
    pub fn new(model: &str, layout: &Layout, summary: &Summary) -> Self {
        Self {
            json: json(model, layout, summary),
            facts: facts(model, layout, summary),
            explanation: String::new(),
        }
    }

    /// A session's result, with the columns and the rows that its model did not get at once.
    pub fn of_session(session: &Session, summary: &Summary) -> Self {
        let mut report = Self::new(session.name(), session.layout(), summary);
        report.json["columns"]["left_out"] = session.left_out().into();
        report.add_line("left out by the model", &list(session.left_out()));
        report.json["skipped"] = session.skipped().into();
        if session.skipped() > 0 {
            report.add_line("bad rows skipped", &HumanCount(session.skipped()).to_string());
        }
        if let Some(id) = session.layout().id() {
            let late = summary.late_labels;
            let counts = [
                ("matched", late.matched),
                ("pending", late.pending),
                ("expired", late.expired),
                ("unknown", late.unknown),
                ("repeated", late.repeated),
            ];
            report.json["late_labels"] = counts.into_iter().collect();
            report.add_line("row id", &list([id]));
            let counts = counts.map(|(name, count)| format!("{} {name}", HumanCount(count)));
            report.add_line("late labels", &counts.join(", "));
        }
        report
    }

    /// Adds a line to the text, unless its value is empty.
    pub fn add_line(&mut self, name: &str, value: &str) {
        if !value.is_empty() {
            self.facts.push((name.into(), value.into()));
        }
    }

    pub fn add_explanation(&mut self, explanation: Option<Explanation>) -> serde_json::Result<()> {
        let Some(explanation) = explanation else { return Ok(()) };
        self.json["explanation"] = serde_json::to_value(&explanation)?;
        self.json["explanation"]["text"] = explanation.to_string().lines().collect();
        self.explanation = format!("\n{explanation}");
        Ok(())
    }

    /// The page of a run, up to its rules.
    pub fn blocks(&self, schema: &Schema, summary: &Summary) -> Vec<Block> {
        let model = self.json["model"].as_str().unwrap_or_default();
        let accuracy = summary.chronicle.as_ref().map(|kept| views::accuracy(model, kept));
        let uncharted = self.facts.iter().filter(|fact| fact.0 != "gauges").cloned();
        let facts = vec![Block::Heading("Summary".into()), Block::Facts(uncharted.collect())];
        [accuracy.unwrap_or_default(), facts, details(schema, summary)].concat()
    }

    pub fn render(self, as_json: bool) -> String {
        if as_json { format!("{:#}\n", self.json) } else { lines(&self.facts) + &self.explanation }
    }
}

pub fn lines(facts: &[(String, String)]) -> String {
    facts.iter().map(|(name, value)| format!("{name:<22}{value}\n")).collect()
}

pub fn details(schema: &Schema, Summary { chronicle, scores, .. }: &Summary) -> Vec<Block> {
    let structure = chronicle.as_ref().map(views::structure).unwrap_or_default();
    [
        structure,
        views::confusion(scores.confusion(), &schema.classes),
        views::calibration(scores.calibration()),
    ]
    .concat()
}

pub fn rules(explanation: Option<Explanation>) -> Vec<Block> {
    let text = explanation.map(|explanation| explanation.to_string()).unwrap_or_default();
    let shortened = |line: &str| String::from_iter(line.chars().take(500));
    let mut shown = Vec::from_iter(text.lines().take(RULES_SHOWN).map(shortened));
    let more = text.lines().count() - shown.len();
    shown.extend(
        (more > 0).then(|| format!("... and {more} more lines, which `run --explain` prints")),
    );
    if shown.is_empty() {
        Vec::new()
    } else {
        vec![Block::Heading("What the model has learned".into()), Block::Code(shown.join("\n"))]
    }
}

pub fn curve(summary: &Summary) -> Table {
    summary
        .chronicle
        .as_ref()
        .map(|kept| {
            views::curve(kept.timeline(), kept.timeline().figures().len() - kept.gauges().count())
        })
        .unwrap_or_default()
}

/// How the columns were read, and how many rows.
pub fn reading(layout: &Layout, summary: &Summary) -> Vec<(String, String)> {
    let schema = layout.schema();
    let label = format!("{} ({})", list([&schema.target]), list(&schema.classes));
    let unreadable =
        layout.unreadable().map(|(name, count)| format!("{} in {name}", HumanCount(count)));
    let rows =
        format!("{}, of which {} scored", HumanCount(summary.rows), HumanCount(summary.scored));
    let mut lines = vec![("label", label)];
    lines.extend(Kind::ALL.map(|kind| (kind.name(), list(layout.names_of(kind)))));
    lines.extend([("unreadable cells", list(unreadable)), ("rows", rows)]);
    lines.retain(|(_, value)| !value.is_empty());
    lines.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

pub fn json(model: &str, layout: &Layout, summary: &Summary) -> Value {
    let mut json = views::json(model, layout, summary);
    json["simd"] = simd_level().into();
    json
}

fn facts(model: &str, layout: &Layout, summary: &Summary) -> Vec<(String, String)> {
    let (scores, confusion) = (&summary.scores, summary.scores.confusion());
    let percent = |share: Option<f64>| {
        share.map_or("undefined".into(), |share| format!("{:.2}%", 100.0 * share))
    };
    let decimal =
        |score: Option<f64>| score.map_or("undefined".into(), |score| format!("{score:.3}"));
    let gauges = summary
        .gauges
        .iter()
        .map(|gauge| format!("{} {}", gauge.name, (gauge.value * 1e3).round() / 1e3));
    let lines = [
        ("accuracy", percent(scores.accuracy())),
        ("  no-change baseline", percent(scores.no_change_accuracy())),
        ("  majority baseline", percent(scores.majority_accuracy())),
        ("kappa", decimal(scores.kappa())),
        ("  against no-change", decimal(scores.kappa_t())),
        ("  against majority", decimal(scores.kappa_m())),
        ("balanced accuracy", percent(confusion.balanced_accuracy())),
        ("G-mean", percent(confusion.g_mean())),
        ("macro F1", decimal(confusion.macro_f1())),
        ("log loss", decimal(scores.log_loss())),
        ("calibration error", decimal(scores.calibration().error())),
        (
            "model time",
            format!("{:.3} s (SIMD: {})", summary.model_time.as_secs_f64(), simd_level()),
        ),
        ("model size", HumanBytes(summary.memory_bytes as u64).to_string()),
        ("gauges", list(gauges)),
    ];
    let filled = lines
        .into_iter()
        .filter(|(_, value)| !value.is_empty() && (summary.scored > 0 || value != "undefined"));
    let opening = [("model".into(), model.into())].into_iter().chain(reading(layout, summary));
    opening.chain(filled.map(|(name, value)| (name.into(), value))).collect()
}

/// Names from the input, without the control characters that a terminal would obey.
fn list(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names
        .by_ref()
        .take(NAMES_SHOWN)
        .map(|name| name.as_ref().replace(char::is_control, " "))
        .collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
