//! The result of verifying one message.

use serde::Serialize;

use super::scope::Moment;
use crate::profile::{Choice, Replay, Rules};
use crate::signing::{BodyCover, Check, Notes, Problem, Step, quoted};

/// It serializes as `sigdiff verify --json` writes it, and displays as that command prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// The version of the JSON form.
    sigdiff: u8,
    /// Whether the signature verifies over the message as it stands, and no check fails. `None` if
    /// there is no problem, but no key either, or something is `unchecked`.
    pub valid: Option<bool>,
    /// What the signature covers, but could not be checked: `body`, `query` or `signatures`.
    pub unchecked: Vec<&'static str>,
    /// The parts of the message that the signature covers.
    pub protects: Vec<String>,
    /// The Unix time that it was judged at.
    pub judged_at: Option<i64>,
    /// How the secret had to be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<&'static str>,
    /// The name of the rules that were applied.
    pub profile: String,
    /// What in the message showed that profile, if none was named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recognized_by: Option<String>,
    /// Whether its rules for webhooks were applied.
    pub webhook: bool,
    /// The text that a key proved was signed, before any hashing or encoding by the signer.
    pub signed_base: Option<String>,
    /// The base that the message gives.
    pub received_base: Option<String>,
    /// The names of the readings that lead from the message to what was signed, or to their base.
    pub readings: Vec<&'static str>,
    /// The names of the mistakes in making or writing the signature.
    pub mistakes: Vec<&'static str>,
    /// In the order of the profile's checks, so the first code is the verdict.
    pub problems: Vec<Problem>,
    /// Worth knowing, but no reason to refuse.
    pub remarks: Vec<String>,
    /// For a valid message: what verifiers commonly get wrong about one like it.
    #[serde(skip)]
    pub(super) pitfalls: Vec<&'static str>,
    /// The other side's base, where it is neither the signed nor the received one.
    #[serde(skip)]
    pub(super) their_base: Option<String>,
    /// For each of `unchecked`.
    #[serde(skip)]
    pub(super) why_unchecked: Vec<String>,
    /// Whether the body is covered, and went unchecked by the user's wish.
    #[serde(skip)]
    pub(super) is_body_waived: bool,
    /// The signature's `keyid`.
    #[serde(skip)]
    pub(crate) keyid: Option<String>,
    #[serde(skip)]
    pub(crate) replay: Option<Replay>,
    #[serde(skip)]
    pub(super) moment: Option<Moment>,
}

impl Verification {
    pub(super) fn under(choice: Choice<'_>) -> Self {
        Self {
            sigdiff: 1,
            valid: None,
            unchecked: Vec::new(),
            protects: Vec::new(),
            judged_at: None,
            secret: None,
            profile: choice.rules.profile.clone(),
            recognized_by: choice.recognized_by,
            webhook: choice.is_webhook,
            signed_base: None,
            received_base: None,
            readings: Vec::new(),
            mistakes: Vec::new(),
            problems: Vec::new(),
            remarks: Vec::new(),
            pitfalls: Vec::new(),
            their_base: None,
            why_unchecked: Vec::new(),
            is_body_waived: false,
            keyid: None,
            replay: None,
            moment: None,
        }
    }

    pub(super) fn set_moment(&mut self, moment: Option<Moment>) {
        (self.moment, self.judged_at) = (moment, moment.map(|moment| moment.time));
    }

    pub(super) fn set_body(&mut self, cover: BodyCover, headers_only: bool, notes: &mut Notes) {
        let BodyCover::Unchecked(why) = cover else { return };
        notes.remark(format!("The digest is unchecked: {why}."));
        self.is_body_waived = headers_only;
        if !headers_only {
            self.leave_unchecked("body", why);
        }
    }

    /// `differs` says that the query was signed in another spelling than our guess.
    pub(super) fn set_rebuilt_query(&mut self, differs: bool, notes: &mut Notes) {
        notes.remark("The capture does not show how the query was spelled, so its escapes and order are a guess. A log of the raw target has them.");
        if differs {
            self.leave_unchecked(
                "query",
                "the query has the signed values, but the capture lost its spelling".into(),
            );
        }
    }

    /// Takes in the verdict on another signature of the same message.
    pub(super) fn add_other(&mut self, label: &str, other: Self, notes: &mut Notes) {
        let label = quoted(label);
        let own = other
            .problems
            .iter()
            .find(|problem| notes.problems.iter().all(|known| known.text != problem.text));
        if let Some(Problem { check, text, .. }) = own {
            let text = format!(
                "The other signature {label} names a key that was given, and is not valid. {text}"
            );
            let check = if other.signed_base.is_some() { *check } else { Check::Key };
            notes.problem(check, Step::Unlisted, text).mend(format!(
                "Give {label} to --label to see why, or another label to check that one alone."
            ));
        } else if other.valid == Some(true) {
            notes.remark(format!("The other signature {label} is valid too."));
        }
        for (what, why) in other.unchecked.into_iter().zip(other.why_unchecked) {
            self.leave_unchecked(what, why);
        }
    }

    pub(super) fn leave_unchecked(&mut self, what: &'static str, why: String) {
        if !self.unchecked.contains(&what) {
            self.unchecked.push(what);
            self.why_unchecked.push(why);
        }
    }

    pub(super) fn with(self, rules: &Rules, notes: Notes, is_proved: bool) -> Self {
        let Notes { mut problems, remarks } = notes;
        rules.arrange(&mut problems);
        problems.dedup();
        let is_whole = is_proved && self.unchecked.is_empty();
        let valid = if problems.is_empty() { is_whole.then_some(true) } else { Some(false) };
        Self { valid, problems, remarks, ..self }
    }

    /// Whether the message has a signature that could be read, of RFC 9421 or the Cavage draft.
    pub fn is_signed(&self) -> bool {
        self.received_base.is_some() || !self.protects.is_empty()
    }

    /// Whether a key verified the signature and nothing is wrong, but something is `unchecked`.
    pub fn is_incomplete(&self) -> bool {
        self.valid.is_none() && self.signed_base.is_some()
    }

    /// The verdict on a valid message that has come before.
    pub(crate) fn replayed(mut self) -> Self {
        self.problems = self.replay.take().map(|replay| replay.problems).unwrap_or_default();
        Self { valid: Some(false), pitfalls: Vec::new(), ..self }
    }

    /// The status and `WWW-Authenticate` that go with [`Self::code`], where the profile has them.
    pub(crate) fn refusal(&self) -> (Option<u16>, Option<String>) {
        let coded = self.problems.iter().find(|problem| problem.code.is_some());
        coded.or(self.problems.first()).map(|problem| problem.refusal.clone()).unwrap_or_default()
    }

    /// The profile's error code for a message that it refuses.
    pub fn code(&self) -> Option<&str> {
        self.problems.iter().find_map(|problem| problem.code.as_deref())
    }
}
