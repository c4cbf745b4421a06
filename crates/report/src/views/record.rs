//! An evaluation for programs to read.

use columns::{Kind, Layout};
use eval::{ScoredTask, Summary};
use serde_json::{Map, Value, json};
use stream::Classification;

/// The scores, columns and gauges of a model's run, as one JSON object.
pub fn json(model: &str, layout: &Layout, summary: &Summary) -> Value {
    let schema = layout.schema();
    let mut columns = json!({ "target": schema.target });
    for kind in Kind::ALL {
        columns[kind.name()] = layout.names_of(kind).collect();
    }
    columns["row_id"] = layout.id().into();
    let (scores, confusion) = (&summary.scores, summary.scores.confusion());
    let class = |(class, label): (usize, &String)| {
        json!({
            "label": label,
            "rows": confusion.support(class) as u64,
            "precision": confusion.precision(class),
            "recall": confusion.recall(class),
            "f1": confusion.f1(class),
        })
    };
    let gauges = summary.gauges.iter().map(|gauge| (gauge.name.clone(), json!(gauge.value)));
    let mut object = json!({ "model": model, "rows": summary.rows, "scored": summary.scored });
    add_scores(&mut object, Classification::named(scores));
    object["classes"] = schema.classes.iter().enumerate().map(class).collect();
    object["columns"] = columns;
    object["unreadable"] = Value::from_iter(layout.unreadable());
    object["model_seconds"] = summary.model_time.as_secs_f64().into();
    object["memory_bytes"] = summary.memory_bytes.into();
    object["gauges"] = gauges.collect::<Map<_, _>>().into();
    object
}

/// Puts [named scores](ScoredTask::named) into an object.
pub fn add_scores<'a>(
    object: &mut Value,
    scores: impl IntoIterator<Item = (&'a str, Option<f64>)>,
) {
    for (name, score) in scores {
        match name.strip_prefix("baselines.") {
            Some(baseline) => object["baselines"][baseline] = score.into(),
            None => object[name] = score.into(),
        }
    }
}
