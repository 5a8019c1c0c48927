//! Which inputs the specs speak of.

use super::*;
use crate::judge::{idna2008, is_deliverable};

#[test]
#[rustfmt::skip]
fn what_an_http_parser_delivers() {
    let (connect, options) = (Set(Method, "CONNECT"), Set(Method, "OPTIONS"));
    let rows: &[(Edits<'_>, bool)] = &[
        (&[Verifier, Set(Method, "m-1"), Set(Path, "/{%"), Set(Fragment, "#f")], true),
        (&[Set(Method, "")], false),
        (&[Set(Method, "G T")], false),
        (&[Set(Host, "[::1")], false),
        (&[Set(Host, "ü")], true),
        (&[Set(Host, "ü"), Verifier], false),
        (&[Set(Path, "/é")], false),
        (&[Set(Query, "? ")], false),
        (&[Set(Query, "?a"), Set(Target, "/?a")], true),
        (&[Set(Target, "/b")], false),
        (&[Set(Target, "https://a.example/")], true),
        (&[Set(Target, "https://b.example/")], false),
        (&[Set(Target, "*")], false),
        (&[Set(Target, "*"), options], true),
        (&[connect, Set(Path, "/a")], false),
        (&[connect], true),
        (&[connect, Set(Path, "")], true),
        (&[connect, Set(Target, "a.example:443")], true),
        (&[connect, Set(Target, "b.example:443")], false),
        (&[Header("x", ""), Header(":authority", "a \té")], true),
        (&[Header("x y", "a")], false),
        (&[Header("x", "a\t")], false),
        (&[Trailer("x", "a\r\n b")], false),
        (&[Response(100)], true),
        (&[Response(200), RequestHeader("x", "\0")], false),
        (&[LoneResponse(999)], true),
        (&[LoneResponse(1000)], false),
        (&[LoneResponse(99)], false),
    ];
    let others = [
        (url(Adcp30, "https://a/{"), true),
        (url(Adcp30, "https://a b/"), false),
        (token(Adcp30, " !"), true),
        (token(Adcp30, "\n"), false),
    ];
    let messages = rows.iter().map(|&(edits, expected)| (message(Adcp30, edits), expected));
    for (case, expected) in messages.chain(others) {
        assert_eq!(is_deliverable(&case), expected, "{case}");
    }
}

#[test]
#[rustfmt::skip]
fn what_idna2008_surely_allows() {
    let (label, name) = ("a".repeat(63), "a.".repeat(126) + "a");
    let allowed = [
        "A-1.example", "a--b", "abc--d", "Bücher", "xn--tda", "faß", "βόλος", "日本", "한", "\u{5d0}\u{5d1}",
        "\u{915}\u{93e}\u{94d}", &label, &name,
    ];
    for name in allowed {
        assert!(idna2008::allows(name), "{name}");
    }
    let others = [
        "a_b", "-a", "a-", "ab--c", "a.", "a.☃", "xn--n3h", "ａ", "u\u{308}", "a\u{ad}", "ẞ", "\u{a7c8}",
        "xn--v78a", "a·b", "\u{628}\u{640}", "\u{628}\u{661}", "\u{3031}", "a\u{20d0}", "\u{1100}",
        "\u{915}\u{94d}\u{200d}", &(label.clone() + "a"), &(name.clone() + "a"),
    ];
    for name in others {
        assert!(!idna2008::allows(name), "{name}");
    }
}

#[test]
fn what_a_signer_and_a_verifier_are_sent() {
    let host = Header("host", "a.example");
    for (op, edits, expected) in [
        (Op::Verify, &[host][..], true),
        (Op::Verify, &[host, host], false),
        (Op::Sign, &[Set(Method, "OPTIONS")], true),
        (Op::Sign, &[Set(Method, "OPTIONS"), Set(Path, "")], false),
        (Op::Sign, &[Set(Host, "[::1")], true),
        (Op::Sign, &[Header("x", "\0"), Cover("\"x\"")], true),
        (Op::Sign, &[Header("x", "\0"), Cover("\"x\""), Header("y", " ")], false),
        (Op::Sign, &[Header("x", " ")], false),
        (Op::Sign, &[Header("x", " "), Set(Host, "[::1")], false),
    ] {
        let case = Sketch::plain(op, Rfc9421, op.signed_role().unwrap()).edited(edits);
        assert_eq!(crate::judge::is_fair_to_send(&case), expected, "{case}");
    }
}
