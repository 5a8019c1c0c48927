//! The fixed cases of a default run.

#[cfg(feature = "signing")]
pub(crate) mod checks;
mod draws;

pub(crate) use draws::{Budget, Draw, Number, Shard, Source, Suite};

use crate::case::Origin;
use crate::judge::Asked;

/// A case of a run, with where it comes from.
#[derive(Clone)]
pub(crate) struct Posed {
    pub asked: Asked,
    pub source: Source,
    /// Its place among the cases of its source.
    pub position: u64,
    /// None for a case that is not the suite's.
    pub number: Option<Number>,
    pub origin: Option<Origin>,
}

impl Posed {
    pub fn new(asked: Asked, source: Source) -> Self {
        Self { asked, source, position: 0, number: None, origin: None }
    }
}
