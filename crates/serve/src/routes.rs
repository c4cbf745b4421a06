//! From an HTTP request to its answer.

use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use driftlearn::with_session;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{HeaderMap, Method, StatusCode};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::answer::{Answer, JSON};
use crate::engine::{Engine, Job};
use crate::error::Result;
use crate::limits;
use crate::metrics::{self, Traffic};
use crate::request::{Request, Verb};

const PATHS: [&str; 7] =
    ["/predict", "/learn", "/summary", "/report", "/health", "/metrics", "/openapi.json"];
const OPENAPI: &str = include_str!("openapi.json");
const LONGEST_IDEMPOTENCY_KEY: usize = 255;
const BUSY: &str = "nothing was taken, because the server cannot keep up";

pub(crate) struct Routes {
    jobs: SyncSender<Job>,
    /// The bytes that further bodies may take.
    room: Arc<Semaphore>,
    traffic: Mutex<Traffic>,
}

/// The route of a path, for counting.
pub(crate) fn route_of(path: &str) -> &'static str {
    PATHS.into_iter().find(|own| *own == path).unwrap_or("other")
}

impl Routes {
    pub(crate) fn new(jobs: SyncSender<Job>) -> Self {
        Self {
            jobs,
            room: Arc::new(Semaphore::new(limits::WAITING_BYTES)),
            traffic: Mutex::default(),
        }
    }

