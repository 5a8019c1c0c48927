//! From the answers to the named cases to findings: which checks failed, which algorithms and
//! features do not work, and what is wrong with a signer's other fields.

use sigdiff_core::Role;

use super::checklist::{Answers, is_crash, status_of};
use super::failure::{Failure, family};
use super::faults::Kind as FaultKind;
use super::features::{self, FEATURES, FIELDS};
use super::learned::place_of;
use super::live::{algorithm_of, base_under};
use super::probes::{Probe, Purpose, with_change};
use super::quirks::{Effort, Quirks};
use super::seen::{Seen, holds};
use super::side::{Posed, Side};
use super::terms::Terms;
use super::wire::Wire;
use crate::case::sketch::{Sketch, key_of};
use crate::case::{Answer, Case, Op};
use crate::generate::ordinary_case;
use crate::peer::Told;
use crate::readings::{Applied, Derivation};
use crate::signing::Algorithm;
use crate::store::{CheckStatus, Kind, Ordinary};
use crate::suite::checks::{Act, BY_OTHER_KEY, Check, MORE_COMPONENTS};
use crate::support::error::Error;
use crate::support::interrupt::or_if_stopped;

/// How many ordinary requests a share is counted over.
const ORDINARY_SAMPLE: u64 = 100;
const OTHER_COMPONENTS: &str = "refuses:other-components";

pub(crate) struct Examination {
    pub failures: Vec<Failure>,
    /// The algorithm of every case that names none.
    pub algorithm: &'static str,
}

struct Examiner<'a> {
    wire: Wire<'a>,
    side: &'a Side,
    answers: &'a Answers<'a>,
    quirks: Quirks,
    failures: Vec<Failure>,
}

/// It asks more only to describe a failure, and does without if the run must stop.
pub(super) fn examine(
    wire: Wire<'_>,
    side: &Side,
    answers: &Answers<'_>,
    earlier: Option<&Examination>,
) -> Result<Examination, Error> {
    let quirks = side.memory().quirks.clone();
    let mut examiner = Examiner { wire, side, answers, quirks, failures: Vec::new() };
    if let Some(earlier) = earlier {
        examiner.failures.clone_from(&earlier.failures);
    } else {
        examiner.algorithms()?;
        examiner.features()?;
        examiner.other_probes();
        examiner.checks()?;
    }
    examiner.faults()?;
    Ok(Examination { failures: examiner.failures, algorithm: side.learned.algorithm.name() })
}

impl<'a> Examiner<'a> {
    fn algorithms(&mut self) -> Result<(), Error> {
        let mut failed = Vec::new();
        for (probe, told) in self.failed_probes() {
            let Purpose::Algorithm(algorithm) = probe.purpose else { continue };
            let mistake = match self.quirks.mistakes.get(&algorithm) {
                Some(known) => Some(known.clone()),
                None => {
                    let quirks = self.quirks.with(algorithm, None);
                    or_if_stopped(self.wire.find_mistake(&probe.case, &quirks), None)?
                }
            };
            failed.push((algorithm, mistake, probe, told));
        }
        for (algorithm, mistake, probe, told) in &failed {
            let name = |mistake: &Option<_>| {
                mistake.as_ref().map(|it: &super::quirks::Mistake| it.name.clone())
            };
            let alike = failed.iter().filter(|(_, other, ..)| name(other) == name(mistake));
            let mut families = Vec::from_iter(alike.map(|(algorithm, ..)| family(*algorithm)));
            families.dedup();
            let which = (*algorithm, &*families.join(", "));
            let failure = Failure::of_algorithm(which, mistake.as_ref(), &probe.case, &told.answer);
            let quirks = self.quirks.with(*algorithm, None);
            let ordinary = self.share(&self.side.terms, quirks, |_| true, |seen| !seen.holds())?;
            self.add(Failure { ordinary, ..failure }, probe.name());
        }
        Ok(())
    }

    /// A refusal of what is well formed is a behaviour. Only a skip says that there is no way to ask.
    fn features(&mut self) -> Result<(), Error> {
        let whole = self.side.learned.whole_terms(self.wire);
        for (probe, told) in self.failed_probes() {
            if probe.purpose != Purpose::Feature || told.answer.output().is_some() {
                continue;
            }
            let name = &*probe.key;
            let is_component = FEATURES.iter().any(|(feature, _)| *feature == name);
            let mut failure =
                Failure::new(format!("refuses:{name}"), String::new(), &probe.case, &told.answer);
            let mut terms = self.side.terms.clone();
            let is_of_list =
                is_component && terms.fixed_list.is_some() && !failure.kind.is_failure();
            if is_of_list {
                (failure.cause, terms) = (OTHER_COMPONENTS.into(), whole.clone());
                if self.failures.iter().any(|known| known.cause == OTHER_COMPONENTS) {
                    self.add(failure, probe.name());
                    continue;
                }
            }
            terms.lacking.remove(name);
            // A component that only stands in for another which the peer lacks does not count.
            let is_touched = |case: &Case| is_of_list || uses(&whole.fit_ordinary(case), name);
            let is_refused = |seen: &Seen| seen.answer.output().is_none();
            failure.ordinary = self.share(&terms, self.quirks.clone(), is_touched, is_refused)?;
            let what = match name {
                _ if is_of_list => "covers other components than its one list".into(),
                FIELDS => "covers a field of the sender's choice".into(),
                _ if name.starts_with(';') => format!("covers a component with {name}"),
                _ if is_component => format!("covers {name}"),
                _ => format!("has the parameter {name}"),
            };
            let which = match (probe.case.op(), failure.kind.is_failure()) {
                (Op::Sign, false) => "to make any",
                (Op::Sign, true) => "when it is asked for a",
                (_, false) => "every",
                (_, true) => "on every",
            };
            failure.title = format!("{} {which} signature that {what}", failure.verb());
            failure.mend = "Take it, or say in your documentation that you do not. An adapter answers `skip` where its API has no way to ask.".into();
            let is_rare = failure.ordinary.failed == 0 && !is_of_list;
            failure.behaviour = if is_rare {
                format!("refuses:rare-{}", failure.kind)
            } else {
                failure.cause.clone()
            };
            self.add(failure, probe.name());
        }
        Ok(())
    }

