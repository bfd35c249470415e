//! Requests to end a render, which let it save its samples first.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once};
use std::time::Duration;

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// Supervisors send a signal to the process and again to its group. Only a Ctrl-C that comes this much later is a second one.
const ECHO: Duration = Duration::from_millis(300);

static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static QUITS_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn listen() -> Result<()> {
    flag::register_conditional_shutdown(SIGINT, 1, QUITS_AT_ONCE.clone())?;
    [SIGINT, SIGTERM]
        .into_iter()
        .chain(hang_up())
        .try_for_each(|signal| flag::register(signal, IS_INTERRUPTED.clone()).map(drop))?;
    Ok(())
}

/// Nothing under `nohup`, which has set that signal to be ignored.
fn hang_up() -> Option<i32> {
    #[cfg(unix)]
    // SAFETY: with no new action, the call only fills in a struct of numbers.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        (action.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP)
    }
    #[cfg(not(unix))]
    None
}

pub fn is_interrupted() -> bool {
    static NOTICED: Once = Once::new();
    let is_interrupted = IS_INTERRUPTED.load(Ordering::Relaxed);
    let allow_quitting = || {
        std::thread::sleep(ECHO);
        QUITS_AT_ONCE.store(true, Ordering::Relaxed);
    };
    if is_interrupted {
        NOTICED.call_once(|| _ = std::thread::spawn(allow_quitting));
    }
    is_interrupted
}
