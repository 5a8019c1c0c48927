//! The checks that AdCP adds to a signature base.

use sigdiff_core::ErrorKind::*;
use sigdiff_core::{ErrorKind, Profile, Rule};

use crate::support::*;

/// A fault in a covered field: required of a verifier, our ruling for a signer, and no fault
/// where the field is not covered or AdCP does not apply.
#[track_caller]
fn check(
    profiles: &[Profile],
    lines: &[(&str, &str)],
    kind: ErrorKind,
    rule: Rule,
    at: Option<usize>,
) {
    let identifier = format!("\"{}\"", lines[0].0);
    let params = format!("({identifier})");
    let place =
        |refusal: Refusal| Some(at.map_or(refusal.clone(), |at| refusal.at(at)).of(&identifier));
    check_signer(profiles, &with(lines), &params, place(open(kind, rule)));
    check_verifier(profiles, &with(lines).signed(&params), place(required(kind, rule)));
    check_verifier(profiles, &with(lines).signed("()"), None);
    check_verifier(RFC, &with(lines).signed(&params), None);
}

#[test]
fn repeated_parameters() {
    for (params, last_wins, refusal) in [
        (r#"();tag="a";x;tag="b""#, r#"();tag="b";x"#, required(RepeatedTag, Rule::AdcpDuplicates)),
        ("();created=a;created=1", "();created=1", open(RepeatedParam, Rule::AdcpDuplicates)),
    ] {
        check_base(RFC, &with(&[]), params, Ok(&format!("\"@signature-params\": {last_wins}")));
        check_base(ADCP, &with(&[]), params, Err(refusal));
    }
}

#[test]
fn content_type_has_one_value() {
    let name = "content-type";
    for value in ["a/b", r#"a/b;p="x,y""#, r#"a/b;p="\",""#] {
        check_value(ALL, &with(&[(name, value)]), r#""content-type""#, Ok(value));
    }
    for lines in [&[(name, "a/b, c/d")][..], &[(name, r#"a/b;p="\\",c"#)], &[(name, "a/b"); 2]] {
        check(ADCP, lines, SeveralContentTypes, Rule::AdcpDuplicates, None);
    }
}

#[test]
fn content_digest() {
    let (name, identifier) = ("content-digest", r#""content-digest""#);
    for value in ["sha-256=:AQ:", "a=:AQ==:,  b=:+/8=:", "a=1"] {
        check_value(ALL, &with(&[(name, value)]), identifier, Ok(value));
    }
    check_value(ADCP30, &with(&[(name, "a=:-_8:")]), identifier, Ok("a=:-_8:"));
    check(ADCP32, &[(name, "a=:-_8:")], TokenCharacter, Rule::AdcpDigest, Some(0));
    check(ADCP, &[(name, "a=:AQ:, b=:-_8=:")], MixedAlphabets, Rule::AdcpDigest, Some(3));
    check(ADCP, &[(name, "a=:AQ:"); 2], RepeatedDigestAlgorithm, Rule::AdcpDuplicates, None);
    for value in ["a=:AQ", "SHA-256=:AQ:", "a=:AQ: b"] {
        check(ADCP, &[(name, value)], MalformedDigest, Rule::AdcpDigest, None);
    }
    let strict = required(MalformedField, Rule::FieldSf).at(3);
    check_value(ADCP30, &with(&[(name, "a=:-_8:")]), r#""content-digest";sf"#, Err(strict));
}

#[test]
fn host_names_the_authority_of_the_url() {
    let mismatch = Some(required(AuthorityMismatch, Rule::AdcpAuthority).of_url());
    let invalid = Some(required(InvalidAuthority, Rule::AdcpAuthority).of_url());
    for (host, refusal) in [
        ("a.test", None),
        (" A.Test:443\t", None),
        ("b.test", mismatch.clone()),
        ("a.test:80", mismatch.clone()),
        ("", invalid.clone()),
        ("u@a.test", invalid.clone()),
        ("a.test/", invalid.clone()),
        ("a.test, a.test", invalid),
        ("ａ.test", Some(required(NonAsciiHost, Rule::HostIdn).of_url())),
    ] {
        for name in ["Host", ":authority"] {
            for sample in [with(&[(name, host)]), with(&[("host", "a.test"), (name, host)])] {
                check_verifier(ADCP, &sample.clone().signed("()"), refusal.clone());
                check_verifier(RFC, &sample.clone().signed("()"), None);
                check_signer(ALL, &sample, "()", None);
            }
        }
    }
    check_verifier(ADCP30, &with(&[("host", "a.test.")]).signed("()"), mismatch);
    check_verifier(ADCP32, &with(&[("host", "a.test.")]).signed("()"), None);
    check_verifier(ADCP, &response(200).header("host", "@").signed("()"), None);
}

#[test]
fn a_raw_unicode_host_in_a_message_is_a_malformed_target() {
    let refusal = required(NonAsciiHost, Rule::HostIdn).of_url().at(7);
    check_verifier(ADCP, &get("http://ü/").signed("()"), Some(refusal));
    check_signer(ADCP, &get("http://ü/"), r#"("@authority")"#, None);
}
