//! A loop spread over a set number of threads.
//!
//! Each item is changed by one call alone, so the result cannot depend on the number of threads.
//!
//! ```
//! let mut texts = ["1", "2", "3"].map(|text| (text, 0));
//! workers::Workers::new(2).try_for_each(&mut texts, |(text, number)| text.parse().map(|n| *number = n))?;
//! assert_eq!(texts[2], ("3", 3));
//! # Ok::<(), std::num::ParseIntError>(())
//! ```

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// The most threads that are started, however many are asked for.
const MAX_THREADS: usize = 256;

/// Threads that a model may use. Clones share them. The default is the calling thread alone.
#[derive(Clone, Debug, Default)]
pub struct Workers(Option<Arc<Pool>>);

#[derive(Debug)]
struct Pool {
    size: usize,
    /// They start when they are first needed. There are none if the system refuses.
    threads: OnceLock<Option<ThreadPool>>,
    /// The process that has them. One that is forked from it has none.
    process: u32,
}

impl Workers {
    /// So many threads, at most 256. For 0 or 1, or if the system refuses, the caller's does the work.
    pub fn new(threads: usize) -> Self {
        let size = threads.min(MAX_THREADS);
        let pool = || Pool { size, threads: OnceLock::new(), process: std::process::id() };
        Self((size > 1).then(|| Arc::new(pool())))
    }

    fn pool(&self) -> Option<&ThreadPool> {
        let pool = self.0.as_ref().filter(|pool| pool.process == std::process::id())?;
        let start = || ThreadPoolBuilder::new().num_threads(pool.size).build().ok();
        pool.threads.get_or_init(start).as_ref()
    }

    /// The number of threads that do the work.
    pub fn threads(&self) -> usize {
        self.pool().map_or(1, ThreadPool::current_num_threads)
    }

    /// Does `work` on one of the threads. Many short loops within it cost less than each would alone.
    pub fn within<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match self.pool() {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Does two pieces of work, at once if there are threads for that.
    pub fn join<A: Send, B: Send>(
        &self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        let Some(pool) = self.pool() else { return (first(), second()) };
        pool.join(first, second)
    }

    /// Calls `work` with each item. After a failure, some items may not have been visited.
    pub fn try_for_each<T: Send, E: Send>(
        &self,
        items: &mut [T],
        work: impl Fn(&mut T) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let Some(pool) = self.pool() else { return items.iter_mut().try_for_each(work) };
        let helpers = pool.current_num_threads().min(items.len()).saturating_sub(1);
        let rest = Mutex::new(items.iter_mut());
        let failure = Mutex::new(None);
        let take_items = |from_the_front: bool| {
            let next = || {
                let mut rest = rest.lock().unwrap_or_else(PoisonError::into_inner);
                if from_the_front { rest.next() } else { rest.next_back() }
            };
            if let Err(error) = std::iter::from_fn(next).try_for_each(&work) {
                *failure.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
            }
        };
        // The caller works too, since it is awake already. It starts at the other end than the helpers, so
        // that from loop to loop most items stay in the same core's cache.
        pool.in_place_scope(|scope| {
            for _ in 0..helpers {
                scope.spawn(|_| take_items(false));
            }
            take_items(true);
        });
        failure.into_inner().unwrap_or_else(PoisonError::into_inner).map_or(Ok(()), Err)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn two_threads_work_at_once() {
        let workers = Workers::new(2);
        let meeting = Barrier::new(2);
        let mut led = [false; 2];
        let meet = |led: &mut bool| {
            *led = meeting.wait().is_leader();
            Ok::<(), ()>(())
        };
        workers.try_for_each(&mut led, meet).unwrap();
        assert_ne!(led[0], led[1]);
        assert_eq!([workers.threads(), Workers::new(0).threads()], [2, 1]);
    }
}
