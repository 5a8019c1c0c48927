//! A link that adds keys and a profile to a peer's own.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use serde::Deserialize as _;
use serde_json::{Value, json};
use sigdiff_core::Profile;

use super::checklist::{NamedAnswer, by_name, status_of};
use super::examination::{Examination, examine};
use super::failure::Failure;
use super::learned::Learned;
use super::opening;
use super::probes::change_of;
use super::quirks::Effort;
use super::side::Side;
use super::wire::Wire;
use crate::case::sketch::Sketch;
use crate::case::{Answer, Case, Op};
use crate::peer::transport::Transport;
use crate::peer::{Link, PeerInfo, Question, Requires, Setup, Told};
use crate::profile::Policy;
use crate::readings::Applied;
use crate::signing::{Algorithm, Hash};
use crate::store::{CheckResult, CheckStatus};
use crate::suite::checks::{self, Demands};
use crate::support::error::Error;
use crate::support::named::Named as _;
use crate::support::parallel::locked;

type Slot = Arc<Mutex<Option<Arc<Side>>>>;

pub(crate) struct SignedLink {
    inner: Arc<dyn Link>,
    info: PeerInfo,
    /// The profile that the user named, and the name under which the peer offers it.
    chosen: Option<(Arc<Policy>, String)>,
    /// Each has its own lock, which is held while its terms are learned.
    sides: Mutex<BTreeMap<(Op, Profile), Slot>>,
    /// Why a fitting or an early request failed. The next question ends with it.
    failure: Mutex<Option<Error>>,
}

impl SignedLink {
    /// A link that offers neither operation, or is already wrapped, stays as it is.
    pub fn around(inner: Arc<dyn Link>) -> Arc<dyn Link> {
        let is_signed = inner.info().ops.iter().any(|op| op.signed_role().is_some());
        if is_signed && inner.transport().is_some() {
            Arc::new(Self::new(inner.info().clone(), inner, None))
        } else {
            inner
        }
    }

    /// The peer under `policy`, if it offers that or a profile that it extends. A server offers
    /// nothing, and is taken at the user's word. Any other peer is left without those bytes.
    pub fn under(link: Arc<dyn Link>, policy: &Arc<Policy>) -> Arc<dyn Link> {
        let inner = link.signed().map(|signed| Arc::clone(&signed.inner)).unwrap_or(link);
        let mut info = inner.info().clone();
        let is_server = inner.transport().is_some_and(Transport::has_no_caller);
        let offered =
            policy.lineage().find(|name| is_server || info.profile_names().contains(name));
        info.profiles.retain(|&profile| profile != policy.bytes);
        if let Some(name) = offered {
            info.profiles.insert(0, policy.bytes);
            inner.address_as(policy.bytes, name);
        }
        Arc::new(Self::new(info, inner, offered.map(|name| (Arc::clone(policy), name.into()))))
    }

    /// Judges the answers to the named cases, and reports the faults of the run's other cases so far.
    /// To an `earlier` examination it only adds the faults that have shown since.
    pub fn examine(
        &self,
        op: Op,
        profile: Profile,
        answers: &[NamedAnswer],
        earlier: Option<&Examination>,
    ) -> Result<Examination, Error> {
        let side = self.side(op, profile)?;
        examine(side.wire(self.way()), &side, &by_name(answers), earlier)
    }

    /// One row for each check of a verifier. It sends nothing.
    pub fn checklist(&self, op: Op, profile: Profile, answers: &[NamedAnswer]) -> Vec<CheckResult> {
        let side = self.opened(op, profile).filter(|_| op == Op::Verify);
        side.map(|side| side.checklist(&self.info.name, &by_name(answers))).unwrap_or_default()
    }

