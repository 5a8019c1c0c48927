//! One operation of a peer under one profile: its terms, its named questions, and what has been seen.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Mutex, MutexGuard};

use super::early::Early;
use super::learned::{Learned, place_of};
use super::live::algorithm_of;
use super::probes::{Probe, Purpose, change_of, with_alg, with_change};
use super::quirks::Quirks;
use super::seen::Fault;
use super::terms::Terms;
use super::verifier;
use super::wire::Wire;
use crate::case::sketch::{Edit, Part, Sketch};
use crate::case::{Answer, Case, Op};
use crate::judge::is_fair_to_send;
use crate::peer::transport::{Control, Transport};
use crate::readings::Applied;
use crate::signing::Algorithm;
use crate::suite::checks::{self, Act, Demands, FLIPPED, Replay, Variant};
use crate::support::parallel::locked;

pub(super) struct Side {
    /// As they are stated.
    pub demands: Demands,
    /// The profile's name as the peer offered it.
    pub offered: String,
    pub learned: Learned,
    pub terms: Terms,
    /// The plainest case that works. With none, there are no named questions.
    pub start: Option<Case>,
    pub probes: Vec<Probe>,
    pub checks: Vec<Posed>,
    /// As the opening left them. What rests on them alone is the same in every run.
    pub first_quirks: Quirks,
    pub early: Early,
    /// The cases of probes and checks without their change, each with its readings if it works.
    named: HashMap<Case, Option<Vec<Applied>>>,
    memory: Mutex<Memory>,
}

/// A variant of a check, on the request that it starts from.
pub(super) struct Posed {
    /// Its name in a record.
    pub name: String,
    pub variant: Variant,
    pub case: Case,
    /// A server's method and path, where it has several.
    pub place: Option<String>,
}

pub(super) struct Memory {
    pub quirks: Quirks,
    /// Shrinking asks the same again and again.
    pub answers: HashMap<Case, Answer>,
    /// By name, each with the shortest case that showed it, and how many did.
    pub faults: BTreeMap<String, (Fault, Case, u64)>,
}

impl Side {
    pub fn new(wire: Wire<'_>, learned: Learned, algorithms: &[Algorithm]) -> Self {
        let mut probes = learned.first_probes(wire);
        let first = probes.iter().find(|probe| learned.works.contains(&probe.key));
        let (first_quirks, start) = (learned.quirks(wire, first), first.map(|it| it.case.clone()));
        match &start {
            Some(start) => probes.extend(learned.further_probes(wire, start, algorithms)),
            None => probes.clear(),
        }
        let memory = Memory {
            quirks: first_quirks.clone(),
            answers: HashMap::new(),
            faults: BTreeMap::new(),
        };
        let mut side = Self {
            demands: wire.demands.clone(),
            offered: wire.offered.into(),
            terms: learned.terms(wire),
            learned,
            start,
            probes,
            checks: Vec::new(),
            first_quirks,
            early: Early::default(),
            named: HashMap::new(),
            memory: Mutex::new(memory),
        };
        for Probe { key, case, .. } in &side.probes {
            let readings =
                side.learned.works.contains(key).then(|| side.learned.readings_of(key).into());
            let known = side.named.entry(with_change(case, None)).or_default();
            *known = known.take().or(readings);
        }
        if side.start.as_ref().is_some_and(|start| start.op() == Op::Verify) {
            side.checks = side.pose_checks();
            side.pose_on_other_routes(wire.transport);
        }
        side
    }

