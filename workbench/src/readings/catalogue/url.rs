//! Readings of the URL as a whole.

use sigdiff_core::{Profile, Rule};

use crate::case::escapes::{decode_where, is_unreserved, map_escapes};
use crate::case::sketch::Part;
use crate::readings::parsers;
use crate::readings::reading::Effect::{Parser, Parts, Request, Skips, Takes, Verbatim};
use crate::readings::reading::{Reading, owned, reading};
use crate::readings::steps::Step::*;
use crate::support::named::Named;

const AS_SENT: &str = "Take the path and query from the request as they are sent.";

pub(super) fn readings() -> Vec<Reading> {
    vec![
        reading("whatwg-url", None, Parser(parsers::whatwg))
            .with(|_, _| owned(&["", parsers::KEEPS_CARET]))
            .says(
                "Rewrites the URL as a browser does (WHATWG, as in `new URL`)",
                "Split the URL as RFC 3986 does, and keep the text of its parts.",
            ),
        reading("python-urlsplit", None, Parser(parsers::python)).says(
            "Takes any URL that Python's urlsplit takes, and drops its tabs and line breaks",
            "Refuse spaces, controls, and malformed hosts and ports before you call urlsplit.",
        ),
        reading("go-net-url", None, Parser(parsers::go)).says(
            "Rewrites the URL as Go's net/url does",
            "Use Request.RequestURI or URL.RawPath, not URL.String.",
        ),
        reading("url-verbatim", None, Verbatim).says(
            "Copies the URL as it is given, unchecked",
            "Drop the user name and the fragment, write / for an empty path, and normalize the \
             rest as the profile says.",
        ),
        reading(
            "url-not-normalized",
            None,
            Skips(&[
                SchemeCase,
                HostCase,
                PortZeros,
                EmptyPort,
                DefaultPort,
                Dots,
                EscapeCase,
                Unreserved,
            ]),
        )
        .says(
            "Does not normalize the URL",
            "Lowercase the scheme and host and drop a default port; under AdCP also normalize \
             the path's dots and escapes.",
        ),
        reading(
            "url-normalized",
            Rule::Derived,
            Takes(&[
                SchemeCase,
                HostCase,
                PortZeros,
                EmptyPort,
                DefaultPort,
                Dots,
                EscapeCase,
                Unreserved,
            ]),
        )
        .says("Normalizes the URL, which plain RFC 9421 leaves as it is", AS_SENT),
        reading("url-decoded", Rule::PathEscapes, Parts(&[Part::Path, Part::Query], decoded))
            .says("Decodes the escapes of the path and query", AS_SENT),
        reading(
            "url-escapes-normalized",
            Rule::Query,
            Parts(&[Part::Path, Part::Query], normalized),
        )
        .says("Normalizes the escapes of the path and query", AS_SENT),
        reading("url-lowercased", Rule::Derived, Parts(&Part::URL, str::to_lowercase))
            .says("Lowercases the whole URL", "Lowercase only the scheme and the host."),
        reading(
            "other-profile",
            None,
            Request(|case, name| {
                case.profile = Profile::named(name).unwrap_or(case.profile);
            }),
        )
        .with(|_, _| Profile::ALL.iter().map(|profile| profile.name().into()).collect())
        .titled_by_value()
        .says("Follows the rules of another profile", "Agree on one profile with the other side."),
    ]
}

pub(super) fn decoded(text: &str) -> String {
    decode_where(text, |_| true)
}

/// RFC 3986 6.2.2.
pub(super) fn normalized(text: &str) -> String {
    decode_where(&map_escapes(text, str::to_ascii_uppercase), is_unreserved)
}
