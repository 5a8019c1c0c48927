//! Requests that go out before their case's turn, so that the peer works while earlier answers are
//! explained. A case's first request does not depend on what those show.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard};

use super::asking::Tried;
use super::probes::change_of;
use super::side::Side;
use crate::case::Case;
use crate::peer::transport::Transport;
use crate::suite::checks::edits::now;
use crate::support::error::Error;
use crate::support::parallel::locked;

/// A question of the explanation waits for at most this many.
const PIECE: usize = 16;
/// Far more than a run is ahead by. Only cases that it then held back pile up.
const MOST_KEPT: usize = 20_000;

#[derive(Default)]
pub(super) struct Early(Mutex<Kept>);

/// Fitting makes some cases of a run the same.
type Kept = HashMap<Case, VecDeque<Tried>>;

impl Early {
    /// Those of the first of `cases`, up to one that was not sent early. Each is given once.
    pub fn take(&self, cases: &[&Case]) -> Vec<Tried> {
        let mut kept = self.kept();
        let take = |case: &&Case| {
            let all = kept.get_mut(case)?;
            if all.len() > 1 { all.pop_front() } else { kept.remove(case)?.pop_front() }
        };
        cases.iter().map_while(take).collect()
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        locked(&self.0)
    }
}

impl Side {
    pub fn ask_early(
        &self,
        transport: &dyn Transport,
        cases: &[&Case],
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        let cases = Vec::from_iter(cases.iter().copied().filter(|it| change_of(it).is_none()));
        for piece in cases.chunks(PIECE).take_while(|_| is_wanted() && transport.can_be_shared()) {
            let wire = self.wire(transport);
            let mut tried =
                wire.try_once(piece, &self.first_quirks, |case| self.skip_fitted(case))?;
            tried.iter_mut().flatten().for_each(|(live, _)| live.answered = Some(now()));
            let mut kept = self.early.kept();
            if kept.len() > MOST_KEPT {
                kept.clear();
            }
            for (&case, tried) in piece.iter().zip(tried) {
                kept.entry(case.clone()).or_default().push_back(tried);
            }
        }
        Ok(())
    }
}
