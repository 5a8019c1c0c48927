//! Readings of base64. One that is lenient rewrites the token into a spelling that the core reads.

use sigdiff_core::{Rule, token};

use crate::case::sketch::Sketch;
use crate::readings::reading::Effect::{Refuses, Request};
use crate::readings::reading::{Reading, reading};

const ALPHABET: &str = "AdCP 3.0 uses base64url without padding; the other profiles use standard \
                        base64. Refuse a token that mixes the two.";
const PADDING: &str = "Take a token with or without its padding (RFC 8941 4.2.7).";
const STRICT: &str = "Use a strict decoder, or check the token before you decode it.";

pub(super) fn readings() -> Vec<Reading> {
    vec![
        reading(
            "base64-standard-only",
            Rule::TokenAlphabet,
            Refuses(|case| is(case, |token| token.contains(['-', '_']))),
        )
        .says("Refuses base64url", ALPHABET),
        reading(
            "base64-url-safe-only",
            Rule::TokenAlphabet,
            Refuses(|case| is(case, |token| token.contains(['+', '/']))),
        )
        .says("Refuses standard base64", ALPHABET),
        reading(
            "base64-partial-padding-refused",
            Rule::TokenPadding,
            Refuses(|case| is(case, |token| token.ends_with('=') && token.len() % 4 != 0)),
        )
        .says("Refuses base64 with too little padding", PADDING),
        reading(
            "base64-padding-required",
            Rule::TokenPadding,
            Refuses(|case| is(case, |token| token.len() % 4 != 0)),
        )
        .says("Refuses base64 without its padding", PADDING),
        reading(
            "base64-padding-refused",
            Rule::TokenPadding,
            Refuses(|case| is(case, |token| token.ends_with('='))),
        )
        .says("Refuses base64 with padding", PADDING),
        reading("base64-spare-bits-refused", Rule::TokenSpareBits, Refuses(has_spare_bits))
            .says("Refuses base64 whose unused bits are not zero", "Ignore them (RFC 8941 4.2.7)."),
        reading(
            "base64-either-alphabet",
            Rule::TokenMixed,
            Request(|case, _| rewrite(case, |token| token.replace('-', "+").replace('_', "/"))),
        )
        .says("Reads both base64 alphabets, even in one token", ALPHABET),
        reading(
            "base64-line-breaks-ignored",
            Rule::TokenAlphabet,
            Request(|case, _| rewrite(case, |token| token.replace(['\r', '\n'], ""))),
        )
        .says("Skips line breaks in base64", STRICT),
        reading(
            "base64-whitespace-ignored",
            Rule::TokenAlphabet,
            Request(|case, _| {
                rewrite(case, |token| token.replace(|c: char| c.is_ascii_whitespace(), ""))
            }),
        )
        .says("Skips whitespace in base64", STRICT),
        reading(
            "base64-foreign-characters-ignored",
            Rule::TokenAlphabet,
            Request(|case, _| rewrite(case, |token| only(token, "+/-_="))),
        )
        .says("Skips any character that is not base64", STRICT),
        reading(
            "base64-url-symbols-discarded",
            Rule::TokenAlphabet,
            Request(|case, _| rewrite(case, |token| only(token, "+/"))),
        )
        .says("Throws away all but standard base64 symbols, - and _ too", STRICT),
        reading(
            "base64-any-padding",
            Rule::TokenPadding,
            Request(|case, _| rewrite(case, |token| token.trim_end_matches('=').into())),
        )
        .says("Takes any amount of base64 padding", STRICT),
        reading(
            "base64-cut-at-padding",
            Rule::TokenLength,
            Request(|case, _| rewrite(case, |token| token.split('=').take(1).collect())),
        )
        .says("Stops reading base64 at the first =", STRICT),
        reading(
            "base64-lone-symbol-dropped",
            Rule::TokenLength,
            Request(|case, _| rewrite(case, without_lone_symbol)),
        )
        .says("Drops a last base64 symbol that completes no byte", STRICT),
    ]
}

fn is(case: &Sketch, holds: fn(&str) -> bool) -> bool {
    case.token.as_deref().is_some_and(holds)
}

fn rewrite(case: &mut Sketch, change: fn(&str) -> String) {
    case.token = case.token.as_deref().map(change);
}

fn only(token: &str, symbols: &str) -> String {
    token.replace(|c: char| !c.is_ascii_alphanumeric() && !symbols.contains(c), "")
}

fn without_lone_symbol(token: &str) -> String {
    token.get(..token.len() - usize::from(token.len() % 4 == 1)).unwrap_or(token).into()
}

fn has_spare_bits(case: &Sketch) -> bool {
    let (mut bytes, mut canonical) = (Vec::new(), String::new());
    let Some(text) = &case.token else { return false };
    let Ok(decoded) = token::decode(text, case.profile, &mut bytes) else { return false };
    token::encode(decoded.bytes(), case.profile, &mut canonical);
    let symbols = |text: &str| text.trim_end_matches('=').replace('-', "+").replace('_', "/");
    symbols(text) != symbols(&canonical)
}
