//! An evaluation for programs to read.

use columns::{Kind, Layout};
use eval::Summary;
use serde_json::{Map, Value, json};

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
    json!({
        "model": model,
        "rows": summary.rows,
        "scored": summary.scored,
        "accuracy": scores.accuracy(),
        "kappa": scores.kappa(),
        "kappa_t": scores.kappa_t(),
        "kappa_m": scores.kappa_m(),
        "balanced_accuracy": confusion.balanced_accuracy(),
        "g_mean": confusion.g_mean(),
        "macro_f1": confusion.macro_f1(),
        "log_loss": scores.log_loss(),
        "calibration_error": scores.calibration().error(),
        "baselines": { "no_change": scores.no_change_accuracy(), "majority": scores.majority_accuracy() },
        "classes": schema.classes.iter().enumerate().map(class).collect::<Vec<_>>(),
        "columns": columns,
        "unreadable": Value::from_iter(layout.unreadable()),
        "model_seconds": summary.model_time.as_secs_f64(),
        "memory_bytes": summary.memory_bytes,
        "gauges": gauges.collect::<Map<_, _>>(),
    })
}
