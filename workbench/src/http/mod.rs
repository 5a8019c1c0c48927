//! HTTP messages and signature bases, in the forms that people save and paste, and on a connection.

pub(crate) mod base;
mod body;
mod capture;
#[cfg(feature = "cli")]
pub(crate) mod client;
mod curl;
mod devtools;
mod json;
pub(crate) mod pasted;
mod quoted;
pub(crate) mod raw;
mod saved;
mod sequence;
#[cfg(feature = "cli")]
pub(crate) mod server;
#[cfg(feature = "cli")]
mod socket;
pub(crate) mod wire;

pub use body::Body;
pub(crate) use capture::Capture;
pub(crate) use saved::Saved;

use crate::case::Message;

/// The values of a field's lines.
pub(crate) fn lines_of<'a>(
    fields: &'a [(String, String)],
    name: &str,
) -> impl Iterator<Item = &'a str> {
    fields
        .iter()
        .filter(move |(given, _)| given.eq_ignore_ascii_case(name))
        .map(|(_, value)| &**value)
}

/// A header field's lines, joined.
pub(crate) fn field(message: &Message, name: &str) -> Option<String> {
    let lines: Vec<_> = lines_of(&message.headers, name).map(str::trim_ascii).collect();
    (!lines.is_empty()).then(|| lines.join(", "))
}

/// Counts lines up to offsets that only grow.
struct Counter<'a> {
    bytes: &'a [u8],
    offset: usize,
    lines: usize,
}

impl<'a> Counter<'a> {
    fn over(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0, lines: 0 }
    }

    fn lines_before(&mut self, offset: usize) -> usize {
        self.lines += self.bytes[self.offset..offset].iter().filter(|&&byte| byte == b'\n').count();
        self.offset = offset;
        self.lines
    }
}
