//! Whether a message breaks one rule, for the rules that need neither a key nor a clock.

use serde_json::Value;

use super::evidence::{ALLOWS, Breach, Evidence, FORBIDS, NEEDS, as_asked};
use super::requirement::{Demand, Requirement, Wanted, filled};
use super::{keys, url_member};
use crate::case::sketch::{key_of, split_unquoted};
use crate::http::{Body, field};
use crate::signing::{Check, Step, any_base64, quoted, repeated_key};

/// The step at which a verifier finds it, what is wrong, and the mend.
type Fault = (Step, String, String);

pub(super) fn of<'a>(
    rule: &'a Requirement,
    profile: &str,
    evidence: &Evidence<'_>,
) -> Option<Breach<'a>> {
    let asked = |verbs| as_asked(profile, rule, verbs);
    let (step, text, mend) = match &rule.demand {
        Demand::Algorithms(_) => {
            return keys::algorithm(rule, profile, evidence.signature.algorithm()?);
        }
        Demand::Cover(_) | Demand::NeverCover(_) => coverage(&rule.demand, evidence, &asked),
        Demand::Dictionary(name) => url_member::bare_string(name, evidence, &asked(NEEDS))
            .map(|(text, mend)| (Step::Fields, text, mend)),
        Demand::UrlMember { field, member, allows_params } => {
            url_member::fault(field, member, *allows_params, evidence)
                .map(|(text, mend)| (Step::Fields, text, mend))
        }
        demand => parameter(demand, evidence, &asked).or_else(|| content(demand, evidence, &asked)),
    }?;
    Some(Breach::new(Some(rule), (Check::Policy, step), text, mend))
}

type Asked<'a> = &'a dyn Fn([&'static str; 2]) -> String;

fn coverage(demand: &Demand, evidence: &Evidence<'_>, asked: Asked<'_>) -> Option<Fault> {
    let (components, label) = (&evidence.signature.components, &evidence.signature.label);
    let is_covered = |wanted: &Wanted| components.iter().any(|it| wanted.is_met_by(it, label));
    let shown = |wanted: &Wanted| quoted(&filled(&wanted.to_string(), label, ""));
    let (text, mend) = match demand {
        Demand::Cover(any) if !any.iter().any(is_covered) => {
            let names = Vec::from_iter(any.iter().map(shown)).join(" or ");
            let (which, it) = if any.len() > 1 { ("one of which", "one") } else { ("which", "it") };
            (
                format!("The signature does not cover {names}, {which} {}.", asked(NEEDS)),
                format!("Add {it} to the covered components."),
            )
        }
        Demand::NeverCover(wanted) if is_covered(wanted) => (
            format!("The signature covers {}, which {}.", shown(wanted), asked(FORBIDS)),
            "Take it out of the covered components.".into(),
        ),
        _ => return None,
    };
    Some((Step::Components, text, mend))
}

fn parameter(demand: &Demand, evidence: &Evidence<'_>, asked: Asked<'_>) -> Option<Fault> {
    let signature = evidence.signature;
    let absent = |name: &str| {
        let text = format!("The parameter {} is missing, which {}.", quoted(name), asked(NEEDS));
        Some((Step::Params, text, "Add it to `Signature-Input`.".into()))
    };
    match demand {
        Demand::Param { name, values, .. } => {
            let Some(given) = signature.param(name) else { return absent(name) };
            let plain = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
            if values.is_empty() || values.iter().any(|value| plain(value) == given) {
                return None;
            }
            let step = match name.as_str() {
                "tag" => Step::Tag,
                "keyid" => Step::KeyId,
                "alg" => Step::Algorithm,
                _ => Step::Params,
            };
            let right = values.iter().map(|value| quoted(&format!("{name}={value}")));
            let text =
                format!("{} is {}, not what {}.", quoted(name), quoted(&given), asked(NEEDS));
            Some((step, text, format!("Write {}.", Vec::from_iter(right).join(" or "))))
        }
        Demand::NoParam(name) => signature.param(name).map(|_| {
            let text = format!("The signature has `{name}`, which {}.", asked(FORBIDS));
            (Step::Params, text, "Leave it out of `Signature-Input`.".into())
        }),
        Demand::EchoedParam { name, of } => {
            let Some(given) = signature.param(name) else { return absent(name) };
            let sent = evidence.request_param(of).filter(|sent| *sent != given)?;
            let (given, sent) = (quoted(&given), quoted(&sent));
            let text = format!("`{name}` is {given}, but the request's `{of}` is {sent}.");
            Some((Step::Params, text, format!("Copy `{of}` from the request that is answered.")))
        }
        Demand::NonceBytes(least) => {
            let nonce = signature.param("nonce")?;
            let is_url_safe =
                nonce.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
            let is_long = any_base64(&nonce).is_some_and(|bytes| bytes.len() >= *least);
            let text = format!(
                "`nonce` is not {least} or more bytes in base64url without padding, as {}.",
                asked(NEEDS)
            );
            (!is_url_safe || !is_long)
                .then(|| (Step::Unlisted, text, format!("Encode {least} random bytes that way.")))
        }
        Demand::Label(label) if *label != signature.label => Some((
            Step::Parse,
            format!("The label is {}, not what {}.", quoted(&signature.label), asked(NEEDS)),
            format!("Label the signature {}.", quoted(label)),
        )),
        Demand::MaxSignatures(most) if signature.other_labels.len() >= *most => Some((
            Step::Parse,
            format!("The message has more signatures than the {most} that {}.", asked(ALLOWS)),
            "Replace a signature that is there, and add none beside it.".into(),
        )),
        _ => None,
    }
}

/// The rules about a message's fields and body.
fn content(demand: &Demand, evidence: &Evidence<'_>, asked: Asked<'_>) -> Option<Fault> {
    match (demand, evidence.body) {
        (Demand::Field { name, .. }, _) if field(evidence.message, name).is_none() => Some((
            Step::Fields,
            format!("The message lacks the field {}, which {}.", quoted(name), asked(NEEDS)),
            "Send it. If the signer does, find the proxy or logger that drops it.".into(),
        )),
        (Demand::Digests(names), _) => {
            let digests = field(evidence.message, "content-digest")?;
            let is_wanted = |member: &str| names.iter().any(|name| name == key_of(member));
            let names = format!("`{}`", names.join("` or `"));
            let text = format!("`Content-Digest` has no {names}, which {}.", asked(NEEDS));
            (!split_unquoted(&digests, ',').into_iter().any(is_wanted))
                .then(|| (Step::Digest, text, format!("Hash the body with {names}.")))
        }
        (Demand::UniqueJsonKeys, Body::Whole(bodies)) => {
            let key = quoted(&repeated_key(bodies.first()?)?);
            let text = format!("The JSON body repeats the key {key}, which {}.", asked(FORBIDS));
            Some((Step::Body, text, "Send each key once.".into()))
        }
        _ => None,
    }
}
