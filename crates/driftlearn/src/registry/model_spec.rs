//! Specs of models.

use std::fmt;
use std::str::FromStr;

use stream::{Build, Context, Result, TaskKind};

use super::model::Site;
use super::models::{LEARNERS, STAGES};
use super::regressors::REGRESSORS;
use super::{AnyRegressor, Model, own_learners};
use crate::spec::{Checked, Entry, Part, expand, parse, stored_as_text, unknown_name};
use crate::{Description, SpecError};

/// A checked description of a model, such as `grf:fields=5+pa`: any stages, then one learner.
///
/// It comes from [`str::parse`], and makes a [`Model`] through [`Build`], or a
/// [`NumberModel`](crate::NumberModel) through [`BuildRegressor`](stream::BuildRegressor).
#[derive(Clone)]
pub struct ModelSpec {
    parts: Vec<Checked>,
}

impl ModelSpec {
    /// The learners that a spec for a class can end in.
    pub fn learners() -> Vec<Description> {
        LEARNERS.iter().chain(own_learners::entries()).map(Entry::describe).collect()
    }

    /// The stages that can stand before one.
    pub fn stages() -> Vec<Description> {
        STAGES.iter().map(Entry::describe).collect()
    }

    /// The learners that a spec for a number can end in.
    pub fn regressors() -> Vec<Description> {
        let describe = |entry: &Entry<Site, AnyRegressor>| Description {
            keys: classifier(entry.name).map_or_else(|| entry.describe(), Entry::describe).keys,
            ..entry.describe()
        };
        REGRESSORS.iter().filter(|entry| !is_stage(entry.name)).map(describe).collect()
    }

    /// Fails, and says which models can, unless this one can do the task.
    pub fn check_task(&self, task: TaskKind) -> Result<(), SpecError> {
        self.parts.iter().try_for_each(|part| check_part(&part.in_full, task))
    }

    pub(super) fn has_name(name: &str) -> bool {
        classifier(name).is_some() || regressor(name).is_some()
    }

    pub(super) fn learner_name(&self) -> &str {
        self.parts.last().map_or("", |part| &part.as_given.name)
    }

    /// What the first part is built from.
    fn site(&self, context: &Context) -> Site {
        Site { context: context.clone(), rest: Self { parts: self.parts[1..].to_vec() } }
    }

    pub(super) fn build_part_of_regressor(&self, context: &Context) -> Result<AnyRegressor> {
        let first = &self.parts[0].as_given;
        let entry = regressor(&first.name).ok_or_else(|| cannot(&first.name, TaskKind::Regress))?;
        (entry.make)(first, &self.site(context))
    }

    /// The specs that one with lists of values stands for, such as `grf:fields=3|5+pa`. Fails on a bad
    /// one, or on more than 1,000.
    pub fn sweep(text: &str) -> Result<Vec<Self>, SpecError> {
        expand(text)?.iter().map(|spec| spec.parse()).collect()
    }

    /// The spec with every key spelled out.
    pub fn in_full(&self) -> String {
        join(self.parts.iter().map(|part| &part.in_full))
    }
}

fn classifier(name: &str) -> Option<&'static Entry<Site, Model>> {
    let built_in = LEARNERS.iter().chain(STAGES).find(|entry| entry.name == name);
    built_in.or_else(|| own_learner(name))
}

fn own_learner(name: &str) -> Option<&'static Entry<Site, Model>> {
    own_learners::entries().into_iter().find(|entry| entry.name == name)
}

fn regressor(name: &str) -> Option<&'static Entry<Site, AnyRegressor>> {
    REGRESSORS.iter().find(|entry| entry.name == name)
}

fn is_stage(name: &str) -> bool {
    STAGES.iter().any(|stage| stage.name == name)
}

fn check_keys(part: Part) -> Result<Checked, SpecError> {
    let keys = classifier(&part.name).map(|entry| entry.keys);
    let Some(keys) = keys.or(regressor(&part.name).map(|entry| entry.keys)) else {
        let for_numbers = REGRESSORS.iter().filter(|entry| classifier(entry.name).is_none());
        let learners = LEARNERS.iter().chain(own_learners::entries());
        let names = learners.chain(STAGES).map(|entry| entry.name);
        return Err(unknown_name(&part, names.chain(for_numbers.map(|entry| entry.name)), "model"));
    };
    Checked::new(part, keys)
}

fn cannot(what: &str, task: TaskKind) -> SpecError {
    let names = |are_stages: bool| {
        let entries = REGRESSORS.iter().filter(|entry| is_stage(entry.name) == are_stages);
        Vec::from_iter(entries.map(|entry| entry.name)).join(", ")
    };
    SpecError(match task {
        TaskKind::Classify => format!("`{what}` predicts a number, and cannot classify"),
        TaskKind::Regress => format!(
            "`{what}` cannot predict a number; these can: {}, also behind the stages {}",
            names(false),
            names(true)
        ),
    })
}

/// The part has all its keys.
fn check_part(part: &Part, task: TaskKind) -> Result<(), SpecError> {
    let is_listed = match task {
        TaskKind::Classify => classifier(&part.name).is_some(),
        TaskKind::Regress => regressor(&part.name).is_some(),
    };
    if !is_listed {
        return Err(cannot(&part.name, task));
    }
    // The keys below may mean anything to a user's learner.
    if own_learner(&part.name).is_some() {
        return Ok(());
    }
    part.keys.iter().try_for_each(|(key, value)| match (task, key.as_str(), value.as_str()) {
        (_, "expert", "none") => Ok(()),
        (_, "base", inner) | (TaskKind::Classify, "expert", inner) => {
            inner.parse::<ModelSpec>()?.check_task(task)
        }
        (TaskKind::Classify, "loss", "squared")
        | (TaskKind::Regress, "expert", _)
        | (TaskKind::Regress, "leaves", "bayes") => {
            Err(cannot(&format!("{}:{key}={value}", part.name), task))
        }
        _ => Ok(()),
    })
}

fn join<'a>(parts: impl Iterator<Item = &'a Part>) -> String {
    parts.map(Part::to_string).collect::<Vec<_>>().join("+")
}

impl FromStr for ModelSpec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let parts = parse(text)?.into_iter().map(check_keys).collect::<Result<Vec<_>, _>>()?;
        for (position, part) in parts.iter().enumerate() {
            let name = &part.as_given.name;
            let is_last = position + 1 == parts.len();
            match is_stage(name) {
                true if is_last => {
                    return Err(SpecError(format!(
                        "`{name}` is a stage and needs a learner after it, as in `{name}+ht`"
                    )));
                }
                false if !is_last => {
                    return Err(SpecError(format!(
                        "`{name}` is a learner, so nothing can follow it"
                    )));
                }
                _ => {}
            }
        }
        Ok(Self { parts })
    }
}

impl fmt::Display for ModelSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&join(self.parts.iter().map(|part| &part.as_given)))
    }
}

stored_as_text!(ModelSpec);

impl Build for ModelSpec {
    type Model = Model;

    fn build(&self, context: &Context) -> Result<Model> {
        let Checked { as_given, in_full } = &self.parts[0];
        let entry = classifier(&as_given.name);
        let entry = entry.ok_or_else(|| cannot(&as_given.name, TaskKind::Classify))?;
        if in_full.keys.iter().any(|(key, _)| key == "loss") {
            check_part(in_full, TaskKind::Classify)?;
        }
        (entry.make)(as_given, &self.site(context))
    }
}
