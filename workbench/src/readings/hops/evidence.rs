//! The changes that a request which we hold may have been through, by what it shows.

use std::collections::HashSet;

use super::suspects::Suspects;
use crate::case::base::BaseLine;
use crate::case::escapes::hex_byte;
use crate::case::sketch::{Draft, Part, Sketch, UrlParts, split_unquoted};
use crate::readings::applied::Applied;
use crate::readings::catalogue::hops::*;
use crate::readings::view::View;

/// Of one kind of value: hosts, prefixes, fields.
const MOST: usize = 4;
/// What clients escape in a URL that they are given.
const CLIENTS_ESCAPE: &str = "[]|{}\"'^`<>";

const HOST_FIELDS: &[&str] =
    &["x-forwarded-host", "x-original-host", "x-host", "x-envoy-original-host"];
const SCHEME_FIELDS: &[&str] = &["x-forwarded-proto", "x-forwarded-scheme", "x-scheme"];
const PREFIX_FIELDS: &[&str] = &["x-forwarded-prefix", "x-script-name", "x-ingress-path"];
const METHOD_FIELDS: &[&str] = &["x-forwarded-method", "x-original-method"];
const TARGET_FIELDS: &[&str] = &[
    "x-forwarded-uri",
    "x-original-uri",
    "x-original-url",
    "x-rewrite-url",
    "x-forwarded-path",
    "x-replaced-path",
    "x-envoy-original-path",
];
const USUAL_PORTS: &[&str] =
    &["8443", "8080", "8000", "3000", "5000", "4443", "9443", "9000", "8888", "8081", "4000"];
const USUAL_PREFIXES: &[&str] =
    &["/api", "/v1", "/v2", "/api/v1", "/prod", "/dev", "/mcp", "/adcp", "/webhooks"];

/// What is known beside the message.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hints<'a> {
    pub public_url: Option<&'a str>,
    pub their_base: Option<&'a str>,
    pub body: Option<&'a [u8]>,
}

pub(crate) fn suspects(case: &Sketch, hints: Hints<'_>) -> Suspects {
    let mut suspects = Suspects::default();
    let Some(draft) = &case.draft else { return suspects };
    if let Some(url) = &case.url {
        suspects.of_proxies(url, draft, hints);
        suspects.of_spelling(url);
        suspects.of_redirects(url);
        suspects.of_parameters(url);
    }
    suspects.of_fields(draft, hints);
    suspects.of_values(draft, hints.body);
    suspects
}

impl Suspects {
    fn of_proxies(&mut self, url: &UrlParts, draft: &Draft, hints: Hints<'_>) {
        let forwarded = |key: &str| {
            let elements = members(draft, &["forwarded"]);
            let pairs = elements.iter().flat_map(|element| split_unquoted(element, ';'));
            let pairs = pairs.filter_map(|pair| pair.trim().split_once('='));
            let values = pairs.filter(|(name, _)| name.eq_ignore_ascii_case(key));
            Vec::from_iter(values.map(|(_, value)| value.trim_matches('"').to_owned()).take(MOST))
        };
        let hosts = [forwarded("host"), members(draft, HOST_FIELDS)].concat();
        let schemes = [forwarded("proto"), members(draft, SCHEME_FIELDS)].concat();
        let ports = members(draft, &["x-forwarded-port"]);
        let prefixes = Vec::from_iter(
            members(draft, PREFIX_FIELDS)
                .iter()
                .map(|prefix| prefix.trim_end_matches('/').to_owned()),
        );
        let with_port = |host: &String| {
            let port = ports
                .first()
                .filter(|_| UrlParts::split(&format!("s://{host}"))[Part::Port].is_empty());
            port.map(|port| format!("{host}:{port}"))
        };
        let hosts = [hosts.clone(), hosts.iter().filter_map(with_port).collect()].concat();
        let first =
            |values: &[String], usual: &str| values.first().map_or(usual, |value| value).to_owned();
        for host in &hosts {
            let root =
                format!("{}://{host}{}", first(&schemes, &url[Part::Scheme]), first(&prefixes, ""));
            self.of_root(url, &UrlParts::split(&root), &FORWARDED_HOST);
        }
        if let Some(root) = hints.public_url {
            self.of_root(url, &UrlParts::split(root.trim_end_matches('/')), &HOST);
        }
        self.add(&PREFIX_STRIPPED, prefixes, usize::MAX);
        self.add(&PORT, ports, usize::MAX);
        self.add(&SCHEME, [""], 1);
        self.add(&METHOD, members(draft, METHOD_FIELDS), usize::MAX);
        let targets = lines(draft, TARGET_FIELDS).map(|target| {
            let whole = UrlParts::split(target);
            if target.starts_with('/') {
                target.into()
            } else {
                [&*whole[Part::Path], &whole[Part::Query]].concat()
            }
        });
        self.add(&TARGET, targets.take(MOST), usize::MAX);

        for line in BaseLine::all(hints.their_base.unwrap_or_default()) {
            let Some(theirs) = View::named(line.name()).map(|view| view.split(line.value)) else {
                continue;
            };
            let is_other_host = !theirs[Part::Host].is_empty()
                && !theirs[Part::Host].eq_ignore_ascii_case(&url[Part::Host]);
            self.add(&HOST, is_other_host.then(|| theirs.host_and_port()), 0);
            self.add(&PORT, theirs[Part::Port].strip_prefix(':'), 0);
            self.add(&PREFIX_STRIPPED, theirs[Part::Path].strip_suffix(&url[Part::Path]), 0);
        }
        let (host, port, path) = (&url[Part::Host], &url[Part::Port], &url[Part::Path]);
        let twin = match &**host {
            "localhost" => Some("127.0.0.1"),
            "127.0.0.1" => Some("localhost"),
            _ => None,
        };
        self.add(&HOST, twin.map(|twin| [twin, port].concat()), 0);
        self.add(&PORT, USUAL_PORTS.iter().copied(), 0);
        self.add(&PREFIX_STRIPPED, USUAL_PREFIXES.iter().copied(), 0);
        self.add(
            &PREFIX_ADDED,
            path.match_indices('/').skip(1).take(3).map(|(end, _)| &path[..end]),
            1,
        );
        self.add(&METHOD, (draft.method.as_deref() == Some("GET")).then_some("POST"), 0);
    }

