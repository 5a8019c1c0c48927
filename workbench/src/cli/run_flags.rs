//! What every command that compares peers takes, and does before and after its run.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use super::output_flags::OutputFlags;
use super::peer_flags::{self, PeerFlags};
use super::{Outcome, accept, by_name, print_lines};
use crate::campaign::{Campaign, Plan, Results};
use crate::case::Op;
use crate::gate::Baseline;
use crate::peer::{Link, UnderTest};
use crate::profile::Policy;
use crate::report::gaps;
use crate::support::error::Error;
use crate::support::interrupt;

#[derive(clap::Args)]
pub(super) struct RunFlags {
    /// The operations to compare. Repeats [default: all on offer, but a built-in peer's sign and verify]
    #[arg(long = "op", value_name = "OP", value_parser = by_name::<Op>())]
    pub ops: Vec<Op>,
    /// The profile (see `sigdiff profiles`) [default: those that the baseline records, or adcp-3.0, or the first of a peer that lacks it]
    #[arg(long, value_name = "NAME|FILE", value_parser = super::profile_flag::policy)]
    pub profile: Option<Arc<Policy>>,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u16>>,
    /// Compare two of the run's peers with each other, and say which side the rules take
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set)]
    pub between: Vec<String>,
    /// The recorded answers and known behaviours [default: those of the built-in peers]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record this run's answers and behaviours in the baseline, and exit 0
    #[arg(long, requires = "baseline")]
    pub accept: bool,
    #[command(flatten)]
    pub peers: PeerFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl RunFlags {
    /// Checks that no output replaces a file that the run reads, such as one of `inputs`. Returns
    /// the baseline that the user named.
    pub fn prepare(&self, inputs: &[PathBuf]) -> Result<Option<Baseline>, Error> {
        let scripts = files_named_in(&self.peers.commands);
        self.output.check_paths(&[inputs, self.baseline.as_slice(), &scripts].concat())?;
        let stored =
            self.baseline.as_ref().map(|path| accept::load(path, self.accept)).transpose()?;
        if let Some(threads) = self.threads {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads.get().into())
                .build_global()
                .map_err(|error| Error::Usage(error.to_string()))?;
        }

        Ok(stored)
    }

    /// Starts the peers.
    pub fn campaign(
        &self,
        stored: Option<Baseline>,
        server: Option<Arc<dyn Link>>,
        plan: Plan,
    ) -> Result<Campaign, Error> {
        let peers_are_optional =
            self.peers.is_empty() && server.is_none() && self.between.is_empty();
        interrupt::install();
        let mut left_out = Vec::new();
        let links = self.peers.start_usable(server, &plan, &mut left_out)?;
        // A command that takes a built-in peer's name does not inherit its findings.
        let is_builtin = |name: &str| links.iter().any(|link| link.arguments() == ["--peer", name]);
        let baseline = stored.unwrap_or_else(|| Baseline::builtin().of_peers(is_builtin));
        let mut tested: Vec<_> = match &self.between[..] {
            [first, second] => vec![pair(first, second, &links)?],
            _ => links.iter().map(|link| UnderTest::new(Arc::clone(link), None)).collect(),
        };
        drop(links);
        // A built-in peer's `base` shows the same code as its `sign` and `verify`.
        let is_unasked = |it: &&mut UnderTest| {
            self.ops.is_empty() && it.peer.command().is_none() && it.info.ops.contains(&Op::Base)
        };
        for tested in tested.iter_mut().filter(is_unasked) {
            let records =
                baseline.records_of(&tested.info.name).filter(|record| !record.is_empty());
            let recorded = Vec::from_iter(records.map(|record| record.op));
            tested.info.ops.retain(|op| op.signed_role().is_none() || recorded.contains(op));
        }
        let plan = Plan {
            ops: self.ops.clone(),
            profile: self.profile.as_ref().map(|policy| policy.bytes),
            is_for_accept: self.accept,
            is_never_accepted: !self.accept,
            ..plan
        };
        let policy = self.profile.clone();
        Ok(Campaign {
            tested,
            plan,
            policy,
            baseline,
            peers_are_optional,
            left_out,
            ..Campaign::default()
        })
    }

    /// Writes the reports, and the baseline if the run is to be accepted.
    pub fn conclude(&self, results: &Results) -> Result<Outcome, Error> {
        let gaps = gaps::interruption(results).into_iter().chain(gaps::left_out(results));
        let outcome = self.output.emit(results, &Vec::from_iter(gaps))?;
        if results.interrupted {
            return Err(Error::Interrupted);
        }
        if !results.left_out.is_empty() {
            return Ok(Outcome::Incomplete);
        }
        let Some(path) = self.baseline.as_ref().filter(|_| self.accept) else { return Ok(outcome) };
        print_lines(&[accept::write(path, results)?])?;
        Ok(Outcome::failed_if(!results.violations.is_empty()))
    }
}

/// The words of shell commands that name a file, such as a peer's script.
fn files_named_in(commands: &[String]) -> Vec<PathBuf> {
    let words = commands.iter().flat_map(|command| shell_words::split(command).unwrap_or_default());
    words.map(PathBuf::from).filter(|path| path.is_file()).collect()
}

fn pair(first: &str, second: &str, links: &[Arc<dyn Link>]) -> Result<UnderTest, Error> {
    if first == second {
        return Err(Error::Usage("--between needs two different peers".into()));
    }
    let find = |name: &str| {
        links
            .iter()
            .find(|link| link.info().name == name)
            .cloned()
            .or_else(|| peer_flags::builtin(name).ok())
            .ok_or_else(|| {
                let names: Vec<_> = links.iter().map(|link| &*link.info().name).collect();
                Error::Usage(format!(
                    "--between names `{name}`, but the run's peers are: {}",
                    names.join(", ")
                ))
            })
    };
    Ok(UnderTest::new(find(first)?, Some(find(second)?)))
}