    /// What the peer was not compared on, in sentences. It sends nothing.
    pub fn notes(&self, op: Op, profile: Profile) -> Vec<String> {
        let Some(side) = self.opened(op, profile) else { return Vec::new() };
        let Learned { skipped, needs_components, needs_params, .. } = &side.learned;
        let (algorithms, features): (Vec<_>, Vec<_>) = (side.probes.iter().map(|probe| &probe.key))
            .filter(|key| skipped.contains(*key))
            .filter(|key| side.terms.lacking.contains(*key) || Algorithm::named(key).is_ok())
            .partition(|key| Algorithm::named(key).is_ok());
        let needed = Vec::from_iter(needs_components.iter().chain(needs_params));
        let rows = [
            ("skips, and was not compared on", features),
            ("skips algorithms that are on offer", algorithms),
            ("works only with", needed),
        ];
        let note = |(words, names): (&str, Vec<&String>)| {
            let names = Vec::from_iter(names.into_iter().map(String::as_str));
            (!names.is_empty()).then(|| format!("`{op}` {words}: {}.", names.join(", ")))
        };
        rows.into_iter().filter_map(note).collect()
    }

    /// The titles of the failures that a case shows.
    pub fn failures_on(&self, case: &Case) -> Result<Vec<String>, Error> {
        if case.signed.is_none() || !self.info.offers(case) {
            return Ok(Vec::new());
        }
        let side = self.side(case.op(), case.profile)?;
        let told = side.tell(self.way(), &[(case, None)])?.remove(0);
        let variant = case
            .change()
            .and_then(|it| checks::variant_named(it, &Sketch::of(case), &side.terms.demands));
        if let Some(variant) = variant {
            let is_failed = status_of(&variant, &told.answer) == CheckStatus::Failed;
            return Ok(Vec::from_iter(
                is_failed.then(|| Failure::of_variant(&variant, case, &told.answer).title),
            ));
        }
        let named = side.named_cases().into_iter().filter(|(_, named)| named == case);
        let answers = Vec::from_iter(named.map(|(name, case)| (name, case, told.clone())));
        let wire = side.wire(self.way());
        let faults = wire.ask_one(case, &mut side.first_quirks.clone(), Effort::Known)?.faults;
        let mut titles = Vec::from_iter(faults.into_iter().map(|fault| fault.title));
        for failure in examine(wire, &side, &by_name(&answers), None)?.failures {
            if !failure.names.is_empty() && !titles.contains(&failure.title) {
                titles.push(failure.title);
            }
        }
        Ok(titles)
    }

    /// Learns the peer's terms, unless they are known.
    pub(super) fn side(&self, op: Op, profile: Profile) -> Result<Arc<Side>, Error> {
        let slot = self.slot(op, profile);
        let mut slot = locked(&slot);
        if let Some(side) = &*slot {
            return Ok(Arc::clone(side));
        }
        let side =
            self.open(profile, |wire, algorithms| opening::learn(wire, op, profile, algorithms))?;
        Ok(Arc::clone(slot.insert(side)))
    }

    pub(super) fn way(&self) -> &dyn Transport {
        self.inner.transport().expect("only such a link offers `sign` or `verify`")
    }

    /// The offered ones that the profile allows, the quickest first. Names from a later release
    /// are passed over.
    pub(super) fn algorithms(&self, profile: Profile) -> Result<Vec<Algorithm>, Error> {
        let (offered, policy) = (&self.info.algorithms, self.policy(profile).0);
        let is_offered = |it: &Algorithm| offered.iter().any(|name| name == it.name());
        let allowed = policy.request.algorithms();
        let mut usable = Vec::from_iter(allowed.iter().copied().filter(is_offered));
        usable.sort_by_key(|it| (!matches!(it, Algorithm::Ed25519 | Algorithm::HmacSha256), *it));
        if !usable.is_empty() {
            return Ok(usable);
        }
        Err(self.unusable(match Algorithm::named(offered.first().map_or("", String::as_str)) {
            Err(why) if !Algorithm::ALL.iter().any(is_offered) => {
                format!("in its `algorithms`, {why}")
            }
            _ => {
                let names = Vec::from_iter(allowed.iter().map(|it| it.name())).join(", ");
                format!("it offers none of the algorithms that {} allows: {names}", policy.name)
            }
        }))
    }

    fn new(info: PeerInfo, inner: Arc<dyn Link>, chosen: Option<(Arc<Policy>, String)>) -> Self {
        Self { inner, info, chosen, sides: Mutex::default(), failure: Mutex::default() }
    }

