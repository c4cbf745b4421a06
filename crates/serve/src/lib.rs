//! A session behind HTTP, which never forgets a request that it has acknowledged.
//!
//! One thread speaks HTTP, and hands each request to the engine, which alone has the session. The engine checks
//! a request, writes it to a log, and then takes it. Its answer waits until the log is on the disk. Now and then
//! a copy of the session is saved, and the log up to there is dropped. [`recover`] replays what is left after a kill.
//!
//! ```
//! use std::io::{Read, Write};
//! use std::sync::{Arc, atomic::AtomicBool, atomic::Ordering};
//!
//! use driftlearn::{AnySession, Context, Session, checkpoint::Writer, columns::Layout};
//! use serve::{Server, Settings};
//!
//! let folder = tempfile::tempdir()?;
//! let writer = Writer::new(folder.path().join("model.ckpt"))?;
//! let layout = Layout::empty(Some("rain"));
//! let session = Session::new("ht".parse()?, &Context::numeric(0), layout, &Default::default())?;
//! let server = Server::bind("127.0.0.1:0".parse()?, None)?;
//! let address = server.address();
//! let stop = Arc::new(AtomicBool::new(false));
//! let engine = serve::Engine::start(writer, AnySession::Classes(session), Settings::default(), Box::new(()))?;
//! let running = std::thread::spawn({
//!     let stop = Arc::clone(&stop);
//!     move || server.run(engine, stop)
//! });
//!
//! let mut client = std::net::TcpStream::connect(address)?;
//! client.write_all(b"GET /health HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")?;
//! let mut answer = String::new();
//! client.read_to_string(&mut answer)?;
//! assert!(answer.starts_with("HTTP/1.1 200"));
//! drop(client);
//! stop.store(true, Ordering::Relaxed);
//! running.join().unwrap()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod access;
mod answer;
mod checking;
mod connection;
mod engine;
mod error;
pub mod limits;
mod line;
mod metrics;
mod paged;
mod reading;
mod receipts;
mod recovery;
mod request;
mod routes;
mod saving;
mod server;
mod service;
mod settings;
mod syncing;
mod taking;

pub use engine::Engine;
pub use error::{Error, Result};
pub use recovery::recover;
pub use server::Server;
pub use settings::{Reporter, Settings};
