//! The papers' systems, from format 1 to format 2. Each goes on by the method that it was started with, and
//! has all of its features in use.

use ciborium::Value;

use super::tree::{field, field_mut, list, map, put, rewrite_each, take};

pub(super) fn upgrade(content: &mut Value) -> Option<()> {
    rewrite_each(content, &["parts", "layers", "features", "held", "warnings"], upgrade_dsscn)?;
    rewrite_each(content, &["max_nodes", "fade", "scopes"], |layer| {
        put(layer, "memory", Value::Null)
    })?;
    rewrite_each(content, &["parts", "members", "features", "interlude"], upgrade_neve)?;
    rewrite_each(content, &["settings", "discrepancy", "scale", "network"], upgrade_aomsda)
}

fn numbers(values: &Value) -> Option<Vec<f64>> {
    values.as_array()?.iter().map(Value::as_float).collect()
}

/// From each feature's weight, mean and sum of squares.
fn varying(features: Vec<Vec<f64>>) -> Option<Value> {
    let rows = features.first().and_then(|first| first.first()).map_or(0, |&weight| weight as u64);
    let robust = |moments: &Vec<f64>| {
        let usual = list(moments.iter().map(|&number| number.into()));
        Some(map([("usual", usual), ("last", (*moments.get(1)?).into())]))
    };
    Some(map([
        ("positions", list((0..features.len() as u64).map(Value::from))),
        ("moments", Value::Array(features.iter().map(robust).collect::<Option<_>>()?)),
        ("constants", list([])),
        ("rows", rows.into()),
    ]))
}

fn switch_off(settings: &mut Value, names: &[&str]) -> Option<()> {
    names.iter().try_for_each(|name| put(settings, name, false.into()))
}

fn upgrade_dsscn(stack: &mut Value) -> Option<()> {
    let covariance = field(stack, "features")?;
    let count = field(covariance, "count")?.as_float()?;
    let scatter = numbers(field(covariance, "scatter")?)?;
    let moments = |(feature, mean): (usize, f64)| {
        Some(vec![count, mean, *scatter.get(feature * (feature + 3) / 2)?])
    };
    let means = numbers(field(covariance, "means")?)?;
    let features = means.into_iter().enumerate().map(moments).collect::<Option<_>>()?;
    put(stack, "varying", varying(features)?)?;
    switch_off(
        field_mut(field_mut(stack, "parts")?, "stack")?,
        &["early_start", "correction", "recall"],
    )
}

/// The weights of its moments were shares of 1, and are now rows.
fn upgrade_neve(ensemble: &mut Value) -> Option<()> {
    let settings = field_mut(field_mut(ensemble, "parts")?, "settings")?;
    let block = u64::try_from(field(settings, "block")?.as_integer()?).ok()?;
    let rows = block as f64 / field(settings, "blend")?.as_float()?;
    put(settings, "passes", 0.into())?;
    switch_off(settings, &["confirm", "early_start"])?;

    let in_rows = |moments: &Value| {
        let [weight, mean, scatter] = numbers(moments)?[..] else { return None };
        Some(vec![rows * weight, mean, rows * scatter])
    };
    let features: Vec<_> =
        take(ensemble, "features")?.as_array()?.iter().map(in_rows).collect::<Option<_>>()?;
    let no_rows = map([
        ("width", (features.len() as u64).into()),
        ("values", list([])),
        ("labels", list([])),
    ]);
    put(ensemble, "earlier", no_rows)?;
    put(ensemble, "varying", varying(features)?)
}

fn upgrade_aomsda(model: &mut Value) -> Option<()> {
    let scale = take(model, "scale")?;
    let features =
        field(&scale, "moments")?.as_array()?.iter().map(numbers).collect::<Option<_>>()?;
    put(model, "varying", varying(features)?)?;
    switch_off(field_mut(model, "settings")?, &["agreement", "pooling"])
}
