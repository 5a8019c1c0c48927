//! A base case's message and parameters, taken apart.

use std::collections::{BTreeMap, HashMap};

use sigdiff_core::Role;

use super::{Component, List, Part, UrlParts, key_of, split_unquoted};
use crate::case::{BaseInput, FieldType, Message, value_bytes, value_text};

// Field values hold only code points up to U+00FF, which leaves these free to mark where text
// that is kept elsewhere in the sketch goes back in.
pub(super) const LIST: &str = "\u{fdd0}";
pub(super) const TOKEN: &str = "\u{fdd1}";
/// The URL's host and port: a `Host` line that matches the URL goes on matching as that changes.
pub(super) const AUTHORITY: &str = "\u{fdd2}";
pub(super) const MARKS: [(&str, &str); 3] =
    [(LIST, "LIST"), (TOKEN, "TOKEN"), (AUTHORITY, "AUTHORITY")];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Draft {
    /// Of the request, whether that is the message or what it answers.
    pub method: Option<String>,
    pub target: Option<String>,
    pub status: Option<u16>,
    pub lines: Vec<Line>,
    pub field_types: BTreeMap<String, FieldType>,
    pub list: List,
    pub label: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Line {
    pub place: Place,
    pub name: String,
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub of_request: bool,
    pub is_trailer: bool,
}

impl Place {
    pub const HEADER: Self = Self { of_request: false, is_trailer: false };
    pub const TRAILER: Self = Self { of_request: false, is_trailer: true };
    pub const REQUEST: Self = Self { of_request: true, is_trailer: false };

    pub fn read_by(component: &Component) -> Self {
        Self { of_request: component.has("req"), is_trailer: component.has("tr") }
    }
}

impl Line {
    pub fn is_header(&self, name: &str) -> bool {
        self.place == Place::HEADER && self.name.eq_ignore_ascii_case(name)
    }

    pub fn is_envelope(&self) -> bool {
        self.is_header("signature-input") || self.is_header("signature")
    }

    pub fn names_authority(&self) -> bool {
        self.is_header("host") || self.is_header(":authority")
    }

    pub fn is_read_by(&self, component: &Component) -> bool {
        self.name.eq_ignore_ascii_case(component.name()) && self.place == Place::read_by(component)
    }

    /// The value with `LIST`, `TOKEN` and `AUTHORITY` for the text that is kept elsewhere.
    pub fn template(&self) -> String {
        MARKS.iter().fold(self.value.clone(), |value, (mark, word)| value.replace(mark, word))
    }

    /// What tells the line's field from others.
    pub fn field(&self) -> (Place, String) {
        (self.place, self.name.to_ascii_lowercase())
    }

    pub fn mirror_url(&mut self) {
        self.value = AUTHORITY.into();
    }

    pub fn mirrors_url(&self) -> bool {
        self.value == AUTHORITY
    }
}

impl Draft {
    pub fn plain() -> Self {
        Self { method: Some(Part::Method.plain().into()), list: List::plain(), ..Self::default() }
    }

    /// Also returns the request's URL, and the token that a verifier selects.
    pub fn of(input: &BaseInput, role: Role) -> (Self, Option<UrlParts>, Option<String>) {
        let message = &input.message;
        let related = input
            .request
            .as_ref()
            .filter(|request| message.status.is_some() && request.status.is_none());
        let request = if message.status.is_none() { Some(message) } else { related };
        let url =
            request.map(|request| UrlParts::split(request.url.as_deref().unwrap_or_default()));
        let mut draft = Self {
            method: request.map(|request| request.method.clone().unwrap_or_default()),
            target: request.and_then(|request| request.target.clone()),
            status: message.status,
            field_types: input.field_types.clone(),
            ..Self::default()
        };
        for (message, of_request) in [(Some(message), false), (related, true)] {
            let sections = message
                .into_iter()
                .flat_map(|message| [(&message.headers, false), (&message.trailers, true)]);
            for (section, is_trailer) in sections {
                let place = Place { of_request, is_trailer };
                draft.lines.extend(section.iter().cloned().map(|(name, value)| Line {
                    place,
                    name,
                    value,
                }));
            }
        }
        let authority = url.as_ref().map(|url| value_text(url.host_and_port().as_bytes()));
        for line in draft
            .lines
            .iter_mut()
            .filter(|line| line.names_authority() && Some(&line.value) == authority.as_ref())
        {
            line.mirror_url();
        }
        if role == Role::Signer {
            draft.list = List::of(input.signature_params.as_deref().unwrap_or_default());
            return (draft, url, None);
        }
        draft.label = input.label.clone();
        let label = draft.selected_label().to_owned();
        let list = draft.lift("signature-input", &label, LIST, |value| Some(value));
        draft.list = list.map_or_else(List::plain, |text| List::of(&text));
        let token = draft.lift("signature", &label, TOKEN, |value| {
            Some(value.strip_prefix(':')?.split_once(':')?.0)
        });
        (draft, url, token)
    }

    /// The label given, else `sig1` if `Signature-Input` has it, else its first.
    pub fn selected_label(&self) -> &str {
        let labels = self.labels("signature-input");
        let default = labels.iter().find(|label| **label == "sig1").or(labels.first());
        self.label.as_deref().or(default.copied()).unwrap_or_default()
    }

    /// The keys of a dictionary header, repeats included.
    pub fn labels(&self, name: &str) -> Vec<&str> {
        let lines = self.lines.iter().filter(|line| line.is_header(name));
        lines.flat_map(|line| split_unquoted(&line.value, ',')).map(key_of).collect()
    }

    /// Takes what `pick` selects out of the last member `label` of a header, and leaves `mark`.
    fn lift(
        &mut self,
        name: &str,
        label: &str,
        mark: &str,
        pick: fn(&str) -> Option<&str>,
    ) -> Option<String> {
        let mut lines = self.lines.iter_mut().rev().filter(|line| line.is_header(name));
        lines.find_map(|line| {
            let member = split_unquoted(&line.value, ',')
                .into_iter()
                .rfind(|member| key_of(member) == label)?;
            let picked =
                pick(member.trim_matches([' ', '\t']).strip_prefix(label)?.strip_prefix('=')?)?;
            let start = picked.as_ptr().addr() - line.value.as_ptr().addr();
            let picked = picked.to_owned();
            line.value.replace_range(start..start + picked.len(), mark);
            Some(picked)
        })
    }

    pub fn to_input(&self, role: Role, url: Option<&UrlParts>, token: Option<&str>) -> BaseInput {
        let list = self.list.join();
        let mut request = self.method.as_ref().map(|method| Message {
            method: Some(method.clone()),
            url: Some(url.map(UrlParts::join).unwrap_or_default()),
            target: self.target.clone(),
            ..Message::default()
        });
        let mut message = match self.status {
            Some(status) => Message { status: Some(status), ..Message::default() },
            None => request.take().unwrap_or_default(),
        };
        for line in &self.lines {
            let value = if line.value.is_ascii() {
                line.value.clone()
            } else {
                let authority = url.map(UrlParts::host_and_port).unwrap_or_default();
                let authority = value_text(authority.as_bytes());
                let texts =
                    [(LIST, &*list), (TOKEN, token.unwrap_or_default()), (AUTHORITY, &authority)];
                let value = texts.into_iter().fold(line.value.clone(), |value, (mark, text)| {
                    if value.is_ascii() { value } else { value.replace(mark, text) }
                });
                if value.is_ascii() { value } else { value_text(&value_bytes(&value)) }
            };
            if let Some(owner) =
                if line.place.of_request { request.as_mut() } else { Some(&mut message) }
            {
                let section =
                    if line.place.is_trailer { &mut owner.trailers } else { &mut owner.headers };
                section.push((line.name.clone(), value));
            }
        }
        let (signature_params, label) =
            if role == Role::Signer { (Some(list), None) } else { (None, self.label.clone()) };
        BaseInput {
            message,
            request,
            field_types: self.field_types.clone(),
            signature_params,
            label,
        }
    }

    pub fn add_line(&mut self, place: Place, name: &str, value: &str) {
        self.lines.push(Line { place, name: name.into(), value: value.into() });
    }

    /// Gives a verifier one plain `Signature-Input` and `Signature`, and a signer none.
    pub fn reset_envelope(&mut self, role: Role) {
        self.lines.retain(|line| !line.is_envelope());
        self.label = None;
        if role == Role::Verifier {
            self.add_line(Place::HEADER, "signature-input", &format!("sig1={LIST}"));
            self.add_line(Place::HEADER, "signature", &format!("sig1=:{TOKEN}:"));
            self.label = Some("sig1".into());
        }
    }

    /// The kind of each line's value, which depends on how it is covered.
    pub fn line_parts(&self, role: Role) -> Vec<Part> {
        let mut structured = HashMap::new();
        for component in self.list.components.iter().filter(|component| component.is_field()) {
            let field = (Place::read_by(component), component.name().to_ascii_lowercase());
            *structured.entry(field).or_default() |= component.has("sf") || component.has("key");
        }
        let part = |line: &Line| {
            let field = line.field();
            match (structured.get(&field), &*field.1) {
                _ if line.mirrors_url() || (role == Role::Verifier && line.is_envelope()) => {
                    Part::Envelope
                }
                (None, _) => Part::Uncovered,
                (Some(_), "content-digest") => Part::Digest,
                (Some(true), name)
                    if self.field_type(name).is_none_or(|found| found == FieldType::Dictionary) =>
                {
                    Part::Dictionary
                }
                (Some(true), _) => Part::Structured,
                (Some(false), "content-type") => Part::ContentType,
                (Some(false), _) => Part::Value,
            }
        };
        self.lines.iter().map(part).collect()
    }

    pub(super) fn add_slots<'a>(&'a mut self, role: Role, slots: &mut Vec<(Part, &'a mut String)>) {
        let parts = self.line_parts(role);
        slots.extend(self.method.iter_mut().map(|method| (Part::Method, method)));
        slots.extend(self.target.iter_mut().map(|target| (Part::Target, target)));
        slots.extend(parts.into_iter().zip(self.lines.iter_mut().map(|line| &mut line.value)));
        slots.extend(self.list.params.iter_mut().map(|param| (Part::Param, param)));
        slots.extend(self.list.broken.iter_mut().map(|text| (Part::BrokenList, text)));
    }

    /// Stops covering the components at some positions, and drops the lines that only they read.
    pub fn uncover(&mut self, role: Role, is_dropped: impl Fn(usize) -> bool) {
        let before = self.line_parts(role);
        let mut positions = 0..;
        self.list.components.retain(|_| !positions.next().is_some_and(&is_dropped));
        let mut orphaned = before
            .into_iter()
            .zip(self.line_parts(role))
            .map(|(was, is)| was != is && is == Part::Uncovered);
        self.lines.retain(|_| orphaned.next() != Some(true));
        self.field_types.retain(|name, _| {
            self.list.components.iter().any(|component| component.name().eq_ignore_ascii_case(name))
        });
    }

    /// Makes sure that the URL or the status is covered, so that an answer still says something.
    pub fn cover_something(&mut self) {
        let name = if self.status.is_some() { "@status" } else { "@target-uri" };
        if self.list.broken.is_none() {
            self.list.cover(&format!("\"{name}\""));
        }
    }

    pub fn field_type(&self, name: &str) -> Option<FieldType> {
        let is_known = ["signature", "signature-input", "accept-signature"].contains(&name)
            || name.ends_with("-digest");
        self.field_types.get(name).copied().or(is_known.then_some(FieldType::Dictionary))
    }
}
