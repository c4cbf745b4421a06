//! Asking a session to watch its columns, and what it has seen.

use metrics::Timeline;

use crate::state::{Session, Spec};
use crate::watching::{ValuesKept, Watching};

impl<B: Spec> Session<B> {
    /// Watches the columns from now on, or `only` those of these names, unless it does already. Alarms go to
    /// the [`Sink`](crate::Sink).
    pub fn keep_watch(&mut self, only: Vec<String>) {
        self.watching.get_or_insert(Watching::of(only));
    }

    /// Whether it has no label, and so is there to watch.
    pub fn only_watches(&self) -> bool {
        self.schema().target.is_empty()
    }

    /// The rows that it has watched before this input.
    pub fn watched_before(&self) -> u64 {
        self.watching.as_ref().map_or(0, |own| own.rows.saturating_sub(self.progress.rows))
    }

    /// The columns that it watches.
    pub fn watched(&self) -> Vec<&str> {
        let Some(Watching { only, .. }) = &self.watching else { return Vec::new() };
        let is_watched = |name: &&str| only.is_empty() || only.iter().any(|own| own == name);
        self.layout.names().filter(is_watched).collect()
    }

    /// Keeps the watched numbers of the rest of this input over time, with the alarms. They are not stored.
    pub fn keep_values(&mut self) {
        self.values = Some(ValuesKept::starting_at(self.progress.rows));
    }

    /// What [`keep_values`](Self::keep_values) has kept.
    pub fn values(&self) -> Option<&Timeline> {
        self.values.as_ref().map(|values| &values.timeline)
    }
}
