//! The first questions to a signer or verifier: a request that works, and then each component and
//! parameter alone.

use std::collections::HashSet;

use sigdiff_core::{Profile, Role};

use super::dress::Dressed;
use super::habits::{Effort, Habits, Mistake};
use super::signer::Sent;
use super::terms::{DIGEST, FEATURES, Terms, WITH_BODY, add_param};
use super::{Seen, Wire, changes, verifier};
use crate::case::sketch::Edit::{self, Components, Params};
use crate::case::sketch::{PLAIN_PARAMS, Sketch, key_of};
use crate::case::{Answer, Case, Op};
use crate::readings::Derivation;
use crate::signing::Algorithm;
use crate::support::error::Error;

const METHOD: Edit<'_> = Components("\"@method\"");
const FEWEST_PARAMS: Edit<'_> = Params("created=1;keyid=\"k\"");
const MOST_COMPONENTS: Edit<'_> =
    Components("\"@method\" \"@authority\" \"@path\" \"@target-uri\" \"content-type\"");
/// Requests that most peers take, the barest first.
const STARTS: [&[&[Edit<'_>]]; 6] = [
    &[&[METHOD, FEWEST_PARAMS]],
    &[&[METHOD, Params("created=1;alg=\"ed25519\";keyid=\"k\"")]],
    &[&[Components("\"@authority\""), FEWEST_PARAMS]],
    &[],
    &[WITH_BODY],
    &[&[MOST_COMPONENTS], WITH_BODY],
];
/// Some mistakes spare a signature by luck, such as one that has no `+` or `/`.
const REPEATS: usize = 6;

pub(super) struct Opening {
    pub terms: Terms,
    /// The plainest case that works. With none, nothing more can be learned.
    pub start: Option<Case>,
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Stored {
    needs: crate::peer::Requires,
    unsupported: Vec<String>,
    start: Option<Case>,
    algorithm: String,
    mistake: Option<Mistake>,
    readings: Vec<crate::readings::Applied>,
}

impl Opening {
    /// `algorithms` must not be empty.
    pub fn learn(
        wire: Wire<'_>,
        op: Op,
        profile: Profile,
        algorithms: &[Algorithm],
    ) -> Result<(Self, Habits), Error> {
        let mut terms = Terms::stated(wire.requires, profile);
        terms.of_transport = wire.transport.fitting();
        let mut habits = Habits {
            algorithm: algorithms[0],
            mistake: None,
            readings: Vec::new(),
            examined: Vec::new(),
            refuted: HashSet::new(),
            mismatch: None,
            on_the_way: wire.transport.candidates(),
        };
        let plain = Sketch::plain(op, profile, Role::Signer);
        let starts = STARTS.map(|edits| terms.fit(&plain.edited(&edits.concat())));
        let Some(start) = find_start(wire, &starts, algorithms, &mut habits)? else {
            wire.transport.accepts_nothing()?;
            return Ok((Self { terms, start: None }, habits));
        };
        if op == Op::Verify {
            habits.mismatch = changes::words_for_mismatch(wire, &start, &habits)?;
        }
        let start = learn_needs(wire, start, &mut terms, &mut habits)?;
        let seen = wire.ask_one(&start, &mut habits, Effort::Habits)?;
        habits.refute_by(&Derivation::of(&start), &seen.readings);
        let opening = Self { terms, start: Some(start) };
        Ok((opening.with_support(wire, &mut habits)?, habits))
    }

    pub fn stored(&self, habits: &Habits) -> serde_json::Value {
        serde_json::json!(Stored {
            needs: self.terms.needs.clone(),
            unsupported: self.terms.unsupported.iter().map(|&name| name.into()).collect(),
            start: self.start.clone(),
            algorithm: habits.algorithm.name().into(),
            mistake: habits.mistake.clone(),
            readings: habits.readings.clone(),
        })
    }

    pub fn restored(wire: Wire<'_>, stored: &serde_json::Value) -> Result<(Self, Habits), String> {
        let Stored { needs, unsupported, start, algorithm, mistake, readings } =
            serde::Deserialize::deserialize(stored).map_err(|error| error.to_string())?;
        let names = FEATURES.iter().map(|(name, _)| *name).chain(PLAIN_PARAMS.map(key_of));
        let unsupported = names.filter(|name| unsupported.iter().any(|it| it == name)).collect();
        let terms = Terms { needs, unsupported, of_transport: wire.transport.fitting() };
        let habits = Habits {
            algorithm: crate::support::named::Named::named(&algorithm)?,
            mistake,
            readings,
            examined: Vec::new(),
            refuted: HashSet::new(),
            mismatch: None,
            on_the_way: wire.transport.candidates(),
        };
        Ok((Self { terms, start }, habits))
    }

    /// The start with `edits`, covering no more than they and the peer ask for.
    pub fn start_with(&self, edits: &[Edit<'_>]) -> Option<Case> {
        let start = Sketch::of(self.start.as_ref()?);
        let mut sketch = start.clone();
        sketch.draft.as_mut()?.uncover(sketch.role, |_| true);
        edits.iter().for_each(|&edit| sketch.apply(edit));
        let covers_nothing = sketch.draft.as_ref()?.list.components.is_empty();
        Some(self.terms.fit(&if covers_nothing { start.edited(edits) } else { sketch.to_case() }))
    }

    fn with_support(mut self, wire: Wire<'_>, habits: &mut Habits) -> Result<Self, Error> {
        let Some(start) = self.start.clone() else { return Ok(self) };
        let is_demanded =
            |name| start.profile.is_adcp() && [DIGEST, "content-type"].contains(&name);
        let mut probes = Vec::new();
        probes.extend(
            FEATURES.iter().filter_map(|&(name, edits)| Some((name, self.start_with(edits)?))),
        );
        probes.extend(PLAIN_PARAMS.map(key_of).map(|key| (key, with_param(&start, key))));
        for (name, probe) in probes {
            let is_lacking = match wire.ask_one(&probe, habits, Effort::Thorough)?.answer {
                Answer::Reject { .. } => !is_demanded(name),
                answer => matches!(answer, Answer::Skip(_)),
            };
            self.terms.unsupported.extend(is_lacking.then_some(name));
        }
        if ["@target-uri", "@authority"].iter().all(|name| self.terms.unsupported.contains(name)) {
            wire.transport.accepts_nothing()?;
        }
        Ok(self)
    }
}

pub(super) fn with_param(case: &Case, key: &str) -> Case {
    let mut sketch = Sketch::of(case);
    sketch.draft.iter_mut().for_each(|draft| add_param(&mut draft.list.params, key, &true.into()));
    sketch.to_case()
}

/// The first of several tries that fails, or else the last.
pub(super) fn ask_repeatedly(
    wire: Wire<'_>,
    case: &Case,
    habits: &mut Habits,
) -> Result<Seen, Error> {
    let mut seen = wire.ask_one(case, habits, Effort::Habits)?;
    for _ in 1..REPEATS {
        if seen.holds() {
            seen = wire.ask_one(case, habits, Effort::Habits)?;
        }
    }
    Ok(seen)
}

/// How the peer departs from RFC 9421 3.3 with the algorithm of `habits`, where a case fails.
pub(super) fn find_mistake(
    wire: Wire<'_>,
    case: &Case,
    habits: &Habits,
) -> Result<Option<Mistake>, Error> {
    if case.op() == Op::Sign {
        let Ok(dressed) = Dressed::new(wire, case, habits.algorithm) else { return Ok(None) };
        let answer = dressed.to_sign().map(|request| wire.send_one(request)).transpose()?;
        let fields = answer.as_ref().and_then(|answer| answer.output()?.headers.as_deref());
        return Ok(fields.and_then(|fields| Sent::of(&dressed, fields).ok()?.mistake(habits)));
    }
    for mistake in verifier::wrong_forms() {
        // Its words for a signature that it cannot read are not those for a wrong one.
        let habits = &mut Habits { mismatch: None, ..habits.with(habits.algorithm, Some(mistake)) };
        if ask_repeatedly(wire, case, habits)?.holds() {
            return Ok(habits.mistake.take());
        }
    }
    Ok(None)
}

/// Leaves the algorithm, and what the start needed, in `habits`.
fn find_start(
    wire: Wire<'_>,
    starts: &[Case],
    algorithms: &[Algorithm],
    habits: &mut Habits,
) -> Result<Option<Case>, Error> {
    let mut failed = Vec::new();
    for &algorithm in algorithms {
        for start in starts {
            let mut trial = habits.with(algorithm, None);
            let seen = ask_repeatedly(wire, start, &mut trial)?;
            match seen.answer {
                _ if seen.holds() => {
                    *habits = trial;
                    return Ok(Some(start.clone()));
                }
                Answer::Died(_) | Answer::Timeout(_) => return Ok(None),
                Answer::Skip(_) => {}
                _ => failed.push((start, trial)),
            }
        }
    }
    habits.algorithm = failed.first().map_or(habits.algorithm, |(_, trial)| trial.algorithm);
    for (start, mut trial) in failed {
        trial.mistake = find_mistake(wire, start, &trial)?;
        let is_worth_a_search = trial.mistake.is_some() || trial.algorithm == habits.algorithm;
        if is_worth_a_search && wire.ask_one(start, &mut trial, Effort::Thorough)?.holds() {
            *habits = trial;
            return Ok(Some(start.clone()));
        }
    }
    Ok(None)
}

/// Takes each component and parameter out of the start in turn. What is then refused is needed.
fn learn_needs(
    wire: Wire<'_>,
    mut start: Case,
    terms: &mut Terms,
    habits: &mut Habits,
) -> Result<Case, Error> {
    let list = Sketch::of(&start).draft.map(|draft| draft.list).unwrap_or_default();
    for (position, component) in list.components.iter().enumerate().rev() {
        let mut sketch = Sketch::of(&start);
        let Some(draft) = sketch.draft.as_mut().filter(|draft| draft.list.components.len() > 1)
        else {
            break;
        };
        draft.uncover(start.role, |other| other == position);
        let smaller = sketch.to_case();
        if terms.fit(&smaller) == smaller && wire.ask_one(&smaller, habits, Effort::Quick)?.holds()
        {
            start = smaller;
        } else if !terms.needs.components.iter().any(|name| name == component.name()) {
            terms.needs.components.push(component.name().into());
        }
    }
    for key in list.params.iter().map(|param| key_of(param)) {
        let mut sketch = Sketch::of(&start);
        sketch
            .draft
            .iter_mut()
            .for_each(|draft| draft.list.params.retain(|param| key_of(param) != key));
        if !terms.needs.params.contains_key(key)
            && !wire.ask_one(&sketch.to_case(), habits, Effort::Quick)?.holds()
        {
            terms.needs.params.insert(key.into(), true.into());
        }
    }
    Ok(terms.fit(&start))
}
