//! What a peer needs and what it supports, and the nearest case that meets those terms.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use sigdiff_core::{Profile, Role};

use crate::case::sketch::Edit::{
    self, Cover, Declare, Header, LoneResponse, Response, Set, Trailer,
};
use crate::case::sketch::{Component, Draft, List, PLAIN_PARAMS, Part, Place, Sketch, key_of};
use crate::case::{Case, FieldType, Wishes, param_text};
use crate::peer::{Fitting, Requires};

pub(super) const DIGEST: &str = "content-digest";
pub(super) const TYPE: &str = "content-type";
const FIELDS: &str = "other fields";
const QUERY: Edit<'_> = Set(Part::Query, "?a=b");
pub(super) const WITH_BODY: &[Edit<'_>] = &[
    Set(Part::Method, "POST"),
    Header(TYPE, "application/json"),
    Set(Part::Digest, "sha-256=:QUJD:"),
];

/// What a peer may lack, and the plainest use of each.
pub(super) const FEATURES: [(&str, &[Edit<'_>]); 17] = [
    ("@method", &[Cover("\"@method\"")]),
    ("@target-uri", &[Cover("\"@target-uri\"")]),
    ("@authority", &[Cover("\"@authority\"")]),
    ("@scheme", &[Cover("\"@scheme\"")]),
    ("@path", &[Cover("\"@path\"")]),
    ("@query", &[QUERY, Cover("\"@query\"")]),
    ("@request-target", &[QUERY, Cover("\"@request-target\"")]),
    ("@query-param", &[QUERY, Cover("\"@query-param\";name=\"a\"")]),
    (TYPE, &[Set(Part::Method, "POST"), Set(Part::ContentType, "application/json")]),
    (DIGEST, WITH_BODY),
    (FIELDS, &[Set(Part::Value, "a")]),
    (
        ";sf",
        &[
            Cover("\"x-dict\";sf"),
            Header("x-dict", "a=1"),
            Declare("x-dict", FieldType::Dictionary),
        ],
    ),
    (";key", &[Cover("\"x-dict\";key=\"a\""), Header("x-dict", "a=1")]),
    (";bs", &[Cover("\"x-text\";bs"), Header("x-text", "a")]),
    (";tr", &[Cover("\"x-text\";tr"), Trailer("x-text", "a")]),
    ("@status", &[LoneResponse(200)]),
    (";req", &[Cover("\"@method\""), Response(200)]),
];

#[derive(Clone)]
pub(super) struct Terms {
    /// What it says that it requires, with its profile's demands and what it turned out to need.
    pub needs: Requires,
    /// Names of [`FEATURES`], and keys of parameters.
    pub unsupported: BTreeSet<&'static str>,
    pub of_transport: Option<Fitting>,
}

impl Terms {
    pub fn stated(requires: &Requires, profile: Profile) -> Self {
        let mut needs = requires.clone();
        if profile.is_adcp() {
            needs.components.extend(["@method", "@target-uri", "@authority"].map(String::from));
            for key in PLAIN_PARAMS.map(key_of) {
                let value =
                    if key == "tag" { "adcp/request-signing/v1".into() } else { true.into() };
                needs.params.entry(key).or_insert(value);
            }
        }
        Self { needs, unsupported: BTreeSet::new(), of_transport: None }
    }

    /// The nearest case that the peer can be asked. Fitting that again changes nothing.
    pub fn fit(&self, case: &Case) -> Case {
        let mut sketch = Sketch::of(case);
        if case.is_as_written() {
            self.of_transport.iter().for_each(|fit| fit(&mut sketch));
            return sketch.to_case();
        }
        let is_response = sketch.draft.as_ref().is_some_and(|draft| draft.status.is_some());
        if is_response && self.unsupported.contains("@status") {
            sketch.url.get_or_insert_with(crate::case::sketch::UrlParts::plain);
            sketch.draft = Some(Draft::plain());
            sketch.role = Role::Signer;
            sketch.set_role(case.role);
        }
        if let Some(signed) = &mut sketch.signed {
            signed.change = None;
        }
        match sketch.role {
            Role::Signer => as_wished(&mut sketch),
            _ => self.as_it_arrives(&mut sketch),
        }
        if sketch.draft.as_ref().is_some_and(|draft| draft.list.broken.is_none()) {
            self.fit_components(&mut sketch);
            sketch.draft.iter_mut().for_each(|draft| self.fit_params(draft, sketch.role));
        }
        sketch.draft.iter_mut().for_each(with_stand_in_digest);
        self.of_transport.iter().for_each(|fit| fit(&mut sketch));
        sketch.to_case()
    }

    /// What was learned beyond the hello, in words that follow the operation's name.
    pub fn notes(&self, requires: &Requires, profile: Profile) -> Vec<String> {
        let stated = Self::stated(requires, profile).needs;
        let components = self.needs.components.iter().filter(|it| !stated.components.contains(it));
        let params = self.needs.params.keys().filter(|key| !stated.params.contains_key(*key));
        let needed = Vec::from_iter(components.chain(params).map(String::as_str));
        let mut lacking = Vec::from_iter(self.unsupported.iter().copied());
        // AdCP signs no responses.
        lacking.retain(|name| !profile.is_adcp() || !["@status", ";req"].contains(name));
        [("does not support, and was not compared on", lacking), ("works only with", needed)]
            .into_iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(words, names)| format!("{words}: {}.", names.join(", ")))
            .collect()
    }

    pub fn supports(&self, component: &Component) -> bool {
        let name = match component.name() {
            name @ (TYPE | DIGEST) => name,
            name if name.starts_with('@') => name,
            _ => FIELDS,
        };
        let is_needed = self.needs.components.iter().any(|needed| needed == component.name());
        let flags = component.params.iter().map(|param| format!(";{}", key_of(param)));
        (is_needed || !self.unsupported.contains(name))
            && flags.into_iter().all(|flag| !self.unsupported.contains(&*flag))
    }

    fn as_it_arrives(&self, sketch: &mut Sketch) {
        if let Some(url) = &mut sketch.url {
            (url[Part::Userinfo], url[Part::Fragment]) = Default::default();
        }
        let Some(draft) = &mut sketch.draft else { return };
        // Only AdCP has a verifier compare `Host` with the URL. Elsewhere the one comes from the other.
        let is_adcp = sketch.profile.is_adcp();
        draft.lines.retain(|line| !line.is_header(":authority"));
        draft.lines.retain(|line| is_adcp || !line.is_header("host") || line.mirrors_url());
        if self.needs.label.is_some() && draft.labels("signature-input") != ["sig1"] {
            draft.reset_envelope(Role::Verifier);
            sketch.token = Some(String::new());
        }
        sketch.token.iter_mut().for_each(|token| *token = Part::Token.plain().into());
    }

    fn fit_components(&self, sketch: &mut Sketch) {
        let role = sketch.role;
        let Some(draft) = &mut sketch.draft else { return };
        let mut wanted = Vec::from_iter(self.needs.components.iter().map(String::as_str));
        let covers_url = |component: &Component| component.name() == "@target-uri";
        if self.unsupported.contains("@target-uri") && draft.list.components.iter().any(covers_url)
        {
            wanted.extend(["@authority", "@path", "@query"]);
        }
        let has_digest = draft.lines.iter().any(|line| line.is_header(DIGEST));
        if sketch.profile.is_adcp() && (has_digest || wanted.contains(&DIGEST)) {
            wanted.extend([TYPE, DIGEST]);
        }
        for (name, value) in &self.needs.headers {
            if !draft.lines.iter().any(|line| line.is_header(name) && line.value == *value) {
                draft.lines.retain(|line| !line.is_header(name));
                draft.add_line(Place::HEADER, name, value);
            }
        }
        wanted.into_iter().for_each(|name| cover(draft, name));

        // A signature cannot cover itself, and its stand-in is not what is sent.
        let is_left_out = |component: &Component| {
            !self.supports(component)
                || ["signature", "signature-input"].contains(&component.name())
        };
        let left_out = Vec::from_iter(draft.list.components.iter().map(is_left_out));
        if left_out.contains(&true) {
            draft.uncover(role, |position| left_out[position]);
            if draft.list.components.is_empty() {
                let names = if draft.status.is_some() { &FEATURES[15..16] } else { &FEATURES[..5] };
                let mut names = names.iter().map(|(name, _)| *name);
                names
                    .find(|name| !self.unsupported.contains(name))
                    .inspect(|name| cover(draft, name));
            }
        }
    }

    fn fit_params(&self, draft: &mut Draft, role: Role) {
        let params = &mut draft.list.params;
        params.retain(|param| !self.unsupported.contains(key_of(param)));
        for param in params.iter_mut() {
            let Some(plain) = plain_param(key_of(param)) else { continue };
            let value = param.split_once('=').map_or("", |(_, value)| value);
            let is_typed = match plain.ends_with('"') {
                true => value.starts_with('"'),
                false => value.parse::<i64>().is_ok(),
            };
            let is_free = key_of(param) == "tag"
                && self.needs.params.get("tag").is_none_or(|value| *value == true);
            // A signer's API has no way to be given a parameter of the wrong type.
            if (is_typed && !is_free) || (!is_typed && role == Role::Signer) {
                *param = [&param[..param.len() - param.trim_start().len()], plain].concat();
            }
        }
        self.needs.params.iter().for_each(|(key, value)| add_param(params, key, value));
    }
}

/// In the place that RFC 9421 2.3 lists it in, unless there is one with this key.
pub(super) fn add_param(params: &mut Vec<String>, key: &str, value: &Value) {
    if params.iter().all(|param| key_of(param) != key) {
        let rank = |key: &str| PLAIN_PARAMS.iter().take_while(|plain| key_of(plain) != key).count();
        let place = params.iter().take_while(|param| rank(key_of(param)) <= rank(key)).count();
        params.insert(place, plain_param(key).map_or_else(|| param_text(key, value), String::from));
    }
}

fn plain_param(key: &str) -> Option<&'static str> {
    PLAIN_PARAMS.into_iter().find(|plain| key_of(plain) == key)
}

