//! One client's connection, from its first byte to its end.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::access::Access;
use crate::answer::Answer;
use crate::limits;
use crate::routes::{Routes, route_of};

/// How often a connection looks at its deadline, and whether the server is stopping.
const TICK: Duration = Duration::from_millis(250);
/// What a refused client goes on sending is read for so long. Else the system would reset the connection, and the
/// client might never see why.
const LINGER_TIME: Duration = Duration::from_secs(1);

pub(crate) struct Shared {
    pub(crate) access: Access,
    pub(crate) routes: Routes,
    pub(crate) stop: Arc<AtomicBool>,
}

/// When a connection is closed, unless a request that is allowed puts that off.
struct Deadline(Mutex<Instant>);

impl Deadline {
    fn set(&self, time: Duration) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now() + time;
    }

    fn has_passed(&self) -> bool {
        Instant::now() > *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A connection that `is_surplus` is only told that there are too many.
pub(crate) async fn serve(mut stream: TcpStream, shared: &Shared, is_surplus: bool) {
    // It only costs time if this fails.
    let _ = stream.set_nodelay(true);
    speak_http(&mut stream, shared, is_surplus).await;
    let _ = timeout(LINGER_TIME, discard_input(&stream)).await;
}

async fn speak_http(stream: &mut TcpStream, shared: &Shared, is_surplus: bool) {
    let deadline = &Deadline(Mutex::new(Instant::now() + limits::FIRST_REQUEST_TIME));
    let respond = |request: hyper::Request<_>| async move {
        let started = Instant::now();
        let route = route_of(request.uri().path());
        let answer = match shared.access.check(request.headers()) {
            Err(refusal) => refusal,
            Ok(()) if is_surplus => Answer::unavailable(&format!(
                "there are more connections than the limit of {}",
                limits::CONNECTIONS
            )),
            Ok(()) => {
                deadline.set(limits::BODY_TIME + limits::WAITING_TIME + limits::IDLE_TIME);
                let answer = shared.routes.answer(request).await;
                deadline.set(limits::IDLE_TIME);
                answer.unwrap_or_else(|refusal| refusal)
            }
        };
        shared.routes.traffic().add(route, answer.status.as_u16(), started.elapsed());
        Ok::<_, Infallible>(answer.into_response())
    };
    let mut builder = http1::Builder::new();
    builder.max_buf_size(limits::HEADER_BYTES).keep_alive(!is_surplus).half_close(true);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service_fn(respond)));
    while timeout(TICK, connection.as_mut()).await.is_err() && !deadline.has_passed() {
        if shared.stop.load(Ordering::Relaxed) {
            connection.as_mut().graceful_shutdown();
        }
    }
}

async fn discard_input(stream: &TcpStream) {
    let mut buffer = [0; 8192];
    while stream.readable().await.is_ok() {
        match stream.try_read(&mut buffer) {
            Ok(1..) => tokio::task::yield_now().await,
            Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => {}
            _ => return,
        }
    }
}
