//! What `sign` and `verify` add to a run beyond bases, as causes.

use super::Plan;
use crate::attribute::{Attributed, Lead, Outcome, PeerRun, Sign, Stated, is_attributed};
use crate::case::{Case, Op};
use crate::peer::signed::Failure;
use crate::store::baseline::Entry;
use crate::store::behaviour::Example;
use crate::store::{Finding, Kind, Results};
use crate::support::error::Error;
use crate::support::interrupt::or_if_stopped;

/// Examines each peer that was asked to sign or verify, and adds that to its outcome.
pub(super) fn examined(
    runs: &[PeerRun],
    plan: &Plan,
    mut outcomes: Vec<Outcome>,
    results: &mut Results,
) -> Result<Vec<Outcome>, Error> {
    for (PeerRun { tested, .. }, outcome) in runs.iter().zip(&mut outcomes) {
        let (info, profile) = (&tested.info, tested.info.profile_for(plan.profile));
        let link = tested.peer.signed().filter(|_| tested.rival.is_none() && !results.interrupted);
        let Some((link, profile)) = link.zip(profile) else { continue };
        let is_asked =
            |op: &Op| info.ops.contains(op) && (plan.ops.is_empty() || plan.ops.contains(op));
        for op in [Op::Sign, Op::Verify].into_iter().filter(is_asked) {
            let Some(examination) = or_if_stopped(link.examine(op, profile, &[]).map(Some), None)?
            else {
                let name = &info.name;
                results.warnings.push(format!("{name}: the run ended before `{op}` was examined."));
                continue;
            };
            for cause in outcome.causes.iter_mut().filter(|cause| cause.finding.op == op) {
                let cases =
                    std::iter::once(&mut cause.finding.case).chain(&mut cause.finding.partner);
                cases.for_each(|case| name_algorithm(case, examination.algorithm));
            }
            let is_own =
                |entry: &Entry| (entry.op, entry.profile) == (op, profile) && !is_attributed(entry);
            let known = Vec::from_iter(outcome.remaining.iter().filter(|one| is_own(one)).cloned());
            outcome.replayed.extend(known.iter().map(Entry::identity));
            for mut lapse in examination.failures {
                name_algorithm(&mut lapse.case, examination.algorithm);
                let cause = cause_of(&info.name, lapse, &known, &outcome.causes);
                outcome.causes.push(cause);
            }
            let is_met = |entry: &Entry| {
                outcome.causes.iter().any(|cause| cause.finding.key() == entry.key())
            };
            outcome
                .fixed
                .extend(outcome.remaining.extract_if(.., |entry| is_own(entry) && !is_met(entry)));
            let notes =
                link.notes(op, profile).into_iter().map(|note| format!("{}: {note}", info.name));
            results.warnings.extend(notes);
        }
    }
    Ok(outcomes)
}

fn name_algorithm(case: &mut Case, usual: &str) {
    case.signed.iter_mut().for_each(|signed| _ = signed.alg.get_or_insert_with(|| usual.into()));
}

fn cause_of(peer: &str, lapse: Failure, known: &[Entry], others: &[Attributed]) -> Attributed {
    let mut finding = Finding {
        peer: peer.into(),
        op: lapse.case.op(),
        profile: lapse.case.profile,
        cause: Some(lapse.cause),
        part: None,
        rule: lapse.rule,
        standing: lapse.standing,
        kind: lapse.kind,
        new: true,
        count: lapse.count,
        case: lapse.case,
        partner: lapse.partner,
        expected: lapse.expected,
        actual: lapse.actual,
        partner_expected: None,
        partner_actual: None,
        between: None,
        was: None,
        skipped: false,
        note: None,
    };
    let is_collision = finding.kind == Kind::Collision;
    if let Some(entry) = known.iter().find(|entry| entry.key() == finding.key()) {
        finding.new = is_collision && entry.kind != Kind::Collision;
        finding.note = Some(entry.note.clone()).filter(|note| !note.is_empty());
    }
    // A collision that a reading accounts for is that reading's behaviour, now proved harmful.
    let has_reading = |lead: &&Lead| {
        is_collision
            && lead
                .reading()
                .is_some_and(|one| lapse.readings.iter().any(|name| name == one.name()))
    };
    let lead = others.iter().map(|other| &other.lead).find(has_reading).cloned();
    let Failure { behaviour: id, title, mend, readings, .. } = lapse;
    let harm = is_collision.then(|| Example {
        case: finding.case.clone(),
        expected: finding.expected.clone(),
        actual: finding.actual.clone(),
        partner: finding.partner.clone(),
        origin: None,
    });
    let lead = lead.unwrap_or(Lead::Shows(Sign::Stated(Stated { id, title, mend, readings })));
    Attributed { harm, own_share: lapse.ordinary, ..Attributed::new(finding, lead) }
}
