//! What the opening learns of a peer, as a baseline stores it. All that is asked later follows from
//! this and the profile.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::features::{FEATURES, OF_RESPONSES};
use super::probes::{Probe, Prober, Purpose};
use super::quirks::{Mistake, Quirks};
use super::seen::Seen;
use super::terms::Terms;
use super::wire::Wire;
use crate::case::sketch::{PLAIN_PARAMS, Sketch, key_of};
use crate::case::{Answer, Case, Op};
use crate::profile::{Demand, Wanted};
use crate::readings::{Applied, Derivation};
use crate::signing::Algorithm;
use crate::support::named::{self, Named as _};

/// The key of the probe that is the start itself.
pub(super) const START: &str = "plain";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Learned {
    /// For a case that names none.
    #[serde(with = "named")]
    pub algorithm: Algorithm,
    /// The plainest case that works. A transport's routes stand in its place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<Case>,
    /// Components and keys of parameters, beyond those that are stated.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs_components: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs_params: Vec<String>,
    /// Whether it takes no other components than those of the start.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_fixed_list: bool,
    /// By the algorithm's name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub mistakes: BTreeMap<String, Mistake>,
    /// The keys of probes, by how they fared. One that is refused may have made it crash.
    #[serde(default)]
    pub works: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub skipped: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub refused: BTreeSet<String>,
    /// For each list of readings, the probes that work only under it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<(Vec<Applied>, Vec<String>)>,
}

impl Learned {
    pub fn new(algorithm: Algorithm) -> Self {
        Self {
            algorithm,
            start: None,
            needs_components: Vec::new(),
            needs_params: Vec::new(),
            has_fixed_list: false,
            mistakes: BTreeMap::new(),
            works: BTreeSet::new(),
            skipped: BTreeSet::new(),
            refused: BTreeSet::new(),
            readings: Vec::new(),
        }
    }

    pub fn note(&mut self, key: &str, seen: &Seen) {
        match seen.answer {
            _ if seen.holds() => self.works.insert(key.into()),
            Answer::Ok(_) => return,
            Answer::Skip(_) => self.skipped.insert(key.into()),
            _ => self.refused.insert(key.into()),
        };
        match self.readings.iter_mut().find(|(readings, _)| *readings == seen.readings) {
            Some((_, keys)) => keys.push(key.into()),
            None if seen.readings.is_empty() => {}
            None => self.readings.push((seen.readings.clone(), vec![key.into()])),
        }
    }

    /// Those under which a probe works.
    pub fn readings_of(&self, key: &str) -> &[Applied] {
        let found = self.readings.iter().find(|(_, keys)| keys.iter().any(|it| it == key));
        found.map_or(&[], |(readings, _)| readings)
    }

    /// With what it needs, as if it lacked nothing.
    pub fn whole_terms(&self, wire: Wire<'_>) -> Terms {
        let mut terms = stated_terms(wire);
        let components = self.needs_components.iter().map(|it| Demand::Cover(vec![Wanted::of(it)]));
        let param =
            |key: &String| Demand::Param { name: key.clone(), values: Vec::new(), sample: None };
        components
            .chain(self.needs_params.iter().map(param))
            .for_each(|it| terms.demands.add_need(it));
        terms
    }

    pub fn terms(&self, wire: Wire<'_>) -> Terms {
        let mut terms = self.whole_terms(wire);
        let names = FEATURES.iter().map(|(name, _)| *name).chain(PLAIN_PARAMS.map(key_of));
        let is_lacking = |name: &&str| {
            let is_unasked =
                OF_RESPONSES.contains(name) && (terms.has_routes || !wire.demands.is_bare());
            is_unasked || self.skipped.contains(*name) || self.refused.contains(*name)
        };
        let lacking = names.filter(is_lacking).map(String::from).collect();
        terms.lacking = lacking;
        let start = self.start.as_ref().filter(|_| self.has_fixed_list);
        terms.fixed_list = start.and_then(|start| Some(Sketch::of(start).draft?.list.components));
        terms
    }

    /// As the opening leaves them. `start` is the first probe that works.
    pub fn quirks(&self, wire: Wire<'_>, start: Option<&Probe>) -> Quirks {
        let mut quirks = Quirks::new(self.algorithm, wire.transport.candidates());
        let mistakes = self
            .mistakes
            .iter()
            .filter_map(|(name, it)| Some((Algorithm::named(name).ok()?, it.clone())));
        quirks.mistakes = mistakes.collect();
        self.readings.iter().for_each(|(readings, _)| quirks.learn(readings));
        quirks.known_at_opening = quirks.readings.len();
        if let Some(Probe { key, case, .. }) = start {
            quirks.refute_by(&Derivation::of(case), self.readings_of(key));
        }
        quirks
    }

    /// The start or the routes, and each feature.
    pub fn first_probes(&self, wire: Wire<'_>) -> Vec<Probe> {
        let terms = &self.whole_terms(wire);
        let prober = |start| Prober { terms, start, algorithm: self.algorithm };
        let Some(start) = &self.start else {
            let routes = wire.transport.routes();
            let route = |(at, case)| {
                let (place, earlier) = (place_of(case), &routes[..at]);
                let count = earlier.iter().filter(|it| place_of(it) == place).count();
                let key = if count == 0 { place } else { format!("{place} ({})", count + 1) };
                Prober { terms, start: case, algorithm: self.algorithm }.probe(
                    &key,
                    Purpose::Route,
                    case,
                )
            };
            return routes.iter().enumerate().map(route).collect();
        };
        let mut all = vec![prober(start).probe(START, Purpose::Start, start)];
        all.extend(prober(start).features());
        all
    }

    /// Those that depend on how the first fared.
    pub fn further_probes(
        &self,
        wire: Wire<'_>,
        start: &Case,
        algorithms: &[Algorithm],
    ) -> Vec<Probe> {
        let (terms, stated) = (&self.terms(wire), &stated_terms(wire));
        let prober = Prober { terms, start, algorithm: self.algorithm };
        // A route shows that its algorithm works, unless that took a mistake.
        let is_asked = |it: &&Algorithm| !terms.has_routes || self.mistakes.contains_key(it.name());
        let mut all =
            Vec::from_iter(algorithms.iter().filter(is_asked).map(|&it| prober.algorithm(it)));
        if start.op() == Op::Sign {
            all.extend(
                prober.of_signer(&[&self.needs_components[..], &self.needs_params].concat()),
            );
        } else if !terms.has_routes {
            all.extend(prober.starts());
            all.extend(Prober { terms: stated, ..prober }.minimal(algorithms));
        }
        all
    }
}

pub(super) fn stated_terms(wire: Wire<'_>) -> Terms {
    Terms {
        demands: wire.demands.clone(),
        lacking: BTreeSet::new(),
        fixed_list: None,
        of_transport: wire.transport.fitting(),
        has_routes: !wire.transport.routes().is_empty(),
    }
}

/// A request's method and path.
pub(super) fn place_of(case: &Case) -> String {
    let Sketch { url, draft, .. } = Sketch::of(case);
    let path = url.map(|url| url[crate::case::sketch::Part::Path].clone()).unwrap_or_default();
    format!("{} {path}", draft.and_then(|draft| draft.method).unwrap_or_default())
}
