//! An answer as the record holds it: without its wording, and with a short hash for its bytes.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::case::{Answer, Op};
use crate::judge::{Asked, Reply};
use crate::readings::Applied;
use crate::support::text::clipped;

/// Of a peer's own text, which may be of any length.
const LONGEST_TEXT: usize = 300;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mark {
    #[serde(rename = "is")]
    pub kind: MarkKind,
    /// As the core of that day had it.
    #[serde(default, rename = "right", skip_serializing_if = "std::ops::Not::not")]
    pub is_right: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// The readings under which the signature was accepted, or verifies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub under: Vec<Applied>,
    /// The keys that a result lacks, or what a signer chose itself.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// Of a result's bytes. The record keeps it only where nothing else tells them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<Hash>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum MarkKind {
    /// Bytes, a signature, or a verifier's acceptance.
    #[default]
    Result,
    Refusal,
    Crash,
    Hang,
    Skip,
}

/// 18 bits, written as three base64 digits. A changed result keeps its hash once in 262,144 times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Hash(pub(super) u32);

impl Mark {
    pub fn of(asked: &Asked, reply: &Reply) -> Self {
        let kind = MarkKind::of(&reply.actual);
        let outputs =
            || std::iter::once(&reply.actual).chain(&reply.rival).flat_map(Answer::output);
        let bytes = outputs().flat_map(|output| output.values()).map(|(_, value)| value);
        Self {
            kind,
            is_right: kind != MarkKind::Skip && reply.symptom(asked).is_none(),
            code: reply.actual.code().map(|code| clipped(code, LONGEST_TEXT)),
            under: Vec::new(),
            detail: detail_of(asked.case.op(), reply),
            hash: outputs().next().map(|_| Hash::of(bytes.map(Option::unwrap_or_default))),
        }
    }

    /// Adds what only a signer or verifier shows.
    pub fn signed(mut self, under: &[Applied], detail: &str, is_faulty: bool) -> Self {
        self.under = under.into();
        self.under.sort();
        self.detail += &clipped(detail, LONGEST_TEXT);
        self.is_right &= !is_faulty;
        self
    }

    /// As the record keeps it. The bytes of a right result are the core's, and those of a signature
    /// follow from its readings.
    pub fn stored(&self) -> Self {
        let hash = self.hash.filter(|_| !self.is_right && self.under.is_empty());
        Self { hash, ..self.clone() }
    }

    /// Whether it stands for the core's own bytes.
    pub(super) fn is_cores_result(&self) -> bool {
        self.kind == MarkKind::Result && self.is_right && self.under.is_empty()
    }

    /// To follow "from" and "to".
    pub fn in_words(&self, op: Op) -> String {
        let mut words = match (self.kind, op) {
            (MarkKind::Result, Op::Verify) => "an acceptance",
            (MarkKind::Result, Op::Sign) if self.is_right => "a right signature",
            (MarkKind::Result, Op::Sign) => "a wrong signature",
            (MarkKind::Result, _) if self.is_right => "the right bytes",
            (MarkKind::Result, _) => "other bytes",
            (MarkKind::Refusal, _) => "a refusal",
            (MarkKind::Crash, _) => "a crash",
            (MarkKind::Hang, _) => "a hang",
            (MarkKind::Skip, _) => "a skip",
        }
        .to_owned();
        words.extend(self.code.iter().map(|code| format!(" with {code}")));
        if !self.under.is_empty() && self.kind == MarkKind::Result {
            let names = Vec::from_iter(self.under.iter().map(Applied::name));
            words += &format!(" under {}", names.join(" and "));
        }
        if !self.detail.is_empty() {
            words += &format!(" ({})", self.detail);
        }
        words
    }
}

fn detail_of(op: Op, reply: &Reply) -> String {
    if let Some(rival) = &reply.rival {
        return format!("the second: {}", MarkKind::of(rival));
    }
    let values = reply.actual.output().into_iter().flat_map(|output| output.values());
    let lacking =
        values.filter(|(key, value)| value.is_none() && op.unsigned().keys().contains(key));
    lacking.map(|(key, _)| format!("without {key}")).collect()
}

impl MarkKind {
    fn of(answer: &Answer) -> Self {
        match answer {
            Answer::Ok(_) => Self::Result,
            Answer::Reject { .. } => Self::Refusal,
            Answer::Crash(_) | Answer::Died(_) => Self::Crash,
            Answer::Timeout(_) => Self::Hang,
            Answer::Skip(_) => Self::Skip,
        }
    }
}

impl fmt::Display for MarkKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Hash {
    /// Baselines hold these, so the function never changes.
    pub(super) fn of(pieces: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let hash = |seed, piece: &[u8]| xxhash_rust::xxh32::xxh32(piece, seed);
        Self(pieces.into_iter().fold(0, |seed, piece| hash(seed, piece.as_ref())) >> 14)
    }
}
