//! What a run has to say of one peer, once it is over.

use std::collections::{BTreeMap, BTreeSet};

use sigdiff_core::{Profile, Role};

use super::lane::Lane;
use super::peer_run::PeerRun;
use super::{listing, update};
use crate::case::sketch::Sketch;
use crate::case::{Answer, Op};
use crate::explain::{self, Attributed, Placed, Triage};
use crate::gate::{Listing, MarkKind, Pin, Update, Verdict, Witness};
use crate::judge::{Asked, Observation, Reply};
use crate::store::Fixed;
use crate::store::behaviour::Gone;
use crate::support::error::Error;
use crate::support::interrupt::or_if_stopped;

#[derive(Default)]
pub(super) struct PeerFindings {
    pub triage: Triage,
    pub fixed: Vec<Fixed>,
    pub gone: Vec<Gone>,
    pub folded: super::comparison::Folded,
    /// None if the baseline has it all.
    pub update: Option<Update>,
}

/// Explains what is left, and asks the questions that end a run. One that must stop reports what it
/// has.
pub(super) fn finish(run: &mut PeerRun) -> Result<(), Error> {
    if stored_listing(run).is_some() {
        return Ok(());
    }
    let mut progress = Ok(());
    for place in Vec::from_iter(run.lanes.keys().copied()) {
        progress = progress.and(run.explain_recorded(place)).and(run.examine(place));
    }
    progress.and_then(|()| run.explainer.conclude())
}

pub(super) fn of_peer(run: &mut PeerRun) -> Result<PeerFindings, Error> {
    if let Some(listing) = stored_listing(run) {
        return Ok(PeerFindings {
            triage: listing::listed(run, listing),
            ..PeerFindings::default()
        });
    }
    let examined = run.examined();
    let mut causes = causes(run);
    let peer = &run.tested.info.name;
    let stored =
        || run.lanes.values().flat_map(|lane| lane.record.witnesses().map(move |it| (lane, it)));
    for Attributed { finding, .. } in &mut causes {
        let key = finding.key();
        let own = stored().find(|(_, (pin, witness))| witness.key(peer, &pin.case) == key);
        finding.note =
            own.and_then(|(_, (_, witness))| run.baseline.entry(peer, &witness.of)?.note());
    }
    let shown = BTreeSet::from_iter(causes.iter().map(|cause| cause.finding.key()));
    let has_ended = |lane: &Lane, pin: &Pin, witness: &Witness| {
        let is_examined = examined.contains(&(pin.case.profile, lane.record.op));
        (is_examined || !witness.is_of_named_question()) && has_another_answer(lane, pin)
    };
    let is_fixed = |lane: &Lane, pin: &Pin, witness: &Witness| {
        !shown.contains(&witness.key(peer, &pin.case)) && has_ended(lane, pin, witness)
    };
    let (mut triage, placed) = explain::triage(&causes, run.explainer.ordinary());
    let gone = gone(run, &placed, has_ended);
    for behaviour in &mut triage.behaviours {
        behaviour.uncovered &= !gone.is_empty();
        let note = run.baseline.entry(peer, &behaviour.id).and_then(|entry| entry.note());
        behaviour.note = note.or(behaviour.note.take());
    }
    let fixed =
        stored().filter(|(lane, (pin, it))| is_fixed(lane, pin, it)).map(|(_, (pin, witness))| {
            let Witness { cause, part, kind, .. } = witness.clone();
            Fixed {
                peer: peer.clone(),
                op: pin.case.op(),
                profile: pin.case.profile,
                cause,
                part,
                kind,
            }
        });
    let mut fixed = Vec::from_iter(fixed);
    fixed.sort_by_cached_key(Fixed::key);
    fixed.dedup();
    let update =
        (!run.plan.is_never_accepted).then(|| update::of_run(run, &triage, &placed, is_fixed));
    let update = or_if_stopped(update.transpose(), None)?;
    Ok(PeerFindings { triage, fixed, gone, folded: folded(&placed), update })
}

