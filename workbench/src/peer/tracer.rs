//! What a peer in another process spends on requests: its time, and the places in its code that
//! they reach, where its adapter tells them.

use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use serde::Deserialize;

use crate::support::parallel::locked;

/// Nothing is collected outside of [`Tracer::trace`].
#[derive(Default)]
pub(crate) struct Tracer {
    packages: OnceLock<Vec<String>>,
    current: Mutex<Option<(Watch, Trace)>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Watch {
    /// Whether requests ask for coverage, which slows the peer.
    pub has_places: bool,
    /// A shorter wait than the run's. A timeout is then only a suspicion, and is not confirmed.
    pub patience: Option<Duration>,
}

#[derive(Default)]
pub(crate) struct Trace {
    pub places: Vec<u64>,
    /// For one answer. Our own signing and searching are not in it.
    pub longest_wait: Duration,
}

impl Tracer {
    /// Call it before the first request.
    pub fn name_packages(&self, packages: &[String]) {
        self.packages.get_or_init(|| packages.into());
    }

    /// What the requests of `ask` cost.
    pub fn trace<T>(&self, watch: Watch, ask: impl FnOnce() -> T) -> (T, Trace) {
        *self.current() = Some((watch, Trace::default()));
        let outcome = ask();
        (outcome, self.current().take().map(|(_, trace)| trace).unwrap_or_default())
    }

    /// The value of a request's `cover`. A fresh process always gets it, since V8 counts no blocks
    /// in a function that it has compiled before.
    pub(super) fn packages(&self, is_fresh: bool) -> Option<&[String]> {
        let is_wanted = is_fresh || self.current().as_ref().is_some_and(|it| it.0.has_places);
        self.packages.get().map(Vec::as_slice).filter(|it| is_wanted && !it.is_empty())
    }

    pub(super) fn patience(&self) -> Option<Duration> {
        self.current().as_ref()?.0.patience
    }

    pub(super) fn note_wait(&self, waited: Duration) {
        if let Some((_, trace)) = &mut *self.current() {
            trace.longest_wait = trace.longest_wait.max(waited);
        }
    }

    /// Takes the coverage from an answer's line.
    pub(super) fn note_places(&self, line: &[u8]) -> Result<(), String> {
        #[derive(Deserialize)]
        struct Line {
            coverage: Option<Vec<serde_json::Number>>,
        }
        let Some((_, trace)) = &mut *self.current() else { return Ok(()) };
        let wrong = || "expected `coverage` to be a list of integers".to_owned();
        let line: Line = serde_json::from_slice(line).map_err(|_| wrong())?;
        for place in line.coverage.into_iter().flatten() {
            let place = place.as_u64().or(place.as_i64().map(i64::cast_unsigned));
            trace.places.push(place.ok_or_else(wrong)?);
        }
        Ok(())
    }

    fn current(&self) -> MutexGuard<'_, Option<(Watch, Trace)>> {
        locked(&self.current)
    }
}
