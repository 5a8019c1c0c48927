//! Constant edits, such as a prefix or another separator. No catalogue can list them, so they are
//! learned from an answer, and then predict like any reading.

use super::applied::Applied;
pub(crate) use super::catalogue::edits::{Anchor, Edit, FIELD};
use super::catalogue::edits::{IN_BASE, IN_LINE, IN_URL, url_part};

/// A longer edit is a piece of the input, and no constant.
const LONGEST: usize = 40;

/// The site of a change to a base that belongs to no one line's value.
pub(crate) const WHOLE_BASE: &str = "base";

/// One text, and what stands in its place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Change {
    /// A part of the URL, a derived component, [`FIELD`] or [`WHOLE_BASE`].
    pub site: String,
    pub ours: String,
    pub theirs: String,
}

impl Change {
    /// What is removed and what is inserted, between a common start and end.
    pub fn middle(&self) -> (&str, &str) {
        let start = common(self.ours.chars(), self.theirs.chars());
        let (ours, theirs) = (&self.ours[start..], &self.theirs[start..]);
        let end = common(ours.chars().rev(), theirs.chars().rev());
        (&ours[..ours.len() - end], &theirs[..theirs.len() - end])
    }

    /// The constant edits that would make this change.
    pub fn edits(&self) -> Vec<Applied> {
        let Self { site, ours, theirs } = self;
        let start = common(ours.chars(), theirs.chars());
        let end = common(ours.chars().rev(), theirs.chars().rev());
        let (removed, inserted) = self.middle();
        let mut edits = vec![
            (Anchor::End, &ours[start..], &theirs[start..]),
            (Anchor::Start, &ours[..ours.len() - end], &theirs[..theirs.len() - end]),
            (Anchor::Whole, ours, theirs),
        ];
        // A separator may stand several times, and so be more than the middle shows.
        for separator in [removed, "\n", ": ", ", ", "; ", ";", " ", "&"] {
            let Some((before, after)) = ours.split_once(separator) else { continue };
            let rest = theirs.strip_prefix(before).unwrap_or_default();
            let replacements = (0..=rest.len().min(8)).filter_map(|length| rest.get(..length));
            let fits = |other: &&str| ours.replace(separator, other) == *theirs;
            let other = replacements.chain([inserted]).find(fits);
            let is_separator = !separator.chars().all(char::is_alphanumeric) && !after.is_empty();
            if is_separator || separator.starts_with('%') {
                edits.extend(other.map(|other| (Anchor::Everywhere, separator, other)));
            }
        }
        let name = match &**site {
            WHOLE_BASE => IN_BASE,
            _ if url_part(site).is_some() => IN_URL,
            _ => IN_LINE,
        };
        edits.retain(|(_, removed, inserted)| removed.len().max(inserted.len()) <= LONGEST);
        let applied = edits.into_iter().filter_map(|(anchor, removed, inserted)| {
            let edit = Edit(site.clone(), anchor, removed.into(), inserted.into());
            Some(Applied::of(name, &serde_json::to_string(&edit).ok()?))
        });
        applied.collect()
    }
}

impl Edit {
    /// None for a reading of the catalogue proper.
    pub fn of(applied: &Applied) -> Option<Self> {
        let is_learned = [IN_URL, IN_LINE, IN_BASE].contains(&applied.name());
        is_learned.then(|| Self::parse(&applied.value))?
    }
}

/// The length in bytes of the start that two texts share.
fn common(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
}
