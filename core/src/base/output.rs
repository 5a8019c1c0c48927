//! What the builder returns.

use std::borrow::Cow;

use sfv::{BareItemFromInput, Parser, visitor::Ignored};

use super::structured::{Member, Store};

pub(super) const PARAMS_LINE: &str = "\"@signature-params\": ";

/// A signature base, and what a caller's policy asks about it.
#[derive(Clone, Copy, Debug)]
pub struct Base<'a> {
    text: &'a str,
    params: &'a Store,
    member: Member,
}

impl<'a> Base<'a> {
    pub(super) fn new(text: &'a str, params: &'a Store, member: Member) -> Self {
        Self { text, params, member }
    }

    /// The bytes to sign or verify, all ASCII.
    pub fn as_str(&self) -> &'a str {
        self.text
    }

    /// The value of the last line, which a signer sends in `Signature-Input` after its label.
    pub fn signature_params(&self) -> &'a str {
        let last_line = self.text.rsplit_once('\n').map_or(self.text, |(_, line)| line);
        &last_line[PARAMS_LINE.len()..]
    }

    /// Whether the signature covers the component `name` with no parameters.
    pub fn covers(&self, name: &str) -> bool {
        let store = self.params;
        store
            .items(self.member)
            .iter()
            .any(|item| item.params.is_empty() && store.bare(item).string() == Some(name))
    }

    /// The value of an integer parameter, such as `created`.
    pub fn integer_param(&self, name: &str) -> Option<i64> {
        self.param(name)?.parse().ok()
    }

    /// The value of a string parameter, such as `keyid`.
    pub fn string_param(&self, name: &str) -> Option<Cow<'a, str>> {
        let mut value = None;
        let parsed = Parser::new(self.param(name)?).parse_item_with_visitor(|item| {
            value = match item {
                BareItemFromInput::String(Cow::Borrowed(text)) => {
                    Some(Cow::Borrowed(text.as_str()))
                }
                BareItemFromInput::String(Cow::Owned(text)) => Some(Cow::Owned(text.into())),
                _ => None,
            };
            Ignored
        });
        parsed.ok().and(value)
    }

    fn param(&self, name: &str) -> Option<&'a str> {
        self.params
            .params(self.member.params)
            .find(|param| param.key == name)
            .map(|param| param.value.0)
    }
}

/// What a verifier checks: that [`signature`](Self::signature) signs [`base`](Self::base).
#[derive(Clone, Copy, Debug)]
pub struct Received<'a> {
    base: Base<'a>,
    signature: &'a [u8],
}

impl<'a> Received<'a> {
    pub(super) fn new(base: Base<'a>, signature: &'a [u8]) -> Self {
        Self { base, signature }
    }

    /// The signature base.
    pub fn base(&self) -> Base<'a> {
        self.base
    }

    /// The label that was selected.
    pub fn label(&self) -> &'a str {
        self.base.params.key(self.base.member)
    }

    /// The decoded signature.
    pub fn signature(&self) -> &'a [u8] {
        self.signature
    }
}
