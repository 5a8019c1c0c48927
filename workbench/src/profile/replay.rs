//! The one rule that needs a memory: a signature is accepted once. The memory is the verifier's.

use super::evidence::Evidence;
use super::policy::Rules;
use super::requirement::Demand;
use crate::signing::{Check, Notes, Problem, Step};

/// How a verifier knows a valid message again, and what it then says.
#[derive(Clone, Debug)]
pub(crate) struct Replay {
    /// The nonce, or else the base. Neither changes with the label, the token's spelling, or
    /// ECDSA's other `s`.
    pub mark: String,
    /// Whether a rule of the profile forbids it, and not only the nonce.
    pub is_forbidden: bool,
    pub problems: Vec<Problem>,
}

impl Rules {
    /// For a message that has verified over `base`. `None` if it may come again: two honest
    /// requests may be alike, unless a nonce or a rule says that they are not.
    pub fn replay(&self, evidence: &Evidence<'_>, base: &str) -> Option<Replay> {
        let rule = self.in_force(evidence).into_iter().find(|it| it.demand == Demand::NoReplay);
        let (what, mark) = match evidence.signature.param("nonce") {
            Some(nonce) => ("`nonce`", nonce),
            None => ("signature base", rule.map(|_| base.into())?),
        };
        let text = format!("A valid request by this key has had this {what} before.");
        let mut notes = Notes::default();
        let problem = notes.problem(Check::Policy, Step::Replay, text);
        problem.mend("Sign each request anew, a retry too, with a fresh nonce.");
        problem.cite = rule.map(|rule| rule.cite.clone());
        self.arrange(&mut notes.problems);
        Some(Replay { mark, is_forbidden: rule.is_some(), problems: notes.problems })
    }
}
