//! A peer's own `sign` and `verify`, made to answer as if it had been asked for a base.
//!
//! A stored case has stand-ins for key, clock, nonce and digest. They are made real as it is sent.
//! The answer is the base that a signer really signed, or the one under which a verifier accepts,
//! with the stand-ins back in their places. What no base can show is left to [`examination`].

mod changes;
mod dress;
mod examination;
mod faults;
mod habits;
pub(crate) mod interop;
mod opening;
pub(crate) mod reference;
mod signer;
mod telling;
mod terms;
mod verifier;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use examination::{Examination, Failure};
use faults::Fault;
use habits::{Effort, Habits};
use opening::Opening;
use serde_json::Value;
use sigdiff_core::Profile;

use super::{Heard, Link, PeerInfo, Question, Requires, Setup, Told, Transport};
use crate::case::{Answer, Case, Exchange, Op, evaluate};
use crate::judge::is_deliverable;
use crate::readings::Applied;
use crate::signing::{Algorithm, Hash};
use crate::support::error::Error;
use crate::support::interrupt;
use crate::support::named::Named as _;

/// Requests are made this many at a time, so that their times are fresh when they arrive.
const PIECE: usize = 32;
/// Past this, the remembered answers are dropped.
const MOST_REMEMBERED: usize = 20_000;

pub(crate) struct SignedLink {
    inner: Arc<dyn Link>,
    sides: Mutex<BTreeMap<(Op, Profile), Arc<Side>>>,
    /// Why the terms could not be learned for a fitting. The next question ends with it.
    failure: Mutex<Option<Error>>,
}

/// One operation of the peer under one profile.
struct Side {
    opening: Opening,
    /// As the opening left them. What rests on them alone is the same in every run.
    first_habits: Habits,
    memory: Mutex<Memory>,
}

struct Memory {
    habits: Habits,
    /// Shrinking asks the same again and again.
    answers: HashMap<Case, Answer>,
    /// Each with the shortest case that showed it, and how many did.
    faults: BTreeMap<Fault, (Case, u64)>,
}

/// The way to a peer's `sign` and `verify`.
#[derive(Clone, Copy)]
struct Wire<'a> {
    transport: &'a dyn Transport,
    requires: &'a Requires,
}

/// What one case showed.
struct Seen {
    answer: Answer,
    /// Those under which the signature held.
    readings: Vec<Applied>,
    faults: Vec<Fault>,
}

impl SignedLink {
    /// A link that offers neither operation, or is already wrapped, stays as it is.
    pub fn around(inner: Arc<dyn Link>) -> Arc<dyn Link> {
        let is_signed = inner.info().ops.iter().any(|op| op.signed_role().is_some());
        if is_signed && inner.transport().is_some() {
            Arc::new(Self { inner, sides: Mutex::default(), failure: Mutex::default() })
        } else {
            inner
        }
    }

    fn wire(&self) -> Wire<'_> {
        let transport = self.inner.transport().expect("only such a link is wrapped");
        Wire { transport, requires: &self.info().requires }
    }

    fn failure(&self) -> MutexGuard<'_, Option<Error>> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn side(&self, op: Op, profile: Profile) -> Result<Arc<Side>, Error> {
        let mut sides = self.sides.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(side) = sides.get(&(op, profile)) {
            return Ok(Arc::clone(side));
        }
        let (opening, habits) =
            Opening::learn(self.wire(), op, profile, &self.algorithms(profile)?)?;
        let side = Arc::new(Side::new(opening, habits));
        sides.insert((op, profile), Arc::clone(&side));
        Ok(side)
    }

    /// The offered ones that the profile allows, the quickest first. Names from a later release
    /// are passed over.
    fn algorithms(&self, profile: Profile) -> Result<Vec<Algorithm>, Error> {
        let offered = &self.info().algorithms;
        let mut known = Algorithm::ALL.to_vec();
        known.retain(|algorithm| offered.iter().any(|name| name == algorithm.name()));
        known.sort_by_key(|known| !matches!(known, Algorithm::Ed25519 | Algorithm::HmacSha256));
        match Algorithm::named(offered.first().map_or("", String::as_str)) {
            Err(why) if known.is_empty() => {
                Err(self.unusable(format!("in its `algorithms`, {why}")))
            }
            _ => {
                let of_adcp = [Algorithm::Ed25519, Algorithm::EcdsaP256Sha256];
                known.retain(|known| !profile.is_adcp() || of_adcp.contains(known));
                let why =
                    "it offers neither ed25519 nor ecdsa-p256-sha256, and AdCP allows no other";
                if known.is_empty() { Err(self.unusable(why.into())) } else { Ok(known) }
            }
        }
    }

    /// Answers the first of `cases`, which share an operation and a profile.
    fn ask_signed(&self, cases: &[&Case]) -> Result<Vec<Answer>, Error> {
        self.failure().take().map_or(Ok(()), Err)?;
        let side = self.side(cases[0].op(), cases[0].profile)?;
        let memory = &mut *side.memory();
        if let Some(name) = cases[0].change() {
            let answer = changes::named(name)
                .map(|it| it.act.put_to(self.wire(), cases[0], &mut memory.habits));
            let skip =
                || Answer::Skip("the change is unknown, or the request fails without it".into());
            return Ok(vec![answer.transpose()?.flatten().map_or_else(skip, |(answer, _)| answer)]);
        }
        let known = |case: &&Case| memory.answers.get(case).cloned().or_else(|| side.skip(case));
        let known = Vec::from_iter(cases.iter().map(known));
        let new = cases.iter().zip(&known).filter(|(_, known)| known.is_none());
        let new = Vec::from_iter(new.map(|(&case, _)| case));

        let habits_before = memory.habits.readings.len();
        let effort = if side.opening.start.is_some() { Effort::Quick } else { Effort::Habits };
        let seen = self.wire().ask(&new, &mut memory.habits, effort)?;
        // A new habit may explain what was refused before.
        let has_learned = memory.habits.readings.len() > habits_before;
        if has_learned || memory.answers.len() > MOST_REMEMBERED {
            memory.answers.clear();
        }
        for (case, seen) in new.iter().zip(&seen) {
            memory.note(case, &seen.faults);
            if !has_learned && !seen.answer.is_fatal() {
                memory.answers.insert((*case).clone(), seen.answer.clone());
            }
        }
        let mut answers = seen.into_iter().map(|seen| seen.answer);
        Ok(known.into_iter().map_while(|known| known.or_else(|| answers.next())).collect())
    }
}

