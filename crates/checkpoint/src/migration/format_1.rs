//! From format 1 to format 2. The models are stored alike in both, but for the papers' systems, and the
//! parts that `auto` adds when it is loaded.

use std::collections::{BTreeMap, HashSet};

use ciborium::Value;

use super::tree::{field, list, map, put, rewrite_each, take};

/// A layout counts as having seen so many rows, which makes any column that appears now a late one.
const ROWS: u64 = 128;

pub(super) fn upgrade(content: &mut Value) -> Option<()> {
    super::format_1_systems::upgrade(content)?;
    rewrite_each(content, &["schema", "literal", "unused", "decimal", "spare"], upgrade_layout)?;
    rewrite_each(content, &["schedule", "driver", "referee", "held"], upgrade_evaluator)?;
    rewrite_each(content, &["spec", "layout", "model", "evaluator", "progress"], upgrade_session)
}

/// Each feature was one column, whose kind was settled.
fn upgrade_layout(layout: &mut Value) -> Option<()> {
    let schema = take(layout, "schema")?;
    let literal = take(layout, "literal")?.into_array().ok()?;
    let features = field(&schema, "features")?.as_array()?;
    let spare = usize::try_from(field(layout, "spare")?.as_integer()?).ok()?;
    let named = features.len().checked_sub(spare)?;
    let literal_names: HashSet<&str> = literal.iter().filter_map(Value::as_text).collect();
    let origin = |name: &Value| {
        let is_literal = name.as_text().is_some_and(|name| literal_names.contains(name));
        Value::from(if is_literal { "given" } else { "inferred" })
    };

    let mut columns = Vec::new();
    for (position, feature) in features[..named].iter().enumerate() {
        let name = field(feature, "name")?;
        let categories = field(field(feature, "kind")?, "nominal");
        let (kind, part) =
            if categories.is_some() { ("nominal", "category") } else { ("numeric", "number") };
        let is_listed =
            categories.and_then(|kind| field(kind, "declared")).is_some_and(Value::is_integer);
        let slot = map([
            ("part", part.into()),
            ("position", (position as u64).into()),
            ("is_wanted", true.into()),
        ]);
        columns.push(map([
            ("name", name.clone()),
            ("origin", if is_listed { "listed".into() } else { origin(name) }),
            ("kind", kind.into()),
            ("is_settled", true.into()),
            ("slots", list([slot])),
            // How often it has gaps is not known, so it starts at one row in two.
            ("gaps", map([("rows", (ROWS / 2).into())])),
        ]));
    }
    // Nothing tells one that was left out for its kind from one that the user ignored, perhaps as a leak.
    for name in take(layout, "unused")?.into_array().ok()? {
        columns.push(map([("name", name), ("origin", "ignored".into())]));
    }

    let target = field(&schema, "target")?;
    let rules = map([
        ("label_origin", origin(target)),
        ("label_is_named", (spare == 0 || target.as_text() != Some("class")).into()),
    ]);
    let has_commas = field(layout, "decimal")?.as_text()? == "comma";
    *layout = map([
        ("columns", Value::Array(columns)),
        ("id", take(layout, "id")?),
        ("rules", rules),
        ("spare", list((named..features.len()).map(|position| (position as u64).into()))),
        ("habits", map([("decimal", if has_commas { -4 } else { 0 }.into())])),
        ("rows", ROWS.into()),
        ("schema", schema),
    ]);
    Some(())
}

