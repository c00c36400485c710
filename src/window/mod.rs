//! The native window.

use crate::engine::Engine;
use crate::project::WindowConfig;

/// A connection to the desktop. It must be made on the main thread.
pub struct Desktop {}

impl Desktop {
    /// The error says why there is no display.
    pub fn connect() -> anyhow::Result<Self> {
        todo!()
    }

    /// Shows the engine's picture until the window is closed.
    pub fn show(self, _engine: Engine, _config: &WindowConfig) -> anyhow::Result<()> {
        todo!()
    }
}