    fn other_probes(&mut self) {
        for (probe, told) in self.failed_probes() {
            let mut failure = Failure::new(probe.name(), String::new(), &probe.case, &told.answer);
            let (verb, key, is_crash) = (failure.verb(), &probe.key, is_crash(&told.answer));
            let on = if is_crash { " on" } else { "" };
            match probe.purpose {
                Purpose::Minimal | Purpose::Route => {
                    failure.title = match key.strip_prefix("minimal ") {
                        Some(how) => format!(
                            "{verb}{on} a signature that has just what its profile demands, {how}"
                        ),
                        None => format!("{verb}{on} the saved request {key}"),
                    };
                    failure.behaviour = self
                        .behaviour_behind(&probe.case)
                        .unwrap_or("should-accept:minimal".into());
                    failure.mend = Check::AcceptsMinimal.text().mend.into();
                }
                Purpose::OfSigner if is_crash => {
                    failure.title =
                        format!("{verb} on a request to sign: {}", key.replace('-', " "));
                    failure.behaviour = format!("signer:{}", failure.kind);
                }
                Purpose::OfSigner if key == "already-signed" && told.answer.output().is_some() => {
                    failure.title =
                        "Makes no valid signature of a message that already has one".into();
                    failure.mend =
                        "Add a member under a label of your own to each of the two fields.".into();
                }
                // Other cases show what these do, with their cause.
                _ => continue,
            }
            self.add(failure, probe.name());
        }
    }

    fn checks(&mut self) -> Result<(), Error> {
        let answer = |posed: &Posed| self.answers.get(&*posed.name).copied();
        let failed = self.side.checks.iter().filter_map(|posed| Some((posed, answer(posed)?)));
        let failed = Vec::from_iter(
            failed.filter(|(it, told)| status_of(&it.variant, &told.answer) == CheckStatus::Failed),
        );
        for &(posed, told) in &failed {
            let Posed { name, variant, case, place } = posed;
            let mut failure = Failure::of_variant(variant, case, &told.answer);
            failure.title.extend(place.iter().map(|place| format!(" on {place}")));
            // A verifier that takes any key's signature takes any change too.
            let checks_nothing = failed.iter().any(|(other, told)| {
                let is_alike = other.place == *place
                    && other.case.signed.as_ref().map(|it| &it.alg)
                        == case.signed.as_ref().map(|it| &it.alg);
                is_alike && other.variant.name == BY_OTHER_KEY && told.answer.output().is_some()
            });
            if checks_nothing
                && (failure.kind == Kind::Collision || variant.check == Check::SeveralSignatures)
            {
                failure.behaviour = format!("must-refuse:{}", Check::BadSignature.text().id);
            } else if failure.kind == Kind::Collision {
                self.name_the_collision(&mut failure, &variant.act, &told.readings)?;
            } else if variant.name == MORE_COMPONENTS {
                let mut refusals = self.failures.iter();
                let known = refusals
                    .find(|it| [OTHER_COMPONENTS, "refuses:other fields"].contains(&&*it.cause));
                known.inspect(|known| failure.behaviour.clone_from(&known.behaviour));
            }
            self.add(failure, name.clone());
        }
        // The failure that says the most stands first in its behaviour.
        self.failures.sort_by_key(|failure| !failure.cause.ends_with(BY_OTHER_KEY));
        Ok(())
    }

