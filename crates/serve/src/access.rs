//! Who may ask.

use std::net::{IpAddr, SocketAddr};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hyper::header::{self, HeaderValue};
use hyper::http::uri::Authority;
use hyper::{HeaderMap, StatusCode};
use subtle::ConstantTimeEq;

use crate::answer::Answer;
use crate::error::{Error, Result};

const SHORTEST_TOKEN: usize = 16;

pub(crate) struct Access {
    token: Option<String>,
}

fn text_of(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

fn is_loopback(host: &str) -> bool {
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let name = authority.host().trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost")
        || name.parse().is_ok_and(|ip: IpAddr| ip.to_canonical().is_loopback())
}

/// A browser names the page that a request comes from, but for one that only loads an image or a script.
fn is_from_another_origin(headers: &HeaderMap) -> bool {
    let host = text_of(headers, header::HOST).unwrap_or_default();
    let is_own = |origin: &str| {
        origin.split_once("://").is_some_and(|(_, own)| own.eq_ignore_ascii_case(host))
    };
    let is_embedded =
        matches!(text_of(headers, "sec-fetch-site"), Some("cross-site" | "same-site"))
            && text_of(headers, "sec-fetch-dest") != Some("document");
    is_embedded || !text_of(headers, header::ORIGIN).is_none_or(is_own)
}

/// A program sends it as `Bearer`, and a browser as the password of any user.
fn token_in(headers: &HeaderMap) -> Option<Vec<u8>> {
    let (scheme, value) = text_of(headers, header::AUTHORIZATION)?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") {
        return Some(value.trim().into());
    }
    let pair = BASE64_STANDARD
        .decode(value.trim())
        .ok()
        .filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    Some(pair.splitn(2, |&byte| byte == b':').nth(1)?.to_vec())
}

impl Access {
    pub(crate) fn new(address: SocketAddr, token: Option<String>) -> Result<Self> {
        let is_fit = |token: &str| {
            token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_graphic())
        };
        match &token {
            Some(token) if !is_fit(token) => Err(Error::BadToken),
            None if !address.ip().to_canonical().is_loopback() => Err(Error::NeedsToken(address)),
            _ => Ok(Self { token }),
        }
    }

    pub(crate) fn check(&self, headers: &HeaderMap) -> Result<(), Answer> {
        if is_from_another_origin(headers) {
            return Err(Answer::refusal(
                StatusCode::FORBIDDEN,
                "a web page of another origin may not use this server",
            ));
        }
        match &self.token {
            Some(token)
                if token_in(headers).is_some_and(|sent| sent.ct_eq(token.as_bytes()).into()) =>
            {
                Ok(())
            }
            Some(_) => {
                let cause = "this server needs its token, as `Authorization: Bearer TOKEN`";
                let challenge = HeaderValue::from_static("Basic realm=\"driftlearn\", Bearer");
                Err(Answer::refusal(StatusCode::UNAUTHORIZED, cause)
                    .with(header::WWW_AUTHENTICATE, challenge))
            }
            // A site can point its own name at this machine, and would then be of the same origin.
            None if text_of(headers, header::HOST).is_none_or(is_loopback) => Ok(()),
            None => Err(Answer::refusal(
                StatusCode::FORBIDDEN,
                "without a token, the `Host` header must name localhost",
            )),
        }
    }
}

#[test]
fn any_address_but_loopback_needs_a_token() {
    let access = |address: &str, token: Option<&str>| {
        Access::new(address.parse().unwrap(), token.map(String::from))
    };
    for address in ["127.0.0.1:80", "127.8.0.1:80", "[::1]:80"] {
        assert!(access(address, None).is_ok());
    }
    for address in ["0.0.0.0:80", "[::]:80", "192.0.2.7:80"] {
        assert!(matches!(access(address, None), Err(Error::NeedsToken(_))));
        assert!(matches!(access(address, Some("")), Err(Error::BadToken)));
        assert!(access(address, Some("0123456789abcdef")).is_ok());
    }
}