    /// Each difference from what senders call the server's root, and all of them together.
    fn of_root(&mut self, url: &UrlParts, root: &UrlParts, new_host: &'static Hop) {
        let differs = |part| !url[part].eq_ignore_ascii_case(&root[part]);
        let parts = [
            differs(Part::Scheme).then(|| undo(&SCHEME, "")),
            match root[Part::Port].strip_prefix(':') {
                Some(port) if !differs(Part::Host) && differs(Part::Port) => {
                    Some(undo(&PORT, port))
                }
                _ => (differs(Part::Host) || differs(Part::Port))
                    .then(|| undo(new_host, &root.host_and_port())),
            },
            (!root[Part::Path].is_empty()).then(|| undo(&PREFIX_STRIPPED, &root[Part::Path])),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        parts.iter().for_each(|part| self.add(part.name(), [&*part.value], 1));
        if parts.len() > 1 {
            self.add(&ROOT, [root.join()], 1);
            self.wholes.push((undo(&ROOT, &root.join()), parts));
        }
    }

    fn of_spelling(&mut self, url: &UrlParts) {
        let (path, query) = (&url[Part::Path], &url[Part::Query]);
        self.add(&ESCAPES, masks(path, DECODED), 4);
        self.add(&QUERY_ESCAPES, masks(query, DECODED_IN_QUERY), 1);
        self.add(&NEEDLESS_ESCAPES, masks(path, "-._").into_iter().take(8), 0);
        self.add(&SEMICOLON, query.contains(';').then_some(FORWARD), 1);
        self.add(&SEMICOLON, masks(query, "&"), 3);
        self.add(&BARE_QUERY, [""], 1);
        // Slashes are seldom all changed, and the first is never an escape.
        let mut slashes = masks(path, "/");
        slashes.sort_by_key(|mask| mask.matches('1').count());
        let singles = path.matches('/').count().min(6);
        self.add(
            &ESCAPED_SLASH,
            slashes.iter().filter(|mask| mask.starts_with('0')).cloned(),
            singles.saturating_sub(1),
        );
        self.add(&SLASH_RUN, slashes.iter().take(singles), 0);
        self.add(&DOT_SEGMENTS, slashes.iter().take(singles), 0);
        self.add(&SLASHES, slashes, singles);

        let both = [&**path, query].concat();
        let escaped =
            both.split('%').skip(1).filter_map(|piece| hex_byte(piece.get(..2))).map(char::from);
        let mut seen = HashSet::new();
        let kinds: String = escaped
            .filter(|&c| c.is_ascii_punctuation() && !"%#?".contains(c) && seen.insert(c))
            .collect();
        let usual = kinds.replace(|c| !CLIENTS_ESCAPE.contains(c), "");
        let chosen = |mask: String| {
            kinds
                .chars()
                .zip(mask.chars())
                .filter(|pair| pair.1 == '1')
                .map(|pair| pair.0)
                .collect()
        };
        let brackets =
            ["[]", "{}"].map(|pair| [pair.into(), usual.replace(|c| pair.contains(c), "")]);
        let sets = [usual.clone()]
            .into_iter()
            .chain(brackets.into_iter().flatten())
            .chain(masks(&kinds, &kinds).into_iter().map(chosen));
        let sets: Vec<String> =
            sets.filter(|set| !set.is_empty() && kinds.contains(|c| set.contains(c))).collect();
        self.add(&URL_ENCODED, sets.clone(), 2);
        if path.contains('%') && query.contains('%') {
            self.add(&PATH_ENCODED, sets.iter().take(8).cloned(), 0);
            self.add(&QUERY_ENCODED, sets.iter().take(8).cloned(), 0);
        }
    }

    fn of_fields(&mut self, draft: &Draft, hints: Hints<'_>) {
        self.add(&TYPE_EXTENDED, [""], 1);
        let charsets = ["; charset=utf-8", ";charset=utf-8", "; charset=UTF-8", ";charset=UTF-8"];
        self.add(&TYPE_RESPELLED, charsets, 1);
        let covered = draft.list.components.iter().filter(|component| component.is_field());
        for name in covered.map(|component| component.name()).take(8 * MOST) {
            let values: Vec<_> = lines(draft, &[name]).collect();
            let with = |more: &str| format!("{name}:{more}");
            if values.len() > 1
                || values.iter().any(|value| value.contains(','))
                || name == "cookie"
            {
                self.joining
                    .extend([", ", ","].map(|separator| undo(&FIELD_REJOINED, &with(separator))));
                self.add(&FIELD_REJOINED, [with("; ")], 0);
                self.add(&FIELD_APPENDED, [with("")], 0);
                self.add(&FIELD_REORDERED, (values.len() > 1).then(|| with("")), 0);
            }
            if values.is_empty() {
                let twins = [name.replace('_', "-"), name.replace('-', "_")];
                let length = (name == "content-length")
                    .then(|| hints.body.map_or(0, <[u8]>::len).to_string());
                let found =
                    lines(draft, &[&twins[0], &twins[1]]).map(String::from).chain(length).next();
                self.add(&FIELD_DROPPED, found.as_deref().map(with), 1);
            }
        }
    }
}

fn undo(hop: &'static Hop, value: &str) -> Applied {
    Applied::of(hop.into(), value)
}

/// The header lines of some fields.
fn lines<'a>(draft: &'a Draft, names: &[&str]) -> std::vec::IntoIter<&'a str> {
    let is_named = |given: &str| names.iter().any(|name| given.eq_ignore_ascii_case(name));
    let lines = draft.lines.iter().filter(|line| !line.place.is_trailer && is_named(&line.name));
    Vec::from_iter(lines.map(|line| &*line.value)).into_iter()
}

