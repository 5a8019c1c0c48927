//! The counts and sentences of a run. Every report takes them from here, so that they agree.
//! All text that leaves here is safe to show.

use std::collections::HashMap;
use std::hash::Hash;

use sigdiff_core::Standing;

use super::style::{counted, grouped};
use crate::campaign::{GateCounts, Results};
use crate::store::behaviour::{ChangedAnswers, Tier};
use crate::store::{Behaviour, Finding, Ordinary, PeerReport};
use crate::support::text::{brief, visible};

const LONGEST_TITLE: usize = 200;
const NAMED_CHANGES: usize = 4;
const NAMED_FIXES: usize = 3;

/// A behaviour in its place among those of its peer.
pub(crate) struct Ranked<'a> {
    pub behaviour: &'a Behaviour,
    /// Counted from 1.
    pub rank: usize,
    /// At least one. Those that make it new come first.
    pub findings: Vec<&'a Finding>,
    /// What stands for the ordinary requests.
    traffic: &'static str,
}

pub(crate) fn ranked(results: &Results) -> Vec<Ranked<'_>> {
    let mut examples = results.behaviours.iter().filter_map(|one| one.example.as_ref());
    let is_own = examples.any(|example| example.origin.is_some());
    let mut ranks = HashMap::<&str, usize>::new();
    let mut all = Vec::new();
    for behaviour in &results.behaviours {
        let rank = ranks.entry(&behaviour.peer).or_default();
        *rank += 1;
        let mut findings: Vec<_> =
            behaviour.findings.iter().map(|&position| &results.findings[position]).collect();
        findings.sort_by_key(|finding| !finding.new);
        let traffic = if is_own { "given input" } else { "ordinary request" };
        all.push(Ranked { behaviour, rank: *rank, findings, traffic });
    }
    all
}

/// Each peer of the run, with its behaviours in order.
pub(crate) fn by_peer<'a>(
    results: &'a Results,
    ranked: &'a [Ranked<'a>],
) -> Vec<(&'a PeerReport, Vec<&'a Ranked<'a>>)> {
    let mut own = HashMap::<&str, Vec<_>>::new();
    ranked.iter().for_each(|one| own.entry(&one.behaviour.peer).or_default().push(one));
    results.peers.iter().map(|peer| (peer, own.remove(&*peer.name).unwrap_or_default())).collect()
}

/// Groups of equal keys, in the order of each one's first item.
pub(crate) fn grouped_by<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<_>>::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups
}

impl<'a> Ranked<'a> {
    /// The minimal example.
    pub fn lead(&self) -> &'a Finding {
        self.findings[0]
    }

    pub fn title(&self) -> String {
        brief(&self.behaviour.title, LONGEST_TITLE)
    }

    /// The first finding that is as firm as the behaviour, and so names its rule.
    pub fn firmest(&self) -> &'a Finding {
        let is_as_firm = |finding: &&Finding| finding.standing == self.behaviour.standing;
        self.findings.iter().copied().find(is_as_firm).unwrap_or(self.lead())
    }

    /// Why it stands where it does, to follow "it".
    pub fn harm(&self) -> String {
        let Ordinary { failed, of } = self.behaviour.ordinary;
        let of_all = counted(usize::try_from(of).unwrap_or(usize::MAX), self.traffic);
        let share = format!("breaks {} of {of_all}", grouped(failed));
        let collides = match self.has_two_requests() {
            true => "lets one signature cover two requests that differ in meaning",
            false => "accepts a request that its signer did not make, or no longer stands behind",
        };
        let rare = if of == 0 { String::new() } else { format!(", but {share}") };
        match self.behaviour.tier() {
            Tier::HarmfulCollision if failed == 0 => collides.into(),
            Tier::HarmfulCollision => format!("{collides}, and {share}"),
            Tier::BreaksOrdinaryRequests => share,
            Tier::Crash => format!("crashes or hangs on some input{rare}"),
            Tier::BreaksRequiredRule => format!("goes against a spec on some input{rare}"),
            Tier::Rest if self.lead().is_regression => "is not what the baseline records".into(),
            Tier::Rest => format!("differs where the specs leave it open{rare}"),
        }
    }

    /// `harm` as a sentence, and what else decides how to take it.
    pub fn reason(&self) -> String {
        let uncovered = self.behaviour.new && self.behaviour.uncovered;
        let remarks = [
            (uncovered, " Your fix did not cause it: a behaviour that is gone used to hide it."),
            (
                self.lead().skipped,
                " A skip fixes nothing: nobody knows what the peer does there now.",
            ),
        ];
        let remarks = remarks.iter().filter(|(holds, _)| *holds).map(|(_, remark)| *remark);
        format!("It {}.{}", self.harm(), remarks.collect::<String>())
    }

    /// From which answer to which the recorded cases went, the commonest first.
    pub fn changes(&self) -> Vec<String> {
        let line = |ChangedAnswers { from, to, count, names, .. }: &ChangedAnswers| {
            let cases = counted(usize::try_from(*count).unwrap_or(usize::MAX), "recorded case");
            let names =
                if names.is_empty() { String::new() } else { format!(": {}", names.join(", ")) };
            brief(&format!("from {from} to {to}, on {cases}{names}"), 2 * LONGEST_TITLE)
        };
        let changes = &self.behaviour.changes;
        let (shown, rest) = changes.split_at(changes.len().min(NAMED_CHANGES));
        let rest = rest.iter().map(|it| it.count).reduce(u64::saturating_add);
        let rest = rest.map(|count| format!("in other ways, on {} more", grouped(count)));
        shown.iter().map(line).chain(rest).collect()
    }

    fn has_two_requests(&self) -> bool {
        self.behaviour.example.as_ref().is_none_or(|example| example.partner.is_some())
    }

    /// `harm` in a word or two.
    pub fn badge(&self) -> String {
        let Ordinary { failed, of } = self.behaviour.ordinary;
        let percent = 100.0 * failed as f64 / of.max(1) as f64;
        match self.behaviour.tier() {
            Tier::HarmfulCollision if self.has_two_requests() => "collision".into(),
            Tier::HarmfulCollision => "unsafe".into(),
            Tier::BreaksOrdinaryRequests if percent < 1.0 => "breaks <1%".into(),
            Tier::BreaksOrdinaryRequests => format!("breaks {}%", percent.floor()),
            Tier::Crash => "crash".into(),
            Tier::Rest if self.lead().is_regression => "changed".into(),
            Tier::BreaksRequiredRule | Tier::Rest => self.behaviour.standing.to_string(),
        }
    }

    /// Whether it is harmful or breaks ordinary requests, and so is shown in full.
    pub fn matters(&self) -> bool {
        self.behaviour.tier() <= Tier::BreaksOrdinaryRequests
    }

    pub fn is_grave(&self) -> bool {
        self.behaviour.tier() != Tier::Rest
    }

    pub fn newness(&self) -> &'static str {
        match self.behaviour {
            Behaviour { new: false, .. } => "known",
            Behaviour { uncovered: true, .. } => "uncovered",
            _ => "new",
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub behaviours: usize,
    pub new: usize,
    pub required: usize,
    pub findings: usize,
}