impl Link for SignedLink {
    fn info(&self) -> &PeerInfo {
        self.inner.info()
    }

    fn ask(&self, cases: &[&Case]) -> Result<Vec<Answer>, Error> {
        let mut answers = Vec::with_capacity(cases.len());
        while let [first, ..] = cases[answers.len()..] {
            let rest = &cases[answers.len()..];
            let kind = |case: &Case| {
                case.signed.as_ref().map(|_| (case.op(), case.profile, case.change().is_some()))
            };
            let alike = &rest[..rest.iter().take_while(|case| kind(case) == kind(first)).count()];
            answers.extend(match first.signed {
                Some(_) => self.ask_signed(&alike[..alike.len().min(PIECE)])?,
                None => self.inner.ask(alike)?,
            });
            if answers.last().is_some_and(Answer::is_fatal) {
                break;
            }
        }
        Ok(answers)
    }

    fn tell(&self, questions: &[Question<'_>]) -> Result<Vec<Told>, Error> {
        let kind = |(case, readings): &Question<'_>| {
            let kind = (case.op(), case.profile, case.change().is_some(), readings.is_some());
            case.signed.as_ref().map(|_| kind)
        };
        let mut all = Vec::with_capacity(questions.len());
        for alike in questions.chunk_by(|one, other| kind(one) == kind(other)) {
            let told = match kind(&alike[0]) {
                Some(_) => self.tell_signed(alike)?,
                None => self.inner.tell(alike)?,
            };
            let is_over = told.len() < alike.len() || told.iter().any(|it| it.answer.is_fatal());
            all.extend(told);
            if is_over {
                break;
            }
        }
        Ok(all)
    }

    fn terms(&self, op: Op, profile: Profile) -> Result<Option<Value>, Error> {
        let side = op.signed_role().map(|_| self.side(op, profile)).transpose()?;
        Ok(side.map(|side| side.opening.stored(&side.first_habits)))
    }

    fn restore_terms(&self, op: Op, profile: Profile, terms: &Value) -> Result<(), Error> {
        let (opening, habits) = Opening::restored(self.wire(), terms).map_err(|why| {
            self.unusable(format!("its terms in the baseline are damaged: {why}"))
        })?;
        let mut sides = self.sides.lock().unwrap_or_else(PoisonError::into_inner);
        sides.insert((op, profile), Arc::new(Side::new(opening, habits)));
        Ok(())
    }

    fn setup(&self, op: Op, profile: Profile) -> Setup {
        let PeerInfo { requires, algorithms, .. } = self.info();
        let text = serde_json::json!([requires, algorithms]).to_string();
        let digest = op.signed_role().map(|_| hex::encode(&Hash::Sha256.of(text.as_bytes())[..6]));
        Setup { name: profile.name().into(), digest: digest.unwrap_or_default() }
    }

    fn named_cases(&self, op: Op, profile: Profile) -> Result<Vec<(String, Case)>, Error> {
        if op.signed_role().is_none() {
            return Ok(Vec::new());
        }
        Ok(examination::named_cases(&*self.side(op, profile)?, &self.algorithms(profile)?))
    }

    fn conclude(&self) -> Result<(), Error> {
        self.inner.conclude()
    }

