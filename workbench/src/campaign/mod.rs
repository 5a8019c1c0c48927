//! A run: cases in, results out.

mod answered;
mod checker;
mod compared;
mod comparison;
mod conclusion;
mod drive;
mod feed;
mod findings;
#[cfg(feature = "cli")]
mod fuzzing;
mod halves;
#[cfg(feature = "signing")]
mod interop;
mod lane;
mod listing;
mod peer_run;
mod plan;
pub(crate) mod results;
mod roster;
mod scope;
mod scout;
pub(crate) mod targets;
mod unusable;
mod update;
#[cfg(feature = "signing")]
mod verifier_targets;

#[cfg(feature = "signing")]
use std::sync::Arc;
use std::time::Instant;

pub use checker::Checker;
use drive::Driver;
use feed::GivenInputs;
#[cfg(feature = "cli")]
pub(crate) use fuzzing::Fuzzing;
use peer_run::PeerRun;
pub(crate) use plan::{Plan, Progress};
use rayon::prelude::*;
use results::Run;
pub use results::{GateCounts, Results};
use sigdiff_core::Profile;

use crate::case::Op;
use crate::gate::Baseline;
use crate::peer::{self, Peer, UnderTest};
#[cfg(feature = "signing")]
use crate::profile::Policy;
use crate::store::PeerReport;
use crate::support::error::Error;
use crate::support::interrupt;

const OUT_OF_BUDGET: &str = "--time or --max-requests ended the run while a peer was being asked. \
    What the counts leave out was not tried, and some inputs may not have been shrunk.";

/// Compares peers with the core on generated cases, and reports each cause once.
///
/// The same seed and number of cases give the same findings on any machine.
///
/// ```
/// use sigdiff::{Answer, Campaign, Case, Op, Peer, PeerInfo};
///
/// /// Forgets that a bare `?` is part of the URL.
/// struct Sloppy;
///
/// impl Peer for Sloppy {
///     fn info(&self) -> PeerInfo {
///         PeerInfo::new("sloppy", "1.0", &[Op::Url])
///     }
///     fn answer(&self, case: &Case) -> Answer {
///         let mut answer = sigdiff::core_answer(case);
///         if let Answer::Ok(output) = &mut answer {
///             output.target_uri = output.target_uri.take().map(|url| url.trim_end_matches('?').into());
///         }
///         answer
///     }
/// }
///
/// let results = Campaign::new().peer(Box::new(Sloppy)).cases(1000).run()?;
/// assert!(results.findings.iter().any(|finding| finding.cause.as_deref() == Some("empty-query")));
/// # Ok::<(), sigdiff::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Campaign {
    pub(crate) tested: Vec<UnderTest>,
    pub(crate) plan: Plan,
    pub(crate) baseline: Baseline,
    /// Inputs to compare on before, or instead of, generated ones.
    pub(crate) given: Option<GivenInputs>,
    /// Nobody named the peers, so those that the run has no case for are left out.
    pub(crate) peers_are_optional: bool,
    /// The errors of the peers that did not start, where the run goes on without them.
    pub(crate) left_out: Vec<Error>,
    /// The profile that the user named. `plan` has its rules for bytes.
    #[cfg(feature = "signing")]
    pub(crate) policy: Option<Arc<Policy>>,
    /// Guided inputs follow the generated ones.
    #[cfg(feature = "cli")]
    pub(crate) fuzzing: Option<Fuzzing>,
}

impl Campaign {
    /// A campaign without peers: 20,000 cases of each operation, seed 0, and an empty baseline.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a peer.
    pub fn peer(mut self, peer: Box<dyn Peer>) -> Self {
        self.tested.push(UnderTest::new(peer::in_process(peer), None));
        self
    }

    /// Limits the run to this operation, and any others added. By default it has all on offer.
    pub fn op(mut self, op: Op) -> Self {
        self.plan.ops.push(op);
        self
    }

    /// Sets the profile. By default a peer is asked under those that the baseline records, or else
    /// under `adcp-3.0`, or its first if it lacks that.
    pub fn profile(mut self, profile: Profile) -> Self {
        self.plan.profile = Some(profile);
        #[cfg(feature = "signing")]
        self.policy.replace(Policy::of(profile));
        self
    }

    /// Sets the profile by its name, such as `web-bot-auth`, or by the path of its file. A peer must
    /// offer it, or one that it extends.
    #[cfg(feature = "signing")]
    pub fn named_profile(mut self, name_or_path: &str) -> Result<Self, Error> {
        let policy = Policy::find(name_or_path)?;
        (self.plan.profile, self.policy) = (Some(policy.bytes), Some(policy));
        Ok(self)
    }

    /// Sets the number of cases for each operation.
    pub fn cases(mut self, cases: u64) -> Self {
        self.plan.cases = Some(cases);
        self
    }

