//! The task of a stored session, which is its first field.

use std::marker::PhantomData;

use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use stream::{Task, TaskKind};

/// Stores a task by its name, and refuses to load another.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(bound = "", into = "TaskKind", try_from = "TaskKind")]
pub(crate) struct TaskMark<T: Task>(PhantomData<T>);

impl<T: Task> From<TaskMark<T>> for TaskKind {
    fn from(_: TaskMark<T>) -> Self {
        T::KIND
    }
}

impl<T: Task> TryFrom<TaskKind> for TaskMark<T> {
    type Error = String;

    fn try_from(kind: TaskKind) -> Result<Self, String> {
        if kind == T::KIND {
            return Ok(Self::default());
        }
        Err(format!("its model predicts {}, and not {}", kind.object(), T::KIND.object()))
    }
}

/// Loads from a [`Session`](crate::Session)'s checkpoint, of which it reads no more than the task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredTask(pub TaskKind);

struct FirstField;

impl<'de> Visitor<'de> for FirstField {
    type Value = StoredTask;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a session")
    }

    /// One that does not say classifies.
    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<StoredTask, A::Error> {
        match fields.next_key::<String>()?.ok_or(Error::missing_field("task"))?.as_str() {
            "task" => fields.next_value().map(StoredTask),
            _ => Ok(StoredTask(TaskKind::Classify)),
        }
    }
}

impl<'de> Deserialize<'de> for StoredTask {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(FirstField)
    }
}
