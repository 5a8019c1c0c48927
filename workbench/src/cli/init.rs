use serde_json::{Value, json};

use super::{Outcome, print};
use crate::profile::{Binds, Condition, Demand, Level, Policy, Requirement, Rules, Wanted};
use crate::signing::Algorithm;
use crate::support::error::Error;
use crate::support::text::visible_json;

/// What the templates that sign hold in place of a profile's rules.
const NO_RULES: &str = r#"{"bytes": "rfc9421", "rules": []}"#;

/// Print an adapter to fill in
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sigdiff init node --op sign > peer.mjs && sigdiff diff --peer-cmd 'node peer.mjs'
  sigdiff init python --profile web-bot-auth > peer.py")]
pub(super) struct Args {
    /// The adapter's language
    language: Language,
    /// What it offers: a library's own sign and verify, or AdCP's form of a URL [default: sign with --profile, else url]
    #[arg(long, value_enum)]
    op: Option<Offer>,
    /// The profile that it follows, by name or as a TOML file (see `sigdiff profiles`)
    #[arg(long, value_name = "NAME|FILE")]
    profile: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    Node,
    Python,
    Go,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Offer {
    #[value(alias = "verify")]
    Sign,
    Url,
}

pub(super) fn run(args: &Args) -> Result<Outcome, Error> {
    let offer = args.op.unwrap_or(if args.profile.is_some() { Offer::Sign } else { Offer::Url });
    let template = match (offer, args.language) {
        (Offer::Sign, Language::Node) => include_str!("../../adapters/templates/sign.mjs"),
        (Offer::Sign, Language::Python) => include_str!("../../adapters/templates/sign.py"),
        (Offer::Sign, Language::Go) => include_str!("../../adapters/templates/sign.go"),
        (Offer::Url, Language::Node) => include_str!("../../adapters/templates/peer.mjs"),
        (Offer::Url, Language::Python) => include_str!("../../adapters/templates/peer.py"),
        (Offer::Url, Language::Go) => include_str!("../../adapters/templates/peer.go"),
    };
    match &args.profile {
        Some(profile) => print(&under(profile, template, offer, args.language)?)?,
        None => print(template)?,
    }
    Ok(Outcome::Clean)
}

/// The template with the profile in its hello and, where it signs, with the profile's rules.
fn under(profile: &str, template: &str, offer: Offer, language: Language) -> Result<String, Error> {
    let policy = Policy::find(profile)?;
    if let Offer::Url = offer {
        return Ok(with_list(template, "profiles", &[policy.bytes.name()]));
    }
    let mut text = with_list(template, "profiles", &[&policy.name]);
    if policy.name != profile {
        // The path goes into a comment, so only a plain one is repeated.
        let is_plain =
            profile.bytes().all(|it| it.is_ascii_alphanumeric() || b"/._-".contains(&it));
        let file = if is_plain { profile } else { "FILE" };
        text = text.replacen("sigdiff diff ", &format!("sigdiff diff --profile {file} "), 1);
    }
    let algorithms = algorithms(&policy.request, language);
    if matches!(language, Language::Python) && algorithms != [Algorithm::HmacSha256.name()] {
        eprintln!("note: until your library is in, it needs `pip install cryptography`");
    }
    text = with_list(&text, "algorithms", &algorithms);
    let rules = policy.request.requirements.iter().filter_map(as_data);
    // A backtick would end Go's string.
    let rules = Vec::from_iter(rules.map(|it| visible_json(&it).replace('`', r"\u0060")));
    if rules.is_empty() && policy.bytes.name() == "rfc9421" {
        return Ok(text);
    }
    let (bytes, rules) = (policy.bytes.name(), rules.join(",\n  "));
    Ok(text.replacen(
        NO_RULES,
        &format!("{{\"bytes\": \"{bytes}\", \"rules\": [\n  {rules}\n]}}"),
        1,
    ))
}

/// Replaces the one name that the hello lists under `key`.
fn with_list(template: &str, key: &str, names: &[&str]) -> String {
    let hello = template.to_ascii_lowercase().find("hello = ").expect("each template has a hello");
    let list = hello + template[hello..].find(key).expect("its hello has the key") + key.len() + 1;
    let mut quotes = template[list..].match_indices('"').map(|(at, _)| list + at);
    let (start, end) = quotes.next().zip(quotes.next()).expect("the list has a name");
    [&template[..=start], &names.join("\", \""), &template[end..]].concat()
}

/// Those that every verifier must support, or else one that the profile allows.
fn algorithms(rules: &Rules, language: Language) -> Vec<&'static str> {
    let is_demanded = |algorithm: &&Algorithm| {
        let mut demands = rules.requirements.iter().map(|rule| &rule.demand);
        demands.any(|demand| matches!(demand, Demand::Supports(all) if all.contains(algorithm)))
    };
    let allowed = rules.algorithms();
    let mut offered = Vec::from_iter(allowed.iter().filter(is_demanded));
    if offered.is_empty() {
        // Python's standard library has no other.
        let hmac = allowed.iter().find(|it| **it == Algorithm::HmacSha256);
        offered.extend(hmac.filter(|_| matches!(language, Language::Python)).or(allowed.first()));
    }
    offered.into_iter().map(|algorithm| algorithm.name()).collect()
}

