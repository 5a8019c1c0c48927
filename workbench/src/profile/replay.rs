//! The one rule that needs a memory: a signature is accepted once. The memory is the verifier's.

use super::evidence::Evidence;
use super::policy::Rules;
use super::requirement::{Demand, Requirement};
use crate::signing::{Check, Notes, Problem, Step};

impl Rules {
    /// What a verifier remembers of a message that has verified over `base`: its nonce, or that
    /// base. Neither changes with the label, the token's spelling, or ECDSA's other `s`.
    pub fn replay_mark(&self, evidence: &Evidence<'_>, base: &str) -> Option<String> {
        // Two honest requests may be alike, unless a nonce or a rule says that they are not.
        let by_rule = || self.replay_rule(evidence).map(|_| base.into());
        evidence.signature.param("nonce").or_else(by_rule)
    }

    /// The refusal of a message whose mark has come before.
    pub fn replayed(&self, evidence: &Evidence<'_>) -> Vec<Problem> {
        let what = evidence.signature.param("nonce").map_or("signature base", |_| "`nonce`");
        let text = format!("A valid request by this key has had this {what} before.");
        let mut notes = Notes::default();
        let problem = notes.problem(Check::Policy, Step::Replay, text);
        problem.mend("Sign each request anew, a retry too, with a fresh nonce.");
        problem.cite = self.replay_rule(evidence).map(|rule| rule.cite.clone());
        self.arrange(&mut notes.problems);
        notes.problems
    }

    fn replay_rule(&self, evidence: &Evidence<'_>) -> Option<&Requirement> {
        self.in_force(evidence).into_iter().find(|rule| rule.demand == Demand::NoReplay)
    }
}
