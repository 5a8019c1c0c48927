//! From causes to behaviours: one for each likely change to the peer's code, the worst first.

mod folding;
mod symptoms;
mod wording;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::cause::Attributed;
use crate::store::behaviour::{ChangedAnswers, Example};
use crate::store::{Behaviour, Finding, Ordinary};

/// The causes of one behaviour, the most telling first.
#[derive(Clone)]
struct Group<'a> {
    id: String,
    title: String,
    mend: Option<String>,
    members: Vec<&'a Attributed>,
}

/// The behaviours and findings of one peer.
#[derive(Default)]
pub(crate) struct Triage {
    /// Their positions are those in `findings`.
    pub behaviours: Vec<Behaviour>,
    pub findings: Vec<Finding>,
}

/// Where a cause stands among a peer's behaviours, whether reports list it or not.
pub(crate) struct Placed<'a> {
    pub cause: &'a Attributed,
    pub behaviour: String,
    pub title: String,
    /// Its place among the findings that its behaviour lists.
    pub rank: Option<usize>,
}

/// `ordinary` is the number of ordinary requests on which the peer was judged.
pub(crate) fn triage(causes: &[Attributed], ordinary: u64) -> (Triage, Vec<Placed<'_>>) {
    let all = groups(causes);
    let listed = Vec::from_iter(all.iter().filter_map(Group::listed));
    let mut owned = findings(&Vec::from_iter(&listed));
    owned.sort_by_cached_key(|(_, _, finding)| finding.key());
    let behaviour = |(number, group): (usize, &Group<'_>)| {
        let own = owned.iter().enumerate().filter(|(_, (owner, ..))| *owner == number);
        let by_rank = BTreeMap::from_iter(own.map(|(position, (_, rank, _))| (rank, position)));
        group.behaviour(by_rank.into_values().collect(), ordinary)
    };
    let behaviours = listed.iter().enumerate().map(behaviour).collect();
    let mut placed = Vec::new();
    for Group { id, title, members, .. } in all {
        placed.extend(members.into_iter().map(|cause| {
            let own = owned.iter().find(|(.., finding)| std::ptr::eq(*finding, &cause.finding));
            let rank = own.map(|&(_, rank, _)| rank);
            Placed { cause, behaviour: id.clone(), title: title.clone(), rank }
        }));
    }
    let findings = owned.into_iter().map(|(.., finding)| finding.clone()).collect();
    (Triage { behaviours, findings }, placed)
}

/// The behaviours of findings that were stored without any.
pub(crate) fn group_by_evidence(findings: &[Finding]) -> Vec<Behaviour> {
    let causes = Vec::from_iter(findings.iter().map(Attributed::of_stored));
    let behaviour = |group: &Group<'_>| {
        let position = |member: &&Attributed| causes.element_offset(member);
        group.behaviour(group.members.iter().filter_map(position).collect(), 0)
    };
    let mut behaviours = Vec::from_iter(groups(&causes).iter().map(behaviour));
    Behaviour::sort(&mut behaviours);
    behaviours
}

fn groups(causes: &[Attributed]) -> Vec<Group<'_>> {
    let mut by_peer = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for cause in causes {
        by_peer
            .entry(&cause.finding.peer)
            .or_default()
            .entry(cause.deviation.group())
            .or_default()
            .push(cause);
    }
    let of_peer = |by_id: BTreeMap<_, _>| {
        let mut groups = Vec::from_iter(by_id.into_iter().map(Group::new));
        symptoms::move_to_their_source(&mut groups);
        folding::fold(groups)
    };
    let mut groups = Vec::from_iter(by_peer.into_values().flat_map(of_peer));
    groups.iter_mut().for_each(|group| group.members.sort_by_key(|member| !member.finding.new));
    groups
}

/// Each with its group's number and its rank there. One input may show two behaviours; its cause
/// is then listed once, unless the second behaviour needs it.
fn findings<'a>(groups: &[&Group<'a>]) -> Vec<(usize, usize, &'a Finding)> {
    let members = groups.iter().enumerate().flat_map(|(number, group)| {
        group.members.iter().enumerate().map(move |(rank, member)| (number, rank, &member.finding))
    });
    let mut members = Vec::from_iter(members);
    members.sort_by_key(|&(number, rank, finding)| {
        (groups[number].members.len() > 1, !finding.new, rank)
    });
    let (mut keys, mut shown) = (BTreeSet::new(), BTreeSet::new());
    members.retain(|&(number, _, finding)| {
        let is_needed =
            keys.insert(finding.key()) | !shown.contains(&(number, finding.new, finding.standing));
        if is_needed {
            shown.insert((number, finding.new, finding.standing));
        }
        is_needed
    });
    members
}

impl<'a> Group<'a> {
    fn new((id, mut members): (String, Vec<&'a Attributed>)) -> Self {
        members.sort_by_cached_key(|Attributed { finding, broken, .. }| {
            let weight = (
                Reverse(broken.numbers.len()),
                finding.standing,
                finding.title().matches('+').count(),
            );
            (finding.skipped, weight, finding.kind, Reverse(finding.count))
        });
        Self {
            id,
            title: wording::title(&members),
            mend: wording::mend(&members[0].deviation),
            members,
        }
    }

    /// Less the causes that only the baseline's own inputs showed.
    fn listed(&self) -> Option<Self> {
        let mut listed = self.clone();
        listed.members.retain(|member| member.is_listed);
        (!listed.members.is_empty()).then_some(listed)
    }

    fn behaviour(&self, findings: Vec<usize>, ordinary: u64) -> Behaviour {
        let members = || self.members.iter();
        let first = self.members[0];
        let broken = BTreeSet::from_iter(members().flat_map(|member| &member.broken.numbers));
        let harm = members().find_map(|member| member.harm.as_ref());
        let examples = members().filter_map(|member| member.broken.example.as_ref());
        let example = examples.min_by_key(|(causes, _)| causes).map(|(_, example)| example);
        let is_users = |example: &&Example| example.origin.is_some();
        let readings = BTreeSet::from_iter(
            members().flat_map(|member| wording::reading_names(&member.deviation)),
        );
        let mut shares = members().map(|member| member.own_share).filter(|share| share.of > 0);
        let own_share = shares.next().filter(|_| broken.is_empty()).map(|first| {
            shares.fold(first, |sum, share| Ordinary {
                failed: sum.failed + share.failed,
                of: sum.of + share.of,
            })
        });
        let mut notes = Vec::new();
        for note in members().filter_map(|member| member.finding.note.as_deref()) {
            notes.extend(Some(note).filter(|note| !notes.contains(note)));
        }
        let mut new = members().filter(|member| member.finding.new).peekable();
        Behaviour {
            peer: first.finding.peer.clone(),
            title: self.title.clone(),
            readings: Vec::from_iter(readings),
            standing: members()
                .map(|member| member.finding.standing)
                .fold(first.finding.standing, Ord::min),
            new: first.finding.new,
            ordinary: own_share.unwrap_or(Ordinary { failed: broken.len() as u64, of: ordinary }),
            findings,
            id: self.id.clone(),
            mend: self.mend.clone(),
            harmful: harm.is_some(),
            crashes: members().any(|member| member.finding.kind.is_failure()),
            uncovered: new.peek().is_some() && new.all(|member| member.is_uncovered),
            example: example.filter(is_users).or(harm).or(example).cloned(),
            changes: ChangedAnswers::summed(members().flat_map(|member| &member.changes)),
            note: (!notes.is_empty()).then(|| notes.join(" ")),
        }
    }
}
