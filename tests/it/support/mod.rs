//! Runs the real binary as a user would: in a folder, over HTTP and a WebSocket, and by looking at its pictures.

mod image;
pub mod osc;
mod process;
mod project;
mod server;
mod socket;
mod solver;
mod text;
mod wait;

pub use serde_json::{Value as Json, json};

pub use self::image::{BYTE, Image, assert_close, encoded};
pub use process::{Daemon, assert_fails, signal, stderr, stdout};
pub use project::Project;
pub use server::{Reply, Server};
pub use socket::Socket;
pub use solver::{Solver, mean};
pub use text::{as_utf16, as_windows_saves, flat, fragment};
pub use wait::{PATIENCE, eventually, wait_until};
