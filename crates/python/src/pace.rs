//! Long work without the GIL, which Ctrl-C can still stop.

use std::ops::Range;
use std::time::{Duration, Instant};

use pyo3::{PyResult, Python};

use crate::failure::{Result, guarded};

/// Time between looks for a signal. Each may wait some milliseconds for the GIL.
const SPELL: Duration = Duration::from_millis(100);
/// Slices grow while they take less than this.
const QUICK: Duration = Duration::from_millis(10);
/// Enough for an ensemble's threads, and few enough to stay in cache.
const MOST_ROWS: usize = 1024;

/// Hands `work` the numbers below `len` in slices. It must hold no lock between them, because
/// Python's signal handlers run there.
pub fn in_slices(
    py: Python<'_>,
    len: usize,
    work: impl FnMut(Range<usize>) -> Result<()> + Send,
) -> Result<()> {
    in_slices_telling(py, len, |_| Ok(()), work)
}

/// The same, and `tell` hears now and then how many are done.
pub fn in_slices_telling(
    py: Python<'_>,
    len: usize,
    mut tell: impl FnMut(usize) -> PyResult<()>,
    mut work: impl FnMut(Range<usize>) -> Result<()> + Send,
) -> Result<()> {
    let (mut done, mut size) = (0, 1);
    while done < len {
        py.check_signals()?;
        let spell = || {
            let started = Instant::now();
            while done < len && started.elapsed() < SPELL {
                let before = Instant::now();
                let end = len.min(done + size);
                work(done..end)?;
                size = if before.elapsed() < QUICK { MOST_ROWS.min(2 * size) } else { size };
                done = end;
            }
            Ok(())
        };
        py.detach(|| guarded(spell))?;
        tell(done)?;
    }
    Ok(())
}
