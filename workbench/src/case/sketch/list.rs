//! The signature parameters as they are spelled.

use sfv::visitor::Ignored;
use sfv::{FieldType as _, Parser, Version};

/// All that RFC 9421 defines, in the order of its section 2.3. AdCP libraries need all six.
pub(crate) const PLAIN_PARAMS: [&str; 6] =
    ["created=1", "expires=2", "nonce=\"n\"", "alg=\"ed25519\"", "keyid=\"k\"", "tag=\"t\""];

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
        let inside = split_unquoted(&trimmed[1..], ')')[0];
        let params = split_unquoted(&trimmed[inside.len() + 2..], ';')[1..]
            .iter()
            .map(|&param| param.into())
            .collect();

        let mut spellings: Vec<(usize, String)> = Vec::new();
        let mut spaces = 0;
        for word in split_unquoted(inside.trim_end(), ' ') {
            match spellings.last_mut() {
                _ if word.is_empty() => spaces += 1,
                // A space after a semicolon belongs to the parameter that follows.
                Some((_, last)) if last.ends_with(';') => {
                    *last += &format!(" {}{word}", " ".repeat(std::mem::take(&mut spaces)))
                }
                _ => spellings.push((std::mem::take(&mut spaces), word.into())),
            }
        }
        let components = spellings
            .into_iter()
            .map(|(indent, text)| Component { indent, ..Component::of(&text) })
            .collect();
        let margins = [before, &inside[inside.trim_end().len()..], after].map(String::from);
        Self { broken: None, components, params, margins }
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
        let mut text = format!("{}(", self.margins[0]);
        for (position, component) in self.components.iter().enumerate() {
            text.extend(std::iter::repeat_n(' ', component.indent + usize::from(position > 0)));
            text += &component.item;
            push_params(&mut text, &component.params);
        }
        text.extend([&self.margins[1], ")"]);
        push_params(&mut text, &self.params);
        text + &self.margins[2]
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
        let mut pieces = split_unquoted(identifier, ';').into_iter().map(String::from);
        Self { indent: 0, item: pieces.next().unwrap_or_default(), params: pieces.collect() }
    }

    pub fn name(&self) -> &str {
        self.item.trim_matches('"')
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
    member.split(['=', ';']).next().unwrap_or_default().trim()
}

/// Splits at each `delimiter` that is outside quoted strings.
pub(crate) fn split_unquoted(text: &str, delimiter: char) -> Vec<&str> {
    let (mut quoted, mut escaped) = (false, false);
    let is_delimiter = |c| {
        let was_escaped = std::mem::replace(&mut escaped, false);
        escaped = quoted && !was_escaped && c == '\\';
        quoted ^= !was_escaped && c == '"';
        !quoted && c == delimiter
    };
    text.split(is_delimiter).collect()
}
