//! Ctrl-C. A run stops at its next step, so that it can end its children and report what it has.

use super::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};

static REQUESTED: AtomicBool = AtomicBool::new(false);

#[cfg(feature = "cli")]
pub(crate) fn install() {
    // Without a handler the signal ends the process as usual, which is no reason not to run.
    let mut first = std::time::Instant::now();
    _ = ctrlc::set_handler(move || {
        if !REQUESTED.swap(true, Ordering::Relaxed) {
            first = std::time::Instant::now();
        }
        // A run that waits on its own input never gets to a next step, so a later Ctrl-C ends it.
        if first.elapsed().as_secs() >= 2 {
            std::process::exit(130);
        }
    });
}

pub(crate) fn is_requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// `fallback` if the run was interrupted or is out of time. Its next question then ends it.
pub(crate) fn or_if_stopped<T>(outcome: Result<T, Error>, fallback: T) -> Result<T, Error> {
    match outcome {
        Err(Error::Interrupted) => Ok(fallback),
        other => other,
    }
}