    /// Finds the readings under which the request that arrived has the base that was signed.
    fn name_the_collision(
        &mut self,
        failure: &mut Failure,
        act: &Act,
        known: &[Applied],
    ) -> Result<(), Error> {
        let (Act::After(change) | Act::SignedAs(change)) = act else { return Ok(()) };
        let signed = with_change(&failure.case, None);
        let mut sketch = Sketch::of(&signed);
        change(&mut sketch);
        let partner = failure.partner.insert(sketch.to_case());
        if self.side.terms.has_routes {
            return Ok(());
        }
        // Asked as it is, the partner is signed under the peer's own reading of it.
        let own = self.wire.ask_one(partner, &mut self.quirks, Effort::Quick).map(|it| it.readings);
        let own = or_if_stopped(own, Vec::new())?;
        let mut readings = [known, &own].concat();
        let [one, other] = [&signed, &*partner].map(Derivation::of);
        let collide =
            |readings: &[Applied]| base_under(&one, readings) == base_under(&other, readings);
        if collide(&readings) {
            for position in (0..readings.len()).rev() {
                let others = [&readings[..position], &readings[position + 1..]].concat();
                if collide(&others) {
                    readings = others;
                }
            }
            failure.rule = readings.iter().find_map(|applied| applied.reading().rule);
            failure.readings = readings.iter().map(|applied| applied.name().into()).collect();
        }
        Ok(())
    }

    /// Those of every case that the run asked, and not only of the named ones.
    fn faults(&mut self) -> Result<(), Error> {
        let faults = self.side.memory().faults.clone();
        for (name, (fault, case, count)) in faults {
            let mut failure = Failure { count, ..Failure::of_fault(&fault, &case) };
            let is_unguarded = name == FaultKind::Unguarded.fault().name;
            if is_unguarded {
                failure.title += &format!(", such as {}", place_of(&case));
                failure.cause = format!("must-refuse:{name}");
                failure.behaviour = format!("must-refuse:{}", Check::BadSignature.text().id);
                (failure.harmful, failure.kind) = (true, Kind::Accepts);
            }
            if let Some(known) = self.failures.iter_mut().find(|it| it.cause == failure.cause) {
                known.count = count;
                continue;
            }
            if !is_unguarded && name != FaultKind::LeftOut.fault().name {
                let has_it = |seen: &Seen| seen.faults.iter().any(|it| it.name == name);
                failure.ordinary =
                    self.share(&self.side.terms, self.quirks.clone(), |_| true, has_it)?;
            }
            let showing =
                self.answers.iter().filter(|(_, told)| told.detail.split(' ').any(|it| it == name));
            failure.names = showing.map(|(name, _)| (*name).into()).collect();
            failure.names.sort();
            self.failures.push(failure);
        }
        Ok(())
    }

    /// Of a sample of ordinary requests. Only those that `is_touched` are asked, and can fail.
    fn share(
        &self,
        terms: &Terms,
        mut quirks: Quirks,
        is_touched: impl Fn(&Case) -> bool,
        fails: impl Fn(&Seen) -> bool,
    ) -> Result<Ordinary, Error> {
        let mut share = Ordinary::default();
        let Some(start) = self.side.start.as_ref().filter(|_| !terms.has_routes) else {
            return Ok(share);
        };
        for number in 0..ORDINARY_SAMPLE {
            let case = ordinary_case(number, start.op(), start.profile, &[Role::Signer]);
            let ask = || self.wire.ask_one(&terms.fit_ordinary(&case), &mut quirks, Effort::Known);
            let seen = is_touched(&case).then(ask);
            if matches!(seen, Some(Err(Error::Interrupted))) {
                break;
            }
            match seen.transpose()? {
                Some(Seen { answer: Answer::Skip(_), .. }) => continue,
                Some(seen) if seen.answer.is_fatal() => {
                    return Ok(Ordinary { failed: share.failed + 1, of: share.of + 1 });
                }
                seen => share.failed += u64::from(seen.is_some_and(|seen| fails(&seen))),
            }
            share.of += 1;
        }
        Ok(share)
    }

    /// The behaviour of a failing algorithm or feature that `case` uses.
    fn behaviour_behind(&self, case: &Case) -> Option<String> {
        let algorithm =
            algorithm_of(case, self.side.learned.algorithm).map(Algorithm::name).ok()?;
        let is_behind = |failure: &&Failure| match failure.cause.split_once(':') {
            Some(("algorithm", name)) => name == algorithm,
            Some(("refuses", name)) => uses(case, name),
            _ => false,
        };
        self.failures.iter().find(is_behind).map(|failure| failure.behaviour.clone())
    }

    fn failed_probes(&self) -> Vec<(&'a Probe, &'a Told)> {
        let told = |probe: &'a Probe| Some((probe, *self.answers.get(&*probe.name())?));
        let is_wrong = |answer: &Answer| !holds(answer) && !matches!(answer, Answer::Skip(_));
        self.side
            .probes
            .iter()
            .filter_map(told)
            .filter(|(_, told)| is_wrong(&told.answer))
            .collect()
    }

    /// Named cases with one cause are one failure.
    fn add(&mut self, failure: Failure, name: String) {
        match self.failures.iter_mut().find(|known| known.cause == failure.cause) {
            Some(known) => {
                known.names.push(name);
                known.count += 1;
            }
            None => self.failures.push(Failure { names: vec![name], ..failure }),
        }
    }
}

/// Whether a case has this feature or parameter.
fn uses(case: &Case, name: &str) -> bool {
    Sketch::of(case).draft.is_some_and(|draft| {
        draft.list.components.iter().flat_map(features::used_by).any(|it| it == name)
            || draft.list.params.iter().any(|param| key_of(param) == name)
    })
}
