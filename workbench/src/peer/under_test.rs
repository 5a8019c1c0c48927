//! Asking one peer, or two that are compared with each other.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use serde_json::Value;
use sigdiff_core::Profile;

use crate::case::sketch::Sketch;
use crate::case::{Answer, Case, Op};
use crate::judge::{Asked, Observation, Reply};
use crate::peer::{Link, PeerInfo, Question, Setup, Told};
use crate::support::error::Error;
use crate::support::interrupt;
use crate::support::text::brief;

/// A peer, and the rival that it is compared with if that is not the core.
pub(crate) struct UnderTest {
    pub peer: Arc<dyn Link>,
    pub rival: Option<Arc<dyn Link>>,
    /// What both offer, under the name that findings and baselines use.
    pub info: PeerInfo,
    requests: AtomicU64,
}

impl UnderTest {
    pub fn new(peer: Arc<dyn Link>, rival: Option<Arc<dyn Link>>) -> Self {
        let (peer, rival) = (super::with_keys(peer), rival.map(super::with_keys));
        let mut info = peer.info().clone();
        if let Some(other) = rival.as_ref().map(|rival| rival.info()) {
            info.name = format!("{} vs {}", info.name, other.name);
            info.version = format!("{} vs {}", info.version, other.version);
            info.ops.retain(|op| other.ops.contains(op));
            info.profiles.retain(|profile| other.profiles.contains(profile));
            info.roles.retain(|role| other.roles.contains(role));
        }
        Self { peer, rival, info, requests: AtomicU64::new(0) }
    }

    /// See [`under_profile`](super::under_profile). It offers no more operations than before.
    #[cfg(feature = "signing")]
    pub fn under_profile(
        self,
        policy: Option<&Arc<crate::profile::Policy>>,
    ) -> Result<Self, Error> {
        let rival = self.rival.map(|rival| super::under_profile(rival, policy)).transpose()?;
        let mut tested = Self::new(super::under_profile(self.peer, policy)?, rival);
        tested.info.ops = self.info.ops;
        Ok(tested)
    }

    /// Replies in order, to at least one case: it stops after a reply that cost a restart.
    pub fn ask(&self, cases: &[&Case]) -> Result<Vec<Reply>, Error> {
        if interrupt::is_requested() {
            return Err(Error::Interrupted);
        }
        let actual = self.peer.ask_offered(cases)?;
        let replies: Vec<_> = match &self.rival {
            Some(rival) => {
                let others = rival.ask_offered(&cases[..actual.len()])?;
                actual
                    .into_iter()
                    .zip(others)
                    .map(|(actual, other)| Reply { actual, rival: Some(other) })
                    .collect()
            }
            None => actual.into_iter().map(|actual| Reply { actual, rival: None }).collect(),
        };
        self.requests.fetch_add(replies.len() as u64, Ordering::Relaxed);
        Ok(replies)
    }

    pub fn ask_all(&self, cases: &[&Case]) -> Result<Vec<Reply>, Error> {
        let mut replies = Vec::with_capacity(cases.len());
        while replies.len() < cases.len() {
            replies.extend(self.ask(&cases[replies.len()..])?);
        }
        Ok(replies)
    }

    /// What the peer tells of each case, with the rival's answer. It may stop early, as `ask` does.
    pub fn tell(&self, questions: &[Question<'_>]) -> Result<Vec<(Told, Option<Answer>)>, Error> {
        if interrupt::is_requested() {
            return Err(Error::Interrupted);
        }
        let told = self.peer.tell_offered(questions)?;
        let replies: Vec<_> = match &self.rival {
            Some(rival) => {
                let cases = Vec::from_iter(questions[..told.len()].iter().map(|(case, _)| *case));
                told.into_iter().zip(rival.ask_offered(&cases)?.into_iter().map(Some)).collect()
            }
            None => told.into_iter().map(|told| (told, None)).collect(),
        };
        self.requests.fetch_add(replies.len() as u64, Ordering::Relaxed);
        Ok(replies)
    }

    pub fn terms(&self, op: Op, profile: Profile) -> Result<Option<Value>, Error> {
        self.peer.terms(op, profile)
    }

    pub fn restore_terms(&self, op: Op, profile: Profile, terms: &Value) -> Result<(), Error> {
        self.peer.restore_terms(op, profile, terms)
    }

    pub fn setup(&self, op: Op, profile: Profile) -> Setup {
        self.peer.setup(op, profile)
    }

    /// A check has one right answer, so two peers are not compared on it.
    pub fn named_cases(&self, op: Op, profile: Profile) -> Result<Vec<(String, Case)>, Error> {
        if self.rival.is_some() { Ok(Vec::new()) } else { self.peer.named_cases(op, profile) }
    }

    pub fn conclude(&self) -> Result<(), Error> {
        self.rival.iter().chain([&self.peer]).try_for_each(|link| link.conclude())
    }

    /// A case of `sign` or `verify` is skipped unless it has been through this.
    pub fn fitted(&self, case: Case) -> Case {
        self.rival.iter().chain([&self.peer]).fold(case, |case, link| link.fitted(case))
    }

    /// As `fitted`, for an ordinary request.
    pub fn fitted_ordinary(&self, case: Case) -> Case {
        self.fitted(self.peer.fitted_ordinary(case))
    }

    pub fn observe(&self, case: Case) -> Result<Observation, Error> {
        let reply = self.ask_all(&[&case])?.remove(0);
        Ok(Observation { asked: Asked::new(case), reply })
    }

    /// Asks the plainest input of an offered operation. A peer that fails on it cannot be used.
    pub fn observe_plain(&self, op: Op, profile: Profile) -> Result<Observation, Error> {
        let plain = Sketch::plain(op, profile, self.info.roles_for(op)[0]).to_case();
        let seen = self.observe(self.fitted(plain))?;
        for (link, answer) in std::iter::once((&self.peer, &seen.reply.actual))
            .chain(self.rival.iter().zip(&seen.reply.rival))
        {
            if let Answer::Crash(what) | Answer::Died(what) | Answer::Timeout(what) = answer {
                return Err(link.unusable(format!(
                    "expected an answer to the plainest input, {}, but got: {}",
                    seen.case(),
                    brief(what, 400)
                )));
            }
        }
        Ok(seen)
    }

    pub fn stop_after(&self, deadline: Instant) {
        self.rival.iter().chain([&self.peer]).for_each(|link| link.stop_after(deadline));
    }

    pub fn requests(&self) -> u64 {
        self.requests.load(Ordering::Relaxed)
    }
}
