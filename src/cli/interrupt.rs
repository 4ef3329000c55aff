//! Another checker runs in a process group of its own, so Ctrl-C does not reach it. It is ended first.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use regraft::diagnostic::{Diagnostic, Result};
use signal_hook::consts::{SIGINT, TERM_SIGNALS};
use signal_hook::{flag, low_level};

struct Flags {
    /// A signal ends the process at once.
    is_idle: Arc<AtomicBool>,
    cancelled: Arc<AtomicBool>,
}

fn register() -> std::io::Result<Flags> {
    let flags = Flags { is_idle: Arc::new(true.into()), cancelled: Arc::default() };
    #[cfg(unix)]
    let signals = TERM_SIGNALS.iter().chain(&[signal_hook::consts::SIGHUP]);
    #[cfg(not(unix))]
    let signals = TERM_SIGNALS.iter();
    for &signal in signals {
        flag::register_conditional_default(signal, Arc::clone(&flags.is_idle))?;
        flag::register(signal, Arc::clone(&flags.cancelled))?;
        flag::register(signal, Arc::clone(&flags.is_idle))?;
    }
    Ok(flags)
}

/// If `is_needed`, the first signal only sets the flag that the work is given, and ends the process when that has returned.
pub fn deferred<T>(is_needed: bool, work: impl FnOnce(&AtomicBool) -> T) -> Result<T> {
    static FLAGS: OnceLock<std::io::Result<Flags>> = OnceLock::new();
    if !is_needed {
        return Ok(work(&false.into()));
    }
    let failed = |error: &std::io::Error| Diagnostic::new(format!("cannot handle signals: {error}"));
    let Flags { is_idle, cancelled } = FLAGS.get_or_init(register).as_ref().map_err(failed)?;
    is_idle.store(false, Ordering::SeqCst);
    let done = work(cancelled);
    is_idle.store(true, Ordering::SeqCst);
    if cancelled.load(Ordering::SeqCst) {
        low_level::emulate_default_handler(SIGINT).map_err(|error| failed(&error))?;
    }
    Ok(done)
}
