//! A line of the core's signature base, and where its value came from.

use sigdiff::{BaseInput, Case, Input, Message, Output};

use super::split_unquoted;

pub(super) struct Line<'a> {
    pub input: &'a BaseInput,
    /// Without its quotes.
    pub name: &'a str,
    /// Each with its semicolon.
    pub params: &'a str,
    pub value: &'a str,
}

impl<'a> Line<'a> {
    pub fn all(case: &'a Case, output: &'a Output) -> Option<Vec<Self>> {
        let Input::Base(input) = &case.input else { return None };
        output.base.as_ref()?.split('\n').map(|text| Self::parse(input, text)).collect()
    }

    fn parse(input: &'a BaseInput, text: &'a str) -> Option<Self> {
        let head = split_unquoted(text, ' ').next()?;
        let (name, params) = head.strip_prefix('"')?.strip_suffix(':')?.split_once('"')?;
        Some(Self { input, name, params, value: text.get(head.len() + 1..)? })
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        split_unquoted(self.params, ';').any(|param| param == flag)
    }

    pub fn is_field(&self) -> bool {
        !self.name.starts_with('@')
    }

    pub fn is_structured(&self) -> bool {
        self.has_flag("sf") || self.params.contains(";key=")
    }

    /// Whether the value is just the field's lines, joined.
    pub fn is_plain_field(&self) -> bool {
        self.is_field() && !self.is_structured() && !self.has_flag("bs")
    }

    /// The value, if this is the `@signature-params` line.
    pub fn signature_params(&self) -> Option<&'a str> {
        (self.name == "@signature-params").then_some(self.value)
    }

    pub fn message(&self) -> &'a Message {
        self.input.request.as_ref().filter(|_| self.has_flag("req")).unwrap_or(&self.input.message)
    }

    /// The field lines that the value was made of.
    pub fn sources(&self) -> Vec<&'a (String, String)> {
        let message = self.message();
        let section = if self.has_flag("tr") { &message.trailers } else { &message.headers };
        named(section, self.name)
    }
}

pub(super) fn named<'a>(section: &'a [(String, String)], name: &str) -> Vec<&'a (String, String)> {
    section.iter().filter(|(spelling, _)| spelling.eq_ignore_ascii_case(name)).collect()
}

/// The values of field lines, each unfolded and trimmed.
pub(super) fn values(lines: &[&(String, String)]) -> Vec<String> {
    let unfolded =
        lines.iter().map(|(_, value)| regex!(r"[ \t]*\r?\n[ \t]+").replace_all(value, " "));
    unfolded.map(|value| value.trim_matches([' ', '\t']).into()).collect()
}
