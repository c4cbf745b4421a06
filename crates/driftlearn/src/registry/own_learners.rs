//! The learners that a program adds to the table of models.

use std::sync::{PoisonError, RwLock};

use prep::{Dense, Stage};
use serde::Serialize;
use serde::de::DeserializeOwned;
use stream::{Build, Result, Settings};

use super::model::Site;
use super::models::{Kind, densely};
use super::own_model::OwnModel;
use super::{Model, ModelSpec};
use crate::SpecError;
use crate::spec::{Entry, Part, describe, settings};

static ENTRIES: RwLock<Vec<&Entry<Site, Model>>> = RwLock::new(Vec::new());

pub(super) fn entries() -> Vec<&'static Entry<Site, Model>> {
    ENTRIES.read().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Lets every [`ModelSpec`] of this process name a classifier of your own. The fields of `S` are its keys.
///
/// Call it before any spec or checkpoint with that name is read. The name is stored in checkpoints, so keep it.
/// Fails if the name is taken, or is not a letter followed by letters, digits and hyphens.
pub fn register_learner<S>(name: &'static str, summary: &'static str) -> Result<(), SpecError>
where
    S: Settings + Build<Model: Clone + Serialize + DeserializeOwned + 'static>,
{
    add_entry::<S>(name, summary, |part, site| build(&settings::<S>(part)?, part, site))?;
    OwnModel::add_loader::<S::Model>(name);
    Ok(())
}

/// [`register_learner`] for one that takes only complete, numeric rows. It gets [`Dense`] before it.
pub fn register_dense_learner<S>(name: &'static str, summary: &'static str) -> Result<(), SpecError>
where
    S: Settings + Build<Model: Clone + Serialize + DeserializeOwned + 'static>,
{
    add_entry::<S>(name, summary, |part, site| build(&densely(settings::<S>(part)?), part, site))?;
    OwnModel::add_loader::<Stage<Dense, S::Model>>(name);
    Ok(())
}

fn build<B>(settings: &B, part: &Part, site: &Site) -> Result<Model>
where
    B: Build<Model: Clone + Serialize + 'static>,
{
    let model = site.context.build_inner(settings, size_of::<Model>() + size_of::<OwnModel>())?;
    Ok(Model(Kind::Own(Box::new(OwnModel::new(&part.name, model)))))
}

fn add_entry<S: Settings>(
    name: &'static str,
    summary: &'static str,
    make: fn(&Part, &Site) -> Result<Model>,
) -> Result<(), SpecError> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || letter == '-';
    if !(name.starts_with(char::is_alphabetic) && name.chars().all(is_plain)) {
        return Err(SpecError(format!(
            "a model's name is a letter, and then letters, digits or hyphens; found `{name}`"
        )));
    }
    if ModelSpec::has_name(name) {
        return Err(SpecError(format!("there is a model `{name}` already")));
    }
    S::default().validate().map_err(|error| SpecError(format!("`{name}`: {error}")))?;
    let entry = Entry { name, summary, keys: |part| Ok(describe(&settings::<S>(part)?)), make };
    ENTRIES.write().unwrap_or_else(PoisonError::into_inner).push(Box::leak(Box::new(entry)));
    Ok(())
}
