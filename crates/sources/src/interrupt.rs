//! Stopping a read from outside, even one that waits on a silent pipe.

use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

const CHUNK_BYTES: usize = 1 << 16;
/// How often a silent input is checked for the flag.
const CHECK_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub(crate) struct Stopped;

/// Bytes that end in [`Fault::Interrupted`](columns::Fault::Interrupted) once a flag is set.
pub struct Interruptible {
    input: Box<dyn Read + Send>,
    /// The flag, unless the input heeds it itself.
    stop: Option<Arc<AtomicBool>>,
}

impl Interruptible {
    /// For an input that may fall silent, such as a pipe. A thread of its own does the waiting. What it
    /// has taken from the input is still delivered, so that no rows are lost.
    pub fn new(input: impl Read + Send + 'static, stop: Arc<AtomicBool>) -> Self {
        Self::pausing(input, stop, Duration::MAX)
    }

    /// The same, but that it pauses at this interval, for a reader who has other things to do. A pause is
    /// an error of the kind `Interrupted`, which [`Input::poll`](crate::Input::poll) does not wait beyond.
    pub fn pausing(
        input: impl Read + Send + 'static,
        stop: Arc<AtomicBool>,
        interval: Duration,
    ) -> Self {
        Self { input: Box::new(Relay::new(input, stop, interval)), stop: None }
    }

    /// For one that never keeps a reader waiting, such as a regular file. It needs no thread.
    pub fn prompt(input: impl Read + Send + 'static, stop: Arc<AtomicBool>) -> Self {
        Self { input: Box::new(input), stop: Some(stop) }
    }
}

impl Read for Interruptible {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed)) {
            return Err(io::Error::other(Stopped));
        }
        self.input.read(buffer)
    }
}

struct Relay {
    chunks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
    stop: Arc<AtomicBool>,
    interval: Duration,
    last_pause: Instant,
}

impl Relay {
    fn new(
        mut input: impl Read + Send + 'static,
        stop: Arc<AtomicBool>,
        interval: Duration,
    ) -> Self {
        let ((sender, chunks), flag) = (sync_channel(1), Arc::clone(&stop));
        std::thread::spawn(move || {
            let mut buffer = vec![0; CHUNK_BYTES];
            while !flag.load(Ordering::Relaxed) {
                let chunk = match input.read(&mut buffer) {
                    Ok(0) => break,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    read => read.map(|len| buffer[..len].to_vec()),
                };
                if sender.send(chunk).is_err() {
                    break;
                }
            }
        });
        Self { chunks, current: Cursor::default(), stop, interval, last_pause: Instant::now() }
    }
}

impl Read for Relay {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            if self.last_pause.elapsed() > self.interval {
                self.last_pause = Instant::now();
                return Err(io::ErrorKind::Interrupted.into());
            }
            match self.chunks.recv_timeout(CHECK_INTERVAL) {
                Ok(chunk) => self.current = Cursor::new(chunk?),
                Err(_) if self.stop.load(Ordering::Relaxed) => {
                    return Err(io::Error::other(Stopped));
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            }
        }
        self.current.read(buffer)
    }
}
