//! The changes that a request which we send may meet on its way to the verifier.

use crate::case::sketch::{Part, UrlParts};
use crate::readings::applied::Applied;
use crate::readings::catalogue::hops::*;

/// What nginx and Apache escape when they write a decoded path again, beside controls and non-ASCII.
const NGINX_ESCAPES: &str = " \"#%<>?\\^`{|}";
const APACHE_ESCAPES: &str = " \"#%<>?[\\]^`{|}";

/// Those worth a try with no evidence, for an endpoint whose path is `prefix`.
pub(crate) fn usual(prefix: &str) -> Vec<Applied> {
    let plain = [
        &PORT,
        &SCHEME,
        &HOST_CASE,
        &SLASHES,
        &DOT_SEGMENTS,
        &BARE_QUERY,
        &FIELD_DROPPED,
        &FIELD_JOINED,
    ];
    let paths = [(&ESCAPES, NGINX_ESCAPES), (&PATH_RESPELLED, APACHE_ESCAPES)];
    let stripped = starts_of(prefix).map(|start| (&PREFIX_STRIPPED, start));
    let all = plain.map(|hop| (hop, "")).into_iter().chain(stripped).chain(paths);
    all.map(|(hop, value)| make(hop, value)).collect()
}

/// The changes of scheme, host and prefix that lead from one URL to the other.
pub(crate) fn between(sent: &UrlParts, arrived: &UrlParts, prefix: &str) -> Vec<Applied> {
    let differs = |part| !sent[part].eq_ignore_ascii_case(&arrived[part]);
    let mut changes = Vec::from_iter(differs(Part::Scheme).then(|| make(&SCHEME, "")));
    if differs(Part::Host) || (differs(Part::Port) && !arrived[Part::Port].is_empty()) {
        changes.push(make(&HOST, &arrived.host_and_port()));
    } else if differs(Part::Port) {
        changes.push(make(&PORT, ""));
    }
    for stripped in [""].into_iter().chain(starts_of(prefix)) {
        let rest = without_prefix(&sent[Part::Path], stripped);
        if let Some(added) = arrived[Part::Path].strip_suffix(&rest) {
            let both = [(&PREFIX_STRIPPED, stripped), (&PREFIX_ADDED, added)];
            let made = both.into_iter().filter(|(_, value)| !value.is_empty());
            changes.extend(made.map(|(hop, value)| make(hop, value)));
            break;
        }
    }
    changes
}

fn make(hop: &Hop, value: &str) -> Applied {
    Applied::of(hop.made_name(), value)
}

/// `/a` and `/a/b`, of `/a/b`.
fn starts_of(prefix: &str) -> impl Iterator<Item = &str> {
    let ends = prefix.match_indices('/').map(|(end, _)| end).chain([prefix.len()]);
    ends.filter(|&end| end > 0).map(|end| &prefix[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_changes_between_two_urls_are_named() {
        for (arrived, expected) in [
            ("http://a.example:81/api/v1/x", ""),
            ("https://a.example/api/v1/x", "hop-changes-scheme hop-drops-port"),
            ("http://a.example:82/v1/x", "hop-replaces-host=a.example:82 hop-strips-prefix=/api"),
            ("http://a.example:81/in/x", "hop-strips-prefix=/api/v1 hop-adds-prefix=/in"),
        ] {
            let [sent, arrived] = ["http://a.example:81/api/v1/x", arrived].map(UrlParts::split);
            let changes = between(&sent, &arrived, "/api/v1");
            assert_eq!(Vec::from_iter(changes.iter().map(Applied::to_string)).join(" "), expected);
        }
    }
}
