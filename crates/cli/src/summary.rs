//! A finished run, for people and for programs.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use driftlearn::columns::{Kind, Layout, printable};
use driftlearn::eval::{Estimate, ScoredTask, Summary};
use driftlearn::kernels::simd_level;
use driftlearn::metrics::Measured;
use driftlearn::report::{Block, Table, views};
use driftlearn::session::{LearnedInput, Session};
use driftlearn::stream::{Explanation, Gauge};
use driftlearn::{Schema, TaskSpec};
use indicatif::{HumanBytes, HumanCount};
use serde_json::{Value, json};

use crate::alarms::Alarms;
use crate::learned_inputs;
use crate::spelling::{Line, decimal, percent};

/// Longer lists of names are cut short in the text; the JSON has them all.
const NAMES_SHOWN: usize = 12;
/// Longer explanations are cut short on a page.
const RULES_SHOWN: usize = 200;
/// Those of the columns that have changed.
const MOST_CHARTS: usize = 6;
const SCORES_OF_POSITIVE: [Line; 4] = [
    ("average precision", "average_precision", decimal),
    ("AUC", "auc", decimal),
    ("positive rate", "positive_rate", percent),
    ("  mean probability", "mean_probability", percent),
];
const SCORES_OF_FLAGS: [Line; 3] = [
    ("flagged", "flagged.share", percent),
    ("  precision", "flagged.precision", percent),
    ("  recall", "flagged.recall", percent),
];
const SCORES: [Line; 11] = [
    ("accuracy", "accuracy", percent),
    ("  no-change baseline", "baselines.no_change", percent),
    ("  majority baseline", "baselines.majority", percent),
    ("kappa", "kappa", decimal),
    ("  against no-change", "kappa_t", decimal),
    ("  against majority", "kappa_m", decimal),
    ("balanced accuracy", "balanced_accuracy", percent),
    ("G-mean", "g_mean", percent),
    ("macro F1", "macro_f1", decimal),
    ("log loss", "log_loss", decimal),
    ("calibration error", "calibration_error", decimal),
];
const SCORES_OF_NUMBER: [Line; 8] = [
    ("MAE", "mae", views::spell_number),
    ("  last baseline", "baselines.last", views::spell_number),
    ("  mean baseline", "baselines.mean", views::spell_number),
    ("RMSE", "rmse", views::spell_number),
    ("R²", "r2", decimal),
    ("bias", "bias", views::spell_number),
    ("in the 90% interval", "coverage", percent),
    ("  its mean width", "interval_width", views::spell_number),
];

const UNDEFINED: &str = "undefined";

pub fn why_nothing_is_scored(summary: &Summary<impl ScoredTask>) -> &'static str {
    match summary.unanswered {
        0 => {
            "no row was scored: check --warmup, --holdout and --limit, and that the label column is filled"
        }
        _ => {
            "no row was scored, because all came before the first label: check --delay, --batch and --after"
        }
    }
}

/// Prints a result, on standard error if the predictions have standard output.
pub fn print(text: &str, predictions: Option<&Path>) -> anyhow::Result<()> {
    let text = printable(text);
    let taken = predictions.is_some_and(crate::standard::is_standard);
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
    /// The text below the facts.
    sections: String,
}

impl Report {
    pub fn new(model: &str, layout: &Layout, summary: &Summary<impl ScoredTask>) -> Self {
        Self {
            json: json(model, layout, summary),
            facts: facts(model, layout, summary),
            sections: String::new(),
        }
    }

