//! Each limit, at the boundary and just past it.

use sigdiff_core::ErrorKind::*;
use sigdiff_core::{Control, Profile, Role, Rule, token, url};

use crate::support::*;

const KIB_64: usize = 64 << 10;
const MIB: usize = 1 << 20;

fn padded(start: &str, filler: &str, length: usize) -> String {
    format!("{start}{}", filler.repeat(length - start.len()))
}

#[test]
fn url_bytes() {
    let too_long = Err(open(UrlTooLong, Rule::Limits).at(KIB_64).of_url());
    for (start, length, expected) in [
        ("http://a/", KIB_64, Ok(KIB_64)),
        ("http://A/", KIB_64, Ok(KIB_64)),
        ("http://a?", KIB_64 - 1, Ok(KIB_64)),
        ("http://a/", KIB_64 + 1, too_long.clone()),
        ("http://a/#", KIB_64 + 1, too_long.clone()),
        ("http://a?", KIB_64, too_long),
    ] {
        let (input, mut buffer) = (padded(start, "a", length), String::new());
        let url = url::canonicalize(&input, Profile::Adcp30, Role::Signer, &mut buffer);
        assert_eq!(
            url.map(|url| url.target_uri().len()).map_err(Refusal::from),
            expected,
            "{start}"
        );
    }
}

#[test]
fn token_bytes() {
    let too_long = open(TokenTooLong, Rule::Limits).at(KIB_64);
    let decode = |length| {
        let mut buffer = Vec::new();
        let token = token::decode(&"A".repeat(length), Profile::Adcp30, &mut buffer);
        token.map(|token| token.bytes().len()).map_err(Refusal::from)
    };
    assert_eq!(decode(KIB_64), Ok(KIB_64 / 4 * 3));
    let tolerated = token::decode(&"+".repeat(KIB_64), Profile::Adcp30, &mut Vec::new()).map(drop);
    assert_eq!(tolerated, Ok(()));
    assert_eq!(decode(KIB_64 + 1), Err(too_long.clone()));
    let digest = with(&[("content-digest", &format!("a=:{}:", "A".repeat(KIB_64 + 1)))]);
    check_signer(
        ADCP30,
        &digest,
        r#"("content-digest")"#,
        Some(too_long.of(r#""content-digest""#)),
    );
}

#[test]
fn head_bytes() {
    let too_long = open(HeadTooLong, Rule::Limits);
    for (excess, expected) in [(0, None), (1, Some(too_long.clone()))] {
        for (control, bytes) in [
            (Control::response(200), 0),
            (Control::request("GET", "http://a/"), 12),
            (Control::request_from_parts("GET", "http", "abc", "/de").with_target("/de"), 19),
        ] {
            let value = "v".repeat(MIB + excess - bytes - "abc: \r\n".len() - "t: uv\r\n".len());
            let sample = message(control).header("abc", value).trailer("t", "uv");
            check_signer(RFC, &sample, "()", expected.clone());
        }
        check_signer(RFC, &get(&"u".repeat(MIB + excess - "GET".len())), "()", expected);
    }
    let malformed = required(MalformedParams, Rule::Params).at(0);
    check_signer(RFC, &with(&[]), &"!".repeat(MIB), Some(malformed));
    check_signer(RFC, &with(&[]), &"!".repeat(MIB + 1), Some(too_long));
}

#[test]
fn field_lines() {
    let full = (0..1023).fold(response(200), |sample, _| sample.header("a", "")).trailer("t", "");
    check_signer(RFC, &full.clone().answering(with(&[("a", "")])), "()", None);
    let too_many = Some(open(TooManyFieldLines, Rule::Limits));
    check_signer(ALL, &full.clone().header("a", ""), "()", too_many.clone());
    check_signer(RFC, &full.trailer("t", ""), "()", too_many);
}

#[test]
fn components() {
    for (count, expected) in [(256, None), (257, Some(open(TooManyComponents, Rule::Limits)))] {
        let sample = (0..count).fold(with(&[]), |sample, n| sample.header(&format!("f{n}"), ""));
        let names: Vec<_> = (0..count).map(|n| format!("\"f{n}\"")).collect();
        check_signer(ADCP30, &sample, &format!("({})", names.join(" ")), expected);
    }
}
