//! One behaviour, at three lengths.

use super::{Rows, WIDTH};
use crate::campaign::Results;
use crate::judge::rulebook;
use crate::report::command;
use crate::report::exhibit::Exhibit;
use crate::report::style::{BAD, NOTABLE, QUIET, STRONG, paint};
use crate::report::summary::{Ranked, peer_name};
use crate::store::Finding;
use crate::support::text::{brief, visible};

const LONGEST_COMMAND: usize = 1200;
const LONGEST_REMARK: usize = 4 * WIDTH;

/// `entry` holds the same behaviour of one peer or more. The first stands for all.
pub(super) fn in_a_line(entry: &[&Ranked<'_>], results: &Results) -> String {
    let one = entry[0];
    let badge = paint(if one.is_grave() { BAD } else { NOTABLE }, format!("[{}]", one.badge()));
    let new =
        if one.behaviour.new { paint(BAD, one.newness().to_uppercase() + " ") } else { "".into() };
    let title = paint(STRONG, one.title());
    if results.peers.len() == 1 {
        return format!("{}. {new}{title}  {badge}", one.rank);
    }
    let peers: Vec<_> = entry.iter().map(|one| peer_name(&one.behaviour.peer)).collect();
    format!("{new}{title}  {badge} {}", peers.join(", "))
}

pub(super) fn in_full(entry: &[&Ranked<'_>], results: &Results) -> Vec<String> {
    let (one, mut rows) = (entry[0], Rows::default());
    let behaviour = one.behaviour;
    let remark = |text: &Option<String>| text.as_deref().map(|text| brief(text, LONGEST_REMARK));
    rows.add("changed", one.changes());
    rows.add("mend", remark(&behaviour.mend));
    rows.add("rule", rule(one.lead()));
    rows.add("note", remark(&behaviour.note));
    let minimal = Exhibit::of_finding(one.lead(), WIDTH);
    let example = behaviour.example.as_ref().map(|it| Exhibit::of_example(it, one.lead(), WIDTH));
    let says_more = |example: &Exhibit| {
        example.origin.is_some() || relevant_input(example) != relevant_input(&minimal)
    };
    example.filter(says_more).inspect(|example| add(&mut rows, example));
    add(&mut rows, &minimal);
    if one.firmest().standing < one.lead().standing {
        rows.add("also", rule(one.firmest()));
        add(&mut rows, &Exhibit::of_finding(one.firmest(), WIDTH));
    }
    let mut lines = vec![in_a_line(entry, results), format!("  {}", one.reason())];
    lines.extend(rows.into_lines());
    lines.push(reproducing(one.lead(), results));
    lines
}

pub(super) fn with_findings(one: &Ranked<'_>, results: &Results) -> Vec<String> {
    let mut lines = in_full(&[one], results);
    for finding in &one.findings[1..] {
        let mut rows = Rows::default();
        let new = if finding.new { ", new" } else { "" };
        let (cause, Finding { kind, standing, .. }) = (visible(&finding.title()), finding);
        rows.add("also", [paint(STRONG, format!("{cause}: {kind}, {standing}{new}"))]);
        add(&mut rows, &Exhibit::of_finding(finding, WIDTH));
        lines.extend(rows.into_lines());
        lines.push(reproducing(finding, results));
    }
    lines
}

fn rule(finding: &Finding) -> Option<String> {
    let rule = finding.rule?;
    Some(format!("{rule}, {} ({})", finding.standing, rulebook::text_of(rule).source))
}

fn add(rows: &mut Rows, exhibit: &Exhibit) {
    rows.add(exhibit.label, relevant_input(exhibit));
    rows.add("from", exhibit.origin.clone());
    for (position, (name, lines)) in exhibit.answers.iter().enumerate() {
        rows.add_answer(name, lines, position + 1 == exhibit.answers.len());
    }
    if let Some(partner) = &exhibit.partner {
        let changed = partner.input.iter().filter(|line| !exhibit.input.contains(line));
        let changed: Vec<_> = changed.cloned().collect();
        rows.add(partner.label, if changed.is_empty() { partner.input.clone() } else { changed });
    }
    exhibit.was.iter().for_each(|was| rows.add_answer("was", was, false));
    rows.add("verdict", exhibit.verdict.clone());
}

/// Where one component of a base differs: the message's first line, and that component's fields.
fn relevant_input(exhibit: &Exhibit) -> Vec<String> {
    let differing = exhibit.telling_line().filter(|line| line.differs);
    let component = differing.and_then(|line| line.before.strip_prefix('"')?.split_once('"'));
    let is_alone = !exhibit.input.iter().any(|line| line == "(in answer to)");
    let Some((name, _)) = component.filter(|(name, _)| is_alone && *name != "@signature-params")
    else {
        return exhibit.input.clone();
    };
    let field = format!("{}:", if name == "@authority" { "host" } else { name });
    let is_relevant =
        |line: &str| line.trim_start_matches("(trailer) ").to_lowercase().starts_with(&field);
    let lines = exhibit.input.iter().enumerate();
    lines.filter(|(at, line)| *at == 0 || is_relevant(line)).map(|(_, line)| line.clone()).collect()
}

fn reproducing(finding: &Finding, results: &Results) -> String {
    let command = command::reproducing(finding, results);
    if command.len() > LONGEST_COMMAND {
        return paint(QUIET, "  (too long to show; --html has the command, --json the case)");
    }
    paint(QUIET, format!("  $ {command}"))
}
