//! Which inputs the specs speak of at all.

use std::sync::LazyLock;

use regex::Regex;
use sigdiff_core::ErrorKind;
use sigdiff_core::url::canonicalize;

use crate::case::sketch::{Component, Part, UrlParts};
use crate::case::{Case, Input, Message, Op, evaluate};

/// Whether an HTTP parser would deliver this URL, token or message. That is more than is valid:
/// parsers pass any visible ASCII in a path or query. A URL may still have what a client drops or
/// converts before it sends: userinfo, a fragment, and an AdCP signer's Unicode host.
pub(crate) fn is_deliverable(case: &Case) -> bool {
    match &case.input {
        Input::Url(url) => is_deliverable_url(case, url),
        Input::Token(token) => is_deliverable_value(&format!(":{token}:")),
        Input::Base(input) => std::iter::once(&input.message)
            .chain(&input.request)
            .all(|message| is_deliverable_message(case, message)),
    }
}

/// Whether a signer or verifier is asked this. A verifier gets only what a server would hand it,
/// which is no request with two `Host` lines (RFC 9112 3.2). A signer is also given what it should
/// refuse, but no field that only rides along with another fault.
pub(crate) fn is_fair_to_send(case: &Case) -> bool {
    let Input::Base(input) = &case.input else { return is_deliverable(case) };
    let mut messages = std::iter::once(&input.message).chain(&input.request);
    if messages.clone().any(is_of_the_whole_server) && evaluate(case).is_ok() {
        return false;
    }
    if case.op() != Op::Sign {
        let hosts =
            |it: &Message| it.headers.iter().filter(|it| it.0.eq_ignore_ascii_case("host")).count();
        return is_deliverable(case) && messages.all(|message| hosts(message) <= 1);
    }
    is_deliverable(case)
        || evaluate(case).is_err_and(|error| {
            let refused = error.component().map(Component::of);
            let is_the_fault = |(name, value): &(String, String)| match error.kind() {
                ErrorKind::ControlInField => {
                    refused.as_ref().is_some_and(|it| it.name().eq_ignore_ascii_case(name))
                }
                ErrorKind::InvalidFieldName => is_deliverable_value(value),
                _ => false,
            };
            messages.flat_map(lines).all(|line| is_deliverable_line(line) || is_the_fault(line))
        })
}

/// RFC 9112 3.2.4: such a request is sent as `OPTIONS *`, so its URL need not gain a slash.
fn is_of_the_whole_server(message: &Message) -> bool {
    let lacks_path = |url| {
        let url = UrlParts::split(url);
        url[Part::Path].is_empty() && url[Part::Query].is_empty()
    };
    message.method.as_deref() == Some("OPTIONS")
        && message.target.is_none()
        && message.url.as_deref().is_some_and(lacks_path)
}

fn is_deliverable_message(case: &Case, message: &Message) -> bool {
    let has_start_line = match (message.status, &message.method, &message.url) {
        (Some(status), ..) => (100..=999).contains(&status),
        (None, Some(method), Some(url)) => {
            is_token(method)
                && is_deliverable_url(case, url)
                && is_target_of(message.target.as_deref(), method, &UrlParts::split(url))
        }
        _ => false,
    };
    has_start_line && lines(message).all(is_deliverable_line)
}

fn lines(message: &Message) -> impl Iterator<Item = &(String, String)> {
    message.headers.iter().chain(&message.trailers)
}

fn is_deliverable_line((name, value): &(String, String)) -> bool {
    (is_token(name) || name == ":authority") && is_deliverable_value(value)
}

fn is_deliverable_url(case: &Case, url: &str) -> bool {
    let url = UrlParts::split(url);
    let is_visible = |part| url[part].bytes().all(|byte| byte.is_ascii_graphic());
    [Part::Path, Part::Query, Part::Fragment].into_iter().all(is_visible)
        && canonicalize(&origin(&url), case.profile, case.role, &mut String::new()).is_ok()
}

/// Whether a request line with this method and target gives the URL (RFC 9112 3.2 and 3.3).
pub(super) fn is_target_of(target: Option<&str>, method: &str, url: &UrlParts) -> bool {
    let path_and_query = [&*url[Part::Path], &url[Part::Query]].concat();
    match (method, target) {
        ("CONNECT", None) => ["", "/"].contains(&&*path_and_query),
        ("CONNECT", Some(target)) => {
            target.rsplit_once(':').is_some_and(|(host, _)| host == url[Part::Host])
        }
        (_, None) => true,
        (_, Some("*")) => method == "OPTIONS",
        (_, Some(target)) if target.starts_with('/') => target == path_and_query,
        (_, Some(target)) => target == url.join(),
    }
}

/// RFC 9110 5.5: a parser strips the whitespace around a value, and passes on no CR, LF or NUL.
pub(super) fn is_deliverable_value(value: &str) -> bool {
    !value.contains(['\r', '\n', '\0']) && value.trim_matches([' ', '\t']) == value
}

/// RFC 9110 5.6.2.
pub(super) fn is_token(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    !text.is_empty() && text.chars().all(is_allowed)
}

/// Whether RFC 3986 allows this part of a URL. The core checks the scheme, host and port itself.
pub(super) fn is_valid(url: &UrlParts, part: Part) -> bool {
    static CHARACTERS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("^(?:[A-Za-z0-9._~!$&'()*+,;=:@/?-]|%[0-9A-Fa-f]{2})*$")
            .expect("a valid pattern")
    });
    let text = &url[part];
    match part {
        Part::Userinfo => CHARACTERS.is_match(text) && text.matches('@').count() <= 1,
        Part::Path | Part::Query => CHARACTERS.is_match(text),
        Part::Fragment => CHARACTERS.is_match(text.get(1..).unwrap_or_default()),
        _ => true,
    }
}

/// The URL up to its path.
pub(super) fn origin(url: &UrlParts) -> String {
    Part::URL.into_iter().take_while(|&part| part != Part::Path).map(|part| &*url[part]).collect()
}

pub(super) fn has_leading_zero(port: &str) -> bool {
    port.starts_with(":0") && port != ":0"
}
