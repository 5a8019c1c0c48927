//! What a verifier finds wrong, and at which step.

use serde::Serialize;

use crate::support::named::Named;

/// The kind of a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Check {
    /// The signature fields are missing or malformed.
    Syntax,
    /// A covered component cannot be derived.
    Component,
    /// The signature verifies over other bytes than the message gives.
    Base,
    /// The signature is written wrongly.
    Encoding,
    /// Another algorithm made it, or `alg` is no registered name.
    Algorithm,
    /// No key has the `keyid`, another key verifies, or none does.
    Key,
    /// `Content-Digest` is malformed, or is not the body's.
    Digest,
    /// `created` or `expires`.
    Time,
    /// What the profile demands.
    Policy,
}

/// What a verifier checks, in the order that holds unless a profile's `refusals` give another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Step {
    Presence,
    Parse,
    Params,
    Tag,
    Algorithm,
    Window,
    Fields,
    Components,
    KeyId,
    KeyPurpose,
    TargetUri,
    Signature,
    Digest,
    Replay,
    Body,
    /// Any other fault.
    Unlisted,
}

/// As a profile's `refusals` name them.
impl Named for Step {
    const WHAT: &'static str = "step";
    const ALL: &'static [Self] = {
        use Step::*;
        &[
            Presence, Parse, Params, Tag, Algorithm, Window, Fields, Components, KeyId, KeyPurpose,
            TargetUri, Signature, Digest, Replay, Body, Unlisted,
        ]
    };

    fn name(self) -> &'static str {
        match self {
            Self::Presence => "unsigned",
            Self::Parse => "malformed",
            Self::Params => "parameters",
            Self::Tag => "tag",
            Self::Algorithm => "algorithm",
            Self::Window => "time",
            Self::Fields => "fields",
            Self::Components => "coverage",
            Self::KeyId => "keyid",
            Self::KeyPurpose => "key",
            Self::TargetUri => "target",
            Self::Signature => "signature",
            Self::Digest => "digest",
            Self::Replay => "replay",
            Self::Body => "body",
            Self::Unlisted => "other",
        }
    }
}

/// One reason to refuse a message.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// Its kind.
    pub check: Check,
    /// What is wrong. Text from the message is shortened, and safe for a terminal.
    pub text: String,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mend: Option<String>,
    /// The profile's error code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// Where the profile's rule stands, such as a spec and its section.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cite: Option<String>,
    /// The status and `WWW-Authenticate` with which the profile has a server refuse.
    #[serde(skip)]
    pub(crate) refusal: (Option<u16>, Option<String>),
    #[serde(skip)]
    pub(crate) step: Step,
}

impl Problem {
    pub(crate) fn mend(&mut self, mend: impl Into<String>) {
        self.mend = Some(mend.into());
    }
}

/// What the checks have found so far.
#[derive(Default)]
pub(crate) struct Notes {
    pub problems: Vec<Problem>,
    /// Worth knowing, but no reason to refuse.
    pub remarks: Vec<String>,
}

impl Notes {
    pub fn problem(&mut self, check: Check, step: Step, text: impl Into<String>) -> &mut Problem {
        self.problems.push(Problem {
            check,
            text: text.into(),
            mend: None,
            code: None,
            cite: None,
            refusal: (None, None),
            step,
        });
        self.problems.last_mut().expect("one was just added")
    }

    pub fn remark(&mut self, text: impl Into<String>) {
        self.remarks.push(text.into());
    }
}

/// Text from a message or a key, for a sentence.
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", crate::support::text::brief(text, 80))
}
