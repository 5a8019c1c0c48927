//! What any program needs. It knows nothing of signatures.

pub(crate) mod encoding;
pub(crate) mod error;
pub(crate) mod interrupt;
pub(crate) mod named;
#[cfg(feature = "signing")]
pub(crate) mod nonces;
pub(crate) mod panics;
pub(crate) mod parallel;
pub(crate) mod secrets;
pub(crate) mod text;
