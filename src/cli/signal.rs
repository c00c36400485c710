//! Ctrl-C, and the other ways in which a process is asked to end.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// The exit code that shells give to Ctrl-C.
pub const INTERRUPTED: i32 = 130;

/// The same for SIGHUP.
const HUNG_UP: i32 = 129;

static HAS_HUNG_UP: AtomicBool = AtomicBool::new(false);

/// The exit code after a signal, which is `if_asked` unless it was a hang-up. Nobody meant that to end the run, so a
/// service manager must see a failure, and start it again.
pub fn exit_code(if_asked: i32) -> i32 {
    if HAS_HUNG_UP.load(Ordering::SeqCst) { HUNG_UP } else { if_asked }
}

/// Ends the process with no wait for a frame or an encoder: all that is unfinished is in `drafts`.
pub fn abandon(drafts: &Path) -> ! {
    // Held to the end, so that the failures which this causes in other threads go unsaid.
    let _terminal = std::io::stderr().lock();
    tracing::error!("interrupted; no unfinished file was kept");
    // An encoder may add a file during the removal, or on Windows keep one open for a moment.
    for _ in 0..100 {
        if std::fs::remove_dir_all(drafts).is_ok() || !drafts.exists() {
            break;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    exit(INTERRUPTED)
}

/// Calls `handler` on a thread of its own. Under `nohup`, a closed terminal is still no reason to stop.
#[cfg(unix)]
pub fn on_stop(handler: impl FnMut() + Send + 'static) -> Result<(), ctrlc::Error> {
    const SIGHUP: i32 = 1;
    const SIGTERM: i32 = 15;
    const SIG_IGN: usize = 1;
    unsafe extern "C" {
        fn signal(number: i32, action: usize) -> usize;
        safe fn raise(number: i32) -> i32;
    }
    // ctrlc does not tell which signal came.
    extern "C" fn hang_up(_: i32) {
        HAS_HUNG_UP.store(true, Ordering::SeqCst);
        raise(SIGTERM);
    }
    // SAFETY: ignoring a signal installs no code.
    let was_ignored = unsafe { signal(SIGHUP, SIG_IGN) } == SIG_IGN;
    ctrlc::set_handler(handler)?;
    // SAFETY: `hang_up` does only what a signal handler may.
    unsafe { signal(SIGHUP, if was_ignored { SIG_IGN } else { hang_up as *const () as usize }) };
    Ok(())
}

#[cfg(not(unix))]
pub use ctrlc::set_handler as on_stop;

/// Ends the process without C's exit handlers, which would take a driver apart under the threads that still use it.
pub fn exit(code: i32) -> ! {
    unsafe extern "C" {
        safe fn _exit(code: i32) -> !;
    }
    _exit(code)
}
