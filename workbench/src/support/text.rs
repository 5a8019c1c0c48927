//! Showing hostile text. Whatever came from an input or a peer passes through here before it
//! reaches a terminal, a page or a command.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde::Serialize;

/// Whether `c` shows as itself: not a control, format or combining character, nor an odd space.
/// Right-to-left letters count as hidden too, because they reorder the text around them.
fn is_plain(c: char) -> bool {
    let reorders = matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fefc}' | '\u{10800}'..='\u{10fff}' | '\u{1e800}'..='\u{1efff}');
    let is_blank_letter =
        matches!(c, '\u{115f}' | '\u{1160}' | '\u{2800}' | '\u{3164}' | '\u{ffa0}');
    matches!(c, ' '..='~') || (c.escape_debug().len() == 1 && !reorders && !is_blank_letter)
}

/// `text` with each hidden character as `⟨U+202E⟩`. A backslash stays one, since it matters in URLs.
pub(crate) fn visible(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        match c {
            '\n' => out.push_str("⟨LF⟩"),
            '\r' => out.push_str("⟨CR⟩"),
            '\t' => out.push_str("⟨TAB⟩"),
            _ if is_plain(c) && c != '⟨' => out.push(c),
            _ => _ = write!(out, "⟨U+{:04X}⟩", u32::from(c)),
        }
    }
    out
}

/// As `visible`, with the middle left out if there are more than `most` characters.
pub(crate) fn brief(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most {
        return visible(text);
    }
    let (head, tail) = (most * 2 / 3, most / 6);
    let start: String = text.chars().take(head).collect();
    let end: String = text.chars().skip(length - tail).collect();
    format!("{}⟨{} more⟩{}", visible(&start), length - head - tail, visible(&end))
}

/// The start of a long text, for a value that is made visible only later.
pub(crate) fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// One line of JSON, with each hidden character as a `\u` escape.
pub(crate) fn visible_json(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("every key is a string");
    let mut out = String::with_capacity(json.len());
    for c in json.chars() {
        if is_plain(c) {
            out.push(c);
        } else {
            c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(out, "\\u{unit:04x}"));
        }
    }
    out
}

/// JSON with each escaped lone surrogate as U+FFFD. JavaScript and Python write them, and no Rust
/// string can hold one.
pub(crate) fn without_lone_surrogates(json: &[u8]) -> Cow<'_, [u8]> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)(\\ud[89ab]..\\ud[c-f]..|\\\\)|\\ud[89a-f]..").expect("a valid pattern")
    });
    ESCAPE.replace_all(json, |found: &Captures<'_>| {
        found.get(1).map_or(&br"\ufffd"[..], |kept| kept.as_bytes()).to_vec()
    })
}

pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

pub(crate) const NOT_UTF8: &str = "this is not UTF-8 text; save the file as UTF-8";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_are_spelled_out() {
        assert_eq!(
            visible("a\\ü \t\x1b[2J\u{202e}\u{ad}\u{301}א"),
            "a\\ü ⟨TAB⟩⟨U+001B⟩[2J⟨U+202E⟩⟨U+00AD⟩⟨U+0301⟩⟨U+05D0⟩"
        );
    }

    #[test]
    fn long_text_loses_its_middle() {
        assert_eq!(brief("abcdefghijkl", 12), "abcdefghijkl");
        assert_eq!(brief("abcdefghijklm", 6), "abcd⟨8 more⟩m");
    }

    #[test]
    fn a_clipped_text_is_escaped_once() {
        assert_eq!(visible(&clipped("a\tbcd", 3)), "a⟨TAB⟩b…");
    }

    #[test]
    fn only_lone_surrogates_are_replaced() {
        assert_eq!(
            &*without_lone_surrogates(br"\ud800 \uD83D\ude00 \\ud800 \udc00"),
            br"\ufffd \uD83D\ude00 \\ud800 \ufffd"
        );
    }

    #[test]
    fn escaped_json_reads_back() {
        let text = "ü\u{202e}\u{e0041}\x7f";
        assert_eq!(visible_json(&text), r#""ü\u202e\udb40\udc41\u007f""#);
        assert_eq!(serde_json::from_str::<String>(&visible_json(&text)).unwrap(), text);
    }
}
