//! The places in a peer's code that requests reach, where its adapter tells them.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Deserialize;

/// Nothing is asked for or collected until someone watches.
#[derive(Default)]
pub(crate) struct Coverage(Mutex<Option<Watch>>);

struct Watch {
    packages: Vec<String>,
    places: Vec<u64>,
}

impl Coverage {
    /// From now on each request names `packages`, and the places in each answer are collected.
    pub fn watch(&self, packages: &[String]) {
        *self.state() = Some(Watch { packages: packages.into(), places: Vec::new() });
    }

    pub fn stop(&self) {
        *self.state() = None;
    }

    /// The places that were reached since the last call.
    pub fn take(&self) -> Vec<u64> {
        self.state().as_mut().map(|watch| std::mem::take(&mut watch.places)).unwrap_or_default()
    }

    /// The value of a request's `cover`.
    pub(super) fn packages(&self) -> Option<Vec<String>> {
        self.state().as_ref().map(|watch| watch.packages.clone())
    }

    /// Collects the places of an answer's line.
    pub(super) fn note(&self, line: &[u8]) -> Result<(), String> {
        #[derive(Deserialize)]
        struct Line {
            coverage: Option<Vec<serde_json::Number>>,
        }
        let Some(watch) = &mut *self.state() else { return Ok(()) };
        let wrong = || "expected `coverage` to be a list of integers".to_owned();
        let line: Line = serde_json::from_slice(line).map_err(|_| wrong())?;
        for place in line.coverage.into_iter().flatten() {
            let place = place.as_u64().or(place.as_i64().map(i64::cast_unsigned));
            watch.places.push(place.ok_or_else(wrong)?);
        }
        Ok(())
    }

    fn state(&self) -> MutexGuard<'_, Option<Watch>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
