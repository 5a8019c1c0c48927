//! The report that fits a screen or two.

mod behaviour;
mod rows;

pub(crate) use rows::{Rows, caret, painted};

use super::style::{BAD, GOOD, NOTABLE, QUIET, STRONG, counted, grouped, paint};
use super::summary::{self, Counts, Ranked};
use super::view;
use crate::campaign::Results;
use crate::store::PeerReport;
use crate::support::text::brief;

pub(crate) const WIDTH: usize = 100;

/// How many entries are shown in full at most, and how many more in a line.
struct Room {
    in_full: usize,
    in_a_line: usize,
}

const ONE_PEER: Room = Room { in_full: 5, in_a_line: 100 };
const SEVERAL_PEERS: Room = Room { in_full: 3, in_a_line: 15 };
const ALL: Room = Room { in_full: usize::MAX, in_a_line: 0 };
/// A red CI job should show all that turned it red, up to this many.
const NEW_IN_FULL: usize = 10;

/// With `all`, every finding is shown in full. `gaps` say why the results are not whole.
pub(crate) fn render(results: &Results, gaps: &[String], all: bool) -> String {
    let ranked = summary::ranked(results);
    let peers = summary::by_peer(results, &ranked);
    let (new, known): (Vec<_>, Vec<_>) = ranked.iter().partition(|one| one.behaviour.new);
    let (mut lines, mut room, entries) = match &peers[..] {
        [(peer, own)] => (
            vec![paint(STRONG, summary::verdict(peer, own))],
            ONE_PEER,
            [&new, &known].map(|part| part.iter().map(|&one| vec![one]).collect()),
        ),
        _ => (
            table(&peers),
            SEVERAL_PEERS,
            [&new, &known]
                .map(|part| summary::grouped_by(part.to_vec(), |one| &one.behaviour.title)),
        ),
    };
    let entries: [Vec<_>; 2] = entries;
    let is_gated = !known.is_empty() || results.gate.is_some_and(|gate| gate.recorded > 0);
    let changed = if is_gated { entries[0].len() } else { 0 };
    let entries: Vec<Vec<_>> = entries.concat();
    let matters = |entry: &&Vec<&Ranked<'_>>| entry[0].matters();
    let in_front = changed + entries[changed..].iter().take_while(matters).count();
    room.in_full = in_front.clamp(1, room.in_full.max(changed.min(NEW_IN_FULL)));
    room.in_a_line = room.in_a_line.max(changed.min(ONE_PEER.in_a_line));
    lines.extend(view::fairness(results).into_iter().map(|caveat| paint(QUIET, caveat)));
    lines.extend(listing(&entries, if all { ALL } else { room }, all, results));
    lines.push(String::new());
    lines.extend(ending(results, gaps, Counts::of(&ranked)));
    [super::interop::lines(results), super::checklist::lines(&results.checks), lines]
        .concat()
        .join("\n")
        + "\n"
}

fn table(peers: &[(&PeerReport, Vec<&Ranked<'_>>)]) -> Vec<String> {
    let name = |peer: &PeerReport| {
        format!("{} {}", summary::peer_name(&peer.name), brief(&peer.version, 40))
    };
    let width = peers.iter().map(|(peer, _)| name(peer).chars().count()).fold(4, usize::max);
    let head = format!("{:width$}  is a              compared   skipped  behaviours   new", "peer");
    let row = |(peer, own): &(&PeerReport, Vec<&Ranked<'_>>)| {
        let Counts { behaviours, new, .. } = Counts::of(own.iter().copied());
        format!(
            "{:width$}  {:14}  {:>10}  {:>8}  {behaviours:>10}  {}",
            name(peer),
            view::peer_kind(peer.kind),
            grouped(peer.compared),
            grouped(peer.skipped),
            paint(if new == 0 { GOOD } else { BAD }, format!("{new:>4}"))
        )
    };
    std::iter::once(paint(STRONG, head)).chain(peers.iter().map(row)).collect()
}

/// An entry is one behaviour, or the same one of several peers.
fn listing(entries: &[Vec<&Ranked<'_>>], room: Room, all: bool, results: &Results) -> Vec<String> {
    let (full, rest) = entries.split_at(room.in_full.min(entries.len()));
    let (short, unseen) = rest.split_at(room.in_a_line.min(rest.len()));
    let mut lines = Vec::new();
    for entry in full {
        lines.push(String::new());
        if all {
            entry.iter().for_each(|one| lines.extend(behaviour::with_findings(one, results)));
        } else {
            lines.extend(behaviour::in_full(entry, results));
        }
    }
    if !rest.is_empty() {
        lines.push(String::new());
        lines.extend(short.iter().map(|entry| behaviour::in_a_line(entry, results)));
        let more = match unseen.iter().map(Vec::len).sum() {
            0 => String::new(),
            count => format!("… and {}. ", counted(count, "more behaviour")),
        };
        lines.push(paint(QUIET, format!("{more}See all in full with --all or --html FILE.")));
    }
    lines
}

/// The commonest reasons for the skips of a run's one peer.
fn skips(results: &Results) -> Vec<String> {
    const MOST_SHOWN: usize = 3;
    let [peer] = &results.peers[..] else { return Vec::new() };
    let mut skips = Vec::from_iter(&peer.skips);
    skips.sort_by_key(|&(_, &count)| std::cmp::Reverse(count));
    let line = |(why, &count): (&String, _)| {
        paint(
            QUIET,
            format!("  {} skipped: {}", grouped(count), crate::support::text::visible(why)),
        )
    };
    skips.into_iter().take(MOST_SHOWN).map(line).collect()
}

fn ending(results: &Results, gaps: &[String], counts: Counts) -> Vec<String> {
    let tallies = results.cases.iter().map(|tally| {
        let share = 100.0 * tally.accepted as f64 / tally.count.max(1) as f64;
        format!("{} {} ({share:.0}% valid)", grouped(tally.count), tally.op)
    });
    let skipped = match &results.peers[..] {
        [peer] if peer.skipped > 0 => format!("; {} skipped", grouped(peer.skipped)),
        _ => String::new(),
    };
    let tallies = tallies.collect::<Vec<_>>().join(", ");
    let tallies = if tallies.is_empty() { "none generated" } else { &tallies };
    let mut lines =
        vec![paint(QUIET, format!("Cases: {tallies}{skipped}; seed {}.", results.seed))];
    lines.extend(skips(results));
    lines.extend(summary::gate(results));
    for PeerReport { name, .. } in &results.peers {
        let line =
            |(word, what)| format!("{} {}: {what}", paint(GOOD, word), summary::peer_name(name));
        lines.extend(summary::mended(results, name).into_iter().map(line));
    }
    lines.extend(summary::warnings(results, gaps).iter().map(|warning| paint(NOTABLE, warning)));
    lines.push(format!(
        "{}, seen in {}: {}.",
        counted(counts.behaviours, "behaviour"),
        counted(counts.findings, "finding"),
        paint(if counts.new == 0 && gaps.is_empty() { GOOD } else { BAD }, counts.news())
    ));
    lines
}
