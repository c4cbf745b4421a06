//! Rounds of jobs so short that waking a thread for each would cost more than the jobs.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{PoisonError, RwLock, TryLockError};
use std::time::{Duration, Instant};

use rayon::Yield;

use crate::Workers;

const LINGERING: Duration = Duration::from_millis(3);

/// Work that comes in rounds: independent jobs that each give a number, then a step that takes them all.
pub trait Rounds: Send + Sync {
    /// What each thread keeps for itself between jobs.
    type Scratch;
    /// Why a round can fail.
    type Error;

    /// A thread's scratch space.
    fn scratch(&self) -> Self::Scratch;

    /// The number of jobs in the coming round; `None` once the work is done.
    fn jobs(&self) -> Option<usize>;

    /// Does one job.
    fn run(&self, job: usize, scratch: &mut Self::Scratch) -> f64;

    /// Ends a round with the jobs' results, in order.
    fn conclude(&mut self, results: &[f64]) -> Result<(), Self::Error>;
}

/// A value with a cache line to itself.
#[derive(Default)]
#[repr(align(128))]
struct Apart<T>(T);

struct Board<'a, R> {
    /// Jobs are done under the read lock, so the write lock is had only once all have ended.
    round: RwLock<(&'a mut R, Vec<Apart<AtomicU64>>)>,
    threads: usize,
    untaken: Apart<AtomicUsize>,
    closed: AtomicBool,
    departed: AtomicUsize,
}

impl<R: Rounds> Board<'_, R> {
    fn take_jobs(&self, scratch: &mut R::Scratch) {
        let Ok(round) = self.round.try_read() else { return };
        // A thread's whole share at once, because each word between cores costs as much as a short job.
        let share = round.1.len().div_ceil(self.threads);
        let take = |untaken: usize| (untaken > 0).then(|| untaken.saturating_sub(share));
        while let Ok(end) = self.untaken.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take)
        {
            for job in end.saturating_sub(share)..end {
                round.1[job].0.store(round.0.run(job, scratch).to_bits(), Ordering::Relaxed);
            }
        }
    }

    fn help(&self) {
        let _departing = OnExit(|| _ = self.departed.fetch_add(1, Ordering::Relaxed));
        let mut scratch = self.round.read().unwrap_or_else(PoisonError::into_inner).0.scratch();
        while wait_for(|| match self.closed.load(Ordering::Relaxed) {
            true => Some(false),
            false => (self.untaken.0.load(Ordering::Relaxed) > 0).then_some(true),
        }) {
            self.take_jobs(&mut scratch);
        }
    }

    fn lead(&self, mut scratch: R::Scratch) -> Result<(), R::Error> {
        let (_closing, mut results, mut begun) =
            (OnExit(|| self.closed.store(true, Ordering::Relaxed)), Vec::new(), false);
        loop {
            let mut round = wait_for(|| match self.round.try_write() {
                Ok(round) => Some(round),
                Err(TryLockError::Poisoned(round)) => Some(round.into_inner()),
                Err(TryLockError::WouldBlock) => None,
            });
            if std::mem::replace(&mut begun, true) {
                results.clear();
                results.extend(round.1.iter_mut().map(|bits| f64::from_bits(*bits.0.get_mut())));
                round.0.conclude(&results)?;
            }
            let Some(jobs) = round.0.jobs() else { return Ok(()) };
            round.1.resize_with(jobs, Apart::default);
            drop(round);
            self.untaken.0.store(jobs, Ordering::Relaxed);
            while self.untaken.0.load(Ordering::Relaxed) > 0 {
                self.take_jobs(&mut scratch);
            }
        }
    }
}

/// Tells the other threads that this one has gone, even by a panic.
struct OnExit<F: Fn()>(F);

impl<F: Fn()> Drop for OnExit<F> {
    fn drop(&mut self) {
        self.0();
    }
}

/// Keeps a thread awake for the next piece of work. One that sleeps is often woken on the core of the
/// thread that woke it, and the two then take turns for milliseconds.
fn linger() {
    let since = Instant::now();
    let is_over = || rayon::yield_now() == Some(Yield::Executed) || since.elapsed() > LINGERING;
    wait_for(|| is_over().then_some(()));
}

/// Spins, but lets other threads run now and then, in case there are more of them than cores.
fn wait_for<T>(mut ready: impl FnMut() -> Option<T>) -> T {
    loop {
        for _ in 0..500 {
            match ready() {
                Some(value) => return value,
                None => std::hint::spin_loop(),
            }
        }
        std::thread::yield_now();
    }
}

impl Workers {
    /// Runs all the rounds, until one fails. The threads stay awake between them.
    #[doc(hidden)]
    pub fn run_rounds<R: Rounds>(&self, work: &mut R) -> Result<(), R::Error> {
        let helpers = self.threads().min(work.jobs().unwrap_or(0)).saturating_sub(1);
        let scratch = work.scratch();
        let board = &Board {
            round: RwLock::new((work, Vec::new())),
            threads: helpers + 1,
            untaken: Apart::default(),
            closed: false.into(),
            departed: 0.into(),
        };
        let Some(pool) = self.pool() else { return board.lead(scratch) };
        pool.in_place_scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(|_| board.help()));
            let result = board.lead(scratch);
            (0..helpers).for_each(|_| pool.spawn(linger));
            // Sleeping until the scope ends would let the system move this thread to a helper's core.
            wait_for(|| (board.departed.load(Ordering::Relaxed) == helpers).then_some(()));
            result
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each round has one job more than the last, and depends on all that went before.
    struct Chain(Vec<f64>, usize);

    impl Rounds for Chain {
        type Scratch = ();
        type Error = usize;

        fn scratch(&self) {}

        fn jobs(&self) -> Option<usize> {
            (self.0.len() < 300).then_some(self.0.len() + 1)
        }

        fn run(&self, job: usize, (): &mut ()) -> f64 {
            self.0.iter().fold(job as f64, |sum, value| (sum * 31.0 + value) % 1009.0)
        }

        fn conclude(&mut self, results: &[f64]) -> Result<(), usize> {
            self.0 = results.to_vec();
            if results.len() == self.1 { Err(self.1) } else { Ok(()) }
        }
    }

    #[test]
    fn any_number_of_threads_gives_the_same_rounds_and_the_same_failure() {
        for failing in [0, 200] {
            let [one, many] = [1, 5].map(|threads| {
                let mut chain = Chain(vec![1.0; 9], failing);
                (Workers::new(threads).run_rounds(&mut chain).err(), chain.0)
            });
            assert_eq!(
                (one.0, one.1.len()),
                if failing == 0 { (None, 300) } else { (Some(200), 200) }
            );
            assert_eq!(one, many);
        }
    }
}
