//! Escapes and patterns that the readers share.

use std::sync::LazyLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use regex::{Captures, Regex};

/// All but RFC 3986's unreserved characters.
pub(super) const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Undoes backslash escapes, as Python and JavaScript print them.
pub(super) fn unescaped(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"\\(?:x([0-7][[:xdigit:]])|u([[:xdigit:]]{4})|([nrt\\'"/]))"#));
    let replace = |escape: &Captures<'_>| match (escape.get(1).or(escape.get(2)), &escape[0][1..]) {
        (Some(digits), _) => {
            let c = u32::from_str_radix(digits.as_str(), 16).ok().and_then(char::from_u32);
            c.map_or(escape[0].into(), String::from)
        }
        (_, "n") => "\n".into(),
        (_, "r") => "\r".into(),
        (_, "t") => "\t".into(),
        (_, itself) => itself.into(),
    };
    ESCAPE.replace_all(text, replace).into_owned()
}

pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// A pattern over bytes, in which `^` and `$` stand at every line.
pub(super) fn byte_pattern(text: &str) -> regex::bytes::Regex {
    regex::bytes::Regex::new(&format!("(?m-u){text}")).expect("a valid pattern")
}
