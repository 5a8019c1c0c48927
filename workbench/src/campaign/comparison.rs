//! Every peer of a run against every other, from the answers that they gave anyway.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::Results;
use super::answered::Answered;
use super::peer_run::{PeerRun, Place};
use crate::gate::MarkKind;
use crate::store::Behaviour;
use crate::store::comparison::{Comparison, Difference};
use crate::suite::Number;

/// For each peer and operation, so that a long run's memory is bounded.
const MOST_CASES: usize = 100_000;

/// One peer's answers, as far as a comparison needs them.
#[derive(Default)]
pub(super) struct Digests(BTreeMap<Place, HashMap<u64, Digest>>);

struct Digest {
    case: u64,
    number: Option<Number>,
    /// How often the run had the case.
    times: u64,
    kind: MarkKind,
    is_right: bool,
    /// A result's values, or else a refusal's code. Those that both peers give are compared.
    values: [Option<u64>; 4],
    /// The group of the cause that it shows.
    group: Option<String>,
}

/// The `id` of the behaviour that each group of causes went into.
pub(super) type Folded = HashMap<String, String>;

struct Party<'a> {
    run: &'a PeerRun,
    digests: &'a Digests,
    folded: &'a Folded,
    behaviours: Vec<&'a Behaviour>,
}

impl Digests {
    pub fn absorb(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn note(&mut self, place: Place, answered: &Answered, group: Option<&str>) {
        let Answered { posed, mark, told, .. } = answered;
        let (digests, asked) = (self.0.entry(place).or_default(), &posed.asked);
        if mark.kind == MarkKind::Skip || digests.len() >= MOST_CASES {
            return;
        }
        let (case, is_signed) = (hash(&asked.case), asked.case.signed.is_some());
        let only = |value| [value, None, None, None];
        let values = match told.answer.output() {
            // Its bytes are of a case that was fitted to this peer.
            Some(_) if is_signed => {
                only(Some(hash(Vec::from_iter(mark.under.iter().map(|it| it.name())))))
            }
            Some(output) => output.values().map(|(_, value)| value.map(hash)),
            None => only(mark.code.as_ref().filter(|_| asked.has_one_right_code()).map(hash)),
        };
        let digest = || Digest {
            case,
            number: posed.number,
            times: 0,
            kind: mark.kind,
            is_right: mark.is_right,
            values,
            group: group.map(String::from),
        };
        let key = posed.number.filter(|_| is_signed).map_or(case, hash);
        digests.entry(key).or_insert_with(digest).times += 1;
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

impl Digest {
    /// As `--between` has it: a crash or a hang agrees with nothing.
    fn differs_from(&self, other: &Self, is_signed: bool) -> bool {
        let mut values = self.values.iter().zip(&other.values).filter_map(|(a, b)| a.zip(*b));
        let is_unlike = self.kind != other.kind
            || matches!(self.kind, MarkKind::Crash | MarkKind::Hang)
            || values.any(|(ours, theirs)| ours != theirs)
            || (is_signed && self.is_right != other.is_right);
        is_unlike && !(self.is_right && other.is_right)
    }
}

/// `folded` is by the peer's name.
pub(super) fn all(
    runs: &[PeerRun],
    folded: &HashMap<String, Folded>,
    results: &Results,
) -> Vec<Comparison> {
    let mut parties = Vec::from_iter(runs.iter().filter_map(|run| {
        let name = &run.tested.info.name;
        let behaviours = results.behaviours.iter().filter(|it| it.peer == *name).collect();
        Some(Party { run, digests: run.digests.as_ref()?, folded: folded.get(name)?, behaviours })
    }));
    parties.sort_by_key(Party::name);
    let with_later =
        |(at, first)| parties[at + 1..].iter().map(move |second| compare([first, second], results));
    parties.iter().enumerate().flat_map(with_later).collect()
}

fn compare(pair: [&Party<'_>; 2], results: &Results) -> Comparison {
    let (mut shared, mut differing) = (0, 0);
    let mut counts = BTreeMap::<(&str, &str), u64>::new();
    for (&place, firsts) in &pair[0].digests.0 {
        let Some(seconds) = pair[1].digests.0.get(&place) else { continue };
        for digests in firsts.iter().filter_map(|(key, first)| Some([first, seconds.get(key)?])) {
            let times = digests[0].times.min(digests[1].times);
            shared += times;
            if let Some(behaviours) = difference(pair, place, digests) {
                differing += times;
                behaviours.iter().for_each(|it| *counts.entry(it.key()).or_default() += times);
            }
        }
    }
    for [one, other] in [pair, [pair[1], pair[0]]] {
        for behaviour in one.behaviours.iter().filter(|it| !other.has(it)) {
            let mut findings = behaviour.findings.iter().map(|&at| &results.findings[at]);
            if findings.any(|it| {
                it.title().contains(':') && other.run.lanes.contains_key(&(it.profile, it.op))
            }) {
                counts.entry(behaviour.key()).or_default();
            }
        }
    }
    let by = counts.into_iter().map(|((peer, behaviour), count)| Difference {
        peer: peer.into(),
        behaviour: behaviour.into(),
        count,
    });
    Comparison { peers: pair.map(|it| it.name().into()), shared, differing, by: by.collect() }
}

/// The behaviours by which two answers differ. None if they agree.
fn difference<'a>(
    pair: [&Party<'a>; 2],
    place: Place,
    digests: [&Digest; 2],
) -> Option<Vec<&'a Behaviour>> {
    if !digests[0].differs_from(digests[1], place.1.signed_role().is_some()) {
        return None;
    }
    let shown = [0, 1].map(|at| pair[at].behaviour_of(place, digests[at]));
    let unshared = [0, 1].map(|at| shown[at].filter(|it| !pair[1 - at].has(it)));
    match (unshared, shown) {
        ([None, None], [None, None]) => Some(Vec::new()),
        // The other has the behaviour too, and was given the case in a form that does not show it.
        ([None, None], _) if digests[0].case != digests[1].case => None,
        ([None, None], behaviours) | (behaviours, _) => {
            Some(behaviours.into_iter().flatten().collect())
        }
    }
}

impl<'a> Party<'a> {
    fn name(&self) -> &'a str {
        &self.run.tested.info.name
    }

    fn has(&self, behaviour: &Behaviour) -> bool {
        self.behaviours.iter().any(|own| own.id == behaviour.id)
    }

    fn behaviour_of(&self, place: Place, digest: &Digest) -> Option<&'a Behaviour> {
        let recorded = || {
            let (lane, number) = (self.run.lanes.get(&place)?, digest.number?);
            let filed = lane.news.get(&number).map_or(lane.table.get(number), Option::as_ref);
            filed?.behaviour.as_deref()
        };
        let group = digest.group.as_deref().or_else(recorded).filter(|_| !digest.is_right)?;
        let id = self.folded.get(group).map_or(group, String::as_str);
        // A green run explains nothing, and so folds nothing.
        let lists_it = |it: &&Behaviour| it.readings.iter().any(|name| name == group);
        let own = || self.behaviours.iter().copied();
        own().find(|it| it.id == id).or_else(|| own().find(lists_it))
    }
}
