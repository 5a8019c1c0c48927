//! One question for an implementation. Its JSON form is a protocol request without the `id`.

use std::collections::BTreeMap;
use std::fmt;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use sigdiff_core::{Profile, Role};

use super::Wishes;
use super::sketch::List;
use crate::support::named::{self, ByName};

/// What is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Op {
    /// `@target-uri` and `@authority` of a URL.
    Url,
    /// The bytes of a binary token.
    Token,
    /// The signature base of a message.
    Base,
    /// A library's own signing of a message, with a test key.
    Sign,
    /// A library's own verifying of a signed message.
    Verify,
}

impl Op {
    /// The operations that need no key, and that [`Peer::answer`](crate::Peer::answer) gets.
    pub const ALL: &[Self] = &[Self::Url, Self::Token, Self::Base];

    /// `url`, `token`, `base`, `sign` or `verify`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Url => "url",
            Self::Token => "token",
            Self::Base => "base",
            Self::Sign => "sign",
            Self::Verify => "verify",
        }
    }

    /// The operation whose inputs and answers it has inside: `base` for `sign` and `verify`.
    pub(crate) const fn unsigned(self) -> Self {
        if self.signed_role().is_some() { Self::Base } else { self }
    }

    /// The operations whose work is a part of this one's.
    pub(crate) const fn parts(self) -> &'static [Self] {
        if matches!(self.unsigned(), Self::Base) { &[Self::Url, Self::Token] } else { &[] }
    }

    /// What it is given, in a word.
    pub(crate) const fn noun(self) -> &'static str {
        match self {
            Self::Url => "URL",
            Self::Token => "token",
            Self::Base | Self::Sign | Self::Verify => "message",
        }
    }

    /// The keys of its result.
    pub(crate) const fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Url => &["target_uri", "authority"],
            Self::Token => &["hex"],
            Self::Base => &["base"],
            Self::Sign => &["headers"],
            Self::Verify => &["verified"],
        }
    }

    /// How [`Self::lacks_keys`] starts.
    pub(crate) const LACKS_KEYS: &str = "`ok` has none of the keys";

    /// Why a result with only the keys `found` says nothing.
    pub(crate) fn lacks_keys(self, found: &[&str]) -> String {
        let list = |keys: &[&str]| format!("`{}`", keys.join("`, `"));
        let instead = if found.is_empty() { "".into() } else { format!(", but {}", list(found)) };
        format!("{} {}{instead}", Self::LACKS_KEYS, list(self.keys()))
    }

    /// The side that `sign` or `verify` is. None for an operation without a key.
    pub(crate) const fn signed_role(self) -> Option<Role> {
        match self {
            Self::Sign => Some(Role::Signer),
            Self::Verify => Some(Role::Verifier),
            _ => None,
        }
    }
}

impl named::Named for Op {
    const WHAT: &'static str = "op";
    const ALL: &'static [Self] = &[Self::Url, Self::Token, Self::Base, Self::Sign, Self::Verify];

    fn name(self) -> &'static str {
        self.name()
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// An input, and the rules to apply to it. It displays as one line of JSON.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "Wire")]
#[non_exhaustive]
pub struct Case {
    /// The rules.
    pub profile: Profile,
    /// The side. It has no bearing on a token.
    pub role: Role,
    /// The input.
    pub input: Input,
    /// Makes a case of `base` one of `sign` or `verify`, by its role.
    pub(crate) signed: Option<Box<Signed>>,
}

/// What a stored case of `sign` or `verify` has beyond one of `base`. It has no key, real time or
/// nonce, so it replays on any day.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Signed {
    /// None for the one that the peer is usually asked with.
    pub alg: Option<String>,
    /// The name of what is done to the request as it is signed, or afterwards.
    pub change: Option<String>,
    /// A verifier gets the parameters, digests and token as they stand, fit for it or not. Only
    /// exact stand-ins are made real. It may refuse such a request for any reason.
    pub as_written: bool,
}