    /// A session's result, with the columns and the rows that its model did not get at once.
    pub fn of_session<B: TaskSpec>(session: &Session<B>, summary: &Summary<B::Task>) -> Self {
        let mut report = Self::new(session.name(), session.layout(), summary);
        report.json["columns"]["left_out"] = session.left_out().into();
        report.add_line("left out by the model", &list(session.left_out()));
        if let Some(column) = session.key_column() {
            report.json["key"] = column.into();
            report.json["keys"] = session.key_count().into();
            report.add_line(
                "keys",
                &format!("{}, in {}", HumanCount(session.key_count()), list([column])),
            );
        }
        report.json["skipped"] = session.skipped().into();
        if session.skipped() > 0 {
            report.add_line("bad rows skipped", &HumanCount(session.skipped()).to_string());
        }
        let layout = session.layout();
        let is_assumed = session.policy().assume.is_some();
        report.add_line("row id", &list(layout.id()));
        if layout.id().is_some() || is_assumed {
            let counts = views::late_labels(summary.late_labels, is_assumed);
            report.json["late_labels"] = counts.iter().copied().collect();
            let spell = |(name, count): (&str, u64)| {
                format!("{} {}", HumanCount(count), name.replace('_', " "))
            };
            report.add_line("late labels", &list(counts.into_iter().map(spell)));
        }
        if let Some(estimate) = session.estimate() {
            report.add_estimate(estimate);
        }
        report
    }

    fn add_estimate(&mut self, estimate: Estimate) {
        self.json["estimate"] = json!(estimate);
        let scores = [
            estimate.average_precision.map(|score| format!("average precision {}", decimal(score))),
            estimate.auc.map(|score| format!("AUC {}", decimal(score))),
            Some(format!("accuracy {}", percent(estimate.accuracy))),
        ];
        let rows = HumanCount(estimate.rows as u64);
        self.add_line(
            "estimated",
            &format!("{}, for {rows} rows that wait", list(scores.iter().flatten())),
        );
        self.add_line("", "from the model's own probabilities, which cannot see a change in what the features mean");
    }

    /// Adds a line to the text, unless its value is empty.
    pub fn add_line(&mut self, name: &str, value: &str) {
        if !value.is_empty() {
            self.facts.push((name.into(), value.into()));
        }
    }

    pub fn add_section(&mut self, text: &str) {
        self.sections += &format!("\n{text}");
    }

    /// Sets one input's own figures beside those of all. This run has taken `new_rows` of it.
    pub fn add_input(&mut self, input: &LearnedInput<impl ScoredTask>, new_rows: u64) {
        self.json["input"] = learned_inputs::json(input);
        self.json["input"]["new_rows"] = new_rows.into();
        let rows = HumanCount(input.rows());
        let scored = HumanCount(input.scored());
        let mut parts =
            vec![format!("{}: {rows} rows, of which {scored} scored", list([input.name()]))];
        parts.extend((new_rows < input.rows()).then(|| format!("{} new", HumanCount(new_rows))));
        parts.extend(learned_inputs::remark(input).map(String::from));
        let after_rows = self.facts.iter().position(|fact| fact.0 == "rows").map_or(0, |at| at + 1);
        self.facts.insert(after_rows, ("this input".into(), parts.join("; ")));
        let all = [&SCORES[..], &SCORES_OF_POSITIVE, &SCORES_OF_FLAGS, &SCORES_OF_NUMBER].concat();
        for (line, name, spell) in all {
            if input.scored() == 0 && learned_inputs::score(input, name).is_none() {
                continue;
            }
            if let Some((_, value)) = self.facts.iter_mut().find(|fact| fact.0 == line) {
                let own = learned_inputs::score(input, name).map_or(UNDEFINED.into(), spell);
                *value = format!("{value:<12}this input {own}");
            }
        }
    }

    /// For a run without a checkpoint, whose one input has all the figures.
    pub fn add_only_input(&mut self, name: &str, rows: u64, summary: &Summary<impl ScoredTask>) {
        self.json["input"] = json!({ "name": name, "rows": rows, "scored": summary.scored });
        self.json["input"]["unanswered"] = summary.unanswered.into();
        views::add_scores(&mut self.json["input"], summary.named_scores());
    }

    pub fn add_explanation(&mut self, explanation: Option<Explanation>) -> serde_json::Result<()> {
        let Some(explanation) = explanation else { return Ok(()) };
        self.json["explanation"] = serde_json::to_value(&explanation)?;
        self.json["explanation"]["text"] = explanation.to_string().lines().collect();
        self.add_section(&explanation.to_string());
        Ok(())
    }

