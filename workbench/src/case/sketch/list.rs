//! The signature parameters as they are spelled.

use sfv::visitor::Ignored;
use sfv::{FieldType as _, Parser, Version};

/// All that RFC 9421 defines, in the order of its section 2.3. AdCP libraries need all six.
pub(crate) const PLAIN_PARAMS: [&str; 6] =
    ["created=1", "expires=2", "nonce=\"n\"", "alg=\"ed25519\"", "keyid=\"k\"", "tag=\"t\""];

/// Of a list's text, in bytes.
const USUAL_LENGTH: usize = 256;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct List {
    /// The whole text, if it is not one well-formed inner list. The rest is then empty.
    pub broken: Option<String>,
    pub components: Vec<Component>,
    pub params: Vec<String>,
    /// Whitespace before `(`, before `)` and at the end.
    pub margins: [String; 3],
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Component {
    /// Spaces before it, beyond the one that separates.
    pub indent: usize,
    /// With its quotes.
    pub item: String,
    pub params: Vec<String>,
}

impl List {
    pub fn plain() -> Self {
        let components =
            ["\"@method\"", "\"@target-uri\"", "\"@authority\""].map(Component::of).into();
        Self { components, params: PLAIN_PARAMS.map(String::from).into(), ..Self::default() }
    }

    pub fn of(text: &str) -> Self {
        let (parser, trimmed) = (Parser::new(text).with_version(Version::Rfc8941), text.trim());
        let is_one_list = trimmed.starts_with('(')
            && parser.parse_list_with_visitor(Ignored).is_ok()
            && (!trimmed.contains(',') || split_unquoted(trimmed, ',').len() == 1);
        if !is_one_list {
            return Self { broken: Some(text.into()), ..Self::default() };
        }
        let (before, after) =
            (&text[..text.len() - text.trim_start().len()], &text[text.trim_end().len()..]);
        let inside = unquoted_pieces(&trimmed[1..], b')').next().unwrap_or_default();
        let params = unquoted_pieces(&trimmed[inside.len() + 2..], b';').skip(1).map(String::from);

        let (mut components, mut spaces) = (Vec::<Component>::with_capacity(8), 0);
        for word in unquoted_pieces(inside.trim_end(), b' ') {
            if word.is_empty() {
                spaces += 1;
                continue;
            }
            let (indent, next) = (std::mem::take(&mut spaces), Component::of(word));
            match components.last_mut().map(|last| &mut last.params) {
                // A space after a semicolon belongs to the parameter that follows.
                Some(params) if params.last().is_some_and(String::is_empty) => {
                    params.pop();
                    params.push(" ".repeat(1 + indent) + &next.item);
                    params.extend(next.params);
                }
                _ => components.push(Component { indent, ..next }),
            }
        }
        let margins = [before, &inside[inside.trim_end().len()..], after].map(String::from);
        Self { broken: None, components, params: params.collect(), margins }
    }

    pub fn join(&self) -> String {
        if let Some(text) = &self.broken {
            return text.clone();
        }
        let push_params = |text: &mut String, params: &[String]| {
            params
                .iter()
                .filter(|param| !param.is_empty())
                .for_each(|param| text.extend([";", param]));
        };
        let mut text = String::with_capacity(USUAL_LENGTH);
        let margin = |position: usize| self.margins[position].chars();
        text.extend(margin(0).chain(['(']));
        for (position, component) in self.components.iter().enumerate() {
            text.extend(std::iter::repeat_n(' ', component.indent + usize::from(position > 0)));
            text += &component.item;
            push_params(&mut text, &component.params);
        }
        text.extend(margin(1).chain([')']));
        push_params(&mut text, &self.params);
        text.extend(margin(2));
        text
    }

    /// Adds a component, unless the list has it.
    pub fn cover(&mut self, identifier: &str) {
        let component = Component::of(identifier);
        if !self.components.contains(&component) {
            self.components.push(component);
        }
    }
}

impl Component {
    pub fn of(identifier: &str) -> Self {
        let mut pieces = unquoted_pieces(identifier, b';').map(String::from);
        Self { indent: 0, item: pieces.next().unwrap_or_default(), params: pieces.collect() }
    }

    pub fn name(&self) -> &str {
        self.item.trim_matches(['"'])
    }

    /// The identifier as it is written.
    pub fn spelled(&self) -> String {
        let params = self.params.iter().filter(|param| !param.is_empty());
        params.fold(self.item.clone(), |text, param| text + ";" + param)
    }

    /// The identifier as a signature base spells it.
    pub fn strict(&self) -> String {
        Parser::new(&self.spelled())
            .parse::<sfv::Item>()
            .map(|item| item.serialize())
            .unwrap_or_default()
    }

    pub fn remove(&mut self, key: &str) {
        self.params.retain(|param| key_of(param) != key);
    }

    pub fn is_field(&self) -> bool {
        !self.name().starts_with('@')
    }

    pub fn has(&self, key: &str) -> bool {
        self.value(key).is_some()
    }

    /// The last value of a parameter, without quotes. A bare key has an empty one.
    pub fn value(&self, key: &str) -> Option<&str> {
        let param = self.params.iter().rfind(|param| key_of(param) == key)?;
        Some(param.split_once('=').map_or("", |(_, value)| value.trim_matches('"')))
    }
}

/// The key of `key=value` or `key;param`.
pub(crate) fn key_of(member: &str) -> &str {
    member[..member.bytes().take_while(|byte| !b"=;".contains(byte)).count()].trim()
}

/// Splits at each `delimiter`, an ASCII character, that is outside quoted strings.
pub(crate) fn split_unquoted(text: &str, delimiter: char) -> Vec<&str> {
    unquoted_pieces(text, delimiter as u8).collect()
}

fn unquoted_pieces(text: &str, delimiter: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let (text, mut quoted, mut escaped) = (rest?, false, false);
        let end = text.bytes().position(|byte| {
            let was_escaped = std::mem::replace(&mut escaped, false);
            escaped = quoted && !was_escaped && byte == b'\\';
            quoted ^= !was_escaped && byte == b'"';
            !quoted && byte == delimiter
        });
        rest = end.map(|end| &text[end + 1..]);
        Some(&text[..end.unwrap_or(text.len())])
    })
}