/// The first members of list fields: each proxy adds its own.
fn members(draft: &Draft, names: &[&str]) -> Vec<String> {
    let members = lines(draft, names).flat_map(|line| split_unquoted(line, ','));
    members.map(|member| member.trim().to_owned()).take(MOST).collect()
}

/// Choices among the occurrences of `symbols` in `text`: all, all of one symbol, each alone, and
/// then any set if there are few, or else each run up to the end.
fn masks(text: &str, symbols: &str) -> Vec<String> {
    let found: Vec<_> = text.chars().filter(|&c| symbols.contains(c)).take(24).collect();
    let count = found.len();
    let mask = |is_chosen: &dyn Fn(usize) -> bool| {
        (0..count).map(|at| if is_chosen(at) { '1' } else { '0' }).collect::<String>()
    };
    let mut masks = vec![mask(&|_| true)];
    masks.extend(found.iter().map(|&symbol| mask(&|at| found[at] == symbol)));
    masks.extend((0..count.min(12)).map(|only| mask(&|at| at == only)));
    if count <= 5 {
        masks.extend((1..1u8 << count).map(|set| mask(&|at| set >> at & 1 == 1)));
    } else {
        masks.extend((1..count.min(12)).map(|first| mask(&|at| at >= first)));
        masks.extend(found.iter().map(|&symbol| mask(&|at| found[at] != symbol)));
    }
    let mut seen = HashSet::new();
    masks.retain(|mask| mask.contains('1') && seen.insert(mask.clone()));
    masks
}
