use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use sfv::{BareItem, Dictionary, InnerList, Item, List, ListEntry};
use sigdiff_core::{Profile, Role};

use super::url::{self, Url};
use super::{Refusal, field, require, token};
use crate::case::escapes::reencode;
use crate::case::{BaseInput, Derived, FieldType, Message, Output, value_bytes};

const HEAD_LIMIT: usize = 1024 * 1024;

pub(super) fn build(input: &BaseInput, profile: Profile, role: Role) -> Result<Derived, Refusal> {
    let is_response = input.message.status.is_some();
    let request = input.request.as_ref().filter(|request| is_response && request.status.is_none());
    [Some(&input.message), request].into_iter().flatten().try_for_each(check_limits)?;
    let model = Model { input, request, profile, role, url: OnceCell::new() };

    let (member, spelling, signature) = if role == Role::Signer {
        let text = input.signature_params.as_deref().unwrap_or_default();
        check(text.len() <= HEAD_LIMIT)?;
        let [member] = field::parse::<List>(text)?.try_into().map_err(|_| Refusal::Header)?;
        (member, field::without_strings(text), None)
    } else {
        model.received()?
    };
    let ListEntry::InnerList(covered) = &member else { return Err(Refusal::Header) };
    check_params(covered, &spelling, profile)?;
    if profile.is_adcp() && role == Role::Verifier && !is_response {
        model.check_authority()?;
    }

    let mut base = String::new();
    for (position, item) in covered.items.iter().enumerate() {
        let sorted = |item: &Item| item.params.clone().into_iter().collect::<BTreeMap<_, _>>();
        let is_same =
            |other: &Item| other.bare_item == item.bare_item && sorted(other) == sorted(item);
        check(!covered.items[..position].iter().any(is_same))?;
        let value = model.value(item)?;
        check(value.chars().all(|c| c == '\t' || (' '..='~').contains(&c)))?;
        base += &format!("{}: {value}\n", field::serialize(item.clone().into()));
    }
    base += &format!("\"@signature-params\": {}", field::serialize(member));
    Ok(Derived { bytes: signature, ..Output::base(base).into() })
}

fn check_limits(message: &Message) -> Result<(), Refusal> {
    let lines = || message.headers.iter().chain(&message.trailers);
    let start =
        [&message.method, &message.url, &message.target].into_iter().flatten().map(String::len);
    let start = if message.status.is_some() { 0 } else { start.sum() };
    let fields: usize =
        lines().map(|(name, value)| name.len() + value_bytes(value).len() + 4).sum();
    check(lines().count() <= 1024 && start + fields <= HEAD_LIMIT)
}

/// `spelling` is the list as it was sent, less the insides of its strings.
fn check_params(covered: &InnerList, spelling: &str, profile: Profile) -> Result<(), Refusal> {
    check(covered.items.len() <= 256)?;
    for (key, value) in &covered.params {
        match key.as_str() {
            "created" | "expires" => check(value.as_integer().is_some())?,
            "nonce" | "alg" | "keyid" | "tag" => check(value.as_string().is_some())?,
            _ => {}
        }
    }
    let spelled = spelling.rsplit(')').next().unwrap_or_default().matches(';').count();
    check(!profile.is_adcp() || spelled == covered.params.len())
}

struct Model<'a> {
    input: &'a BaseInput,
    request: Option<&'a Message>,
    profile: Profile,
    role: Role,
    url: OnceCell<Result<Url, Refusal>>,
}

