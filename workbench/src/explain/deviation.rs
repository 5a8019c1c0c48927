//! The ways in which one answer can be unlike the core's. Each is followed up by itself.

use std::sync::LazyLock;

use regex::Regex;

use crate::case::Case;
use crate::case::escapes::decode_where;
use crate::case::sketch::Sketch;
use crate::readings::Applied;
use crate::readings::learned::{Change, Edit};

/// Of a message, once its quoted input is gone.
const MOST_CHARACTERS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Deviation {
    /// A reading predicts it.
    Predicted(Applied),
    /// Nothing predicts it.
    Unpredicted(Evidence),
}

/// The evidence by which unpredicted answers are told apart.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Evidence {
    Crash(String),
    Hang,
    Refusal(String),
    /// The right code, and the peer's.
    Code(String, String),
    /// The check that is left out. None where the peer is held against another.
    Acceptance(Option<Applied>),
    /// A site, and what happens to its text.
    Edit(String, EditEffect),
    /// It was found by a question that says what a wrong answer means, such as a forgery.
    Stated(Stated),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stated {
    pub id: String,
    pub title: String,
    pub mend: String,
    /// The names of those that account for it.
    pub readings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EditEffect {
    Respells,
    Shortens,
    Alters,
}

impl Deviation {
    /// What causes share that are likely one change to the peer's code.
    pub fn group(&self) -> String {
        match self {
            Self::Predicted(reading) if let Some(Edit(site, ..)) = Edit::of(reading) => {
                format!("edit {site}")
            }
            Self::Predicted(reading) | Self::Unpredicted(Evidence::Acceptance(Some(reading))) => {
                reading.name().into()
            }
            Self::Unpredicted(Evidence::Acceptance(None)) => "acceptance".into(),
            Self::Unpredicted(Evidence::Crash(message)) => format!("crash {message}"),
            Self::Unpredicted(Evidence::Stated(stated)) => stated.id.clone(),
            Self::Unpredicted(Evidence::Hang) => "hang".into(),
            Self::Unpredicted(Evidence::Refusal(message)) => format!("refusal {message}"),
            Self::Unpredicted(Evidence::Code(right, wrong)) => format!("code {wrong} for {right}"),
            Self::Unpredicted(Evidence::Edit(site, _)) => format!("edit {site}"),
        }
    }

    pub fn reading(&self) -> Option<&Applied> {
        match self {
            Self::Predicted(reading) => Some(reading),
            Self::Unpredicted(_) => None,
        }
    }

    /// As `==`, less wording: of several faults in one input, a message names only the first.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        use Evidence::{Crash, Refusal};
        match (self, other) {
            (Self::Unpredicted(Crash(_)), Self::Unpredicted(Crash(_)))
            | (Self::Unpredicted(Refusal(_)), Self::Unpredicted(Refusal(_))) => true,
            _ => self == other,
        }
    }

    pub(super) fn can_accept_more(&self) -> bool {
        match self {
            Self::Predicted(one) => one.reading().is_check_left_out() || one.reading().is_parser(),
            Self::Unpredicted(sign) => matches!(sign, Evidence::Acceptance(_)),
        }
    }
}

impl Evidence {
    pub(super) fn of(change: &Change) -> Self {
        let bare =
            |text: &str| decode_where(text, |_| true).to_lowercase().replace([' ', '\t', '+'], "");
        let (ours, theirs) = (bare(&change.ours), bare(&change.theirs));
        let harm = match theirs.len() < ours.len() {
            _ if ours == theirs => EditEffect::Respells,
            true => EditEffect::Shortens,
            false => EditEffect::Alters,
        };
        Self::Edit(change.site.clone(), harm)
    }
}

/// The first line of a peer's message, less what it quotes of the input.
pub(crate) fn template(message: &str, case: &Case) -> String {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(^|[\s:=(\[])b?['"`‘“](.*['"`’”]|.*$)"#).expect("a valid pattern")
    });
    let line: String = message.lines().next().unwrap_or_default().chars().take(400).collect();
    let draft = Sketch::of(case).draft.unwrap_or_default();
    let covered = draft.list.components.iter().map(|component| component.name());
    let names: Vec<_> = covered.chain(draft.lines.iter().map(|line| &*line.name)).collect();
    let is_prose = |word: &str| {
        let word = word.trim_matches(['(', ')', ':', ',', '.', ';']);
        let is_term = word.starts_with(char::is_alphabetic)
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_'".contains(c));
        is_term
            && !word.contains("xn--")
            && !names.iter().any(|name| name.eq_ignore_ascii_case(word))
    };
    let unquoted = QUOTED.replace(&line, "$1 …");
    let mut words: Vec<_> =
        unquoted.split_whitespace().map(|word| if is_prose(word) { word } else { "…" }).collect();
    // After `label: input`, the input may look like prose.
    if let Some(at) = words.windows(2).position(|pair| pair[0].ends_with(':') && pair[1] == "…") {
        words.truncate(at + 2);
    }
    words.dedup();
    words.join(" ").chars().take(MOST_CHARACTERS).collect()
}

#[cfg(test)]
mod tests {
    use sigdiff_core::{Profile, Role};

    use super::*;
    use crate::case::Op;

    #[test]
    fn a_message_loses_its_input() {
        let case = Sketch::plain(Op::Base, Profile::Rfc9421, Role::Signer).to_case();
        for (message, expected) in [
            ("TypeError: Invalid URL\n  at x.js:3", "TypeError: Invalid URL"),
            ("can't parse 'a \"b\" c' as a port", "can't parse … as a port"),
            ("can't parse 'a b c", "can't parse …"),
            ("bad host: https://a.example/b c", "bad host: …"),
            ("byte 0x80 at position 12", "byte … at position …"),
            ("cannot derive @method", "cannot derive …"),
        ] {
            assert_eq!(template(message, &case), expected);
        }
    }

    #[test]
    fn an_edit_is_told_by_what_it_does_to_the_meaning() {
        for (ours, theirs, harm) in [
            ("/a%2fb", "/A/b", EditEffect::Respells),
            ("/a/", "/a", EditEffect::Shortens),
            ("/a", "/b", EditEffect::Alters),
        ] {
            let change = Change { site: "path".into(), ours: ours.into(), theirs: theirs.into() };
            assert_eq!(Evidence::of(&change), Evidence::Edit("path".into(), harm));
        }
    }
}
