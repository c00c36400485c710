//! Waiting for a condition, in place of a sleep.

use std::time::{Duration, Instant};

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

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(what, || holds().then_some(()));
}
