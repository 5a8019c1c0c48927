//! What an implementation says to a case. Its JSON form is a protocol answer without the `id`.

use std::fmt;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use crate::case::Op;

/// An implementation's answer.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Wire")]
#[non_exhaustive]
pub enum Answer {
    /// The result.
    Ok(Output),
    /// The input was refused. Make one with [`Answer::reject`].
    #[non_exhaustive]
    Reject {
        /// Why, for people.
        reason: String,
        /// The AdCP error code, compared where the core has one.
        code: Option<String>,
    },
    /// The code under test threw something that it does not mean to.
    Crash(String),
    /// The peer's process ended on this input. It is reported as a crash.
    Died(String),
    /// The peer gave no answer in time.
    Timeout(String),
    /// The peer does not implement this. Counted, and never a finding.
    Skip(String),
}

/// A result. A peer leaves out what it does not compute.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Output {
    /// `@target-uri` of a URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_uri: Option<String>,
    /// `@authority` of a URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub authority: Option<String>,
    /// The bytes of a token, in hex.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hex: Option<String>,
    /// A signature base.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// The fields that a signer added or replaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headers: Option<Vec<(String, String)>>,
    /// The body that a signer serialized, where it sends another than it was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// Whether a verifier accepts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verified: Option<bool>,
}

impl Answer {
    /// A signature is over a base that no reading gives.
    pub(crate) const UNKNOWN_BYTES: &str = "other bytes, unknown";
    /// A verifier accepted a token that is no signature of ours.
    pub(crate) const MADE_UP: &str = "accepted with a made-up signature";

    /// The result for a URL.
    pub fn url(target_uri: impl Into<String>, authority: impl Into<String>) -> Self {
        Self::Ok(Output::url(target_uri.into(), authority.into()))
    }

    /// The result for a token.
    pub fn bytes(bytes: &[u8]) -> Self {
        Self::Ok(Output::bytes(bytes))
    }

    /// The result for a message.
    pub fn base(base: impl Into<String>) -> Self {
        Self::Ok(Output::base(base.into()))
    }

    /// The result of signing: the fields that were added or replaced.
    pub fn signed(headers: impl IntoIterator<Item = (String, String)>) -> Self {
        Self::Ok(Output { headers: Some(Vec::from_iter(headers)), ..Output::default() })
    }

    /// As [`Answer::signed`], from a signer that serializes the body itself.
    pub fn signed_with_body(
        headers: impl IntoIterator<Item = (String, String)>,
        body: impl Into<String>,
    ) -> Self {
        let (headers, body) = (Some(Vec::from_iter(headers)), Some(body.into()));
        Self::Ok(Output { headers, body, ..Output::default() })
    }

    /// A verifier's acceptance.
    pub fn verified() -> Self {
        Self::Ok(Output { verified: Some(true), ..Output::default() })
    }

    /// A signature was made or accepted, and these words stand in place of its base.
    pub(crate) fn described(what: &str) -> Self {
        Self::base(format!("({what})"))
    }

    /// A refusal without a code.
    pub fn reject(reason: impl fmt::Display) -> Self {
        Self::Reject { reason: reason.to_string(), code: None }
    }

    /// A refusal with an AdCP code.
    pub fn reject_with_code(reason: impl fmt::Display, code: impl Into<String>) -> Self {
        Self::Reject { reason: reason.to_string(), code: Some(code.into()) }
    }

    /// The result, if there is one.
    pub fn output(&self) -> Option<&Output> {
        match self {
            Self::Ok(output) => Some(output),
            _ => None,
        }
    }

    pub(crate) fn code(&self) -> Option<&str> {
        match self {
            Self::Reject { code, .. } => code.as_deref(),
            _ => None,
        }
    }

    /// Whether getting this answer cost a restart of the peer.
    pub(crate) fn is_fatal(&self) -> bool {
        matches!(self, Self::Died(_) | Self::Timeout(_))
    }

    /// The behaviour alone: wording changes from version to version.
    pub(crate) fn without_wording(&self) -> Self {
        match self {
            Self::Ok(_) => self.clone(),
            Self::Reject { code, .. } => Self::Reject { reason: String::new(), code: code.clone() },
            Self::Crash(_) | Self::Died(_) => Self::Crash(String::new()),
            Self::Timeout(_) => Self::Timeout(String::new()),
            Self::Skip(_) => Self::Skip(String::new()),
        }
    }
}

impl Output {
    pub(crate) fn url(target_uri: String, authority: String) -> Self {
        Self { target_uri: Some(target_uri), authority: Some(authority), ..Self::default() }
    }

    pub(crate) fn bytes(bytes: &[u8]) -> Self {
        Self { hex: Some(hex::encode(bytes)), ..Self::default() }
    }

    pub(crate) fn base(base: String) -> Self {
        Self { base: Some(base), ..Self::default() }
    }

    /// Whether it comes from [`Answer::described`].
    pub(crate) fn is_described(&self) -> bool {
        self.base.as_ref().is_some_and(|base| base.starts_with('('))
    }

    pub(crate) fn values(&self) -> [(&'static str, Option<&str>); 4] {
        [
            ("target_uri", &self.target_uri),
            ("authority", &self.authority),
            ("hex", &self.hex),
            ("base", &self.base),
        ]
        .map(|(key, value)| (key, value.as_deref()))
    }

    /// Whether it has any key of this operation's result.
    pub(crate) fn answers(&self, op: Op) -> bool {
        match op {
            Op::Url => self.target_uri.is_some() || self.authority.is_some(),
            Op::Token => self.hex.is_some(),
            Op::Base => self.base.is_some(),
            Op::Sign => self.headers.is_some(),
            Op::Verify => self.verified.is_some(),
        }
    }

    /// The keys that both have, with both values.
    pub(crate) fn shared<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'static str, &'a str, &'a str)> {
        let pairs = self.values().into_iter().zip(other.values());
        pairs.filter_map(|((key, ours), (_, theirs))| Some((key, ours?, theirs?)))
    }
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        match self {
            Self::Ok(output) => map.serialize_entry("ok", output)?,
            Self::Reject { reason, .. } => map.serialize_entry("reject", reason)?,
            Self::Crash(what) | Self::Died(what) => map.serialize_entry("crash", what)?,
            Self::Timeout(what) => map.serialize_entry("timeout", what)?,
            Self::Skip(why) => map.serialize_entry("skip", why)?,
        }
        if let Some(code) = self.code() {
            map.serialize_entry("code", code)?;
        }
        map.end()
    }
}

#[derive(Deserialize)]
pub(crate) struct Wire {
    #[cfg(feature = "cli")]
    pub id: Option<u64>,
    ok: Option<Output>,
    reject: Option<String>,
    code: Option<String>,
    crash: Option<String>,
    timeout: Option<String>,
    skip: Option<String>,
}

impl TryFrom<Wire> for Answer {
    type Error = &'static str;

    fn try_from(wire: Wire) -> Result<Self, Self::Error> {
        let lowercase_hex = |output: Output| Output {
            hex: output.hex.map(|hex| hex.to_ascii_lowercase()),
            ..output
        };
        let given = [
            wire.ok.map(lowercase_hex).map(Self::Ok),
            wire.reject.map(|reason| Self::Reject { reason, code: wire.code }),
            wire.crash.map(Self::Crash),
            wire.timeout.map(Self::Timeout),
            wire.skip.map(Self::Skip),
        ];
        let mut given = given.into_iter().flatten();
        match (given.next(), given.next()) {
            (Some(answer), None) => Ok(answer),
            _ => Err("an answer has exactly one of `ok`, `reject`, `crash` and `skip`"),
        }
    }
}
