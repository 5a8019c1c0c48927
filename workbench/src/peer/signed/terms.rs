//! What a peer needs and what it lacks, and the nearest case that meets those terms.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use sigdiff_core::Role;

use super::features::{self, FEATURES};
use super::live::{LABEL, OLDER_DIGEST};
use crate::case::sketch::{
    Component, Draft, List, PLAIN_PARAMS, Part, Place, Sketch, UrlParts, key_of,
};
use crate::case::{Case, Wishes, param_text};
use crate::peer::transport::Fitting;
use crate::profile::{Demand, Requirement, Source, filled};
use crate::suite::checks::{DIGEST, Demands, TYPE, cover};

#[derive(Clone)]
pub(super) struct Terms {
    /// With what it turned out to need.
    pub demands: Demands,
    /// Names of [`FEATURES`] and keys of parameters that it skips or refuses. Cases do without.
    pub lacking: BTreeSet<String>,
    /// The only components that it takes, beside those that a rule demands under a condition.
    pub fixed_list: Option<Vec<Component>>,
    pub of_transport: Option<Fitting>,
    /// Whether the transport has requests of its own, to which it pins every case.
    pub has_routes: bool,
}

impl Terms {
    /// The nearest case that the peer can be asked. Fitting that again changes nothing.
    pub fn fit(&self, case: &Case) -> Case {
        let mut sketch = Sketch::of(case);
        if !case.is_as_written() {
            self.fit_message(&mut sketch);
        }
        self.of_transport.iter().for_each(|fit| fit(&mut sketch));
        sketch.to_case()
    }

    /// As `fit`. Under a profile that says what to cover, an ordinary request covers that, and what
    /// signers add of their own accord: the digest of its body.
    pub fn fit_ordinary(&self, case: &Case) -> Case {
        let mut sketch = Sketch::of(case);
        if let Some(draft) = sketch.draft.as_mut().filter(|_| !self.demands.is_bare()) {
            let is_demanded = |name: &str| self.demands.needs_component(name);
            let kept = draft
                .list
                .components
                .iter()
                .map(|it| [DIGEST, TYPE].contains(&it.name()) || is_demanded(it.name()));
            let kept = Vec::from_iter(kept);
            draft.uncover(case.role, |position| !kept[position]);
            let is_usual =
                |key| ["created", "keyid"].contains(&key) || self.demands.needs_param(key);
            let params = draft.list.params.iter().filter(|param| is_usual(key_of(param)));
            draft.list.params = params.cloned().collect();
        }
        self.fit(&sketch.to_case())
    }

    /// The first feature of a component that the peer lacks.
    pub fn lack_in(&self, component: &Component) -> Option<String> {
        let mut features = features::used_by(component).filter(|it| self.lacking.contains(it));
        features.find(|_| !self.demands.needs_component(component.name()))
    }

    fn fit_message(&self, sketch: &mut Sketch) {
        let role = sketch.role;
        let is_response = sketch.draft.as_ref().is_some_and(|draft| draft.status.is_some());
        if is_response && self.lacking.contains("@status") {
            sketch.url.get_or_insert_with(UrlParts::plain);
            sketch.draft = Some(Draft::plain());
            sketch.role = Role::Signer;
            sketch.set_role(role);
        }
        sketch.signed.iter_mut().for_each(|signed| signed.change = None);
        match role {
            Role::Signer => as_wished(sketch),
            _ => self.as_it_arrives(sketch),
        }
        if sketch.draft.as_ref().is_some_and(|draft| draft.list.broken.is_none()) {
            sketch.draft.iter_mut().for_each(|draft| self.leave_out(draft, role));
            // To meet one rule may bring another into force: a covered type means a body.
            for _ in 0..2 {
                for rule in Vec::from_iter(self.demands.in_force(sketch)) {
                    self.meet(sketch, rule);
                }
            }
            sketch.draft.iter_mut().for_each(|draft| self.fit_params(draft, role));
        }
        sketch.draft.iter_mut().for_each(|draft| self.use_stand_in_digest(draft));
    }

    fn as_it_arrives(&self, sketch: &mut Sketch) {
        if let Some(url) = &mut sketch.url {
            (url[Part::Userinfo], url[Part::Fragment]) = Default::default();
        }
        let Some(draft) = &mut sketch.draft else { return };
        // Only AdCP's rules for bytes compare `Host` with the URL. Elsewhere one comes from the other.
        let compares_host = sketch.profile.is_adcp();
        draft.lines.retain(|line| !line.is_header(":authority"));
        draft.lines.retain(|line| compares_host || !line.is_header("host") || line.mirrors_url());
        let is_label_bound = self.demands.rules.iter().any(|rule| match &rule.demand {
            Demand::Cover(any) => any.iter().any(|it| it.under("a") != it.under("b")),
            demand => matches!(demand, Demand::Label(_)),
        });
        if is_label_bound && draft.labels("signature-input") != [LABEL] {
            draft.reset_envelope(Role::Verifier);
            sketch.token = Some(String::new());
        }
        sketch.token.iter_mut().for_each(|token| *token = Part::Token.plain().into());
    }

