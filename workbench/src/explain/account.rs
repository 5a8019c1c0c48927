//! Holding an answer against the core under the readings that are known to hold. A reading excuses
//! the answers that it predicts, and no others.

use std::collections::HashSet;

use sigdiff_core::{Error, Rule, Standing};

use super::deviation::{Deviation, Evidence, template};
use super::places::{Place, with_site};
use crate::case::{Answer, Output};
use crate::judge::{Asked, Observation, Reply, Symptom, ruling, verdict};
use crate::readings::learned::{Change, WHOLE_BASE};
use crate::readings::{Applied, Derivation, check_left_out};

/// All the ways in which one reply diverges. It is empty for one that does not.
#[derive(Clone, Debug, Default)]
pub(super) struct Account {
    /// What nothing predicts comes first.
    pub deviations: Vec<Deviation>,
    /// Where the result is not as predicted.
    pub changes: Vec<Change>,
}

/// Where a result is unlike the one that it is held against, each with what happens to the text.
pub(crate) fn differing_sites(asked: &Asked, reply: &Reply) -> Vec<(String, u8)> {
    let site = |deviation| match deviation {
        Deviation::Unpredicted(Evidence::Edit(site, effect)) => Some((site, effect as u8)),
        _ => None,
    };
    Account::of(&[], asked, reply).deviations.into_iter().filter_map(site).collect()
}

impl Account {
    pub fn of(held: &[Applied], asked: &Asked, reply: &Reply) -> Self {
        let Some(symptom) = reply.symptom(asked) else { return Self::default() };
        let standard = reply.standard(asked);
        let is_predictable = !held.is_empty() && reply.rival.is_none() && !symptom.is_failure();
        if is_predictable && let Some(account) = Self::predicted(held, asked, &reply.actual) {
            return account;
        }
        let code = |answer: &Answer| answer.code().unwrap_or_default().to_owned();
        let sign = match (symptom, standard, &reply.actual) {
            (Symptom::Timeout, ..) => Evidence::Hang,
            (_, _, Answer::Crash(message) | Answer::Died(message))
            | (_, Answer::Crash(message) | Answer::Died(message), _) => {
                Evidence::Crash(template(message, &asked.case))
            }
            (_, Answer::Ok(ours), Answer::Ok(theirs)) => {
                return Self::of_changes(changes(ours, &[], theirs), Vec::new());
            }
            (_, Answer::Ok(_), Answer::Reject { reason, .. }) => {
                Evidence::Refusal(template(reason, &asked.case))
            }
            (Symptom::WrongCode, right, wrong) => Evidence::Code(code(right), code(wrong)),
            _ => {
                let refusal = asked.refusal.as_ref().filter(|_| reply.rival.is_none());
                let kind = |error: &Error| {
                    let later = is_predictable.then(|| derivation(asked).upheld(held));
                    later.flatten().unwrap_or(error.kind())
                };
                Evidence::Acceptance(refusal.map(kind).map(check_left_out))
            }
        };
        Self { deviations: vec![Deviation::Unpredicted(sign)], changes: Vec::new() }
    }

    /// None where the readings say nothing of this answer. A reading may hold for most inputs only,
    /// so the peer may also leave out any one of them.
    fn predicted(held: &[Applied], asked: &Asked, actual: &Answer) -> Option<Self> {
        let derivation = derivation(asked);
        let uses = |used: Vec<&Applied>| {
            let used = departing(&derivation, asked, used.into_iter().cloned().collect());
            (!used.is_empty()).then(|| Self::of_changes(Vec::new(), used))
        };
        // A check that would have refused the input says nothing of the result that the peer gave.
        let is_passed = |one: &&Applied| actual.output().is_some() && one.reading().only_refuses();
        let held = || held.iter().filter(|one| !is_passed(one));
        let (predicted, used) = derivation.traced(held());
        if fits(predicted.as_ref(), actual) {
            return uses(used);
        }
        let without =
            |&left_out: &&Applied| derivation.traced(held().filter(|&one| one != left_out));
        let mut others: Vec<_> = used.iter().map(without).collect();
        if let Some(at) = others.iter().position(|(output, _)| fits(output.as_ref(), actual)) {
            return uses(others.swap_remove(at).1);
        }
        let (core, theirs) = asked.core.output().zip(actual.output())?;
        let mut outputs: Vec<_> = others.iter().filter_map(|(output, _)| output.as_ref()).collect();
        let ours = predicted.as_ref().or(outputs.first().copied()).unwrap_or(core);
        outputs.push(core);
        let changes = changes(ours, &outputs, theirs);
        let (our_places, their_places) = (Place::all(ours), Place::all(theirs));
        let is_shown = |other: &Option<Output>| {
            let without: Vec<_> = other.iter().flat_map(Place::all).collect();
            let mut own = our_places.iter().filter(|place| !without.contains(place));
            predicted.is_some() && own.any(|place| their_places.contains(place))
        };
        let shown = used.iter().zip(&others).filter(|(_, (other, _))| is_shown(other));
        let mut shown: Vec<_> = shown.map(|(&reading, _)| reading.clone()).collect();
        if changes.is_empty() && shown.is_empty() {
            shown.extend(others.iter().flat_map(|(_, used)| used).map(|&reading| reading.clone()));
        }
        Some(Self::of_changes(changes, departing(&derivation, asked, shown)))
            .filter(|account| !account.deviations.is_empty())
    }