    pub(crate) fn traffic(&self) -> MutexGuard<'_, Traffic> {
        self.traffic.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) async fn answer(&self, request: hyper::Request<Incoming>) -> Result<Answer, Answer> {
        let is_get = matches!(*request.method(), Method::GET | Method::HEAD);
        let is_post = request.method() == Method::POST;
        match route_of(request.uri().path()) {
            "/predict" if is_post => self.rows(Verb::Predict, request).await,
            "/learn" if is_post => self.rows(Verb::Learn, request).await,
            "/predict" | "/learn" => Err(only("POST")),
            "other" => Err(Answer::refusal(
                StatusCode::NOT_FOUND,
                format!("the routes are {}", PATHS.join(", ")),
            )),
            _ if !is_get => Err(only("GET, HEAD")),
            "/summary" => self.summary().await,
            "/report" => self.report().await,
            "/health" => self.health().await,
            "/metrics" => self.metrics().await,
            _ => Ok(Answer::ok(JSON, OPENAPI.replace("$VERSION", env!("CARGO_PKG_VERSION")))),
        }
    }

    /// Has the engine do some work, which sends its result now or later.
    async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Engine, oneshot::Sender<Result<T, Answer>>) -> Result<()>
        + Send
        + 'static,
    ) -> Result<T, Answer> {
        let (sender, result) = oneshot::channel();
        let queued = Instant::now();
        let job = move |engine: &mut Engine| {
            if queued.elapsed() < limits::WAITING_TIME {
                return work(engine, sender);
            }
            let _ = sender.send(Err(Answer::unavailable(BUSY)));
            Ok(())
        };
        self.jobs.try_send(Box::new(job)).map_err(|_| Answer::unavailable(BUSY))?;
        result.await.unwrap_or_else(|_| {
            Err(Answer::unavailable("the server has failed; send this again once it is back"))
        })
    }

    async fn look<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Engine) -> T + Send + 'static,
    ) -> Result<T, Answer> {
        self.ask(|engine, sender| {
            // Its client may have gone.
            let _ = sender.send(Ok(look(engine)));
            Ok(())
        })
        .await
    }

    async fn rows(&self, verb: Verb, request: hyper::Request<Incoming>) -> Result<Answer, Answer> {
        check_is_json(request.headers())?;
        let idempotency_key = idempotency_key(request.headers())?;
        let reading = tokio::time::timeout(limits::BODY_TIME, self.read(request.into_body()));
        let too_slow = |_| {
            Answer::refusal(
                StatusCode::REQUEST_TIMEOUT,
                format!("the body took longer than the limit of {:?}", limits::BODY_TIME),
            )
        };
        let (body, room) = reading.await.map_err(too_slow)??;
        self.ask(move |engine, sender| {
            let request = Request { verb, idempotency_key: &idempotency_key, body: &body };
            let deliver = move |answer| {
                let _ = sender.send(Ok(answer));
                drop(room);
            };
            engine.take(request, Box::new(deliver))
        })
        .await
    }

    /// A body, and the room that it takes.
    async fn read(&self, mut body: Incoming) -> Result<(Vec<u8>, OwnedSemaphorePermit), Answer> {
        let too_large = || {
            Answer::refusal(
                StatusCode::PAYLOAD_TOO_LARGE,
                "the body is larger than the limit of 4 MiB",
            )
        };
        let take_room = |bytes: usize| {
            Arc::clone(&self.room)
                .try_acquire_many_owned(bytes as u32)
                .map_err(|_| Answer::unavailable(BUSY))
        };
        if body.size_hint().lower() > limits::BODY_BYTES as u64 {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        let mut room = take_room(0)?;
        while let Some(frame) = body.frame().await {
            let frame = frame
                .map_err(|cause| Answer::refusal(StatusCode::BAD_REQUEST, cause.to_string()))?;
            let Some(part) = frame.data_ref() else { continue };
            if bytes.len() + part.len() > limits::BODY_BYTES {
                return Err(too_large());
            }
            room.merge(take_room(part.len())?);
            bytes.extend_from_slice(part);
        }
        Ok((bytes, room))
    }

    async fn summary(&self) -> Result<Answer, Answer> {
        let summary = self.look(|engine| engine.reporter.summary(&engine.service.session)).await?;
        Ok(Answer::ok(JSON, format!("{summary:#}\n")))
    }

    async fn report(&self) -> Result<Answer, Answer> {
        let page = self.look(|engine| engine.reporter.page(&engine.service.session)).await?;
        let drawn = tokio::task::spawn_blocking(move || page.to_html()).await;
        let html = drawn.map_err(|cause| {
            Answer::refusal(StatusCode::INTERNAL_SERVER_ERROR, cause.to_string())
        })?;
        Ok(Answer::ok("text/html; charset=utf-8", html))
    }

    async fn health(&self) -> Result<Answer, Answer> {
        match self.look(Engine::trouble).await? {
            None => Ok(Answer::ok(JSON, r#"{"status":"ok"}"#.into())),
            Some(trouble) => Err(Answer::unavailable(trouble)),
        }
    }

    async fn metrics(&self) -> Result<Answer, Answer> {
        let write = |engine: &Engine| {
            let mut text = String::new();
            with_session!(&engine.service.session, |one| metrics::write_session(one, &mut text));
            engine.counts.write(engine.log_bytes(), &mut text);
            text
        };
        let mut text = self.look(write).await?;
        self.traffic().write(&mut text);
        Ok(Answer::ok(metrics::CONTENT_TYPE, text))
    }
}

fn only(methods: &'static str) -> Answer {
    let refusal =
        Answer::refusal(StatusCode::METHOD_NOT_ALLOWED, format!("this route takes {methods}"));
    refusal.with(header::ALLOW, HeaderValue::from_static(methods))
}

/// No form on a web page can send this type.
fn check_is_json(headers: &HeaderMap) -> Result<(), Answer> {
    let given =
        headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if given.split(';').next().is_some_and(|kind| kind.trim().eq_ignore_ascii_case(JSON)) {
        return Ok(());
    }
    Err(Answer::refusal(
        StatusCode::UNSUPPORTED_MEDIA_TYPE,
        "the header `Content-Type` must be `application/json`",
    ))
}

fn idempotency_key(headers: &HeaderMap) -> Result<String, Answer> {
    let Some(value) = headers.get("idempotency-key") else { return Ok(String::new()) };
    let key = value.to_str().ok().filter(|key| key.len() <= LONGEST_IDEMPOTENCY_KEY);
    let cause = "the header `Idempotency-Key` must be up to 255 characters of ASCII";
    key.map(String::from).ok_or_else(|| Answer::refusal(StatusCode::BAD_REQUEST, cause))
}

#[test]
fn the_openapi_document_has_just_these_routes() {
    let document: serde_json::Value = serde_json::from_str(OPENAPI).unwrap();
    assert!(document["paths"].as_object().unwrap().keys().eq(PATHS));
}
