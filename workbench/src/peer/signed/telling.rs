//! Answers to cases: from memory for a search, and anew for the record.

use std::sync::mpsc::sync_channel;
use std::thread;

use super::asking::{REPEATS, Tried};
use super::faults::Kind;
use super::live::{LiveRequest, algorithm_of};
use super::probes::{DIGEST_STALE, RFC_FORM, SIGNED_AGAIN, change_of, with_change};
use super::quirks::{Effort, Quirks};
use super::seen::{Fault, Seen};
use super::sent::Sent;
use super::side::{Memory, Side};
use super::signer::Signing;
use super::twin::{Twin, set_digest};
use super::verifier;
use super::wire::Wire;
use crate::case::sketch::Sketch;
use crate::case::{Answer, Case, Op, Output};
use crate::peer::transport::{Heard, Transport};
use crate::peer::{Question, Told};
use crate::profile::Demand;
use crate::readings::Applied;
use crate::suite::checks::{self, DIGEST, FLIPPED};
use crate::support::error::Error;
use crate::support::parallel::joined;

/// Requests are made this many at a time, so that their times are fresh when they arrive.
const PIECE: usize = 32;
/// A library answers a piece in milliseconds, and would idle between smaller ones.
const PIECE_FOR_LIBRARY: usize = 128;
/// Past this, the remembered answers are dropped.
const MOST_REMEMBERED: usize = 20_000;
/// Half of all nonces in the wrong alphabet look right. So many in a row do once in 16 million runs.
const SIGNATURES_FOR_LUCK: usize = 24;

impl Side {
    /// Answers the first of `cases`. Either none has a change, or the first has.
    pub fn ask(&self, transport: &dyn Transport, cases: &[&Case]) -> Result<Vec<Answer>, Error> {
        let (wire, memory) = (self.wire(transport), &mut *self.memory());
        if change_of(cases[0]).is_some() {
            return Ok(vec![self.put_changed(wire, (cases[0], None), memory)?.answer]);
        }
        let cases = &cases[..cases.len().min(PIECE)];
        let known = Vec::from_iter(cases.iter().map(|case| memory.answers.get(case).cloned()));
        let new = cases.iter().zip(&known).filter(|(_, known)| known.is_none());
        let new = Vec::from_iter(new.map(|(&case, _)| case));
        let mut answers =
            self.search(wire, &new, Vec::new(), memory)?.into_iter().map(|seen| seen.answer);
        Ok(known.into_iter().map_while(|known| known.or_else(|| answers.next())).collect())
    }