    fn of_changes(changes: Vec<Change>, used: Vec<Applied>) -> Self {
        let signs = changes.iter().map(|change| Deviation::Unpredicted(Evidence::of(change)));
        let mut deviations = Vec::new();
        for deviation in signs.chain(used.into_iter().map(Deviation::Predicted)) {
            if !deviations.contains(&deviation) {
                deviations.push(deviation);
            }
        }
        Self { deviations, changes }
    }

    /// The deviations of an answer to an input that the core refuses, were that refusal left out as the
    /// readings say. None if they say no such thing.
    pub fn past_refusal(held: &[Applied], asked: &Asked, reply: &Reply) -> Option<Self> {
        let refusal = asked.refusal.as_ref().filter(|_| reply.rival.is_none())?;
        let Some(theirs) = reply.actual.output() else {
            // A peer that lacks this check has refused for another fault, whose code we do not know.
            let left_out = check_left_out(refusal.kind());
            let is_for_another =
                reply.symptom(asked) == Some(Symptom::WrongCode) && held.contains(&left_out);
            return is_for_another.then(|| Self::of_changes(Vec::new(), vec![left_out]));
        };
        let (predicted, used) = derivation(asked).traced(held);
        // Bytes that were not found show no change.
        let changes = predicted.map(|ours| {
            if theirs.is_described() { Vec::new() } else { changes(&ours, &[], theirs) }
        });
        Some(Self::of_changes(changes?, used.into_iter().cloned().collect()))
    }

    pub fn find(&self, deviation: &Deviation) -> Option<&Deviation> {
        self.deviations.iter().find(|own| own.is_like(deviation))
    }

    pub fn unpredicted(&self) -> impl Iterator<Item = &Deviation> {
        self.deviations.iter().filter(|deviation| deviation.reading().is_none())
    }

    pub fn changes_of(&self, deviation: &Deviation) -> impl Iterator<Item = &Change> {
        self.changes
            .iter()
            .filter(move |change| Deviation::Unpredicted(Evidence::of(change)) == *deviation)
    }

    /// The rule and standing of one deviation. What else is wrong with the answer does not count.
    pub fn ruling(&self, deviation: &Deviation, seen: &Observation) -> (Option<Rule>, Standing) {
        if let Some(reading) = deviation.reading().map(Applied::reading).filter(|it| it.is_allowed)
        {
            return (reading.rule, Standing::Open);
        }
        let Observation { asked, reply } = seen;
        let is_mixed = self.deviations.len() > 1 && reply.rival.is_none();
        let outputs = asked.core.output().zip(reply.actual.output()).filter(|_| is_mixed);
        let alone = outputs.and_then(|(core, theirs)| match deviation {
            Deviation::Predicted(reading) => derivation(asked).under([reading]),
            Deviation::Unpredicted(Evidence::Edit(site, _)) => Some(with_site(core, theirs, site)),
            Deviation::Unpredicted(_) => None,
        });
        match alone.and_then(|alone| verdict(asked, &Answer::Ok(alone))) {
            Some(verdict) => (verdict.rule, verdict.standing),
            None => ruling(seen),
        }
    }

    /// Whether the core refuses the input, and it has more to it than the fault that the core names.
    pub fn has_several_faults(&self, asked: &Asked) -> bool {
        asked.refusal.as_ref().is_some_and(|error| match &self.deviations[..] {
            [Deviation::Unpredicted(Evidence::Acceptance(Some(check)))] => {
                *check != check_left_out(error.kind())
            }
            deviations => deviations.len() > 1,
        })
    }

