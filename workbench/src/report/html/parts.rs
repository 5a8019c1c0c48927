//! The parts of a message that a finding is about.

use crate::case::sketch::{Part, Sketch};
use crate::store::Finding;

/// Each part, with the words for it in the names of rules and causes, and in titles.
const PARTS: [(&str, &[&str]); 14] = [
    ("method", &["method"]),
    ("scheme", &["scheme"]),
    ("userinfo", &["userinfo"]),
    ("host", &["host", "authority"]),
    ("port", &["port"]),
    ("path", &["path"]),
    ("query", &["query"]),
    ("fragment", &["fragment"]),
    ("fields", &["field", "fields"]),
    ("body", &["body", "digest"]),
    ("components", &["component", "components", "derived", "covers", "covered"]),
    ("parameters", &["params", "parameter", "parameters", "nonce", "tag", "keyid", "alg"]),
    ("times", &["created", "expires", "expired", "time", "future"]),
    ("signature", &["token", "envelope", "label", "pair", "base64", "algorithm", "pss", "der"]),
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    PARTS.iter().map(|(name, _)| *name)
}

/// `title` is its behaviour's. What shrinking left odd in the URL is part of the cause too.
pub(super) fn of(finding: &Finding, title: &str) -> Vec<&'static str> {
    let url = Sketch::of(&finding.case).url;
    let is_odd = |part: &Part| url.as_ref().is_some_and(|url| url[*part] != part.plain());
    let odd = Part::URL.into_iter().filter(is_odd).map(Part::name);
    let text = format!("{} {} {title}", finding.title(), finding.rule.map_or("", |it| it.name()))
        .to_lowercase();
    let words =
        Vec::from_iter(text.split(|c: char| !c.is_alphanumeric()).chain(odd.map(|it| it as &str)));
    let is_named = |(_, names): &&(_, &[&str])| names.iter().any(|name| words.contains(name));
    PARTS.iter().filter(is_named).map(|(name, _)| *name).collect()
}
