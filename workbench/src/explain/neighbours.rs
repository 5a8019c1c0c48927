//! A witness less one trait at a time. Two known mistakes in one input often defeat the readings
//! that predict each, and these cases tell that from a third mistake.

use super::account::{Account, derivation};
use super::causes::Knowledge;
use super::deviation::{Deviation, Evidence, template};
use super::questioner::Questioner;
use crate::case::Answer;
use crate::judge::Observation;
use crate::support::error::Error;
use crate::traits::{LocatedTraits, TraitId};

/// The peer is asked each as it is reached.
fn neighbours(
    questioner: &Questioner,
    witness: &Observation,
) -> impl Iterator<Item = Result<Observation, Error>> {
    let own = witness.asked.traits() - &questioner.ambient;
    let is_leaf = |id: &TraitId| own.iter().all(|other| other.parent() != Some(*id));
    Vec::from_iter(own.iter().copied().filter(is_leaf)).into_iter().filter_map(|id| {
        questioner
            .ask_if_safe(LocatedTraits::of(witness.case()).made_plain(&[id].into()))
            .transpose()
    })
}

/// Those to which the peer gives a result.
pub(super) fn taken_neighbours(
    questioner: &Questioner,
    witness: &Observation,
) -> Result<Vec<Observation>, Error> {
    let is_lost = |near: &Result<Observation, _>| {
        near.as_ref().is_ok_and(|it| it.reply.actual.output().is_none())
    };
    neighbours(questioner, witness).filter(|near| !is_lost(near)).collect()
}

/// Whether a wrong code comes, in the same words, for a neighbour that the core takes. The peer
/// then refuses for something else first, and no spec orders the checks.
pub(super) fn is_code_of_another_refusal(
    questioner: &Questioner,
    seen: &Observation,
    deviation: &Deviation,
) -> Result<bool, Error> {
    if !matches!(deviation, Deviation::Unpredicted(Evidence::Code(..))) {
        return Ok(false);
    }
    let refusal = |it: &Observation| match &it.reply.actual {
        Answer::Reject { reason, code } => Some((template(reason, it.case()), code.clone())),
        _ => None,
    };
    let own = refusal(seen);
    for near in neighbours(questioner, seen) {
        let near = near?;
        if near.asked.refusal.is_none() && refusal(&near) == own {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The reading that predicts the very same wrong bytes, or the same acceptance, for a neighbour.
pub(super) fn predicted_nearby(
    known: Knowledge<'_>,
    witness: &Observation,
    deviation: &Deviation,
) -> Result<Option<Deviation>, Error> {
    use Evidence::{Acceptance, Edit};
    let has_bytes = witness.reply.actual.output().is_some_and(|output| !output.is_described());
    let is_unpredicted =
        matches!(deviation, Deviation::Unpredicted(Edit(..) | Acceptance(Some(_))));
    if !has_bytes || !is_unpredicted || known.held.is_empty() {
        return Ok(None);
    }
    let wrong_in = |seen: &Observation| {
        let refusal = seen.asked.refusal.as_ref().map(sigdiff_core::Error::kind);
        (refusal, Account::of(&[], &seen.asked, &seen.reply).changes)
    };
    let wrong = wrong_in(witness);
    let alike =
        taken_neighbours(known.questioner, witness)?.into_iter().filter(|it| wrong_in(it) == wrong);
    let mut accounts = alike.map(|near| (known.account(&near), near));
    let predicted =
        accounts.find(|(it, _)| it.unpredicted().next().is_none() && !it.deviations.is_empty());
    let Some((account, near)) = predicted else { return Ok(None) };
    // A reading that writes a line in its own way may also write one that the core refuses.
    let lets_it_in = |one: &Deviation| {
        one.can_accept_more() || derivation(&near.asked).under(one.reading()).is_some()
    };
    Ok(account
        .deviations
        .into_iter()
        .find(|one| witness.asked.refusal.is_none() || lets_it_in(one)))
}
