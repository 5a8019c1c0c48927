//! The inputs on which peers differ from each other. The page shows those of two chosen peers.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::WIDTH;
use crate::campaign::Results;
use crate::case::{Answer, Case, core_answer};
use crate::judge::symptom;
use crate::report::summary::{self, Ranked};
use crate::report::view::{self, Marked};
use crate::store::Finding;
use crate::support::text::visible;

pub(super) struct Row {
    pub cause: String,
    /// Those of the input's findings, as words for the filters.
    pub rules: String,
    pub kinds: String,
    pub standings: String,
    pub newness: String,
    pub input: Vec<String>,
    pub expected: Vec<Marked>,
    pub sides: Vec<Side>,
}

/// One answer. Its peers and those who answer otherwise are numbers, with spaces between.
pub(super) struct Side {
    pub peers: String,
    pub opponents: String,
    pub lines: Vec<Marked>,
}

/// In the order of the behaviours that the inputs show.
pub(super) fn rows(results: &Results, ranked: &[Ranked<'_>]) -> Vec<Row> {
    let numbers: HashMap<_, _> = results.peers.iter().map(|peer| &peer.name).zip(0..).collect();
    let stored: HashMap<_, _> =
        results.answers.iter().map(|one| (&one.case, &one.by_peer)).collect();
    let findings = ranked.iter().flat_map(|one| one.findings.iter().copied());
    let row = |findings: Vec<&Finding>| {
        let stored = stored.get(&findings[0].case).into_iter().copied().flatten();
        let found = findings.iter().map(|finding| (&finding.peer, &finding.actual));
        let answers = stored.chain(found).filter(|(_, answer)| !matches!(answer, Answer::Skip(_)));
        let answers = answers.filter_map(|(peer, answer)| Some((*numbers.get(peer)?, answer)));
        row(&findings[0].case, &findings, &answers.collect())
    };
    summary::grouped_by(findings, |finding| &finding.case).into_iter().filter_map(row).collect()
}

fn row(case: &Case, findings: &[&Finding], answers: &BTreeMap<usize, &Answer>) -> Option<Row> {
    let mut distinct = Vec::<(&Answer, Vec<usize>)>::new();
    for (&peer, &answer) in answers {
        match distinct.iter_mut().find(|(known, _)| *known == answer) {
            Some((_, peers)) => peers.push(peer),
            None => distinct.push((answer, vec![peer])),
        }
    }
    let expected = core_answer(case);
    let side = |(answer, peers): &(&Answer, Vec<usize>)| {
        let opposed = distinct.iter().filter(|(other, _)| differ(answer, other));
        let opponents = words(opposed.clone().flat_map(|(_, peers)| peers));
        // Where the rules give no result to mark it against, another peer may.
        let mut others = std::iter::once(&expected).chain(opposed.map(|(other, _)| *other));
        let counterpart = others.find(|other| other.output().is_some());
        let lines = view::answer_lines(answer, counterpart.unwrap_or(answer), WIDTH);
        (!opponents.is_empty()).then(|| Side { peers: words(peers), opponents, lines })
    };
    let sides: Vec<_> = distinct.iter().filter_map(side).collect();
    let findings = || findings.iter();
    (!sides.is_empty()).then(|| Row {
        cause: visible(&findings().next().map(|first| first.title()).unwrap_or_default()),
        rules: words(findings().filter_map(|finding| finding.rule)),
        kinds: words(findings().map(|finding| finding.kind)),
        standings: words(findings().map(|finding| finding.standing)),
        newness: words(findings().map(|finding| if finding.new { "new" } else { "known" })),
        input: view::input_lines(case, WIDTH),
        expected: view::answer_lines(&expected, &expected, WIDTH),
        sides,
    })
}

fn differ(first: &Answer, second: &Answer) -> bool {
    first.without_wording() != second.without_wording() && symptom(first, second).is_some()
}

fn words(items: impl IntoIterator<Item: ToString>) -> String {
    let distinct: BTreeSet<_> = items.into_iter().map(|item| item.to_string()).collect();
    Vec::from_iter(distinct).join(" ")
}