/// The rows that waited by the schedule, and those that waited under an id, join one queue.
fn upgrade_evaluator(evaluator: &mut Value) -> Option<()> {
    let mut rows = BTreeMap::new();
    let mut enqueue = |row: &mut Value, answer, guesses| {
        let number = take(row, "row")?;
        let waiting = map([
            ("x", take(row, "x")?),
            ("tokens", list([])),
            ("memo", take(row, "memo")?),
            ("answer", answer),
            ("guesses", guesses),
        ]);
        rows.insert(number.as_integer()?, waiting);
        Some(number)
    };

    let mut scheduled = Vec::new();
    for mut row in take(&mut take(evaluator, "driver")?, "pending")?.into_array().ok()? {
        let no_guesses = map([("no_change", Value::Null), ("majority", Value::Null)]);
        scheduled.push(list([enqueue(&mut row, list([]), no_guesses)?, take(&mut row, "class")?]));
    }
    let mut held = take(evaluator, "held")?;
    let mut ids = Vec::new();
    for (id, mut row) in take(&mut held, "waiting")?.into_map().ok()? {
        let answer = take(&mut row, "probabilities")?;
        let guesses = take(&mut row, "guesses")?;
        ids.push((id, enqueue(&mut row, answer, guesses)?));
    }
    let mut labelled_ids = take(&mut held, "answered")?.into_array().ok()?;
    drop_zero_fractions(ids.iter_mut().map(|(id, _)| id).chain(&mut labelled_ids).collect());
    let queue = map([
        ("rows", Value::Map(rows.into_iter().map(|(number, row)| (number.into(), row)).collect())),
        ("scheduled", Value::Array(scheduled)),
        ("ids", Value::Map(ids)),
        (
            "labelled_ids",
            Value::Map(labelled_ids.into_iter().map(|id| (id, "told".into())).collect()),
        ),
        ("tally", take(&mut held, "tally")?),
    ]);

    let mut scoreboard = take(evaluator, "referee")?;
    let totals = map([
        ("scorer", take(&mut scoreboard, "scorer")?),
        ("scored", take(&mut scoreboard, "scored")?),
    ]);
    // No row had a weight.
    let mut baselines = take(&mut scoreboard, "baselines")?;
    let counts = field(&baselines, "counts")?.clone();
    put(&mut baselines, "rows", counts)?;
    let scoreboard = map([("totals", totals), ("baselines", baselines)]);

    let open = take(evaluator, "waiting")?;
    let stamps =
        field(&open, "labels")?.as_array()?.iter().map(|_| list([Value::Null, Value::Null]));
    put(evaluator, "open_stamps", list(stamps))?;
    put(evaluator, "open", open)?;
    put(evaluator, "open_tokens", map([("tokens", list([])), ("ends", list([]))]))?;
    put(evaluator, "queue", queue)?;
    put(evaluator, "scoreboard", scoreboard)
}

/// The id `7.0` is now known as `7`, unless that is taken.
fn drop_zero_fractions(ids: Vec<&mut Value>) {
    let mut taken: HashSet<String> =
        ids.iter().filter_map(|id| id.as_text().map(String::from)).collect();
    for id in ids.into_iter().filter_map(Value::as_text_mut) {
        let Some((whole, "0" | "00")) = id.split_once(['.', ',']) else { continue };
        let digits = whole.strip_prefix('-').unwrap_or(whole);
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        if is_number && taken.insert(whole.to_owned()) {
            id.truncate(whole.len());
        }
    }
}

/// The model took every feature, and its first rows are gone. Python kept two rules in its note.
fn upgrade_session(session: &mut Value) -> Option<()> {
    let note =
        field(field(session, "notes")?, "python").and_then(Value::as_text).unwrap_or_default();
    let absent_is_zero = note.starts_with("{\"zeros\": true");
    let selects = note.split(", ").nth(1) == Some("\"selects\": true");
    let is_from_python = !note.is_empty();
    let mut layout = take(session, "layout")?;
    if is_from_python {
        rewrite_each(&mut layout, &["origin", "kind"], keep_categories_literal)?;
    }
    let mut rules = take(&mut layout, "rules")?;
    put(&mut rules, "absent_is_zero", absent_is_zero.into())?;
    put(&mut rules, "takes_new_columns", (!selects).into())?;
    put(&mut layout, "rules", rules)?;

    let mut features = Vec::new();
    for (position, feature) in
        field(field(&layout, "schema")?, "features")?.as_array()?.iter().enumerate()
    {
        let kind = field(feature, "kind")?;
        features.push(map([
            ("position", (position as u64).into()),
            ("kind", kind.clone()),
            ("is_sparse", (absent_is_zero && kind.is_text()).into()),
        ]));
    }
    let established = map([("established", map([("pause", 0.into()), ("failures", 0.into())]))]);
    let model = map([
        ("spec", take(session, "spec")?),
        ("seed", take(session, "seed")?),
        ("budget", take(session, "budget")?),
        ("shares_budget", false.into()),
        ("learner", take(session, "model")?),
        ("features", Value::Array(features.clone())),
        ("wanted", Value::Array(features)),
        ("generation", 0.into()),
        ("lessons", map([("phase", established), ("rows", list([]))])),
    ]);
    put(session, "layout", layout)?;
    put(session, "model", model)?;

    let mut evaluator = take(session, "evaluator")?;
    rewrite_each(&mut evaluator, &["memo", "answer"], add_generation)?;
    put(session, "evaluator", evaluator)
}

/// Python took any text in a nominal column for a category, even `N/A`.
fn keep_categories_literal(column: &mut Value) -> Option<()> {
    let has = |name, value| field(column, name).and_then(Value::as_text) == Some(value);
    if has("kind", "nominal") && has("origin", "inferred") {
        take(column, "origin")?;
        put(column, "origin", "given".into())?;
    }
    Some(())
}

/// A session's memo now ends in the generation of the model that wrote it.
fn add_generation(row: &mut Value) -> Option<()> {
    let mut memo = take(row, "memo")?.into_array().ok()?;
    if !memo.is_empty() {
        memo.push(0.0.into());
    }
    put(row, "memo", Value::Array(memo))
}
