//! The flags that say which model learns, and how a new session is made of them.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Result, bail};
use clap::Args;
use driftlearn::columns::{Header, Layout};
use driftlearn::eval::Protocol;
use driftlearn::session::{Policy, Session};
use driftlearn::{Context, ModelSpec, TaskSpec};

use crate::checkpointing::{cannot_change, check_model, is_other_column};
use crate::exit::Usage;
use crate::task::Tasking;

/// The models of many keys would fill any budget, and lose nothing by waiting on the disk.
const BUDGET_WITH_KEYS: usize = 256_000_000;

#[derive(Args)]
pub struct Modelling {
    /// The model, such as `ht` or `grf:fields=5+pa`; `driftlearn models` lists them [default: auto]
    #[arg(long, value_name = "SPEC")]
    model: Option<ModelSpec>,
    #[command(flatten)]
    pub tasking: Tasking,
    /// A model for each value of COL, such as a customer or a device
    #[arg(long, value_name = "COL")]
    pub key: Option<String>,
    /// The seed of the model's random choices [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The most memory that the model and its columns may hold, such as 1MB [default: 1GiB; with --key,
    /// 256MB for all]
    #[arg(long, value_name = "SIZE", value_parser = crate::size::parse)]
    pub max_memory: Option<usize>,
    /// The most threads that the model may use; results do not depend on it
    #[arg(long, value_name = "N", default_value = "1")]
    pub threads: NonZeroUsize,
}

impl Modelling {
    pub fn spec(&self) -> Result<ModelSpec> {
        Ok(self.model.clone().map_or_else(|| "auto".parse(), Ok)?)
    }

    /// One that has learned nothing, and whose first rows have this header.
    pub fn new_session<B: TaskSpec>(
        &self,
        (layout, header): (Layout, &Header),
        protocol: &Protocol,
        policy: &Policy,
    ) -> Result<Session<B>> {
        let spec = self.spec()?;
        let usual_budget =
            if self.key.is_some() { BUDGET_WITH_KEYS } else { Context::DEFAULT_BUDGET };
        let context = Context::numeric(0)
            .with_seed(self.seed.unwrap_or(1))
            .with_budget(self.max_memory.unwrap_or(usual_budget));
        let name = spec.to_string();
        let mut session = Session::new(B::of(spec), &context, layout, protocol)?.named(name);
        session.adopt(policy)?;
        if let Some(key) = &self.key {
            session.split_by(header.name_of(key, "key")?)?;
        }
        Ok(session)
    }

    /// Fails if a flag asks for something else than the checkpoint at `path` was made with.
    pub fn check_against<B: TaskSpec>(&self, path: &Path, stored: &Session<B>) -> Result<()> {
        check_model(path, stored, self.model.as_ref(), self.seed)?;
        if self.max_memory.is_some_and(|bytes| bytes != stored.budget()) {
            return Err(cannot_change(path, "--max-memory", &stored.budget().to_string()));
        }
        if self.tasking.task.is_some_and(|given| given != stored.task()) {
            return Err(cannot_change(path, "--task", stored.task().name()));
        }
        check_key(path, stored, self.key.as_deref())
    }
}

/// Fails if --key names another column than the stored one.
pub fn check_key<B: TaskSpec>(path: &Path, stored: &Session<B>, given: Option<&str>) -> Result<()> {
    match (given, stored.key_column()) {
        (Some(_), None) => bail!(Usage(format!(
            "{} has one model for all rows; leave --key out, or start another checkpoint",
            path.display()
        ))),
        (Some(given), Some(own)) if is_other_column(given, own) => {
            Err(cannot_change(path, "--key", own))
        }
        _ => Ok(()),
    }
}
