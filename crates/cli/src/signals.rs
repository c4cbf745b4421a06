//! The signals that ask a process to end: the first ends the input, and a later one the process.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// `timeout` and a closing terminal send their signal twice, which is no sign of impatience.
const GRACE: Duration = Duration::from_secs(1);

static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Ends the input as a signal would.
pub fn stop() {
    STOP.store(true, Ordering::Relaxed);
}

/// A flag that the first signal sets.
pub fn catch() -> io::Result<Arc<AtomicBool>> {
    let stop = Arc::clone(&STOP);
    let is_grace_over = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup()) {
        flag::register_conditional_default(signal, Arc::clone(&is_grace_over))?;
        flag::register_usize(signal, Arc::clone(&CAUGHT), signal as usize)?;
        flag::register(signal, Arc::clone(&stop))?;
    }
    // A file that outgrows its limit then fails to be written, as on a full disk.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    let is_stopping = Arc::clone(&stop);
    std::thread::Builder::new().spawn(move || {
        while !is_stopping.load(Ordering::Relaxed) {
            std::thread::sleep(GRACE / 4);
        }
        std::thread::sleep(GRACE);
        is_grace_over.store(true, Ordering::Relaxed);
    })?;
    Ok(stop)
}

/// SIGHUP, unless `nohup` has had it ignored so that the run outlives its terminal. Where the system
/// does not tell, that shows in standard error, which `nohup` never leaves on a terminal.
#[cfg(unix)]
fn hangup() -> Option<i32> {
    use std::io::IsTerminal;
    let signal = signal_hook::consts::SIGHUP;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let is_wanted = match ignored.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()) {
        Some(mask) => mask & (1 << (signal - 1)) == 0,
        None => io::stderr().is_terminal(),
    };
    is_wanted.then_some(signal)
}

#[cfg(not(unix))]
fn hangup() -> Option<i32> {
    None
}

/// For a command that is meant to be ended by a signal.
pub fn take_as_success() {
    CAUGHT.store(0, Ordering::Relaxed);
}

/// The code by which a shell reports the signal that was caught, if one was.
pub fn exit_code() -> Option<u8> {
    Some(CAUGHT.load(Ordering::Relaxed) as u8)
        .filter(|&signal| signal > 0)
        .map(|signal| 128 + signal)
}
