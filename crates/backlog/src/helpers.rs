//! Threads that start when there is work, and end when there has been none for a while.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::locked;

const PATIENCE: Duration = Duration::from_secs(1);

/// A value with a backlog.
pub(crate) trait Task: Send + Sync {
    fn run(&self);
}

/// Threads that work off backlogs. Clones share them. The default is none.
#[derive(Clone, Default)]
pub struct Helpers(Option<Arc<Crew>>);

struct Crew {
    most_threads: usize,
    /// The process that has them. One that is forked from it has none.
    process: u32,
    state: Mutex<State>,
    has_work: Condvar,
}

#[derive(Default)]
struct State {
    tasks: VecDeque<Arc<dyn Task>>,
    threads: usize,
    idle_threads: usize,
}

impl Helpers {
    /// Up to so many threads beside the caller's.
    pub fn new(threads: usize) -> Self {
        let crew = || Crew {
            most_threads: threads,
            process: std::process::id(),
            state: Mutex::default(),
            has_work: Condvar::new(),
        };
        Self((threads > 0).then(|| Arc::new(crew())))
    }

    #[inline]
    pub(crate) fn are_none(&self) -> bool {
        self.0.is_none()
    }

    fn crew(&self) -> Option<&Arc<Crew>> {
        self.0.as_ref().filter(|crew| crew.process == std::process::id())
    }

    /// Without a thread, the work is left to whoever reads the value next.
    pub(crate) fn post(&self, task: Arc<dyn Task>) {
        let Some(crew) = self.crew() else { return };
        let mut state = locked(&crew.state);
        state.tasks.push_back(task);
        if state.idle_threads > 0 {
            crew.has_work.notify_one();
        } else if state.threads < crew.most_threads {
            let crew = Arc::clone(crew);
            let started = std::thread::Builder::new().spawn(move || crew.work());
            state.threads += usize::from(started.is_ok());
        }
    }

    /// Runs the tasks that no thread has begun.
    pub(crate) fn help(&self) {
        let Some(crew) = self.crew() else { return };
        let next = || locked(&crew.state).tasks.pop_front();
        while let Some(task) = next() {
            task.run();
        }
    }
}

impl Crew {
    fn work(&self) {
        while let Some(task) = self.wait_for_task() {
            task.run();
        }
    }

    fn wait_for_task(&self) -> Option<Arc<dyn Task>> {
        let mut state = locked(&self.state);
        state.idle_threads += 1;
        let waited =
            self.has_work.wait_timeout_while(state, PATIENCE, |state| state.tasks.is_empty());
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        state.idle_threads -= 1;
        let task = state.tasks.pop_front();
        state.threads -= usize::from(task.is_none());
        task
    }
}

impl std::fmt::Debug for Helpers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let threads = self.0.as_ref().map_or(0, |crew| crew.most_threads);
        f.debug_tuple("Helpers").field(&threads).finish()
    }
}
