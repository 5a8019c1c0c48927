//! A dictionary field that names the signer by an https URL, such as `Signature-Agent`.

use sfv::{Dictionary, Item, ListEntry, Parser};

use super::evidence::Evidence;
use super::requirement::filled;
use crate::http::field;
use crate::signing::quoted;

/// What is wrong with the member, and the mend. A bare string counts as that member.
pub(super) fn fault(
    name: &str,
    member: &str,
    allows_params: bool,
    evidence: &Evidence<'_>,
) -> Option<(String, String)> {
    let value = field(evidence.message, name)?;
    let key = filled(member, &evidence.signature.label, "");
    let mend = format!("Write {}.", quoted(&format!("{name}: {key}=\"https://…\"")));
    let what = match item(&value, &key) {
        Err(what) => what,
        Ok(item) => match item.bare_item.as_string().map(|text| text.as_str()) {
            None => format!("has no string in quotes as its member {}", quoted(&key)),
            Some(text) if !is_https(text) => {
                format!("holds {}, which is no https URL", quoted(text))
            }
            Some(_) if allows_params || item.params.is_empty() => return None,
            Some(_) => format!("has parameters on its member {}", quoted(&key)),
        },
    };
    Some((format!("`{name}` {what}."), mend))
}

pub(super) fn bare_string(
    name: &str,
    evidence: &Evidence<'_>,
    asked: &str,
) -> Option<(String, String)> {
    let value = field(evidence.message, name).filter(|value| value.starts_with('"'))?;
    let right = quoted(&format!("{}={value}", evidence.signature.label));
    let text = format!("`{name}` is a bare string, not the dictionary that {asked}.");
    Some((text, format!("Write {right}, and cover that member with `;key`.")))
}

/// Which of its three forms a `Signature-Agent` has, and who takes that form. They do not mix, and
/// a verifier takes only what its own draft lets it.
pub(super) fn form_of_signature_agent(evidence: &Evidence<'_>) -> Option<String> {
    let value = field(evidence.message, "signature-agent")?;
    let item = item(&value, &evidence.signature.label).ok()?;
    let url = url::Url::parse(item.bare_item.as_string()?.as_str()).ok()?;
    let form = if value.starts_with('"') {
        "a bare string, as in the early drafts. Draft -01 lets a verifier take it, and no signer send it"
    } else if !item.params.is_empty() {
        "a dictionary with parameters such as `;type`, as in draft -00 and UCP. \
         A verifier of draft -01 ignores such a member"
    } else if url.path() == "/" {
        "a dictionary of origins, as up to draft -00, whose verifiers add the well-known path. \
         A verifier of draft -01 fetches the keys from that very URL"
    } else {
        "a dictionary of JWKS URLs, as in draft -01. \
         A verifier of an earlier draft expects an origin or a bare string"
    };
    Some(format!("`Signature-Agent` is {form}."))
}

fn item(value: &str, key: &str) -> Result<Item, String> {
    if value.starts_with('"') {
        return Parser::new(value).parse().map_err(|_| "is a malformed string".into());
    }
    let members: Dictionary =
        Parser::new(value).parse().map_err(|_| "is no structured dictionary".to_owned())?;
    match members.into_iter().find(|(name, _)| name.as_str() == key) {
        Some((_, ListEntry::Item(item))) => Ok(item),
        Some(_) => Err(format!("has a list as its member {}", quoted(key))),
        None => Err(format!("has no member {}", quoted(key))),
    }
}

fn is_https(text: &str) -> bool {
    let has_scheme = text.get(..8).is_some_and(|start| start.eq_ignore_ascii_case("https://"));
    has_scheme && !text.contains(' ') && url::Url::parse(text).is_ok()
}
