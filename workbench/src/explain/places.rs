//! A result cut into the smallest texts that are compared by themselves, so that one known
//! difference hides nothing beside it.

use std::sync::LazyLock;

use regex::Regex;

use crate::case::Output;
use crate::case::base::BaseLine;
use crate::case::sketch::Part;
use crate::readings::View;
use crate::readings::learned::{FIELD, WHOLE_BASE};

const TARGET_URI: &str = "\"@target-uri\"";
const AUTHORITY: &str = "\"@authority\"";
const TOKEN: &str = "token";
const STRUCTURED_FIELD: &str = "structured field";

/// One part of a value that shows the URL, another value, or the layout of a base.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place<'a> {
    /// Of its line. Empty for the layout.
    pub identifier: &'a str,
    part: Option<Part>,
    pub text: String,
}

impl<'a> Place<'a> {
    pub fn all(output: &'a Output) -> Vec<Self> {
        let layout = output.base.as_deref().map(|base| {
            let less_value = |text| match line_of(text) {
                BaseLine { identifier: "", .. } => text,
                line => &text[..text.len() - line.value.len()],
            };
            let text = Vec::from_iter(base.split('\n').map(less_value)).join("\n");
            Self { identifier: "", part: None, text }
        });
        let valued = lines(output).into_iter().filter(|line| !line.identifier.is_empty());
        let mut places = Vec::from_iter(layout);
        places.extend(valued.flat_map(Self::of_line));
        places
    }

    fn of_line(line: BaseLine<'a>) -> Vec<Self> {
        let BaseLine { identifier, value } = line;
        let Some(view) = View::named(name_in(identifier)).filter(|&view| view != View::QueryParam)
        else {
            return vec![Self { identifier, part: None, text: value.into() }];
        };
        let url = view.split(value);
        let place = |&part| Self { identifier, part: Some(part), text: url[part].clone() };
        let mut places: Vec<_> = view.parts().iter().map(place).collect();
        let length: usize = places.iter().map(|place| place.text.len()).sum();
        // An authority with a slash in it has more than its parts.
        if let Some((last, rest)) = places.last_mut().zip(value.get(length..)) {
            last.text += rest;
        }
        places
    }

    /// The same place in another result.
    pub fn within<'b>(&self, places: &'b [Place<'b>]) -> Option<&'b Place<'b>> {
        places.iter().find(|other| (other.identifier, other.part) == (self.identifier, self.part))
    }

    pub fn name(&self) -> &'a str {
        name_in(self.identifier)
    }

    pub fn view(&self) -> Option<View> {
        View::named(self.name())
    }

    /// What a maintainer would call it. A part of the URL has one name in every component.
    pub fn site(&self) -> &'a str {
        let is_structured = [";sf", ";key", ";bs"].iter().any(|key| self.identifier.contains(key));
        match (self.part, self.identifier) {
            (Some(part), _) => part.name(),
            (_, "") => WHOLE_BASE,
            (_, TOKEN) => TOKEN,
            _ if self.name().starts_with('@') => self.name(),
            _ if is_structured => STRUCTURED_FIELD,
            _ => FIELD,
        }
    }
}

/// The values of any result, as if it were a base.
pub(super) fn lines(output: &Output) -> Vec<BaseLine<'_>> {
    let keyed =
        [(TARGET_URI, &output.target_uri), (AUTHORITY, &output.authority), (TOKEN, &output.hex)];
    let values = keyed
        .into_iter()
        .filter_map(|(identifier, value)| Some(BaseLine { identifier, value: value.as_deref()? }));
    values.chain(output.base.iter().flat_map(|base| base.split('\n').map(line_of))).collect()
}

/// A line that lacks its quotes or its space still has a value, which may have faults of its own.
fn line_of(text: &str) -> BaseLine<'_> {
    static LOOSE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^("?@?[a-z][a-z0-9-]*"?(?:;[a-z]+(?:="[^"]*")?)*): ?"#)
            .expect("a valid pattern")
    });
    let line = BaseLine::of(text);
    let is_sound = !line.identifier.is_empty() && !line.identifier.contains(':');
    match (!is_sound).then(|| LOOSE.captures(text)).flatten() {
        Some(found) => {
            BaseLine { identifier: &text[..found[1].len()], value: &text[found[0].len()..] }
        }
        None => line,
    }
}

fn name_in(identifier: &str) -> &str {
    identifier.trim_start_matches('"').split(['"', ';']).next().unwrap_or_default()
}

/// `ours`, with the texts that `theirs` has at one site.
pub(super) fn with_site(ours: &Output, theirs: &Output, site: &str) -> Output {
    if site == WHOLE_BASE || site == TOKEN {
        return theirs.clone();
    }
    let others = Place::all(theirs);
    let value = |line: BaseLine<'_>| -> String {
        let text = |place: Place<'_>| match place.within(&others) {
            Some(other) if place.site() == site => other.text.clone(),
            _ => place.text,
        };
        Place::of_line(line).into_iter().map(text).collect()
    };
    let keyed = |identifier, text: &Option<String>| {
        text.as_deref().map(|text| value(BaseLine { identifier, value: text }))
    };
    let line = |line: BaseLine<'_>| format!("{}: {}", line.identifier, value(line));
    Output {
        target_uri: keyed(TARGET_URI, &ours.target_uri),
        authority: keyed(AUTHORITY, &ours.authority),
        base: ours
            .base
            .as_deref()
            .map(|base| Vec::from_iter(BaseLine::all(base).map(line)).join("\n")),
        ..Output::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_of_the_url_has_one_site_in_every_component() {
        let base = Output::base("\"@request-target\": /a?b\n\"x\";sf: 1\n\"y\": 2".into());
        let sites: Vec<_> = Place::all(&base).iter().map(Place::site).collect();
        assert_eq!(sites, [WHOLE_BASE, "path", "query", STRUCTURED_FIELD, FIELD]);
    }

    #[test]
    fn wrong_punctuation_belongs_to_the_layout() {
        for (base, layout) in [("\"@path\":/a: b", "\"@path\":"), ("@path: /a: b", "@path: ")] {
            let output = Output::base(base.into());
            let places = Place::all(&output);
            let texts = Vec::from_iter(places.iter().map(|place| (place.site(), &*place.text)));
            assert_eq!(texts, [(WHOLE_BASE, layout), ("path", "/a: b")]);
        }
    }

    #[test]
    fn no_text_is_lost() {
        let output = Output::url("x".into(), "a.example:1/b?c".into());
        let texts: String = Place::all(&output).into_iter().map(|place| place.text).collect();
        assert_eq!(texts, "xa.example:1/b?c");
    }

    #[test]
    fn one_site_is_taken_over() {
        let ours = Output::base("\"@target-uri\": https://a/b?c\n\"x\": 1".into());
        let theirs = Output::base("\"@target-uri\": https://A/B?C\n\"x\": 2".into());
        let mixed = with_site(&ours, &theirs, "path").base.unwrap();
        assert_eq!(mixed, "\"@target-uri\": https://a/B?c\n\"x\": 1");
    }
}
