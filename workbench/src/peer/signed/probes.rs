//! The fixed, valid requests that show what a peer takes. Those that a verifier accepts are what its
//! checks start from.

use sigdiff_core::Role;

use super::features::{FEATURES, OF_RESPONSES, QUERY, WITH_BODY};
use super::sent::EARLIER_LABEL;
use super::signer::FORWARDED_HOST;
use super::terms::{Terms, add_param};
use crate::case::sketch::Edit::{self, Cover, Header, Set};
use crate::case::sketch::{PLAIN_PARAMS, Part, Sketch, key_of};
use crate::case::{Case, Op, Signed};
use crate::profile::{Condition, Demand, Level, Source};
use crate::signing::Algorithm;
use crate::suite::checks::edits::{remove_param, uncover};
use crate::suite::checks::{DIGEST, TYPE};

/// As a case's `change`: it is signed, or read, in the RFC's format, whatever the peer's own is.
pub(super) const RFC_FORM: &str = "accepts-rfc-form";
/// As a signer's `change`: it signs the request many times, for what one signature does not show.
pub(super) const SIGNED_AGAIN: &str = "signed-again";
/// As a signer's `change`: `Content-Digest` is another body's.
pub(super) const DIGEST_STALE: &str = "digest-stale";

pub(super) struct Probe {
    /// Unique among a peer's probes, and stored in its terms.
    pub key: String,
    pub purpose: Purpose,
    /// It names its algorithm.
    pub case: Case,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// One component, flag or parameter.
    Feature,
    Algorithm(Algorithm),
    /// For checks to start from.
    Start,
    /// Just what the profile demands.
    Minimal,
    /// One of the transport's own requests.
    Route,
    /// What only a signer is asked. It may refuse.
    OfSigner,
}

/// Makes probes out of the plainest request that a peer takes.
#[derive(Clone, Copy)]
pub(super) struct Prober<'a> {
    pub terms: &'a Terms,
    pub start: &'a Case,
    pub algorithm: Algorithm,
}

impl Probe {
    /// Its name in a record.
    pub fn name(&self) -> String {
        let kind = match self.purpose {
            Purpose::Feature => "feature",
            Purpose::Algorithm(_) => "algorithm",
            Purpose::Start => "start",
            Purpose::Minimal | Purpose::Route => "should-accept",
            Purpose::OfSigner => "signer",
        };
        format!("{kind}:{}", self.key)
    }
}

