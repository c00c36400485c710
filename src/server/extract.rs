//! Reads bodies and queries. A body is taken for what the route expects, whatever its `Content-Type` says.

use std::error::Error;
use std::time::Duration;

use axum::body::HttpBody;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use futures_util::StreamExt;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value as Json;
use utoipa::IntoParams;

use super::problem::Problem;
use crate::files;
use crate::params::{Ease, Transition};

/// Of a request or a WebSocket message.
pub const MAX_BODY_BYTES: usize = 8 << 20;

/// Many clients read no answer until they have sent everything, so too large a body is discarded for this long.
const DISCARDING_TIME: Duration = Duration::from_secs(2);

pub struct Body(pub Vec<u8>);

impl<S: Sync> FromRequest<S> for Body {
    type Rejection = Problem;

    async fn from_request(request: Request, _state: &S) -> Result<Self, Problem> {
        let waits_for_leave = request.headers().contains_key(header::EXPECT);
        let announced = request.body().size_hint().lower();
        let (mut chunks, mut body) = (request.into_body().into_data_stream(), Vec::new());
        while announced.max(body.len() as u64) <= MAX_BODY_BYTES as u64 {
            match chunks.next().await {
                Some(Ok(chunk)) => body.extend_from_slice(&chunk),
                Some(Err(error)) => return Err(Problem::new(StatusCode::BAD_REQUEST, error)),
                None => return Ok(Self(body)),
            }
        }
        if !(waits_for_leave && body.is_empty()) {
            tokio::time::timeout(DISCARDING_TIME, chunks.all(|chunk| std::future::ready(chunk.is_ok())))
                .await
                .ok();
        }
        let detail = format!("the body is larger than the limit of {} MiB", MAX_BODY_BYTES >> 20);
        Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail))
    }
}

pub fn json(body: &[u8]) -> Result<Json, Problem> {
    let text = files::decode(body);
    serde_json::from_str(&text).map_err(|error| {
        let hint = if text.starts_with(char::is_alphabetic) { "; a string needs double quotes" } else { "" };
        Problem::new(StatusCode::BAD_REQUEST, format!("the body is not JSON: {error}{hint}"))
    })
}

/// An object with the members of `T`. `null`, or no body at all, counts as `{}`.
pub fn object<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    let json = match if body.is_empty() { Json::Null } else { json(body)? } {
        Json::Null => Json::Object(Default::default()),
        object @ Json::Object(_) => object,
        _ => return Err(Problem::invalid("expected a JSON object")),
    };
    // axum's reader names the member at fault, which serde_json's does not.
    axum::Json::from_bytes(json.to_string().as_bytes())
        .map(|parsed| parsed.0)
        .map_err(|error| invalid(&error))
}

/// Without the preamble of axum's rejection, or a position in text that the user never saw.
fn invalid(rejection: &dyn Error) -> Problem {
    let reason = rejection.source().unwrap_or(rejection).to_string();
    Problem::invalid(reason.rsplit_once(" at line ").map_or(&*reason, |(reason, _)| reason))
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _state: &S) -> Result<Self, Problem> {
        axum::extract::Query::try_from_uri(&parts.uri)
            .map(|query| Self(query.0))
            .map_err(|error| invalid(&error))
    }
}

/// A misspelt name is refused, since the change would otherwise jump without a word.
#[derive(serde::Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Timing {
    /// Moves numbers to their new values over this many seconds of the effect's clock.
    #[param(minimum = 0, maximum = 1_000_000)]
    over: Option<f64>,
    /// The curve that they follow; `linear` by default.
    #[param(inline)]
    ease: Option<Ease>,
    #[serde(rename = "token")]
    #[param(ignore, value_type = Option<String>)]
    _token: Option<IgnoredAny>,
}

impl Timing {
    pub fn transition(&self) -> Result<Option<Transition>, Problem> {
        Ok(Transition::requested(self.over, self.ease)?)
    }
}