    /// Adds the random cases of another seed to the suite's.
    pub fn seed(mut self, seed: u64) -> Self {
        self.plan.seed = seed;
        self
    }

    /// Readies the run for [`Baseline::accept`]: it learns anew what a signer or verifier needs and
    /// supports, where it would otherwise take that from the baseline.
    pub fn for_accept(mut self) -> Self {
        self.plan.is_for_accept = true;
        self
    }

    /// Sets the recorded answers and the known behaviours.
    pub fn baseline(mut self, baseline: Baseline) -> Self {
        self.baseline = baseline;
        self
    }

    /// Runs on all cores. A peer that crashes on the plainest input, or is compared on nothing, is
    /// an error.
    pub fn run(self) -> Result<Results, Error> {
        self.run_watched(&mut |_| ())
    }

    pub(crate) fn run_watched(self, watch: &mut dyn FnMut(Progress)) -> Result<Results, Error> {
        let Self { tested, mut plan, baseline, given, peers_are_optional, mut left_out, .. } = self;
        #[cfg(feature = "signing")]
        let tested = tested.into_iter().map(|it| it.under_profile(self.policy.as_ref()));
        #[cfg(feature = "signing")]
        let tested = tested.filter_map(|it| plan.unless_left_out(it, &mut left_out).transpose());
        #[cfg(feature = "signing")]
        let tested = tested.collect::<Result<Vec<_>, _>>()?;
        if tested.is_empty() && !left_out.is_empty() {
            return Err(left_out.remove(0));
        }
        check_names(&tested)?;
        let deadline = plan.time.and_then(|time| Instant::now().checked_add(time));
        if let Some(deadline) = deadline {
            tested.iter().for_each(|tested| tested.stop_after(deadline));
        }
        plan.has_own_traffic = given.is_some();
        let mut runs =
            Vec::from_iter(tested.into_iter().map(|it| PeerRun::new(it.into(), &baseline, &plan)));
        drop(baseline);
        let are_several = runs.len() > 1;
        for run in &mut runs {
            run.digests = are_several.then(Default::default);
            run.attempt(|run| run.check_baseline_applies().and(run.restore_terms()))?;
        }
        let run = Run {
            version: env!("CARGO_PKG_VERSION").into(),
            seed: plan.seed,
            shard: plan.shard.map(|shard| shard.to_string()),
        };
        let mut results = Results { seed: plan.seed, runs: vec![run], ..Results::default() };

        let mut driver = Driver::new(&mut runs, &mut results, watch);
        let asked = match given {
            None if driver.can_halve(&plan) => driver.run_in_halves(&plan),
            given => driver.run_in_order(&plan, given),
        };
        #[cfg(feature = "cli")]
        let asked =
            asked.and_then(|()| self.fuzzing.map_or(Ok(()), |it| driver.fuzz(&plan, it, deadline)));
        // A run that must stop still reports what it has seen.
        let finished = match asked {
            Ok(()) | Err(Error::Interrupted) => {
                let all = Vec::from_par_iter(
                    runs.par_iter_mut().map(|run| run.attempt(findings::finish)),
                );
                all.into_iter().collect::<Result<(), _>>().and(asked)
            }
            failed => failed,
        };
        let is_cut_short = matches!(finished, Err(Error::Interrupted));
        match finished {
            Err(Error::Interrupted) if interrupt::is_requested() => results.interrupted = true,
            Err(Error::Interrupted) => results.warnings.push(OUT_OF_BUDGET.into()),
            other => other?,
        }
        if !results.interrupted {
            conclusion::check_compared(&mut runs, peers_are_optional, is_cut_short)?;
        }
        unusable::set_aside(&mut runs, left_out, &mut results)?;
        runs.retain(|run| {
            let PeerReport { compared, skipped, .. } = conclusion::peer_report(run);
            !peers_are_optional || compared > 0 || skipped > 0
        });
        conclusion::report(&mut runs, &mut results)?;
        if !results.interrupted {
            runs.iter().try_for_each(|run| run.tested.conclude())?;
        }
        Ok(results)
    }
}

/// The campaign as it would be if the catalogue lacked these readings.
pub fn without_readings(mut campaign: Campaign, names: &[&str]) -> Campaign {
    campaign.plan.switched_off.extend(names.iter().map(|name| name.to_string()));
    campaign
}

fn check_names(tested: &[UnderTest]) -> Result<(), Error> {
    let names: Vec<_> = tested.iter().map(|tested| &tested.info.name).collect();
    match names.iter().enumerate().find(|(position, name)| names[..*position].contains(name)) {
        Some((_, name)) => Err(Error::Usage(format!(
            "two peers are named `{name}`; findings and baselines tell peers apart by name"
        ))),
        None if names.is_empty() => Err(Error::Usage("there is no peer to compare".into())),
        None => Ok(()),
    }
}