    /// Takes out the components that the peer lacks, and puts in others that say as much.
    fn leave_out(&self, draft: &mut Draft, role: Role) {
        let named = |name: &str| Component::of(&format!("\"{name}\""));
        if let Some(list) = &self.fixed_list {
            draft.list.components.clear();
            return list.iter().for_each(|component| cover(draft, component.clone()));
        }
        let covers_url = draft.list.components.iter().any(|it| it.name() == "@target-uri");
        if covers_url && self.lacking.contains("@target-uri") {
            ["@authority", "@path", "@query"]
                .into_iter()
                .for_each(|name| cover(draft, named(name)));
        }
        // A signature cannot cover itself, and its stand-in is not what is sent.
        let is_left_out = |component: &Component| {
            self.lack_in(component).is_some()
                || ["signature", "signature-input"].contains(&component.name())
        };
        let left_out = Vec::from_iter(draft.list.components.iter().map(is_left_out));
        if left_out.contains(&true) {
            draft.uncover(role, |position| left_out[position]);
            let is_filled = self.demands.always().any(|it| matches!(it, Demand::Cover(_)));
            if draft.list.components.is_empty() && !is_filled {
                let names = if draft.status.is_some() { &FEATURES[15..16] } else { &FEATURES[..5] };
                let mut names = names.iter().map(|(name, _)| *name);
                names
                    .find(|name| !self.lacking.contains(*name))
                    .inspect(|it| cover(draft, named(it)));
            }
        }
    }

    fn meet(&self, sketch: &mut Sketch, rule: &Requirement) {
        let Some(draft) = &mut sketch.draft else { return };
        let List { components, params, .. } = &mut draft.list;
        match &rule.demand {
            // What goes without saying for a server yields to the requests that it is known to take.
            Demand::Cover(_) if self.has_routes && rule.source == Source::SavedRequest => {}
            Demand::Cover(any) => {
                let mut any = any.iter().map(|wanted| wanted.under(LABEL));
                let is_there = |one: Component| {
                    components.iter().any(|it| (&it.item, &it.params) == (&one.item, &one.params))
                };
                if !any.clone().any(is_there) {
                    let is_had = |it: &Component| self.lack_in(it).is_none();
                    let is_demanded = rule.source != Source::SavedRequest;
                    let chosen = any.clone().find(is_had).or(any.next().filter(|_| is_demanded));
                    chosen.into_iter().for_each(|component| cover(draft, component));
                }
            }
            Demand::NeverCover(wanted) => components.retain(|it| !wanted.is_met_by(it, LABEL)),
            Demand::Param { name, values, sample } => {
                let value = values.first().cloned().or(sample.clone().map(Value::from));
                add_param(params, name, &value.unwrap_or(true.into()));
            }
            Demand::NoParam(name) => params.retain(|param| key_of(param) != name),
            // Honest requests of one second would be alike without one.
            Demand::NoReplay if !self.demands.forbids_param("nonce") => {
                add_param(params, "nonce", &true.into())
            }
            Demand::MaxAge(_) => add_param(params, "created", &true.into()),
            Demand::Field { name, sample } => {
                let value = sample.as_ref().map(|sample| filled(sample, LABEL, "{url}"));
                let is_right = |it: &str| value.as_ref().is_none_or(|value| value == it);
                // The peer reads this field, so another line would give it cause to refuse.
                let lines = Vec::from_iter(draft.lines.iter().filter(|line| line.is_header(name)));
                if lines.is_empty()
                    || !lines.iter().all(|line| is_right(&line.value))
                    || (value.is_some() && lines.len() > 1)
                {
                    draft.lines.retain(|line| !line.is_header(name));
                    draft.add_line(
                        Place::HEADER,
                        name,
                        value.as_deref().unwrap_or(Part::Value.plain()),
                    );
                }
            }
            _ => {}
        }
    }

    fn fit_params(&self, draft: &mut Draft, role: Role) {
        let params = &mut draft.list.params;
        params.retain(|it| {
            !self.lacking.contains(key_of(it)) || self.demands.needs_param(key_of(it))
        });
        for param in params.iter_mut() {
            let Some(plain) = plain_param(key_of(param)) else { continue };
            let value = param.split_once('=').map_or("", |(_, value)| value);
            let is_typed = match plain.ends_with('"') {
                true => value.starts_with('"'),
                false => value.parse::<i64>().is_ok(),
            };
            let is_free = key_of(param) == "tag" && self.demands.value_of("tag").is_none();
            // A signer's API has no way to be given a parameter of the wrong type.
            if (is_typed && !is_free) || (!is_typed && role == Role::Signer) {
                *param = [&param[..param.len() - param.trim_start().len()], plain].concat();
            }
        }
    }

    /// `QUJD` stands for the body's true digest, and `Content-Length` is made as the body is.
    fn use_stand_in_digest(&self, draft: &mut Draft) {
        static DIGESTS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\b(sha-(?:256|512))=:").expect("a valid pattern"));
        let demanded = self.demands.always().find_map(|demand| match demand {
            Demand::Digests(names) => Some(names),
            _ => None,
        });
        for line in draft.lines.iter_mut().filter(|line| line.is_header(DIGEST)) {
            let mut names =
                Vec::from_iter(DIGESTS.captures_iter(&line.value).map(|it| it[1].to_owned()));
            if !names.iter().any(|name| demanded.is_none_or(|demanded| demanded.contains(name))) {
                names.push(demanded.and_then(|it| it.first().cloned()).unwrap_or("sha-256".into()));
            }
            line.value =
                Vec::from_iter(names.iter().map(|name| format!("{name}=:QUJD:"))).join(", ");
        }
        let older = draft.lines.iter_mut().filter(|line| line.is_header("digest"));
        older.for_each(|line| line.value = OLDER_DIGEST.into());
        let lengths = draft.lines.iter_mut().filter(|line| line.is_header("content-length"));
        lengths.for_each(|line| line.value = "0".into());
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
