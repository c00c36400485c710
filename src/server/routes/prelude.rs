//! What nearly every file of routes needs.

use std::sync::Arc;

pub use axum::Json;
pub use axum::extract::Path;
pub use axum::http::{HeaderMap, StatusCode, header};
pub use axum::response::{IntoResponse, Response};
pub use serde::{Deserialize, Serialize};
pub use utoipa::{IntoParams, ToSchema};
pub use utoipa_axum::routes;

pub use crate::server::app::App;
pub use crate::server::extract::{AppState, Object, Query, RawBody, Share, Timing, Whole};
pub use crate::server::problem::{Problem, Result};

pub type Routes = utoipa_axum::router::OpenApiRouter<Arc<App>>;