    pub fn wire<'a>(&'a self, transport: &'a dyn Transport) -> Wire<'a> {
        Wire::new(transport, &self.demands, &self.offered)
    }

    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        locked(&self.memory)
    }

    pub fn named_cases(&self) -> Vec<(String, Case)> {
        let checks = self.checks.iter().map(|it| (it.name.clone(), it.case.clone()));
        checks.chain(self.probes.iter().map(|it| (it.name(), it.case.clone()))).collect()
    }

    /// The readings under which the opening saw a case accepted without its change.
    pub fn readings_of_control(&self, case: &Case) -> Option<&[Applied]> {
        self.named.get(&self.as_named(case))?.as_deref()
    }

    /// Why a case is not sent.
    pub fn skip(&self, case: &Case) -> Option<String> {
        if !self.is_always_sent(case) && self.terms.fit(case) != *case {
            return Some("it lacks what the peer needs, or has what the peer does not take".into());
        }
        self.skip_fitted(case)
    }

    /// As `skip`, for a case that has been fitted.
    pub fn skip_fitted(&self, case: &Case) -> Option<String> {
        if self.is_always_sent(case) {
            return None;
        }
        let refused = || {
            let components = Sketch::of(case).draft?.list.components;
            let mut lacks = components.iter().filter_map(|it| self.terms.lack_in(it));
            lacks
                .find(|name| self.learned.refused.contains(name) && self.terms.fixed_list.is_none())
        };
        if !is_fair_to_send(case) {
            Some("no HTTP parser would deliver it".into())
        } else {
            // That refusal is a finding of its own, and would hide any other.
            let name = if self.learned.refused.is_empty() || case.is_as_written() {
                None
            } else {
                refused()
            };
            name.map(|name| format!("it must cover {name}, which the peer refuses"))
        }
    }

    /// For each request that checks start from, a way to make it anew.
    pub fn controls(&self) -> Vec<Control> {
        let mut starts =
            HashSet::<_>::from_iter(self.checks.iter().map(|it| with_change(&it.case, None)));
        let control = |probe: &Probe| {
            let case = &with_change(&probe.case, None);
            let readings = self.readings_of_control(case).filter(|_| starts.remove(case))?.to_vec();
            let (demands, offered) = (self.demands.clone(), self.offered.clone());
            let (case, quirks) = (case.clone(), self.first_quirks.clone());
            Some(Box::new(move |transport: &dyn Transport| {
                let wire = Wire::new(transport, &demands, &offered);
                Some(verifier::prepare(wire, &case, &quirks, &readings).ok()?.1)
            }) as Control)
        };
        self.probes.iter().filter_map(control).collect()
    }

    /// Each variant once, on the plainest request that lends itself to it. Each of a server's routes
    /// may be guarded by other code, and gets them all.
    fn pose_checks(&self) -> Vec<Posed> {
        let mut starts =
            Vec::from_iter(self.probes.iter().filter(|it| self.learned.works.contains(&it.key)));
        let size = |probe: &Probe| Sketch::of(&probe.case).draft.map(|it| it.list.components.len());
        // The probe of a parameter has the components of the start, and follows it.
        starts.sort_by_cached_key(|probe| (probe.purpose != Purpose::Route).then(|| size(probe)));
        let (mut all, mut names) = (Vec::new(), HashSet::new());
        for Probe { key, purpose, case } in starts {
            let algorithm =
                algorithm_of(case, self.learned.algorithm).unwrap_or(self.learned.algorithm);
            let is_usual = algorithm == self.learned.algorithm;
            let place = (*purpose == Purpose::Route).then(|| key.clone());
            for variant in checks::variants(&Sketch::of(case), &self.terms.demands) {
                let mut name = name_of(&variant, place.as_deref());
                if !is_usual {
                    name += &format!(" with {algorithm}");
                }
                let applies = (is_usual || variant.is_per_algorithm)
                    && suits(&variant, algorithm)
                    && (place.is_some() || variant.name != checks::ESCAPED_PATH);
                if applies && names.insert(name.clone()) {
                    let case = with_change(case, Some(&variant.name));
                    all.push(Posed { name, variant, case, place: place.clone() });
                }
            }
        }
        all.sort_by_key(|posed| posed.variant.check);
        all
    }

    /// A broken signature needs no control: no route may take it.
    fn pose_on_other_routes(&mut self, transport: &dyn Transport) {
        let Some(start) = self.start.clone() else { return };
        for (method, path) in transport.other_routes() {
            let moved = Sketch::of(&start)
                .edited(&[Edit::Set(Part::Method, &method), Edit::Set(Part::Path, &path)]);
            let variant = checks::variant_named(FLIPPED, &Sketch::of(&moved), &self.demands);
            let (variant, place) = (variant.expect("it suits any request"), place_of(&moved));
            let name = name_of(&variant, Some(&place));
            if self.checks.iter().all(|posed| posed.name != name) {
                let case = with_change(&moved, Some(FLIPPED));
                self.checks.push(Posed { name, variant, case, place: Some(place) });
            }
        }
    }

    /// A check or a probe lacks what the peer needs on purpose.
    fn is_always_sent(&self, case: &Case) -> bool {
        let names_algorithm = case.signed.as_ref().is_some_and(|signed| signed.alg.is_some());
        change_of(case).is_some() || (names_algorithm && self.named.contains_key(case))
    }

    fn as_named(&self, case: &Case) -> Case {
        let algorithm =
            algorithm_of(case, self.learned.algorithm).unwrap_or(self.learned.algorithm);
        with_change(&with_alg(case, algorithm), None)
    }
}

impl Memory {
    pub fn note(&mut self, case: &Case, faults: &[Fault]) {
        for fault in faults {
            let first = || (fault.clone(), case.clone(), 0);
            let (known, shortest, count) =
                self.faults.entry(fault.name.clone()).or_insert_with(first);
            *count += 1;
            if (fault.standing, case.to_string().len())
                < (known.standing, shortest.to_string().len())
            {
                (*known, *shortest) = (fault.clone(), case.clone());
            }
        }
    }
}

/// The cause of a wrong answer to a variant, wherever it is put.
pub(super) fn cause_of(variant: &Variant) -> String {
    match variant.name.strip_prefix("accepts-") {
        Some(name) => format!("should-accept:{name}"),
        None => format!("must-refuse:{}", variant.name),
    }
}

fn name_of(variant: &Variant, place: Option<&str>) -> String {
    cause_of(variant) + &place.map(|place| format!(" on {place}")).unwrap_or_default()
}

/// Whether a variant can be made with a key of this algorithm.
fn suits(variant: &Variant, algorithm: Algorithm) -> bool {
    match variant.act {
        Act::Forge(_, forge) => forge(crate::signing::TestKey::of(algorithm), b"").is_some(),
        Act::Replay(Replay::OtherS) => {
            matches!(algorithm, Algorithm::EcdsaP256Sha256 | Algorithm::EcdsaP384Sha384)
        }
        _ => true,
    }
}
