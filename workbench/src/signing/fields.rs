//! One signature, read from `Signature-Input` and `Signature` as far as they can be read. The core
//! says whether they are well formed; this goes on where they are not, so that every problem shows.

use std::sync::LazyLock;

use regex::Regex;

use super::{Algorithm, Check, Notes, Step, quoted};
use crate::case::Message;
use crate::case::sketch::{Component, key_of, split_unquoted};
use crate::http::{field, lines_of};

pub(crate) struct Signature {
    pub label: String,
    /// The member of `Signature-Input`, as it was sent.
    pub list: String,
    pub components: Vec<Component>,
    params: Vec<String>,
    /// The member of `Signature`, colons and all.
    pub value: Option<String>,
    /// The labels of the message's other signatures.
    pub other_labels: Vec<String>,
    /// Whether there are still more than those.
    pub has_more_labels: bool,
}

impl Signature {
    /// `None`, with a problem noted, if there is nothing to check.
    pub fn read(message: &Message, label: Option<&str>, notes: &mut Notes) -> Option<Self> {
        let Some(inputs) = field(message, "signature-input") else {
            note_absence(message, notes);
            return None;
        };
        let inputs = members(&inputs);
        let chosen = inputs.iter().rfind(|(name, _)| *name == label.unwrap_or("sig1"));
        let Some(&(label, list)) = chosen.or(inputs.first().filter(|_| label.is_none())) else {
            let labels: Vec<_> = inputs.iter().take(8).map(|(name, _)| quoted(name)).collect();
            let text = format!("`Signature-Input` has no such label, only {}.", labels.join(", "));
            notes.problem(Check::Syntax, Step::Parse, text).mend("Give one of those to --label.");
            return None;
        };
        let signatures = field(message, "signature").unwrap_or_default();
        let signatures = members(&signatures);
        // A lone signature under another label is still worth trying.
        let lone = signatures.first().filter(|_| signatures.len() == 1 && inputs.len() == 1);
        let value = signatures.iter().rfind(|(name, _)| *name == label).or(lone);
        let mut others = inputs.iter().map(|(name, _)| *name).filter(|name| *name != label);
        Some(Self {
            other_labels: others.by_ref().take(8).map(String::from).collect(),
            has_more_labels: others.next().is_some(),
            ..Self::of_members(label, list, value.map(|(_, value)| *value))
        })
    }

    /// A lone signature with these members of `Signature-Input` and `Signature`.
    pub fn of_members(label: &str, list: &str, value: Option<&str>) -> Self {
        let inside = split_unquoted(list, ')')[0];
        let items = split_unquoted(inside.trim_start_matches('('), ' ');
        let params = split_unquoted(&list[inside.len()..], ';');
        Self {
            label: label.into(),
            list: list.into(),
            components: (items.iter().flat_map(|item| split_unquoted(item, ',')))
                .filter(|item| !item.is_empty())
                .map(Component::of)
                .collect(),
            params: params[1..].iter().map(|param| param.trim().into()).collect(),
            value: value.map(|value| without_params(value).into()),
            other_labels: Vec::new(),
            has_more_labels: false,
        }
    }

    /// A parameter's value, without its quotes.
    pub fn param(&self, key: &str) -> Option<String> {
        let param = self.params.iter().rfind(|param| key_of(param) == key)?;
        let value = param.split_once('=').map_or("", |(_, value)| value);
        let item = sfv::Parser::new(value).parse::<sfv::Item>().ok();
        let string = item.as_ref().and_then(|item| item.bare_item.as_string());
        Some(string.map_or(value.trim_matches(['"', '\'']), |string| string.as_str()).into())
    }

    pub fn time(&self, key: &str) -> Option<i64> {
        self.param(key)?.parse().ok()
    }

    /// What `alg` means, be it the registered name or not.
    pub fn algorithm(&self) -> Option<Algorithm> {
        Algorithm::meant_by(&self.param("alg")?)
    }

    /// Whether any of these components of the message itself is covered.
    pub fn covers(&self, names: &[&str]) -> bool {
        self.components.iter().any(|item| names.contains(&item.name()) && !item.has("req"))
    }

    /// The message with a well-formed token in place of this signature's.
    pub fn with_plain_token(&self, message: &Message) -> Message {
        let mut message = message.clone();
        let Some(signatures) = field(&message, "signature") else { return message };
        let plain = |(label, value): (&str, &str)| {
            let is_ours = Some(without_params(value)) == self.value.as_deref();
            format!("{label}={}", if is_ours { "::" } else { value })
        };
        let plain: Vec<_> = members(&signatures).into_iter().map(plain).collect();
        message.headers.retain(|(name, _)| !name.eq_ignore_ascii_case("signature"));
        message.headers.push(("Signature".into(), plain.join(", ")));
        message
    }
}

/// The parameters of a message that has a signature of the Cavage draft, and none of RFC 9421.
pub(crate) fn cavage_params(message: &Message) -> Option<&str> {
    static CAVAGE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)(^|,)\s*(keyid|signature)\s*=\s*""#).expect("a valid pattern")
    });
    let lines = |name| lines_of(&message.headers, name);
    if lines("signature-input").next().is_some() {
        return None;
    }
    // Some signers put the scheme's name into the `Signature` field too.
    let after_scheme = |line| {
        let (scheme, params) = str::split_once(line, ' ')?;
        scheme.eq_ignore_ascii_case("signature").then_some(params)
    };
    let in_field = lines("signature").map(|line| after_scheme(line).unwrap_or(line));
    in_field
        .chain(lines("authorization").filter_map(after_scheme))
        .find(|line| CAVAGE.is_match(line))
}

/// A dictionary's keys and values. A comma that no `key=` follows belongs to the value before it.
pub(super) fn members(field: &str) -> Vec<(&str, &str)> {
    static KEY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\s*[\w.*-]+\s*=[^=]").expect("a valid pattern"));
    let mut spans: Vec<(usize, usize)> = Vec::new();
    let mut start = 0;
    for piece in split_unquoted(field, ',') {
        let end = start + piece.len();
        match spans.last_mut() {
            Some(last) if !KEY.is_match(piece) => last.1 = end,
            _ => spans.push((start, end)),
        }
        start = end + 1;
    }
    let member = |(start, end): (usize, usize)| {
        let text = &field[start..end];
        let (key, value) =
            text.split_once('=').filter(|_| KEY.is_match(text)).unwrap_or(("", text));
        (key.trim(), value.trim())
    };
    spans.into_iter().map(member).collect()
}

/// A byte sequence may have parameters, which say nothing here.
pub(super) fn without_params(value: &str) -> &str {
    value.find(":;").filter(|&end| end > 0).map_or(value, |end| &value[..=end])
}

fn note_absence(message: &Message, notes: &mut Notes) {
    let (step, text, mend) = if cavage_params(message).is_some() {
        (
            Step::Parse,
            "The signature follows the older Cavage draft (`keyId=…,signature=…`), and this profile has RFC 9421.",
            "An RFC 9421 signer sends `Signature-Input` beside `Signature`. To check it by the draft, leave out --profile.",
        )
    } else if field(message, "signature").is_some() {
        (
            Step::Parse,
            "The message has `Signature` but no `Signature-Input`.",
            "Send both. If the signer does, find the proxy or logger that drops one.",
        )
    } else {
        (
            Step::Presence,
            "The message is not signed: it has neither `Signature-Input` nor `Signature`.",
            "If the sender signs it, find the proxy, redirect or logger that drops these fields.",
        )
    };
    notes.problem(Check::Syntax, step, text).mend(mend);
}