/// Where a group's causes went into several behaviours, the commonest cause decides.
fn folded(placed: &[Placed<'_>]) -> super::comparison::Folded {
    let mut placed = Vec::from_iter(placed);
    placed.sort_by_key(|it| it.cause.finding.count);
    placed.iter().map(|it| (it.cause.deviation.group(), it.behaviour.clone())).collect()
}

/// The baseline's behaviours of which nothing is left under the run's profiles.
fn gone(
    run: &PeerRun,
    placed: &[Placed<'_>],
    has_ended: impl Fn(&Lane, &Pin, &Witness) -> bool,
) -> Vec<Gone> {
    let (peer, profiles) = (&run.tested.info.name, run.profile_names());
    let mut is_over = BTreeMap::<&str, bool>::new();
    for record in run.baseline.records_of(peer).filter(|it| profiles.contains(&it.profile)) {
        let lane = run.lane_of(record);
        for (pin, witness) in record.witnesses() {
            let has_ended = lane.is_some_and(|lane| has_ended(lane, pin, witness));
            *is_over.entry(&witness.of).or_insert(true) &= has_ended;
        }
    }
    let ids = is_over.into_iter().filter(|(_, is_over)| *is_over);
    let entries = ids.filter_map(|(id, _)| run.baseline.entry(peer, id));
    let gone = entries.filter(|entry| {
        placed.iter().all(|it| it.behaviour != entry.id && it.title != entry.behaviour)
    });
    gone.map(|entry| Gone { peer: peer.clone(), title: entry.behaviour.clone() }).collect()
}

/// The baseline's own account, if it holds for this run.
fn stored_listing(run: &PeerRun) -> Option<&Listing> {
    let is_unexplained =
        run.lanes.keys().all(|&(profile, op)| !run.explainer.has_begun(profile, op));
    // `--accept` explains anew, since this release may have better words or readings.
    let holds = is_unexplained
        && !run.plan.is_for_accept
        && run.is_whole()
        && run.withdrawn().is_empty()
        && run.lanes.values().all(Lane::is_as_recorded);
    run.baseline.listing(&run.tested.info.name, &run.profile_names()).filter(|_| holds)
}

/// Whether a witness may have gone. A skip fixes nothing, and an unchanged answer neither.
fn has_another_answer(lane: &Lane, pin: &Pin) -> bool {
    let is_same_check = |case: &crate::case::Case| {
        pin.case.change().is_some() && case.change() == pin.case.change()
    };
    let asked = lane.pins.iter().filter(|(asked, _)| asked.case == pin.case).map(|it| &it.1);
    let named = lane.named.iter().map(|it| &it.1);
    let mut own =
        Vec::from_iter(asked.chain(named.clone().filter(|it| is_same_check(&it.posed.asked.case))));
    if own.is_empty() && pin.shows.iter().all(Witness::is_of_named_question) {
        own.extend(named);
    }
    own.iter().any(|it| it.verdict != Some(Verdict::Unchanged) && it.mark.kind != MarkKind::Skip)
}

fn causes(run: &mut PeerRun) -> Vec<Attributed> {
    for lane in run.lanes.values() {
        #[cfg(feature = "signing")]
        let failures = run.examinations.values().flat_map(|it| &it.failures);
        #[cfg(feature = "signing")]
        let failures = failures.filter(|it| it.case.op() == lane.record.op);
        for changed in lane.changed_named() {
            #[cfg(feature = "signing")]
            if failures
                .clone()
                .any(|it| it.names.iter().any(|name| Some(name) == changed.name.as_ref()))
            {
                continue;
            }
            run.explainer.add_change(changed);
        }
    }
    let mut causes = run.explainer.attributed();
    #[cfg(feature = "signing")]
    for (place, examination) in std::mem::take(&mut run.examinations) {
        let lane = &run.lanes[&place];
        let is_unrecorded =
            |name: &str| lane.named.iter().any(|(own, it)| own == name && it.verdict.is_none());
        explain::add_failures(
            &mut causes,
            examination,
            &lane.record,
            &lane.changed_named(),
            is_unrecorded,
        );
    }
    for lane in run.lanes.values() {
        let title =
            "Its profile, its `requires` or the requests of --like are not the recorded ones";
        let lost = lane
            .lost_to_setup
            .map(|count| explain::of_setup(&run.tested, lane.plain.clone(), title, count));
        causes.extend(lost);
    }
    for record in run.withdrawn() {
        let title = format!("No longer offers `{}` under {}", record.op, record.profile);
        let seen = unoffered(
            record.op,
            crate::peer::bytes_of(&record.profile).unwrap_or(Profile::Rfc9421),
        );
        causes.push(explain::of_setup(&run.tested, seen, &title, record.len()));
    }
    causes
}

fn unoffered(op: Op, profile: Profile) -> Observation {
    let asked = Asked::new(Sketch::plain(op, profile, Role::Signer).to_case());
    Observation { asked, reply: Reply { actual: Answer::Skip("not offered".into()), rival: None } }
}
