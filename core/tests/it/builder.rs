//! What a builder returns besides the base, and what it keeps between calls.

use sigdiff_core::base::{Builder, FieldType};
use sigdiff_core::{Profile, Reply};

use crate::support::*;

#[test]
fn a_base_answers_for_its_parameters() {
    let params = r#"("@method" "dict";sf);created=-12;keyid="k";nonce="a\"b";t=x;d=1.5"#;
    let (sample, mut builder) = (with(&[("dict", "a")]), builder(Profile::Adcp30));
    let base = builder.for_signer(&sample, params).unwrap();
    assert_eq!(base.signature_params(), params);
    assert_eq!(["@method", "dict", "@path"].map(|name| base.covers(name)), [true, false, false]);
    for (name, integer, string) in [
        ("created", Some(-12), None),
        ("keyid", None, Some("k")),
        ("nonce", None, Some("a\"b")),
        ("t", None, None),
        ("d", None, None),
        ("sf", None, None),
    ] {
        assert_eq!(base.integer_param(name), integer, "{name}");
        assert_eq!(base.string_param(name).as_deref(), string, "{name}");
    }
    assert_eq!(builder.for_signer(&sample, "();a").unwrap().signature_params(), "();a");
}

#[test]
fn a_declaration_overrides_a_known_type() {
    let mut builder = Builder::default();
    builder.declare("Repr-Digest", FieldType::List);
    let base = builder.for_signer(&with(&[("repr-digest", "1,2")]), r#"("repr-digest";sf)"#);
    assert!(base.unwrap().as_str().starts_with("\"repr-digest\";sf: 1, 2\n"));
}

#[test]
fn a_reply_joins_two_messages() {
    let (response, request) =
        (response(201).header("a", "1").trailer("a", "2"), with(&[("a", "3")]));
    let params = r#"("@status" "a" "a";tr "a";req)"#;
    let mut builder = Builder::default();
    let base = builder.for_signer(&Reply::new(&response, &request), params).unwrap();
    let lines = "\"@status\": 201\n\"a\": 1\n\"a\";tr: 2\n\"a\";req: 3";
    assert_eq!(base.as_str(), format!("{lines}\n\"@signature-params\": {params}"));
}

#[test]
fn no_call_depends_on_the_one_before() {
    let selecting = r#"("@query-param";name="a" "dict";key="a" "@target-uri")"#;
    let crowded = (0..300).fold(with(&[]), |sample, n| sample.header(&format!("f{n}"), "v"));
    let huge: Vec<_> = (0..2000).map(|n| format!("k{n}")).collect();
    let calls = [
        (get("http://A/?a=1").header("dict", "a=1"), selecting),
        (get("http://B/?b&a=2").header("dict", "b, a=2"), selecting),
        (get("http://c/?b").header("dict", "a"), selecting),
        (get("http://d/?a").header("dict", "a=("), selecting),
        (get("http:///"), selecting),
        (with(&[]), r#"("f7")"#),
        (with(&[("dict", &huge.join(","))]), r#"("dict";key="k7")"#),
        (crowded, r#"("f7")"#),
        (with(&[]), r#"("@method" "#),
        (with(&[("content-digest", "a=:AQ:, a=:AQ:")]), r#"("content-digest")"#),
        (with(&[("content-digest", "a=:AQ:")]), r#"("content-digest")"#),
    ];
    let run = |builder: &mut Builder, (sample, params): &(Sample<'_>, &str)| {
        let signer = builder.for_signer(sample, params).map(|base| base.as_str().to_owned());
        let verifier = builder.for_verifier(&sample.clone().signed(params), None);
        (signer, verifier.map(|got| (got.base().as_str().to_owned(), got.signature().to_vec())))
    };
    let mut reused = builder(Profile::Adcp30);
    for second in &calls {
        let expected = run(&mut builder(Profile::Adcp30), second);
        for first in &calls {
            _ = run(&mut reused, first);
            assert_eq!(run(&mut reused, second), expected);
        }
    }
}
