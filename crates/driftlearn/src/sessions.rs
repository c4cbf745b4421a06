//! The sessions of the built-in models.

use columns::Layout;
use eval::Protocol;
use serde::Serialize;
use session::Spec;
use stream::{Context, Regressing, TaskKind};

use crate::ModelSpec;

/// What the command's checkpoints hold for a class. Read one with [`checkpoint::load`].
pub type Session = session::Session<ModelSpec>;

/// The same for a number.
pub type NumberSession = session::Session<Regressing<ModelSpec>>;

/// A session that only watches its columns, or `only` those of these names. The layout's target has no name.
pub fn watch_session(layout: Layout, only: Vec<String>) -> session::Result<Session> {
    let idle = "majority".parse().expect("it is in the registry");
    let mut session = Session::new(idle, &Context::numeric(0), layout, &Protocol::default())?;
    session.keep_watch(only);
    Ok(session.named("watch"))
}

/// A [`ModelSpec`] for one task, so that a program can be written once for both.
pub trait TaskSpec: Spec<Learner: Serialize + Send> + Serialize + Clone + Send {
    /// The spec for this task.
    fn of(spec: ModelSpec) -> Self;

    /// The reverse.
    fn model_spec(&self) -> &ModelSpec;
}

impl TaskSpec for ModelSpec {
    fn of(spec: ModelSpec) -> Self {
        spec
    }

    fn model_spec(&self) -> &ModelSpec {
        self
    }
}

impl TaskSpec for Regressing<ModelSpec> {
    fn of(spec: ModelSpec) -> Self {
        Self(spec)
    }

    fn model_spec(&self) -> &ModelSpec {
        &self.0
    }
}

/// A session of either task. It is stored as the one that it holds.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum AnySession {
    /// One that classifies.
    Classes(Session),
    /// One that predicts a number.
    Numbers(NumberSession),
}

impl AnySession {
    /// What it predicts.
    pub fn task(&self) -> TaskKind {
        crate::with_session!(self, |session| session.task())
    }

    /// How its stream's columns are read.
    pub fn layout(&self) -> &Layout {
        crate::with_session!(self, |session| session.layout())
    }

    /// The protocol in force.
    pub fn protocol(&self) -> &Protocol {
        crate::with_session!(self, |session| session.protocol())
    }
}

/// Does the same with an [`AnySession`]'s session, whichever its task: `with_session!(&any, |one| one.seed())`.
#[macro_export]
macro_rules! with_session {
    ($any:expr, |$session:pat_param| $work:expr) => {
        match $any {
            $crate::AnySession::Classes($session) => $work,
            $crate::AnySession::Numbers($session) => $work,
        }
    };
}
