//! A trailing `#` changes no answer, but keeps a URL from the fast path.

use sigdiff_core::url::canonicalize;
use sigdiff_core::{Profile, Role};

#[track_caller]
fn check(url: &str) {
    let (mut one, mut other) = (String::new(), String::new());
    let general = format!("{url}#");
    let fast = canonicalize(url, Profile::Adcp32, Role::Verifier, &mut one);
    assert_eq!(
        fast,
        canonicalize(&general, Profile::Adcp32, Role::Verifier, &mut other),
        "{url:?}"
    );
}

/// The general path empties the buffer, and the fast path never touches it.
fn takes_fast_path(url: &str) -> bool {
    let mut buffer = String::from("untouched");
    canonicalize(url, Profile::Adcp32, Role::Verifier, &mut buffer).unwrap();
    buffer == "untouched"
}

#[test]
fn every_ascii_byte_in_every_part() {
    for byte in 0..0x80 {
        for at in [0, 4, 5, 7, 8, 9, 12, 13, 16, 17, 18, 20, 21] {
            let mut url = String::from("https://shop.test/ab?c");
            url.replace_range(at..=at, char::from(byte).encode_utf8(&mut [0]));
            check(&url);
        }
    }
}

#[test]
fn oddities_at_every_position_of_the_path() {
    for oddity in ["/./", "/..", "%7e", "\\", "é"] {
        for before in 0..135 {
            for after in [0, 70] {
                check(&format!("http://a/{}{oddity}{}", "b".repeat(before), "/".repeat(after)));
            }
        }
    }
}

#[test]
fn oddities_at_every_position_of_the_host() {
    for oddity in ["", ".", "..a", ".1", ".1a", ".xn--a", "A", ":80", "@a", ".1.a"] {
        for before in 0..62 {
            let host = format!("{}{oddity}", "a".repeat(before));
            check(&format!("http://{host}/p.q/r-1.s"));
            check(&format!("https://{host}/"));
            check(&format!("https://{host}"));
        }
    }
}

#[test]
fn ordinary_urls_take_it() {
    for length in 0..200 {
        let url = format!("https://www.a-1.test/{}", &"Ab/c.d?e=f&".repeat(20)[..length]);
        assert!(takes_fast_path(&url), "{url}");
        assert!(!takes_fast_path(&format!("{url}#")), "{url}");
    }
    for url in ["http://shop.test/", "http://1.2.shop.test/1.2--3//", "https://localhost/1"] {
        assert!(takes_fast_path(url), "{url}");
    }
}

#[test]
fn the_general_path_goes_on_from_a_canonical_host() {
    // Empty userinfo changes no answer, but has the general path start from the scheme.
    let answer = |url: &str| {
        let mut buffer = String::new();
        let url = canonicalize(url, Profile::Adcp32, Role::Verifier, &mut buffer);
        url.map(|url| [url.target_uri(), url.authority()].map(String::from)).map_err(|it| it.kind())
    };
    let ports = ["", ":", ":80", ":443", ":0443", ":8443", ":65536", ":8a", ":80:", ":80@b.test"];
    for scheme in ["http", "https", "HTTP", "httpS"] {
        for length in 1..40 {
            for label in ["a", "A", "1", "a."].map(|letter| "b".repeat(length) + "." + letter) {
                for port in ports {
                    for rest in ["", "/", "?Q", "/A/../%7eB?é", "/A/./%2f?Q#é"] {
                        let after = format!("{label}{port}{rest}");
                        let whole = answer(&format!("{scheme}://@{after}"));
                        assert_eq!(answer(&format!("{scheme}://{after}")), whole, "{after}");
                    }
                }
            }
        }
    }
}