/// The input of one [`Op`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Input {
    /// Any text, given as a URL.
    Url(String),
    /// The text between the colons of a byte sequence.
    Token(String),
    /// A message and what to cover in it.
    Base(Box<BaseInput>),
}

/// What a signature base is built from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct BaseInput {
    /// The signed message.
    pub message: Message,
    /// The request that a response answers, for `;req`.
    pub request: Option<Message>,
    /// The structured types of fields, by name.
    pub field_types: BTreeMap<String, FieldType>,
    /// A signer's inner list. A verifier reads `Signature-Input` instead.
    pub signature_params: Option<String>,
    /// The label that a verifier checks.
    pub label: Option<String>,
}

/// A request, with `method` and `url`, or a response, with `status`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Message {
    /// A request's method.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// A request's absolute URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The request line's target, where it is not the URL's path and query.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// A response's status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// Names and values in order. In a value each code point up to U+00FF is one byte.
    #[serde(default)]
    pub headers: Vec<(String, String)>,
    /// As `headers`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trailers: Vec<(String, String)>,
    /// The content, for `sign` and `verify`. With none it is empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
}

/// The type of a structured field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FieldType {
    /// Members by key.
    Dictionary,
    /// Members in order.
    List,
    /// One value.
    Item,
}

/// Where in a user's files a case stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub file: String,
    /// Counted from 1.
    pub line: usize,
}

impl Case {
    /// A case of any operation.
    pub fn new(profile: Profile, role: Role, input: Input) -> Self {
        let role = if matches!(input, Input::Token(_)) { Role::Signer } else { role };
        Self { profile, role, input, signed: None }
    }

    /// The operation that the input belongs to.
    pub fn op(&self) -> Op {
        match self.input {
            Input::Url(_) => Op::Url,
            Input::Token(_) => Op::Token,
            Input::Base(_) if self.signed.is_none() => Op::Base,
            Input::Base(_) if self.role == Role::Signer => Op::Sign,
            Input::Base(_) => Op::Verify,
        }
    }

    pub(crate) fn with_input(&self, input: Input) -> Self {
        let signed = self.signed.clone().filter(|_| matches!(input, Input::Base(_)));
        Self { signed, ..Self::new(self.profile, self.role, input) }
    }

    pub(crate) fn change(&self) -> Option<&str> {
        self.signed.as_ref()?.change.as_deref().filter(|_| self.role == Role::Verifier)
    }

    pub(crate) fn is_as_written(&self) -> bool {
        self.role == Role::Verifier && self.signed.as_ref().is_some_and(|signed| signed.as_written)
    }

    pub(crate) fn with_signed(&self, signed: impl Into<Option<Signed>>) -> Self {
        Self { signed: signed.into().map(Box::new), ..self.clone() }
    }

    pub(crate) fn with_profile(&self, profile: Profile) -> Self {
        Self { profile, ..self.clone() }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::support::text::visible_json(self))
    }
}

impl Message {
    fn validate(&self) -> Result<(), String> {
        if self.status.is_some() == self.method.is_some()
            || self.method.is_some() != self.url.is_some()
        {
            return Err("a message has either `method` and `url`, or `status`".into());
        }
        match self
            .headers
            .iter()
            .chain(&self.trailers)
            .find(|(_, value)| value.chars().any(|c| c > '\u{ff}'))
        {
            Some((name, _)) => Err(format!(
                "the value of {name:?} has a code point above U+00FF; each stands for one byte"
            )),
            None => Ok(()),
        }
    }
}

