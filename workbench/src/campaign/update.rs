//! What `--accept` takes from a run.

use std::collections::BTreeMap;

use super::Results;
use super::answered::{self, Answered};
use super::lane::{Lane, pinned};
use super::listing::summary;
use super::peer_run::{PeerRun, Place};
use crate::explain::{Placed, Triage};
use crate::gate::{
    Baseline, Entry, Listed, Listing, Mark, MarkKind, Packed, Pin, RecordUpdate, Shown, Update,
    Witness,
};
use crate::judge::Asked;
use crate::store::{Finding, Ordinary};
use crate::support::error::Error;
use crate::support::interrupt::or_if_stopped;

impl Baseline {
    /// Records the answers of a run, adds its behaviours and drops what it reported as fixed. Notes
    /// stay with their behaviour, and all that the run did not ask stays as it is.
    ///
    /// Results that were read from a file, or that a new finding was taken out of, do not hold
    /// every answer. Then only the witnesses of their new findings are pinned.
    pub fn accept(&mut self, results: &Results) {
        match &results.updates {
            Some((updates, new)) if *new == results.new_findings().count() => {
                updates.iter().for_each(|update| self.update(update));
            }
            _ => results
                .peers
                .iter()
                .for_each(|peer| self.update(&of_findings(self, results, &peer.name))),
        }
    }
}

