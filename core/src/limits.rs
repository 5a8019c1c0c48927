//! The largest inputs that are accepted. Below them, time and memory grow linearly.

/// Bytes in a URL, both as given and in its canonical form.
pub const URL_BYTES: usize = 65_536;

/// Bytes in a binary token.
pub const TOKEN_BYTES: usize = 65_536;

/// Bytes in a message head: its method, URL and target, and each field line's name and value
/// with four bytes for `: ` and CRLF. A signer's parameters have the same limit.
pub const HEAD_BYTES: usize = 1_048_576;

/// Header and trailer lines in one message, together.
pub const FIELD_LINES: usize = 1024;

/// Components that one signature covers.
pub const COMPONENTS: usize = 256;
