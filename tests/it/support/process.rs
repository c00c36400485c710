//! Other processes, and how they ended.

use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

const TIME_TO_END: Duration = Duration::from_secs(30);

/// A program that runs for as long as a test needs it. It is first asked to end, so that it can clear up.
pub struct Daemon(pub Child);

impl Daemon {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        Self(child.unwrap_or_else(|error| panic!("{command:?}: {error}; `./dev test` installs it")))
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if self.0.try_wait().unwrap().is_none() {
            signal("INT", self.0.id());
            // In a shell's background job Python ignores the signal, and ends only with its input.
            self.0.stdin = None;
            // One that hangs would hold up every other test's result.
            let asked = Instant::now();
            while self.0.try_wait().unwrap().is_none() {
                if asked.elapsed() > TIME_TO_END {
                    self.0.kill().unwrap();
                }
                std::thread::sleep(Duration::from_millis(10));
            }
        }
    }
}

/// `target` is a process's id, or the negative of its group's.
pub fn signal(name: &str, target: impl std::fmt::Display) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {target}")]).status().unwrap().success());
}

/// What a command printed. It must have succeeded.
#[track_caller]
pub fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{}", stderr(&output));
    String::from_utf8(output.stdout).unwrap()
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// The command ended with `code` and one error, which holds `message`.
#[track_caller]
pub fn assert_fails(output: &Output, code: i32, message: &str) {
    let said = stderr(output);
    assert!(
        said.contains(message) && said.matches("error: ").count() == 1,
        "expected `{message}` in:\n{said}"
    );
    assert_eq!(output.status.code(), Some(code), "{said}");
}
