//! HTTP, WebSocket and OSC over the engine.

mod panel;

use crate::engine::Engine;
use crate::project::ServerConfig;

/// Bound sockets, not yet answering.
pub struct Server {}

impl Server {
    pub fn bind(_config: &ServerConfig) -> anyhow::Result<Self> {
        todo!()
    }

    /// Answers on threads of its own, and prints the panel's URL on standard output.
    pub fn serve(self, _engine: Engine) -> anyhow::Result<()> {
        todo!()
    }
}
