//! Taking CBOR maps apart, and putting them together.

use ciborium::Value;

/// A map with these fields.
pub(super) fn map<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::Map(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
}

pub(super) fn list(items: impl IntoIterator<Item = Value>) -> Value {
    Value::Array(items.into_iter().collect())
}

pub(super) fn field<'a>(map: &'a Value, name: &str) -> Option<&'a Value> {
    let found = map.as_map()?.iter().find(|(key, _)| key.as_text() == Some(name));
    found.map(|(_, value)| value)
}

pub(super) fn field_mut<'a>(map: &'a mut Value, name: &str) -> Option<&'a mut Value> {
    let found = map.as_map_mut()?.iter_mut().find(|(key, _)| key.as_text() == Some(name));
    found.map(|(_, value)| value)
}

/// Removes a field from a map.
pub(super) fn take(map: &mut Value, name: &str) -> Option<Value> {
    let fields = map.as_map_mut()?;
    let position = fields.iter().position(|(key, _)| key.as_text() == Some(name))?;
    Some(fields.remove(position).1)
}

pub(super) fn put(map: &mut Value, name: &str, value: Value) -> Option<()> {
    map.as_map_mut().map(|fields| fields.push((name.into(), value)))
}

/// Rewrites every map, at any depth, that has all of these fields.
pub(super) fn rewrite_each(
    value: &mut Value,
    names: &[&str],
    rewrite: fn(&mut Value) -> Option<()>,
) -> Option<()> {
    match value {
        Value::Array(items) => {
            items.iter_mut().try_for_each(|item| rewrite_each(item, names, rewrite))
        }
        Value::Map(fields) => {
            fields.iter_mut().try_for_each(|(_, inner)| rewrite_each(inner, names, rewrite))?;
            if names.iter().all(|name| field(value, name).is_some()) {
                rewrite(value)?;
            }
            Some(())
        }
        _ => Some(()),
    }
}
