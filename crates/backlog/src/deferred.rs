//! A value with the updates that it has not had yet.

use std::collections::VecDeque;
use std::fmt::{self, Debug};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LockResult, Mutex, PoisonError, RwLock, RwLockWriteGuard};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::helpers::Task;
use crate::{Helpers, locked};

/// The owner hands so many updates over at a time. So if each is followed by a read, no helper is woken.
const UPDATES_A_BATCH: usize = 32;
/// A buffer keeps the size of its largest batch, so only a few are used again.
const MOST_SPARE_BATCHES: usize = 8;

/// A value that takes its updates in batches. How they are divided must make no difference.
pub trait Update: Send + Sync + 'static {
    /// The updates that wait.
    type Backlog: Default + Send;

    /// Takes them in their order, and leaves none.
    fn apply(&mut self, backlog: &mut Self::Backlog);

    /// The bytes that they fill.
    fn bytes(backlog: &Self::Backlog) -> usize;
}

/// A value whose updates may be left to [`Helpers`]. It is stored as the value alone.
pub struct Deferred<T: Update> {
    shared: Arc<Shared<T>>,
    /// The latest updates, which only the owner touches. The lock is for its reads.
    open: Mutex<T::Backlog>,
    open_updates: AtomicUsize,
    helpers: Helpers,
    most_bytes: usize,
}

struct Shared<T: Update> {
    value: RwLock<T>,
    batches: Mutex<Batches<T::Backlog>>,
    /// Whether any wait.
    is_behind: AtomicBool,
    /// Whether it is among the helpers' tasks.
    is_posted: AtomicBool,
}

#[derive(Default)]
struct Batches<B> {
    waiting: VecDeque<B>,
    waiting_bytes: usize,
    /// Empty ones, kept for their allocations.
    spare: Vec<B>,
}

/// An update that panicked on a helper panics for the owner too, as it would have without one.
#[inline]
fn unless_broken<G>(guard: LockResult<G>) -> G {
    guard.unwrap_or_else(|_| std::panic::resume_unwind(Box::new("an update has panicked")))
}

impl<T: Update> Shared<T> {
    /// Takes a batch in exchange for an empty one, and gives the bytes that wait now.
    fn take_over(&self, batch: &mut T::Backlog) -> usize {
        let mut batches = locked(&self.batches);
        batches.waiting_bytes += T::bytes(batch);
        let empty = batches.spare.pop().unwrap_or_default();
        batches.waiting.push_back(std::mem::replace(batch, empty));
        self.is_behind.store(true, SeqCst);
        batches.waiting_bytes
    }

    fn next_batch(&self) -> Option<T::Backlog> {
        let mut batches = locked(&self.batches);
        let next = batches.waiting.pop_front();
        match &next {
            Some(batch) => batches.waiting_bytes -= T::bytes(batch),
            None => self.is_behind.store(false, SeqCst),
        }
        next
    }

    /// Applies the batches that wait, after any thread that is at it already.
    #[inline]
    fn catch_up(&self) -> RwLockWriteGuard<'_, T> {
        let mut value = unless_broken(self.value.write());
        while self.is_behind.load(SeqCst)
            && let Some(mut batch) = self.next_batch()
        {
            value.apply(&mut batch);
            let spare = &mut locked(&self.batches).spare;
            if spare.len() < MOST_SPARE_BATCHES {
                spare.push(batch);
            }
        }
        value
    }
}

impl<T: Update> Task for Shared<T> {
    fn run(&self) {
        if self.is_behind.load(SeqCst) {
            drop(self.catch_up());
        }
        self.is_posted.store(false, SeqCst);
    }
}

impl<T: Update> From<T> for Deferred<T> {
    fn from(value: T) -> Self {
        let shared = Shared {
            value: RwLock::new(value),
            batches: Mutex::default(),
            is_behind: AtomicBool::new(false),
            is_posted: AtomicBool::new(false),
        };
        Self {
            shared: Arc::new(shared),
            open: Mutex::default(),
            open_updates: AtomicUsize::new(0),
            helpers: Helpers::default(),
            most_bytes: 0,
        }
    }
}

impl<T: Update> Deferred<T> {
    /// The bytes that it holds on the heap beside the value's own and the backlog's.
    pub const HEAP_BYTES: usize = size_of::<Shared<T>>();

    /// From now on, updates of up to so many bytes may wait for these helpers. Their buffers take a few times
    /// as much.
    pub fn set_helpers(&mut self, helpers: Helpers, most_bytes: usize) {
        drop(self.catch_up());
        self.helpers = helpers;
        self.most_bytes = most_bytes;
    }

