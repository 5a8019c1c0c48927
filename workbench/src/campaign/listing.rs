//! The behaviours of a run in which no answer changed, from what the baseline stores of them.

use std::collections::HashMap;

use sigdiff_core::{Rule, Standing};

use super::lane::Lane;
use super::peer_run::PeerRun;
use crate::case::{Answer, core_answer};
use crate::explain::Triage;
use crate::gate::{Listing, Packed, Pin, Summary, Witness};
use crate::store::{Behaviour, Finding, Kind};
use crate::support::named::Named as _;

pub(super) fn listed(run: &PeerRun, listing: &Listing) -> Triage {
    let mut all = Vec::from_iter(run.lanes.values().flat_map(findings));
    all.retain(|(witness, _)| listing.behaviours.iter().any(|it| it.id == witness.of));
    all.sort_by_cached_key(|(_, finding)| finding.key());
    let note = |id: &str| run.baseline.entry(&listing.peer, id).and_then(|entry| entry.note());
    let behaviour = |summary: &Summary| {
        let mut own = Vec::from_iter((0..all.len()).filter(|&at| all[at].0.of == summary.id));
        own.sort_by_key(|&at| all[at].0.listed);
        let Summary { id, title, mend, readings, standing, ordinary, harmful, example } =
            summary.clone();
        (!own.is_empty()).then(|| Behaviour {
            peer: listing.peer.clone(),
            title,
            readings,
            standing,
            new: false,
            ordinary,
            crashes: own.iter().any(|&at| all[at].1.kind.is_failure()),
            findings: own,
            note: note(&id),
            id,
            mend,
            harmful,
            uncovered: false,
            example: example.map(|example| example.0),
            changes: Vec::new(),
        })
    };
    let behaviours = listing.behaviours.iter().filter_map(behaviour).collect();
    let findings = all.into_iter().map(|(witness, it)| Finding { note: note(&witness.of), ..it });
    Triage { behaviours, findings: findings.collect() }
}

pub(super) fn summary(behaviour: &Behaviour) -> Summary {
    let Behaviour { id, title, mend, readings, standing, ordinary, harmful, example, .. } =
        behaviour.clone();
    // The user's own inputs stay out of the file, but for the shrunk witness.
    let example = example.filter(|example| example.origin.is_none()).map(Packed);
    Summary { id, title, mend, readings, standing, ordinary, harmful, example }
}

fn findings(lane: &Lane) -> Vec<(&Witness, Finding)> {
    let answers = lane.pins.iter().map(|(pin, answered)| (&pin.case, &answered.told.answer));
    let answers = HashMap::<_, _>::from_iter(answers);
    let listed = lane.record.witnesses().filter_map(|(pin, witness)| {
        let actual = witness.actual.as_ref().or(answers.get(&pin.case).copied())?;
        Some((witness, finding(&lane.record.peer, pin, witness, actual)?))
    });
    listed.collect()
}

fn finding(peer: &str, pin: &Pin, witness: &Witness, actual: &Answer) -> Option<Finding> {
    let Witness { cause, part, kind, rule, required, listed, partner, partner_actual, .. } =
        witness.clone();
    let asked_partner = partner.as_ref().filter(|_| !witness.is_of_named_question());
    let is_same = asked_partner.is_some() && kind == Kind::Collision;
    Some(Finding {
        cause,
        part,
        rule: rule.and_then(|rule| Rule::named(&rule).ok()),
        standing: if required { Standing::Required } else { Standing::Open },
        new: false,
        count: listed?.1,
        partner_expected: asked_partner.map(core_answer),
        partner_actual: partner_actual.or_else(|| is_same.then(|| actual.clone())),
        partner,
        ..Finding::new(peer, pin.case.clone(), kind, core_answer(&pin.case), actual.clone())
    })
}
