//! HTTP, WebSocket and OSC over the engine.

mod access;
mod announce;
mod app;
mod bind;
mod connections;
mod extract;
mod openapi;
mod osc;
mod osc_packet;
mod osc_replies;
mod panel;
mod problem;
mod renaming;
pub mod renders;
mod routes;
mod socket;
mod thumbnails;
mod visitors;

use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;

use anyhow::Context;
use axum::Router;
use tokio::net::TcpListener;
use tokio::runtime::{Handle, Runtime};

use crate::control::{self, Mapper};
use crate::engine::Engine;
use crate::project::ServerConfig;
use access::Access;
use app::App;
use connections::Connections;

/// Requests are light and heavy work has threads of its own, so more would only compete with the renderer.
const MAX_THREADS: usize = 4;

/// Bound sockets, not yet answering.
pub struct Server {
    config: ServerConfig,
    address: SocketAddr,
    http: Vec<TcpListener>,
    osc: Vec<UdpSocket>,
    runtime: Runtime,
}

impl Server {
    pub fn bind(config: &ServerConfig) -> anyhow::Result<Self> {
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(threads)
            .thread_name("http")
            .enable_all()
            .build()?;
        let http = runtime.block_on(async { bind::http(&config.listen) })?;
        let osc = config.osc.as_deref().map(bind::osc).transpose()?.unwrap_or_default();
        Ok(Self { config: config.clone(), address: http[0].local_addr()?, http, osc, runtime })
    }

    /// The threads that answer requests.
    pub fn runtime(&self) -> &Handle {
        self.runtime.handle()
    }

    /// Answers on threads of its own, and prints the panel's URL on standard output.
    pub fn serve(self, engine: Engine) -> anyhow::Result<()> {
        let Self { config, address, http, osc, runtime } = self;
        let token = match config.token.clone().filter(|token| !token.is_empty()) {
            None if !address.ip().is_loopback() => {
                Some(engine.autosave().token().context("cannot make a token")?)
            }
            given => given,
        };
        let mapper = Mapper::open(engine.clone());
        control::listen_to_midi(mapper.clone());
        let app = App::new(engine, mapper, Access::new(&config, address.port(), token.clone()));
        runtime.block_on(async { osc::serve(osc, config.osc_reply, &app) })?;
        let server = Connections::new(http).serve(access::guarded(router(&app), app.access.clone()));
        std::thread::Builder::new().name("server".into()).spawn(move || runtime.block_on(server))?;
        announce::print(address, token.as_deref());
        Ok(())
    }
}

fn router(app: &Arc<App>) -> Router {
    let (api, description) = routes::all().split_for_parts();
    let description = openapi::routes(description, app.access.has_token());
    api.merge(description).merge(panel::routes()).with_state(app.clone())
}
