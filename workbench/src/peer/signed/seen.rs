//! What one case showed.

use sigdiff_core::{Rule, Standing};

use crate::case::Answer;
use crate::readings::Applied;

pub(super) struct Seen {
    pub answer: Answer,
    /// Those under which the signature held.
    pub readings: Vec<Applied>,
    pub faults: Vec<Fault>,
    /// How a signer's fields depart from what it was asked for, in words that hold no time or nonce.
    pub departures: Vec<String>,
}

/// Something that is wrong, though the signature may verify.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    /// Stored, after `signer:`.
    pub name: String,
    pub title: String,
    pub mend: String,
    pub rule: Option<Rule>,
    pub standing: Standing,
    /// Whether a signature may escape it by luck, such as one with no `+` or `/` in it.
    pub is_by_chance: bool,
}

impl Seen {
    pub fn skip(why: impl Into<String>) -> Self {
        Answer::Skip(why.into()).into()
    }

    pub fn holds(&self) -> bool {
        holds(&self.answer)
    }
}

impl From<Answer> for Seen {
    fn from(answer: Answer) -> Self {
        Self { answer, readings: Vec::new(), faults: Vec::new(), departures: Vec::new() }
    }
}

/// Whether a signature was made or accepted, over bytes that are known.
pub(super) fn holds(answer: &Answer) -> bool {
    answer.output().is_some_and(|output| !output.is_described())
}
