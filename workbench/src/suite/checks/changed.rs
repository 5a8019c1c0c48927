//! Requests that were changed after they were signed.

use super::demands::{Basis, DIGEST, Demands};
use super::edits::{alter_param, has_param, remove_param, set_time, shift};
use super::variant::Check::{ChangedBody, ChangedComponent, ChangedParameter};
use super::variant::{Act, Variant};
use crate::case::evaluate;
use crate::case::sketch::Edit::{Param, Put, Set};
use crate::case::sketch::{Component, Draft, Line, Part, Sketch, Spot, key_of};
use crate::profile::Demand;
use crate::signing::Step;

/// A name, what the request then has, the places that cover it, and the change.
type UrlChange = (&'static str, &'static str, &'static [&'static str], fn(&mut Sketch));

const METHOD: &[&str] = &["method", "req"];
const SCHEME: &[&str] = &["scheme", "target-uri"];
const HOST: &[&str] = &["authority", "target-uri"];
const PATH: &[&str] = &["path", "target-uri", "request-target"];
const QUERY: &[&str] = &["query", "target-uri", "request-target"];

#[rustfmt::skip]
const AFTER_SIGNING: [UrlChange; 13] = [
    ("method-changed", "another method", METHOD, change_method),
    ("scheme-changed", "another scheme", SCHEME, change_scheme),
    ("host-changed", "another host", HOST, |it| it.apply(Set(Part::Host, "b.example"))),
    ("port-changed", "another port", HOST, |it| it.apply(Set(Part::Port, ":8444"))),
    ("path-changed", "another path", PATH, change_path),
    ("path-case-changed", "a path in another case", PATH, |it| edit_last_segment(it, str::to_ascii_uppercase)),
    ("path-extended", "a longer path", PATH, |it| edit(it, Part::Path, |old| format!("{}/more", old.trim_end_matches('/')))),
    ("path-parameter-added", "a path with ;x added", PATH, |it| edit(it, Part::Path, |old| format!("{old};x"))),
    ("query-changed", "another query", &["query", "target-uri", "request-target", "query-param"], |it| edit_query(it, |old| format!("{old}0"))),
    ("query-extended", "a query with a parameter added", QUERY, |it| edit_query(it, |old| format!("{old}&n=9"))),
    ("query-added", "a query where none was signed", QUERY, |it| edit(it, Part::Query, |old| if old.is_empty() { "?n=9" } else { old }.into())),
    ("query-removed", "the query removed", QUERY, |it| it.apply(Set(Part::Query, ""))),
    ("status-changed", "another status", &["status"], |it| it.draft.iter_mut().for_each(|draft| draft.status = Some(404))),
];

/// A server answers the requests above with 404 or 405, or never gets them. These reach its route.
#[rustfmt::skip]
const SIGNED_OTHERWISE: [UrlChange; 4] = [
    ("method-signed-otherwise", "a signature that was made for another method", METHOD, change_method),
    ("scheme-signed-otherwise", "a signature that was made for another scheme", SCHEME, change_scheme),
    ("host-signed-otherwise", "a signature that was made for another host", HOST, |it| it.apply(Set(Part::Host, "b.example"))),
    ("path-signed-otherwise", "a signature that was made for another path", PATH, change_path),
];

pub(super) fn variants(start: &Sketch, draft: &Draft, demands: &Demands) -> Vec<Variant> {
    let mut all = Vec::new();
    for (position, component) in draft.list.components.iter().enumerate() {
        let place = place_of(component);
        all.extend(of_derived(start, component, &place));
        all.extend(of_field(component, &place));
        let what = format!("a signature that lists {} but was made without it", component.name());
        let left_out = ChangedComponent.variant(
            format!("line-left-out-in-{place}"),
            what,
            Act::LineLeftOut(position),
        );
        all.push(left_out.in_group("line-left-out"));
    }
    all.extend(of_parameters(draft));
    let mut all = Vec::from_iter(all.into_iter().map(Variant::forgery));
    if demands.has_body(start)
        && draft.list.components.contains(&Component::of("\"content-digest\""))
    {
        all.extend(of_body(start, demands));
    }
    all
}