/// `fixed` tells the stored witnesses that no longer show anything.
pub(super) fn of_run(
    run: &PeerRun,
    triage: &Triage,
    placed: &[Placed<'_>],
    fixed: impl Fn(&Lane, &Pin, &Witness) -> bool,
) -> Result<Update, Error> {
    let (peer, profiles) = (run.tested.info.name.clone(), run.profile_names());
    let withdrawn = run.withdrawn();
    let is_whole = run.is_whole() && run.tested.rival.is_none();
    // Then the stored witnesses and figures hold, and a narrow run has no better ones.
    let only_adds = withdrawn.is_empty()
        && run.lanes.values().all(Lane::is_as_recorded)
        && !(is_whole
            && (run.plan.is_for_accept || run.baseline.listing(&peer, &profiles).is_none()));
    let is_kept = |it: &&Placed<'_>| it.cause.lasts && !(only_adds && it.cause.is_accepted);
    let mut placed = Vec::from_iter(placed.iter().filter(is_kept));
    placed.sort_by_key(|it| (it.rank.is_none(), it.rank));

    let mut records = Vec::new();
    for (&place, lane) in &run.lanes {
        let own = Vec::from_iter(placed.iter().copied().filter(|it| place_of(it) == place));
        let mut record = of_lane(lane);
        if !only_adds {
            let is_shown = |pin: &Pin, witness: &Witness| {
                own.iter().any(|it| it.cause.finding.key() == witness.key(&peer, &pin.case))
            };
            renew_pins(&mut record, lane, |pin, it| !is_shown(pin, it) && !fixed(lane, pin, it));
        }
        for placed in own {
            record.pins.push(pin_of(run, lane, placed)?);
        }
        records.push(record);
    }
    let gone = withdrawn.iter().map(|it| RecordUpdate::new(&it.profile, it.op));
    records.extend(gone.map(|record| RecordUpdate { is_withdrawn: true, ..record }));

    let behaviours =
        triage.behaviours.iter().filter(|it| placed.iter().any(|one| one.behaviour == it.id));
    let behaviours = Vec::from_iter(behaviours.map(summary));
    let listed = match (only_adds, is_whole) {
        (true, _) => {
            // Every ordinary request has its recorded answer, so what is added breaks none.
            let rare = |it| crate::gate::Summary { ordinary: Ordinary::default(), ..it };
            Listed::More(behaviours.into_iter().map(rare).collect())
        }
        (_, true) => Listed::Whole(Listing { peer: peer.clone(), profiles, behaviours }),
        _ => Listed::Part,
    };
    let mut entries = BTreeMap::new();
    for Placed { cause, behaviour, title, .. } in placed {
        entries.entry(behaviour).or_insert_with(|| entry(&cause.finding, behaviour, title));
    }
    Ok(Update { peer, records, entries: entries.into_values().collect(), listed })
}

fn place_of(placed: &Placed<'_>) -> Place {
    (placed.cause.finding.profile, placed.cause.finding.op)
}

fn of_lane(lane: &Lane) -> RecordUpdate {
    RecordUpdate {
        asked_under: Some((lane.setup.digest.clone(), lane.terms.clone())),
        named: lane.named.iter().map(|(name, answered)| (name.clone(), answered.marks())).collect(),
        answers: lane.news.clone(),
        hashes: lane.hashes.clone(),
        ..RecordUpdate::new(&lane.setup.name, lane.record.op)
    }
}

/// Gives the pinned cases today's answers, and only those of their witnesses that `stays` keeps.
fn renew_pins(record: &mut RecordUpdate, lane: &Lane, stays: impl Fn(&Pin, &Witness) -> bool) {
    for pin in lane.record.pins() {
        let shows = pin.shows.iter().filter(|witness| stays(pin, witness));
        let shows = Vec::from_iter(shows.map(|it| Witness { listed: None, ..it.clone() }));
        record.unpinned.push(pin.case.clone());
        record.pins.extend(match lane.pins.iter().find(|(asked, _)| asked.case == pin.case) {
            Some((_, answered)) => Some(Pin { shows, ..with_answer(answered) }),
            None if shows.is_empty() && !pin.shows.is_empty() => None,
            None => Some(Pin { shows, ..pin.clone() }),
        });
    }
}

/// A pinned case has no digest of its block, so it keeps the hash of a right result too.
fn with_answer(answered: &Answered) -> Pin {
    let (case, mut answer) = (answered.posed.asked.case.clone(), answered.marks());
    if let ([only], None) = (&mut answer[..], &case.signed) {
        only.hash = answered.mark.hash;
    }
    Pin { answer, ..Pin::new(case) }
}

fn pin_of(run: &PeerRun, lane: &Lane, placed: &Placed<'_>) -> Result<Pin, Error> {
    let (cause, finding) = (placed.cause, &placed.cause.finding);
    let mut witness = Witness {
        reading: cause.reading().cloned(),
        listed: placed.rank.map(|rank| (rank, finding.count)),
        ..Witness::of(finding, &placed.behaviour)
    };
    let mut pin = pin_without_asking(finding);
    if pin.answer.is_empty() {
        // A finding does not say under which readings the signature held.
        let known = lane.pins.iter().find(|(_, it)| it.posed.asked.case == finding.case);
        let mut asked = Vec::new();
        if known.is_none() && cause.names.is_empty() && finding.case.change().is_none() {
            let case = pinned(finding.case.clone(), Vec::new());
            asked = or_if_stopped(answered::ask(&run.tested, &[case]), Vec::new())?;
            answered::confirm(&run.tested, &mut asked)?;
        }
        let answered = known.map(|(_, answered)| answered).or(asked.first());
        let tells_it =
            |it: &Answered| it.told.answer.without_wording() == finding.actual.without_wording();
        witness.actual = (!answered.is_some_and(tells_it)).then(|| finding.actual.clone());
        pin = answered.map_or(pin, with_answer);
    }
    Ok(Pin { shows: vec![witness], ..pin })
}

fn pin_without_asking(finding: &Finding) -> Pin {
    let mark = Mark::of(&Asked::new(finding.case.clone()), &finding.reply());
    let is_whole = finding.case.signed.is_none()
        || (mark.kind == MarkKind::Hang && finding.case.change().is_none());
    Pin { answer: Vec::from_iter(is_whole.then_some(mark)), ..Pin::new(finding.case.clone()) }
}

fn entry(finding: &Finding, id: &str, title: &str) -> Entry {
    let (case, answer) = (finding.case.clone(), finding.actual.without_wording());
    Entry {
        peer: finding.peer.clone(),
        behaviour: title.into(),
        id: id.into(),
        skipped: false,
        note: String::new(),
        witness: Packed(Shown { case, answer }),
    }
}

/// Pins the new findings of one peer, and drops the witnesses of its fixed ones.
fn of_findings(baseline: &Baseline, results: &Results, peer: &str) -> Update {
    let mut update = Update { peer: peer.into(), ..Update::default() };
    for record in baseline.records_of(peer) {
        let mut change = RecordUpdate::new(&record.profile, record.op);
        for pin in record.pins() {
            let is_fixed = |it: &Witness| {
                results.fixed.iter().any(|fixed| fixed.key() == it.key(peer, &pin.case))
            };
            if pin.shows.iter().any(is_fixed) {
                let shows = Vec::from_iter(pin.shows.iter().filter(|it| !is_fixed(it)).cloned());
                change.unpinned.push(pin.case.clone());
                change.pins.extend((!shows.is_empty()).then(|| Pin { shows, ..pin.clone() }));
            }
        }
        update.records.push(change);
    }
    for finding in results.new_findings().filter(|finding| finding.peer == peer) {
        let lists_it = |it: &&crate::store::Behaviour| {
            let mut own = it.findings.iter().filter_map(|&at| results.findings.get(at));
            own.any(|own| std::ptr::eq(own, finding))
        };
        let behaviour = results.behaviours.iter().find(lists_it);
        let title = behaviour.map_or_else(|| finding.title(), |it| it.title.clone());
        let id = behaviour.map(|it| &it.id).filter(|id| !id.is_empty()).unwrap_or(&title);
        let pin = Pin { shows: vec![Witness::of(finding, id)], ..pin_without_asking(finding) };
        let record = RecordUpdate::new(finding.profile.name(), finding.op);
        update.records.push(RecordUpdate { pins: vec![pin], ..record });
        update.entries.push(entry(finding, id, &title));
    }
    update
}
