//! Reads bodies and queries. A body is taken for what the route expects, whatever its `Content-Type` says.

use std::convert::Infallible;
use std::error::Error;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use futures_util::StreamExt;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value as Json;
use tower_http::timeout::TimeoutError;
use utoipa::IntoParams;

use super::app::App;
use super::problem::Problem;
use crate::files;
use crate::params::Ease;

/// Of a request or a WebSocket message.
pub const MAX_BODY_BYTES: usize = 8 << 20;

/// Many clients read no answer until they have sent everything, so too large a body is discarded for this long.
const DISCARDING_TIME: Duration = Duration::from_secs(2);

/// The app, once every effect has been read.
pub struct AppState(pub Arc<App>);

impl FromRequestParts<Arc<App>> for AppState {
    type Rejection = Infallible;

    async fn from_request_parts(_: &mut Parts, app: &Arc<App>) -> Result<Self, Infallible> {
        app.engine.loaded().await;
        Ok(Self(app.clone()))
    }
}

impl Deref for AppState {
    type Target = Arc<App>;

    fn deref(&self) -> &Arc<App> {
        &self.0
    }
}

pub struct RawBody(pub Vec<u8>);

impl<S: Sync> FromRequest<S> for RawBody {
    type Rejection = Problem;

    async fn from_request(request: Request, _state: &S) -> Result<Self, Problem> {
        let waits_for_continue = request.headers().contains_key(header::EXPECT);
        let announced = announced_length(request.headers());
        let (mut chunks, mut body) = (request.into_body().into_data_stream(), Vec::new());
        while announced.max(body.len() as u64) <= MAX_BODY_BYTES as u64 {
            match chunks.next().await {
                Some(Ok(chunk)) => body.extend_from_slice(&chunk),
                Some(Err(error)) => return Err(cut_short(&error)),
                None => return Ok(Self(body)),
            }
        }
        if !(waits_for_continue && body.is_empty()) {
            tokio::time::timeout(DISCARDING_TIME, chunks.all(|chunk| std::future::ready(chunk.is_ok())))
                .await
                .ok();
        }
        let detail = format!("the body is larger than the limit of {} MiB", MAX_BODY_BYTES >> 20);
        Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail))
    }
}

pub fn announced_length(headers: &HeaderMap) -> u64 {
    headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok()).unwrap_or(0)
}

/// Why a body did not arrive whole.
pub fn cut_short(error: &axum::Error) -> Problem {
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    if causes.any(|cause| cause.is::<TimeoutError>()) {
        return Problem::new(StatusCode::REQUEST_TIMEOUT, "the rest of the body did not come in time");
    }
    Problem::new(StatusCode::BAD_REQUEST, error)
}

pub fn json(body: &[u8]) -> Result<Json, Problem> {
    let text = files::decode(body);
    serde_json::from_str(&text).map_err(|error| {
        let hint = if text.starts_with(char::is_alphabetic) { "; a string needs double quotes" } else { "" };
        Problem::new(StatusCode::BAD_REQUEST, format!("the body is not JSON: {error}{hint}"))
    })
}

/// An object with the members of `T`. `null`, or no body at all, counts as `{}`.
pub struct Object<T>(pub T);

impl<T: DeserializeOwned + Send + 'static> FromRequest<Arc<App>> for Object<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, Problem> {
        let RawBody(body) = RawBody::from_request(request, app).await?;
        app.blocking_if_large(body.len(), move |_| object(&body)).await.map(Self)
    }
}

fn object<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    let json = match if body.is_empty() { Json::Null } else { json(body)? } {
        Json::Null => Json::Object(Default::default()),
        object @ Json::Object(_) => object,
        _ => return Err(Problem::invalid("expected a JSON object")),
    };
    serde_path_to_error::deserialize(json).map_err(Problem::invalid)
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _state: &S) -> Result<Self, Problem> {
        axum::extract::Query::try_from_uri(&parts.uri)
            .map(|query| Self(query.0))
            .map_err(|rejection| Problem::invalid(rejection.source().unwrap_or(&rejection)))
    }
}

/// A misspelt name is refused, since the change would otherwise jump without a word.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Timing {
    /// Moves numbers to their new values over this many seconds of the effect's clock.
    #[param(minimum = 0, maximum = 1_000_000)]
    pub over: Option<f64>,
    /// The curve that they follow; `linear` by default.
    #[param(inline)]
    pub ease: Option<Ease>,
    #[serde(rename = "token")]
    #[param(ignore, value_type = Option<String>)]
    _token: Option<IgnoredAny>,
}

/// A whole number in a range. By default that ends where OpenAPI's `int32` does.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Whole<const MIN: u32, const MAX: u32 = { i32::MAX as u32 }>(pub u32);

impl<const MIN: u32, const MAX: u32> TryFrom<f64> for Whole<MIN, MAX> {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let fits = number.fract() == 0.0 && (f64::from(MIN)..=f64::from(MAX)).contains(&number);
        let refusal = || format!("expected a whole number from {MIN} to {MAX}, got {number:?}");
        fits.then_some(Self(number as u32)).ok_or_else(refusal)
    }
}

/// A share of the picture's width or height.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Share(pub f64);

impl TryFrom<f64> for Share {
    type Error = String;

    fn try_from(share: f64) -> Result<Self, String> {
        let refusal = || format!("expected a number from 0 to 1, got {share:?}");
        (0.0..=1.0).contains(&share).then_some(Self(share)).ok_or_else(refusal)
    }
}
