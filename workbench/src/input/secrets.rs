//! Where a case holds secrets. They are replaced as it is read, so that no report, baseline or peer sees them.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use crate::case::sketch::{Part, UrlParts};
use crate::case::{Case, Input, Message, value_bytes, value_text};
use crate::support::secrets::{is_secret_name, stand_in, with_stand_ins};

/// Fields that hold no secret, though their name or value may look like one.
#[rustfmt::skip]
const PUBLIC_FIELDS: [&str; 11] = [
    ":authority", "host", "x-forwarded-host", "content-type", "content-digest", "repr-digest", "digest",
    "signature-input", "accept-signature", "signature-agent", "user-agent",
];

/// Puts a stand-in for each secret. Doing it twice changes nothing more.
pub(crate) fn replace(case: &mut Case) {
    match &mut case.input {
        Input::Url(url) => *url = in_url(url),
        Input::Token(_) => {}
        Input::Base(input) => {
            [&mut input.message].into_iter().chain(&mut input.request).for_each(in_message)
        }
    }
}

/// A URL or a request's target, with stand-ins.
pub(crate) fn in_url(url: &str) -> String {
    let mut parts = UrlParts::split(url);
    // A password with an unescaped `/`, `?` or `#` ends the authority early, and looks like a port.
    let has_odd_port = parts[Part::Port].bytes().skip(1).any(|byte| !byte.is_ascii_digit());
    if has_odd_port && parts[Part::Userinfo].is_empty() {
        let start = parts[Part::Scheme].len() + parts[Part::Separator].len();
        let end = url.find('@').filter(|&end| end > start).unwrap_or(start);
        let userinfo = text(stand_in(&url.as_bytes()[start..end]));
        parts = UrlParts::split(&[&url[..start], &userinfo, &url[end..]].concat());
    }
    parts[Part::Userinfo] = text(stand_in(parts[Part::Userinfo].as_bytes()));
    for (part, separator) in [(Part::Path, "/"), (Part::Query, "&"), (Part::Fragment, "&")] {
        let pieces =
            parts[part].split(separator).map(|piece| text(with_stand_ins(piece.as_bytes())));
        parts[part] = Vec::from_iter(pieces).join(separator);
    }
    // A line of a list that is no URL may be anything, such as a field.
    let is_url = url.starts_with('/') || parts[Part::Separator] == "://";
    if is_url { parts.join() } else { text(with_stand_ins(parts.join().as_bytes())) }
}

fn in_message(message: &mut Message) {
    for url in message.url.iter_mut().chain(&mut message.target) {
        *url = in_url(url);
    }
    for (name, value) in message.headers.iter_mut().chain(&mut message.trailers) {
        *value = value_text(&in_field(&name.to_ascii_lowercase(), &value_bytes(value)));
    }
    if let Some(body) = &mut message.body {
        *body = text(with_stand_ins(body.as_bytes()));
    }
}

fn in_field(name: &str, value: &[u8]) -> Vec<u8> {
    static SECRET_PART: LazyLock<[(&[&str], Regex); 3]> = LazyLock::new(|| {
        let rows: [(&[&str], _); 3] = [
            // The last symbol stays, for its spare bits.
            (&["signature"], r"(:)([\w+/-]+)([\w+/-]=*:)"),
            (&["cookie", "set-cookie"], r"(\s*(?:[\w.-]+=\b)?)([^;]+)()"),
            (
                &["authorization", "proxy-authorization"],
                r"(?is)\A(\s*(?:(?:basic|bearer|digest|dpop|gnap|negotiate|signature|token) )?)(.+)()",
            ),
        ];
        rows.map(|(names, part)| {
            (names, Regex::new(&format!("(?-u){part}")).expect("a valid pattern"))
        })
    });
    let replace = |found: &Captures<'_>| [&found[1], &stand_in(&found[2]), &found[3]].concat();
    match SECRET_PART.iter().find(|(names, _)| names.contains(&name)) {
        Some((_, part)) => part.replace_all(value, replace).into_owned(),
        None if PUBLIC_FIELDS.contains(&name) => value.into(),
        None if is_secret_name(name.as_bytes()) => stand_in(value),
        None => with_stand_ins(value),
    }
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).expect("the stand-in of UTF-8 is UTF-8")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_loses_its_secrets() {
        for (url, expected) in [
            (
                "https://ann:pw@h/a?page=2&access_token=a.B&q=x",
                "https://www:ww@h/a?page=2&access_token=w.Q&q=x",
            ),
            ("https://ann:p/w@h/a", "https://www:w/w@h/a"),
            ("https://h/a;jsessionid=A1/b#id_token=c", "https://h/a;jsessionid=Q4/b#id_token=w"),
            ("https://h/hooks/T0/x9Yk2LmQ8rTz4VbN/go", "https://h/hooks/T0/wQ4wwwwwwwwwwwww/go"),
            ("/p?to=https%3A%2F%2Fh%2F%3Fsig%3Dab&n=1", "/p?to=https%3A%2F%2Fh%2F%3Fsig%3Dww&n=1"),
            ("Authorization: Bearer ab", "Authorization: Qwwwww ww"),
        ] {
            assert_eq!((in_url(url), in_url(expected)), (expected.into(), expected.into()));
        }
    }

    #[test]
    fn what_is_no_secret_stays() {
        for url in [
            "https://a1b2c3d4e5f6a7b8c9.example:443/best-teas-of-2026/%7Eann/../a@b?q=O'B&author=ann",
            "https://h/caf%C3%A9%20au%20lait%20chaud?at=2026-01-01T00:00:00Z",
            "https://h:port/",
        ] {
            assert_eq!(in_url(url), url);
        }
    }

    #[test]
    fn a_field_keeps_what_says_what_it_is() {
        for (name, value, expected) in [
            ("authorization", "Bearer a.b", "Bearer w.w"),
            ("authorization", "abc def", "www www"),
            ("cookie", "sid=a1; b=\"c\"; YWI=", "sid=w4; w=\"w\"; QQQ="),
            ("signature", "sig1=:abcdeA==:", "sig1=:wwwwwA==:"),
            ("x-api-key", "abc", "www"),
            ("referer", "https://h/?code=ab", "https://h/?code=ww"),
            ("x-tenant", "north", "north"),
        ] {
            assert_eq!(in_field(name, value.as_bytes()), expected.as_bytes(), "{value}");
        }
    }
}
