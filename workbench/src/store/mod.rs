//! The stored formats. Nothing here knows how a run works.

pub(crate) mod behaviour;
mod check;
pub(crate) mod comparison;
pub(crate) mod file;
pub(crate) mod interop;
pub(crate) mod results;

pub use behaviour::{Behaviour, Ordinary};
pub use check::{CheckResult, CheckStatus};
pub use results::{Finding, Fixed, Kind, PeerKind, PeerReport};

#[cfg(test)]
mod tests;
