//! The files of the panel and of `/view`, embedded in the binary.

use std::borrow::Cow;

use axum::Router;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use mime_guess::mime;

#[derive(rust_embed::Embed)]
#[folder = "web/src"]
struct PanelFiles;

/// Each route with its file.
const PAGES: [(&str, &str); 2] = [("/", "index.html"), ("/view", "view.html")];

/// The one source that imports from npm. Its bundle is served in its place.
const LIBRARIES: &str = "editor/libraries.js";
const BUNDLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libraries.js"));

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let mut router = Router::new();
    for (route, path) in PAGES {
        router = router.route(route, get(async || page(path)));
    }
    for path in PanelFiles::iter().filter(|path| !path.ends_with(".html")) {
        router = router.route(&format!("/{path}"), get(move || async move { file(&path) }));
    }
    router
}

fn page(path: &str) -> Response {
    // The editor writes its own style sheet, which the nonce lets through.
    let Ok(nonce) = getrandom::u64().map(|number| format!("{number:016x}")) else {
        return StatusCode::SERVICE_UNAVAILABLE.into_response();
    };
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self' data:; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
    let html = String::from_utf8_lossy(&source(path)).replace("NONCE", &nonce);
    // The page's address may hold the token, which no other site may hear.
    let guards =
        [(header::CONTENT_SECURITY_POLICY, policy.as_str()), (header::REFERRER_POLICY, "same-origin")];
    (guards, typed(path, html)).into_response()
}

fn file(path: &str) -> Response {
    match path {
        LIBRARIES if BUNDLE.is_empty() => StatusCode::NOT_FOUND.into_response(),
        LIBRARIES => typed(path, BUNDLE),
        _ => typed(path, source(path)),
    }
}

fn source(path: &str) -> Cow<'static, [u8]> {
    PanelFiles::get(path).expect("only embedded files have routes").data
}

fn typed(path: &str, body: impl IntoResponse) -> Response {
    let media_type = mime_guess::from_path(path).first_or_octet_stream();
    let content_type =
        format!("{media_type}{}", if media_type.type_() == mime::TEXT { "; charset=utf-8" } else { "" });
    ([(header::CONTENT_TYPE, content_type.as_str()), (header::CACHE_CONTROL, "no-cache")], body)
        .into_response()
}