/// The end of a variant's name: the component's flag, or else its name.
fn place_of(component: &Component) -> String {
    match (component.name(), component.params.first().map(|param| key_of(param))) {
        ("@query-param", _) => "query-param",
        (_, Some(flag)) => flag,
        ("x-text", None) => "other-fields",
        (name, None) => name.trim_start_matches('@'),
    }
    .into()
}

fn of_derived(start: &Sketch, component: &Component, place: &str) -> Vec<Variant> {
    let base = |sketch: &Sketch| evaluate(&sketch.to_case()).ok();
    let applies = |(_, _, places, change): &&UrlChange| {
        !component.is_field() && places.contains(&place) && {
            let mut changed = start.clone();
            change(&mut changed);
            base(&changed) != base(start)
        }
    };
    let variant = |&(name, what, ..): &UrlChange, act| {
        let what = format!("{what}, though {} is covered", component.name());
        let group = name.split('-').next().unwrap_or(name);
        ChangedComponent.variant(format!("{name}-in-{place}"), what, act).in_group(group)
    };
    let after = AFTER_SIGNING.iter().filter(applies).map(|row| variant(row, Act::after(row.3)));
    let signed_as = |row: &UrlChange| variant(row, Act::SignedAs(Box::new(row.3)));
    after.chain(SIGNED_OTHERWISE.iter().filter(applies).map(signed_as)).collect()
}

fn of_field(component: &Component, place: &str) -> Vec<Variant> {
    type Row = (&'static str, &'static str, fn(&mut Vec<Line>, usize));
    let another: fn(&mut Vec<Line>, usize) = |lines, at| {
        let value = &mut lines[at].value;
        value.insert(value.trim_end_matches('"').len(), '0');
    };
    let removed: Row =
        ("field-removed", "a request that has lost", |lines, at| _ = lines.remove(at));
    let rows: Vec<Row> = match component.name() {
        // HTTP makes these two itself.
        name if !component.is_field() || ["host", "content-length"].contains(&name) => Vec::new(),
        DIGEST => vec![
            ("digest-changed", "another value in", |lines, at| lines[at].value += ", a=:QUJD:"),
            removed,
        ],
        _ if component.has("sf") || component.has("key") => {
            vec![("member-changed", "another value in a member of", another), removed]
        }
        _ => vec![
            ("field-changed", "another value in", another),
            ("field-line-added", "a second line of", |lines, at| {
                lines.push(Line { value: "b".into(), ..lines[at].clone() });
            }),
            removed,
        ],
    };
    let variant = |(name, what, change): Row| {
        let what = format!("{what} the covered field {}", component.strict().replace('"', ""));
        let component = component.clone();
        let act = Act::after(move |sketch| {
            for lines in sketch.draft.iter_mut().map(|draft| &mut draft.lines) {
                if let Some(at) = lines.iter().position(|line| line.is_read_by(&component)) {
                    change(lines, at);
                }
            }
        });
        ChangedComponent.variant(format!("{name}-in-{place}"), what, act).in_group("field")
    };
    rows.into_iter().map(variant).collect()
}

fn of_parameters(draft: &Draft) -> Vec<Variant> {
    let row = |name: &str, what: &str, act| ChangedParameter.variant(name, what, act);
    let added = "a parameter that was added after signing";
    let mut all = vec![row("parameter-added", added, Act::after(|it| it.apply(Param("x=1"))))];
    if !has_param(draft, "expires") {
        let add = |sketch: &mut Sketch| {
            sketch.apply(Param("expires=0"));
            set_time(sketch, "expires", 60);
        };
        all.push(row("expires-added", "an expires that was added after signing", Act::after(add)));
    }
    for key in draft.list.params.iter().map(|param| key_of(param)) {
        let [changed, removed] = [key.to_owned(), key.to_owned()];
        let change = Act::after(move |it| match &*changed {
            "expires" => shift(it, "expires", 1),
            key => alter_param(it, key),
        });
        all.push(row(&format!("{key}-changed"), &format!("another {key} than was signed"), change));
        let (what, act) = (
            format!("a signature whose {key} was removed"),
            Act::after(move |it| remove_param(it, &removed)),
        );
        all.push(row(&format!("{key}-removed"), &what, act));
    }
    all
}

