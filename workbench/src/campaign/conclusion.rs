//! From the state of a run to its results.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::findings::{self, PeerFindings};
use super::peer_run::PeerRun;
use super::{GateCounts, Results};

use crate::peer::UnderTest;

use crate::store::{Behaviour, PeerKind, PeerReport};
use crate::support::error::Error;
use crate::support::text::clipped;

/// Of a case that a warning quotes.
const LONGEST_CASE: usize = 400;

/// A run that compared nothing must not pass.
pub(super) fn check_compared(
    runs: &mut [PeerRun],
    peers_are_optional: bool,
    is_cut_short: bool,
) -> Result<(), Error> {
    let is_idle = |run: &PeerRun| peer_report(run).compared == 0 && !run.explainer.has_causes();
    if peers_are_optional && !runs.iter().all(is_idle) {
        return Ok(());
    }
    for run in runs {
        let mut compared = run.compared.iter();
        let fault = compared.find_map(|(op, it)| it.fault(*op, run.plan.ops.contains(op)));
        let why = || match is_cut_short {
            true => {
                "it was compared on nothing: --time or --max-requests ended the run first".into()
            }
            false => compared_on_nothing(&run.tested, peer_report(run).skipped),
        };
        if let Some(cause) = fault.or_else(|| is_idle(run).then(why)) {
            run.attempt(|run| Err(run.tested.peer.unusable(cause)))?;
        }
    }
    Ok(())
}

pub(super) fn report(runs: &mut [PeerRun], results: &mut Results) -> Result<(), Error> {
    results.peers = runs.iter().map(peer_report).collect();
    results.warnings.extend(runs.iter().flat_map(warnings));
    results.cases.sort_by_key(|tally| tally.op);
    results.gate = runs.iter().map(PeerRun::gate_counts).reduce(GateCounts::plus);
    #[cfg(feature = "signing")]
    for run in runs.iter() {
        for &place in run.lanes.keys() {
            let checklist = |(link, answers): (&crate::peer::signed::SignedLink, Vec<_>)| {
                link.checklist(place.1, place.0, &answers)
            };
            results.checks.extend(run.named_answers(place).into_iter().flat_map(checklist));
        }
    }

    let of_peer = |run: &mut PeerRun| Ok((run.tested.info.name.clone(), findings::of_peer(run)?));
    let all = runs.par_iter_mut().map(of_peer).collect::<Result<BTreeMap<_, _>, Error>>()?;
    let (mut updates, mut all_folded) = (Vec::new(), HashMap::new());
    for (peer, PeerFindings { mut triage, fixed, gone, folded, update }) in all {
        let positions = triage.behaviours.iter_mut().flat_map(|it| &mut it.findings);
        positions.for_each(|position| *position += results.findings.len());
        results.behaviours.extend(triage.behaviours);
        results.findings.extend(triage.findings);
        results.fixed.extend(fixed);
        results.gone.extend(gone);
        updates.extend(update);
        all_folded.insert(peer, folded);
    }
    Behaviour::sort(&mut results.behaviours);
    results.updates = Some((updates, results.new_findings().count()));

    #[cfg(feature = "signing")]
    if let Some(plan) =
        runs.first().map(|run| &run.plan).filter(|it| it.interop && !results.interrupted)
    {
        let peers = Vec::from_iter(runs.iter().map(|run| &*run.tested));
        super::interop::add_table(&peers, plan, results)?;
    }
    results.comparisons = super::comparison::all(runs, &all_folded, results);
    Ok(())
}

pub(super) fn peer_report(run: &PeerRun) -> PeerReport {
    let UnderTest { peer, rival, info, .. } = &*run.tested;
    let links = || std::iter::once(peer).chain(rival);
    let mut report = PeerReport {
        name: info.name.clone(),
        version: info.version.clone(),
        compared: run.compared.values().map(|it| it.compared).sum(),
        skipped: run.compared.values().map(|it| it.skipped).sum(),
        skips: BTreeMap::new(),
        kind: info.kind,
        unconfirmed: links().map(|link| link.unconfirmed_failures() as u64).sum(),
        arguments: links().flat_map(|link| link.arguments()).collect(),
    };
    run.compared.values().for_each(|it| report.add_skips(&it.skips));
    report
}

/// What went uncompared, and what else a green run does not mean.
fn warnings(run: &PeerRun) -> Vec<String> {
    let UnderTest { peer, info, .. } = &*run.tested;
    // A built-in building block is meant to do a part of the job.
    let claims_all = info.kind == PeerKind::Implementation || peer.command().is_some();
    let compared = run.compared.iter().filter(|_| claims_all);
    let mut warnings = Vec::from_iter(compared.flat_map(|(&op, it)| it.warnings(op)));
    let older =
        || run.baseline.records_of(&info.name).filter(|it| it.pins().any(|pin| pin.was.is_some()));
    warnings.extend(older().filter(|it| !info.ops.contains(&it.op)).map(|it| {
        format!("it no longer offers `{}`, so the baseline's entries for that went untried", it.op)
    }));
    let is_tried = |op| run.lanes.keys().any(|place| place.1 == op);
    if older().any(|it| it.is_empty() && is_tried(it.op)) && !run.plan.is_for_accept {
        warnings.push("its baseline is from an earlier release and has no record of the suite, so those answers were only judged; run once with --accept to make the gate exact".into());
    }
    for lane in run.lanes.values() {
        warnings.extend(lane.unsteady.iter().map(|case| {
            let (count, case) = (lane.counts.unsteady.max(1), clipped(&case.to_string(), LONGEST_CASE));
            format!("it is unsteady on {count} of its recorded cases, which got two answers in this run; --accept records both. One is {case}")
        }));
    }
    #[cfg(feature = "signing")]
    for &place @ (profile, op) in run.lanes.keys() {
        let Some((link, _)) = run.named_answers(place) else { continue };
        warnings
            .extend(link.notes(op, profile).iter().map(|it| it.trim_end_matches('.').to_owned()));
        if run.explainer.has_begun(profile, op) && !run.examinations.contains_key(&place) {
            warnings.push(format!("the run ended before `{op}` was examined"));
        }
    }
    warnings.iter().map(|warning| format!("{}: {warning}.", info.name)).collect()
}

fn compared_on_nothing(tested: &UnderTest, skipped: u64) -> String {
    if skipped > 0 {
        return format!(
            "it was compared on nothing: all {skipped} cases were skipped; expected `ok` with a result, or `reject`"
        );
    }
    let ops: Vec<_> = tested.info.ops.iter().map(|op| op.name()).collect();
    let profiles: Vec<_> = tested.info.profiles.iter().map(|profile| profile.name()).collect();
    format!(
        "it was compared on nothing: the run has no case among what `{}` offers (ops: {}; profiles: {})",
        tested.info.name,
        ops.join(", "),
        profiles.join(", ")
    )
}
