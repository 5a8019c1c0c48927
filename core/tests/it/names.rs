//! The names and messages that users see.

use sigdiff_core::{Code, Profile, Role, Rule, Standing};

use crate::support::*;

#[track_caller]
fn check(values: &[impl ToString], names: &[&str]) {
    assert_eq!(values.iter().map(ToString::to_string).collect::<Vec<_>>(), names);
}

#[test]
fn names() {
    check(Profile::ALL, &["adcp-3.0", "adcp-3.2", "rfc9421"]);
    check(&[Profile::default()], &["adcp-3.0"]);
    check(Role::ALL, &["signer", "verifier"]);
    check(Standing::ALL, &["required", "open"]);
    check(&[Rule::HostIpv4, Rule::AdcpDigest], &["host-ipv4", "adcp-digest"]);
    check(&[Code::TargetUriMalformed.name()], &["request_target_uri_malformed"]);
    check(&[Code::HeaderMalformed.name()], &["request_signature_header_malformed"]);
}

#[test]
fn an_error_reads_as_one_line() {
    let error =
        |params| builder(Profile::Adcp30).for_signer(&get("http://:1"), params).unwrap_err();
    check(
        &[error(r#"("@path")"#), error("1")],
        &[
            r#""@path": the URL has no host, at byte 7 (host-missing)"#,
            "the signature parameters are not one inner list (params)",
        ],
    );
}
