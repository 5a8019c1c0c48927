//! The first questions to a signer or verifier: a request that works, what it needs in that, and
//! then each probe.

use sigdiff_core::{Profile, Role};

use super::features::{FEATURES, WITH_BODY};
use super::learned::{Learned, stated_terms};
use super::probes::{Probe, Purpose, with_change};
use super::quirks::{Effort, Quirks};
use super::twin::Twin;
use super::wire::Wire;
use crate::case::sketch::Edit::{self, Components, Params, Put};
use crate::case::sketch::{Component, Part, Sketch, Spot, key_of};
use crate::case::{Answer, Case, Op};
use crate::readings::Derivation;
use crate::signing::Algorithm;
use crate::suite::checks::Act;
use crate::suite::checks::edits::remove_param;
use crate::support::error::Error;

const METHOD: Edit<'_> = Components("\"@method\"");
const FEWEST_PARAMS: Edit<'_> = Params("created=1;keyid=\"k\"");
const MOST_COMPONENTS: Edit<'_> =
    Components("\"@method\" \"@authority\" \"@path\" \"@target-uri\" \"content-type\"");
/// Requests that most peers take, the barest first. The last are for those that take one list only.
const STARTS: [&[&[Edit<'_>]]; 12] = [
    &[&[Components(""), FEWEST_PARAMS]],
    &[&[METHOD, FEWEST_PARAMS]],
    &[&[METHOD, Params("created=1;alg=\"ed25519\";keyid=\"k\"")]],
    &[&[Components("\"@authority\""), FEWEST_PARAMS]],
    &[],
    &[WITH_BODY],
    &[&[MOST_COMPONENTS], WITH_BODY],
    &[&[Components("")]],
    &[&[Components("\"@method\" \"@target-uri\""), FEWEST_PARAMS]],
    &[&[Components("\"@method\" \"@authority\" \"@path\""), FEWEST_PARAMS]],
    &[&[Components("\"@method\" \"@path\" \"@authority\""), FEWEST_PARAMS]],
    &[&[Components("\"@method\" \"@target-uri\" \"@authority\""), FEWEST_PARAMS]],
];

struct Opening<'a> {
    wire: Wire<'a>,
    learned: Learned,
    quirks: Quirks,
}

/// Also returns a verifier's words for a wrong signature. `algorithms` must not be empty.
pub(super) fn learn(
    wire: Wire<'_>,
    op: Op,
    profile: Profile,
    algorithms: &[Algorithm],
) -> Result<(Learned, Option<String>), Error> {
    let quirks = Quirks::new(algorithms[0], wire.transport.candidates());
    let mut opening = Opening { wire, learned: Learned::new(algorithms[0]), quirks };
    let routes = wire.transport.routes();
    let starts = if routes.is_empty() { usual_starts(wire, op, profile) } else { routes.clone() };
    let start = opening.find_start(&starts, algorithms)?;
    opening.learned.algorithm = opening.quirks.algorithm;
    let Some(mut start) = start else {
        wire.transport.accepts_nothing()?;
        return Ok((opening.learned, None));
    };
    if op == Op::Verify {
        opening.quirks.mismatch = opening.words_for_mismatch(&start)?;
    }
    if routes.is_empty() {
        start = opening.learn_needs(start)?;
        let seen = wire.ask_one(&start, &mut opening.quirks, Effort::Known)?;
        opening.quirks.refute_by(&Derivation::of(&start), &seen.readings);
        opening.learned.start = Some(start.clone());
    }
    opening.put_first_probes()?;
    for probe in opening.learned.further_probes(wire, &start, algorithms) {
        opening.put(&probe)?;
    }
    Ok((opening.learned, opening.quirks.mismatch))
}

fn usual_starts(wire: Wire<'_>, op: Op, profile: Profile) -> Vec<Case> {
    let (terms, plain) = (stated_terms(wire), Sketch::plain(op, profile, Role::Signer));
    let mut starts = Vec::new();
    for start in STARTS.map(|edits| terms.fit(&plain.edited(&edits.concat()))) {
        if !components_of(&start).is_empty() && !starts.contains(&start) {
            starts.push(start);
        }
    }
    starts
}

impl Opening<'_> {
    /// Leaves the algorithm, and what the start needed, in `quirks`.
    fn find_start(
        &mut self,
        starts: &[Case],
        algorithms: &[Algorithm],
    ) -> Result<Option<Case>, Error> {
        let mut failed = Vec::new();
        for &algorithm in algorithms {
            for start in starts {
                let mut trial = self.quirks.with(algorithm, None);
                let seen = self.wire.ask_repeatedly(start, &mut trial)?;
                match seen.answer {
                    _ if seen.holds() => return Ok(Some(self.adopt(start, trial))),
                    Answer::Died(_) | Answer::Timeout(_) => return Ok(None),
                    Answer::Skip(_) => {}
                    _ => failed.push((start, trial)),
                }
            }
        }
        failed.first().inspect(|(_, trial)| self.quirks.algorithm = trial.algorithm);
        for (start, trial) in failed {
            let mistake = self.wire.find_mistake(start, &trial)?;
            let is_worth_a_search = mistake.is_some() || trial.algorithm == self.quirks.algorithm;
            let mut trial = trial.with(trial.algorithm, mistake);
            if is_worth_a_search && self.wire.ask_one(start, &mut trial, self.effort())?.holds() {
                return Ok(Some(self.adopt(start, trial)));
            }
        }
        Ok(None)
    }

    fn adopt(&mut self, start: &Case, quirks: Quirks) -> Case {
        let mistakes =
            quirks.mistakes.iter().map(|(it, mistake)| (it.name().into(), mistake.clone()));
        self.learned.mistakes = mistakes.collect();
        self.quirks = quirks;
        start.clone()
    }

    /// What the verifier says of a wrong signature, if it says the same of two.
    fn words_for_mismatch(&self, start: &Case) -> Result<Option<String>, Error> {
        let words = |case: &Case| {
            let twin = Twin { wire: self.wire, case, quirks: &self.quirks, readings: &[] };
            Ok(match twin.put(&Act::OtherKey)? {
                Answer::Reject { reason, .. } => Some(reason),
                _ => None,
            })
        };
        // A server may have no other path.
        let part = if self.wire.demands.is_server { Part::Query } else { Part::Path };
        let other = Sketch::of(start).edited(&[Put(part, "other", Spot::Piece)]);
        let (one, other) = (words(start)?, words(&other)?);
        Ok(one.filter(|one| Some(one) == other.as_ref()))
    }

    /// Takes each component and parameter out of the start in turn. What is then refused is needed.
    fn learn_needs(&mut self, mut start: Case) -> Result<Case, Error> {
        let stated = stated_terms(self.wire);
        for (position, component) in components_of(&start).iter().enumerate().rev() {
            let mut sketch = Sketch::of(&start);
            sketch.draft.iter_mut().for_each(|it| it.uncover(start.role, |at| at == position));
            let smaller = sketch.to_case();
            if stated.fit(&smaller) != smaller {
                continue;
            }
            let is_last = components_of(&smaller).is_empty();
            if !is_last && self.holds(&smaller)? {
                start = smaller;
            } else if !is_last || self.is_needed_beside_others(&start, &smaller)? {
                self.learned.needs_components.insert(0, component.name().into());
            }
        }
        let params = Sketch::of(&start).draft.map(|draft| draft.list.params).unwrap_or_default();
        for key in params.iter().map(|param| key_of(param)) {
            let mut sketch = Sketch::of(&start);
            remove_param(&mut sketch, key);
            if !stated.demands.needs_param(key) && !self.holds(&sketch.to_case())? {
                self.learned.needs_params.push(key.into());
            }
        }
        Ok(self.learned.whole_terms(self.wire).fit(&start))
    }

    /// Whether the one component of `start` is needed: some other works only beside it.
    fn is_needed_beside_others(&mut self, start: &Case, empty: &Case) -> Result<bool, Error> {
        for (_, edits) in &FEATURES[..5] {
            let [alone, beside] = [empty, start].map(|case| Sketch::of(case).edited(edits));
            if alone != beside && !self.holds(&alone)? && self.holds(&beside)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn put_first_probes(&mut self) -> Result<(), Error> {
        let probes = self.learned.first_probes(self.wire);
        probes.iter().try_for_each(|probe| self.put(probe))?;
        let Learned { start: Some(start), works, refused, .. } = &self.learned else {
            return Ok(());
        };
        // One probe that works with a component of its own choosing shows that the list is free.
        let (list, terms) = (components_of(start), self.learned.whole_terms(self.wire));
        let is_beyond = |probe: &&Probe| {
            let mut sketch = Sketch::of(&probe.case);
            sketch.draft.iter_mut().for_each(|draft| draft.list.components.clone_from(&list));
            let demanded = components_of(&terms.fit(&sketch.to_case()));
            components_of(&probe.case).iter().any(|component| !demanded.contains(component))
        };
        let beyond = Vec::from_iter(probes.iter().filter(is_beyond).map(|probe| &probe.key));
        let has_no_url = ["@target-uri", "@authority"].iter().all(|it| !works.contains(*it));
        self.learned.has_fixed_list = beyond.iter().all(|key| !works.contains(*key))
            && beyond.iter().any(|key| refused.contains(*key));
        if has_no_url && !self.learned.has_fixed_list {
            self.wire.transport.accepts_nothing()
        } else {
            Ok(())
        }
    }

    fn put(&mut self, probe: &Probe) -> Result<(), Error> {
        let (wire, case, effort) = (self.wire, &with_change(&probe.case, None), self.effort());
        let seen = match probe.purpose {
            // No check starts from these.
            Purpose::OfSigner => return Ok(()),
            Purpose::Algorithm(algorithm) => {
                let known = self.quirks.mistakes.get(&algorithm).cloned();
                let mut trial = self.quirks.with(algorithm, known);
                let seen = wire.ask_repeatedly(case, &mut trial)?;
                let is_wrong = !seen.holds() && !matches!(seen.answer, Answer::Skip(_));
                match is_wrong.then(|| wire.find_mistake(case, &trial)).transpose()?.flatten() {
                    None => seen,
                    Some(mistake) => {
                        self.learned.mistakes.insert(algorithm.name().into(), mistake.clone());
                        self.quirks.mistakes.insert(algorithm, mistake);
                        wire.ask_one(case, &mut self.quirks, Effort::Quick)?
                    }
                }
            }
            Purpose::Feature => wire.ask_one(case, &mut self.quirks, effort)?,
            _ => wire.ask_one(case, &mut self.quirks, Effort::Quick)?,
        };
        self.learned.note(&probe.key, &seen);
        Ok(())
    }

    fn holds(&mut self, case: &Case) -> Result<bool, Error> {
        Ok(self.wire.ask_one(case, &mut self.quirks, Effort::Quick)?.holds())
    }

    /// A server's routes have a budget of requests.
    fn effort(&self) -> Effort {
        if self.wire.transport.routes().is_empty() { Effort::Thorough } else { Effort::Quick }
    }
}

fn components_of(case: &Case) -> Vec<Component> {
    Sketch::of(case).draft.map(|draft| draft.list.components).unwrap_or_default()
}
