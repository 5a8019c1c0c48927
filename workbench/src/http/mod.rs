//! HTTP messages and signature bases, in the forms that people save and paste, and on a connection.

pub(crate) mod base;
mod body;
mod capture;
#[cfg(feature = "cli")]
pub(crate) mod client;
mod curl;
mod devtools;
mod fields_alone;
mod json;
pub(crate) mod pasted;
mod quoted;
pub(crate) mod raw;
mod saved;
mod sequence;
#[cfg(feature = "cli")]
pub(crate) mod server;
mod shell;
#[cfg(feature = "cli")]
mod socket;
pub(crate) mod wire;
mod wrapping;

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

/// In RFC 9421's way or the Cavage draft's.
fn has_signature(fields: &[(String, String)]) -> bool {
    let is_cavage =
        |value: &str| value.get(..10).is_some_and(|it| it.eq_ignore_ascii_case("signature "));
    ["signature", "signature-input"].iter().any(|name| lines_of(fields, name).next().is_some())
        || lines_of(fields, "authorization").any(is_cavage)
}

/// Whether any signature in these fields lists the component, in RFC 9421's way or the Cavage draft's.
fn is_covered(fields: &[(String, String)], component: &str) -> bool {
    let lists =
        ["signature-input", "signature", "authorization"].map(|name| lines_of(fields, name));
    let mut words = lists.into_iter().flatten().flat_map(|list| list.split(['"', ' ']));
    words.any(|word| word.eq_ignore_ascii_case(component))
}

/// HTTP/2 lets a client split its cookies over lines, and the server joins them with `; ` before the
/// application sees them (RFC 9113 8.2.3).
fn join_cookies(fields: &mut Vec<(String, String)>) {
    let mut joined = Some(Vec::from_iter(lines_of(fields, "cookie")).join("; "));
    fields.retain_mut(|(name, value)| {
        !name.eq_ignore_ascii_case("cookie") || joined.take().map(|all| *value = all).is_some()
    });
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