/// The bytes that a field value stands for. A code point above U+00FF stands for its UTF-8.
pub(crate) fn value_bytes(value: &str) -> Vec<u8> {
    if value.is_ascii() {
        return value.into();
    }
    let mut bytes = Vec::with_capacity(value.len());
    for c in value.chars() {
        match u8::try_from(c) {
            Ok(byte) => bytes.push(byte),
            Err(_) => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

/// The field value that stands for `bytes`.
pub(crate) fn value_text(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

impl Serialize for Case {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("op", self.op().name())?;
        map.serialize_entry("profile", self.profile.name())?;
        if matches!(self.op(), Op::Url | Op::Base) {
            map.serialize_entry("role", self.role.name())?;
        }
        match &self.input {
            Input::Url(url) => map.serialize_entry("url", url)?,
            Input::Token(token) => map.serialize_entry("token", token)?,
            Input::Base(base) => {
                map.serialize_entry("message", &base.message)?;
                if let Some(request) = &base.request {
                    map.serialize_entry("request", request)?;
                }
                if !base.field_types.is_empty() {
                    map.serialize_entry("field_types", &base.field_types)?;
                }
                let text = base.signature_params.as_ref();
                let wishes = text.filter(|_| self.signed.is_some()).and_then(|text| {
                    Wishes::of(&List::of(text)).filter(|wishes| wishes.signature_params() == *text)
                });
                if let Some(Wishes { components, params }) = &wishes {
                    map.serialize_entry("components", components)?;
                    map.serialize_entry("params", params)?;
                }
                let signed = self.signed.as_deref();
                for (key, value) in [
                    ("signature_params", text.filter(|_| wishes.is_none())),
                    ("label", base.label.as_ref()),
                    ("alg", signed.and_then(|signed| signed.alg.as_ref())),
                    ("change", signed.and_then(|signed| signed.change.as_ref())),
                ] {
                    if let Some(value) = value {
                        map.serialize_entry(key, value)?;
                    }
                }
                if self.is_as_written() {
                    map.serialize_entry("as_written", &true)?;
                }
            }
        }
        map.end()
    }
}

#[derive(Deserialize)]
struct Wire {
    #[serde(with = "named")]
    op: Op,
    #[serde(default, with = "named")]
    profile: Profile,
    role: Option<ByName<Role>>,
    url: Option<String>,
    token: Option<String>,
    message: Option<Message>,
    request: Option<Message>,
    #[serde(default)]
    field_types: BTreeMap<String, FieldType>,
    signature_params: Option<String>,
    label: Option<String>,
    components: Option<Vec<super::WishedComponent>>,
    params: Option<serde_json::Map<String, serde_json::Value>>,
    alg: Option<String>,
    change: Option<String>,
    #[serde(default)]
    as_written: bool,
}

impl TryFrom<Wire> for Case {
    type Error = String;

    fn try_from(wire: Wire) -> Result<Self, String> {
        let Wire { op, profile, role, request, field_types, signature_params, label, .. } = wire;
        let role = op.signed_role().or(role.map(|role| role.0)).unwrap_or(Role::Signer);
        let wishes = wire.components.filter(|_| op == Op::Sign).map(|components| {
            Wishes { components, params: wire.params.unwrap_or_default() }.signature_params()
        });
        let signature_params = signature_params.or(wishes);
        let missing = |key| format!("a {op} case needs `{key}`");
        let input = match op {
            Op::Url => Input::Url(wire.url.ok_or_else(|| missing("url"))?),
            Op::Token => Input::Token(wire.token.ok_or_else(|| missing("token"))?),
            Op::Base | Op::Sign | Op::Verify => {
                let message = wire.message.ok_or_else(|| missing("message"))?;
                message.validate()?;
                request.iter().try_for_each(Message::validate)?;
                if op == Op::Sign && signature_params.is_none() {
                    return Err(missing("components"));
                }
                if role == Role::Signer && signature_params.is_none() {
                    return Err("a signer's base case needs `signature_params`".into());
                }
                Input::Base(Box::new(BaseInput {
                    message,
                    request,
                    field_types,
                    signature_params,
                    label,
                }))
            }
        };
        let signed = Signed { alg: wire.alg, change: wire.change, as_written: wire.as_written };
        let signed = op.signed_role().map(|_| Box::new(signed));
        Ok(Self { signed, ..Self::new(profile, role, input) })
    }
}
