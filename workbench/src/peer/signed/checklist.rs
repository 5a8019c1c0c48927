//! How a verifier did in each check. Nothing is asked here.

use std::collections::HashMap;

use sigdiff_core::Standing;

use super::faults::Kind;
use super::learned::place_of;
use super::probes::{Probe, Purpose};
use super::seen::holds;
use super::side::{Posed, Side};
use crate::case::{Answer, Case};
use crate::peer::Told;
use crate::store::{CheckResult, CheckStatus};
use crate::suite::checks::{Check, Variant};

pub(crate) type NamedAnswer = (String, Case, Told);

/// What a peer told of its named cases, by their names.
pub(super) type Answers<'a> = HashMap<&'a str, &'a Told>;

/// One request of a check, and how it went.
struct Trial<'a> {
    status: CheckStatus,
    standing: Standing,
    what: String,
    skip: Option<&'a str>,
}

pub(super) fn by_name(answers: &[NamedAnswer]) -> Answers<'_> {
    answers.iter().map(|(name, _, told)| (&**name, told)).collect()
}

pub(super) fn status_of(variant: &Variant, answer: &Answer) -> CheckStatus {
    match (answer, variant.check.is_to_accept()) {
        (Answer::Skip(_), _) => CheckStatus::NotRun,
        (Answer::Ok(_), true) | (Answer::Reject { .. }, false) => CheckStatus::Passed,
        (Answer::Ok(_), false) if variant.basis.is_none() => CheckStatus::Allowed,
        _ => CheckStatus::Failed,
    }
}

impl Side {
    pub fn checklist(&self, peer: &str, answers: &Answers<'_>) -> Vec<CheckResult> {
        let row = |text: &crate::suite::checks::CheckText| {
            let trials = self.trials(text.check, answers);
            let result = trials.iter().map(|it| it.status).min().unwrap_or(CheckStatus::NotRun);
            let telling =
                trials.iter().filter(|it| result != CheckStatus::Failed || it.status == result);
            let why = match &self.start {
                None => Some("it accepts no request to start from".into()),
                Some(_) if trials.is_empty() => Some(text.needs.into()),
                Some(_) => why(result, &trials),
            };
            CheckResult {
                peer: peer.into(),
                id: text.id.into(),
                title: text.title.into(),
                standing: telling.map(|it| it.standing).min().unwrap_or(Standing::Open),
                result,
                why,
            }
        };
        Check::ALL.iter().map(row).collect()
    }

    fn trials<'a>(&self, check: Check, answers: &Answers<'a>) -> Vec<Trial<'a>> {
        let trial =
            |name: &str, what: String, standing, status: &dyn Fn(&Answer) -> CheckStatus| {
                match answers.get(name).map(|told| &told.answer) {
                    None => Trial {
                        status: CheckStatus::NotRun,
                        standing,
                        what,
                        skip: Some("this run did not ask it"),
                    },
                    Some(Answer::Skip(why)) => {
                        Trial { status: CheckStatus::NotRun, standing, what, skip: Some(why) }
                    }
                    Some(answer) => Trial { status: status(answer), standing, what, skip: None },
                }
            };
        let of_variant = |Posed { name, variant, place, .. }: &Posed| {
            let is_crash = answers.get(&**name).is_some_and(|it| is_crash(&it.answer));
            let basis = variant.basis.as_ref().filter(|_| !is_crash);
            let mut what = format!("{}{}", if is_crash { "a crash on " } else { "" }, variant.what);
            what.extend(place.iter().map(|place| format!(" on {place}")));
            trial(name, what, basis.map_or(Standing::Open, |it| it.standing), &|it| {
                status_of(variant, it)
            })
        };
        let of_probe = |probe: &Probe| {
            let status =
                |it: &Answer| if holds(it) { CheckStatus::Passed } else { CheckStatus::Failed };
            trial(&probe.name(), probe.key.clone(), Standing::Open, &status)
        };
        let own = || self.checks.iter().filter(|it| it.variant.check == check);
        let is_demanded = own().any(|it| it.variant.basis.is_some());
        let counts = |(posed, trial): &(&Posed, Trial<'_>)| {
            !(is_demanded && posed.variant.is_incidental && trial.status == CheckStatus::Allowed)
        };
        let all = own().map(|posed| (posed, of_variant(posed))).filter(counts);
        let mut all = Vec::from_iter(all.map(|(_, trial)| trial));
        if check == Check::AcceptsMinimal {
            let is_minimal = |it: &&Probe| matches!(it.purpose, Purpose::Minimal | Purpose::Route);
            all.extend(self.probes.iter().filter(is_minimal).map(of_probe));
        }
        if check == Check::BadSignature
            && let Some((_, case, _)) = self.memory().faults.get(&Kind::Unguarded.fault().name)
        {
            let what = format!("a broken signature on {}", place_of(case));
            all.push(Trial {
                status: CheckStatus::Failed,
                standing: Standing::Required,
                what,
                skip: None,
            });
        }
        all
    }
}

pub(super) fn is_crash(answer: &Answer) -> bool {
    matches!(answer, Answer::Crash(_) | Answer::Died(_) | Answer::Timeout(_))
}

/// What failed or was allowed, or else what could not be put.
fn why(result: CheckStatus, trials: &[Trial<'_>]) -> Option<String> {
    let having = |status| Vec::from_iter(trials.iter().filter(|it| it.status == status));
    let in_words = |these: &[&Trial<'_>]| match these {
        [only] => only.what.clone(),
        _ => format!("{}, and {} more", these[0].what, these.len() - 1),
    };
    let unput = having(CheckStatus::NotRun);
    match result {
        CheckStatus::Failed | CheckStatus::Allowed => Some(in_words(&having(result))),
        CheckStatus::NotRun => Some(unput.first()?.skip?.into()),
        CheckStatus::Passed => {
            let (why, count) = (unput.first()?.skip?, unput.len());
            Some(format!("{count} of {} requests could not be put: {why}", trials.len()))
        }
    }
}
