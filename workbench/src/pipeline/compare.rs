//! Asking, and telling whether two answers diverge.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::peer::Link;
use crate::reference::{Evaluation, answer_of, evaluate};
use crate::sketch::{Part, Sketch, UrlParts};
use crate::text::brief;
use crate::{Answer, Case, Error, Op, Output, Peer, PeerInfo, Profile, Rule, interrupt, panics};

/// How an answer diverges from the one that it is held against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symptom {
    Differs,
    Accepts,
    Rejects,
    WrongCode,
    Crash,
    Timeout,
}

impl Symptom {
    /// A crash or a timeout, which no known difference excuses.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Crash | Self::Timeout)
    }
}

pub(crate) fn symptom(expected: &Answer, actual: &Answer) -> Option<Symptom> {
    match (expected, actual) {
        (Answer::Timeout(_), _) | (_, Answer::Timeout(_)) => Some(Symptom::Timeout),
        (Answer::Crash(_) | Answer::Died(_), _) | (_, Answer::Crash(_) | Answer::Died(_)) => {
            Some(Symptom::Crash)
        }
        (Answer::Skip(_), _) | (_, Answer::Skip(_)) => None,
        (Answer::Ok(expected), Answer::Ok(actual)) => {
            expected.shared(actual).any(|(_, a, b)| a != b).then_some(Symptom::Differs)
        }
        (Answer::Ok(_), _) => Some(Symptom::Rejects),
        (_, Answer::Ok(_)) => Some(Symptom::Accepts),
        _ => expected
            .code()
            .zip(actual.code())
            .is_some_and(|(a, b)| a != b)
            .then_some(Symptom::WrongCode),
    }
}

/// Whether a campaign would count `peer`'s answer to `case` as a divergence.
pub fn diverges(peer: &dyn Peer, case: &Case) -> bool {
    let actual = panics::catch(|| peer.answer(case)).unwrap_or_else(Answer::Crash);
    Reply { actual, rival: None }.symptom(&Asked::new(case.clone())).is_some()
}

/// A case with the core's answer.
#[derive(Clone, Debug)]
pub(crate) struct Asked {
    pub case: Case,
    pub core: Answer,
    pub refusal: Option<sigdiff_core::Error>,
}

impl Asked {
    pub fn new(case: Case) -> Self {
        let evaluation = evaluate(&case);
        Self::evaluated(case, evaluation)
    }

    pub fn evaluated(case: Case, evaluation: Evaluation) -> Self {
        Self { case, core: answer_of(&evaluation), refusal: evaluation.err() }
    }

    /// The core's limits are no spec's, so past them only a crash or a timeout counts.
    pub fn is_past_limit(&self) -> bool {
        self.refusal.as_ref().is_some_and(|error| error.rule() == Rule::Limits)
    }
}

/// The peer's answer, and its rival's where two peers are compared with each other.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reply {
    pub actual: Answer,
    pub rival: Option<Answer>,
}

impl Reply {
    /// The answer that `actual` is held against.
    pub fn standard<'a>(&'a self, asked: &'a Asked) -> &'a Answer {
        self.rival.as_ref().unwrap_or(&asked.core)
    }

    pub fn symptom(&self, asked: &Asked) -> Option<Symptom> {
        symptom(self.standard(asked), &self.actual)
            .filter(|symptom| symptom.is_failure() || !asked.is_past_limit())
    }

    /// Whether it was judged at all. A skip is neither agreement nor divergence.
    pub fn is_compared(&self, asked: &Asked) -> bool {
        let standard = self.standard(asked);
        let is_skipped =
            [standard, &self.actual].iter().any(|answer| matches!(answer, Answer::Skip(_)));
        let shares_nothing = standard
            .output()
            .zip(self.actual.output())
            .is_some_and(|(a, b)| a.shared(b).next().is_none());
        self.symptom(asked).is_some() || !(is_skipped || shares_nothing || asked.is_past_limit())
    }

    pub fn is_fatal(&self) -> bool {
        self.actual.is_fatal() || self.rival.as_ref().is_some_and(Answer::is_fatal)
    }

    pub fn without_wording(&self) -> Self {
        Self {
            actual: self.actual.without_wording(),
            rival: self.rival.as_ref().map(Answer::without_wording),
        }
    }

    /// Where two results differ: parts of a URL, or the identifiers of a base's lines.
    pub fn differing_places(&self, asked: &Asked) -> BTreeSet<String> {
        self.standard(asked)
            .output()
            .zip(self.actual.output())
            .map(|(a, b)| differing_places(a, b))
            .unwrap_or_default()
    }
}

fn differing_places(expected: &Output, actual: &Output) -> BTreeSet<String> {
    let mut places = BTreeSet::new();
    for (key, expected, actual) in expected.shared(actual).filter(|(_, a, b)| a != b) {
        match key {
            "target_uri" => {
                let (expected, actual) = (UrlParts::split(expected), UrlParts::split(actual));
                places.extend(
                    Part::URL
                        .into_iter()
                        .filter(|&part| expected[part] != actual[part])
                        .map(|part| format!("{key} {}", part.name())),
                );
            }
            "base" => {
                let mut actual = actual.split('\n');
                let differing = expected.split('\n').filter(|&line| actual.next() != Some(line));
                places.extend(
                    differing.map(|line| line.split(": ").next().unwrap_or_default().to_owned()),
                );
                places.extend(actual.next().map(|_| "end".to_owned()));
            }
            _ => _ = places.insert(key.to_owned()),
        }
    }
    places
}

/// A peer, and the rival that it is compared with if that is not the core.
pub(crate) struct Sides {
    pub peer: Arc<dyn Link>,
    pub rival: Option<Arc<dyn Link>>,
    /// What both offer, under the name that findings and baselines use.
    pub info: PeerInfo,
    requests: AtomicU64,
}

impl Sides {
    pub fn new(peer: Arc<dyn Link>, rival: Option<Arc<dyn Link>>) -> Self {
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

    pub fn observe(&self, case: Case) -> Result<Observation, Error> {
        let reply = self.ask_all(&[&case])?.remove(0);
        Ok(Observation { asked: Asked::new(case), reply })
    }

    /// Asks the plainest input of an offered operation. A peer that fails on it cannot be used.
    pub fn observe_plain(&self, op: Op, profile: Profile) -> Result<Observation, Error> {
        let seen =
            self.observe(Sketch::plain(op, profile, self.info.roles_for(op)[0]).to_case())?;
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

    pub fn requests(&self) -> u64 {
        self.requests.load(Ordering::Relaxed)
    }
}

/// A case with every answer to it.
#[derive(Clone, Debug)]
pub(crate) struct Observation {
    pub asked: Asked,
    pub reply: Reply,
}

impl Observation {
    pub fn case(&self) -> &Case {
        &self.asked.case
    }

    pub fn symptom(&self) -> Option<Symptom> {
        self.reply.symptom(&self.asked)
    }
}
