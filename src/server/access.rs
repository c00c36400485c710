//! Who may ask: not a foreign web page, not under a foreign name, and with the token if there is one.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Query, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use parking_lot::RwLock;
use percent_encoding::percent_decode_str;
use subtle::ConstantTimeEq;
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::app::App;
use super::problem::{self, Problem};
use super::visitors::Visitors;
use crate::project::ServerConfig;

pub struct Access {
    pub controls_only: bool,
    /// Set under `--controls-only`.
    pub visitors: Option<Visitors>,
    token: Option<String>,
    port: u16,
    /// This machine's names and the config's, without ports.
    names: Vec<String>,
    origins: Vec<String>,
    /// Looked up again whenever a request names another, since a laptop changes networks.
    addresses: RwLock<Vec<IpAddr>>,
}

impl Access {
    pub fn new(config: &ServerConfig, port: u16, token: Option<String>) -> Self {
        let machine = gethostname::gethostname().to_string_lossy().into_owned();
        let short = machine.split('.').next().unwrap_or_default();
        let own = ["localhost".to_owned(), short.to_owned(), format!("{short}.local"), machine];
        let extra = config.hosts.iter().filter_map(|host| Some(authority_of(host)?.host().to_owned()));
        Self {
            controls_only: config.controls_only,
            visitors: config.controls_only.then(|| Visitors::new(config)),
            token,
            port,
            names: own.into_iter().chain(extra).collect(),
            origins: config.origins.iter().map(|origin| origin.trim_end_matches('/').to_owned()).collect(),
            addresses: RwLock::default(),
        }
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// Refuses a write to the user's folder under `--controls-only`.
    pub fn may_write(&self, what: &str) -> Result<(), Problem> {
        self.refuse_visitors(&format!("{what} cannot be changed"))
    }

    /// Refuses renders and translations, which take the machine's time.
    pub fn may_export(&self) -> Result<(), Problem> {
        self.refuse_visitors("nothing can be exported")
    }

    fn refuse_visitors(&self, consequence: &str) -> Result<(), Problem> {
        let detail = format!("this server runs with `--controls-only`, so {consequence}");
        if self.controls_only { Err(Problem::new(StatusCode::FORBIDDEN, detail)) } else { Ok(()) }
    }

    fn is_this_machine(&self, host: &str) -> bool {
        if self.names.iter().any(|name| name.eq_ignore_ascii_case(host.trim_end_matches('.'))) {
            return true;
        }
        let Ok(ip) = host.trim_matches(['[', ']']).parse::<IpAddr>() else { return false };
        if ip.is_loopback() || ip.is_unspecified() || self.addresses.read().contains(&ip) {
            return true;
        }
        let mut addresses = self.addresses.write();
        *addresses =
            if_addrs::get_if_addrs().unwrap_or_default().iter().map(|interface| interface.ip()).collect();
        addresses.contains(&ip)
    }

    /// A page on another site can point its own name at this machine, but cannot change the name that it sends.
    fn check_host(&self, host: &str) -> Result<(), Problem> {
        if host.parse().is_ok_and(|host: Authority| self.is_this_machine(host.host())) {
            return Ok(());
        }
        let detail = format!(
            "the host `{host}` is not one of this machine's addresses or names; \
             to allow it, add it to `hosts` under `[server]` in config.toml"
        );
        Err(Problem::new(StatusCode::FORBIDDEN, detail))
    }

    fn check_origin(&self, origin: &str, host: &str) -> Result<(), Problem> {
        let is_own = origin.contains("://")
            && authority_of(origin).is_some_and(|page| {
                page == *host || (page.port_u16() == Some(self.port) && self.is_this_machine(page.host()))
            });
        if is_own || self.origins.iter().any(|allowed| allowed.eq_ignore_ascii_case(origin)) {
            return Ok(());
        }
        let detail = format!(
            "pages from the origin `{origin}` may not use this server; \
             to allow them, add it to `origins` under `[server]` in config.toml"
        );
        Err(Problem::new(StatusCode::FORBIDDEN, detail))
    }

    fn check_token(&self, request: &Request) -> Result<(), Problem> {
        #[derive(serde::Deserialize)]
        struct InQuery {
            token: String,
        }
        let Some(token) = &self.token else { return Ok(()) };
        let credentials =
            text(request.headers(), header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        let bearer = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let given = bearer.map(|(_, given)| given.trim().to_owned());
        let detail = match given.or_else(|| Some(Query::<InQuery>::try_from_uri(request.uri()).ok()?.0.token))
        {
            Some(given) if given.as_bytes().ct_eq(token.as_bytes()).into() => return Ok(()),
            Some(_) => "the token is wrong; use the one in the URL that the server printed when it started",
            None => "this server needs its token: send `Authorization: Bearer TOKEN`, or add `?token=TOKEN`",
        };
        Err(Problem::new(StatusCode::UNAUTHORIZED, detail))
    }
}

/// The host and port in `host:port` or `scheme://host:port`.
fn authority_of(text: &str) -> Option<Authority> {
    text.rsplit("://").next()?.trim_end_matches('/').parse().ok()
}

/// A header that is there but is not text counts as one that matches nothing.
pub fn text(headers: &HeaderMap, name: header::HeaderName) -> Option<&str> {
    headers.get(name).map(|value| str::from_utf8(value.as_bytes()).unwrap_or("\u{fffd}"))
}

/// Every request passes through these, the panel's files and the WebSocket included.
pub fn guarded(router: Router, app: Arc<App>) -> Router {
    // Only allowed pages get this far. A browser asks for this leave without the token.
    let cors = CorsLayer::new()
        .allow_origin(AllowOrigin::mirror_request())
        .allow_methods([Method::GET, Method::PATCH, Method::PUT, Method::POST, Method::DELETE])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE, header::IF_MATCH, header::IF_NONE_MATCH])
        .expose_headers([header::ETAG])
        .max_age(Duration::from_secs(600));
    router
        .layer(from_fn_with_state(app.clone(), limit_visitors))
        .layer(from_fn_with_state(app.clone(), require_token))
        .layer(cors)
        .layer(from_fn_with_state(app, refuse_strangers))
}

async fn refuse_strangers(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let host = text(request.headers(), header::HOST).unwrap_or("localhost");
    app.access.check_host(host)?;
    if let Some(origin) = text(request.headers(), header::ORIGIN) {
        app.access.check_origin(origin, host)?;
    }
    Ok(next.run(request).await)
}

async fn require_token(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    // The panel's own files are the same for everyone, and a browser asks for them without the token.
    let is_api = request.uri().path().starts_with("/api");
    let mut response = if is_api && let Err(refusal) = app.access.check_token(&request) {
        ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
    } else {
        let (method, uri) = (request.method().clone(), request.uri().clone());
        problem::from_plain_error(next.run(request).await, &method, uri.path()).await
    };

    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if is_api {
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    }
    response
}

async fn limit_visitors(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let path = percent_decode_str(request.uri().path()).decode_utf8_lossy();
    // An update is judged by all that its body names, once that has been read.
    if let Some(visitors) = &app.access.visitors
        && !request.method().is_safe()
        && !request.uri().path().starts_with("/api/params/")
    {
        visitors.admit_path(path.trim_start_matches("/api/"))?;
    }
    Ok(next.run(request).await)
}
