//! What sets each peer apart from each other one. The page shows it for two chosen peers.

use std::collections::HashMap;

use super::section::{Entry, Section};
use crate::campaign::Results;
use crate::case::{Answer, Case};
use crate::judge::symptom;
use crate::report::style::grouped;
use crate::store::comparison::Comparison;

pub(super) struct Pair {
    /// Their places among the sections.
    pub numbers: [usize; 2],
    pub verdict: String,
    /// Words of the form `ID:CASES`, the worst behaviour first.
    pub behaviours: String,
}

/// A peer's answer to a case.
type Known<'a> = HashMap<(&'a str, &'a Case), &'a Answer>;

pub(super) fn pairs(results: &Results, sections: &[Section<'_>]) -> Vec<Pair> {
    let stored = results.comparisons.iter().map(|it| (it.peers.each_ref().map(String::as_str), it));
    let (stored, known) = (HashMap::<_, _>::from_iter(stored), known_answers(results));
    let pair = |numbers: [usize; 2]| {
        let both = numbers.map(|number| &sections[number]);
        let mut names = both.map(|section| &*section.peer.name);
        names.sort();
        let (verdict, mut entries) = match stored.get(&names) {
            Some(comparison) => from_answers(comparison, both),
            None => from_findings(&known, both),
        };
        entries.sort_by_key(|(entry, count)| {
            (entry.ranked.behaviour.tier(), std::cmp::Reverse(*count))
        });
        let words =
            Vec::from_iter(entries.iter().map(|(entry, count)| format!("{}:{count}", entry.id)));
        let verdict = format!("{} and {} {verdict}.", both[0].name, both[1].name);
        Pair { numbers, verdict, behaviours: words.join(" ") }
    };
    let count = sections.len();
    (0..count)
        .flat_map(|first| (first + 1..count).map(move |second| [first, second]))
        .map(pair)
        .collect()
}

fn from_answers<'a>(
    comparison: &Comparison,
    both: [&'a Section<'a>; 2],
) -> (String, Vec<(&'a Entry<'a>, u64)>) {
    let counts = comparison.by.iter().map(|it| ((&*it.peer, &*it.behaviour), it.count));
    let counts = HashMap::<_, _>::from_iter(counts);
    let entries = both.into_iter().flat_map(|section| &section.entries);
    let entries = entries.filter_map(|it| Some((it, *counts.get(&it.ranked.behaviour.key())?)));
    let (entries, shared) = (Vec::from_iter(entries), grouped(comparison.shared));
    let verdict = match (comparison.shared, comparison.differing) {
        (0, _) => "answered no case in common".into(),
        (_, 0) if entries.is_empty() => format!("agree on all {shared} cases that both answered"),
        (_, 0) => format!(
            "differ in the checks, and agree on the {shared} other cases that both answered"
        ),
        (_, count) => {
            format!("differ on {} of the {shared} cases that both answered", grouped(count))
        }
    };
    (verdict, entries)
}

/// For peers of separate runs, and for results of an earlier release.
fn from_findings<'a>(
    known: &Known<'_>,
    both: [&'a Section<'a>; 2],
) -> (String, Vec<(&'a Entry<'a>, u64)>) {
    let mut entries = Vec::new();
    for [one, other] in [both, [both[1], both[0]]] {
        let sets_apart = |entry: &&Entry<'_>| {
            let differs = entry.ranked.findings.iter().filter_map(|finding| {
                let theirs = known.get(&(&*other.peer.name, &finding.case))?;
                Some(symptom(theirs, &finding.actual).is_some())
            });
            let is_shared = || {
                other
                    .entries
                    .iter()
                    .any(|it| it.ranked.behaviour.title == entry.ranked.behaviour.title)
            };
            differs.max().unwrap_or_else(|| !is_shared())
        };
        entries.extend(one.entries.iter().filter(sets_apart).map(|entry| (entry, 0)));
    }
    (
        "are compared by their findings alone, since these results lack their other answers".into(),
        entries,
    )
}

fn known_answers(results: &Results) -> Known<'_> {
    let stored = results.answers.iter().flat_map(|answers| {
        answers.by_peer.iter().map(|(peer, answer)| ((&**peer, &answers.case), answer))
    });
    let found = results.findings.iter().map(|it| ((&*it.peer, &it.case), &it.actual));
    stored.chain(found).filter(|(_, answer)| !matches!(answer, Answer::Skip(_))).collect()
}
