//! The gate: a run is red if a recorded answer has changed to anything but the right one.
//!
//! [`verdict`] is that rule. The rest of this folder is the record that it reads, and the baseline
//! file that holds the record. Nothing here shrinks, searches or names.

mod accept;
mod baseline;
mod format;
mod mark;
mod numbers;
mod older;
mod packed;
mod pinned;
mod record;
mod rule;
mod table;

pub(crate) use accept::{Listed, RecordUpdate, Update};
pub use baseline::Baseline;
pub(crate) use baseline::{Entry, Listing, Shown, Summary};
pub(crate) use mark::{Hash, Mark, MarkKind};
pub(crate) use packed::Packed;
pub(crate) use record::{Pin, Record, Witness};
pub(crate) use rule::{Verdict, verdict};
pub(crate) use table::{Filed, Table};

#[cfg(test)]
mod tests;
