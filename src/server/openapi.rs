//! The API's description: what the routes say of themselves, with what holds for all of them added.

use axum::Router;
use axum::http::header;
use axum::routing::get;
use bytes::Bytes;
use serde_json::{Value as Json, json};
use utoipa::OpenApi;

use super::problem::{self, Problem};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Cutwater",
        description = "Controls a running Cutwater. Bodies need no `Content-Type`, and an update applies whole or not at all."
    ),
    components(schemas(Problem))
)]
pub struct Description;

const PROBLEMS: &[(&str, &str)] = &[
    ("400", "The request cannot be read"),
    ("401", "The token is missing or wrong"),
    ("403", "A foreign origin or host, or a write to the project under `--controls-only`"),
    ("404", "No such effect, path, target, buffer, file or preset"),
    ("409", "The effect does not load, or the stored file is damaged"),
    ("413", "The body is too large"),
    ("422", "A wrong type, an unknown member, a value out of range or a name that is not allowed"),
    ("500", "The project's folder cannot be read or written"),
    ("503", "There is no GPU to be had just now, or there are too many connections"),
];

pub fn routes<S: Clone + Send + Sync + 'static>(
    description: utoipa::openapi::OpenApi,
    has_token: bool,
) -> Router<S> {
    let document = std::sync::Arc::new(std::sync::OnceLock::new());
    let answer = move || {
        let document =
            document.get_or_init(|| Bytes::from(complete(json!(description), has_token).to_string()));
        std::future::ready(([(header::CONTENT_TYPE, "application/json")], document.clone()))
    };
    Router::new().route("/api/openapi.json", get(answer))
}

fn complete(mut document: Json, has_token: bool) -> Json {
    let content = json!({problem::MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}});
    let shared = PROBLEMS
        .iter()
        .map(|(status, meaning)| (*status, json!({"description": meaning, "content": content})));
    document["components"]["responses"] = shared.collect();

    let mut paths = std::mem::take(document["paths"].as_object_mut().unwrap_or(&mut Default::default()));
    for operation in
        paths.values_mut().filter_map(Json::as_object_mut).flat_map(|methods| methods.values_mut())
    {
        for (status, _) in PROBLEMS {
            operation["responses"][status] = json!({"$ref": format!("#/components/responses/{status}")});
        }
    }
    // OpenAPI has no mark for a parameter that takes the rest of the path.
    document["paths"] = paths.into_iter().map(|(path, methods)| (path.replace("{*", "{"), methods)).collect();

    if has_token {
        document["components"]["securitySchemes"] = json!({
            "bearer": {"type": "http", "scheme": "bearer"},
            "query": {"type": "apiKey", "in": "query", "name": "token"},
        });
        document["security"] = json!([{"bearer": []}, {"query": []}]);
    }
    document
}
