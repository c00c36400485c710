//! A request's body as a JSON object with the members of a type.

use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use serde::de::DeserializeOwned;

use crate::server::app::App;
use crate::server::extract::{self, Body};
use crate::server::problem::Problem;

pub struct Object<T>(pub T);

impl<T: DeserializeOwned + Send + 'static> FromRequest<Arc<App>> for Object<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, Problem> {
        let Body(body) = Body::from_request(request, app).await?;
        app.aside_if_large(body.len(), move |_| extract::object(&body)).await.map(Self)
    }
}
