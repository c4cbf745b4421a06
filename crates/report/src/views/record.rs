//! An evaluation for programs to read.

use columns::{Kind, Layout};
use eval::{LateLabels, ScoredTask, Summary};
use metrics::{Confusion, Measured};
use serde_json::{Map, Value, json};

/// The scores, columns and gauges of a model's run, as one JSON object.
pub fn json<T: ScoredTask>(model: &str, layout: &Layout, summary: &Summary<T>) -> Value {
    let schema = layout.schema();
    let mut columns = json!({ "target": schema.target });
    for kind in Kind::ALL {
        columns[kind.name()] = layout.names_of(kind).collect();
    }
    columns["row_id"] = layout.id().into();
    columns["weight"] = layout.weight().into();
    columns["clock"] = layout.clock().into();
    let gauges = summary.gauges.iter().map(|gauge| (gauge.name.clone(), json!(gauge.value)));
    let mut object = json!({ "model": model, "task": T::KIND });
    object["rows"] = summary.rows.into();
    object["scored"] = summary.scored.into();
    object["unanswered"] = summary.unanswered.into();
    object["out_of_order"] = summary.out_of_order.into();
    let of_classes = summary.scores.of_classes();
    if let Some(scores) = of_classes {
        object["positive"] =
            json!(scores.search().positive().and_then(|at| schema.classes.get(at)));
    }
    add_scores(&mut object, summary.named_scores());
    if let Some(scores) = of_classes {
        object["classes"] = classes(&schema.classes, scores.confusion());
    }
    object["columns"] = columns;
    object["unreadable"] = Value::from_iter(layout.unreadable());
    object["model_seconds"] = summary.model_time.as_secs_f64().into();
    object["memory_bytes"] = summary.memory_bytes.into();
    object["gauges"] = gauges.collect::<Map<_, _>>().into();
    object
}

fn classes(names: &[String], confusion: &Confusion) -> Value {
    let class = |(class, label): (usize, &String)| {
        let rows = confusion.support(class);
        json!({
            "label": label,
            "rows": if rows.fract() == 0.0 { json!(rows as u64) } else { json!(rows) },
            "precision": confusion.precision(class),
            "recall": confusion.recall(class),
            "f1": confusion.f1(class),
        })
    };
    names.iter().enumerate().map(class).collect()
}

/// Puts [named scores](Summary::named_scores) into an object. `flagged` is null if no row could be.
pub fn add_scores<'a>(
    object: &mut Value,
    scores: impl IntoIterator<Item = (&'a str, Option<f64>)>,
) {
    for (name, score) in scores {
        match name.split_once('.') {
            Some((group, name)) => object[group][name] = score.into(),
            None => object[name] = score.into(),
        }
    }
    let flagged = object.get("flagged").and_then(Value::as_object);
    if flagged.is_some_and(|flagged| flagged.values().all(Value::is_null)) {
        object["flagged"] = Value::Null;
    }
}

/// The counts of late labels by their names. Two of them only exist where a label is assumed.
pub fn late_labels(late: LateLabels, is_assumed: bool) -> Vec<(&'static str, u64)> {
    let mut counts = vec![("matched", late.matched)];
    if is_assumed {
        counts.extend([("assumed", late.assumed), ("too_late", late.too_late)]);
    }
    counts.extend([("pending", late.pending), ("expired", late.expired)]);
    counts.extend([("unknown", late.unknown), ("repeated", late.repeated)]);
    counts
}
