//! Several runs' results as one.

mod behaviours;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::summary::grouped_by;
use crate::campaign::{GateCounts, Results};
use crate::store::behaviour::Answers;
use crate::store::comparison::{Comparison, Difference};

/// Counts add up, and a behaviour or cause that several runs found stands once. The behaviours of
/// each must be [`consistent`].
pub(crate) fn merge(all: Vec<Results>) -> Results {
    let mut merged =
        Results { seed: all.first().map_or(0, |first| first.seed), ..Results::default() };
    (merged.findings, merged.behaviours) = behaviours::merge(&all);
    for results in all {
        merged.runs.extend(results.runs);
        merged.interrupted |= results.interrupted;
        merged.violations.extend(results.violations);
        results.cases.iter().for_each(|tally| merged.tally(tally.op, tally.count, tally.accepted));
        for peer in results.peers {
            match merged.peers.iter_mut().find(|known| known.name == peer.name) {
                Some(known) => {
                    known.compared = known.compared.saturating_add(peer.compared);
                    known.skipped = known.skipped.saturating_add(peer.skipped);
                    known.add_skips(&peer.skips);
                    known.unconfirmed = known.unconfirmed.saturating_add(peer.unconfirmed);
                    if !known.version.split(", ").any(|version| version == peer.version) {
                        known.version.extend([", ", &peer.version]);
                    }
                }
                None => merged.peers.push(peer),
            }
        }
        merged.gate = merged.gate.into_iter().chain(results.gate).reduce(GateCounts::plus);
        merged.checks.extend(results.checks);
        merged.fixed.extend(results.fixed);
        merged.gone.extend(results.gone);
        merged.warnings.extend(results.warnings);
        merged.answers.extend(results.answers);
        merged.interop.extend(results.interop);
        merged.comparisons.extend(results.comparisons);
        merged.left_out.extend(results.left_out);
    }
    merged.checks = super::checklist::merged(merged.checks);
    merged.cases.sort_by_key(|tally| tally.op);
    // Every run gives a pair the same requests.
    let mut met = HashSet::new();
    merged.interop.retain(|pairing| met.insert((pairing.signer.clone(), pairing.verifier.clone())));
    let mut warned = HashSet::new();
    merged.warnings.retain(|warning| warned.insert(warning.clone()));
    merged.left_out.retain(|why| warned.insert(why.clone()));
    keep_what_no_run_found(&mut merged);
    merged.comparisons = summed(merged.comparisons);
    merged.answers = joined(merged.answers);
    merged
}

/// Fails with the cause unless each finding is of a listed peer, and belongs to one behaviour of
/// that peer. Results that have no behaviours at all are those of an earlier release.
pub(crate) fn consistent(results: &Results) -> Result<(), String> {
    let peers: HashSet<_> = results.peers.iter().map(|peer| &peer.name).collect();
    if let Some(stray) = results.findings.iter().find(|finding| !peers.contains(&finding.peer)) {
        return Err(format!("a finding is of `{}`, which is not among `peers`", stray.peer));
    }
    let mut unclaimed: Vec<_> = results.findings.iter().map(Some).collect();
    for behaviour in &results.behaviours {
        let mut claim = |&position: &usize| {
            let finding = unclaimed.get_mut(position).and_then(Option::take);
            finding.is_some_and(|finding| finding.peer == behaviour.peer)
        };
        if behaviour.findings.is_empty() || !behaviour.findings.iter().all(&mut claim) {
            return Err(format!(
                "the behaviour `{}` must list findings of its peer that no other lists",
                behaviour.title
            ));
        }
    }
    match unclaimed.iter().position(Option::is_some) {
        Some(position) if !results.behaviours.is_empty() => {
            Err(format!("finding {position} belongs to no behaviour"))
        }
        _ => Ok(()),
    }
}

/// What one run calls fixed or gone, another may still have found.
fn keep_what_no_run_found(merged: &mut Results) {
    let found: BTreeSet<_> = merged.findings.iter().map(|finding| finding.key()).collect();
    let fixed = merged.fixed.drain(..).map(|fixed| (fixed.key(), fixed));
    let fixed: BTreeMap<_, _> = fixed.filter(|(key, _)| !found.contains(key)).collect();
    merged.fixed = fixed.into_values().collect();
    let titles = merged.behaviours.iter().map(|one| (one.peer.clone(), one.title.clone()));
    let mut titles: HashSet<_> = titles.collect();
    merged.gone.retain(|gone| titles.insert((gone.peer.clone(), gone.title.clone())));
}

fn summed(all: Vec<Comparison>) -> Vec<Comparison> {
    let add_difference = |sum: Difference, other: Difference| Difference {
        count: sum.count.saturating_add(other.count),
        ..sum
    };
    let add = |sum: Comparison, other: Comparison| {
        let by =
            grouped_by([sum.by, other.by].concat(), |it| (it.peer.clone(), it.behaviour.clone()));
        Comparison {
            peers: sum.peers,
            shared: sum.shared.saturating_add(other.shared),
            differing: sum.differing.saturating_add(other.differing),
            by: by
                .into_iter()
                .filter_map(|alike| alike.into_iter().reduce(add_difference))
                .collect(),
        }
    };
    let groups = grouped_by(all, |comparison| comparison.peers.clone());
    groups.into_iter().filter_map(|group| group.into_iter().reduce(add)).collect()
}

fn joined(all: Vec<Answers>) -> Vec<Answers> {
    let join = |mut first: Answers, other: Answers| {
        first.by_peer.extend(other.by_peer);
        first
    };
    let groups = grouped_by(all, |answers| answers.case.clone());
    groups.into_iter().filter_map(|group| group.into_iter().reduce(join)).collect()
}
