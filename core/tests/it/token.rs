use sigdiff_core::ErrorKind::*;
use sigdiff_core::{Profile, Rule, token};

use crate::support::*;
use Expected::*;

enum Expected<'a> {
    Canonical(&'a [u8]),
    Tolerated(&'a [u8]),
    No(Refusal),
}

#[track_caller]
fn check(profiles: &[Profile], cases: &[(&str, Expected<'_>)]) {
    for (text, expected) in cases {
        for &profile in profiles {
            let wanted = match expected {
                Canonical(bytes) => Ok((*bytes, true)),
                Tolerated(bytes) => Ok((*bytes, false)),
                No(refusal) => Err(refusal.under(profile)),
            };
            for mut buffer in [Vec::new(), vec![0xaa; 100]] {
                let token = token::decode(text, profile, &mut buffer).map_err(Refusal::from);
                let token = token.map(|token| (token.bytes(), token.is_canonical()));
                assert_eq!(token, wanted, "{text:?} under {profile}");
            }
            if let Ok((bytes, canonical)) = wanted {
                let mut encoded = String::from(":");
                token::encode(bytes, profile, &mut encoded);
                assert_eq!(encoded == format!(":{text}"), canonical, "{text:?} under {profile}");
            }
        }
    }
}

#[test]
fn alphabet() {
    let character = required(TokenCharacter, Rule::TokenAlphabet);
    check(
        ALL,
        &[
            ("Az09", Canonical(&[0x03, 0x3d, 0x3d])),
            ("AQ D", No(character.at(2))),
            ("AQID\n", No(character.at(4))),
            ("-+é", No(character.at(2))),
        ],
    );
    let bytes = &[0xfb, 0xff, 0xbf];
    check(ADCP30, &[("-_-_", Canonical(bytes)), ("+/+/", Tolerated(bytes))]);
    check(STANDARD, &[("+/+/", Canonical(bytes)), ("AA_-", No(character.at(2)))]);
}

#[test]
fn mixed_alphabets() {
    let mixed = required(MixedAlphabets, Rule::TokenMixed);
    check(ALL, &[("-A+A", No(mixed.at(2))), ("/AA_", No(mixed.at(3))), ("_w==", No(mixed.at(2)))]);
}

#[test]
fn length() {
    let lone = required(LoneSymbol, Rule::TokenLength);
    let inner = required(InnerPadding, Rule::TokenLength);
    check(
        ALL,
        &[
            ("", Canonical(&[])),
            ("A", No(lone.at(0))),
            ("AQIDB===", No(lone.at(4))),
            ("=AQI", No(inner.at(0))),
            ("AQ==AQ==", No(inner.at(2))),
        ],
    );
}

#[test]
fn padding() {
    let excess = open(ExcessPadding, Rule::TokenPadding);
    check(ADCP30, &[("AQ", Canonical(&[1])), ("AQ==", Tolerated(&[1]))]);
    check(STANDARD, &[("AQ", Tolerated(&[1])), ("AQ==", Canonical(&[1]))]);
    check(
        ALL,
        &[
            ("AQ=", Tolerated(&[1])),
            ("=", No(excess.at(0))),
            ("AQ===", No(excess.at(4))),
            ("AQI==", No(excess.at(4))),
            ("AQID=", No(excess.at(4))),
        ],
    );
}

#[test]
fn spare_bits() {
    check(ALL, &[("AR", Tolerated(&[1])), ("AQJ=", Tolerated(&[1, 2]))]);
    check(ADCP30, &[("__", Tolerated(&[0xff]))]);
}

#[test]
fn long_tokens_are_checked_throughout() {
    let text = "AQID".repeat(22);
    check(ALL, &[(&text, Canonical(&[1, 2, 3].repeat(22)))]);
    for at in 0..text.len() {
        let text = format!("{}.{}", &text[..at], &text[at + 1..]);
        check(ALL, &[(&text, No(required(TokenCharacter, Rule::TokenAlphabet).at(at)))]);
    }
}