    pub fn add_importance<B: TaskSpec>(&mut self, session: &Session<B>) {
        let Some(importance) = session.importance() else { return };
        views::add_importance(&mut self.json, importance, session.layout());
        let table = views::importance_table(importance, session.layout());
        if table.rows.is_empty() {
            return self.add_section("No answer has depended on any column.\n");
        }
        let line = |row: &Vec<String>| format!("{:<21} {:>10}{:>10}\n", row[0], row[1], row[2]);
        self.add_section(&String::from_iter(
            [&table.header].into_iter().chain(&table.rows).map(line),
        ));
    }

    pub fn add_alarms(&mut self, alarms: &Alarms) {
        self.json["alarms"] = alarms.json();
        if alarms.count > 0 {
            let columns = BTreeSet::from_iter(alarms.kept().0.iter().map(|alarm| &*alarm.column));
            self.add_line("changes", &format!("{}, in {}", alarms.count, list(columns)));
        }
    }

    /// The page of a session, with what has changed and which columns matter.
    pub fn page<B: TaskSpec>(
        &self,
        session: &Session<B>,
        mut result: Summary<B::Task>,
        alarms: &Alarms,
    ) -> Vec<Block> {
        let mut findings = Vec::new();
        if let Some(values) = session.values() {
            if let Some(chronicle) = &mut result.chronicle {
                chronicle.date_by(values);
            }
            findings = views::changes(alarms.kept(), values, MOST_CHARTS, false);
            let draw = |importance| views::importance(importance, session.layout(), values);
            findings.extend(session.importance().into_iter().flat_map(draw));
        }
        self.blocks(session.schema(), &result, findings, rules(session.explain()))
    }

    /// The page of a run. It opens with the score that suits the task, and then has the `findings` about the columns.
    pub fn blocks(
        &self,
        schema: &Schema,
        summary: &Summary<impl ScoredTask>,
        findings: Vec<Block>,
        rules: Vec<Block>,
    ) -> Vec<Block> {
        let model = self.json["model"].as_str().unwrap_or_default();
        let chronicle = summary.chronicle.as_ref();
        let accuracy = chronicle.map(|kept| views::accuracy(model, kept)).unwrap_or_default();
        let search = chronicle.map(|kept| views::search(model, kept)).unwrap_or_default();
        let classes = summary.scores.of_classes();
        let positive_rate = classes.and_then(|scores| scores.search().curve().positive_rate());
        // Always to answer the other class would already look accurate.
        let (leading, lesser) = match positive_rate.is_some_and(|rate| rate < 1.0 / 3.0) {
            true => (search, accuracy),
            false => (accuracy, search),
        };
        let positive = classes.zip(positive_name(schema, &summary.scores));
        let thresholds =
            positive.map(|(scores, name)| views::thresholds(scores.search().curve(), name));
        let uncharted = self.facts.iter().filter(|fact| fact.0 != "gauges").cloned();
        let facts = vec![Block::Heading("Summary".into()), Block::Facts(uncharted.collect())];
        let details = details(model, schema, summary, rules);
        [leading, findings, thresholds.unwrap_or_default(), facts, lesser, details].concat()
    }

    pub fn render(self, as_json: bool) -> String {
        if as_json { format!("{:#}\n", self.json) } else { lines(&self.facts) + &self.sections }
    }
}

pub fn lines(facts: &[(String, String)]) -> String {
    facts.iter().map(|(name, value)| format!("{name:<22}{value}\n")).collect()
}

/// The end of a page: how the answers were wrong, the `rules`, and the gauges.
pub fn details(
    model: &str,
    schema: &Schema,
    summary: &Summary<impl ScoredTask>,
    rules: Vec<Block>,
) -> Vec<Block> {
    let chronicle = summary.chronicle.as_ref();
    let gauges = chronicle.map(views::structure).unwrap_or_default();
    let Some(scores) = summary.scores.of_classes() else {
        let numbers = chronicle.map(|kept| views::numbers(model, &schema.target, kept));
        return [numbers.unwrap_or_default(), rules, gauges].concat();
    };
    let positive = positive_name(schema, scores).filter(|_| scores.is_positive_rare());
    let calibration = match positive {
        Some(class) => views::rare_calibration(&scores.telling_calibration(), class),
        None => views::calibration(scores.calibration()),
    };
    [views::confusion(scores.confusion(), &schema.classes), calibration, rules, gauges].concat()
}

