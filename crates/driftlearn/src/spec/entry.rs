//! A named thing that specs can ask for.

use super::{Key, Part, SpecError};

/// What a name in a spec stands for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// The name.
    pub name: &'static str,
    /// What it is, in a line.
    pub summary: &'static str,
    /// Its keys, with their defaults.
    pub keys: Vec<Key>,
}

/// A name, its keys, and a function that makes a `T` from them and an `Input`.
pub(crate) struct Entry<Input: 'static, T: 'static> {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    /// Checks a part's values, and gives every key.
    pub(crate) keys: fn(&Part) -> Result<Vec<Key>, SpecError>,
    pub(crate) make: fn(&Part, &Input) -> stream::Result<T>,
}

impl<Input, T> Entry<Input, T> {
    pub(crate) fn describe(&self) -> Description {
        let keys = (self.keys)(&Part { name: self.name.into(), keys: Vec::new() });
        Description {
            name: self.name,
            summary: self.summary,
            keys: keys.expect("the defaults are valid"),
        }
    }
}

/// An [`Entry`] whose keys are the fields of the settings that its closure takes after the input.
macro_rules! entry {
    ($name:literal, $summary:literal, |$input:pat_param $(, $settings:ident: $type:ty)*| $make:expr) => {
        $crate::spec::Entry {
            name: $name,
            summary: $summary,
            keys: |part| Ok([$($crate::spec::describe(&$crate::spec::settings::<$type>(part)?)),*].concat()),
            make: |part, $input| {
                $(let $settings = $crate::spec::settings::<$type>(part)?;)*
                $make
            },
        }
    };
}
pub(crate) use entry;

/// A part whose keys have been checked.
#[derive(Clone)]
pub(crate) struct Checked {
    pub(crate) as_given: Part,
    pub(crate) in_full: Part,
}

impl Checked {
    /// `keys` is that of the part's entry.
    pub(crate) fn new(
        part: Part,
        keys: fn(&Part) -> Result<Vec<Key>, SpecError>,
    ) -> Result<Self, SpecError> {
        let keys = keys(&part)?;
        let names: Vec<&str> = keys.iter().map(|key| key.name).collect();
        if let Some((unknown, _)) = part.keys.iter().find(|(key, _)| !names.contains(&key.as_str()))
        {
            let valid = if names.is_empty() {
                "it has no keys".into()
            } else {
                format!("its keys are {}", names.join(", "))
            };
            return Err(SpecError(format!("`{}` has no key `{unknown}`; {valid}", part.name)));
        }
        let in_full = Part {
            name: part.name.clone(),
            keys: keys.into_iter().map(|key| (key.name.into(), key.value)).collect(),
        };
        // It is stored in full, and the defaults may nest deeper than what was given.
        super::parse(&in_full.to_string())?;
        Ok(Self { as_given: part, in_full })
    }
}

/// `noun` says what the names are of.
pub(crate) fn unknown_name(
    part: &Part,
    names: impl Iterator<Item = &'static str>,
    noun: &str,
) -> SpecError {
    let names = Vec::from_iter(names).join(", ");
    SpecError(format!("there is no {noun} `{}`; choose from {names}", part.name))
}

/// A checked part, with its entry.
pub(crate) struct Resolved<Input: 'static, T: 'static> {
    pub(crate) entry: &'static Entry<Input, T>,
    pub(crate) as_given: Part,
    pub(crate) in_full: Part,
}

impl<Input, T> Resolved<Input, T> {
    pub(crate) fn make(&self, input: &Input) -> stream::Result<T> {
        (self.entry.make)(&self.as_given, input)
    }
}

impl<Input, T> Clone for Resolved<Input, T> {
    fn clone(&self) -> Self {
        Self { entry: self.entry, as_given: self.as_given.clone(), in_full: self.in_full.clone() }
    }
}

/// Finds the entry of a spec that must be a single part, and checks its keys. `noun` says what the entries are.
pub(crate) fn resolve_one<Input, T>(
    text: &str,
    entries: &'static [Entry<Input, T>],
    noun: &str,
) -> Result<Resolved<Input, T>, SpecError> {
    let [part] = super::parse(text)?
        .try_into()
        .map_err(|_| SpecError(format!("a {noun} cannot be joined to another by `+`")))?;
    let Some(entry) = entries.iter().find(|entry| entry.name == part.name) else {
        return Err(unknown_name(&part, entries.iter().map(|entry| entry.name), noun));
    };
    let Checked { as_given, in_full } = Checked::new(part, entry.keys)?;
    Ok(Resolved { entry, as_given, in_full })
}
