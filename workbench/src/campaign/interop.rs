//! Every signer of a run against every verifier, with each failure traced to a behaviour.

use rayon::prelude::*;

use super::{Plan, Results};
use crate::case::{Answer, Op};
use crate::peer::UnderTest;
use crate::peer::signed::interop::{Blame, Clue, Meeting, meet};
use crate::readings::{Applied, Derivation};
use crate::store::Behaviour;
use crate::store::interop::{Failure, Pairing};
use crate::support::error::Error;
use crate::support::text::brief;

/// The ordinary requests of each pair, unless the run has fewer cases.
const REQUESTS: u64 = 200;

/// `results` are those of the same peers against the core.
pub(super) fn table(
    peers: &[&UnderTest],
    plan: &Plan,
    results: &Results,
) -> Result<Vec<Pairing>, Error> {
    let offering = |op| peers.iter().copied().filter(move |peer| peer.info.ops.contains(&op));
    let row = |signer: &UnderTest| {
        offering(Op::Verify).map(|verifier| pairing(signer, verifier, plan, results)).collect()
    };
    let rows: Vec<Vec<_>> =
        Vec::from_iter(offering(Op::Sign)).into_par_iter().map(row).collect::<Result<_, _>>()?;
    Ok(rows.concat())
}

fn pairing(
    signer: &UnderTest,
    verifier: &UnderTest,
    plan: &Plan,
    results: &Results,
) -> Result<Pairing, Error> {
    let mut shared = signer.info.clone();
    shared.profiles.retain(|profile| verifier.info.profiles.contains(profile));
    let profile = shared.profile_for(plan.profile);
    let requests = plan.cases.map_or(REQUESTS, |cases| cases.min(REQUESTS));
    let meeting = match (signer.peer.signed(), verifier.peer.signed(), profile) {
        (Some(signer), Some(verifier), Some(profile)) => meet(signer, verifier, profile, requests)?,
        _ => Meeting { obstacle: Some("they share no profile".into()), ..Meeting::default() },
    };
    let of = meeting.passed + meeting.failures.len() as u64;
    let mut failures: Vec<Failure> = Vec::new();
    for blame in meeting.failures {
        let peer =
            if blame.case.op() == Op::Sign { &signer.info.name } else { &verifier.info.name };
        let failure = failure(peer, blame, results);
        let is_same =
            |known: &&mut Failure| (known.side, &known.title) == (failure.side, &failure.title);
        match failures.iter_mut().find(is_same) {
            Some(known) => known.count += 1,
            None => failures.push(failure),
        }
    }
    failures.sort_by_key(|failure| std::cmp::Reverse(failure.count));
    Ok(Pairing {
        signer: signer.info.name.clone(),
        verifier: verifier.info.name.clone(),
        profile,
        alg: meeting.algorithm.map(String::from),
        passed: meeting.passed,
        of,
        untried: meeting.obstacle.filter(|_| of == 0),
        failures,
    })
}

fn failure(peer: &str, Blame { side, clue, case }: Blame, results: &Results) -> Failure {
    let accounts_for_it = |behaviour: &&Behaviour| {
        let mut findings = behaviour.findings.iter().map(|&position| &results.findings[position]);
        match &clue {
            Clue::Failure(id, _) => behaviour.id == *id,
            Clue::Reading(applied) => behaviour.readings.iter().any(|name| name == applied.name()),
            Clue::Answer(answer) => {
                behaviour.ordinary.failed > 0
                    && findings.any(|finding| finding.op == case.op() && finding.actual == *answer)
            }
        }
    };
    // One request may fit two readings, and the run has examined which of them the peer follows.
    let gives_the_same = |behaviour: &&Behaviour| {
        let Clue::Reading(applied) = &clue else { return false };
        let derivation = Derivation::of(&case);
        let mut named = behaviour.readings.iter().filter_map(|name| Applied::named(name));
        named.any(|other| derivation.under([&other]) == derivation.under([applied]))
    };
    let own = || results.behaviours.iter().filter(|it| it.peer == peer);
    let behaviour = own().find(accounts_for_it).or_else(|| own().find(gives_the_same));
    let title = behaviour.map(|behaviour| behaviour.title.clone()).unwrap_or_else(|| match &clue {
        Clue::Failure(_, title) => title.clone(),
        Clue::Reading(applied) => applied.title(),
        Clue::Answer(Answer::Ok(output)) => {
            format!("Signs {}", output.base.as_deref().unwrap_or_default())
        }
        Clue::Answer(Answer::Reject { reason, .. }) => format!("Refuses: {}", brief(reason, 80)),
        Clue::Answer(Answer::Timeout(_)) => "Hangs".into(),
        Clue::Answer(Answer::Crash(what) | Answer::Died(what) | Answer::Skip(what)) => {
            format!("Crashes: {}", brief(what, 80))
        }
    });
    let behaviour = behaviour.map(|behaviour| behaviour.id.clone());
    Failure { peer: peer.into(), side, title, behaviour, count: 1, case }
}
