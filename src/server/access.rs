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
use hyper_util::service::TowerToHyperService;
use parking_lot::RwLock;
use percent_encoding::percent_decode_str;
use subtle::ConstantTimeEq;
use tower_http::cors::{AllowOrigin, CorsLayer};
use tower_layer::Layer;

use super::connections::HttpService;
use super::problem::{self, Problem};
use super::visitors::Visitors;
use crate::project::ServerConfig;

pub struct Access {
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

    /// For what nobody may do under `--controls-only`, whatever the owner lists.
    pub fn refuse_visitors(&self, consequence: &str) -> Result<(), Problem> {
        let detail = format!("this server runs with `--controls-only`, so {consequence}");
        if self.visitors.is_some() { Err(Problem::new(StatusCode::FORBIDDEN, detail)) } else { Ok(()) }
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

    fn check_visitor(&self, request: &Request) -> Result<(), Problem> {
        let Some(visitors) = &self.visitors else { return Ok(()) };
        let path = request.uri().path();
        // An update is judged by all that it changes, once its body has been read.
        let is_update = path.starts_with("/api/params/") || path.starts_with("/api/press/");
        if request.method().is_safe() || is_update {
            return Ok(());
        }
        Ok(visitors.admit_path(percent_decode_str(path).decode_utf8_lossy().trim_start_matches("/api/"))?)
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
pub fn guarded(router: Router, access: Arc<Access>) -> impl HttpService {
    // Only allowed pages get this far. A browser sends its preflight without the token.
    let cors = CorsLayer::new()
        .allow_origin(AllowOrigin::mirror_request())
        .allow_methods([Method::GET, Method::PATCH, Method::PUT, Method::POST, Method::DELETE])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE, header::IF_MATCH, header::IF_NONE_MATCH])
        .expose_headers([header::ETAG])
        .max_age(Duration::from_secs(600));
    let layers = (
        from_fn_with_state(access.clone(), refuse_foreign_pages),
        cors,
        from_fn_with_state(access, authorize),
    );
    // Around the routing and not inside it, so that refusals come first and a 405 already has its `Allow`.
    TowerToHyperService::new(layers.layer(router))
}

async fn refuse_foreign_pages(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let host = text(request.headers(), header::HOST).unwrap_or("localhost");
    access.check_host(host)?;
    if let Some(origin) = text(request.headers(), header::ORIGIN) {
        access.check_origin(origin, host)?;
    }
    Ok(next.run(request).await)
}

async fn authorize(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    // The panel's own files are the same for everyone, and a browser asks for them without the token.
    let is_api = request.uri().path().starts_with("/api");
    let mut response = if is_api && let Err(refusal) = access.check_token(&request) {
        ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
    } else if let Err(refusal) = access.check_visitor(&request) {
        refusal.into_response()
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
