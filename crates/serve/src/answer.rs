//! What goes back to a client.

use driftlearn::columns::{Notice, quoted};
use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::{Response, StatusCode};
use serde_json::json;

pub(crate) const JSON: &str = "application/json";

/// They keep other sites from reading an answer, framing it, or having it taken for a script.
const PRECAUTIONS: [(&str, &str); 4] = [
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("content-security-policy", "frame-ancestors 'none'"),
];

#[derive(Debug)]
pub(crate) struct Answer {
    pub(crate) status: StatusCode,
    content_type: &'static str,
    pub(crate) body: String,
    header: Option<(HeaderName, HeaderValue)>,
}

impl Answer {
    pub(crate) fn ok(content_type: &'static str, body: String) -> Self {
        Self { status: StatusCode::OK, content_type, body, header: None }
    }

    pub(crate) fn refusal(status: StatusCode, cause: impl AsRef<str>) -> Self {
        Self { status, ..Self::ok(JSON, json!({ "error": cause.as_ref() }).to_string()) }
    }

    /// The request has changed nothing, or may be sent again without harm.
    pub(crate) fn unavailable(cause: &str) -> Self {
        Self::refusal(StatusCode::SERVICE_UNAVAILABLE, cause)
            .with(header::RETRY_AFTER, HeaderValue::from(1))
    }

    /// For a row, whose place in the request is the notice's line.
    pub(crate) fn bad_row(notice: &Notice) -> Self {
        let mut bare = Notice::new(&notice.cause);
        bare.advice.clone_from(&notice.advice);
        let cause = bare.spelled(|option, value| {
            format!("the server's --{option} {value}").trim_end().to_owned()
        });
        let row = notice.line.map(|line| format!("row {line}"));
        let field = notice.column_name.as_ref().map(|name| format!("field {}", quoted(name)));
        let place = Vec::from_iter(row.into_iter().chain(field)).join(", ");
        let error = if place.is_empty() { cause } else { format!("{place}: {cause}") };
        let body = json!({ "error": error, "row": notice.line, "field": notice.column_name });
        Self { status: StatusCode::UNPROCESSABLE_ENTITY, ..Self::ok(JSON, body.to_string()) }
    }

    pub(crate) fn with(self, name: HeaderName, value: HeaderValue) -> Self {
        Self { header: Some((name, value)), ..self }
    }

    pub(crate) fn into_response(self) -> Response<Full<Bytes>> {
        let mut response = Response::new(Full::from(self.body));
        *response.status_mut() = self.status;
        let headers = response.headers_mut();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(self.content_type));
        for (name, value) in PRECAUTIONS {
            headers.insert(name, HeaderValue::from_static(value));
        }
        headers.extend(self.header);
        response
    }
}
