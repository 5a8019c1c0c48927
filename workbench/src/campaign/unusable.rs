//! `interop` goes on without a peer that cannot be used. Any other run ends with it.

use super::peer_run::PeerRun;
use super::{Plan, Results};
use crate::support::error::Error;

impl Plan {
    /// None where the run goes on without the peer, whose error then joins `left_out`.
    pub(crate) fn unless_left_out<T>(
        &self,
        outcome: Result<T, Error>,
        left_out: &mut Vec<Error>,
    ) -> Result<Option<T>, Error> {
        match outcome {
            Err(error @ Error::Peer { .. }) if self.interop => {
                left_out.push(error);
                Ok(None)
            }
            other => other.map(Some),
        }
    }
}

impl PeerRun {
    /// Takes a step, unless the peer has been left out.
    pub(super) fn attempt(
        &mut self,
        step: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.left_out.is_empty() {
            let outcome = step(self);
            self.plan.unless_left_out(outcome, &mut self.left_out)?;
        }
        Ok(())
    }
}

/// Takes out the peers that were left out, and names them and the `earlier` ones in the results.
pub(super) fn set_aside(
    runs: &mut Vec<PeerRun>,
    mut earlier: Vec<Error>,
    results: &mut Results,
) -> Result<(), Error> {
    runs.retain_mut(|run| run.left_out.pop().map(|error| earlier.push(error)).is_none());
    if runs.is_empty() && !earlier.is_empty() {
        return Err(earlier.remove(0));
    }
    results.left_out.extend(earlier.iter().map(Error::to_string));
    Ok(())
}
