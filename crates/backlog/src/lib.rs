//! Updates to a value that other threads catch up on, while its owner goes on with other work.
//!
//! Whoever reads a [`Deferred`] value first waits for all its updates, in their order. So no result depends
//! on the number of [`Helpers`].
//!
//! ```
//! use backlog::{Deferred, Helpers, Update};
//!
//! struct Total(f64);
//!
//! impl Update for Total {
//!     type Backlog = Vec<f64>;
//!
//!     fn apply(&mut self, backlog: &mut Vec<f64>) {
//!         backlog.drain(..).for_each(|number| self.0 += number);
//!     }
//!     fn bytes(backlog: &Vec<f64>) -> usize {
//!         size_of_val(&backlog[..])
//!     }
//! }
//!
//! let mut total = Deferred::from(Total(0.0));
//! total.set_helpers(Helpers::new(1), 1 << 20);
//! for number in 1..=1000 {
//!     total.put_off(|backlog| backlog.push(number.into()));
//! }
//! assert_eq!(total.read(|total| total.0), 500_500.0);
//! ```

mod deferred;
mod helpers;

pub use deferred::{Deferred, Update};
pub use helpers::Helpers;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[inline]
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
