//! Other spellings of a canonical URL. They must all give that URL, which needs no model.

use std::fmt::Write as _;

use arbitrary::Unstructured;

use super::random::{below, pick};

/// Each label as it is canonical, and other ways to spell it.
const LABELS: [(&str, &[&str]); 5] = [
    ("a", &["ａ", "a\u{ad}"]),
    ("shop-1", &["shop－１"]),
    ("xn--bcher-kva", &["bücher", "BÜCHER", "bu\u{308}cher"]),
    ("xn--fa-hia", &["faß"]),
    ("example", &[]),
];
const SEGMENTS: [&str; 8] = ["a", "", "Bc", "~d_e-f", "g.h", "%2F", "%C3%A9", "..."];

/// A URL that is canonical under AdCP, and a spelling of it that a signer accepts.
pub fn arbitrary_spelling(u: &mut Unstructured<'_>) -> (String, String) {
    let (scheme, default_port) = pick(u, &[("https", ":443"), ("http", ":80")]);
    let mut canonical = format!("{scheme}://");
    let mut spelled = any_case(u, &canonical) + pick(u, &["", "", "u@", "u:p@", "u@v@"]);

    for position in 0..2 + below(u, 2) {
        let (label, others) = pick(u, &LABELS);
        if position > 0 {
            canonical.push('.');
            spelled += pick(u, &[".", ".", ".", "\u{3002}"]);
        }
        canonical += label;
        spelled += &if others.is_empty() || below(u, 3) < 2 {
            any_case(u, label)
        } else {
            pick(u, others).into()
        };
    }
    if below(u, 4) == 3 {
        canonical += ":8443";
        spelled += pick(u, &[":8443", ":008443"]);
    } else {
        spelled += pick(u, &["", ":", default_port]);
    }

    let segments = below(u, 4);
    for _ in 0..segments {
        let segment = pick(u, &SEGMENTS);
        canonical.extend(["/", segment]);
        spelled += pick(u, &["/", "/", "/./", "/x/../", "//../"]);
        if segment.starts_with('%') {
            spelled += &any_case(u, segment);
        } else {
            segment.chars().for_each(|c| {
                if below(u, 4) == 3 {
                    _ = write!(spelled, "%{:02x}", u32::from(c))
                } else {
                    spelled.push(c)
                }
            });
        }
    }
    if segments == 0 {
        canonical.push('/');
        spelled += pick(u, &["/", "", "/.", "/..", "/x/.."]);
    }
    let query = pick(u, &["", "?", "?b=%7e&a=/../+"]);
    (canonical + query, spelled + query + pick(u, &["", "#", "#f?g"]))
}

fn any_case(u: &mut Unstructured<'_>, text: &str) -> String {
    match below(u, 4) {
        0 | 1 => text.into(),
        2 => text.to_ascii_lowercase(),
        _ => text
            .chars()
            .map(|c| pick(u, &[c.to_ascii_uppercase(), c.to_ascii_lowercase()]))
            .collect(),
    }
}
