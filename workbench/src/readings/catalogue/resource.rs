//! Readings of the path, query and fragment.

use sigdiff_core::Rule;

use super::url::{decoded, normalized};
use crate::case::escapes::{decode_where, encode_where, is_unreserved, map_escapes};
use crate::case::sketch::{Part, Sketch, UrlParts};
use crate::readings::reading::Effect::{self, Parts, Skips, Takes, Url};
use crate::readings::reading::{Reading, owned, reading};
use crate::readings::steps::Step::*;
use crate::readings::steps::without_dot_segments;

const RAW_PATH: &str = "Take the path from the request as it is sent, not from a router or parser.";
const RAW_QUERY: &str = "Take the query byte for byte. Do not parse it and write it again.";
const ADCP_ESCAPES: &str = "Uppercase the hex digits, and decode only A-Z a-z 0-9 - . _ ~.";

pub(super) fn readings() -> Vec<Reading> {
    let path = |change| -> Effect { Parts(&[Part::Path], change) };
    let query = |change| -> Effect { Parts(&[Part::Query], change) };
    vec![
        reading("dot-segments-kept", Rule::PathDots, Skips(&[Dots]))
            .says("Keeps . and .. in the path", "Remove them as RFC 3986 5.2.4 does."),
        reading("dot-segments-removed", Rule::PathDots, Takes(&[Dots]))
            .says("Removes . and .. from the path", RAW_PATH),
        reading("empty-path-kept", Rule::PathDots, Skips(&[EmptyPath]))
            .says("Leaves an empty path empty", "Write / for it."),
        reading("escape-case-kept", Rule::PathEscapes, Skips(&[EscapeCase]))
            .says("Does not uppercase the escapes of the path", ADCP_ESCAPES),
        reading("unreserved-escapes-kept", Rule::PathEscapes, Skips(&[Unreserved]))
            .says("Does not decode needless escapes such as %7E in the path", ADCP_ESCAPES),
        reading("path-escapes-kept", Rule::PathEscapes, Skips(&[EscapeCase, Unreserved]))
            .says("Does not normalize the escapes of the path", ADCP_ESCAPES),
        reading("path-escapes-uppercased", Rule::PathEscapes, Takes(&[EscapeCase]))
            .says("Uppercases the escapes of the path", RAW_PATH),
        reading("path-escapes-normalized", Rule::PathEscapes, Takes(&[EscapeCase, Unreserved]))
            .says("Normalizes the escapes of the path", RAW_PATH),
        reading("path-escapes-lowercased", Rule::PathEscapes, path(lowercase_escapes))
            .says("Lowercases the escapes of the path", RAW_PATH),
        reading("path-decoded", Rule::PathEscapes, path(decoded))
            .part_of("url-decoded")
            .says("Decodes the escapes of the path", RAW_PATH),
        reading("path-from-router", Rule::PathEscapes, Url(from_router))
            .with(by_profile)
            .exceeds("hop-decodes-path")
            .says(
                "Uses the decoded path that the router has, as Starlette's request.url does",
                "Take the path as it is sent (Starlette: `scope[\"raw_path\"]`).",
            ),
        reading("url-for-display", Rule::PathEscapes, Url(for_display))
            .with(by_profile)
            .exceeds("hop-decodes-path")
            .says(
                "Uses a URL that is decoded for display, as Flask's request.url is",
                "Take the target as it is sent (Flask: `environ[\"RAW_URI\"]`).",
            ),
        reading("path-decoded-but-delimiters", Rule::PathEscapes, path(as_decode_uri))
            .says("Decodes the path as decodeURI does", RAW_PATH),
        reading("path-encoded-again", Rule::PathEscapes, Url(encode_path_again))
            .with(|_, _| owned(&["/", "/!$&'()*+,;=:@", "/$&+,:;=@"]))
            .says("Decodes the path and encodes it again", RAW_PATH),
        reading("path-encoded-twice", Rule::PathEscapes, path(|path| path.replace('%', "%25")))
            .says("Encodes a path that is already encoded", RAW_PATH),
        reading("path-lowercased", Rule::Derived, path(str::to_lowercase))
            .part_of("url-lowercased")
            .says("Lowercases the path", RAW_PATH),
        reading("slashes-merged", Rule::PathDots, path(merged))
            .says("Merges consecutive slashes", "Keep them: /a//b is not /a/b."),
        reading("path-cleaned", Rule::PathDots, Url(clean))
            .says("Cleans the path as if it were a file's", RAW_PATH),
        reading("trailing-slash-dropped", Rule::PathDots, path(without_trailing_slash))
            .says("Drops a slash at the end of the path", RAW_PATH),
        reading("trailing-slash-added", Rule::PathDots, path(with_trailing_slash))
            .says("Adds a slash at the end of the path", RAW_PATH),
        reading("path-parameters-dropped", Rule::Derived, path(without_parameters))
            .says("Drops ;parameters from the path", "In Python, use urlsplit and not urlparse."),
        reading("path-dropped", Rule::Derived, path(|_| "/".into()))
            .says("Leaves the path out", RAW_PATH),
        reading("bare-question-mark-dropped", Rule::Query, query(without_bare_mark))
            .says("Drops a ? with no query after it", "Look for the ? in the URL's own text."),
        reading("question-mark-added", Rule::Query, query(with_mark))
            .says("Adds a ? to a URL without a query", "Write the ? only if the URL has one."),
        reading("query-dropped", Rule::Query, query(|_| String::new()))
            .says("Leaves the query out", RAW_QUERY),
        reading("query-cut", Rule::Query, query(|query| query.split('&').take(1).collect()))
            .says("Signs only the first parameter of the query", RAW_QUERY),
        reading("query-decoded", Rule::Query, query(decoded))
            .part_of("url-decoded")
            .says("Decodes the escapes of the query", RAW_QUERY),
        reading(
            "query-form-decoded",
            Rule::Query,
            query(|query| decoded(&query.replace('+', " "))),
        )
        .part_of("url-decoded")
        .says("Decodes the query as a form", RAW_QUERY),
        reading(
            "query-escapes-uppercased",
            Rule::Query,
            query(|query| map_escapes(query, str::to_ascii_uppercase)),
        )
        .says("Uppercases the escapes of the query", RAW_QUERY),
        reading("query-escapes-lowercased", Rule::Query, query(lowercase_escapes))
            .says("Lowercases the escapes of the query", RAW_QUERY),
        reading("query-escapes-normalized", Rule::Query, query(normalized))
            .says("Normalizes the escapes of the query", RAW_QUERY),
        reading("query-encoded-again", Rule::Query, Url(encode_query_again))
            .with(|_, _| owned(&["+*", "+~", "~", "~!'()*"]))
            .says("Parses the query and writes it again", RAW_QUERY),
        reading("query-plus-as-escape", Rule::Query, query(|query| query.replace('+', "%20")))
            .says("Writes %20 for + in the query", RAW_QUERY),
        reading("query-space-as-plus", Rule::Query, query(|query| query.replace("%20", "+")))
            .says("Writes + for %20 in the query", RAW_QUERY),
        reading("query-sorted", Rule::Query, Url(sort_query))
            .with(|_, _| owned(&["", BY_NAME]))
            .says("Sorts the parameters of the query", RAW_QUERY),
        reading("query-lowercased", Rule::Query, query(str::to_lowercase))
            .part_of("url-lowercased")
            .says("Lowercases the query", RAW_QUERY),
        reading("fragment-kept", Rule::Fragment, Skips(&[Fragment]))
            .says("Keeps the fragment", "Drop all from the #: it is never sent."),
    ]
}

