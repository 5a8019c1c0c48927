//! Mutations of one text of a case, blind to its syntax.

use std::ops::Range;

use arbitrary::Unstructured;

use crate::case::sketch::{Part, Sketch};
use crate::case::{Case, Input, Op};
use crate::generate::{below, pick};

/// The edges of integers in structured fields, in machines and in dates.
#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "-0", "-1", "00", "01", "+1", "1.5", "1.", "1.0001", "1e3", "0x10", "255", "256", "65535", "65536",
    "2147483647", "2147483648", "-2147483649", "4294967296", "253402300800", "8640000000001",
    "999999999999999", "-999999999999999", "1000000000000000", "9007199254740993",
    "9223372036854775808", "18446744073709551616",
];

const DELIMITERS: &[&str] = &[
    ";", ",", "=", ":", "\"", "(", ")", " ", "\t", "\\", "/", ".", "%", "&", "?", "@", "-", "+",
    "*", "#", "[", "]", "'", "a", "A", "0",
];

/// One value of each structured type, and some that nearly are.
#[rustfmt::skip]
const VALUES: &[&str] = &[
    "", "a", "*", "1", "?0", "?1", "?", "\"\"", "\"a\"", "\"\\\"\"", "\"", "::", ":A:", ":AA:", ":AA==:", ":=:",
    ":-_:", ":", "()", "(1)", "(\"a\")", "@1", "%\"a\"", "%\"%ff\"",
];

/// The words of the specs, and those that mean something to a runtime.
#[rustfmt::skip]
const WORDS: &[&str] = &[
    ";created=", ";expires=", ";nonce=", ";alg=", ";keyid=", ";tag=", ";sf", ";bs", ";req", ";tr", ";key=", ";name=",
    "sig1", "sig1=", ", sig2=", "@signature-params", "\"@query-param\"", "\"@status\"", "\"signature\"",
    "sha-256", "sha-512=:QUJD:", "md5", "hmac-sha256", "rsa-pss-sha512", "ecdsa-p256-sha256", "none",
    "%00", "%2F", "%2e", "%25", "%ff", "%C3%A9", "/../", "/./", "//", "://", "xn--", "[::1]", "\u{80}", "é", "ÿ",
    "__proto__", "constructor", "toString", "null", "NaN", "$&", "{}", "{0}", "%s",
];

/// From where a pattern that backtracks shows, to where a quadratic loop does.
const COUNTS: &[usize] = &[2, 3, 8, 24, 32, 48, 64, 130, 260, 1100, 3000];

/// The fields that a verifier parses before it can check a signature.
const SIGNATURE_FIELDS: [&str; 3] = ["signature-input", "signature", "content-digest"];

pub(super) fn mutated(u: &mut Unstructured<'_>, case: &Case) -> Case {
    let mut sketch = Sketch::of(case);
    if let Some(url) = &mut sketch.url
        && (sketch.draft.is_none() || below(u, 4) == 0)
    {
        let any = pick(u, &Part::URL);
        let part = pick(u, &[Part::Path, Part::Query, Part::Host, any]);
        mutate(u, &mut url[part]);
        return sketch.to_case();
    }
    let mut case = case.clone();
    let mut is_as_written = case.is_as_written();
    match &mut case.input {
        Input::Url(text) | Input::Token(text) => mutate(u, text),
        Input::Base(input) => {
            let fields = input.message.headers.iter_mut().map(|(name, value)| {
                (SIGNATURE_FIELDS.iter().any(|it| it.eq_ignore_ascii_case(name)), value)
            });
            let list = input.signature_params.iter_mut().map(|list| (true, list));
            let mut texts = Vec::from_iter(fields.chain(list));
            if below(u, 2) == 0 {
                texts.retain(|(is_of_signature, _)| *is_of_signature);
            }
            let at = below(u, texts.len());
            if let Some((is_of_signature, text)) = texts.get_mut(at) {
                mutate(u, text);
                // Fitting would undo the change.
                is_as_written |= *is_of_signature;
            }
        }
    }
    is_as_written &= case.op() == Op::Verify;
    case.signed.iter_mut().for_each(|signed| signed.as_written = is_as_written);
    case
}

fn mutate(u: &mut Unstructured<'_>, text: &mut String) {
    let (span, other) = (span(u, text), span(u, text));
    let point = span.start..span.start;
    let either = if below(u, 2) == 0 { span.clone() } else { point.clone() };
    let (range, new) = match below(u, 11) {
        0 => (span, String::new()),
        1 => (either, text[other].into()),
        2 => (either, pick(u, DELIMITERS).into()),
        3 => (either, pick(u, WORDS).into()),
        4 => (either, char::from(u.int_in_range(0x20..=0x7e).unwrap_or(b'a')).into()),
        5 => (word(u, text, |c| c.is_ascii_digit()).unwrap_or(span), pick(u, NUMBERS).into()),
        6 => {
            let values = pick(u, &[VALUES, VALUES, NUMBERS]);
            (value(u, text).unwrap_or(span), pick(u, values).into())
        }
        7 => (span.clone(), text[span].chars().map(in_other_case).collect()),
        // Where a delimiter stands, the parser is in the loop that reads it.
        8 if let Some(at) = delimiter_in(u, text) => {
            let ending = pick(u, DELIMITERS);
            (at..at, text[at..=at].repeat(pick(u, COUNTS)) + pick(u, &["", ending]))
        }
        _ => {
            let (delimiter, word) = (pick(u, DELIMITERS), pick(u, WORDS));
            let piece = pick(u, &[delimiter, delimiter, delimiter, word, &text[other]]);
            let count = pick(u, COUNTS).min(COUNTS[COUNTS.len() - 1] / piece.len().max(1));
            // A pattern backtracks only where the match fails in the end.
            let ending = pick(u, DELIMITERS);
            (point, piece.repeat(count) + pick(u, &["", ending]))
        }
    };
    text.replace_range(range, &new);
}

/// A few characters, a word, or all that follows some point.
fn span(u: &mut Unstructured<'_>, text: &str) -> Range<usize> {
    let start = text.floor_char_boundary(below(u, text.len() + 1));
    match below(u, 8) {
        0 => start..text.len(),
        1 => text.len()..text.len(),
        2..=4 => word(u, text, char::is_alphanumeric).unwrap_or(start..start),
        _ => start..text.ceil_char_boundary(start + pick(u, &[1, 1, 2, 3, 8])),
    }
}

/// One of the longest stretches of such characters.
fn word(u: &mut Unstructured<'_>, text: &str, is_in: fn(char) -> bool) -> Option<Range<usize>> {
    let words = Vec::from_iter(text.split(|c| !is_in(c)).filter(|word| !word.is_empty()));
    let word = u.choose(&words).ok()?;
    let start = word.as_ptr().addr() - text.as_ptr().addr();
    Some(start..start + word.len())
}

fn delimiter_in(u: &mut Unstructured<'_>, text: &str) -> Option<usize> {
    let all = text.match_indices(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric());
    Some(u.choose(&Vec::from_iter(all)).ok()?.0)
}

/// What follows one `=`, up to the next parameter, member or pair.
fn value(u: &mut Unstructured<'_>, text: &str) -> Option<Range<usize>> {
    let start = u.choose(&Vec::from_iter(text.match_indices('='))).ok()?.0 + 1;
    Some(start..text[start..].find([';', ',', '&']).map_or(text.len(), |length| start + length))
}

fn in_other_case(c: char) -> char {
    if c.is_ascii_lowercase() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() }
}