impl Prober<'_> {
    /// Each feature and parameter alone. The terms must lack none yet.
    pub fn features(self) -> Vec<Probe> {
        let demands = &self.terms.demands;
        // A profile's rules for requests say nothing of what its verifiers do with a response.
        let is_asked = |name: &&str| demands.is_bare() || !OF_RESPONSES.contains(name);
        let features = FEATURES.iter().filter(|(name, _)| is_asked(name));
        let features = features.map(|&(name, edits)| (name, self.alone(edits)));
        let keys = PLAIN_PARAMS.map(key_of).into_iter().filter(|key| !demands.forbids_param(key));
        let params = keys.map(|key| (key, with_param(self.start, key)));
        features.chain(params).map(|(key, case)| self.probe(key, Purpose::Feature, &case)).collect()
    }

    pub fn algorithm(self, algorithm: Algorithm) -> Probe {
        let is_as_is = self.terms.has_routes;
        let case = if is_as_is {
            self.start.clone()
        } else {
            self.terms.fit(&with_param(self.start, "alg"))
        };
        let case = with_change(&with_alg(&case, algorithm), Some(RFC_FORM));
        Probe { key: algorithm.name().into(), purpose: Purpose::Algorithm(algorithm), case }
    }

    /// Requests with a path and a query to change, and under each condition of a rule.
    pub fn starts(self) -> Vec<Probe> {
        let mut all = Vec::new();
        for name in ["@path", "@query", "@target-uri", "@request-target"] {
            let identifier = format!("\"{name}\"");
            let whole = [Set(Part::Path, "/pay"), QUERY, Cover(&identifier)];
            if !self.terms.lacking.contains(name) {
                all.push((format!("{name} of /pay?a=b"), self.alone(&whole)));
            }
        }
        if !self.terms.lacking.contains("@query") {
            all.push(("@query of none".into(), self.alone(&[Cover("\"@query\"")])));
        }
        // Where nothing more is needed than is stated, the minimal requests serve.
        let conditions = self.conditions().into_iter().filter(|_| !self.is_as_stated());
        all.extend(
            conditions.map(|(name, edits)| (name, self.terms.fit(&meeting(self.start, &edits)))),
        );
        all.iter().map(|(key, case)| self.probe(key, Purpose::Start, case)).collect()
    }

    /// Just what is demanded, under each condition and with each algorithm. The terms must be the
    /// stated ones.
    pub fn minimal(self, algorithms: &[Algorithm]) -> Vec<Probe> {
        let is_demanded = |it: &crate::profile::Requirement| {
            matches!(it.demand, Demand::Cover(_)) && it.level == Level::Must
        };
        if !self.terms.demands.rules.iter().any(is_demanded) {
            return Vec::new();
        }
        let mut bare = Sketch::plain(Op::Verify, self.start.profile, Role::Verifier);
        // Without `keyid` a verifier could not know which key is meant.
        [Edit::Components(""), Edit::Params("keyid=\"k\"")]
            .into_iter()
            .for_each(|it| bare.apply(it));
        let bare = bare.to_case();
        let probe = |key: String, case: &Case, algorithm| {
            Self { algorithm, ..self }.probe(&key, Purpose::Minimal, &self.terms.fit(case))
        };
        let conditions = self.conditions().into_iter();
        (algorithms.iter().map(|&it| probe(format!("minimal with {it}"), &bare, it)))
            .chain(conditions.map(|(name, edits)| {
                probe(format!("minimal {name}"), &meeting(&bare, &edits), self.algorithm)
            }))
            .collect()
    }

    /// Messages that a signer meets in use, and the start without each of `needed`.
    pub fn of_signer(self, needed: &[String]) -> Vec<Probe> {
        let with_all = PLAIN_PARAMS
            .map(key_of)
            .iter()
            .fold(self.start.clone(), |it, key| with_param(&it, key));
        let forwarded = format!("host={FORWARDED_HOST}");
        let host = [Cover("\"@authority\""), Cover("\"@target-uri\"")];
        let via = |name, value| self.alone(&[&host[..], &[Header(name, value)]].concat());
        let earlier = [
            ("Signature-Input", "(\"@method\");created=1;keyid=\"earlier\""),
            ("Signature", ":QUJD:"),
        ]
        .map(|(name, value)| (name, format!("{EARLIER_LABEL}={value}")));
        let earlier = earlier.each_ref().map(|(name, value)| Header(name, value));
        let mut all = vec![
            (SIGNED_AGAIN.into(), with_change(&self.terms.fit(&with_all), Some(SIGNED_AGAIN))),
            (DIGEST_STALE.into(), with_change(&self.alone(WITH_BODY), Some(DIGEST_STALE))),
            ("forwarded".into(), via("Forwarded", &forwarded)),
            ("x-forwarded-host".into(), via("X-Forwarded-Host", FORWARDED_HOST)),
            ("field-absent".into(), Sketch::of(self.start).edited(&[Cover("\"x-absent\"")])),
        ];
        if !self.terms.demands.is_alone() {
            all.push(("already-signed".into(), Sketch::of(self.start).edited(&earlier)));
        }
        for name in needed {
            let mut sketch = Sketch::of(self.start);
            remove_param(&mut sketch, name);
            uncover(&mut sketch, |component| component.name() == name);
            all.push((format!("without {name}"), sketch.to_case()));
        }
        all.iter().map(|(key, case)| self.probe(key, Purpose::OfSigner, case)).collect()
    }

    pub fn probe(self, key: &str, purpose: Purpose, case: &Case) -> Probe {
        Probe { key: key.into(), purpose, case: with_alg(case, self.algorithm) }
    }

    /// The start with `edits`, covering no more than they and the peer ask for.
    fn alone(self, edits: &[Edit<'_>]) -> Case {
        let mut sketch = Sketch::of(self.start);
        let order = sketch.draft.as_ref().map(|it| it.list.components.clone()).unwrap_or_default();
        sketch.draft.iter_mut().for_each(|draft| draft.uncover(self.start.role, |_| true));
        let mut sketch = Sketch::of(&self.terms.fit(&sketch.edited(edits)));
        // Some verifiers take the components that they need in one order only.
        for list in sketch.draft.iter_mut().map(|draft| &mut draft.list) {
            list.components.sort_by_key(|one| order.iter().take_while(|it| *it != one).count());
        }
        sketch.to_case()
    }

    fn is_as_stated(self) -> bool {
        self.terms.demands.rules.iter().all(|rule| rule.source != Source::SavedRequest)
    }

    /// The conditions of the rules on coverage, each with a name.
    fn conditions(self) -> Vec<(String, Condition)> {
        let mut all = Vec::new();
        for rule in
            self.terms.demands.rules.iter().filter(|it| matches!(it.demand, Demand::Cover(_)))
        {
            let name = rule.when.to_string().trim().replace('`', "");
            if !name.is_empty() && all.iter().all(|(known, _)| *known != name) {
                all.push((name, rule.when.clone()));
            }
        }
        all
    }
}

/// `case`, changed so that it meets a condition.
fn meeting(case: &Case, condition: &Condition) -> Case {
    let mut sketch = Sketch::of(case);
    let mut add = |name: &str, value: &str| {
        if sketch.draft.iter().flat_map(|it| &it.lines).all(|line| !line.is_header(name)) {
            sketch.apply(Header(name, value));
        }
    };
    let method = match condition {
        Condition::Body => "POST",
        Condition::Method(methods) => methods.first().map_or("POST", String::as_str),
        Condition::Field(name) if ![TYPE, DIGEST].contains(&&**name) => {
            add(name, "a");
            return sketch.to_case();
        }
        Condition::Field(_) => "POST",
        Condition::Query => return sketch.edited(&[QUERY]),
        _ => return case.clone(),
    };
    add(TYPE, "application/json");
    add(DIGEST, Part::Digest.plain());
    sketch.edited(&[Set(Part::Method, method)])
}

pub(super) fn with_param(case: &Case, key: &str) -> Case {
    let mut sketch = Sketch::of(case);
    sketch.draft.iter_mut().for_each(|draft| add_param(&mut draft.list.params, key, &true.into()));
    sketch.to_case()
}

pub(super) fn with_alg(case: &Case, algorithm: Algorithm) -> Case {
    let signed = case.signed.as_deref().cloned().unwrap_or_default();
    case.with_signed(Signed { alg: Some(algorithm.name().into()), ..signed })
}

pub(super) fn with_change(case: &Case, change: Option<&str>) -> Case {
    let signed = case.signed.as_deref().cloned().unwrap_or_default();
    case.with_signed(Signed { change: change.map(String::from), ..signed })
}

/// A signer's too.
pub(super) fn change_of(case: &Case) -> Option<&str> {
    case.signed.as_ref()?.change.as_deref()
}
