//! Long lines, wrapped with a backslash as in RFC 8792 and so in RFC 9421's examples.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::quoted::byte_pattern;

/// Whether the text has the note that announces wrapped lines.
pub(super) fn is_announced(text: &[u8]) -> bool {
    static NOTE: LazyLock<Regex> = LazyLock::new(|| byte_pattern(r"line wrapping per RFC 8792"));
    NOTE.is_match(text)
}

/// Joins lines that are wrapped in either of the RFC's ways.
pub(super) fn unwrapped(text: &[u8]) -> Cow<'_, [u8]> {
    static BREAK: LazyLock<Regex> = LazyLock::new(|| byte_pattern(r"\\\r?\n *\\?"));
    BREAK.replace_all(text, b"")
}

/// People often leave the note behind. A backslash before an indented line then counts only in the
/// head, where it can be nothing else.
pub(super) fn with_head_unwrapped(message: &[u8]) -> Cow<'_, [u8]> {
    static BLANK: LazyLock<Regex> = LazyLock::new(|| byte_pattern(r"\n[ \t]*\r?\n"));
    static BREAK: LazyLock<Regex> = LazyLock::new(|| byte_pattern(r"\\\r?\n +\\?"));
    let (head, rest) = message.split_at(BLANK.find(message).map_or(message.len(), |it| it.start()));
    match BREAK.replace_all(head, b"") {
        Cow::Borrowed(_) => message.into(),
        Cow::Owned(head) => [&head, rest].concat().into(),
    }
}
