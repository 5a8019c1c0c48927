//! Raw messages one after another: where each ends, and the next begins.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::body::content_length;
use super::quoted::byte_pattern as pattern;
use super::raw::{self, Fault};
use super::{Body, Counter, Saved};

pub(super) const START_LINE: &str =
    r"(?:[A-Za-z-]+ +[^ \r\n]+ +HTTP/[0-9.]+[ \t]*\r?$|HTTP/[0-9.]+ +[0-9]{3}(?: [^\r\n]*)?\r?$)";
/// As editors' REST clients have it: no version, so only the field after it tells it from a list of URLs.
pub(super) const BARE_START_LINE: &str =
    r"[A-Z]+ (?:https?://|/)[^ \r\n]*[ \t]*\r?\n[ \t]*[A-Za-z0-9_-]+:[^/]";

/// Messages one after another, as on a connection or in a `.http` file.
pub(super) fn read(bytes: &[u8], scheme: &str) -> Result<Vec<Saved>, Fault> {
    static NEXT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(r"^(?:###[^\n]*\s*)?(?:{START_LINE}|{BARE_START_LINE})"))
    });
    static RIGHT_HERE: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"\A\s*(?:\z|###|{START_LINE})")));
    // Comments to the end, or a response that was pasted carelessly.
    static IS_NO_BODY: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\A\s*(?:(?:#[^\n]*\s*)*\z|HTTP/[0-9.]+ +[0-9]{3})"));
    let (mut all, mut rest, mut counter) = (Vec::<Saved>::new(), bytes, Counter::over(bytes));
    loop {
        let before = counter.lines_before(bytes.len() - rest.len());
        let parsed = match raw::parse_with_chunks(rest, scheme) {
            Ok(parsed) => parsed,
            Err(_) if let Some(last) = all.last_mut().filter(|_| !holds_signature(rest)) => {
                if !IS_NO_BODY.is_match(rest) {
                    last.body = std::mem::take(&mut last.body).followed_by(rest);
                }
                return Ok(all);
            }
            Err(Fault(line, cause)) => return Err(Fault(before + line, cause)),
        };
        let after = parsed.chunks.as_ref().map_or(parsed.after_head, |(_, after)| after);
        let next = || NEXT.find(after).map_or(after.len(), |next| next.start());
        let stated = content_length(&parsed.message).filter(|&length| {
            let opens_a_message = RIGHT_HERE.is_match(after) && !after.trim_ascii().is_empty();
            !opens_a_message
                && after.get(length..).is_some_and(|following| RIGHT_HERE.is_match(following))
        });
        let (text, following) = after.split_at(stated.unwrap_or_else(next));
        // With line ends that an editor changed, the stated length is a few bytes off.
        let blank = following.len() - following.trim_ascii_start().len();
        let body = match parsed.chunks {
            Some((content, _)) if IS_NO_BODY.is_match(text) => Body::exact(content),
            Some((content, _)) => Body::exact(content).followed_by(text),
            None => Body::pasted(&after[..text.len() + blank], &parsed.message),
        };
        all.push(Saved { line: before + parsed.line, ..Saved::new(parsed.message, body) });
        rest = following;
        if rest.trim_ascii().is_empty() {
            return Ok(all);
        }
    }
}

pub(super) fn holds_signature(text: &[u8]) -> bool {
    static FIELD: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)signature-input:|signature:? +keyid="));
    FIELD.is_match(text)
}
