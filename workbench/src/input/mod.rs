//! Reading users' files: URL lists, HTTP messages, vector files and corpora.

pub(crate) mod list;
pub(crate) mod message;
#[cfg(feature = "cli")]
pub(crate) mod paths;
pub(crate) mod vectors;
