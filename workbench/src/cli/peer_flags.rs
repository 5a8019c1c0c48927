//! Choosing and starting peers.

use std::sync::Arc;
use std::time::Duration;

use super::seconds;
use crate::campaign::Plan;
use crate::peer::builtin::builtin_peers;
use crate::peer::child::{Bounds, ChildPeer};
use crate::peer::{Link, in_process, with_keys};
use crate::support::error::Error;
use crate::support::interrupt;

#[derive(clap::Args)]
#[command(next_help_heading = "Peers")]
pub(super) struct PeerFlags {
    /// A built-in peer (see `sigdiff peers`). Repeats
    #[arg(long = "peer", value_name = "NAME")]
    pub names: Vec<String>,
    /// A shell command that speaks the peer protocol (see `sigdiff init`). Repeats
    #[arg(long = "peer-cmd", value_name = "COMMAND")]
    pub commands: Vec<String>,
    /// How long a command or server may take for one answer
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    pub timeout: Duration,
    /// How long a command may take to send its hello
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    start_timeout: Duration,
    /// The longest line that a command may send, or body that a server may
    #[arg(long, value_name = "BYTES", default_value_t = 8 << 20)]
    pub max_line: usize,
}

impl PeerFlags {
    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.commands.is_empty()
    }

    /// The peers named, started.
    pub fn start(&self) -> Result<Vec<Arc<dyn Link>>, Error> {
        self.start_for(&Plan::default(), &mut Vec::new())
    }

    /// As `start`. A command that `plan` can do without may join `left_out` instead.
    fn start_for(
        &self,
        plan: &Plan,
        left_out: &mut Vec<Error>,
    ) -> Result<Vec<Arc<dyn Link>>, Error> {
        let mut links = Vec::new();
        for (position, name) in self.names.iter().enumerate() {
            if !self.names[..position].contains(name) {
                links.push(builtin(name)?);
            }
        }
        if !self.commands.is_empty() {
            interrupt::install();
        }
        let bounds =
            Bounds { start: self.start_timeout, answer: self.timeout, line_bytes: self.max_line };
        for command in &self.commands {
            let child = plan.unless_left_out(ChildPeer::start(command, bounds), left_out)?;
            links.extend(child.map(|child| with_keys(Arc::new(child))));
        }
        Ok(links)
    }

    /// The peers named and `server`, or else all built-in ones.
    pub fn start_beside(&self, server: Option<Arc<dyn Link>>) -> Result<Vec<Arc<dyn Link>>, Error> {
        self.start_usable(server, &Plan::default(), &mut Vec::new())
    }

    /// As `start_beside`, less the commands that `plan` leaves out.
    pub fn start_usable(
        &self,
        server: Option<Arc<dyn Link>>,
        plan: &Plan,
        left_out: &mut Vec<Error>,
    ) -> Result<Vec<Arc<dyn Link>>, Error> {
        if self.is_empty() && server.is_none() {
            return Ok(builtin_peers().into_iter().map(in_process).collect());
        }
        Ok(self.start_for(plan, left_out)?.into_iter().chain(server).collect())
    }
}

pub(super) fn builtin(name: &str) -> Result<Arc<dyn Link>, Error> {
    builtin_peers().into_iter().find(|peer| peer.info().name == name).map(in_process).ok_or_else(
        || {
            let names: Vec<_> = builtin_peers().iter().map(|peer| peer.info().name).collect();
            Error::Usage(format!(
                "no peer is named `{name}`; the built-in ones are: {}",
                names.join(", ")
            ))
        },
    )
}
