//! The request of a check: the twin of one that the verifier accepts, signed apart and changed.

use std::ops::Neg as _;

use super::form::Form;
use super::live::{LiveRequest, base_under, encoded};
use super::quirks::Quirks;
use super::verifier::{is_accepted, verdict};
use super::wire::Wire;
use crate::case::sketch::{Component, Edit, Sketch, key_of};
use crate::case::{Answer, Case, Exchange, param_text};
use crate::readings::{Applied, Derivation};
use crate::signing::{Algorithm, Hash, TestKey};
use crate::suite::checks::edits::{name_algorithm, now, relabel, set_param};
use crate::suite::checks::{Act, Beside, DIGEST, Replay};
use crate::support::error::Error;

/// A request that is signed as the verifier reads it, which is under `readings`.
#[derive(Clone, Copy)]
pub(super) struct Twin<'a> {
    pub wire: Wire<'a>,
    pub case: &'a Case,
    pub quirks: &'a Quirks,
    pub readings: &'a [Applied],
}

impl Twin<'_> {
    /// The verifier's verdict on the request with this change.
    pub fn put(self, act: &Act) -> Result<Answer, Error> {
        let live = match LiveRequest::new(self.wire, self.case, self.quirks.algorithm) {
            Ok(live) => live,
            Err(why) => return Ok(Answer::Skip(why)),
        };
        let Some(requests) = self.requests(live, act) else {
            return Ok(Answer::Skip("the change does not apply to it".into()));
        };
        let mut answer: Option<Answer> = None;
        for request in requests {
            if answer.is_some_and(|answer| !is_accepted(&answer)) {
                return Ok(Answer::Skip("it does not accept the request the first time".into()));
            }
            let heard = self.wire.send(&[request])?.remove(0);
            if heard.is_void {
                return self.put(act);
            }
            answer = Some(verdict(heard.answer));
        }
        Ok(answer.expect("there is at least one request"))
    }

    /// One, or for a replay two.
    fn requests(self, mut live: LiveRequest, act: &Act) -> Option<Vec<Exchange>> {
        let form = Form::of(&live, self.quirks);
        let base = self.base_to_sign(&mut live, act)?;
        let key = self.wire.key(live.algorithm);
        let mut signature = match act {
            Act::OtherKey => form.sign(TestKey::other(live.algorithm), &base),
            Act::Forge(_, forge) => forge(key, base.as_bytes())?,
            _ => form.sign(key, &base),
        };
        match act {
            Act::Spoil(spoil) => spoil(&mut signature),
            Act::Beside { other: Beside::Weaker(_), .. } => signature[8] ^= 1,
            Act::After(change) => change(&mut live.sketch),
            Act::Body(change) => live.replace_body(change(live.body.as_deref()?)),
            _ => {}
        }
        let mut token = form.write(&signature);
        if let Act::Token(spoil) = act {
            spoil(&mut token);
        }
        let request = live.to_verify(&token);
        Some(match *act {
            Act::Replay(replay) => vec![request, again(live, &form, &signature, replay)?],
            Act::Beside { other, is_first } => vec![self.beside(live, request, other, is_first)?],
            _ => vec![request],
        })
    }

    /// Makes the changes that come before signing.
    fn base_to_sign(self, live: &mut LiveRequest, act: &Act) -> Option<String> {
        let base = |sketch: &Sketch| base_under(&Derivation::of(&sketch.to_case()), self.readings);
        match act {
            Act::Before(change) => change(&mut live.sketch),
            Act::Forge(name, _) => name_algorithm(&mut live.sketch, name),
            Act::OtherAlg => {
                let is_ed25519 = live.algorithm == Algorithm::Ed25519;
                let other =
                    if is_ed25519 { Algorithm::EcdsaP256Sha256 } else { Algorithm::Ed25519 };
                name_algorithm(&mut live.sketch, other.name());
            }
            Act::WithParam(key) => {
                let value = live.param(key, self.wire.demands).unwrap_or("x".into());
                live.sketch.apply(Edit::Param(&param_text(key, &value)));
            }
            Act::Digest { value, member } => set_digest(live, value, *member)?,
            Act::SignedAs(change) => {
                let mut other = live.sketch.clone();
                change(&mut other);
                return base(&other);
            }
            Act::LineLeftOut(position) => {
                let base = base(&live.sketch)?;
                let lines = base.split('\n').enumerate().filter(|(at, _)| at != position);
                return Some(Vec::from_iter(lines.map(|(_, line)| line)).join("\n"));
            }
            // The core would write no base with such a value.
            Act::Created(value) => {
                let (base, value) = (base(&live.sketch)?, value.replace("NOW", &now().to_string()));
                let params = &live.sketch.draft.as_ref()?.list.params;
                let old = params.iter().find(|param| key_of(param) == "created")?.clone();
                set_param(&mut live.sketch, "created", |_| value.clone());
                return Some(base.replace(&old, &format!("created={value}")));
            }
            _ => {}
        }
        base(&live.sketch)
    }

    fn beside(
        self,
        mut second: LiveRequest,
        mut request: Exchange,
        other: Beside,
        is_first: bool,
    ) -> Option<Exchange> {
        let (form, algorithm) = (Form::of(&second, self.quirks), second.algorithm);
        let nonce = second.param("nonce", self.wire.demands)?;
        set_param(&mut second.sketch, "nonce", |_| nonce.to_string());
        let key = match other {
            Beside::Weaker(components) => {
                second.sketch.apply(Edit::Components(components));
                // Told which one to verify, a verifier has no choice to get wrong.
                request.label = None;
                self.wire.key(algorithm)
            }
            Beside::Foreign => {
                let edits = ["keyid=\"someone-else\"", "tag=\"another-service\""].map(Edit::Param);
                edits.into_iter().for_each(|edit| second.sketch.apply(edit));
                TestKey::other(algorithm)
            }
        };
        let token = form.write(&form.sign(key, &base_under(&second.derivation(), self.readings)?));
        let list = second.sketch.draft?.list.join();
        for (name, value) in &mut request.message.headers {
            let member = match &*name.to_ascii_lowercase() {
                "signature-input" => format!("second={list}"),
                "signature" => format!("second=:{token}:"),
                _ => continue,
            };
            *value =
                if is_first { format!("{member}, {value}") } else { format!("{value}, {member}") };
        }
        Some(request)
    }
}