/// A rule that binds a verifier, in the few keys that the templates read.
fn as_data(rule: &Requirement) -> Option<Value> {
    if rule.level == Level::May || rule.binds == Binds::Signer {
        return None;
    }
    // The templates put each signature's own label in.
    let identifier = |wanted: &Wanted| wanted.under("{label}").strict();
    let ids = |all: &[Wanted]| Vec::from_iter(all.iter().map(identifier));
    let limit = |kind, limit: Value| json!({"rule": kind, "limit": limit});
    let named = |kind, name| json!({"rule": kind, "name": name});
    let mut data = match &rule.demand {
        Demand::Cover(any) => json!({"rule": "cover", "any": ids(any)}),
        Demand::NeverCover(it) => json!({"rule": "never_cover", "any": [identifier(it)]}),
        Demand::Param { name, values, .. } if values.is_empty() => named("param", name),
        Demand::Param { name, values, .. } => {
            let written = Vec::from_iter(values.iter().map(Value::to_string));
            json!({"rule": "param", "name": name, "any": written})
        }
        Demand::NoParam(name) => named("no_param", name),
        Demand::Field { name, .. } => named("field", name),
        Demand::Dictionary(name) => named("dictionary", name),
        Demand::UrlMember { field, member, .. } => {
            json!({"rule": "url_member", "name": field, "any": [member]})
        }
        Demand::Label(label) => json!({"rule": "label", "any": [label]}),
        Demand::ThumbprintKeyId => json!({"rule": "thumbprint"}),
        Demand::NoReplay => json!({"rule": "no_replay"}),
        Demand::NonceBytes(least) => limit("nonce_bytes", json!(least)),
        Demand::MaxSignatures(most) => limit("max_signatures", json!(most)),
        Demand::MaxAge(seconds) => limit("max_age", json!(seconds)),
        Demand::MaxLifetime(seconds) => limit("max_lifetime", json!(seconds)),
        Demand::MinLifetime(seconds) => limit("min_lifetime", json!(seconds)),
        Demand::Skew(seconds) => limit("skew", json!(seconds)),
        Demand::Algorithms(allowed) => {
            json!({"rule": "algorithms", "any": Vec::from_iter(allowed.iter().map(|it| it.name()))})
        }
        Demand::Digests(names) => json!({"rule": "digests", "any": names}),
        // These are about a response, the hello, a published key and a body's meaning.
        Demand::EchoedParam { .. }
        | Demand::Supports(_)
        | Demand::KeyMember { .. }
        | Demand::UniqueJsonKeys => return None,
    };
    data["if"] = match &rule.when {
        Condition::Always => return Some(data),
        Condition::RequestParam(_) => return None,
        Condition::Body => json!(["body"]),
        Condition::Query => json!(["query"]),
        Condition::Field(name) => json!(["field", name]),
        Condition::Method(methods) => json!([&["method".to_owned()], &methods[..]].concat()),
        Condition::Tag(tag) => json!(["tag", json!(tag).to_string()]),
        Condition::Param(name) => json!(["param", name]),
        Condition::NoParam(name) => json!(["no_param", name]),
        Condition::SeveralSignatures => json!(["several_signatures"]),
    };
    Some(data)
}
