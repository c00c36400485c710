//! Ctrl-C, and the other ways in which a process is asked to end.

/// The exit code that shells give to Ctrl-C.
pub const INTERRUPTED: i32 = 130;

/// Calls `handler` on a thread of its own. Under `nohup`, a closed terminal is still no reason to stop.
#[cfg(unix)]
pub fn on_stop(handler: impl FnMut() + Send + 'static) -> Result<(), ctrlc::Error> {
    const SIGHUP: i32 = 1;
    const SIG_IGN: usize = 1;
    unsafe extern "C" {
        fn signal(number: i32, action: usize) -> usize;
    }
    // SAFETY: ignoring a signal installs no code.
    let ignore_hang_up = || unsafe { signal(SIGHUP, SIG_IGN) };
    let was_ignored = ignore_hang_up() == SIG_IGN;
    ctrlc::set_handler(handler)?;
    if was_ignored {
        ignore_hang_up();
    }
    Ok(())
}

#[cfg(not(unix))]
pub use ctrlc::set_handler as on_stop;