    /// Whether this deviation alone breaks a required rule. The core names only the first fault of an
    /// input, so where it refuses, that is known only of a sole fault.
    pub fn is_required(&self, deviation: &Deviation, seen: &Observation) -> bool {
        let (rule, standing) = self.ruling(deviation, seen);
        let is_own = |error: &Error| rule == Some(error.rule());
        standing == Standing::Required
            && !self.has_several_faults(&seen.asked)
            && seen.asked.refusal.as_ref().is_none_or(is_own)
    }
}

/// Those of `used` that depart from the core by themselves, if any does. The others only take back
/// a part of that: to lowercase the scheme of a URL that is otherwise copied is no mistake.
fn departing(derivation: &Derivation, asked: &Asked, used: Vec<Applied>) -> Vec<Applied> {
    let departs = |one: &&Applied| derivation.under([*one]).as_ref() != asked.core.output();
    let own = if used.len() > 1 { used.iter().filter(departs).cloned().collect() } else { vec![] };
    if own.is_empty() { used } else { own }
}

pub(super) fn derivation(asked: &Asked) -> Derivation {
    match (&asked.refusal, asked.core.output()) {
        (Some(error), _) => Derivation::evaluated(&asked.case, Err(error.clone())),
        (None, output) => {
            Derivation::evaluated(&asked.case, Ok(output.cloned().unwrap_or_default()))
        }
    }
}

/// Whether the peer does as predicted, in what it computes. None predicts a refusal.
pub(crate) fn fits(predicted: Option<&Output>, actual: &Answer) -> bool {
    match (predicted, actual) {
        (Some(ours), Answer::Ok(theirs)) => ours.shared(theirs).all(|(_, a, b)| a == b),
        (None, Answer::Reject { .. }) => true,
        _ => false,
    }
}

/// Where `theirs` has a text that neither `ours` nor one of `also_right` has.
pub(super) fn changes(ours: &Output, also_right: &[&Output], theirs: &Output) -> Vec<Change> {
    let our_places = Place::all(ours);
    let others = also_right.iter().flat_map(|output| Place::all(output));
    let right: HashSet<_> = others.chain(our_places.iter().cloned()).collect();
    let whole = || Change {
        site: WHOLE_BASE.into(),
        ours: ours.base.clone().unwrap_or_default(),
        theirs: theirs.base.clone().unwrap_or_default(),
    };
    let their_places = Place::all(theirs);
    let change = |own: &Place<'_>| {
        let other = own.within(&their_places).filter(|other| !right.contains(other))?;
        let (site, ours, theirs) = (own.site().into(), own.text.clone(), other.text.clone());
        Some(if site == WHOLE_BASE { whole() } else { Change { site, ours, theirs } })
    };
    let mut changes: Vec<_> = our_places.iter().filter_map(change).collect();
    changes.dedup();
    // Lines can differ in ways that no place shows, such as where a blank one stands.
    let is_right = |output: &Output| output.shared(theirs).all(|(_, a, b)| a == b);
    if changes.is_empty() && !is_right(ours) && their_places == our_places {
        changes.push(whole());
    }
    changes
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Of a peer that is known to take a repeated label.
    fn past_refusal(actual: Answer) -> (Vec<Applied>, Option<Vec<Deviation>>) {
        let params = r#"created=1;expires=2;nonce="n";alg="ed25519";keyid="k";tag="t""#;
        let headers = [
            ["signature-input", &format!("sig1=(\"@method\");{params}")],
            ["signature", "sig1=::, sig1=:QUJD:"],
        ];
        let message = json!({"method": "GET", "url": "https://a.example/", "headers": headers});
        let case = json!({"op": "verify", "profile": "adcp-3.0", "message": message});
        let asked = Asked::new(serde_json::from_value(case).unwrap());
        let held = vec![check_left_out(asked.refusal.as_ref().unwrap().kind())];
        let account = Account::past_refusal(&held, &asked, &Reply { actual, rival: None });
        (held, account.map(|it| it.deviations))
    }

    #[test]
    fn a_check_that_is_left_out_accounts_for_unknown_bytes_and_for_the_code_of_another_fault() {
        let code = Some("request_signature_components_unexpected".into());
        let answers = [
            Answer::described(Answer::UNKNOWN_BYTES),
            Answer::Reject { reason: String::new(), code },
        ];
        for actual in answers {
            let (held, deviations) = past_refusal(actual);
            assert_eq!(deviations, Some(vec![Deviation::Predicted(held[0].clone())]));
        }
    }
}