    /// The profile that goes with these rules for bytes, and the name under which it is offered.
    fn policy(&self, profile: Profile) -> (Arc<Policy>, String) {
        self.chosen.clone().filter(|(policy, _)| policy.bytes == profile).unwrap_or_else(|| {
            let name = self.info.name_for(profile);
            (Policy::built_in(name).unwrap_or_else(|| Policy::of(profile)), name.into())
        })
    }

    fn open(
        &self,
        profile: Profile,
        learn: impl FnOnce(Wire<'_>, &[Algorithm]) -> Result<(Learned, Option<String>), Error>,
    ) -> Result<Arc<Side>, Error> {
        let ((policy, offered), algorithms) = (self.policy(profile), self.algorithms(profile)?);
        let Requires { components, params, headers, label } = &self.info.requires;
        let with_hello = policy.requiring(components, params, headers, label.as_deref());
        let demands = &Demands::new(policy, with_hello, self.way().has_no_caller());
        let wire = Wire::new(self.way(), demands, &offered);
        let (learned, mismatch) = learn(wire, &algorithms)?;
        let side = Side::new(wire, learned, &algorithms);
        side.memory().quirks.mismatch = mismatch;
        if demands.is_server {
            self.way().watch(side.controls())?;
        }
        Ok(Arc::new(side))
    }

    /// For a question that may follow a fitting.
    fn side_of(&self, case: &Case) -> Result<Arc<Side>, Error> {
        self.failure().take().map_or(Ok(()), Err)?;
        self.side(case.op(), case.profile)
    }

    fn fit_with(&self, case: Case, fit: impl FnOnce(&Side, &Case) -> Case) -> Case {
        let is_offered =
            case.signed.is_some() && change_of(&case).is_none() && self.info.offers(&case);
        let mut failure = self.failure();
        let side = (is_offered && failure.is_none()).then(|| self.side(case.op(), case.profile));
        let side = side.and_then(|side| side.map_err(|error| *failure = Some(error)).ok());
        drop(failure);
        side.map(|side| fit(&side, &case)).unwrap_or(case)
    }

    fn slot(&self, op: Op, profile: Profile) -> Slot {
        Arc::clone(locked(&self.sides).entry((op, profile)).or_default())
    }

    fn opened(&self, op: Op, profile: Profile) -> Option<Arc<Side>> {
        locked(&self.slot(op, profile)).clone()
    }

    fn failure(&self) -> MutexGuard<'_, Option<Error>> {
        locked(&self.failure)
    }
}

/// Hands `answer` each run of questions of one kind, until all are answered, one cost a restart, or
/// the run must stop.
fn in_runs<Q, K: PartialEq, A>(
    questions: &[Q],
    kind: impl Fn(&Q) -> K,
    is_fatal: impl Fn(&A) -> bool,
    answer: impl Fn(&[Q]) -> Result<Vec<A>, Error>,
) -> Result<Vec<A>, Error> {
    let mut all = Vec::with_capacity(questions.len());
    for mut rest in questions.chunk_by(|one, other| kind(one) == kind(other)) {
        while !rest.is_empty() {
            let answers = match answer(rest) {
                Err(Error::Interrupted) if !all.is_empty() => return Ok(all),
                answers => answers?,
            };
            let is_over = answers.iter().any(&is_fatal);
            rest = &rest[answers.len()..];
            all.extend(answers);
            if is_over {
                return Ok(all);
            }
        }
    }
    Ok(all)
}

fn kind_of(case: &Case) -> Option<(Op, Profile, bool)> {
    case.signed.as_ref().map(|_| (case.op(), case.profile, change_of(case).is_some()))
}

impl Link for SignedLink {
    fn info(&self) -> &PeerInfo {
        &self.info
    }

    fn ask(&self, cases: &[&Case]) -> Result<Vec<Answer>, Error> {
        in_runs(
            cases,
            |case| kind_of(case),
            Answer::is_fatal,
            |cases| match cases[0].signed {
                Some(_) => self.side_of(cases[0])?.ask(self.way(), cases),
                None => self.inner.ask(cases),
            },
        )
    }

