//! Runs the real binary as a user would: in a folder, over HTTP and a WebSocket, and by looking at its pictures.

mod image;
mod project;
mod server;
mod socket;

use std::time::{Duration, Instant};

pub use self::image::{Image, assert_close};
pub use project::{Project, assert_fails, interrupt, signal};
pub use server::{Reply, Server};
pub use socket::Socket;

/// How long anything may take. Only a failing test waits it out, so it allows for a very busy machine.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Asks until there is an answer.
#[track_caller]
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting: {what}");
        std::thread::sleep((start.elapsed() / 4).clamp(Duration::from_millis(5), Duration::from_millis(250)));
    }
}