impl Counts {
    pub fn of<'a>(ranked: impl IntoIterator<Item = &'a Ranked<'a>>) -> Self {
        ranked.into_iter().fold(Self::default(), |sum, Ranked { behaviour, .. }| Self {
            behaviours: sum.behaviours + 1,
            new: sum.new + usize::from(behaviour.new),
            required: sum.required + usize::from(behaviour.standing == Standing::Required),
            findings: sum.findings + behaviour.findings.len(),
        })
    }

    pub fn news(self) -> String {
        if self.new == 0 { "nothing new".into() } else { format!("{} new", self.new) }
    }
}

pub(crate) fn peer_name(name: &str) -> String {
    brief(name, 70)
}

/// One sentence on one peer.
pub(crate) fn verdict(peer: &PeerReport, own: &[&Ranked<'_>]) -> String {
    let name = format!("{} {}", peer_name(&peer.name), brief(&peer.version, 40));
    let (name, counts) = (name.trim_end(), Counts::of(own.iter().copied()));
    let Some(worst) = own.first() else {
        let compared = counted(usize::try_from(peer.compared).unwrap_or(usize::MAX), "comparison");
        return format!("{name} shows no difference in {compared}.");
    };
    let who = match &worst.lead().between {
        Some(it) => format!("{} and {} differ", peer_name(&it.first), peer_name(&it.second)),
        None => format!("{name} differs from the rules"),
    };
    let subject = if own.len() == 1 { "it" } else { "the worst" };
    format!(
        "{who} in {} ({}), and {subject} {}.",
        counted(counts.behaviours, "behaviour"),
        counts.news(),
        worst.harm()
    )
}

/// What became of the recorded answers, and how the other cases were judged.
pub(crate) fn gate(results: &Results) -> Option<String> {
    let GateCounts {
        recorded, unchanged, mended, changed, unrecorded, known, new, unasked, ..
    } = results.gate.filter(|gate| gate.recorded > 0 || gate.unasked > 0)?;
    let [recorded, unchanged, mended, changed] =
        [recorded, unchanged, mended, changed].map(grouped);
    let mut text = format!(
        "Recorded answers: {recorded} asked, {unchanged} unchanged, {mended} mended, {changed} changed"
    );
    if unasked > 0 {
        text += &format!("; this run leaves out {} more", grouped(unasked));
    }
    if unrecorded > 0 {
        let [all, known, new] = [unrecorded, known, new].map(grouped);
        text += &format!(
            ". Cases with no record: {all}, of which {known} differ in a known way and {new} in a new one"
        );
    }
    Some(text + ".")
}

/// A line for each of a peer's behaviours that is gone, and one for its stale baseline entries.
pub(crate) fn mended(results: &Results, peer: &str) -> Vec<(&'static str, String)> {
    let gone = results.gone.iter().filter(|gone| gone.peer == peer);
    let mut lines: Vec<_> = gone.map(|gone| ("gone", brief(&gone.title, LONGEST_TITLE))).collect();
    let fixed = results.fixed.iter().filter(|fixed| fixed.peer == peer);
    let causes: Vec<_> = fixed.map(|fixed| brief(&fixed.key().cause, 60)).collect();
    let (named, others) = causes.split_at(causes.len().min(NAMED_FIXES));
    if !named.is_empty() {
        let more =
            if others.is_empty() { "".into() } else { format!(" and {} more", others.len()) };
        let named = named.join(", ");
        lines.push(("fixed", format!("{named}{more}, which --accept drops from the baseline.")));
    }
    lines
}

/// What the reader must know before trusting the counts. `gaps` say why the results are not whole.
pub(crate) fn warnings(results: &Results, gaps: &[String]) -> Vec<String> {
    let bugs = results.violations.iter().map(|violation| format!("A bug in sigdiff: {violation}"));
    let unconfirmed = results.peers.iter().filter(|peer| peer.unconfirmed > 0).map(|peer| {
        format!(
            "{} died or hung {} without an input that does so in a fresh process.",
            peer_name(&peer.name),
            counted(usize::try_from(peer.unconfirmed).unwrap_or(usize::MAX), "time")
        )
    });
    bugs.chain(unconfirmed)
        .chain(results.warnings.iter().map(|warning| visible(warning)))
        .chain(gaps.iter().map(|gap| format!("This is only part of a run: {gap}.")))
        .collect()
}
