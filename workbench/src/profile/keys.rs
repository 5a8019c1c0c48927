//! The algorithm and the key of a signature.

use super::evidence::{Breach, FORBIDS, NEEDS, as_asked};
use super::requirement::{Demand, Requirement};
use crate::signing::{Algorithm, Check, Key, Purpose, Signature, Step, quoted};

/// An `alg` that RFC 9421 does not register.
pub(super) fn unregistered(signature: &Signature) -> Option<Breach<'static>> {
    let name = signature.param("alg")?;
    let mend = match signature.algorithm() {
        Some(meant) if meant.name() == name => return None,
        Some(meant) => format!("Write `alg=\"{meant}\"`. A JWK's `alg` has other names."),
        None => format!("Use one of {}.", names(Algorithm::ALL, ", ")),
    };
    let text = format!("`alg` is {}, which is no name that RFC 9421 registers.", quoted(&name));
    Some(Breach::new(None, (Check::Algorithm, Step::Algorithm), text, mend))
}

/// What makes a key unfit for this signature under every profile.
pub(super) fn unfit(key: &Key, signature: &Signature) -> Option<Breach<'static>> {
    let fault =
        |check, text: String, mend| Breach::new(None, (check, Step::KeyPurpose), text, mend);
    if let Some(purpose) = key.purpose.as_ref().filter(|purpose| purpose.contradicts_itself) {
        let stated = quoted(purpose.alg.as_deref().unwrap_or_default());
        let text = format!("The JWK's `alg`, {stated}, does not go with its `kty` and `crv`.");
        return Some(fault(
            Check::Policy,
            text,
            "Publish the key again, with the `alg` of its type.",
        ));
    } else if let Err(why) = &key.material {
        return Some(fault(Check::Key, format!("The key cannot be used: {why}."), ""));
    }
    let named = signature.algorithm().filter(|named| !key.algorithms().contains(named))?;
    let text = format!("`alg` names {named}, but the key is for {}.", key.algorithms().first()?);
    let mend = "Name the algorithm that the key is for, or use the right key.";
    Some(fault(Check::Algorithm, text, mend))
}

/// `used` is the algorithm that made the signature, where the key has proved that.
pub(super) fn breach<'a>(
    rule: &'a Requirement,
    profile: &str,
    signature: &Signature,
    (key, used): (&Key, Option<Algorithm>),
) -> Option<Breach<'a>> {
    let asked = as_asked(profile, rule, NEEDS);
    let (step, text, mend) = match &rule.demand {
        // An `alg` has been judged without the key.
        Demand::Algorithms(allowed) if signature.algorithm().is_none() => {
            let possible = key.algorithms().iter().find(|it| allowed.contains(it));
            let used = used.or(possible.or(key.algorithms().first()).copied())?;
            return algorithm(rule, profile, used);
        }
        Demand::ThumbprintKeyId => {
            let keyid = signature.param("keyid")?;
            let thumbprint = key.thumbprint().filter(|thumbprint| *thumbprint != keyid)?;
            let text =
                format!("`keyid` is {}, not the key's thumbprint, which {asked}.", quoted(&keyid));
            (Step::KeyId, text, format!("Write `keyid=\"{thumbprint}\"` (RFC 7638)."))
        }
        Demand::KeyMember { name, values } => {
            // Only a JWK says what it is for.
            let stated = stated(key.purpose.as_ref()?, name);
            if values.iter().any(|value| Some(&**value) == stated) {
                return None;
            }
            let text = format!("The JWK's `{name}` lacks `\"{}\"`, which {asked}.", values[0]);
            (Step::KeyPurpose, text, "Sign with a key that is published for this purpose.".into())
        }
        _ => return None,
    };
    Some(Breach::new(Some(rule), (Check::Policy, step), text, mend))
}

pub(super) fn algorithm<'a>(
    rule: &'a Requirement,
    profile: &str,
    used: Algorithm,
) -> Option<Breach<'a>> {
    let Demand::Algorithms(allowed) = &rule.demand else { return None };
    (!allowed.contains(&used)).then(|| {
        let text = format!("The algorithm is {used}, which {}.", as_asked(profile, rule, FORBIDS));
        let mend = format!("Sign with {}.", names(allowed, " or "));
        Breach::new(Some(rule), (Check::Policy, Step::Algorithm), text, mend)
    })
}

fn stated<'a>(purpose: &'a Purpose, member: &str) -> Option<&'a str> {
    match member {
        "use" => purpose.usage.as_deref(),
        "key_ops" => purpose.may_verify.then_some("verify"),
        "adcp_use" => purpose.adcp_use.as_deref(),
        "alg" => purpose.alg.as_deref(),
        _ => None,
    }
}

fn names(algorithms: &[Algorithm], between: &str) -> String {
    Vec::from_iter(algorithms.iter().map(|algorithm| algorithm.name())).join(between)
}
