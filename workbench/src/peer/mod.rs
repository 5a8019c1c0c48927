//! Implementations under test.

pub(crate) mod builtin;
#[cfg(feature = "cli")]
pub(crate) mod child;
#[cfg(feature = "cli")]
pub(crate) mod endpoint;
#[cfg(feature = "cli")]
mod process;
#[cfg(feature = "cli")]
pub(crate) mod protocol;
#[cfg(feature = "signing")]
pub(crate) mod signed;
pub(crate) mod tracer;
#[cfg(feature = "cli")]
mod traces;
mod transport;
mod under_test;

use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sigdiff_core::{Profile, Role};
#[cfg(feature = "cli")]
use transport::{Control, Fitting, Wanted};
pub(crate) use transport::{Heard, Transport};
pub(crate) use under_test::UnderTest;

use crate::case::{Answer, Case, Exchange, Op};
use crate::judge::{Asked, Reply};
use crate::readings::Applied;
use crate::store::PeerKind;
use crate::support::error::Error;
use crate::support::panics;
use crate::support::parallel::map_in_parallel;

const DEFAULT_ALGORITHM: &str = "ed25519";

/// An implementation in this process. It is called from several threads. A panic is caught and
/// reported as a crash; a call that never returns hangs the run.
pub trait Peer: Send + Sync {
    /// What it is and what it can be asked.
    fn info(&self) -> PeerInfo;

    /// Calls the code under test as its users would, and mends nothing.
    fn answer(&self, _case: &Case) -> Answer {
        Answer::Skip("not offered".into())
    }

    /// For [`Op::Sign`]: signs the message, and answers with [`Answer::signed`].
    fn sign(&self, _request: &Exchange) -> Answer {
        Answer::Skip("not offered".into())
    }

    /// For [`Op::Verify`]: answers with [`Answer::verified`] or [`Answer::reject`].
    fn verify(&self, _request: &Exchange) -> Answer {
        Answer::Skip("not offered".into())
    }
}

/// What a peer says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeerInfo {
    /// The name that baselines know it by.
    pub name: String,
    /// Shown in reports. A new version is no new peer.
    pub version: String,
    /// The operations that it offers.
    pub ops: Vec<Op>,
    /// The profiles that it offers. The first is used if it lacks the default.
    pub profiles: Vec<Profile>,
    /// Profiles by name, such as `web-bot-auth` or that of a file of your own. If there are any,
    /// they stand in place of `profiles`.
    pub named_profiles: Vec<String>,
    /// The roles that it offers.
    pub roles: Vec<Role>,
    /// What it claims to be.
    pub kind: PeerKind,
    /// The algorithms that it signs and verifies with, as RFC 9421 names them.
    pub algorithms: Vec<String>,
    /// What it needs in every signature, beyond its profile's demands.
    pub requires: Requires,
}

/// What a peer needs in every signature.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Requires {
    /// Names of components, such as `@authority`.
    pub components: Vec<String>,
    /// Signature parameters with their values. `true` stands for any value.
    pub params: serde_json::Map<String, Value>,
    /// Fields that a message must have.
    pub headers: Vec<(String, String)>,
    /// The only label that it reads.
    pub label: Option<String>,
}

impl PeerInfo {
    /// An implementation of `ops` in both roles, under the default profile, with `ed25519`.
    pub fn new(name: impl Into<String>, version: impl Into<String>, ops: &[Op]) -> Self {
        let (profiles, roles) = (vec![Profile::default()], Role::ALL.into());
        Self {
            name: name.into(),
            version: version.into(),
            ops: ops.into(),
            profiles,
            named_profiles: Vec::new(),
            roles,
            kind: PeerKind::Implementation,
            algorithms: vec![DEFAULT_ALGORITHM.into()],
            requires: Requires::default(),
        }
    }

