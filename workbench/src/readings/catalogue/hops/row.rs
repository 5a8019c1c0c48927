//! What a row of the table of changes on the way is.

use sigdiff_core::Rule;

use crate::case::sketch::Sketch;
use crate::readings::reading::{Effect, Reading, reading};

/// One change to a request after it was signed. Each direction is a reading with a stored name.
pub(crate) struct Hop {
    mend: &'static str,
    /// In a request that we hold, to find what was signed. Its title names each party that does this.
    undone: Option<Direction>,
    /// In a request that we send, to predict a server. Its title is that server's behaviour.
    made: Option<Direction>,
    is_allowed: bool,
}

struct Direction {
    name: &'static str,
    title: &'static str,
    rule: Option<Rule>,
    effect: Effect,
}

type Change = fn(&mut Sketch, &str);

impl Hop {
    pub(super) const fn mended_by(mend: &'static str) -> Self {
        Self { mend, undone: None, made: None, is_allowed: false }
    }

    pub(super) const fn undone(
        self,
        name: &'static str,
        title: &'static str,
        change: Change,
    ) -> Self {
        self.undone_by(name, title, Effect::Request(change))
    }

    pub(super) const fn undone_by(
        self,
        name: &'static str,
        title: &'static str,
        effect: Effect,
    ) -> Self {
        Self { undone: Some(Direction { name, title, rule: None, effect }), ..self }
    }

    pub(super) const fn made(
        self,
        name: &'static str,
        title: &'static str,
        rule: Option<Rule>,
        change: Change,
    ) -> Self {
        Self {
            made: Some(Direction { name, title, rule, effect: Effect::Request(change) }),
            ..self
        }
    }

    /// RFC 9421 1.3 lists it among the changes that a signature has to bear.
    pub(super) const fn allowed(self) -> Self {
        Self { is_allowed: true, ..self }
    }

    pub fn made_name(&self) -> &'static str {
        self.made.as_ref().expect("a change that can be made").name
    }

    pub(super) fn undoing(&self) -> Option<Reading> {
        self.undone.as_ref().map(|direction| self.reading(direction))
    }

    pub(super) fn making(&self) -> Option<Reading> {
        self.made.as_ref().map(|direction| self.reading(direction))
    }

    fn reading(&self, &Direction { name, title, rule, effect }: &Direction) -> Reading {
        Reading {
            is_hop: true,
            is_allowed: self.is_allowed,
            ..reading(name, rule, effect).says(title, self.mend).unsuspected()
        }
    }
}

/// The name of the reading that undoes it.
impl From<&Hop> for &'static str {
    fn from(hop: &Hop) -> Self {
        hop.undone.as_ref().expect("a change that can be undone").name
    }
}
