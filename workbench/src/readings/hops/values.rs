//! Suspicions that a message's own values raise: an order, a length, a time, a tag without its quotes.

use super::suspects::Suspects;
use crate::case::sketch::{Draft, Part, UrlParts};
use crate::readings::catalogue::hops::{
    ETAG, PARAMETER_ADDED, QUERY_SORTED, QUOTES, SLASH_ADDED, SLASH_REMOVED, TYPE_DEFAULTED, WWW,
};
use crate::readings::catalogue::signer::*;

/// Past this many parameters, neither their order nor an added one is guessed.
const MOST_PARAMETERS: usize = 12;
/// Up to this many parameters, every order is tried.
const MOST_PERMUTED: usize = 4;
/// What curl, `fetch` and others send for a body of no stated type.
const DEFAULT_TYPES: [&str; 3] =
    ["application/x-www-form-urlencoded", "text/plain", "application/octet-stream"];
const MEANT_TYPES: [&str; 5] = [
    "application/json",
    "",
    "application/json; charset=utf-8",
    "application/activity+json",
    "application/xml",
];
/// Fields whose values are strings in quotes.
const QUOTED_FIELDS: [&str; 6] =
    ["signature-agent", "ucp-agent", "idempotency-key", "etag", "if-match", "if-none-match"];
/// From what was sent to what was signed. The base is mostly built first.
const SECONDS_APART: [i64; 5] = [-1, -2, 1, -3, 2];

impl Suspects {
    pub(super) fn of_redirects(&mut self, url: &UrlParts) {
        let host = &url[Part::Host];
        let twin = host.strip_prefix("www.").map_or(format!("www.{host}"), String::from);
        self.add(&WWW, [twin + &url[Part::Port]], 0);
        self.add(
            if url[Part::Path].ends_with('/') { &SLASH_ADDED } else { &SLASH_REMOVED },
            [""],
            0,
        );
    }

    pub(super) fn of_parameters(&mut self, url: &UrlParts) {
        let Some(query) = url[Part::Query].strip_prefix('?') else { return };
        let pairs = Vec::from_iter(query.split('&').take(MOST_PARAMETERS + 1));
        if pairs.len() > MOST_PARAMETERS {
            return;
        }
        let all = Vec::from_iter(0..pairs.len());
        let written = |positions: Vec<usize>| {
            Vec::from_iter(positions.iter().map(usize::to_string)).join(",")
        };
        let without = |gone: usize| [&all[..gone], &all[gone + 1..]].concat();
        let starts = all.iter().rev().map(|&end| all[..end].to_vec());
        self.add(
            &PARAMETER_ADDED,
            starts.chain(all.iter().map(|&gone| without(gone))).map(written),
            0,
        );
        if pairs.is_sorted() || pairs.is_sorted_by_key(|pair| pair.split('=').next()) {
            self.add(&QUERY_SORTED, other_orders(&all).into_iter().map(written), 0);
        }
    }

    pub(super) fn of_values(&mut self, draft: &Draft, body: Option<&[u8]>) {
        for component in draft.list.components.iter().take(32) {
            let name = component.name();
            let line = draft.lines.iter().find(|line| line.is_read_by(component));
            if let Some(line) = line.filter(|line| !line.mirrors_url()) {
                self.of_value(name, line.value.trim(), body);
            } else if parameter(&draft.list, name.trim_start_matches('@')).is_some() {
                self.add(PARAMETER_AS_COMPONENT, ["", QUOTED], 2);
            } else if draft.status.is_some() && name != "@status" && !component.has("req") {
                self.add(REQ_LEFT_OUT, [""], 1);
            }
        }
        for keys in ["created", "created,expires"] {
            if keys.split(',').all(|key| parameter(&draft.list, key).is_some()) {
                self.add(
                    CREATED_READ_TWICE,
                    SECONDS_APART.map(|seconds| format!("{seconds}:{keys}")),
                    0,
                );
            }
        }
    }

    fn of_value(&mut self, name: &str, value: &str, body: Option<&[u8]>) {
        let with = |value: &str| format!("{name}:{value}");
        let text = body.and_then(|body| str::from_utf8(body).ok()).filter(|text| !text.is_ascii());
        match name {
            "content-type" if DEFAULT_TYPES.iter().any(|usual| value.starts_with(usual)) => {
                self.add(&TYPE_DEFAULTED, MEANT_TYPES.map(with), 1);
            }
            "content-length" if let Some(text) = text => {
                // JavaScript and Java count UTF-16 units.
                let counts = [text.chars().count(), text.encode_utf16().count()];
                self.add(LENGTH_IN_CHARACTERS, counts.map(|count| with(&count.to_string())), 1);
            }
            "date" => {
                let others = SECONDS_APART.iter().filter_map(|&seconds| later_by(value, seconds));
                self.add(DATE_READ_TWICE, others.map(|date| with(&date)), 0);
            }
            "etag" | "if-match" | "if-none-match" if value.contains('"') => {
                let strong =
                    value.replace("W/", "").replace("-gzip\"", "\"").replace("-br\"", "\"");
                self.add(&ETAG, [with(&strong)], 1);
            }
            _ if value.contains('"')
                || name.starts_with("content-")
                || name.ends_with("digest") => {}
            _ => {
                let is_likely = QUOTED_FIELDS.contains(&name) || value.contains("://");
                self.add(
                    &QUOTES,
                    with_quotes(value).iter().map(|value| with(value)),
                    usize::from(is_likely),
                );
            }
        }
    }
}

/// Every other order of a few, and of more the reverse, and each one moved to either end.
fn other_orders(all: &[usize]) -> Vec<Vec<usize>> {
    let mut orders = vec![all.iter().rev().copied().collect()];
    for (position, &one) in all.iter().enumerate() {
        let rest = [&all[..position], &all[position + 1..]].concat();
        let permuted = if all.len() <= MOST_PERMUTED { other_orders(&rest) } else { Vec::new() };
        orders.extend(permuted.iter().chain([&rest]).map(|rest| [&[one], &rest[..]].concat()));
        orders.push([&rest[..], &[one]].concat());
    }
    orders.retain(|order| order != all);
    orders
}

/// The value as one string, as a list of them, and as a dictionary of them.
fn with_quotes(value: &str) -> Vec<String> {
    let is_key = |key: &str| {
        key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" -_.*".contains(&byte))
    };
    let member = |member: &str| {
        let start = match member.split_once('=') {
            Some((key, _)) if is_key(key) => key.len() + 1,
            _ => member.len() - member.trim_start().trim_start_matches("W/").len(),
        };
        let end = member[start..].find(';').map_or(member.len(), |end| start + end);
        format!("{}\"{}\"{}", &member[..start], &member[start..end], &member[end..])
    };
    vec![Vec::from_iter(value.split(',').map(member)).join(","), format!("\"{value}\"")]
}

/// An HTTP date some seconds later on the same day.
fn later_by(date: &str, seconds: i64) -> Option<String> {
    let clock = date.split(' ').nth(4)?;
    let time = clock.split(':').try_fold(0, |time: i64, part| {
        time.checked_mul(60)?.checked_add(part.parse::<u8>().ok()?.into())
    })?;
    let time = Some(time.checked_add(seconds)?).filter(|time| (0..86_400).contains(time))?;
    Some(date.replace(clock, &format!("{:02}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60)))
}
