//! What a server refuses at once.

use std::time::Duration;

/// The most bytes of a request's body.
pub const BODY_BYTES: usize = 4 << 20;
/// The most bytes of its headers.
pub const HEADER_BYTES: usize = 64 << 10;
/// The most rows in it.
pub const ROWS: usize = 10_000;
/// The most bytes of all bodies that are being read, or wait for their turn.
pub const WAITING_BYTES: usize = 64 << 20;
/// The most open connections.
pub const CONNECTIONS: usize = 512;
/// The time from a new connection to the end of its first request's headers.
pub const FIRST_REQUEST_TIME: Duration = Duration::from_secs(5);
/// The time for which a connection may be idle after that.
pub const IDLE_TIME: Duration = Duration::from_secs(30);
/// The time in which a body must have come.
pub const BODY_TIME: Duration = Duration::from_secs(10);
/// The time for which a request may wait for its turn.
pub const WAITING_TIME: Duration = Duration::from_secs(5);
/// So many of the latest ids are known again.
pub const IDS: usize = 100_000;
/// The most bytes that the log may have while the checkpoint cannot be saved.
pub const LOG_BYTES: u64 = 1 << 30;
