//! Every signer of a run against every verifier, with each failure traced to a behaviour.

use rayon::prelude::*;
use sigdiff_core::{Profile, Role};

use super::{Plan, Results};
use crate::case::{Answer, Case, Op};
use crate::peer::signed::SignedLink;
use crate::peer::signed::interop::{Cause, Clue, Meeting, Setback, meet};
use crate::peer::{Link, UnderTest};
use crate::readings::{Applied, Derivation};
use crate::store::Behaviour;
use crate::store::interop::{Failure, Pairing};
use crate::support::error::Error;
use crate::support::text::brief;

/// The ordinary requests of each pair, unless the run has fewer cases.
const REQUESTS: u64 = 200;

/// `results` are those of the same peers against the core.
pub(super) fn add_table(
    peers: &[&UnderTest],
    plan: &Plan,
    results: &mut Results,
) -> Result<(), Error> {
    let offering = |op| {
        let offers = move |peer: &&&UnderTest| peer.info.ops.contains(&op);
        peers
            .iter()
            .filter(offers)
            .filter_map(|peer| Some((peer.peer.signed()?, peer.info.profile_for(plan.profile)?)))
    };
    let row = |signer| {
        Vec::from_iter(
            offering(Op::Verify).map(|verifier| pairing([signer, verifier], plan, results)),
        )
    };
    let rows = Vec::from_par_iter(Vec::from_iter(offering(Op::Sign)).into_par_iter().map(row));
    let mut left_out = Vec::new();
    for pairing in rows.into_iter().flatten() {
        results.interop.extend(plan.unless_left_out(pairing, &mut left_out)?);
    }
    for why in left_out.iter().map(Error::to_string) {
        if !results.left_out.contains(&why) {
            results.left_out.push(why);
        }
    }
    Ok(())
}

/// The signer and the verifier, each with the profile that it was compared under.
fn pairing(
    mut both: [(&SignedLink, Profile); 2],
    plan: &Plan,
    results: &Results,
) -> Result<Pairing, Error> {
    let [signer, verifier] = both.map(|(link, _)| link.info());
    let mut shared = signer.clone();
    shared.profiles.retain(|profile| verifier.profiles.contains(profile));
    if let Some(profile) = shared.profile_for(plan.profile) {
        both = both.map(|(link, _)| (link, profile));
    }
    let of = plan.cases.map_or(REQUESTS, |cases| cases.min(REQUESTS));
    let Meeting { algorithm, setbacks } = meet(both, of)?;
    let passed = of - setbacks.len() as u64;
    let mut failures: Vec<Failure> = Vec::new();
    for Setback { cause, case } in setbacks {
        let failure = match cause {
            Cause::Mismatch(title) => {
                Failure { peer: None, side: None, title, behaviour: None, count: 1, case }
            }
            Cause::Fault(side @ Role::Signer, clue) => {
                failure(&signer.name, side, clue, case, results)
            }
            Cause::Fault(side, clue) => failure(&verifier.name, side, clue, case, results),
        };
        let is_same =
            |known: &&mut Failure| (known.side, &known.title) == (failure.side, &failure.title);
        match failures.iter_mut().find(is_same) {
            Some(known) => known.count += 1,
            None => failures.push(failure),
        }
    }
    failures.sort_by_key(|failure| std::cmp::Reverse(failure.count));
    Ok(Pairing {
        signer: signer.name.clone(),
        verifier: verifier.name.clone(),
        profile: Some(both[1].1),
        alg: algorithm.map(String::from),
        passed,
        of,
        untried: None,
        failures,
    })
}

fn failure(peer: &str, side: Role, clue: Clue, case: Case, results: &Results) -> Failure {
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
    Failure { peer: Some(peer.into()), side: Some(side), title, behaviour, count: 1, case }
}
