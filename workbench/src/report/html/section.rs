//! One peer's part of the page: its behaviours in order, each with its findings.

use std::collections::HashMap;

use super::{WIDTH, parts};
use crate::campaign::Results;
use crate::case::Op;
use crate::judge::rulebook;
use crate::report::exhibit::Exhibit;
use crate::report::style::{counted, grouped};
use crate::report::summary::{self, Counts, Ranked};
use crate::report::{checklist, command, sources, view};

use crate::store::behaviour::Example;
use crate::store::{Finding, PeerReport};
use crate::support::text::{brief, visible};

/// How many behaviours a peer's first screen names.
const LEADING: usize = 3;

pub(super) struct Section<'a> {
    pub peer: &'a PeerReport,
    pub name: String,
    pub version: String,
    pub kind: &'static str,
    pub compared: String,
    pub skipped: String,
    pub verdict: String,
    pub counts: Counts,
    pub mended: Vec<(&'static str, String)>,
    pub checks: Vec<checklist::Row>,
    pub warnings: Vec<String>,
    pub entries: Vec<Entry<'a>>,
}

impl Section<'_> {
    /// The new ones first, as in the terminal.
    pub fn leading(&self) -> Vec<&Entry<'_>> {
        let mut entries = Vec::from_iter(&self.entries);
        entries.sort_by_key(|entry| !entry.ranked.behaviour.new);
        entries.into_iter().take(LEADING).collect()
    }

    /// The ids of its checks, for each result that any has.
    pub fn checks_by_result(&self) -> Vec<(&'static str, Vec<&str>)> {
        let having = |result| {
            (
                result,
                Vec::from_iter(
                    self.checks.iter().filter(|it| it.result == result).map(|it| &*it.id),
                ),
            )
        };
        checklist::ORDER
            .map(checklist::word)
            .map(having)
            .into_iter()
            .filter(|(_, ids)| !ids.is_empty())
            .collect()
    }
}

pub(super) struct Entry<'a> {
    pub id: String,
    pub ranked: &'a Ranked<'a>,
    /// Whether it is shown in full before it is asked for.
    pub is_in_front: bool,
    pub mend: Option<String>,
    pub note: Option<String>,
    pub example: Option<Exhibit>,
    /// The minimal example comes first.
    pub cards: Vec<Card<'a>>,
}

pub(super) struct Card<'a> {
    pub id: String,
    pub finding: &'a Finding,
    pub cause: String,
    pub parts: Vec<&'static str>,
    pub exhibit: Exhibit,
    pub rule: Option<RuleView>,
    pub context: String,
    pub command: String,
}

pub(super) struct RuleView {
    pub name: &'static str,
    pub sentence: &'static str,
    pub sources: sources::Links,
}

/// Ids that are safe in an address, and unique in the page.
#[derive(Default)]
struct Ids(HashMap<String, usize>);

impl Ids {
    fn of(&mut self, words: &str) -> String {
        let safe = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
        let slug: String = words.chars().take(120).map(safe).collect();
        match self.0.entry(slug.clone()).and_modify(|times| *times += 1).or_insert(1) {
            1 => slug,
            times => format!("{slug}_{times}"),
        }
    }
}

/// Each takes those of `warnings` that start with its peer's name.
pub(super) fn all<'a>(
    results: &'a Results,
    ranked: &'a [Ranked<'a>],
    warnings: &mut Vec<String>,
) -> Vec<Section<'a>> {
    let mut ids = Ids::default();
    let mut sections = Vec::new();
    for (peer, own) in summary::by_peer(results, ranked) {
        let start = format!("{}: ", visible(&peer.name));
        let own_warnings = warnings.extract_if(.., |warning| warning.starts_with(&start));
        sections.push(Section {
            peer,
            warnings: own_warnings.map(|warning| warning[start.len()..].into()).collect(),
            checks: checklist::rows(results.checks.iter().filter(|check| check.peer == peer.name)),
            name: visible(&peer.name),
            version: brief(&peer.version, 80),
            kind: view::peer_kind(peer.kind),
            compared: grouped(peer.compared),
            skipped: grouped(peer.skipped),
            verdict: summary::verdict(peer, &own),
            counts: Counts::of(own.iter().copied()),
            mended: summary::mended(results, &peer.name),
            entries: own.into_iter().map(|one| entry(one, results, &mut ids)).collect(),
        });
    }
    sections
}

fn entry<'a>(ranked: &'a Ranked<'a>, results: &Results, ids: &mut Ids) -> Entry<'a> {
    let behaviour = ranked.behaviour;
    let exhibit = |example| Exhibit::of_example(example, ranked.lead(), WIDTH);
    let lead = ranked.lead();
    let says_more = |it: &&Example| {
        it.origin.is_some() || (&it.case, &it.partner) != (&lead.case, &lead.partner)
    };
    Entry {
        id: ids.of(&format!("b-{}-{}", behaviour.peer, behaviour.id)),
        ranked,
        is_in_front: ranked.matters(),
        mend: behaviour.mend.as_deref().map(visible),
        note: behaviour.note.as_deref().map(visible),
        example: behaviour.example.as_ref().filter(says_more).map(exhibit),
        cards: ranked
            .findings
            .iter()
            .map(|finding| card(finding, &behaviour.title, results, ids))
            .collect(),
    }
}

fn card<'a>(finding: &'a Finding, title: &str, results: &Results, ids: &mut Ids) -> Card<'a> {
    let Finding { op, profile, peer, case, .. } = finding;
    let rule = finding.rule.map(|rule| {
        let text = rulebook::text_of(rule);
        RuleView {
            name: rule.name(),
            sentence: text.sentence(finding.standing),
            sources: sources::links(text.source),
        }
    });
    let role = if *op == Op::Token { String::new() } else { format!(", as a {}", case.role) };
    let cases = counted(usize::try_from(finding.count).unwrap_or(usize::MAX), "case");
    Card {
        id: ids.of(&format!("f-{op}-{}-{peer}", finding.title())),
        finding,
        cause: visible(&finding.title()),
        parts: parts::of(finding, title),
        exhibit: Exhibit::of_finding(finding, WIDTH),
        rule,
        context: format!("{op} under {profile}{role}; seen in {cases}"),
        command: command::reproducing(finding, results),
    }
}