    fn tell(&self, questions: &[Question<'_>]) -> Result<Vec<Told>, Error> {
        let kind =
            |(case, readings): &Question<'_>| kind_of(case).map(|it| (it, readings.is_some()));
        in_runs(
            questions,
            kind,
            |told: &Told| told.answer.is_fatal(),
            |questions| match questions[0].0 {
                case if case.signed.is_some() => self.side_of(case)?.tell(self.way(), questions),
                _ => self.inner.tell(questions),
            },
        )
    }

    fn can_be_shared(&self) -> bool {
        self.inner.transport().is_some_and(Transport::can_be_shared)
    }

    fn ask_early(&self, cases: &[&Case], is_wanted: &dyn Fn() -> bool) {
        let side = cases.first().and_then(|it| self.opened(it.op(), it.profile));
        match side.map(|side| side.ask_early(self.way(), cases, is_wanted)) {
            // The run meets that one by itself, after the answers that it already has.
            None | Some(Ok(()) | Err(Error::Interrupted)) => {}
            Some(Err(error)) => _ = self.failure().get_or_insert(error),
        }
    }

    fn terms(&self, op: Op, profile: Profile) -> Result<Option<Value>, Error> {
        op.signed_role().map(|_| Ok(json!(self.side(op, profile)?.learned))).transpose()
    }

    fn restore_terms(&self, op: Op, profile: Profile, terms: &Value) -> Result<(), Error> {
        let damaged = |why| self.unusable(format!("its terms in the baseline are damaged: {why}"));
        let side =
            self.open(profile, |_, _| Ok((Learned::deserialize(terms).map_err(damaged)?, None)))?;
        *locked(&self.slot(op, profile)) = Some(side);
        Ok(())
    }

    fn setup(&self, op: Op, profile: Profile) -> Setup {
        let (policy, PeerInfo { requires, algorithms, .. }) = (self.policy(profile).0, &self.info);
        let digest = op.signed_role().map(|_| {
            let all = json!([policy.digest(), requires, algorithms, self.way().digest()]);
            hex::encode(&Hash::Sha256.of(all.to_string().as_bytes())[..6])
        });
        Setup { name: policy.name.clone(), digest: digest.unwrap_or_default() }
    }

    fn named_cases(&self, op: Op, profile: Profile) -> Result<Vec<(String, Case)>, Error> {
        op.signed_role().map_or(Ok(Vec::new()), |_| Ok(self.side(op, profile)?.named_cases()))
    }

    fn fitted(&self, case: Case) -> Case {
        self.fit_with(case, |side, case| side.terms.fit(case))
    }

    fn fitted_ordinary(&self, case: Case) -> Case {
        self.fit_with(case, |side, case| side.terms.fit_ordinary(case))
    }

    fn follows(&self, op: Op, profile: Profile, readings: &[Applied]) {
        if let Some(side) = self.opened(op, profile) {
            let mut memory = side.memory();
            let of_bases = readings.iter().filter(|one| one.reading().can_change_base());
            memory.quirks.examined = of_bases.cloned().collect();
            memory.answers.clear();
        }
    }

    fn signed(&self) -> Option<&SignedLink> {
        Some(self)
    }

    fn conclude(&self) -> Result<(), Error> {
        self.inner.conclude()
    }

    fn stop_after(&self, deadline: std::time::Instant) {
        self.inner.stop_after(deadline);
    }

    fn suspects(&self) -> Vec<Applied> {
        self.inner.suspects()
    }

    fn arguments(&self) -> Vec<String> {
        let mut words = self.inner.arguments();
        // A case names only its rules for bytes, from which the peer's first such profile follows.
        let is_untold =
            |(policy, _): &&(Arc<Policy>, _)| policy.name != self.info.name_for(policy.bytes);
        if let Some((policy, _)) = self.chosen.as_ref().filter(is_untold) {
            words.extend(["--profile".into(), policy.found_as.clone()]);
        }
        words
    }

    fn tracer(&self) -> Option<&crate::peer::tracer::Tracer> {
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
