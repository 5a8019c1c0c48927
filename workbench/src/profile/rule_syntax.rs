//! The rules of one section of a profile's file. Each has a short form, `max_age = 300`, and a long
//! one, `max_age = { value = 300, level = "should", cite = "3.1" }`.

use serde_json::Value;

use super::node::{Mistake, Node, unknown_word};
use super::requirement::{Binds, Condition, Demand, LABEL, Level, Requirement, Source, Wanted};
use crate::signing::Algorithm;

/// The keys of a section that hold rules.
pub(super) const RULE_KEYS: [&str; 20] = [
    "fields",
    "dictionaries",
    "urls",
    "cover",
    "never_cover",
    "params",
    "nonce_bytes",
    "label",
    "keyid",
    "key",
    "algorithms",
    "supports",
    "digests",
    "max_age",
    "max_lifetime",
    "min_lifetime",
    "skew",
    "replay",
    "max_signatures",
    "json_keys",
];
const ON_EVERY_RULE: [&str; 4] = ["level", "binds", "cite", "if"];
const DERIVED: [&str; 9] = [
    "@method",
    "@target-uri",
    "@authority",
    "@scheme",
    "@request-target",
    "@path",
    "@query",
    "@query-param",
    "@status",
];
/// A century, so that no sum of times overflows.
const MOST_SECONDS: i64 = 100 * 365 * 86_400;

/// `cite` words a citation from the rule's own, if it has one, and its offset.
pub(super) fn rules_in(
    section: Node<'_>,
    cite: &dyn Fn(Option<&str>, usize) -> String,
) -> Result<Vec<Requirement>, Mistake> {
    let mut rules = Vec::new();
    for holder in RULE_KEYS.iter().filter_map(|key| section.get(key)) {
        let nodes = match holder.key {
            "params" => holder.entries("{ created = true, tag = \"shop-v1\" }")?,
            "fields" => holder.entries("{ x-tenant = true }")?,
            "urls" => holder.entries("{ x-agent = \"profile\" }")?,
            "key" => holder.entries("{ use = \"sig\" }")?,
            "algorithms" | "supports" | "digests" => vec![holder],
            _ => holder.items(),
        };
        for node in nodes {
            let demand = demand(holder.key, node)?;
            let when = node.get("if").map(|it| condition(it, &demand)).transpose()?;
            let binds = match demand {
                Demand::NoReplay | Demand::Supports(_) => Binds::Verifier,
                _ => Binds::Both,
            };
            rules.push(Requirement {
                when: when.unwrap_or(Condition::Always),
                level: node.get("level").map_or(Ok(Level::Must), Node::named)?,
                binds: node.get("binds").map_or(Ok(binds), Node::named)?,
                source: Source::Profile,
                cite: cite(node.get("cite").map(Node::text).transpose()?, node.offset),
                demand,
            });
        }
    }
    Ok(rules)
}

fn demand(kind: &str, node: Node<'_>) -> Result<Demand, Mistake> {
    let seconds = || value(node, "value", &[])?.within(0..=MOST_SECONDS, "a number of seconds");
    let count = |most| Ok(value(node, "value", &[])?.within(1..=most, "a number")? as usize);
    let only = |word| value(node, "value", &[])?.word(&[word]);
    Ok(match kind {
        "cover" if node.get("any").is_some() => {
            Demand::Cover(value(node, "any", &[])?.each(wanted)?)
        }
        "cover" => Demand::Cover(vec![wanted(value(node, "name", &["any"])?)?]),
        "never_cover" => Demand::NeverCover(wanted(value(node, "name", &[])?)?),
        "params" => param(node)?,
        "fields" => field(node)?,
        "dictionaries" => {
            let name = value(node, "name", &[])?;
            Demand::Dictionary(field_name(name, name.text()?)?)
        }
        "urls" => Demand::UrlMember {
            field: field_name(node, node.key)?,
            member: value(node, "member", &["params"])?.ascii()?,
            allows_params: node.get("params").map_or(Ok(true), Node::flag)?,
        },
        "key" => Demand::KeyMember {
            name: structured_key(node, node.key)?,
            values: value(node, "value", &[])?.each(Node::ascii)?,
        },
        "label" => {
            let label = value(node, "value", &[])?;
            Demand::Label(structured_key(label, label.text()?)?)
        }
        "algorithms" => Demand::Algorithms(value(node, "value", &[])?.each(algorithm)?),
        "supports" => Demand::Supports(value(node, "value", &[])?.each(algorithm)?),
        "digests" => Demand::Digests(
            value(node, "value", &[])?.each(|it| Ok(it.word(&["sha-256", "sha-512"])?.into()))?,
        ),
        "nonce_bytes" => Demand::NonceBytes(count(1024)?),
        "max_signatures" => Demand::MaxSignatures(count(8)?),
        "max_age" => Demand::MaxAge(seconds()?),
        "max_lifetime" => Demand::MaxLifetime(seconds()?),
        "min_lifetime" => Demand::MinLifetime(seconds()?),
        "skew" => Demand::Skew(seconds()?),
        "keyid" => only("thumbprint").map(|_| Demand::ThumbprintKeyId).map_err(|mistake| {
            let text = format!("{}. A fixed `keyid` goes in `params`", mistake.text);
            Mistake { text, ..mistake }
        })?,
        "replay" => only("refused").map(|_| Demand::NoReplay)?,
        _ => only("unique").map(|_| Demand::UniqueJsonKeys)?,
    })
}

/// The short form itself, or what the long form has under `key`.
fn value<'a>(node: Node<'a>, key: &'a str, more: &[&str]) -> Result<Node<'a>, Mistake> {
    if !node.value.is_table() {
        return Ok(node);
    }
    node.only(&[&[key], more, &ON_EVERY_RULE].concat())?.need(key, &format!("{key} = …"))
}