/// A signer is told components and parameters, and not how to spell them.
fn as_wished(sketch: &mut Sketch) {
    let Some(draft) = &mut sketch.draft else { return };
    draft.lines.retain(|line| !line.is_envelope() && !line.is_header(":authority"));
    let wishes = Wishes::of(&draft.list);
    draft.list = wishes.map_or_else(List::plain, |wishes| List::of(&wishes.signature_params()));
}

/// Covers a component of the message, and adds the field if it is one.
fn cover(draft: &mut Draft, name: &str) {
    let of_request = draft.status.is_some() && name.starts_with('@') && name != "@status";
    let component = Component::of(&format!("\"{name}\"{}", if of_request { ";req" } else { "" }));
    if component.is_field() && !draft.lines.iter().any(|line| line.is_header(name)) {
        let part = [(TYPE, Part::ContentType), (DIGEST, Part::Digest)].into_iter();
        let part = part.filter(|(field, _)| *field == name).map(|(_, part)| part).next();
        draft.add_line(Place::HEADER, name, part.unwrap_or(Part::Value).plain());
        draft
            .lines
            .last_mut()
            .filter(|line| line.names_authority())
            .into_iter()
            .for_each(|line| line.mirror_url());
    }
    let is_same =
        |other: &Component| (&other.item, &other.params) == (&component.item, &component.params);
    if !draft.list.components.iter().any(is_same) {
        draft.list.components.push(component);
    }
}

/// `QUJD` stands for the body's true digest, and `Content-Length` is made as the body is.
fn with_stand_in_digest(draft: &mut Draft) {
    static DIGESTS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\bsha-(256|512)=:").expect("a valid pattern"));
    let digests = draft.lines.iter_mut().filter(|line| line.is_header(DIGEST));
    for line in digests {
        let members = DIGESTS.find_iter(&line.value).map(|name| format!("{}QUJD:", name.as_str()));
        let members = Vec::from_iter(members).join(", ");
        line.value = if members.is_empty() { Part::Digest.plain().into() } else { members };
    }
    let lengths = draft.lines.iter_mut().filter(|line| line.is_header("content-length"));
    lengths.for_each(|line| line.value = "0".into());
}
