//! Listening, and stopping.

use std::io;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::access::Access;
use crate::connection::{self, Shared};
use crate::engine::{Engine, joined};
use crate::error::{Error, Result};
use crate::limits;
use crate::routes::Routes;

/// So many connections beyond the limit are told of it. Further ones are just closed.
const SURPLUS_CONNECTIONS: usize = 256;
/// How often the listener looks whether it is to stop.
const TICK: Duration = Duration::from_millis(100);
/// Requests that have begun get so long to end.
const DRAIN_TIME: Duration = Duration::from_secs(15);

/// An address that is listened on.
pub struct Server {
    listener: std::net::TcpListener,
    address: SocketAddr,
    access: Access,
}

impl Server {
    /// Fails if the address is taken, on a weak token, and without one for any address but loopback.
    pub fn bind(address: SocketAddr, token: Option<String>) -> Result<Self> {
        let access = Access::new(address, token)?;
        let bind = || {
            let listener = std::net::TcpListener::bind(address)?;
            listener.set_nonblocking(true)?;
            Ok(Self { address: listener.local_addr()?, listener, access })
        };
        bind().map_err(|error| Error::Listen(address, error))
    }

    /// The address, with the port that the system has chosen for a 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `stop` is set, then answers the requests that have begun, and saves.
    ///
    /// Fails if the log cannot be synced, or the session cannot go on or be saved. The log then stays.
    pub fn run(self, engine: Engine, stop: Arc<AtomicBool>) -> Result<()> {
        let (jobs, queue) = mpsc::sync_channel(2 * limits::CONNECTIONS);
        let working = std::thread::spawn(move || engine.run(&queue));
        let shared = Arc::new(Shared { access: self.access, routes: Routes::new(jobs), stop });
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(1)
            .build();
        // The engine ends with the last of the tasks, which has the end of its queue.
        let listened = runtime.and_then(|runtime| {
            runtime.block_on(listen(self.listener, shared, || working.is_finished()))
        });
        joined(working).and(listened.map_err(|error| Error::Listen(self.address, error)))
    }
}

async fn listen(
    listener: std::net::TcpListener,
    shared: Arc<Shared>,
    has_failed: impl Fn() -> bool,
) -> io::Result<()> {
    let listener = TcpListener::from_std(listener)?;
    let mut connections = JoinSet::new();
    while !shared.stop.load(Ordering::Relaxed) && !has_failed() {
        let accepted = timeout(TICK, listener.accept()).await;
        while connections.try_join_next().is_some() {}
        match accepted {
            Ok(Ok((stream, _)))
                if connections.len() < limits::CONNECTIONS + SURPLUS_CONNECTIONS =>
            {
                let shared = Arc::clone(&shared);
                let is_surplus = connections.len() >= limits::CONNECTIONS;
                connections
                    .spawn(async move { connection::serve(stream, &shared, is_surplus).await });
            }
            // The process may have no file to spare until a connection ends.
            Ok(Err(_)) => sleep(TICK).await,
            _ => {}
        }
    }
    drop(listener);
    shared.stop.store(true, Ordering::Relaxed);
    let _ = timeout(DRAIN_TIME, connections.join_all()).await;
    Ok(())
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server").field("address", &self.address).finish_non_exhaustive()
    }
}