/// The request as someone who saw it can send it again.
fn again(
    mut live: LiveRequest,
    form: &Form<'_>,
    signature: &[u8],
    replay: Replay,
) -> Option<Exchange> {
    let token = form.write(signature);
    let token = match replay {
        Replay::Same => token,
        Replay::Respelled => respelled(&token)?,
        Replay::Relabelled => {
            relabel(live.sketch.draft.as_mut()?, "again");
            token
        }
        Replay::OtherS => form.write(&with_other_s(signature, live.algorithm)?),
    };
    Some(live.to_verify(&token))
}

/// The same bytes with a spare bit set, which RFC 8941 4.2.7 has a parser take.
fn respelled(token: &str) -> Option<String> {
    let symbols = token.trim_end_matches('=');
    let (last, rest) =
        symbols.as_bytes().split_last().filter(|_| !symbols.len().is_multiple_of(4))?;
    // The spare bits were zero, so the next symbol in the alphabet is the next character.
    Some(format!("{}{}{}", &symbols[..rest.len()], char::from(last + 1), &token[symbols.len()..]))
}

fn with_other_s(signature: &[u8], algorithm: Algorithm) -> Option<Vec<u8>> {
    match algorithm {
        Algorithm::EcdsaP256Sha256 => {
            let (r, s) = p256::ecdsa::Signature::from_slice(signature).ok()?.split_scalars();
            Some(p256::ecdsa::Signature::from_scalars(r, s.neg()).ok()?.to_vec())
        }
        Algorithm::EcdsaP384Sha384 => {
            let (r, s) = p384::ecdsa::Signature::from_slice(signature).ok()?.split_scalars();
            Some(p384::ecdsa::Signature::from_scalars(r, s.neg()).ok()?.to_vec())
        }
        _ => None,
    }
}

/// See [`Act::Digest`].
pub(super) fn set_digest(
    live: &mut LiveRequest,
    template: &str,
    member: Option<&str>,
) -> Option<()> {
    let (body, profile) = (live.body.as_deref()?, live.sketch.profile);
    // A member is read as RFC 8941 has it, whatever the profile's alphabet.
    let profile = if member.is_some() { sigdiff_core::Profile::Rfc9421 } else { profile };
    let digests = [
        ("TRUE512", Hash::Sha512, body),
        ("FALSE256", Hash::Sha256, "another body"),
        ("EMPTY256", Hash::Sha256, ""),
    ];
    let value = digests.iter().fold(template.to_owned(), |value, (word, hash, body)| {
        value.replace(word, &encoded(&hash.of(body.as_bytes()), profile))
    });
    let draft = live.sketch.draft.as_mut()?;
    draft.lines.iter_mut().find(|line| line.is_header(DIGEST))?.value = value;
    if let Some(member) = member {
        let covered = draft.list.components.iter_mut().find(|it| it.name() == DIGEST)?;
        *covered = Component::of(&format!("\"{DIGEST}\";key=\"{member}\""));
    }
    Some(())
}
