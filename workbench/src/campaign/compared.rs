//! How much of one operation was really compared. A run that compared nothing must not pass.

use std::collections::{BTreeMap, BTreeSet};

use crate::case::{Answer, Op};
use crate::judge::Reply;
use crate::suite::{Posed, Source};
use crate::support::text::brief;

/// A peer may word each skip anew.
const MOST_REASONS: usize = 32;
const LONGEST_REASON: usize = 200;

#[derive(Default)]
pub(super) struct Compared {
    pub compared: u64,
    pub skipped: u64,
    /// The skipped cases, by their reason.
    pub skips: BTreeMap<String, u64>,
    /// Of the skipped: not sent, because they would have killed the peer again.
    held_back: u64,
    /// Results that had a key of the operation.
    results: u64,
    keys: BTreeSet<&'static str>,
    /// What the first result without one had.
    keyless: Option<String>,
    first_skip: Option<String>,
}

impl Compared {
    pub fn note(&mut self, posed: &Posed, reply: &Reply) {
        // Ordinary requests come on top of the budget.
        if posed.source == Source::Ordinary {
            return;
        }
        let asked = &posed.asked;
        match (&reply.actual, &reply.rival) {
            _ if reply.is_compared(asked) => self.compared += 1,
            (Answer::Skip(why), _) | (_, Some(Answer::Skip(why))) => self.skip(why),
            _ if asked.is_past_limit() => self.skip("it is past the core's limits"),
            _ => self.skip("the answer has nothing to compare"),
        }
        let op = asked.case.op();
        match &reply.actual {
            Answer::Ok(output) if output.answers(op.unsigned()) => {
                self.results += 1;
                self.keys.extend(
                    output.values().into_iter().filter_map(|(key, value)| value.and(Some(key))),
                );
            }
            Answer::Ok(output) => {
                let keys =
                    output.values().into_iter().filter_map(|(key, value)| value.and(Some(key)));
                self.keyless.get_or_insert_with(|| op.lacks_keys(&Vec::from_iter(keys)));
            }
            Answer::Skip(why) if why.starts_with(Op::LACKS_KEYS) => {
                self.keyless.get_or_insert_with(|| why.clone());
            }
            Answer::Skip(why) => _ = self.first_skip.get_or_insert_with(|| why.clone()),
            _ => {}
        }
    }

    pub fn hold_back(&mut self) {
        self.skip("it looks like one that the peer dies or hangs on");
        self.held_back += 1;
    }

    fn skip(&mut self, why: &str) {
        let why = brief(why, LONGEST_REASON);
        let has_room = self.skips.len() < MOST_REASONS || self.skips.contains_key(&why);
        *self.skips.entry(if has_room { why } else { "other reasons".into() }).or_default() += 1;
        self.skipped += 1;
    }

    /// Why the peer cannot be used. `is_named` says whether the user asked for `op` by name.
    pub fn fault(&self, op: Op, is_named: bool) -> Option<String> {
        let keyless = self.keyless.as_ref().filter(|_| self.results == 0);
        let keyless = keyless.map(|why| format!("no result of `{op}` could be compared: {why}"));
        keyless.or(self.all_skipped(op).filter(|_| is_named))
    }

    fn all_skipped(&self, op: Op) -> Option<String> {
        let why = self.first_skip.as_ref().map(|why| format!(" (the first with “{why}”)"));
        (self.compared == 0 && self.skipped > self.held_back).then(|| {
            format!("it skipped all {} cases of `{op}`{}", self.skipped, why.unwrap_or_default())
        })
    }

    /// Each a sentence, less the peer's name and its full stop.
    pub fn warnings(&self, op: Op) -> Vec<String> {
        let missing =
            op.unsigned().keys().iter().filter(|key| self.results > 0 && !self.keys.contains(*key));
        let missing =
            missing.map(|key| format!("no result of `{op}` had `{key}`, so that went uncompared"));
        let held_back = (self.held_back > 0).then(|| {
            format!("{} cases of `{op}` were not sent, since they look like one that it dies or hangs on", self.held_back)
        });
        self.all_skipped(op).into_iter().chain(missing).chain(held_back).collect()
    }
}
