//! Whether a message's signature is valid and, if not, why: the checks of `signing`, and a search
//! of `readings` for the bytes that were signed.

mod answer;
mod derive;
mod encoding;
mod proof;
mod reasons;
mod search;
mod trials;
mod words;

pub use answer::Verification;
pub(crate) use search::account_for;
use sigdiff_core::Profile;

use crate::case::{BaseInput, Case, Input};
use crate::http::Body;
use crate::readings::hops::Hints;
use crate::signing::{Checklist, DigestCheck, Key, Notes, Signature, quoted, token_of};

/// What a message does not say about how to judge it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Told from the `tag` and the signature's alphabet, if not given.
    pub profile: Option<Profile>,
    /// Whether to follow AdCP's checklist for webhooks, whatever the `tag` says.
    pub is_webhook: bool,
    /// The Unix time at which to judge `created` and `expires`. Without it, age is a remark.
    pub now: Option<i64>,
    /// What senders call the server's root. It is only a hint for the search.
    pub public_url: Option<String>,
    /// The signature base that the other side logged.
    pub their_base: Option<String>,
    /// Whether to leave a failed signature unexplained. The verdict is the same, and comes at once.
    pub skips_search: bool,
}

/// Judges the signature of `input.message`. With no keys, it checks all that needs none.
pub fn verify(input: &BaseInput, body: &Body, keys: &[Key], options: &Options) -> Verification {
    let (message, mut notes) = (&input.message, Notes::default());
    let signature = Signature::read(message, input.label.as_deref(), &mut notes);
    let (profile, is_webhook) = rules_for(signature.as_ref(), options);
    let mut answer = Verification::under(profile, is_webhook);
    let is_covered =
        signature.as_ref().is_some_and(|signature| signature.covers(&["content-digest"]));
    DigestCheck { message, body, profile, is_covered }.run(&mut notes);
    let Some(signature) = &signature else { return answer.with(notes, false) };

    let checklist = Checklist { message, body, signature, profile, is_webhook, now: options.now };
    checklist.run(&mut notes);
    if !signature.other_labels.is_empty() {
        let others =
            Vec::from_iter(signature.other_labels.iter().map(|label| quoted(label))).join(", ");
        notes.remark(format!(
            "Only {} was checked. --label picks another signature: {others}.",
            quoted(&signature.label)
        ));
    }
    let input = BaseInput { message: signature.with_plain_token(message), ..input.clone() };
    let case = Case::new(profile, sigdiff_core::Role::Verifier, Input::Base(Box::new(input)));
    let received = derive::Received::of(&case, &mut notes);
    let hints = Hints {
        public_url: options.public_url.as_deref(),
        their_base: options.their_base.as_deref(),
        body_length: body.length(),
    };
    let inquiry = proof::Inquiry {
        signature,
        keys,
        received: &received,
        hints,
        searches: !options.skips_search,
    };
    let outcome = inquiry.run();
    let proof = outcome.as_ref().ok();
    let is_readable =
        encoding::check(signature, keys, proof.map(|proof| &proof.spelling), profile, &mut notes);
    reasons::of_keys(&inquiry, &checklist, proof, &mut notes);
    match &outcome {
        Ok(proof) => reasons::of_proof(&inquiry, proof, &mut answer, &mut notes),
        Err(tried) if is_readable => reasons::of_failure(&inquiry, tried, &mut notes),
        Err(_) => {}
    }
    reasons::of_their_base(&inquiry, proof, &mut answer, &mut notes);
    if proof.is_some() && notes.problems.is_empty() {
        answer.pitfalls = reasons::pitfalls(signature, message);
    }
    answer.received_base = received.base.clone().filter(|_| received.is_whole);
    answer.with(notes, proof.is_some())
}

/// The profile, and whether the message is an AdCP webhook. All 3.x webhooks follow 3.0.
fn rules_for(signature: Option<&Signature>, options: &Options) -> (Profile, bool) {
    let tag = signature.and_then(|signature| signature.param("tag")).unwrap_or_default();
    let token = signature.and_then(|signature| signature.value.as_deref()).map_or("", token_of);
    let is_standard = token.contains(['+', '/', '=']) && !token.contains(['-', '_']);
    let told = match tag.starts_with("adcp/") {
        true if is_standard => Profile::Adcp32,
        true => Profile::Adcp30,
        false if options.is_webhook => Profile::Adcp30,
        false => Profile::Rfc9421,
    };
    let profile = options.profile.unwrap_or(told);
    let is_webhook =
        profile.is_adcp() && (options.is_webhook || tag.starts_with("adcp/webhook-signing"));
    (if is_webhook { Profile::Adcp30 } else { profile }, is_webhook)
}

#[cfg(test)]
mod tests;
