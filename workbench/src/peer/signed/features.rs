//! The components and flags that a peer may lack.

use crate::case::FieldType;
use crate::case::sketch::Edit::{
    self, Cover, Declare, Header, LoneResponse, Response, Set, Trailer,
};
use crate::case::sketch::{Component, Part, key_of};
use crate::suite::checks::{DIGEST, TYPE};

pub(super) const FIELDS: &str = "other fields";
pub(super) const QUERY: Edit<'_> = Set(Part::Query, "?a=b");
pub(super) const WITH_BODY: &[Edit<'_>] = &[
    Set(Part::Method, "POST"),
    Header(TYPE, "application/json"),
    Set(Part::Digest, "sha-256=:QUJD:"),
];

/// What a peer may lack, and the plainest use of each.
pub(super) const FEATURES: [(&str, &[Edit<'_>]); 17] = [
    ("@method", &[Cover("\"@method\"")]),
    ("@target-uri", &[Cover("\"@target-uri\"")]),
    ("@authority", &[Cover("\"@authority\"")]),
    ("@scheme", &[Cover("\"@scheme\"")]),
    ("@path", &[Cover("\"@path\"")]),
    ("@query", &[QUERY, Cover("\"@query\"")]),
    ("@request-target", &[QUERY, Cover("\"@request-target\"")]),
    ("@query-param", &[QUERY, Cover("\"@query-param\";name=\"a\"")]),
    (TYPE, &[Set(Part::Method, "POST"), Set(Part::ContentType, "application/json")]),
    (DIGEST, WITH_BODY),
    (FIELDS, &[Set(Part::Value, "a")]),
    (
        ";sf",
        &[
            Cover("\"x-dict\";sf"),
            Header("x-dict", "a=1"),
            Declare("x-dict", FieldType::Dictionary),
        ],
    ),
    (";key", &[Cover("\"x-dict\";key=\"a\""), Header("x-dict", "a=1")]),
    (";bs", &[Cover("\"x-text\";bs"), Header("x-text", "a")]),
    (";tr", &[Cover("\"x-text\";tr"), Trailer("x-text", "a")]),
    ("@status", &[LoneResponse(200)]),
    (";req", &[Cover("\"@method\""), Response(200)]),
];

/// The features that only a response has.
pub(super) const OF_RESPONSES: [&str; 2] = ["@status", ";req"];

/// The features that a component uses: its kind, and then its flags.
pub(super) fn used_by(component: &Component) -> impl Iterator<Item = String> {
    let kind = match component.name() {
        name @ (TYPE | DIGEST) => name,
        name if name.starts_with('@') => name,
        _ => FIELDS,
    };
    let flags = component.params.iter().map(|param| format!(";{}", key_of(param)));
    std::iter::once(kind.into()).chain(flags)
}
