//! Asking a signer or a verifier about cases, with a search for the bytes that it means.

use super::form;
use super::live::LiveRequest;
use super::quirks::{Effort, Mistake, Quirks};
use super::seen::Seen;
use super::sent::Sent;
use super::signer::Signing;
use super::verifier;
use super::wire::Wire;
use crate::case::{Case, Exchange, Op, Output};
use crate::peer::Question;
use crate::peer::transport::Heard;
use crate::readings::Applied;
use crate::support::error::Error;
use crate::support::parallel::{has_threads, map_until};

/// Some mistakes spare a signature by luck, such as one that has no `+` or `/`.
pub(super) const REPEATS: usize = 6;

/// A case's first request and its answer, or why it has none.
pub(super) type Tried = Result<(LiveRequest, Heard), String>;

/// Enough that one has a request ready whenever the peer is free.
const SEARCHES_AT_ONCE: usize = 3;

/// Each case made real, or why it is not sent; and the requests of the former.
pub(super) type Prepared = (Vec<Result<LiveRequest, String>>, Vec<Exchange>);

impl Wire<'_> {
    /// A verifier's requests are signed under the readings of their questions.
    pub fn prepare_all(
        self,
        questions: &[Question<'_>],
        quirks: &Quirks,
        skip: impl Fn(&Case) -> Option<String>,
    ) -> Prepared {
        let mut requests = Vec::with_capacity(questions.len());
        let lives = Vec::from_iter(questions.iter().map(|&(case, readings)| {
            skip(case).map_or(Ok(()), Err)?;
            let (live, request) = self.prepare(case, quirks, readings.unwrap_or_default())?;
            requests.push(request);
            Ok(live)
        }));
        (lives, requests)
    }

    /// One request for each of the first of `cases`, unless `skip` has a reason against it.
    pub fn try_once(
        self,
        cases: &[&Case],
        quirks: &Quirks,
        skip: impl Fn(&Case) -> Option<String>,
    ) -> Result<Vec<Tried>, Error> {
        let questions = Vec::from_iter(cases.iter().map(|&case| (case, None)));
        let (lives, requests) = self.prepare_all(&questions, quirks, skip);
        let mut heard = self.send(&requests)?.into_iter();
        let tried = |live: Result<_, String>| match live {
            Ok(live) => Some(Ok((live, heard.next()?))),
            Err(why) => Some(Err(why)),
        };
        Ok(lives.into_iter().map_while(tried).collect())
    }

    /// Reads what was tried for the first of `cases`, and searches where that does not tell enough.
    /// What it finds joins `quirks`. Searches that were begun without a new reading are repeated, so
    /// the answers are those of one search after another.
    pub fn follow_up(
        self,
        cases: &[&Case],
        tried: Vec<Tried>,
        quirks: &mut Quirks,
        effort: Effort,
    ) -> Result<Vec<Seen>, Error> {
        let (tried, mut all) = (Vec::from_iter(cases.iter().zip(tried)), Vec::<Seen>::new());
        while all.len() < tried.len() && !all.last().is_some_and(|seen| seen.answer.is_fatal()) {
            let is_shared = self.transport.can_be_shared() && has_threads();
            let threads = if is_shared { SEARCHES_AT_ONCE } else { 1 };
            let is_last = |seen: &Result<Seen, _>| match seen {
                Ok(seen) => seen.answer.is_fatal() || quirks.would_learn(&seen.readings),
                Err(_) => true,
            };
            let read = |(case, tried): &(&&Case, _)| self.read(case, tried, quirks, effort);
            for seen in map_until(&tried[all.len()..], threads, read, is_last) {
                let seen = seen?;
                quirks.learn(&seen.readings);
                all.push(seen);
            }
        }
        Ok(all)
    }

    fn read(
        self,
        case: &Case,
        tried: &Tried,
        quirks: &Quirks,
        effort: Effort,
    ) -> Result<Seen, Error> {
        match tried {
            Err(why) => Ok(Seen::skip(why)),
            Ok((_, heard)) if heard.is_void => self.ask_one(case, &mut quirks.clone(), effort),
            Ok((live, heard)) if case.op() == Op::Sign => {
                let signing = Signing { wire: self, case, live, quirks, effort, recorded: &[] };
                Ok(signing.read(heard.answer.clone()))
            }
            Ok((live, heard)) => verifier::search(self, case, live, heard, quirks, effort),
        }
    }

    pub fn ask_one(self, case: &Case, quirks: &mut Quirks, effort: Effort) -> Result<Seen, Error> {
        let tried = self.try_once(&[case], quirks, |_| None)?;
        Ok(self.follow_up(&[case], tried, quirks, effort)?.remove(0))
    }

    /// The first of several tries that fails, or else the last. A server is spared them.
    pub fn ask_repeatedly(self, case: &Case, quirks: &mut Quirks) -> Result<Seen, Error> {
        let mut seen = self.ask_one(case, quirks, Effort::Known)?;
        for wire in self.tries(REPEATS).skip(1) {
            if seen.holds() && !self.demands.is_server {
                seen = wire.ask_one(case, quirks, Effort::Known)?;
            }
        }
        Ok(seen)
    }

    /// The request for `case`, or why there is none. A verifier's is signed under `readings`.
    pub fn prepare(
        self,
        case: &Case,
        quirks: &Quirks,
        readings: &[Applied],
    ) -> Result<(LiveRequest, Exchange), String> {
        if case.op() != Op::Sign {
            return verifier::prepare(self, case, quirks, readings);
        }
        let live = LiveRequest::new(self, case, quirks.algorithm)?;
        let request = live.to_sign().ok_or("a signer cannot be asked for this list")?;
        Ok((live, request))
    }

    /// What a signer returns for a request, if it signs it.
    pub fn signed_by_peer(self, live: &LiveRequest) -> Result<Option<Output>, Error> {
        let answer = live.to_sign().map(|request| self.send_one(request)).transpose()?;
        Ok(answer.and_then(|answer| answer.output().cloned()))
    }

    /// How the peer departs from RFC 9421 3.3 with the algorithm of `quirks`, where a case fails.
    pub fn find_mistake(self, case: &Case, quirks: &Quirks) -> Result<Option<Mistake>, Error> {
        if case.op() == Op::Sign {
            let Ok(live) = LiveRequest::new(self, case, quirks.algorithm) else { return Ok(None) };
            let output = self.signed_by_peer(&live)?;
            return Ok(output.and_then(|output| Sent::of(&live, &output).ok()?.mistake(quirks)));
        }
        for mistake in form::wrong_forms() {
            // Its words for a signature that it cannot read are not those for a wrong one.
            let trial = quirks.with(quirks.algorithm, Some(mistake.clone()));
            if self.ask_repeatedly(case, &mut Quirks { mismatch: None, ..trial })?.holds() {
                return Ok(Some(mistake));
            }
        }
        Ok(None)
    }
}
