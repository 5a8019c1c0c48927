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
use crate::peer::transport::Heard;
use crate::readings::Applied;
use crate::support::error::Error;

/// Some mistakes spare a signature by luck, such as one that has no `+` or `/`.
pub(super) const REPEATS: usize = 6;

/// A case's first request and its answer, or why it has none.
pub(super) type Tried = Result<(LiveRequest, Heard), String>;

impl Wire<'_> {
    /// Answers in order, to at least one case. What it finds joins `quirks`.
    pub fn ask(
        self,
        cases: &[&Case],
        quirks: &mut Quirks,
        effort: Effort,
    ) -> Result<Vec<Seen>, Error> {
        let tried = self.try_once(cases, quirks, |_| None)?;
        self.follow_up(cases, tried, quirks, effort)
    }

    /// One request for each of the first of `cases`, unless `skip` has a reason against it.
    pub fn try_once(
        self,
        cases: &[&Case],
        quirks: &Quirks,
        skip: impl Fn(&Case) -> Option<String>,
    ) -> Result<Vec<Tried>, Error> {
        let mut requests = Vec::with_capacity(cases.len());
        let lives = Vec::from_iter(cases.iter().map(|case| {
            skip(case).map_or(Ok(()), Err)?;
            let (live, request) = self.prepare(case, quirks, &[])?;
            requests.push(request);
            Ok(live)
        }));
        let mut heard = self.send(&requests)?.into_iter();
        let tried = |live: Result<_, String>| match live {
            Ok(live) => Some(Ok((live, heard.next()?))),
            Err(why) => Some(Err(why)),
        };
        Ok(lives.into_iter().map_while(tried).collect())
    }

    /// Reads what was tried for the first of `cases`, and searches where that does not tell enough.
    pub fn follow_up(
        self,
        cases: &[&Case],
        tried: Vec<Tried>,
        quirks: &mut Quirks,
        effort: Effort,
    ) -> Result<Vec<Seen>, Error> {
        let mut all = Vec::with_capacity(tried.len());
        for (case, tried) in cases.iter().zip(tried) {
            let seen = match tried {
                Err(why) => Seen::skip(why),
                Ok((_, heard)) if heard.is_void => self.ask_one(case, quirks, effort)?,
                Ok((ref live, heard)) if case.op() == Op::Sign => {
                    Signing { wire: self, case, live, quirks, effort, recorded: &[] }
                        .read(heard.answer)
                }
                Ok((live, heard)) => verifier::search(self, case, &live, heard, quirks, effort)?,
            };
            quirks.learn(&seen.readings);
            let is_fatal = seen.answer.is_fatal();
            all.push(seen);
            if is_fatal {
                break;
            }
        }
        Ok(all)
    }

    pub fn ask_one(self, case: &Case, quirks: &mut Quirks, effort: Effort) -> Result<Seen, Error> {
        Ok(self.ask(&[case], quirks, effort)?.remove(0))
    }

    /// The first of several tries that fails, or else the last. A server is spared them.
    pub fn ask_repeatedly(self, case: &Case, quirks: &mut Quirks) -> Result<Seen, Error> {
        let mut seen = self.ask_one(case, quirks, Effort::Known)?;
        for _ in 1..REPEATS {
            if seen.holds() && !self.demands.is_server {
                seen = self.ask_one(case, quirks, Effort::Known)?;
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
