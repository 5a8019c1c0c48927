//! One rule of a profile, as plain data.

use std::fmt;

use serde::Serialize;
use serde_json::Value;
use sigdiff_core::Role;

use crate::case::sketch::Component;
use crate::signing::Algorithm;
use crate::support::named::{ByName, Named};

/// Stands for the signature's label in a component, a member's key or a sample.
pub(crate) const LABEL: &str = "{label}";

/// What it serializes is what [`Policy::digest`](super::Policy::digest) hashes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Requirement {
    pub demand: Demand,
    pub when: Condition,
    pub level: Level,
    pub binds: Binds,
    pub source: Source,
    /// The spec and its section, or the profile and its line. It is safe for a terminal.
    #[serde(skip)]
    pub cite: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Demand {
    /// At least one of these components is covered. Most rules name just one.
    Cover(Vec<Wanted>),
    NeverCover(Wanted),
    /// The parameter is there, with one of `values` if there are any.
    Param {
        name: String,
        values: Vec<Value>,
        sample: Option<String>,
    },
    NoParam(String),
    /// A response's parameter equals the parameter `of` in the signature of its request.
    EchoedParam {
        name: String,
        of: String,
    },
    /// A `nonce` is at least this many bytes, in base64url without padding.
    NonceBytes(usize),
    /// The message has this field. `sample` serves where a request is made up.
    Field {
        name: String,
        sample: Option<String>,
    },
    /// The field, if present, is a dictionary and not the bare string of an older draft.
    Dictionary(String),
    /// The field, if present, has this member, which is a string that holds an https URL.
    UrlMember {
        field: String,
        member: String,
        allows_params: bool,
    },
    Label(String),
    /// `keyid` is the key's RFC 7638 thumbprint.
    ThumbprintKeyId,
    /// The key's JWK has this member, which is or lists one of `values`.
    KeyMember {
        name: String,
        values: Vec<String>,
    },
    /// Seconds from `created` to now, before skew.
    MaxAge(i64),
    /// Seconds from `created` to `expires`.
    MaxLifetime(i64),
    MinLifetime(i64),
    /// A signature that has expired, or is not yet made, by more than these seconds is refused.
    Skew(i64),
    /// A nonce, or a signature without one, is accepted once.
    NoReplay,
    MaxSignatures(usize),
    /// No other may sign.
    Algorithms(#[serde(serialize_with = "by_names")] Vec<Algorithm>),
    /// A verifier supports each of these.
    Supports(#[serde(serialize_with = "by_names")] Vec<Algorithm>),
    /// `Content-Digest`, if present, has one of these algorithms, such as `sha-256`.
    Digests(Vec<String>),
    /// No object of a JSON body repeats a key.
    UniqueJsonKeys,
}

/// A component identifier, such as `"signature-agent";key="{label}"`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Wanted(pub(super) String);

/// When a rule applies. [`Evidence::meets`](super::Evidence::meets) tests it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Condition {
    Always,
    Body,
    Query,
    /// The message has this field. A file's `if = "present"` is this, with the rule's own field.
    Field(String),
    /// The method is one of these.
    Method(Vec<String>),
    /// The signature has this `tag`.
    Tag(String),
    /// The signature has this parameter.
    Param(String),
    /// The signature lacks this parameter.
    NoParam(String),
    /// The signature of the request that a response answers has this parameter.
    RequestParam(String),
    SeveralSignatures,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Must,
    Should,
    /// Enough, but not demanded: what a saved request shows. Nothing breaks such a rule.
    May,
}

/// A rule for signers binds verifiers too (RFC 9421 3.2.1), unless its spec lets them overlook it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Binds {
    Both,
    Signer,
    Verifier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    Profile,
    /// A peer's `requires`.
    Hello,
    SavedRequest,
}

impl Requirement {
    /// Whether requests are made to meet it. Advice for signers alone is not.
    pub fn is_for_requests(&self) -> bool {
        self.level == Level::Must || self.binds != Binds::Signer
    }

    /// Whether it is a MUST for this side.
    pub fn obliges(&self, role: Role) -> bool {
        let is_bound = match self.binds {
            Binds::Both => true,
            Binds::Signer => role == Role::Signer,
            Binds::Verifier => role == Role::Verifier,
        };
        self.level == Level::Must && is_bound
    }

    /// Whether a peer that breaks it in this role has a required finding, not an open one.
    pub fn is_required_of(&self, role: Role) -> bool {
        self.obliges(role) && self.source == Source::Profile
    }
}