fn positive_name<'a>(schema: &'a Schema, scores: &impl Measured) -> Option<&'a str> {
    schema.classes.get(scores.of_classes()?.search().positive()?).map(String::as_str)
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

pub fn curve(summary: &Summary<impl ScoredTask>) -> Table {
    summary.chronicle.as_ref().map(views::scores_curve).unwrap_or_default()
}

/// How the columns were read, and how many rows.
pub fn reading(layout: &Layout, summary: &Summary<impl ScoredTask>) -> Vec<(String, String)> {
    let schema = layout.schema();
    let values = summary.scores.of_classes().map_or("a number".into(), |_| list(&schema.classes));
    let label = format!("{} ({values})", list([&schema.target]));
    let unreadable =
        layout.unreadable().map(|(name, count)| format!("{} in {name}", HumanCount(count)));
    let mut rows =
        format!("{}, of which {} scored", HumanCount(summary.rows), HumanCount(summary.scored));
    if summary.unanswered > 0 {
        rows += &format!("; {} came before any label", HumanCount(summary.unanswered));
    }
    let out_of_order =
        (summary.out_of_order > 0).then(|| HumanCount(summary.out_of_order).to_string());
    let mut lines = vec![("label", label)];
    lines.push(("positive class", list(positive_name(schema, &summary.scores))));
    lines.extend(Kind::ALL.map(|kind| (kind.name(), list(layout.names_of(kind)))));
    lines.extend([("weight", list(layout.weight())), ("unreadable cells", list(unreadable))]);
    lines.extend([("rows", rows), ("rows out of order", list(out_of_order))]);
    lines.retain(|(_, value)| !value.is_empty());
    lines.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

pub fn json(model: &str, layout: &Layout, summary: &Summary<impl ScoredTask>) -> Value {
    let mut json = views::json(model, layout, summary);
    json["simd"] = simd_level().into();
    json
}

/// Those that have something to say. Where the positive class is rare, its own come first.
fn score_lines(schema: &Schema, summary: &Summary<impl ScoredTask>) -> Vec<Line> {
    let when = |is_shown: bool, lines: &'static [Line]| if is_shown { lines } else { &[] };
    let Some(scores) = summary.scores.of_classes() else {
        return when(summary.scored > 0, &SCORES_OF_NUMBER).to_vec();
    };
    let general = when(summary.scored > 0, &SCORES);
    let positive = when(positive_name(schema, &summary.scores).is_some(), &SCORES_OF_POSITIVE);
    let flags = when(summary.flags.rows > 0, &SCORES_OF_FLAGS);
    match scores.is_positive_rare() {
        true => [positive, flags, general].concat(),
        false => [general, positive, flags].concat(),
    }
}

fn facts(
    model: &str,
    layout: &Layout,
    summary: &Summary<impl ScoredTask>,
) -> Vec<(String, String)> {
    let mut facts = vec![("model".into(), model.into())];
    facts.extend(reading(layout, summary));
    let scores = summary.named_scores();
    for (line, name, spell) in score_lines(layout.schema(), summary) {
        let score = scores.iter().find(|score| score.0 == name).and_then(|score| score.1);
        facts.push((line.into(), score.map_or(UNDEFINED.into(), spell)));
    }
    let time = format!("{:.3} s (SIMD: {})", summary.model_time.as_secs_f64(), simd_level());
    facts.push(("model time".into(), time));
    facts.push(("model size".into(), HumanBytes(summary.memory_bytes as u64).to_string()));
    let gauge = |gauge: &Gauge| format!("{} {}", gauge.name, (gauge.value * 1e3).round() / 1e3);
    if !summary.gauges.is_empty() {
        facts.push(("gauges".into(), list(summary.gauges.iter().map(gauge))));
    }
    facts
}

/// Names from the input, without the control characters that a terminal would obey.
pub fn list(names: impl IntoIterator<Item: AsRef<str>>) -> String {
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