impl Model<'_> {
    /// The selected member of `Signature-Input`, its spelling, and the signature.
    fn received(&self) -> Result<(ListEntry, String, Option<Vec<u8>>), Refusal> {
        let [input, signature] = ["signature-input", "signature"]
            .map(|name| field::lines(&self.input.message.headers, name).join(", "));
        let inputs: Dictionary = field::parse(&input)?;
        let (signatures, tokens) = field::dictionary_with_tokens(&signature)?;
        check(inputs.len() == field::spelled_members(&input))?;
        check(signatures.len() == field::spelled_members(&signature))?;
        let labels = |field: &Dictionary| field.keys().cloned().collect::<BTreeSet<_>>();
        check(self.profile.is_adcp() || labels(&inputs) == labels(&signatures))?;
        let default = if inputs.contains_key("sig1") {
            Some("sig1")
        } else {
            inputs.keys().next().map(|key| key.as_str())
        };
        let label = self.input.label.as_deref().or(default).ok_or(Refusal::Header)?;
        let member = inputs.get(label).ok_or(Refusal::Header)?.clone();
        let Some(ListEntry::Item(Item { bare_item: BareItem::ByteSequence(number), .. })) =
            signatures.get(label)
        else {
            return Err(Refusal::Header);
        };
        for text in &tokens {
            let in_either_alphabet = text.replace('-', "+").replace('_', "/");
            token::decode(
                if self.profile == Profile::Adcp30 { &in_either_alphabet } else { text },
                self.profile,
            )?;
        }
        let number = number.iter().fold(0, |number, &byte| number << 8 | usize::from(byte));
        let bytes = token::decode(&tokens[number], self.profile)?;

        let spellings = field::without_strings(&input);
        let spelling = spellings
            .split(',')
            .find(|member| member.trim_start().starts_with(&format!("{label}=")));
        Ok((member, spelling.unwrap_or_default().to_owned(), Some(bytes)))
    }

    fn check_authority(&self) -> Result<(), Refusal> {
        let message = &self.input.message;
        let url = self.url(message)?;
        for line in
            [":authority", "host"].iter().flat_map(|name| field::lines(&message.headers, name))
        {
            require(line.is_ascii(), Refusal::Url)?;
            require(!line.contains(['/', '?', '#', '@']), Refusal::Url)?;
            let named = url::read(&format!("{}://{line}", url.scheme), self.profile, self.role)?;
            require(named.authority == url.authority, Refusal::Url)?;
        }
        Ok(())
    }

    fn url(&self, request: &Message) -> Result<&Url, Refusal> {
        let read =
            || url::read(request.url.as_deref().unwrap_or_default(), self.profile, self.role);
        self.url.get_or_init(read).as_ref().map_err(|refusal| *refusal)
    }

    fn value(&self, item: &Item) -> Result<String, Refusal> {
        let name = item.bare_item.as_string().ok_or(Refusal::Header)?.as_str();
        let allowed: &[&str] = match name {
            "@query-param" => &["req", "name"],
            _ if name.starts_with('@') => &["req"],
            _ => &["req", "tr", "sf", "bs", "key"],
        };
        for (key, value) in &item.params {
            check(allowed.contains(&key.as_str()))?;
            check(match key.as_str() {
                "key" | "name" => value.as_string().is_some(),
                _ => value.as_boolean() == Some(true),
            })?;
        }
        let message = if has(item, "req") {
            self.request.ok_or(Refusal::Header)?
        } else {
            &self.input.message
        };
        if name.starts_with('@') {
            self.derived(name, item, message)
        } else {
            self.field(name, item, message)
        }
    }

    fn field(&self, name: &str, item: &Item, message: &Message) -> Result<String, Refusal> {
        check(is_token(name) && name == name.to_ascii_lowercase())?;
        let lines =
            field::lines(if has(item, "tr") { &message.trailers } else { &message.headers }, name);
        check(!lines.is_empty())?;
        if self.profile.is_adcp() {
            field::check_for_adcp(name, &lines, self.profile)?;
        }
        if has(item, "bs") {
            check(!has(item, "sf") && !has(item, "key"))?;
            let wrap = |line: &String| {
                format!(":{}:", token::encode(&value_bytes(line), Profile::Rfc9421))
            };
            return Ok(lines.iter().map(wrap).collect::<Vec<_>>().join(", "));
        }
        let value = lines.join(", ");
        let known = ["signature", "signature-input", "accept-signature"].contains(&name)
            || ["content-digest", "repr-digest"]
                .contains(&name.strip_prefix("want-").unwrap_or(name));
        let declared =
            self.input.field_types.iter().rev().find(|(field, _)| field.eq_ignore_ascii_case(name));
        let field_type =
            declared.map(|(_, field_type)| *field_type).or(known.then_some(FieldType::Dictionary));
        if let Some(key) = string_param(item, "key") {
            check(field_type.is_none_or(|field_type| field_type == FieldType::Dictionary))?;
            let member = field::parse::<Dictionary>(&value)?.remove(key).ok_or(Refusal::Header)?;
            Ok(field::serialize(member))
        } else if has(item, "sf") {
            field::strict(&value, field_type.ok_or(Refusal::Header)?)
        } else {
            Ok(value)
        }
    }

    fn derived(&self, name: &str, item: &Item, message: &Message) -> Result<String, Refusal> {
        if let Some(status) = message.status {
            check(name == "@status" && status.to_string().len() == 3)?;
            return Ok(status.to_string());
        }
        let url = || self.url(message);
        let origin_form = || url().map(|url| format!("{}{}", url.path, url.query));
        Ok(match name {
            "@method" => {
                let method = message
                    .method
                    .clone()
                    .filter(|method| is_token(method))
                    .ok_or(Refusal::Header)?;
                if self.profile.is_adcp() { method.to_ascii_uppercase() } else { method }
            }
            "@target-uri" if !self.profile.is_adcp() && message.target.as_deref() == Some("*") => {
                url()?.target_uri.split('/').take(3).collect::<Vec<_>>().join("/")
            }
            "@target-uri" => url()?.target_uri.clone(),
            "@authority" => url()?.authority.clone(),
            "@scheme" => url()?.scheme.clone(),
            "@path" => url()?.path.clone(),
            "@query" if url()?.query.is_empty() => "?".to_owned(),
            "@query" => url()?.query.clone(),
            "@query-param" => {
                let name = string_param(item, "name").ok_or(Refusal::Header)?;
                query_param(url()?.query.get(1..).unwrap_or_default(), name)?
            }
            "@request-target"
                if message.target.is_none() && message.method.as_deref() == Some("CONNECT") =>
            {
                format!("{}:{}", url()?.host, url()?.port)
            }
            "@request-target" => {
                let Some(target) = &message.target else { return origin_form() };
                check(!target.is_empty() && target.chars().all(|c| c.is_ascii_graphic()))?;
                match self.profile.is_adcp() {
                    true if target.starts_with('/') => origin_form()?,
                    true if target.contains("://") => url()?.target_uri.clone(),
                    _ => target.clone(),
                }
            }
            _ => return Err(Refusal::Header),
        })
    }
}

fn query_param(query: &str, name: &str) -> Result<String, Refusal> {
    let pairs = query
        .split('&')
        .filter(|pair| !pair.is_empty())
        .map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    let values: Vec<_> = pairs
        .filter(|(given, _)| reencode(given) == name)
        .map(|(_, value)| reencode(value))
        .collect();
    let [value] = values.try_into().map_err(|_| Refusal::Header)?;
    Ok(value)
}

fn has(item: &Item, key: &str) -> bool {
    item.params.contains_key(key)
}

fn string_param<'a>(item: &'a Item, key: &str) -> Option<&'a str> {
    Some(item.params.get(key)?.as_string()?.as_str())
}

fn is_token(text: &str) -> bool {
    !text.is_empty()
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c))
}

fn check(holds: bool) -> Result<(), Refusal> {
    require(holds, Refusal::Header)
}