    /// Gives it the rules for bytes of each built-in profile that it names. Those of any other are
    /// known only once the user has named its file.
    pub(crate) fn resolve_named_profiles(&mut self) {
        if !self.named_profiles.is_empty() {
            self.profiles.clear();
        }
        for bytes in self.named_profiles.iter().filter_map(|name| bytes_of(name)) {
            if !self.profiles.contains(&bytes) {
                self.profiles.push(bytes);
            }
        }
    }

    pub(crate) fn profile_names(&self) -> Vec<&str> {
        match &self.named_profiles[..] {
            [] => self.profiles.iter().map(|profile| profile.name()).collect(),
            names => names.iter().map(String::as_str).collect(),
        }
    }

    /// Whether it offers this profile, or one that this extends. None for a name that is not built in.
    pub(crate) fn offers_profile(&self, name: &str) -> Option<bool> {
        #[cfg(feature = "signing")]
        if let Some(policy) = crate::profile::Policy::built_in(name) {
            return Some(policy.lineage().any(|name| self.profile_names().contains(&name)));
        }
        bytes_of(name).map(|bytes| self.profiles.contains(&bytes))
    }

    /// The first profile that it offers with these rules for bytes.
    pub(crate) fn name_for(&self, bytes: Profile) -> &str {
        let mut names = self.named_profiles.iter().map(String::as_str);
        names.find(|name| bytes_of(name) == Some(bytes)).unwrap_or(bytes.name())
    }

    pub(crate) fn offers(&self, case: &Case) -> bool {
        self.ops.contains(&case.op())
            && self.profiles.contains(&case.profile)
            && self.roles_for(case.op()).contains(&case.role)
    }

    /// The offered roles, the signer first. A token has no role and stands as a signer's.
    pub(crate) fn roles_for(&self, op: Op) -> Vec<Role> {
        let only = op.signed_role().or((op == Op::Token).then_some(Role::Signer));
        let is_offered = |role: &Role| only.map_or(self.roles.contains(role), |only| only == *role);
        Role::ALL.iter().copied().filter(is_offered).collect()
    }

    /// The profile that it is compared under, if it can be.
    pub(crate) fn profile_for(&self, wanted: Option<Profile>) -> Option<Profile> {
        let offered =
            Some(wanted.unwrap_or_default()).filter(|profile| self.profiles.contains(profile));
        offered.or(self.profiles.first().copied().filter(|_| wanted.is_none()))
    }
}

pub(crate) fn bytes_of(name: &str) -> Option<Profile> {
    #[cfg(feature = "signing")]
    if let Some(policy) = crate::profile::Policy::built_in(name) {
        return Some(policy.bytes);
    }
    Profile::ALL.iter().copied().find(|profile| profile.name() == name)
}

/// An answer, with all else that a record keeps of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Told {
    pub answer: Answer,
    /// Those under which the signature was accepted, or verifies.
    pub readings: Vec<Applied>,
    /// How a signer departs from what it was asked for, and its faults. No time or nonce is in it.
    pub detail: String,
    /// Whether a signer has a fault that its base does not show.
    pub is_faulty: bool,
}

impl From<Answer> for Told {
    fn from(answer: Answer) -> Self {
        Self { answer, readings: Vec::new(), detail: String::new(), is_faulty: false }
    }
}

/// A case, and the readings that were recorded with its last answer.
pub(crate) type Question<'a> = (&'a Case, Option<&'a [Applied]>);

/// What the questions to a peer follow from, beside the suite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Setup {
    /// Of the profile.
    pub name: String,
    /// Of the profile's rules and of what the peer says that it needs. Empty if there is no key.
    pub digest: String,
}

/// A peer as the pipeline sees it, in this process or another.
pub(crate) trait Link: Send + Sync {
    fn info(&self) -> &PeerInfo;

    /// Answers in order. It may stop after one that cost a restart, so that the caller can learn
    /// to avoid the cause before more time is lost.
    fn ask(&self, cases: &[&Case]) -> Result<Vec<Answer>, Error>;