const BY_NAME: &str = "by-name";
/// The profile's own steps follow a framework's.
const THEN_NORMALIZED: &str = "then-normalized";

fn by_profile(case: &Sketch, _: &[&str]) -> Vec<String> {
    owned(&[if case.profile.is_adcp() { THEN_NORMALIZED } else { "" }])
}

/// Decodes the path as given, and escapes again the ASCII characters that `is_escaped` picks.
fn decode_path(url: &mut UrlParts, given: &UrlParts, then: &str, is_escaped: fn(u8) -> bool) {
    if given[Part::Path].contains('%') {
        let path = decode_where(&given[Part::Path], |byte| !is_escaped(byte));
        url[Part::Path] = match then {
            THEN_NORMALIZED => normalized(&without_dot_segments(&path)),
            _ => path,
        };
    }
}

fn from_router(url: &mut UrlParts, given: &UrlParts, then: &str) {
    decode_path(url, given, then, |byte| b"?#\\".contains(&byte));
}

/// Werkzeug's `uri_to_iri`.
fn for_display(url: &mut UrlParts, given: &UrlParts, then: &str) {
    decode_path(url, given, then, |byte| byte <= b' ' || b"\x7f?#".contains(&byte));
    url[Part::Query] =
        decode_where(&url[Part::Query], |byte| byte > b' ' && !b"\x7f%&=+#".contains(&byte));
}

