//! The one shape that every error takes (RFC 9457).

use std::fmt::Display;

use axum::Json;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::diagnostic::Diagnostic;
use crate::{engine, params, project};

pub const MEDIA_TYPE: &str = "application/problem+json";

/// Of the text with which axum refuses a request.
const MAX_DETAIL_BYTES: usize = 64 << 10;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// What went wrong, and what would have been allowed.
#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    /// Always `about:blank`: the status says what kind of problem it is.
    r#type: &'static str,
    title: &'static str,
    status: u16,
    detail: String,
    /// The value at fault, such as `/cut/holes/0/radius`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    path: Option<String>,
    /// Why the effect does not load.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    diagnostics: Vec<Diagnostic>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Display) -> Self {
        Self {
            r#type: "about:blank",
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            detail: detail.to_string(),
            path: None,
            diagnostics: Vec::new(),
        }
    }

    pub fn not_found(detail: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, detail)
    }

    pub fn conflict(detail: impl Display) -> Self {
        Self::new(StatusCode::CONFLICT, detail)
    }

    /// A value of the wrong type or out of range.
    pub fn invalid(detail: impl Display) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, detail)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], Json(self)).into_response()
    }
}

impl From<params::Error> for Problem {
    fn from(error: params::Error) -> Self {
        match &error {
            params::Error::NotFound(_) => Self::not_found(error),
            params::Error::Stale(_) => Self::new(StatusCode::PRECONDITION_FAILED, error),
            params::Error::Invalid { path, .. } => Self { path: Some(path.clone()), ..Self::invalid(&error) },
        }
    }
}

impl From<engine::Error> for Problem {
    fn from(error: engine::Error) -> Self {
        match &error {
            engine::Error::NotFound(_) => Self::not_found(error),
            engine::Error::Invalid(_) => Self::invalid(error),
            engine::Error::Value(error) => error.clone().into(),
            engine::Error::Conflict(_) => Self::conflict(error),
            engine::Error::Broken(diagnostics) => {
                Self { diagnostics: diagnostics.clone(), ..Self::conflict(&error) }
            }
            engine::Error::Unavailable(_) => Self::new(StatusCode::SERVICE_UNAVAILABLE, error),
        }
    }
}

impl From<project::Error> for Problem {
    fn from(error: project::Error) -> Self {
        let status = match error {
            project::Error::NotFound(_) => StatusCode::NOT_FOUND,
            project::Error::Refused(_) => StatusCode::UNPROCESSABLE_ENTITY,
            project::Error::Stale(_) => StatusCode::PRECONDITION_FAILED,
            project::Error::Damaged(_) => StatusCode::CONFLICT,
            project::Error::Io(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, error)
    }
}

impl From<tokio::task::JoinError> for Problem {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

/// For work that can fail in the engine's way or in the project's.
impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        let error = error.downcast::<engine::Error>().map(Self::from);
        let error = error.or_else(|other| other.downcast::<project::Error>().map(Self::from));
        error.unwrap_or_else(|other| Self::new(StatusCode::INTERNAL_SERVER_ERROR, other))
    }
}

/// Turns the errors that axum answers by itself, in plain text or with no body, into problems too.
pub async fn from_plain_error(response: Response, method: &Method, path: &str) -> Response {
    let status = response.status();
    if status.as_u16() < 400
        || response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == MEDIA_TYPE)
    {
        return response;
    }
    let (head, body) = response.into_parts();
    let allow = head.headers.get(header::ALLOW);
    let detail = match (status, allow.and_then(|methods| methods.to_str().ok())) {
        (StatusCode::NOT_FOUND, _) => format!("there is no route `{path}`; /api/openapi.json lists them all"),
        (StatusCode::METHOD_NOT_ALLOWED, Some(methods)) => {
            format!("`{path}` does not take {method}; it takes {}", methods.replace(',', ", "))
        }
        _ => String::from_utf8_lossy(&axum::body::to_bytes(body, MAX_DETAIL_BYTES).await.unwrap_or_default())
            .into_owned(),
    };
    (allow.map(|methods| [(header::ALLOW, methods.clone())]), Problem::new(status, detail)).into_response()
}