    /// As `ask`, but never from memory. Where readings are given, a verifier gets one request that
    /// is signed under them, and a signer's signature is tried under them first.
    fn tell(&self, questions: &[Question<'_>]) -> Result<Vec<Told>, Error> {
        let cases = Vec::from_iter(questions.iter().map(|(case, _)| *case));
        Ok(self.ask(&cases)?.into_iter().map(Told::from).collect())
    }

    /// Starts on fitted cases that `tell` will be given without readings. No answer depends on it.
    fn ask_early(&self, _cases: &[&Case], _is_wanted: &dyn Fn() -> bool) {}

    /// Whether several threads may ask it at once. If not, `ask_early` does nothing.
    fn can_be_shared(&self) -> bool {
        false
    }

    /// What it needs and supports, learned now unless it was restored. None if there is no key.
    fn terms(&self, _op: Op, _profile: Profile) -> Result<Option<Value>, Error> {
        Ok(None)
    }

    /// Takes what `terms` gave in an earlier run, and sends nothing.
    fn restore_terms(&self, _op: Op, _profile: Profile, _terms: &Value) -> Result<(), Error> {
        Ok(())
    }

    fn setup(&self, _op: Op, profile: Profile) -> Setup {
        Setup { name: profile.name().into(), digest: String::new() }
    }

    /// The fixed questions that follow from its terms and its profile, the checks first.
    fn named_cases(&self, _op: Op, _profile: Profile) -> Result<Vec<(String, Case)>, Error> {
        Ok(Vec::new())
    }

    /// Ends a run, before the gate. An error says that the answers cannot be trusted.
    fn conclude(&self) -> Result<(), Error> {
        Ok(())
    }

    /// The way to its `sign` and `verify`.
    fn transport(&self) -> Option<&dyn Transport> {
        None
    }

    /// The nearest case that it can be asked. Only one of `sign` or `verify` is changed.
    fn fitted(&self, case: Case) -> Case {
        case
    }

    /// As `fitted`, for an ordinary request: that follows the peer's profile, and no other custom.
    fn fitted_ordinary(&self, case: Case) -> Case {
        case
    }

    /// From now on, requests under these rules for bytes carry this name as their profile.
    fn address_as(&self, _bytes: Profile, _name: &str) {}

    /// Itself, if it is a link that adds keys.
    #[cfg(feature = "signing")]
    fn signed(&self) -> Option<&signed::SignedLink> {
        None
    }

    /// Readings that it has evidence of. A search tries them first.
    fn suspects(&self) -> Vec<Applied> {
        Vec::new()
    }

    /// Tells it the readings that it is known to follow, where it must search for its own answers.
    fn follows(&self, _op: Op, _profile: Profile, _readings: &[Applied]) {}

    /// Soon after `deadline`, its questions end with [`Error::Interrupted`], if it can be stopped.
    fn stop_after(&self, _deadline: Instant) {}

    /// What tells its time and the code that requests reach, for a peer in another process.
    fn tracer(&self) -> Option<&tracer::Tracer> {
        None
    }

    /// The shell command, for a peer in another process.
    fn command(&self) -> Option<&str> {
        None
    }

    /// The flags that select it.
    fn arguments(&self) -> Vec<String> {
        match self.command() {
            Some(command) => vec!["--peer-cmd".into(), command.into()],
            None => vec!["--peer".into(), self.info().name.clone()],
        }
    }

    /// How often it died or hung in a way that no input reproduced.
    fn unconfirmed_failures(&self) -> usize {
        0
    }

    /// The error that ends a run because of this peer.
    fn unusable(&self, cause: String) -> Error {
        Error::Peer { name: self.info().name.clone(), cause, stderr: String::new() }
    }

    /// Answers every case, and skips those that are not offered.
    fn ask_all(&self, cases: &[&Case]) -> Result<Vec<Answer>, Error> {
        let mut answers = Vec::with_capacity(cases.len());
        while answers.len() < cases.len() {
            answers.extend(self.ask_offered(&cases[answers.len()..])?);
        }
        Ok(answers)
    }

    /// As `ask`, but what the peer does not offer is skipped without asking.
    fn ask_offered(&self, cases: &[&Case]) -> Result<Vec<Answer>, Error> {
        only_offered(cases, |case| self.info().offers(case), |offered| self.ask(offered))
    }

    /// As `tell`, but what the peer does not offer is skipped without asking.
    fn tell_offered(&self, questions: &[Question<'_>]) -> Result<Vec<Told>, Error> {
        only_offered(questions, |(case, _)| self.info().offers(case), |offered| self.tell(offered))
    }
}

fn only_offered<Q: Copy, A: From<Answer>>(
    questions: &[Q],
    is_offered: impl Fn(&Q) -> bool,
    ask: impl FnOnce(&[Q]) -> Result<Vec<A>, Error>,
) -> Result<Vec<A>, Error> {
    let offered = Vec::from_iter(questions.iter().copied().filter(&is_offered));
    let mut answers = ask(&offered)?.into_iter();
    let skip = || Some(Answer::Skip("not offered".into()).into());
    Ok(questions
        .iter()
        .map_while(|it| if is_offered(it) { answers.next() } else { skip() })
        .collect())
}

/// A link that can be asked cases of `sign` and `verify`, if the peer offers those.
pub(crate) fn with_keys(link: Arc<dyn Link>) -> Arc<dyn Link> {
    #[cfg(feature = "signing")]
    let link = signed::SignedLink::around(link);
    link
}

/// The peer under the profile that the user named, if any. It then offers that profile's rules for
/// bytes only if it offers the profile, or one that this extends.
#[cfg(feature = "signing")]
pub(crate) fn under_profile(
    link: Arc<dyn Link>,
    policy: Option<&Arc<crate::profile::Policy>>,
) -> Result<Arc<dyn Link>, Error> {
    match policy {
        Some(policy) => Ok(signed::SignedLink::under(link, policy)),
        None if link.info().profiles.is_empty() => Err(link.unusable(format!(
            "its profile `{}` is not built in (see `sigdiff profiles`); give its file to --profile",
            crate::support::text::brief(&link.info().named_profiles.join("`, `"), 200)
        ))),
        None => Ok(link),
    }
}

pub(crate) fn in_process(peer: Box<dyn Peer>) -> Arc<dyn Link> {
    let mut info = peer.info();
    info.resolve_named_profiles();
    info.ops.retain(|op| cfg!(feature = "signing") || op.signed_role().is_none());
    with_keys(Arc::new(InProcess { info, peer }))
}

struct InProcess {
    info: PeerInfo,
    peer: Box<dyn Peer>,
}

impl Link for InProcess {
    fn info(&self) -> &PeerInfo {
        &self.info
    }

    fn ask(&self, cases: &[&Case]) -> Result<Vec<Answer>, Error> {
        Ok(map_in_parallel(cases, |case| {
            panics::catch(|| self.peer.answer(case)).unwrap_or_else(Answer::Crash)
        }))
    }

    fn transport(&self) -> Option<&dyn Transport> {
        Some(self)
    }
}

impl Transport for InProcess {
    fn send(&self, requests: &[Exchange]) -> Result<Vec<Heard>, Error> {
        let call = |request: &Exchange| match request.op {
            Op::Sign => self.peer.sign(request),
            _ => self.peer.verify(request),
        };
        let answer = |request| panics::catch(|| call(request)).unwrap_or_else(Answer::Crash).into();
        Ok(requests.iter().map(answer).collect())
    }
}

/// Whether a campaign would count `peer`'s answer to `case` as a divergence.
pub fn diverges(peer: &dyn Peer, case: &Case) -> bool {
    let actual = panics::catch(|| peer.answer(case)).unwrap_or_else(Answer::Crash);
    Reply { actual, rival: None }.symptom(&Asked::new(case.clone())).is_some()
}