    /// Answers the first of `questions`. All or none have a change, and all or none have readings.
    pub fn tell(
        &self,
        transport: &dyn Transport,
        questions: &[Question<'_>],
    ) -> Result<Vec<Told>, Error> {
        let (wire, memory) = (self.wire(transport), &mut *self.memory());
        let seen = match questions[0] {
            first @ (case, _) if change_of(case).is_some() => {
                vec![self.put_changed(wire, first, memory)?]
            }
            (_, None) => {
                let cases = Vec::from_iter(questions.iter().take(PIECE).map(|(case, _)| *case));
                self.search(wire, &cases, self.early.take(&cases), memory)?
            }
            (_, Some(_)) => {
                let seen = self.as_recorded(wire, questions, &self.first_quirks)?;
                for ((case, _), seen) in questions.iter().zip(&seen) {
                    memory.note(case, &seen.faults);
                    memory.quirks.learn(&seen.readings);
                }
                seen
            }
        };
        Ok(questions.iter().zip(seen).map(|((case, _), seen)| told(case, seen)).collect())
    }

    fn search(
        &self,
        wire: Wire<'_>,
        cases: &[&Case],
        mut tried: Vec<Tried>,
        memory: &mut Memory,
    ) -> Result<Vec<Seen>, Error> {
        if tried.is_empty() {
            tried = wire.try_once(cases, &memory.quirks, |case| self.skip(case))?;
        }
        let readings_before = memory.quirks.readings.len();
        let seen = wire.follow_up(cases, tried, &mut memory.quirks, self.effort())?;
        // A new reading may explain what was refused before.
        let has_learned = memory.quirks.readings.len() > readings_before;
        if has_learned || memory.answers.len() > MOST_REMEMBERED {
            memory.answers.clear();
        }
        for (case, seen) in cases.iter().zip(&seen) {
            memory.note(case, &seen.faults);
            if !has_learned && !seen.answer.is_fatal() {
                memory.answers.insert((*case).clone(), seen.answer.clone());
            }
        }
        Ok(seen)
    }

    /// One request for each question. While the peer works on one piece of them, other threads make
    /// the next and read the answers to the last.
    fn as_recorded(
        &self,
        wire: Wire<'_>,
        questions: &[Question<'_>],
        quirks: &Quirks,
    ) -> Result<Vec<Seen>, Error> {
        type Lives = Vec<Result<LiveRequest, String>>;
        let prepare = |piece| wire.prepare_all(piece, quirks, |case| self.skip(case));
        let read = |piece: &[Question<'_>], lives: Lives, heard: Vec<Heard>| {
            let mut heard = heard.into_iter().take_while(|heard| !heard.is_void);
            let read = |(&(case, readings), live): (&Question<'_>, Result<LiveRequest, _>)| {
                let (recorded, effort) = (readings.unwrap_or_default(), self.effort());
                Some(match (&live, case.op()) {
                    (Err(why), _) => Seen::skip(why),
                    (Ok(live), Op::Sign) => Signing { wire, case, live, quirks, effort, recorded }
                        .read(heard.next()?.answer),
                    (Ok(live), _) => verifier::read(wire, case, live, &heard.next()?, recorded),
                })
            };
            Vec::from_iter(piece.iter().zip(lives).map_while(read))
        };
        let size = if self.demands.is_server { PIECE } else { PIECE_FOR_LIBRARY };
        if questions.len() <= size || self.demands.is_server {
            let piece = &questions[..questions.len().min(size)];
            let (lives, requests) = prepare(piece);
            let seen = read(piece, lives, wire.send(&requests)?);
            return if seen.is_empty() { self.as_recorded(wire, piece, quirks) } else { Ok(seen) };
        }
        thread::scope(|scope| {
            let ((to_send, prepared), (to_read, answered)) = (sync_channel(0), sync_channel(1));
            scope.spawn(move || {
                questions.chunks(size).try_for_each(|it| to_send.send((it, prepare(it))).ok())
            });
            let reader = scope.spawn(move || {
                Vec::from_iter(
                    answered
                        .into_iter()
                        .flat_map(|(piece, lives, heard)| read(piece, lives, heard)),
                )
            });
            for (piece, (lives, requests)) in prepared {
                let heard = wire.send(&requests)?;
                let is_over = heard.len() < requests.len()
                    || heard.iter().any(|it| it.is_void || it.answer.is_fatal());
                if to_read.send((piece, lives, heard)).is_err() || is_over {
                    break;
                }
            }
            drop(to_read);
            Ok(joined(reader))
        })
    }

    /// A case with a `change`.
    fn put_changed(
        &self,
        wire: Wire<'_>,
        (case, recorded): Question<'_>,
        memory: &mut Memory,
    ) -> Result<Seen, Error> {
        let seen = match (change_of(case).unwrap_or_default(), case.op()) {
            (RFC_FORM, _) => self.in_rfc_form(wire, case, recorded)?,
            (SIGNED_AGAIN, Op::Sign) => self.signed_again(wire, case)?,
            (DIGEST_STALE, Op::Sign) => self.with_stale_digest(wire, case)?,
            (name, _) => self.put_variant(wire, name, (case, recorded), memory)?,
        };
        memory.note(case, &seen.faults);
        Ok(seen)
    }

    fn put_variant(
        &self,
        wire: Wire<'_>,
        name: &str,
        (case, recorded): Question<'_>,
        memory: &mut Memory,
    ) -> Result<Seen, Error> {
        let posed = self.checks.iter().find(|posed| posed.case == *case).map(|it| &it.variant);
        let named = || checks::variant_named(name, &Sketch::of(case), &self.terms.demands);
        let other = if posed.is_none() && case.op() == Op::Verify { named() } else { None };
        let Some(variant) = posed.or(other.as_ref()) else {
            return Ok(Seen::skip("the change is unknown, or does not apply"));
        };
        let control = with_change(case, None);
        let put = |readings: &[Applied]| {
            Twin { wire, case, quirks: &self.first_quirks, readings }.put(&variant.act)
        };
        let known = recorded.or(self.readings_of_control(case));
        let mut result = None;
        if let Some(readings) = known.or((posed.is_some() && name == FLIPPED).then_some(&[])) {
            let answer = put(readings)?;
            // Under a reading that the verifier has since given up, the changed request may be valid.
            let is_in_doubt = answer.output().is_some() && !readings.is_empty();
            if !is_in_doubt || !self.is_refused(wire, (&control, Some(readings)))? {
                result = Some((answer, readings.to_vec()));
            }
        }
        let (answer, readings) = match result {
            Some(result) => result,
            None => match wire.ask_one(&control, &mut memory.quirks, Effort::Quick)? {
                control if control.holds() => (put(&control.readings)?, control.readings),
                _ => return Ok(Seen::skip("the request fails without the change")),
            },
        };
        let answer = match answer {
            Answer::Ok(_) if variant.check.is_to_accept() => {
                verifier::accepted(case, Vec::new()).answer
            }
            Answer::Ok(output) => {
                let words = Answer::described("accepted").output().and_then(|it| it.base.clone());
                Answer::Ok(Output { base: words, ..output })
            }
            answer => answer,
        };
        Ok(Seen { readings, ..answer.into() })
    }

    fn is_refused(&self, wire: Wire<'_>, question: Question<'_>) -> Result<bool, Error> {
        let seen = self.as_recorded(wire, &[question], &self.first_quirks)?;
        Ok(seen.iter().any(|seen| matches!(seen.answer, Answer::Reject { .. })))
    }

    /// Where the peer is known to have another format, it is asked until luck is ruled out.
    fn in_rfc_form(
        &self,
        wire: Wire<'_>,
        case: &Case,
        recorded: Option<&[Applied]>,
    ) -> Result<Seen, Error> {
        let algorithm =
            algorithm_of(case, self.learned.algorithm).unwrap_or(self.learned.algorithm);
        let is_wrong = self.first_quirks.mistakes.contains_key(&algorithm);
        let readings = recorded.unwrap_or(self.learned.readings_of(algorithm.name()));
        let quirks = &self.first_quirks.with(algorithm, None);
        let ask = |wire| {
            Ok::<_, Error>(self.as_recorded(wire, &[(case, Some(readings))], quirks)?.remove(0))
        };
        let mut seen = ask(wire)?;
        for wire in wire.tries(REPEATS).skip(1) {
            if is_wrong && seen.holds() {
                seen = ask(wire)?;
            }
        }
        Ok(seen)
    }

    /// Has the faults of all its signatures.
    fn signed_again(&self, wire: Wire<'_>, case: &Case) -> Result<Seen, Error> {
        let (quirks, effort) = (&self.first_quirks, self.effort());
        let (mut all, mut nonces) = (Vec::<Seen>::new(), Vec::new());
        for wire in wire.tries(SIGNATURES_FOR_LUCK) {
            if all.last().is_some_and(|seen| !seen.holds()) {
                break;
            }
            let (live, request) = match wire.prepare(case, quirks, &[]) {
                Ok(prepared) => prepared,
                Err(why) => return Ok(Seen::skip(why)),
            };
            let answer = wire.send_one(request)?;
            nonces.extend(
                answer.output().and_then(|it| Sent::of(&live, it).ok()?.signature.param("nonce")),
            );
            all.push(
                Signing { wire, case, live: &live, quirks, effort, recorded: &[] }.read(answer),
            );
        }
        let mut seen = all.pop().expect("it was asked at least once");
        seen.faults.extend(all.into_iter().flat_map(|other| other.faults));
        if nonces.iter().enumerate().any(|(at, nonce)| nonces[..at].contains(nonce)) {
            let is_required = self.demands.always().any(|demand| *demand == Demand::NoReplay);
            let fault = Kind::NonceRepeated.fault();
            let standing =
                if is_required { sigdiff_core::Standing::Required } else { fault.standing };
            seen.faults.push(Fault { standing, ..fault });
        }
        seen.faults.sort_by(|one, other| one.name.cmp(&other.name));
        seen.faults.dedup_by(|one, other| one.name == other.name);
        Ok(seen)
    }

    /// A signer that never hashes a body may sign the field that it is given. One that does, not.
    fn with_stale_digest(&self, wire: Wire<'_>, case: &Case) -> Result<Seen, Error> {
        let (quirks, effort) = (&self.first_quirks, self.effort());
        let Ok(mut live) = LiveRequest::new(wire, case, quirks.algorithm) else {
            return Ok(Seen::skip("it cannot be sent"));
        };
        let mut without = live.clone();
        without
            .sketch
            .draft
            .iter_mut()
            .for_each(|it| it.lines.retain(|line| !line.is_header(DIGEST)));
        let request =
            set_digest(&mut live, "sha-256=:FALSE256:", None).and_then(|()| live.to_sign());
        let Some(request) = request else { return Ok(Seen::skip("it takes no Content-Digest")) };
        let answer = wire.send_one(request)?;
        let has_digest = |output: &Output| {
            output.headers.iter().flatten().any(|(name, _)| name.eq_ignore_ascii_case(DIGEST))
        };
        let is_kept = answer.output().is_some_and(|output| !has_digest(output));
        let mut seen =
            Signing { wire, case, live: &live, quirks, effort, recorded: &[] }.read(answer);
        let stale = Kind::Digest.fault().name;
        // An adapter may return all the fields of the message, the stale one among them.
        let is_returned = seen.faults.extract_if(.., |fault| fault.name == stale).count() > 0;
        if (is_kept || is_returned) && seen.holds() {
            let made = wire.signed_by_peer(&without)?.filter(has_digest);
            let is_right = |output: &Output| {
                let read = Signing { wire, case, live: &without, quirks, effort, recorded: &[] };
                read.read(Answer::Ok(output.clone())).faults.iter().all(|it| it.name != stale)
            };
            seen.faults.extend(made.filter(is_right).map(|_| Kind::StaleDigest.fault()));
        }
        Ok(seen)
    }

    fn effort(&self) -> Effort {
        if self.start.is_some() { Effort::Quick } else { Effort::Known }
    }
}

/// A fault that shows by chance would make a record flip, so only the case that rules luck out has it.
fn told(case: &Case, Seen { answer, readings, mut faults, mut departures }: Seen) -> Told {
    faults.retain(|fault| !fault.is_by_chance || change_of(case) == Some(SIGNED_AGAIN));
    let is_faulty = !faults.is_empty();
    departures.extend(faults.into_iter().map(|fault| fault.name));
    Told { answer, readings, detail: departures.join(" "), is_faulty }
}