    fn fitted(&self, case: Case) -> Case {
        let is_offered =
            case.signed.is_some() && case.change().is_none() && self.info().offers(&case);
        let mut failure = self.failure();
        let side = (is_offered && failure.is_none()).then(|| self.side(case.op(), case.profile));
        let side = side.and_then(|side| side.map_err(|error| *failure = Some(error)).ok());
        drop(failure);
        side.map(|side| side.opening.terms.fit(&case)).unwrap_or(case)
    }

    fn signed(&self) -> Option<&SignedLink> {
        Some(self)
    }

    fn stop_after(&self, deadline: std::time::Instant) {
        self.inner.stop_after(deadline);
    }

    fn suspects(&self) -> Vec<Applied> {
        self.inner.suspects()
    }

    fn follows(&self, op: Op, profile: Profile, readings: &[Applied]) {
        let sides = self.sides.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(mut memory) = sides.get(&(op, profile)).map(|side| side.memory()) {
            let of_bases = readings.iter().filter(|one| one.reading().can_change_base());
            memory.habits.examined = of_bases.cloned().collect();
            memory.answers.clear();
        }
    }

    fn arguments(&self) -> Vec<String> {
        self.inner.arguments()
    }

    fn tracer(&self) -> Option<&super::tracer::Tracer> {
        self.inner.tracer()
    }

    fn command(&self) -> Option<&str> {
        self.inner.command()
    }

    fn unconfirmed_failures(&self) -> usize {
        self.inner.unconfirmed_failures()
    }

    fn unusable(&self, cause: String) -> Error {
        self.inner.unusable(cause)
    }
}

impl Side {
    fn new(opening: Opening, habits: Habits) -> Self {
        let first_habits = habits.clone();
        let memory = Memory { habits, answers: HashMap::new(), faults: BTreeMap::new() };
        Self { opening, first_habits, memory: Mutex::new(memory) }
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A signer is also given what it should refuse. A verifier gets only what can arrive.
    fn skip(&self, case: &Case) -> Option<Answer> {
        let why = if self.opening.terms.fit(case) != *case {
            "it lacks what the peer needs, or has what the peer does not support"
        } else if is_deliverable(case) || (case.op() == Op::Sign && evaluate(case).is_err()) {
            return None;
        } else {
            "no HTTP parser would deliver it"
        };
        Some(Answer::Skip(why.into()))
    }
}

impl Memory {
    fn note(&mut self, case: &Case, faults: &[Fault]) {
        for &fault in faults {
            let (shortest, count) = self.faults.entry(fault).or_insert_with(|| (case.clone(), 0));
            *count += 1;
            if case.to_string().len() < shortest.to_string().len() {
                *shortest = case.clone();
            }
        }
    }
}

impl Wire<'_> {
    /// Answers in order, to at least one case. What it finds joins `habits`.
    fn ask(self, cases: &[&Case], habits: &mut Habits, effort: Effort) -> Result<Vec<Seen>, Error> {
        let prepared = Vec::from_iter(cases.iter().map(|case| match case.op() {
            Op::Sign => signer::prepare(self, case, habits),
            _ => verifier::prepare(self, case, habits, &[]),
        }));
        let requests = prepared.iter().flatten().map(|(_, request)| request.clone());
        let mut heard = self.send(&Vec::from_iter(requests))?.into_iter();
        let mut all = Vec::with_capacity(cases.len());
        for (case, prepared) in cases.iter().zip(prepared) {
            let seen = match prepared {
                Err(why) => Answer::Skip(why).into(),
                Ok((dressed, _)) => match (heard.next(), case.op()) {
                    (None, _) => break,
                    (Some(heard), Op::Sign) => {
                        signer::read(case, &dressed, heard.answer, habits, effort, &[])
                    }
                    (Some(heard), _) => {
                        verifier::read(self, case, &dressed, heard, habits, effort)?
                    }
                },
            };
            habits.learn(&seen.readings);
            let is_fatal = seen.answer.is_fatal();
            all.push(seen);
            if is_fatal {
                break;
            }
        }
        Ok(all)
    }

    fn ask_one(self, case: &Case, habits: &mut Habits, effort: Effort) -> Result<Seen, Error> {
        Ok(self.ask(&[case], habits, effort)?.remove(0))
    }

    fn send(self, requests: &[Exchange]) -> Result<Vec<Heard>, Error> {
        match requests {
            _ if interrupt::is_requested() => Err(Error::Interrupted),
            [] => Ok(Vec::new()),
            _ => self.transport.send(requests),
        }
    }

    fn send_one(self, request: Exchange) -> Result<Answer, Error> {
        Ok(self.send(&[request])?.remove(0).answer)
    }
}

impl Seen {
    /// Whether a signature was made or accepted, over bytes that are known.
    fn holds(&self) -> bool {
        self.answer.output().is_some_and(|output| !output.is_described())
    }
}

impl From<Answer> for Seen {
    fn from(answer: Answer) -> Self {
        Self { answer, readings: Vec::new(), faults: Vec::new() }
    }
}
