//! What one run keeps track of.

use sigdiff_core::ErrorKind;

use crate::readings::applied::Applied;
use crate::readings::derivation::Derivation;
use crate::readings::reading::Effect;

/// One derivation under one list of readings.
pub(super) struct Run<'a> {
    pub derivation: &'a Derivation,
    pub readings: &'a [&'a Applied],
    /// Every check is left out.
    pub is_lenient: bool,
    /// The readings that changed something on the way. A later one may have undone it.
    pub touched: Vec<usize>,
    /// The last of the core's refusals that the readings did not pass over.
    pub upheld: Option<ErrorKind>,
}

impl<'a> Run<'a> {
    pub fn effects(&self) -> impl Iterator<Item = (usize, &'a Applied, Effect)> + Clone + use<'a> {
        let readings = self.readings.iter().enumerate();
        readings.map(|(index, &applied)| (index, applied, applied.reading().effect))
    }

    pub fn touch(&mut self, index: usize) {
        self.touched.push(index);
    }

    /// Whether the check behind one of the core's refusals is left out.
    pub fn passes(&mut self, kind: ErrorKind) -> bool {
        let found = self.effects().find(|(_, applied, effect)| {
            matches!(effect, Effect::Unchecked) && applied.value == kind.name()
        });
        match found {
            Some((index, ..)) => self.touch(index),
            None => self.upheld = Some(kind),
        }
        found.is_some() || self.is_lenient
    }
}
