//! What a capture says about its message, beside the message itself.

use std::sync::LazyLock;

use chrono::{DateTime, NaiveDateTime};
use regex::bytes::Regex;

use super::quoted::byte_pattern;

/// The circumstances of a saved message.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Capture {
    /// When the message was seen, in Unix seconds. It is never what the sender claims.
    pub time: Option<i64>,
    /// The capture does not show how the query was spelled, as when it has only an object of names and
    /// values. The escapes and the order are then our guess, and a difference in them is nobody's fault.
    pub is_query_rebuilt: bool,
}

/// The time in what a log puts before a line.
pub(super) fn time_among(prefix: &[u8]) -> Option<i64> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        byte_pattern(r"\d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|[+-]\d\d:\d\d)|\d\d/\w{3}/[\d:]+ [+-]\d{4}")
    });
    unix_time(str::from_utf8(TIME.find(prefix)?.as_bytes()).ok()?)
}

/// A time as logs write it: RFC 3339, an HTTP date, the common log format, or Unix time in seconds
/// or a thousandth part of them. One without a zone could be hours off, and counts for nothing.
pub(super) fn unix_time(text: &str) -> Option<i64> {
    /// From 2001 to 2286.
    const PLAUSIBLE: std::ops::Range<i64> = 1_000_000_000..10_000_000_000;
    let dated = (DateTime::parse_from_rfc3339(text))
        .or_else(|_| DateTime::parse_from_str(text, "%d/%b/%Y:%H:%M:%S %z"))
        .map(|time| time.timestamp());
    let http_date = || NaiveDateTime::parse_from_str(text, "%a, %d %b %Y %H:%M:%S GMT");
    let counted = || {
        let number: i64 = text.split('.').next()?.parse().ok()?;
        (0..4).map(|unit| number / 1000_i64.pow(unit)).find(|time| PLAUSIBLE.contains(time))
    };
    let dated = dated.or_else(|_| http_date().map(|time| time.and_utc().timestamp()));
    dated.ok().filter(|time| PLAUSIBLE.contains(time)).or_else(counted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_gives_the_same_second() {
        for text in [
            "2026-09-21T14:13:20.250Z",
            "2026-09-21 16:13:20+02:00",
            "Mon, 21 Sep 2026 14:13:20 GMT",
            "21/Sep/2026:14:13:20 +0000",
            "1790000000.25",
            "1790000000250",
        ] {
            assert_eq!(unix_time(text), Some(1_790_000_000), "{text}");
        }
        for text in ["2026-09-21T14:13:20", "41.5", "", "0001-01-01T00:00:00Z"] {
            assert_eq!(unix_time(text), None, "{text}");
        }
    }
}