    /// Lets `add` put one update on the backlog. Without helpers it is applied at once.
    #[inline]
    pub fn put_off(&mut self, add: impl FnOnce(&mut T::Backlog)) {
        let open = self.open.get_mut().unwrap_or_else(PoisonError::into_inner);
        let updates = self.open_updates.get_mut();
        add(open);
        *updates += 1;
        if self.helpers.are_none() || T::bytes(open) > self.most_bytes {
            *updates = 0;
            self.shared.catch_up().apply(open);
        } else if *updates >= UPDATES_A_BATCH {
            *updates = 0;
            if self.shared.take_over(open) > self.most_bytes {
                drop(self.shared.catch_up());
            } else if !self.shared.is_posted.swap(true, SeqCst) {
                self.helpers.post(self.shared.clone());
            }
        }
    }

    /// Shows the value, once it has had every update. `look` must not read it again.
    #[inline]
    pub fn read<R>(&self, look: impl FnOnce(&T) -> R) -> R {
        if self.shared.is_posted.load(SeqCst) {
            // A helper may be at it for a while yet, and other backlogs will be wanted next.
            self.helpers.help();
        }
        if self.open_updates.load(SeqCst) > 0 || self.shared.is_behind.load(SeqCst) {
            drop(self.catch_up());
        }
        let value = unless_broken(self.shared.value.read());
        look(&value)
    }

    /// Changes the value, once it has had every update.
    #[inline]
    pub fn change<R>(&mut self, change: impl FnOnce(&mut T) -> R) -> R {
        change(&mut self.catch_up())
    }

    fn catch_up(&self) -> RwLockWriteGuard<'_, T> {
        let mut value = self.shared.catch_up();
        if self.open_updates.swap(0, SeqCst) > 0 {
            value.apply(&mut locked(&self.open));
        }
        value
    }
}

impl<T: Update + Clone> Clone for Deferred<T> {
    fn clone(&self) -> Self {
        let mut clone = Self::from(self.read(T::clone));
        clone.set_helpers(self.helpers.clone(), self.most_bytes);
        clone
    }
}

impl<T: Update + Debug> Debug for Deferred<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.read(|value| value.fmt(f))
    }
}

impl<T: Update + Serialize> Serialize for Deferred<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.read(|value| value.serialize(serializer))
    }
}

impl<'de, T: Update + Deserialize<'de>> Deserialize<'de> for Deferred<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Self::from)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Sender, channel};
    use std::thread::{self, ThreadId};

    use super::*;

    /// Keeps its updates, and tells which thread applied them.
    struct Log(Vec<usize>, Sender<ThreadId>);

    impl Update for Log {
        type Backlog = Vec<usize>;

        fn apply(&mut self, backlog: &mut Vec<usize>) {
            self.0.append(backlog);
            self.1.send(thread::current().id()).unwrap();
        }

        fn bytes(backlog: &Vec<usize>) -> usize {
            size_of_val(&backlog[..])
        }
    }

    #[test]
    fn a_read_sees_every_update_in_order_with_any_helpers_and_room() {
        for (threads, room) in [(0, 0), (1, 400), (1, 1 << 20), (3, 1 << 20)] {
            let (sender, _receiver) = channel();
            let helpers = Helpers::new(threads);
            let mut logs = [(); 3].map(|()| Deferred::from(Log(Vec::new(), sender.clone())));
            logs.iter_mut().for_each(|log| log.set_helpers(helpers.clone(), room));
            for number in 0..20_000 {
                logs.iter_mut().for_each(|log| log.put_off(|backlog| backlog.push(number)));
                if number % 97 == 0 {
                    assert_eq!(logs[number % 3].read(|log| log.0.len()), number + 1);
                }
            }
            assert!(logs.iter().all(|log| log.read(|log| log.0.iter().copied().eq(0..20_000))));
        }
    }

    #[test]
    fn a_long_backlog_is_worked_off_by_another_thread_unasked() {
        let (sender, appliers) = channel();
        let mut log = Deferred::from(Log(Vec::new(), sender));
        log.set_helpers(Helpers::new(1), 1 << 20);
        for number in 0..UPDATES_A_BATCH {
            log.put_off(|backlog| backlog.push(number));
        }
        assert_ne!(appliers.recv().unwrap(), thread::current().id());
    }

    #[test]
    #[should_panic]
    fn an_update_that_panics_on_a_helper_panics_for_the_owner() {
        // Without a receiver, the log panics as it applies anything.
        let mut log = Deferred::from(Log(Vec::new(), channel().0));
        log.set_helpers(Helpers::new(1), 1 << 20);
        for number in 0..UPDATES_A_BATCH {
            log.put_off(|backlog| backlog.push(number));
        }
        while !log.shared.value.is_poisoned() {
            thread::yield_now();
        }
        log.read(|_| {});
    }
}