impl Demand {
    /// What it is about. A rule replaces the inherited ones that have its subject.
    pub fn subject(&self) -> String {
        match self {
            Self::Cover(any) => {
                format!("cover {}", Vec::from_iter(any.iter().map(Wanted::to_string)).join(" or "))
            }
            Self::NeverCover(wanted) => format!("cover {wanted}"),
            Self::Param { name, .. } | Self::NoParam(name) | Self::EchoedParam { name, .. } => {
                format!("params.{name}")
            }
            Self::Field { name, .. } => format!("fields.{name}"),
            Self::Dictionary(name) => format!("dictionaries {name}"),
            Self::UrlMember { field, .. } => format!("urls.{field}"),
            Self::KeyMember { name, .. } => format!("key.{name}"),
            Self::NonceBytes(_) => "nonce_bytes".into(),
            Self::Label(_) => "label".into(),
            Self::ThumbprintKeyId => "keyid".into(),
            Self::MaxAge(_) => "max_age".into(),
            Self::MaxLifetime(_) => "max_lifetime".into(),
            Self::MinLifetime(_) => "min_lifetime".into(),
            Self::Skew(_) => "skew".into(),
            Self::NoReplay => "replay".into(),
            Self::MaxSignatures(_) => "max_signatures".into(),
            Self::Algorithms(_) => "algorithms".into(),
            Self::Supports(_) => "supports".into(),
            Self::Digests(_) => "digests".into(),
            Self::UniqueJsonKeys => "json_keys".into(),
        }
    }
}

impl Wanted {
    /// From `name` or `name;params`, with or without quotes around the name.
    pub fn of(text: &str) -> Self {
        let (name, params) = text.split_at(text.find(';').unwrap_or(text.len()));
        Self(format!("\"{}\"{params}", name.trim_matches('"')))
    }

    /// Without quotes and parameters.
    pub fn name(&self) -> &str {
        self.0.split('"').nth(1).unwrap_or_default()
    }

    /// As a signature with this label lists it.
    pub fn under(&self, label: &str) -> Component {
        Component::of(&self.0.replace(LABEL, label))
    }

    /// Whether `covered`, in a signature with this label, protects all that this names.
    pub fn is_met_by(&self, covered: &Component, label: &str) -> bool {
        let wanted = self.under(label);
        let agree = |key| wanted.value(key) == covered.value(key);
        // One member of a digest stands for the whole body, be it in a header or a trailer.
        let is_digest = wanted.name() == "content-digest" && wanted.params.is_empty();
        let is_whole = !covered.has("key") || agree("key");
        wanted.name() == covered.name()
            && agree("req")
            && agree("name")
            && (is_digest || (is_whole && agree("tr")))
    }
}

/// As a profile's file spells it.
impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.replacen('"', "", 2))
    }
}

/// Words that end a sentence about the rule, with their leading space.
impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Always => Ok(()),
            Self::Body => f.write_str(" with a body"),
            Self::Query => f.write_str(" with a query"),
            Self::Field(name) => write!(f, " where `{name}` is sent"),
            Self::Method(methods) => write!(f, " with {}", methods.join(" or ")),
            Self::Tag(tag) => write!(f, " with the tag `{tag}`"),
            Self::Param(name) => write!(f, " with `{name}`"),
            Self::NoParam(name) => write!(f, " without `{name}`"),
            Self::RequestParam(name) => write!(f, " where the request has `{name}`"),
            Self::SeveralSignatures => f.write_str(" among several signatures"),
        }
    }
}

impl Named for Level {
    const WHAT: &'static str = "level";
    const ALL: &'static [Self] = &[Self::Must, Self::Should, Self::May];

    fn name(self) -> &'static str {
        ["must", "should", "may"][self as usize]
    }
}

impl Named for Binds {
    const WHAT: &'static str = "side";
    const ALL: &'static [Self] = &[Self::Both, Self::Signer, Self::Verifier];

    fn name(self) -> &'static str {
        ["both", "signer", "verifier"][self as usize]
    }
}

/// A sample value for a request to `url`, signed under `label`. `{url}` has no query or fragment.
pub(crate) fn filled(sample: &str, label: &str, url: &str) -> String {
    sample.replace(LABEL, label).replace("{url}", url.split(['?', '#']).next().unwrap_or(url))
}

fn by_names<S: serde::Serializer>(all: &[Algorithm], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(all.iter().copied().map(ByName))
}
