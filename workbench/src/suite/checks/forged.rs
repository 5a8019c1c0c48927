//! Requests that anyone can make without the key, and signatures that are not well formed.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use super::demands::Basis;
use super::edits::has_param;
use super::variant::Check::{BadSignature, Malformed, Unsigned, WrongAlgorithm};
use super::variant::{Act, Variant};
use crate::case::sketch::{Draft, Edit, Sketch};
use crate::signing::{Hash, TestKey, any_base64};

/// A verifier that accepts this one checks no signature at all.
pub(crate) const BY_OTHER_KEY: &str = "signature-by-other-key";
pub(crate) const FLIPPED: &str = "signature-flipped";

pub(super) fn variants(draft: &Draft) -> Vec<Variant> {
    let forgeries = bad_signatures().into_iter().chain(wrong_algorithms());
    let mut all = Vec::from(unsigned());
    all.extend(forgeries.map(|variant| variant.forgery().per_algorithm()));
    all.push(other_keys_algorithm());
    all.extend(malformed(draft));
    all
}

#[rustfmt::skip]
fn unsigned() -> [Variant; 3] {
    let without = |name, what, fields: &'static [&str]| {
        let remove = |draft: &mut Draft| draft.lines.retain(|line| !fields.iter().any(|it| line.is_header(it)));
        Unsigned.variant(name, what, Act::after(move |it| it.draft.iter_mut().for_each(remove))).forgery()
    };
    [
        without("unsigned", "a request with no signature", &["signature", "signature-input"]),
        without("unsigned-input-alone", "a Signature-Input with no Signature", &["signature"]),
        without("unsigned-signature-alone", "a Signature with no Signature-Input", &["signature-input"]),
    ]
}

#[rustfmt::skip]
fn bad_signatures() -> [Variant; 6] {
    [
        (BY_OTHER_KEY, "a signature by another key", Act::OtherKey),
        (FLIPPED, "a signature with a bit flipped", Act::Spoil(|bytes| bytes[8] ^= 1)),
        ("signature-end-flipped", "a signature with its last bit flipped", Act::Spoil(|bytes| bytes.iter_mut().rev().take(1).for_each(|last| *last ^= 1))),
        ("signature-cut", "the first half of a signature", Act::Spoil(|bytes| bytes.truncate(bytes.len() / 2))),
        ("signature-empty", "an empty signature", Act::Spoil(Vec::clear)),
        ("signature-zero", "a signature of all zeros", Act::Spoil(|bytes| bytes.fill(0))),
    ]
    .map(|(name, what, act)| BadSignature.variant(name, what, act))
}

fn wrong_algorithms() -> [Variant; 4] {
    let none = Act::Forge("none", |_, _| Some(Vec::new()));
    let hmac = |name, form: &str, forge| {
        let what = format!("an HMAC whose secret is the public key{form}");
        WrongAlgorithm.variant(name, what, Act::Forge("hmac-sha256", forge))
    };
    [
        WrongAlgorithm.variant("alg-none", "alg=\"none\" with no signature", none),
        hmac("alg-hmac-of-pem", "", |key, base| {
            Some(Hash::Sha256.hmac(key.public_pem()?.as_bytes(), base))
        }),
        hmac("alg-hmac-of-der", " in DER", |key, base| Some(Hash::Sha256.hmac(&der(key)?, base))),
        hmac("alg-hmac-of-bytes", "'s bytes", |key, base| {
            Some(Hash::Sha256.hmac(&any_base64(key.public_jwk()["x"].as_str()?)?, base))
        }),
    ]
}

fn der(key: &TestKey) -> Option<Vec<u8>> {
    let pem = key.public_pem()?;
    STANDARD.decode(String::from_iter(pem.lines().filter(|line| !line.starts_with('-')))).ok()
}

/// The key did sign it, so it does no harm by itself.
fn other_keys_algorithm() -> Variant {
    let variant =
        WrongAlgorithm.variant("alg-swapped", "an alg that is not its key's", Act::OtherAlg);
    variant.against(Basis::must("RFC 9421 3.2")).in_group("alg-agrees")
}

#[rustfmt::skip]
fn malformed(draft: &Draft) -> Vec<Variant> {
    let row = |name, what, cite, reading, act| {
        Malformed.variant(name, what, act).against(Basis::must(cite)).in_group(reading).showing_reading(reading)
    };
    let covering = |identifier| Act::before(move |it| it.apply(Edit::CoverAgain(identifier)));
    let mut all = vec![
        row("covered-field-absent", "a signature that covers a field which is absent", "RFC 9421 2.5", "missing-as-empty", covering("\"x-absent\"")),
        row("component-repeated", "a signature that covers a component twice", "RFC 9421 2.5", "components-unchecked", Act::before(repeat_a_component)),
        row("component-unknown", "a signature that covers an unknown derived component", "RFC 9421 2.5", "components-unchecked", covering("\"@unknown\"")),
        row("token-with-junk", "a signature with a ! in its base64", "RFC 8941 4.2.7", "token-unchecked", Act::Token(|token| token.insert(token.len() / 2, '!'))),
        row("token-of-one-symbol", "the signature :A:", "RFC 8941 4.2.7", "token-unchecked", Act::Token(|token| *token = "A".into())),
    ];
    if has_param(draft, "created") {
        all.extend([
            row("created-quoted", "a created that is a string", "RFC 9421 2.3", "parameters-unchecked", Act::Created("\"NOW\"")),
            row("created-huge", "a created of 20 digits", "RFC 8941 4.2.4", "parameters-unchecked", Act::Created("99999999999999999999")),
            Malformed.variant("created-negative", "a negative created", Act::Created("-1")).against(Basis::open()),
        ]);
    }
    all
}

fn repeat_a_component(sketch: &mut Sketch) {
    for list in sketch.draft.iter_mut().map(|draft| &mut draft.list) {
        list.components.extend(list.components.first().cloned());
    }
}
