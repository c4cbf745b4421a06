//! The inputs that a checkpoint has learned, for people and for programs.

use driftlearn::eval::ScoredTask;
use driftlearn::metrics::{Measured, Scores};
use driftlearn::report::views::{add_scores, spell_number};
use driftlearn::session::LearnedInput;
use indicatif::HumanCount;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::spelling::{Line, decimal, percent};

/// When it was last learned from, as in `2025-03-01T06:00:00Z`.
pub fn time(input: &LearnedInput<impl ScoredTask>) -> Option<String> {
    let seconds = i64::try_from(input.time()).ok().filter(|&seconds| seconds > 0)?;
    Some(Timestamp::from_second(seconds).ok()?.to_string())
}

pub fn score(input: &LearnedInput<impl ScoredTask>, name: &str) -> Option<f64> {
    input.scores().find(|score| score.0 == name)?.1
}

pub fn json(input: &LearnedInput<impl ScoredTask>) -> Value {
    let mut object = json!({
        "name": input.name(),
        "time": time(input),
        "finished": input.is_finished(),
        "last_row_waits": input.has_waiting_row(),
        "rows": input.rows(),
        "scored": input.scored(),
        "unanswered": input.unanswered(),
    });
    add_scores(&mut object, input.scores());
    object
}

/// What sets it apart from an input that was learned to its end, if anything does.
pub fn remark(input: &LearnedInput<impl ScoredTask>) -> Option<&'static str> {
    if input.has_waiting_row() {
        return Some("its last row has no line break, and is learned with the next input");
    }
    (!input.is_finished()).then_some("not finished")
}

/// A line for each, oldest first.
pub fn table(inputs: &[LearnedInput<impl ScoredTask>], all: &impl Measured) -> String {
    const LOG_LOSS: Line = ("log loss", "log_loss", decimal);
    let [first, second]: [Line; 2] = match all.of_classes().map(Scores::is_positive_rare) {
        Some(true) => [("avg. prec.", "average_precision", decimal), LOG_LOSS],
        Some(false) => [("accuracy", "accuracy", percent), LOG_LOSS],
        None => [("MAE", "mae", spell_number), ("coverage", "coverage", percent)],
    };
    let line = |[time, rows, scored, first, second, name]: [&str; 6]| {
        format!("{time:<22}{rows:>11}{scored:>11}{first:>11}{second:>11}  {name}\n")
    };
    let mut table = line(["learned", "rows", "scored", first.0, second.0, "input"]);
    for input in inputs {
        let shown = |(_, name, spell): Line| score(input, name).map_or("-".into(), spell);
        let remark = remark(input).map(|remark| format!(" ({remark})")).unwrap_or_default();
        table += &line([
            &time(input).unwrap_or_default(),
            &HumanCount(input.rows()).to_string(),
            &HumanCount(input.scored()).to_string(),
            &shown(first),
            &shown(second),
            &(input.name().replace('\n', " ") + &remark),
        ]);
    }
    table
}
