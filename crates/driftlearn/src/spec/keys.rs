//! From a spec's keys to a settings struct and back, by way of the struct's serde form.

use serde_json::{Map, Number, Value};
use stream::Settings;

use super::{Part, SpecError};

/// One key of a spec.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Key {
    /// Its name.
    pub name: &'static str,
    /// Its value, without brackets; in a [`Description`](crate::Description), the default.
    pub value: String,
    /// What it does.
    pub about: &'static str,
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}={}", self.name, super::syntax::bracketed(&self.value))
    }
}

// The functions that are generic are compiled for each kind of settings, so they do as little as they can.

type Fields = Map<String, Value>;
type KeyList = &'static [(&'static str, &'static str)];

fn to_fields(settings: &impl Settings) -> Fields {
    match serde_json::to_value(settings) {
        Ok(Value::Object(fields)) => fields,
        _ => unreachable!("settings are a struct of plain data"),
    }
}

#[inline(never)]
fn from_fields<S: Settings>(fields: &Fields) -> serde_json::Result<S> {
    S::deserialize(fields)
}

pub(crate) fn describe<S: Settings>(settings: &S) -> Vec<Key> {
    keys_of(&to_fields(settings), S::KEYS)
}

#[inline(never)]
fn keys_of(fields: &Fields, keys: KeyList) -> Vec<Key> {
    keys.iter().map(|&(name, about)| Key { name, value: spell(&fields[name]), about }).collect()
}

fn spell(value: &Value) -> String {
    match value {
        Value::Null => "none".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(spell).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// The preset that the part's `preset` key or else its name stands for, or the defaults, with those of
/// its keys that `S` has.
#[inline(never)]
pub(crate) fn settings<S: Settings>(part: &Part) -> Result<S, SpecError> {
    let preset = part.keys.iter().find(|(key, _)| key == "preset").map_or(&part.name, |key| &key.1);
    let mut settings =
        if preset == "paper" { S::paper() } else { S::preset(preset).unwrap_or_default() };
    // An ensemble comes here for each new member.
    if !part.keys.is_empty() {
        let check = |fields: &Fields| from_fields::<S>(fields).map(drop);
        let fields = with_keys(to_fields(&settings), S::KEYS, part, check)?;
        settings = from_fields(&fields).map_err(|error| refusal(part, &error))?;
    }
    settings.validate().map_err(|error| refusal(part, &error))?;
    Ok(settings)
}

#[inline(never)]
fn refusal(part: &Part, cause: &dyn std::fmt::Display) -> SpecError {
    SpecError(format!("`{}`: {cause}", part.name))
}

/// Sets those of a part's keys that are listed. `check` says whether the fields still make settings.
#[inline(never)]
fn with_keys(
    mut fields: Fields,
    listed: KeyList,
    part: &Part,
    check: fn(&Fields) -> serde_json::Result<()>,
) -> Result<Fields, SpecError> {
    for (key, text) in part.keys.iter().filter(|(key, _)| listed.iter().any(|own| own.0 == key)) {
        let refuse = |cause: String| SpecError(format!("`{key}` of `{}`: {cause}", part.name));
        let usual = fields.insert(key.clone(), Value::Null).unwrap_or_default();
        if text == "none" && check(&fields).is_ok() {
            continue;
        }
        fields[key] = read(text, &usual)
            .map_err(|expected| refuse(format!("expected {expected}, found `{text}`")))?;
        check(&fields).map_err(|error| refuse(error.to_string()))?;
    }
    Ok(fields)
}

/// Reads `text` as a value of the same type as `like`, or says what was expected.
fn read(text: &str, like: &Value) -> Result<Value, &'static str> {
    let text = text.trim();
    let real = text.parse::<f64>().ok().and_then(Number::from_f64);
    let exact = real
        .as_ref()
        .and_then(Number::as_f64)
        .filter(|real| real.fract() == 0.0 && (0.0..9e15).contains(real));
    let whole = text.parse::<u64>().ok().or(exact.map(|real| real as u64)).map(Value::from);
    match like {
        Value::Bool(_) => text.parse().map(Value::Bool).map_err(|_| "true or false"),
        Value::Number(number) if number.is_f64() => {
            real.map(Value::Number).ok_or("a finite number")
        }
        Value::Number(_) => whole.ok_or("a whole number from 0"),
        Value::Array(items) => {
            let pieces = text.split(',').filter(|piece| !piece.trim().is_empty());
            pieces.map(|piece| read(piece, items.first().unwrap_or(&Value::Null))).collect()
        }
        Value::Null => Ok(whole.or(real.map(Value::Number)).unwrap_or_else(|| text.into())),
        Value::String(_) | Value::Object(_) => Ok(text.into()),
    }
}
