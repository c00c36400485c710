//! Reads bodies and queries. A body is taken for what the route expects, whatever its `Content-Type` says.

use std::error::Error;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value as Json;
use utoipa::IntoParams;

use super::problem::Problem;
use crate::files;
use crate::params::{Ease, Transition};

/// Of a request or a WebSocket message.
pub const MAX_BODY_BYTES: usize = 8 << 20;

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
