//! With warm buffers, the ordinary calls leave the allocator alone.

use sigdiff_core::{Control, Profile, Role, token, url};

use crate::support::*;

/// Repeats the call often enough that a buffer which is never emptied would have to grow.
#[track_caller]
fn check(what: &str, mut call: impl FnMut()) {
    call();
    let counted = allocation_counter::measure(|| (0..20).for_each(|_| call()));
    assert_eq!(counted.count_total, 0, "{what}");
}

#[test]
fn the_counter_counts() {
    let counted = allocation_counter::measure(|| drop(std::hint::black_box(Box::new(1))));
    assert_eq!(counted.count_total, 1);
}

#[test]
fn ascii_urls() {
    for input in [
        "https://shop.test/cart?id=7",
        "HTTPS://ann@Shop.Test.:0443/a/../%7e%2f?q#f",
        "http://[FE80::1]:8080",
        "http://10.0.0.1/",
        "https://xn--bcher-kva.test/",
        "https://WWW.XN--fa-hia.xn--wgv71a119e.test/",
    ] {
        for &profile in ALL {
            for &role in Role::ALL {
                let mut buffer = String::new();
                check(input, || _ = url::canonicalize(input, profile, role, &mut buffer).unwrap());
            }
        }
    }
}

#[test]
fn tokens() {
    for &profile in ALL {
        let (mut buffer, mut text) = (Vec::new(), String::new());
        for input in ["AQID", "AR=", &"+/+/".repeat(22)] {
            check(input, || _ = token::decode(input, profile, &mut buffer).unwrap());
        }
        check("encoding", || {
            text.clear();
            token::encode(&[0xfb; 64], profile, &mut text);
        });
    }
}

#[test]
fn signers_bases() {
    let control = Control::request_from_parts("post", "https", "A.test:443", "/./p?a=%ff+1&b");
    let few = message(control)
        .header("Content-Type", "text/plain")
        .header("Content-Digest", "sha-256=:AQID:")
        .header("dict", "a=1.5;p, b=(x \"y\")")
        .header("dict", "c,\r\n a=2")
        .trailer("list", "1, 2");
    let many = (0..1000).fold(few.clone(), |sample, n| sample.header(&format!("f{n}"), "v"));
    let names: Vec<_> = (0..256).map(|n| format!("\"f{n}\"")).collect();
    for (sample, params) in [
        (&few, r#"("@method" "@target-uri" "content-type" "content-digest");created=1;keyid="k""#),
        (&few, r#"("dict";sf "dict";key="b" "dict";bs "list";tr;sf)"#),
        (&few, r#"("@query-param";name="a" "@query-param";name="b" "@path" "@query")"#),
        (&many, &format!("({})", names.join(" "))),
    ] {
        let mut builder = builder(Profile::Adcp30);
        check(params, || _ = builder.for_signer(sample, params).unwrap());
    }
}

#[test]
fn a_verifiers_base() {
    let sample = with(&[("Host", "A.test"), ("Content-Digest", "sha-256=:AQID:")]);
    let sample = sample.signed(r#"("@target-uri" "content-digest");created=1"#);
    for &profile in ALL {
        let mut builder = builder(profile);
        check(profile.name(), || _ = builder.for_verifier(&sample, None).unwrap());
    }
}
