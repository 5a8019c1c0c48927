//! What a peer in another process spends on requests: its time, and the places in its code that
//! they reach, where its adapter tells them.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Deserialize;

/// Nothing is asked for or collected until it is started.
#[derive(Default)]
pub(crate) struct Tracer(Mutex<Option<Tracing>>);

struct Tracing {
    packages: Vec<String>,
    trace: Trace,
}

#[derive(Default)]
pub(crate) struct Trace {
    pub places: Vec<u64>,
    /// How long its answers were waited for. Our own signing and searching are not in it.
    pub waited: Duration,
}

impl Tracer {
    /// From now on each request names `packages`, if there are any. Returns those named before.
    pub fn start(&self, packages: Vec<String>) -> Vec<String> {
        let before = self.state().replace(Tracing { packages, trace: Trace::default() });
        before.map(|tracing| tracing.packages).unwrap_or_default()
    }

    pub fn stop(&self) {
        *self.state() = None;
    }

    /// Of the answers since the last call.
    pub fn take(&self) -> Trace {
        self.state().as_mut().map(|tracing| std::mem::take(&mut tracing.trace)).unwrap_or_default()
    }

    /// The value of a request's `cover`.
    pub(super) fn packages(&self) -> Option<Vec<String>> {
        let packages = self.state().as_ref().map(|tracing| tracing.packages.clone());
        packages.filter(|packages| !packages.is_empty())
    }

    /// Takes an answer's line, which came after `waited`.
    pub(super) fn note(&self, line: &[u8], waited: Duration) -> Result<(), String> {
        #[derive(Deserialize)]
        struct Line {
            coverage: Option<Vec<serde_json::Number>>,
        }
        let Some(Tracing { trace, .. }) = &mut *self.state() else { return Ok(()) };
        trace.waited += waited;
        let wrong = || "expected `coverage` to be a list of integers".to_owned();
        let line: Line = serde_json::from_slice(line).map_err(|_| wrong())?;
        for place in line.coverage.into_iter().flatten() {
            let place = place.as_u64().or(place.as_i64().map(i64::cast_unsigned));
            trace.places.push(place.ok_or_else(wrong)?);
        }
        Ok(())
    }

    fn state(&self) -> MutexGuard<'_, Option<Tracing>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
