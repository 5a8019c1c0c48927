//! How the signature is written.

use sigdiff_core::{Profile, token};

use super::proof::{Inquiry, Proof};
use crate::signing::{
    Algorithm, Check, Key, Notes, Primitive, Spelling, Step, alphabet, looks_redacted, token_of,
};

/// Returns whether the token can be a signature at all.
pub(super) fn check(
    inquiry: &Inquiry<'_>,
    proof: Option<&Proof<'_>>,
    profile: Profile,
    notes: &mut Notes,
) -> bool {
    let signature = inquiry.signature;
    let Some(value) = &signature.value else { return false };
    let text = token_of(value);
    if *value != format!(":{text}:") {
        notes
            .problem(Check::Syntax, Step::Parse, "The signature does not stand between colons.")
            .mend("The form is `Signature: sig1=:BASE64:`.");
    }
    let decoded = token::decode(text, profile, &mut Vec::new())
        .map(|token| (token.bytes().len(), token.is_canonical()));
    let step = if decoded.is_ok() { Step::Signature } else { Step::Parse };
    let lengths = lengths(inquiry);
    let likeliest =
        proof.map(|proof| proof.spelling.clone()).or_else(|| likeliest(inquiry, &lengths));
    let mut fault =
        |text: String, mend: &str| notes.problem(Check::Encoding, step, text).mend(mend);
    match (likeliest.as_ref().map(|spelling| &spelling.slips[..]), decoded) {
        (Some(slips @ [_, ..]), _) => {
            for slip in slips {
                let mend = inquiry
                    .cavage
                    .map_or(slip.mend, |_| "Encode the raw bytes in standard base64, once.");
                fault(format!("The signature {}.", slip.what), mend);
            }
        }
        (None, _) if looks_redacted(text) => fault(
            "The signature looks redacted or cut short, so it cannot be checked.".into(),
            "Take the message from a place that keeps the whole `Signature` field.",
        ),
        (_, Err(error)) => fault(
            format!("The signature is not written as {profile} demands: {error}."),
            alphabet(profile),
        ),
        (None, Ok((length, _))) => {
            let wanted = match (signature.algorithm(), &lengths[..]) {
                (Some(algorithm), [wanted]) => format!("{algorithm} gives {wanted}"),
                (_, [wanted]) => format!("the key gives {wanted}"),
                _ => "no such key gives that".into(),
            };
            fault(
                format!("The signature has {length} bytes; {wanted}."),
                "Check that it was copied whole, and that the signer sends the raw signature.",
            );
        }
        (Some([]), Ok((_, false))) => notes.remark(format!(
            "The signature's spelling is only tolerated, and a strict verifier refuses it. {}",
            alphabet(profile)
        )),
        (Some([]), Ok((_, true))) => {}
    }
    likeliest.is_some()
}

/// The lengths that the signature may have, by `alg` and by the keys.
fn lengths(inquiry: &Inquiry<'_>) -> Vec<usize> {
    let of_key = |key: &Key| {
        let usual = key.material.as_ref().map_or(0, |material| material.signature_length());
        inquiry.right_for(key).into_iter().map(move |primitive| match primitive {
            Primitive::Hmac(hash) => hash.length(),
            _ => usual,
        })
    };
    let named = inquiry.keys.iter().filter(|key| inquiry.is_named(key));
    let mut lengths = Vec::from_iter(named.flat_map(of_key));
    match inquiry.signature.algorithm() {
        Some(algorithm) => lengths.extend(algorithm.signature_lengths()),
        None if lengths.is_empty() => lengths
            .extend(Algorithm::ALL.iter().flat_map(|algorithm| algorithm.signature_lengths())),
        None => {}
    }
    lengths.sort_unstable();
    lengths.dedup();
    lengths
}

/// Random bytes do not pass for hex or DER, so a mistake that fits is likelier than none.
fn likeliest(inquiry: &Inquiry<'_>, lengths: &[usize]) -> Option<Spelling> {
    let fitting = |&length: &usize| {
        let mut all = inquiry.spellings(length).into_iter();
        all.find(|spelling| spelling.bytes.len() == length && spelling.is_evident())
    };
    lengths.iter().filter_map(fitting).max_by_key(|spelling| spelling.slips.len())
}
