//! Reading users' files: URL lists, HTTP messages, vector files and corpora.

#[cfg(feature = "cli")]
mod case_lines;
mod columns;
mod form;
pub(crate) mod fuzz_input;
mod keys;
pub(crate) mod list;
pub(crate) mod message;
#[cfg(feature = "cli")]
pub(crate) mod paths;
pub(crate) mod secrets;
mod table;
pub(crate) mod urls;
pub(crate) mod vectors;
mod w3c;

use crate::case::{Case, Origin};

/// An input from a file.
#[derive(Clone, Debug)]
pub(crate) struct Given {
    pub case: Case,
    /// Whether the file named the profile and role. If not, each peer gets its own.
    pub is_exact: bool,
    /// None for a case that a program gave.
    pub origin: Option<Origin>,
}
