//! The rows that make one constant edit, which is their value.

use serde::{Deserialize, Serialize};

use crate::case::sketch::{Part, UrlParts};
use crate::readings::covered::Covered;
use crate::readings::reading::{Effect, Reading, reading};

pub(in crate::readings) const IN_URL: &str = "url-edited";
pub(in crate::readings) const IN_LINE: &str = "line-edited";
pub(in crate::readings) const IN_BASE: &str = "base-edited";
/// The site of a change to any field's value.
pub(crate) const FIELD: &str = "field";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Anchor {
    Whole,
    Start,
    End,
    Everywhere,
}

/// The value of a learned reading: site, anchor, what is removed and what is inserted.
#[derive(Serialize, Deserialize)]
pub(crate) struct Edit(pub String, pub Anchor, pub String, pub String);

impl Edit {
    pub(in crate::readings) fn parse(value: &str) -> Option<Self> {
        serde_json::from_str(value).ok()
    }

    fn apply(&self, text: &str) -> Option<String> {
        let Self(_, anchor, removed, inserted) = self;
        match anchor {
            Anchor::Whole => (text == removed).then(|| inserted.clone()),
            Anchor::Start => Some([inserted, text.strip_prefix(removed)?].concat()),
            Anchor::End => Some([text.strip_suffix(removed)?, inserted].concat()),
            Anchor::Everywhere => Some(text.replace(removed, inserted)),
        }
    }
}

pub(super) fn readings() -> Vec<Reading> {
    let learned =
        |name, effect| reading(name, None, effect).says("Makes one fixed change", "").unsuspected();
    vec![
        learned(IN_URL, Effect::Url(|url, _, value| _ = edit_url(url, value))),
        learned(IN_LINE, Effect::Line(edit_line)),
        learned(
            IN_BASE,
            Effect::Text(|base, value| {
                Edit::parse(value).and_then(|edit| edit.apply(base)).unwrap_or(base.into())
            }),
        ),
    ]
}

fn edit_url(url: &mut UrlParts, value: &str) -> Option<()> {
    let edit = Edit::parse(value)?;
    let part = url_part(&edit.0)?;
    url[part] = edit.apply(&url[part])?;
    Some(())
}

fn edit_line(line: &Covered<'_>, value: &str) -> Option<String> {
    let edit = Edit::parse(value)?;
    let site = if line.name().starts_with('@') { line.name() } else { FIELD };
    edit.apply(line.value.filter(|_| site == edit.0)?)
}

pub(in crate::readings) fn url_part(site: &str) -> Option<Part> {
    Part::URL.into_iter().find(|part| part.name() == site)
}
