//! Whether a JWK lets its key verify this signature (RFC 9421 3.2, RFC 7517 4.2 to 4.4).

use crate::signing::{Check, Key, Notes, Primitive, Step, quoted};

/// `wanted` is what the message says that it was signed with: any of these.
pub(super) fn check(key: &Key, wanted: Option<&[Primitive]>, notes: &mut Notes) {
    // A profile that demands more of a key has said it already, with its own rule.
    if notes.problems.iter().any(|problem| problem.step == Step::KeyPurpose) {
        return;
    }
    let mut fault = |check, text: String, mend: &str| {
        notes.problem(check, Step::KeyPurpose, text).mend(mend);
    };
    let purpose = key.purpose.clone().unwrap_or_default();
    let another = "Sign with a key that is published for signatures.";
    if let Some(usage) = purpose.usage.as_deref().filter(|&usage| usage != "sig") {
        fault(Check::Key, format!("The JWK's `use` is {}, not `sig`.", quoted(usage)), another);
    }
    if purpose.has_operations && !purpose.may_verify {
        fault(Check::Key, "The JWK's `key_ops` does not allow `verify`.".into(), another);
    }
    let mend = "Name the algorithm that the key is for, or use the right key.";
    match (purpose.alg.as_deref(), wanted) {
        (Some(alg), _) if key.primitive().is_none() => {
            let text =
                format!("The JWK's `alg`, {}, is no way to sign with such a key.", quoted(alg));
            fault(Check::Key, text, another);
        }
        (alg, Some(wanted @ [named, ..])) if key.primitives_among(wanted).is_empty() => {
            let own =
                alg.map_or("is of another type".into(), |alg| format!("is for {}", quoted(alg)));
            fault(
                Check::Algorithm,
                format!("The signature names {named}, but the key {own}."),
                mend,
            );
        }
        _ => {}
    }
}
