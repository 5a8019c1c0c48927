//! Whether a signature protects the body: which digests it signs, and whether they are the body's.

use sigdiff_core::Profile;

use super::digest::{Digest, DigestCheck, DigestField, Shown};
use super::problem::{Notes, quoted};
use crate::case::Message;
use crate::case::sketch::Component;
use crate::http::{Body, field};

/// What a signature says of the body.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum BodyCover {
    None,
    /// A signed digest was held against the body. If they differ, that is a problem.
    Checked,
    /// A digest is signed, but cannot be held against the body, for this reason.
    Unchecked(String),
}

impl BodyCover {
    /// Checks `Content-Digest`, and each other digest field that one of `components` covers.
    pub fn of(
        message: &Message,
        body: &Body,
        profile: Profile,
        components: &[Component],
        notes: &mut Notes,
    ) -> Self {
        let mut cover = Self::None;
        for field in DigestField::ALL {
            let names_it = |one: &&Component| one.name().eq_ignore_ascii_case(field.name());
            let (of_request, own): (Vec<_>, Vec<_>) =
                components.iter().filter(names_it).partition(|one| one.has("req"));
            if !of_request.is_empty() {
                notes.remark(format!("The request's {field} is signed, but was not held against the request's body. Verify the request for that."));
            }
            let is_covered = !own.is_empty();
            if !is_covered && field != DigestField::Content {
                continue;
            }
            let found = if field.is_of_representation() && is_part_of_one(message) {
                Self::Unchecked(format!(
                    "{field} is of the whole resource, which this message does not carry"
                ))
            } else {
                let check = DigestCheck { message, body, profile, is_covered };
                let mut digests = check.of_field(field, notes);
                digests.retain(|(digest, _)| own.iter().any(|one| signs(one, digest)));
                Self::by(&digests)
            };
            if cover != Self::Checked && found != Self::None {
                cover = found;
            }
        }
        cover
    }

    /// One signed digest that was compared is enough.
    fn by(signed: &[(Digest<'_>, Shown)]) -> Self {
        let Some((digest, shown)) = signed.iter().min_by_key(|(_, shown)| *shown) else {
            return Self::None;
        };
        Self::Unchecked(match shown {
            Shown::Compared => return Self::Checked,
            Shown::BodyMissing => "the body is missing".into(),
            Shown::BodyCutShort => "the body is cut short".into(),
            Shown::TextFollows => "the body is followed by text that is no further message".into(),
            Shown::WeakAlgorithm => {
                format!("only {} is signed, and not `sha-256` or `sha-512`", quoted(digest.name))
            }
        })
    }
}

/// `key` and `tr` narrow a component to one member, or to the trailers.
fn signs(component: &Component, digest: &Digest<'_>) -> bool {
    component.has("tr") == digest.is_trailer
        && component.value("key").is_none_or(|key| key == digest.name)
}

/// RFC 9530 3: the content of such a message is not the whole representation.
fn is_part_of_one(message: &Message) -> bool {
    matches!(message.status, Some(204 | 206 | 304)) || field(message, "content-range").is_some()
}