/// As `value`, where the long form may leave out `value = true`.
fn optional_value<'a>(node: Node<'a>, more: &[&str]) -> Result<Option<Node<'a>>, Mistake> {
    if !node.value.is_table() {
        return Ok(Some(node));
    }
    Ok(node.only(&[&["value"], more, &ON_EVERY_RULE].concat())?.get("value"))
}

fn param(node: Node<'_>) -> Result<Demand, Mistake> {
    let name = structured_key(node, node.key)?;
    let given = optional_value(node, &["sample", "echoes"])?;
    if let Some(of) = node.get("echoes") {
        return Ok(Demand::EchoedParam { name, of: structured_key(of, of.text()?)? });
    }
    let constant = |it: Node<'_>| match (&*name, it.integer()) {
        ("created" | "expires" | "nonce", _) => Err(node.expected("true or false, without quotes")),
        ("alg", _) => Ok(algorithm(it)?.name().into()),
        ("keyid" | "tag", _) | (_, None) => it.ascii().map(Value::from),
        (_, Some(number)) => Ok(number.into()),
    };
    let values = match given.map(|given| (given, given.value.as_bool())) {
        Some((_, Some(false))) => return Ok(Demand::NoParam(name)),
        Some((given, None)) => given.each(constant)?,
        _ => Vec::new(),
    };
    Ok(Demand::Param { name, values, sample: node.get("sample").map(Node::ascii).transpose()? })
}

fn field(node: Node<'_>) -> Result<Demand, Mistake> {
    if optional_value(node, &["sample"])?.is_some_and(|it| it.value.as_bool() != Some(true)) {
        return Err(node.expected("true, or a value to send, as { sample = \"a\" }"));
    }
    let sample = node.get("sample").map(Node::ascii).transpose()?;
    Ok(Demand::Field { name: field_name(node, node.key)?, sample })
}

fn wanted(node: Node<'_>) -> Result<Wanted, Mistake> {
    let wanted = Wanted::of(&node.ascii()?);
    let component = wanted.under("sig1");
    let name = component.name();
    if !name.starts_with('@') {
        field_name(node, name)?;
    } else if !DERIVED.contains(&name) {
        return Err(node.mistake(unknown_word("component", name, &DERIVED)));
    }
    let allowed: &[_] = match name {
        "@query-param" => &["req", "name"],
        _ if component.is_field() => &["req", "sf", "key", "bs", "tr"],
        _ => &["req"],
    };
    let known = allowed.iter().filter(|key| component.has(key)).count();
    let lacks_name = name == "@query-param" && !component.has("name");
    if component.strict().is_empty() || known != component.params.len() || lacks_name {
        return Err(node.mistake(format!(
            "`{wanted}` has wrong parameters; write them as in '@method;req', \
             '@query-param;name=\"id\"' or 'x-agent;key=\"{LABEL}\"'"
        )));
    }
    Ok(wanted)
}

fn condition(node: Node<'_>, demand: &Demand) -> Result<Condition, Mistake> {
    if node.value.is_table() {
        let known = ["method", "field", "tag", "param", "no_param", "request_param"];
        let [test] = node.only(&known)?.entries("")?[..] else {
            return Err(node.expected("one condition; write the rule once for each"));
        };
        return Ok(match test.key {
            "method" => Condition::Method(test.each(|it| Ok(it.ascii()?.to_ascii_uppercase()))?),
            "field" => Condition::Field(field_name(test, test.text()?)?),
            "tag" => Condition::Tag(test.ascii()?),
            "param" => Condition::Param(structured_key(test, test.text()?)?),
            "no_param" => Condition::NoParam(structured_key(test, test.text()?)?),
            _ => Condition::RequestParam(structured_key(test, test.text()?)?),
        });
    }
    Ok(match (node.word(&["body", "query", "present", "several-signatures"])?, demand) {
        ("body", _) => Condition::Body,
        ("query", _) => Condition::Query,
        ("several-signatures", _) => Condition::SeveralSignatures,
        (_, Demand::Cover(any)) if any.len() == 1 && !any[0].name().starts_with('@') => {
            Condition::Field(any[0].name().into())
        }
        _ => {
            return Err(node.mistake(
                "\"present\" is for one covered field; write `if = { field = \"x-name\" }`, \
                 \"query\" or \"body\"",
            ));
        }
    })
}

fn algorithm(node: Node<'_>) -> Result<Algorithm, Mistake> {
    let name = node.text()?;
    match Algorithm::meant_by(name).filter(|meant| meant.name() != name) {
        Some(meant) => Err(node.mistake(format!("RFC 9421 has no `{name}`; write \"{meant}\""))),
        None => node.named(),
    }
}

pub(super) fn field_name(node: Node<'_>, name: &str) -> Result<String, Mistake> {
    let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    if name.is_empty() || !name.bytes().all(is_token) {
        return Err(node.mistake(format!("`{name}` is no field name; write one such as \"date\"")));
    }
    let lowercase = name.to_ascii_lowercase();
    if lowercase != name {
        return Err(
            node.mistake(format!("a field's name is lowercase here; write \"{lowercase}\""))
        );
    }
    Ok(lowercase)
}

/// The name of a parameter or a label (RFC 8941 3.1.2).
fn structured_key(node: Node<'_>, name: &str) -> Result<String, Mistake> {
    match sfv::KeyRef::from_str(name) {
        Ok(_) => Ok(name.into()),
        Err(_) => Err(node.mistake(format!(
            "`{name}` cannot be sent; use lowercase letters, then also digits, `_`, `-` and `.`"
        ))),
    }
}
