use sigdiff_core::ErrorKind::*;
use sigdiff_core::url::canonicalize;
use sigdiff_core::{Profile, Role, Rule};

use crate::support::*;
use Expected::*;

enum Expected<'a> {
    /// Unchanged, and borrowed from the input.
    Same,
    /// `@target-uri`, and its authority as `@authority`.
    To(&'a str),
    /// `@target-uri` and `@authority`, where they differ.
    Both(&'a str, &'a str),
    No(Refusal),
}

#[track_caller]
fn check_as(profiles: &[Profile], roles: &[Role], cases: &[(&str, Expected<'_>)]) {
    let mut buffer = String::from("left over");
    for (input, expected) in cases {
        for (&profile, &role) in profiles.iter().flat_map(|p| roles.iter().map(move |r| (p, r))) {
            let wanted = match expected {
                Same => Ok((*input, input.split('/').nth(2).unwrap())),
                To(url) => Ok((*url, url.split('/').nth(2).unwrap())),
                Both(url, authority) => Ok((*url, *authority)),
                No(refusal) => Err(refusal.of_url().under(profile)),
            };
            let url = canonicalize(input, profile, role, &mut buffer).map_err(Refusal::from);
            let parts = url.clone().map(|url| (url.target_uri(), url.authority()));
            assert_eq!(parts, wanted, "{input:?} for a {role} of {profile}");
            let Ok(url) = url else { continue };
            let (scheme, rest) = url.target_uri().split_once("://").unwrap();
            let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
            assert_eq!(url.scheme(), scheme.to_lowercase(), "{input:?}");
            assert_eq!(format!("{}{query}", url.path()), rest[rest.find('/').unwrap()..]);
            assert!(!url.path().contains('?'), "{input:?}");
            if matches!(expected, Same) {
                assert_eq!(url.target_uri().as_ptr(), input.as_ptr(), "{input:?} was copied");
            }
        }
    }
}

#[track_caller]
fn check(profiles: &[Profile], cases: &[(&str, Expected<'_>)]) {
    check_as(profiles, Role::ALL, cases);
}

#[test]
fn shape() {
    let relative = required(NotAbsoluteUrl, Rule::UrlShape);
    let scheme = open(UnsupportedScheme, Rule::UrlShape);
    check(
        ALL,
        &[
            ("http://a/", Same),
            ("https://shop.test/cart?id=7", Same),
            ("", No(relative.at(0))),
            ("/cart", No(relative.at(0))),
            ("://a/", No(relative.at(0))),
            ("https", No(relative.at(5))),
            ("https:/shop.test/cart", No(relative.at(5))),
            ("1a://shop.test/", No(relative.at(2))),
            ("ftp://shop.test/cart", No(scheme.at(0))),
            ("httpss://shop.test/cart", No(scheme.at(0))),
            ("a+b-c.1://a/", No(scheme.at(0))),
        ],
    );
    check(ADCP, &[("HTTP://a/", To("http://a/")), ("hTTpS://a/", To("https://a/"))]);
}

#[test]
fn characters() {
    let blank = open(SpaceOrControl, Rule::UrlCharacters);
    let backslash = open(Backslash, Rule::UrlCharacters);
    let unicode = open(NonAsciiPathOrQuery, Rule::UrlCharacters);
    check(
        ALL,
        &[
            ("http://a/!\"$&'()*+,:;<=>@[]^`{|}~", Same),
            ("http://a/?\\", Same),
            ("http://a/#\\é", To("http://a/")),
            (" http://a/", No(blank.at(0))),
            ("ftp://a/\n", No(blank.at(8))),
            ("http://u\t@a/", No(blank.at(8))),
            ("http://a\0/", No(blank.at(8))),
            ("http://a\x7f/", No(blank.at(8))),
            ("http://a/ ", No(blank.at(9))),
            ("http://a/\x7f", No(blank.at(9))),
            ("http://a/?\r", No(blank.at(10))),
            ("http://a/# ", No(blank.at(10))),
            ("http://a\\@b/", No(backslash.at(8))),
            ("http://a/b\\c", No(backslash.at(10))),
            ("http://a/é", No(unicode.at(9))),
            ("http://a/?é", No(unicode.at(10))),
        ],
    );
}

#[test]
fn userinfo() {
    check(
        ALL,
        &[
            ("http://ann:pw@a/", To("http://a/")),
            ("http://@a/", To("http://a/")),
            ("http://b@c@a/", To("http://a/")),
            ("http://é%[:@a/x?y#z", To("http://a/x?y")),
            ("http://a/@b", Same),
            ("http://a?@b", To("http://a/?@b")),
            ("http://a#@b", To("http://a/")),
        ],
    );
}

#[test]
fn missing_host() {
    let missing = required(MissingHost, Rule::HostMissing);
    check(
        ALL,
        &[
            ("http://", No(missing.at(7))),
            ("https:///a/long/path", No(missing.at(8))),
            ("http://:80/", No(missing.at(7))),
            ("http://u@/", No(missing.at(9))),
            ("http://?q", No(missing.at(7))),
        ],
    );
}

#[test]
fn ascii_host() {
    let character = open(HostCharacter, Rule::HostAscii);
    check(
        ALL,
        &[
            ("http://a_b.test/", Same),
            ("http://-r1---z-.test/", Same),
            ("http://axn--a.xn-a.test/", Same),
            (&format!("http://{}.test/", "a".repeat(300)), Same),
            ("http://a%41/", No(character.at(8))),
            ("http://*.test/", No(character.at(7))),
            ("http://a,b/", No(character.at(8))),
            ("http://a]/", No(character.at(8))),
        ],
    );
    check(
        ADCP,
        &[
            ("http://AZ.Test/AZ", To("http://az.test/AZ")),
            ("HTTP://u@a.tesT:81/", To("http://a.test:81/")),
        ],
    );
}

#[test]
fn every_mark_in_an_ascii_host() {
    for mark in r##"!"$%&'()*+,;<=>[]^`{|}~"##.chars() {
        let refusal = open(HostCharacter, Rule::HostAscii).at(8);
        check(ALL, &[(&format!("http://a{mark}b.test/"), No(refusal))]);
    }
}

#[test]
fn unicode_host() {
    let label = required(InvalidUnicodeLabel, Rule::HostIdn);
    let whole = open(InvalidIdnHost, Rule::HostIdn);
    check_as(
        ADCP,
        &[Role::Signer],
        &[
            ("http://Bücher.test:80/", To("http://xn--bcher-kva.test/")),
            ("HTTP://u@faß.test:81", To("http://xn--fa-hia.test:81/")),
            ("http://bu\u{308}cher。TEST/", To("http://xn--bcher-kva.test/")),
            ("http://ａ\u{ad}b.test/", To("http://ab.test/")),
            ("http://-ü.test/", No(label.at(7))),
            ("http://ab--ü.test/", No(label.at(7))),
            ("http://ü_.test/", No(label.at(7))),
            ("http://aא.test/", No(label.at(7))),
            ("http://a_b.ü.test/", No(whole.at(7))),
            ("http://ü\u{200d}b.test/", No(whole.at(7))),
            ("http://a\u{200c}b.test/", No(whole.at(7))),
        ],
    );
    let raw = required(NonAsciiHost, Rule::HostIdn);
    check_as(ADCP, &[Role::Verifier], &[("http://b*ü.test/", No(raw.at(9)))]);
    check(RFC, &[("http://bü.test/", No(open(NonAsciiHost, Rule::HostIdn).at(8)))]);
}

#[test]
fn a_labels() {
    let whole = open(InvalidIdnHost, Rule::HostIdn);
    check(ALL, &[("http://www.xn--bcher-kva.test/", Same)]);
    check(
        ADCP,
        &[
            ("http://XN--Bcher-kva.test/", To("http://xn--bcher-kva.test/")),
            ("http://xn--a.test/", No(whole.at(7))),
            ("http://b.Xn--a/", No(whole.at(7))),
            ("http://a_b.xn--bcher-kva/", No(whole.at(7))),
        ],
    );
    check(RFC, &[("http://XN--a.test/", Both("http://XN--a.test/", "xn--a.test"))]);
}

#[test]
fn idn_label_length() {
    let long = open(LongIdnLabel, Rule::HostIdn).at(7);
    let a = |count| "a".repeat(count);
    check(
        ADCP,
        &[
            (&format!("http://{}.xn--tda/", a(63)), Same),
            (&format!("http://{}.xn--tda/", a(64)), No(long.clone())),
            (&format!("http://xn--{}/", "9".repeat(60)), No(long.clone())),
        ],
    );
    check_as(
        ADCP,
        &[Role::Signer],
        &[
            (&format!("http://{}ü/", a(55)), To(&format!("http://xn--{}-8yf/", a(55)))),
            (&format!("http://{}ü/", a(56)), No(long.clone())),
            (&format!("http://{}ü/", a(1500)), No(long.clone())),
            (&format!("http://{}.ü/", a(64)), No(long.clone())),
            (&format!("http://{}/", "ü".repeat(63)), No(long.clone())),
            (&format!("http://{}.ü/", "ü".repeat(64)), No(long.clone())),
            (&format!("http://{}.a1.1/", "ü".repeat(64)), No(long.clone())),
        ],
    );
}

#[test]
fn dots_in_the_host() {
    let keeping = &[Profile::Adcp30, Profile::Rfc9421];
    check(keeping, &[("http://shop.test./", Same), ("http://10.0.0.1./", Same)]);
    check(
        ADCP32,
        &[
            ("http://shop.test./", To("http://shop.test/")),
            ("http://A.:81/", To("http://a:81/")),
            ("http://xn--tda./", To("http://xn--tda/")),
        ],
    );
    check_as(ADCP30, &[Role::Signer], &[("http://ü。/", To("http://xn--tda./"))]);
    check_as(ADCP32, &[Role::Signer], &[("http://ü。/", To("http://xn--tda/"))]);
    for url in ["http://./", "http://.shop.test/", "http://shop..test/", "http://shop.test../"] {
        check(keeping, &[(url, No(open(EmptyLabel, Rule::HostDots).at(7)))]);
        check(ADCP32, &[(url, No(required(EmptyLabel, Rule::HostDots).at(7)))]);
    }
    let empty = open(EmptyLabel, Rule::HostDots).at(7);
    check_as(ADCP30, &[Role::Signer], &[("http://ü。。a/", No(empty))]);
}

#[test]
fn numeric_hosts() {
    let numeric = open(NumericHost, Rule::HostIpv4).at(7);
    for host in ["0.0.0.0", "255.255.255.255", "1.a", "a.1a", "a.0xg", "a.x1", "a.b1", "a-1"] {
        check(ALL, &[(&format!("http://{host}/index.html"), Same)]);
    }
    for host in ["1", "1.2.3", "1.2.3.256", "01.2.3.4", "1.2.3.4.5", "a.9", "a.1.", "0x", "a.0XfF"]
    {
        check(ALL, &[(&format!("http://{host}/index.html"), No(numeric.clone()))]);
    }
    check_as(
        ADCP,
        &[Role::Signer],
        &[("http://１.2.3.4/", To("http://1.2.3.4/")), ("http://a.１/", No(numeric))],
    );
}

#[test]
fn ipv6() {
    let invalid = open(InvalidIpv6, Rule::HostIpv6).at(7);
    let bare = required(UnbracketedIpv6, Rule::HostIpv6).at(7);
    check(
        ALL,
        &[
            ("http://[::1]/", Same),
            ("http://[0:0:0:0:0:0:0:0001]:81/", Same),
            ("http://[::ffff:1.2.3.4]/", Same),
            ("http://[::1/]", No(required(UnclosedBracket, Rule::HostIpv6).at(7))),
            ("http://[fe80::1%25en0]/", No(required(ZoneId, Rule::HostIpv6).at(15))),
            ("http://[::1]x/", No(open(TextAfterBracket, Rule::HostIpv6).at(12))),
            ("http://::1/", No(bare.clone())),
            ("http://a:1:/", No(bare)),
            ("http://[]/", No(invalid.clone())),
            ("http://[1::2::3]/", No(invalid.clone())),
            ("http://[v1.a]/", No(invalid)),
        ],
    );
    check(ADCP, &[("http://[FE80::A]:80/A", To("http://[fe80::a]/A"))]);
}

#[test]
fn port() {
    let digits = required(PortNotDigits, Rule::Port);
    let large = open(PortTooLarge, Rule::Port).at(9);
    check(
        ALL,
        &[
            ("http://a:443/", Same),
            ("https://a:80/", Same),
            ("http://a:0/", Same),
            ("http://a:65535/x:y:z", Same),
            ("http://a:65536/", No(large.clone())),
            ("http://a:4294967376/", No(large)),
            ("http://a:+80/", No(digits.at(9))),
            ("http://a:99999x/", No(digits.at(14))),
            ("http://a:８/", No(digits.at(9))),
        ],
    );
    check(
        ADCP,
        &[
            ("http://a:80/", To("http://a/")),
            ("https://a:443/", To("https://a/")),
            ("HTTP://a:080/", To("http://a/")),
            ("HTTPS://a:443", To("https://a/")),
            ("http://a:/", To("http://a/")),
            ("http://a:000/", To("http://a:0/")),
            ("http://a:0000000000008010/", To("http://a:8010/")),
        ],
    );
}

#[test]
fn dot_segments() {
    for (path, normal) in [
        ("/.", "/"),
        ("/..", "/"),
        ("/../../x", "/x"),
        ("/x/./y", "/x/y"),
        ("/x/y/..", "/x/"),
        ("/x/y/.?/../", "/x/y/?/../"),
        ("/x/y/..#z", "/x/"),
        ("/x/.//y", "/x//y"),
        ("/x//../y", "/x/y"),
        ("/w/x/y/../../z", "/w/z"),
        ("/%41/%2f/../y", "/A/y"),
    ] {
        let (url, normal) = (format!("http://a{path}"), format!("http://a{normal}"));
        check(ADCP, &[(&url, To(&normal)), (&url.replace("//a", "//u@A:80"), To(&normal))]);
        check(RFC, &[(&url, To(url.split('#').next().unwrap()))]);
    }
    check(
        ALL,
        &[
            ("http://a//x//", Same),
            ("http://a/.../.x/..x/x./x..", Same),
            ("http://a", To("http://a/")),
        ],
    );
    for segment in ["%2e", "%2E/", ".%2e?", "%2E.#", "%2e%2E/x"] {
        let url = format!("http://a/x/{segment}");
        check(ADCP, &[(&url, No(open(EscapedDotSegment, Rule::PathDots).at(11)))]);
    }
}

#[test]
fn pairs_are_seen_across_blocks() {
    for before in 1..50 {
        let a = "a".repeat(before);
        let empty = open(EmptyLabel, Rule::HostDots).at(7);
        check(
            ADCP30,
            &[
                (&format!("http://{a}..b/{a}"), No(empty)),
                (&format!("http://{a}.xn--a/{a}"), No(open(InvalidIdnHost, Rule::HostIdn).at(7))),
                (&format!("http://b/{a}/./{a}"), To(&format!("http://b/{a}/{a}"))),
                (&format!("http://{a}./..a/{a}"), Same),
            ],
        );
    }
}

#[test]
fn escapes() {
    let broken = open(BrokenEscape, Rule::PathEscapes);
    check(ALL, &[("https://a:8443/%2F%20%00%FF%2541%40%5B%60%7B", Same)]);
    check(
        ADCP,
        &[
            ("http://a/%41%5a%61%7A%30%39%2d%2e%5f%7e", To("http://a/AZaz09-._~")),
            ("http://a/%2f%c3%Aa%aA", To("http://a/%2F%C3%AA%AA")),
            ("http://a/%2e%2e%2e/x%2e", To("http://a/.../x.")),
            ("http://a/%", No(broken.at(9))),
            ("http://a/x%4", No(broken.at(10))),
            ("http://a/%4g", No(broken.at(9))),
            ("http://a/%g4", No(broken.at(9))),
            ("http://a/%%32%46", No(broken.at(9))),
        ],
    );
    check(RFC, &[("http://a/%2e/%7e%zz%", Same)]);
}

#[test]
fn query_and_fragment() {
    check(
        ALL,
        &[
            ("http://a/?", Same),
            ("http://a/p?b=1+2&a=%7e%2f%&?/./", Same),
            ("http://a/p#", To("http://a/p")),
            ("http://a/p?#?#", To("http://a/p?")),
        ],
    );
}

#[test]
fn plain_rfc9421_normalizes_only_the_authority() {
    check(
        RFC,
        &[
            ("HTTPS://A:443/x/../y#z", Both("HTTPS://A:443/x/../y", "a")),
            ("HTTP://u@A:081?q#z", Both("HTTP://A:081/?q", "a:81")),
            ("http://ann@[::A]:/p", Both("http://[::A]:/p", "[::a]")),
        ],
    );
}