fn lowercase_escapes(text: &str) -> String {
    map_escapes(text, str::to_ascii_lowercase)
}

fn as_decode_uri(path: &str) -> String {
    decode_where(path, |byte| !b";/?:@&=+$,#".contains(&byte))
}

fn encode_path_again(url: &mut UrlParts, _: &UrlParts, kept: &str) {
    let is_escaped = |byte| !is_unreserved(byte) && !kept.as_bytes().contains(&byte);
    url[Part::Path] = encode_where(&decoded(&url[Part::Path]), is_escaped);
}

pub(super) fn merged(path: &str) -> String {
    let mut characters: Vec<_> = path.chars().collect();
    characters.dedup_by(|a, b| (*a, *b) == ('/', '/'));
    String::from_iter(characters)
}

/// As `path.Clean` and `posixpath.normpath` do.
fn clean(url: &mut UrlParts, given: &UrlParts, _: &str) {
    let cleaned = without_trailing_slash(&without_dot_segments(&merged(&given[Part::Path])));
    let has_escapes_as_given = url[Part::Path] == given[Part::Path];
    url[Part::Path] = if has_escapes_as_given { cleaned } else { normalized(&cleaned) };
}

pub(super) fn without_trailing_slash(path: &str) -> String {
    path.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(path).into()
}

pub(super) fn with_trailing_slash(path: &str) -> String {
    format!("{}/", path.strip_suffix('/').unwrap_or(path))
}

fn without_parameters(path: &str) -> String {
    let last = path.rfind('/').unwrap_or(0);
    path[..path[last..].find(';').map_or(path.len(), |at| last + at)].into()
}

pub(super) fn without_bare_mark(query: &str) -> String {
    if query == "?" { "" } else { query }.into()
}

pub(super) fn with_mark(query: &str) -> String {
    if query.is_empty() { "?" } else { query }.into()
}

/// `kept` holds the symbols that stay beside `- . _`, and `+` if that stands for a space.
fn encode_query_again(url: &mut UrlParts, _: &UrlParts, kept: &str) {
    let is_kept = |byte: u8| {
        byte.is_ascii_alphanumeric()
            || b"-._".contains(&byte)
            || (byte != b'+' && kept.as_bytes().contains(&byte))
    };
    let space = if kept.contains('+') { "+" } else { "%20" };
    let encode = |text: &str| encode_where(text, |byte| !is_kept(byte)).replace("%20", space);
    let pairs =
        url::form_urlencoded::parse(url[Part::Query].as_bytes().get(1..).unwrap_or_default());
    let pairs: Vec<_> =
        pairs.map(|(name, value)| format!("{}={}", encode(&name), encode(&value))).collect();
    url[Part::Query] = without_bare_mark(&format!("?{}", pairs.join("&")));
}

fn sort_query(url: &mut UrlParts, _: &UrlParts, by: &str) {
    let Some(pairs) = url[Part::Query].strip_prefix('?') else { return };
    let mut pairs: Vec<_> = pairs.split('&').collect();
    pairs.sort_by_key(|&pair| if by == BY_NAME { pair.split('=').next() } else { Some(pair) });
    url[Part::Query] = format!("?{}", pairs.join("&"));
}
