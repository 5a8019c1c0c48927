//! The findings and behaviours of several runs as one list of each.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::campaign::Results;
use crate::case::Op;
use crate::explain::group_by_evidence;
use crate::store::behaviour::ChangedAnswers;
use crate::store::results::Key;
use crate::store::{Behaviour, Finding};

/// A peer, and a behaviour's id.
type Owner<'a> = (&'a str, &'a str);

/// One run's finding of a cause.
#[derive(Clone, Copy)]
struct Sighting<'a> {
    finding: &'a Finding,
    /// None in results without behaviours.
    owner: Option<Owner<'a>>,
    /// Its place among its behaviour's findings.
    place: usize,
}

pub(super) fn merge(all: &[Results]) -> (Vec<Finding>, Vec<Behaviour>) {
    let kept = one_for_each_cause(sightings(all));
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (position, (sighting, _)) in kept.iter().enumerate() {
        members.entry(sighting.owner).or_default().push(position);
    }
    let findings: Vec<_> = kept
        .iter()
        .map(|(sighting, count)| Finding { count: *count, ..sighting.finding.clone() })
        .collect();

    let ownerless = members.remove(&None).unwrap_or_default();
    let mut behaviours =
        group_by_evidence(&Vec::from_iter(ownerless.iter().map(|&at| findings[at].clone())));
    for behaviour in &mut behaviours {
        behaviour.findings.iter_mut().for_each(|position| *position = ownerless[*position]);
    }
    for (owner, mut behaviour) in summed(all) {
        behaviour.findings = members.remove(&Some(owner)).unwrap_or_default();
        behaviour.findings.sort_by_key(|&position| kept[position].0.place);
        behaviour.new = behaviour.findings.iter().any(|&position| findings[position].new);
        behaviours.push(behaviour);
    }
    Behaviour::sort(&mut behaviours);
    (findings, behaviours)
}

/// `id` is no part of the documented format, so another program's results may lack it.
fn owner(behaviour: &Behaviour) -> Owner<'_> {
    if behaviour.id.is_empty() { (&behaviour.peer, &behaviour.title) } else { behaviour.key() }
}

fn sightings(all: &[Results]) -> BTreeMap<Key, Vec<Sighting<'_>>> {
    let mut by_cause = BTreeMap::<_, Vec<_>>::new();
    for results in all {
        let mut owners = vec![(None, usize::MAX); results.findings.len()];
        for behaviour in &results.behaviours {
            for (place, &position) in behaviour.findings.iter().enumerate() {
                owners[position] = (Some(owner(behaviour)), place);
            }
        }
        for (finding, (owner, place)) in results.findings.iter().zip(owners) {
            by_cause.entry(finding.key()).or_default().push(Sighting { finding, owner, place });
        }
    }
    by_cause
}

/// The gravest, shortest witness of each cause, with the count of all. Runs may put one cause in
/// different behaviours. It then stands in each, as its witnesses show different things.
fn one_for_each_cause(by_cause: BTreeMap<Key, Vec<Sighting<'_>>>) -> Vec<(Sighting<'_>, u64)> {
    let mut kept = Vec::<(Sighting<'_>, u64)>::new();
    for mut sightings in by_cause.into_values() {
        sightings.sort_by_cached_key(|Sighting { finding, .. }| {
            let case = finding.case.to_string();
            (!finding.new, finding.kind, case.len(), case)
        });
        let any_owner = sightings.iter().find_map(|sighting| sighting.owner);
        let mut places = HashMap::new();
        for sighting in sightings {
            let owner = sighting.owner.or(any_owner);
            let place = *places.entry(owner).or_insert(kept.len());
            match kept.get_mut(place) {
                Some((best, count)) => {
                    best.place = best.place.min(sighting.place);
                    *count = count.saturating_add(sighting.finding.count);
                }
                None => kept.push((Sighting { owner, ..sighting }, sighting.finding.count)),
            }
        }
    }
    kept
}

/// Each behaviour once, with all that the runs say of it but its findings.
fn summed(all: &[Results]) -> BTreeMap<Owner<'_>, Behaviour> {
    let mut sums = BTreeMap::<_, Behaviour>::new();
    // A run that missed a behaviour was still judged on ordinary requests, as its others tell.
    let mut judged = HashMap::<(&str, Op), BTreeMap<usize, u64>>::new();
    let mut seen_in = HashMap::<_, (Op, BTreeSet<usize>)>::new();
    for (run, results) in all.iter().enumerate() {
        for behaviour in &results.behaviours {
            let op = results.findings[behaviour.findings[0]].op;
            let most = judged.entry((&behaviour.peer, op)).or_default().entry(run).or_default();
            *most = behaviour.ordinary.of.max(*most);
            seen_in.entry(owner(behaviour)).or_insert((op, BTreeSet::new())).1.insert(run);
            sums.entry(owner(behaviour))
                .and_modify(|sum| add(sum, behaviour))
                .or_insert_with(|| behaviour.clone());
        }
    }
    for (owner, sum) in &mut sums {
        let (op, runs) = &seen_in[owner];
        let others = judged[&(owner.0, *op)].iter().filter(|(run, _)| !runs.contains(run));
        sum.ordinary.of = others.fold(sum.ordinary.of, |of, (_, more)| of.saturating_add(*more));
    }
    sums
}

fn add(sum: &mut Behaviour, other: &Behaviour) {
    sum.uncovered = match (sum.new, other.new) {
        (true, true) => sum.uncovered && other.uncovered,
        (true, false) => sum.uncovered,
        (false, _) => other.uncovered,
    };
    sum.new |= other.new;
    sum.standing = sum.standing.min(other.standing);
    sum.ordinary.failed = sum.ordinary.failed.saturating_add(other.ordinary.failed);
    sum.ordinary.of = sum.ordinary.of.saturating_add(other.ordinary.of);
    // The example of a harmful collision is what shows the harm.
    if sum.example.is_none() || other.harmful && !sum.harmful && other.example.is_some() {
        sum.example.clone_from(&other.example);
    }
    sum.harmful |= other.harmful;
    sum.crashes |= other.crashes;
    sum.changes = ChangedAnswers::summed(sum.changes.iter().chain(&other.changes));
    sum.note = sum.note.take().or_else(|| other.note.clone());
}
