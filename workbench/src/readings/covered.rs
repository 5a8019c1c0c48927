//! One line of a base, as a reading sees it.

use crate::case::base::PARAMS;
use crate::case::escapes::reencode;
use crate::case::sketch::{Component, Draft, Part, Sketch};
use crate::case::value_text;

pub(super) struct Covered<'a> {
    pub sketch: &'a Sketch,
    pub draft: &'a Draft,
    /// None for the last line.
    pub component: Option<&'a Component>,
    /// None if it is refused so far.
    pub value: Option<&'a str>,
}

impl<'a> Covered<'a> {
    pub fn name(&self) -> &'a str {
        self.component.map_or(PARAMS, Component::name)
    }

    /// The value so far, if the line has this name.
    pub fn value_of(&self, name: &str) -> Option<&'a str> {
        self.value.filter(|_| self.name() == name)
    }

    pub fn has(&self, parameter: &str) -> bool {
        self.component.is_some_and(|component| component.has(parameter))
    }

    /// The values of the field's lines as they were sent.
    pub fn field_lines(&self) -> Vec<String> {
        let Some(component) = self.component.filter(|component| component.is_field()) else {
            return Vec::new();
        };
        let authority = || self.sketch.url.as_ref().map(|url| url.host_and_port());
        let lines = self.draft.lines.iter().filter(|line| line.is_read_by(component));
        lines
            .map(|line| match line.mirrors_url() {
                true => value_text(authority().unwrap_or_default().as_bytes()),
                false => line.value.clone(),
            })
            .collect()
    }

    pub fn trimmed_lines(&self) -> Vec<String> {
        self.field_lines().iter().map(|line| line.trim_matches([' ', '\t']).into()).collect()
    }

    /// The values, as they are written, of the parameter that `@query-param` names.
    pub fn query_values(&self) -> Vec<&'a str> {
        self.query_values_by(str::to_owned)
    }

    /// The same, with the name as `respell` writes it.
    pub fn query_values_by(&self, respell: fn(&str) -> String) -> Vec<&'a str> {
        match (self.component, &self.sketch.url) {
            (Some(component), Some(url)) if self.name() == "@query-param" => {
                query_values(&url[Part::Query], component.value("name").map(respell).as_deref())
            }
            _ => Vec::new(),
        }
    }
}

pub(super) fn query_values<'a>(query: &'a str, wanted: Option<&str>) -> Vec<&'a str> {
    let pairs = query.get(1..).unwrap_or_default().split('&').filter(|pair| !pair.is_empty());
    pairs
        .map(|pair| pair.split_once('=').unwrap_or((pair, "")))
        .filter(|(name, _)| Some(&*reencode(name)) == wanted)
        .map(|(_, value)| value)
        .collect()
}
