//! Ctrl-C. A run stops at its next step, so that it can end its children and report what it has.

use std::sync::atomic::{AtomicBool, Ordering};

static REQUESTED: AtomicBool = AtomicBool::new(false);

#[cfg(feature = "cli")]
pub(crate) fn install() {
    // Without a handler the signal ends the process as usual, which is no reason not to run.
    _ = ctrlc::set_handler(|| REQUESTED.store(true, Ordering::Relaxed));
}

pub(crate) fn is_requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
