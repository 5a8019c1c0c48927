//! One page that works offline. The template escapes every value, and each is made visible first.

mod comparison;
mod grid;
mod parts;
mod prose;
mod section;

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use sigdiff_core::{Rule, Standing};

use super::style::{counted, grouped};
use super::summary::{self, Counts};
use super::{interop, sources, view};
use crate::campaign::Results;
use crate::campaign::results::Run;
use crate::judge::rulebook;
use crate::store::Kind;
use crate::store::interop::Failure;
use crate::support::text::visible;
use section::Section;

const WIDTH: usize = 400;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    headline: String,
    /// Those that no section has.
    warnings: Vec<String>,
    caveats: Vec<&'static str>,
    sections: &'a [Section<'a>],
    rules: Vec<RuleRow>,
    kinds: Vec<(Kind, &'static str)>,
    grids: Vec<grid::Grid<'a>>,
    pairs: Vec<comparison::Pair>,
    parts: Vec<&'static str>,
    gate: Option<String>,
    runs: String,
    interop: Option<interop::Table<'a>>,
}

impl Page<'_> {
    /// The id of the entry that shows the behaviour behind a failure.
    fn entry_of(&self, failure: &Failure) -> Option<&str> {
        let key = (failure.peer.as_deref()?, failure.behaviour.as_deref()?);
        let mut entries = self.sections.iter().flat_map(|section| &section.entries);
        entries.find(|entry| entry.ranked.behaviour.key() == key).map(|entry| &*entry.id)
    }
}

/// Who goes against one rule.
struct RuleRow {
    rule: Rule,
    sources: sources::Links,
    required: usize,
    open: usize,
}

/// `gaps` say why the results are not whole.
pub(crate) fn render(results: &Results, gaps: &[String]) -> String {
    let ranked = summary::ranked(results);
    let mut warnings = summary::warnings(results, gaps);
    let sections = section::all(results, &ranked, &mut warnings);
    let cards = || sections.iter().flat_map(|it| &it.entries).flat_map(|it| &it.cards);
    let kinds: BTreeSet<_> = results.findings.iter().map(|finding| finding.kind).collect();
    let are_several = sections.len() > 1;
    let page = Page {
        headline: match &sections[..] {
            [only] => only.verdict.clone(),
            _ => headline(results, Counts::of(&ranked)),
        },
        warnings,
        caveats: view::fairness(results),
        sections: &sections,
        rules: rules(results),
        kinds: kinds.into_iter().map(|kind| (kind, view::kind_meaning(kind))).collect(),
        grids: if are_several { grid::all(&sections) } else { Vec::new() },
        pairs: comparison::pairs(results, &sections),
        parts: parts::names()
            .filter(|name| cards().any(|card| card.parts.contains(name)))
            .collect(),
        gate: summary::gate(results),
        runs: runs(results),
        interop: interop::Table::of(results),
    };
    page.render().expect("writing to a string cannot fail")
}

fn headline(results: &Results, counts: Counts) -> String {
    format!(
        "{} differ from the rules in {} ({}), of which {} go against a spec.",
        counted(results.peers.len(), "peer"),
        counted(counts.behaviours, "behaviour"),
        counts.news(),
        counts.required
    )
}

/// The rule that most peers differ on comes first.
fn rules(results: &Results) -> Vec<RuleRow> {
    let mut peers = BTreeMap::<_, BTreeSet<_>>::new();
    for finding in &results.findings {
        if let Some(rule) = finding.rule {
            peers.entry(rule).or_default().insert((finding.standing, &finding.peer));
        }
    }
    let row = |(rule, peers): (Rule, BTreeSet<(Standing, _)>)| {
        let required = peers.iter().filter(|(standing, _)| *standing == Standing::Required).count();
        let sources = sources::links(rulebook::text_of(rule).source);
        RuleRow { rule, sources, required, open: peers.len() - required }
    };
    let mut rows: Vec<_> = peers.into_iter().map(row).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.required + row.open));
    rows
}

fn runs(results: &Results) -> String {
    let run = |run: &Run| {
        let shard = run.shard.as_ref().map(|shard| format!(", shard {shard}")).unwrap_or_default();
        format!("sigdiff {}, seed {}{shard}", run.version, run.seed)
    };
    let runs = if results.runs.is_empty() {
        vec![format!("seed {}", results.seed)]
    } else {
        results.runs.iter().map(run).collect()
    };
    let cases = results.cases.iter().map(|tally| {
        let (count, valid) = (grouped(tally.count), grouped(tally.accepted));
        format!("{count} {} cases, {valid} of them valid", tally.op)
    });
    visible(&runs.into_iter().chain(cases).collect::<Vec<_>>().join("; "))
}