#[rustfmt::skip]
fn of_body(start: &Sketch, demands: &Demands) -> Vec<Variant> {
    let digest = |value, member| Act::Digest { value, member };
    let rows = [
        ("body-changed", "a changed body under a covered Content-Digest", Act::Body(change_body)),
        ("body-extended", "a body with a space added under a covered Content-Digest", Act::Body(|body| format!("{body} "))),
        ("body-cut", "half a body under a covered Content-Digest", Act::Body(|body| body[..body.floor_char_boundary(body.len() / 2)].into())),
        ("body-removed", "a removed body under a covered Content-Digest", Act::Body(|_| String::new())),
        ("body-added", "a body under the covered Content-Digest of none", digest("sha-256=:EMPTY256:", None)),
        ("digest-unknown", "any body under a Content-Digest of an unknown algorithm", digest("unknown=:QUJD:", None)),
        ("digest-signed-member-false", "a body that fits only a digest which is not signed", digest("sha-256=:FALSE256:, sha-512=:TRUE512:", Some("sha-256"))),
    ];
    // RFC 9421 7.2.8 leaves the body to the application, unless its profile builds on the digest.
    let is_on_digests = |demand: &Demand| match demand {
        Demand::Cover(any) => any.iter().any(|wanted| wanted.name() == DIGEST),
        demand => matches!(demand, Demand::Digests(_)),
    };
    let by_code = demands.policy.request.code(Step::Digest).map(|_| Basis::must(""));
    let basis = by_code.or(demands.basis(start, is_on_digests)).unwrap_or(Basis::open());
    let mut all = Vec::from(rows.map(|(name, what, act)| ChangedBody.variant(name, what, act).against(basis.clone()).harmful()));
    // RFC 9530 2 lets a recipient ignore a digest, and the one that is true here is signed too.
    let one_false = digest("sha-256=:FALSE256:, sha-512=:TRUE512:", None);
    all.push(ChangedBody.variant("digest-member-false", "a false sha-256 beside a true sha-512", one_false).against(Basis::open()));
    all
}

/// Changes the last digit, which keeps JSON well formed, or else adds a line feed.
fn change_body(body: &str) -> String {
    match body.rfind(|c: char| c.is_ascii_digit()) {
        Some(at) => {
            [&body[..at], if &body[at..=at] == "9" { "8" } else { "9" }, &body[at + 1..]].concat()
        }
        None => format!("{body}\n"),
    }
}

/// To GET where it can, which is safe to send to a server.
fn change_method(sketch: &mut Sketch) {
    let is_get = sketch.draft.iter().any(|draft| draft.method.as_deref() == Some("GET"));
    sketch.apply(Set(Part::Method, if is_get { "POST" } else { "GET" }));
}

fn change_scheme(sketch: &mut Sketch) {
    edit(sketch, Part::Scheme, |old| if old == "http" { "https" } else { "http" }.into());
}

fn change_path(sketch: &mut Sketch) {
    sketch.apply(Put(Part::Path, "x", Spot::End));
}

fn edit_last_segment(sketch: &mut Sketch, change: fn(&str) -> String) {
    edit(sketch, Part::Path, |old| match old.rsplit_once('/') {
        Some((before, last)) => format!("{before}/{}", change(last)),
        None => old.into(),
    });
}

fn edit_query(sketch: &mut Sketch, change: fn(&str) -> String) {
    edit(sketch, Part::Query, |old| if old.is_empty() { String::new() } else { change(old) });
}

fn edit(sketch: &mut Sketch, part: Part, change: impl Fn(&str) -> String) {
    sketch.url.iter_mut().for_each(|url| url[part] = change(&url[part]));
}
