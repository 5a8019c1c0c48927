//! Checks that are left out, and checks that no spec asks for.

use sigdiff_core::{Error, ErrorKind, Rule};

use crate::case::escapes::{has_broken_escape, is_unreserved};
use crate::case::sketch::{PLAIN_PARAMS, Part, Sketch, key_of};
use crate::readings::reading::Effect::{Refuses, Unchecked};
use crate::readings::reading::{Reading, reading};

pub(super) fn readings() -> Vec<Reading> {
    let unchecked = |name, rule: Option<Rule>| reading(name, rule, Unchecked).unsuspected();
    vec![
        unchecked("url-unchecked", None).says(
            "Takes URLs that it should refuse",
            "Check the URL before you derive anything from it.",
        ),
        unchecked("token-unchecked", None).says(
            "Takes malformed base64",
            "Check the alphabet, length and padding before you decode.",
        ),
        unchecked("components-unchecked", None).says(
            "Takes covered components that are not allowed",
            "Fail on a repeated or unknown component, and on a parameter that it cannot have.",
        ),
        unchecked("missing-as-empty", None).says(
            "Signs a component that the message lacks",
            "Fail if a covered component is absent. Only a field that is there can be empty.",
        ),
        unchecked("values-unchecked", None).says(
            "Lets any character of the message into the base",
            "Fail on a control or non-ASCII character in a value, and on a malformed first line.",
        ),
        unchecked("structure-unchecked", Some(Rule::FieldSf)).says(
            "Takes a structured field that is malformed or of an unknown type",
            "Parse the field as its declared type, and fail if that fails.",
        ),
        unchecked("repeated-query-param-unchecked", Some(Rule::QueryParam)).says(
            "Signs a query parameter that is repeated",
            "Fail if the parameter that @query-param names occurs twice.",
        ),
        unchecked("parameters-unchecked", Some(Rule::Params)).says(
            "Takes malformed signature parameters",
            "Parse them with an RFC 8941 parser, and check each parameter's type.",
        ),
        unchecked("labels-unchecked", Some(Rule::SignaturePair)).says(
            "Takes Signature and Signature-Input fields that do not match",
            "Fail on a label that is repeated, malformed or in only one of the two fields.",
        ),
        unchecked("body-fields-unchecked", None).says(
            "Takes an ambiguous Content-Type or Content-Digest",
            "Fail on several content types, a repeated digest algorithm or a malformed digest.",
        ),
        unchecked("host-field-unchecked", Some(Rule::AdcpAuthority)).says(
            "Does not check the Host field against the URL",
            "Canonicalize every Host and :authority line, and fail unless it is the URL's.",
        ),
        reading("url-characters-refused", Rule::UrlCharacters, Refuses(is_outside_rfc3986)).says(
            "Refuses URLs with characters that RFC 3986 does not allow",
            "Clients send { } [ ] | ^ unescaped. Take them as they are, if you can.",
        ),
        reading("userinfo-refused", Rule::Userinfo, Refuses(|case| has(case, Part::Userinfo)))
            .says("Refuses a URL with a user name", "Drop the user name and password instead."),
        reading("fragment-refused", Rule::Fragment, Refuses(|case| has(case, Part::Fragment)))
            .says("Refuses a URL with a fragment", "Drop the fragment instead."),
        reading("unicode-host-refused", Rule::HostIdn, Refuses(has_unicode_host)).says(
            "Refuses a host that is not ASCII",
            "As a signer, convert it with UTS 46 ToASCII, nontransitional.",
        ),
        reading("absent-query-refused", Rule::Derived, Refuses(covers_absent_query))
            .says("Refuses @query where the URL has no query", "Write a lone ? for it."),
        reading("unknown-parameter-refused", Rule::Params, Refuses(has_unknown_parameter)).says(
            "Refuses a signature parameter that it does not know",
            "Keep unknown parameters in the base, and otherwise pass over them.",
        ),
        reading("several-signatures-refused", Rule::SignaturePair, Refuses(has_several_labels))
            .says("Refuses a message with several signatures", "Verify one, and ignore the rest."),
    ]
}

/// The name of the reading that passes over this refusal.
pub(in crate::readings) fn passing_over(kind: ErrorKind) -> &'static str {
    use ErrorKind as Kind;
    use Rule::*;
    match (kind, Error::from(kind).rule()) {
        (Kind::MissingField | Kind::MissingMember | Kind::MissingQueryParam, _)
        | (Kind::NoRelatedRequest | Kind::RequestOnly | Kind::ResponseOnly, _) => {
            "missing-as-empty"
        }
        (Kind::RepeatedQueryParam, _) => "repeated-query-param-unchecked",
        (Kind::RepeatedLabel, _) | (_, SignaturePair) => "labels-unchecked",
        (Kind::ComponentNotString, _)
        | (_, ComponentDuplicate | ComponentName | ComponentParams | QueryParam) => {
            "components-unchecked"
        }
        (Kind::RepeatedTag | Kind::RepeatedParam, _) | (_, Params) => "parameters-unchecked",
        (_, TokenAlphabet | TokenMixed | TokenLength | TokenPadding) => "token-unchecked",
        (_, FieldValue | BaseAscii | Derived) => "values-unchecked",
        (_, FieldSf) => "structure-unchecked",
        (_, AdcpDuplicates | AdcpDigest) => "body-fields-unchecked",
        (_, AdcpAuthority) => "host-field-unchecked",
        _ => "url-unchecked",
    }
}

fn has(case: &Sketch, part: Part) -> bool {
    case.url.as_ref().is_some_and(|url| !url[part].is_empty())
}

fn covers_absent_query(case: &Sketch) -> bool {
    let mut components = case.draft.iter().flat_map(|draft| &draft.list.components);
    !has(case, Part::Query) && components.any(|component| component.name() == "@query")
}

fn has_unicode_host(case: &Sketch) -> bool {
    case.url.as_ref().is_some_and(|url| !url[Part::Host].is_ascii())
}

fn is_outside_rfc3986(case: &Sketch) -> bool {
    let Some(url) = &case.url else { return false };
    let is_odd = |text: &str, more: &[u8]| {
        let is_allowed =
            |byte| is_unreserved(byte) || b"!$&'()*+,;=:%".contains(&byte) || more.contains(&byte);
        !text.bytes().all(is_allowed) || has_broken_escape(text)
    };
    let (userinfo, fragment) = (&url[Part::Userinfo], &url[Part::Fragment]);
    is_odd(userinfo.strip_suffix('@').unwrap_or_default(), b"")
        || is_odd(&url[Part::Host], b"[]")
        || [&url[Part::Path], &url[Part::Query], fragment.get(1..).unwrap_or_default()]
            .into_iter()
            .any(|text| is_odd(text, b"@/?"))
}

pub(super) fn is_known_parameter(parameter: &str) -> bool {
    PLAIN_PARAMS.iter().any(|plain| key_of(plain) == key_of(parameter))
}

fn has_unknown_parameter(case: &Sketch) -> bool {
    let mut parameters = case.draft.iter().flat_map(|draft| &draft.list.params);
    parameters.any(|parameter| !parameter.is_empty() && !is_known_parameter(parameter))
}

fn has_several_labels(case: &Sketch) -> bool {
    let has_several = |name| case.draft.iter().any(|draft| draft.labels(name).len() > 1);
    has_several("signature-input") || has_several("signature")
}
