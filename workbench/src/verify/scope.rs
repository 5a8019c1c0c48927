//! What a verdict is about: the parts of the message that are signed, and the time.

use std::time::SystemTime;

use crate::case::Message;
use crate::case::sketch::{Component, Part, UrlParts};
use crate::signing::{BodyCover, Signature};

/// The time that a message is judged at, in Unix seconds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    pub time: i64,
    /// Where it comes from, in words.
    pub source: &'static str,
    /// Whether `expires` lies between it and today.
    pub has_expired_since: bool,
}

impl Moment {
    /// The first of `times` that is known.
    pub fn first(times: [(Option<i64>, &'static str); 4], expires: Option<i64>) -> Option<Self> {
        let today = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed();
        let last = (expires, "its own `expires`");
        let (time, source) =
            times.into_iter().chain([last]).find_map(|(time, source)| Some((time?, source)))?;
        let has_expired_since = expires.is_some_and(|expires| (time..today).contains(&expires));
        Some(Self { time, source, has_expired_since })
    }
}

/// The parts of `message` that the signature covers: `method`, `url`, a field's name, `body`.
pub(super) fn protected(signature: &Signature, message: &Message, body: &BodyCover) -> Vec<String> {
    let covers = |names: &[&str]| signature.covers(names);
    let url = UrlParts::split(message.url.as_deref().unwrap_or_default());
    let has_url = covers(&["@target-uri"]);
    let has_query = !has_url && !url[Part::Query].is_empty();
    let is_query_whole = covers(&["@query", "@request-target"]);
    let parts = [
        ("status", covers(&["@status"])),
        ("method", covers(&["@method"])),
        ("url", has_url),
        ("scheme", !has_url && covers(&["@scheme"])),
        ("host", !has_url && covers(&["@authority", "host"])),
        ("path", !has_url && covers(&["@path", "@request-target"])),
        ("query", has_query && is_query_whole),
        ("part of the query", has_query && !is_query_whole && covers(&["@query-param"])),
        ("body", *body != BodyCover::None),
        ("link to the request", signature.components.iter().any(|one| one.has("req"))),
    ];
    let mut all =
        Vec::from_iter(parts.iter().filter(|(_, is)| *is).map(|&(name, _)| name.to_owned()));
    let is_own_field = |one: &&Component| one.is_field() && !one.has("req") && one.name() != "host";
    for field in signature.components.iter().filter(is_own_field).take(256) {
        let name = format!("{FIELD}{}", field.name());
        if !all.contains(&name) {
            all.push(name);
        }
    }
    all
}

/// It stands before a field's name.
pub(super) const FIELD: &str = "field ";
