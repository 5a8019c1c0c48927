//! Whether a message's signature is valid and, if not, why: the rules of `profile`, and a search
//! of `readings` for the bytes that were signed.

mod answer;
mod capitals;
mod cavage;
mod derive;
mod encoding;
mod key_use;
mod proof;
mod reasons;
mod rebuilt_query;
mod scope;
mod search;
mod trials;
mod words;

use std::sync::Arc;

pub use answer::Verification;
use cavage::Cavage;
use derive::Received;
use scope::Moment;
pub(crate) use search::account_for;
use sigdiff_core::Role;

use crate::case::{BaseInput, Message};
use crate::http::{Body, lines_of};
use crate::profile::{Choice, Evidence, Policy, Rules};
use crate::readings::hops::Hints;
use crate::signing::{
    BodyCover, Check, Key, Notes, Secret, Signature, Step, cavage_params, quoted,
};

/// What a message does not say about how to judge it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Recognized by the message's `tag` or fields, if not given.
    pub policy: Option<Arc<Policy>>,
    /// Whether to follow the profile's rules for webhooks, whatever the `tag` says.
    pub is_webhook: bool,
    /// The Unix time at which to judge `created` and `expires`.
    pub now: Option<i64>,
    /// When the message was captured. It stands in for `now`. With neither, age is a remark.
    pub captured_at: Option<i64>,
    /// Whether the capture had the query only as names and values, so that its spelling is a guess.
    pub is_query_rebuilt: bool,
    /// An HMAC secret, beside the keys.
    pub secret: Option<Secret>,
    /// What senders call the server's root. It is only a hint for the search.
    pub public_url: Option<String>,
    /// The signature base that the other side logged.
    pub their_base: Option<String>,
    /// Whether a verdict is wanted though the body cannot be checked.
    pub headers_only: bool,
    /// Whether the message's other signatures must verify too, where they name one of the keys.
    pub judges_every_signature: bool,
    /// Whether to leave a failed signature unexplained. The verdict is the same, and comes at once.
    pub skips_search: bool,
}

/// Judges the signature of `input.message`. With no keys, it checks all that needs none.
pub fn verify(input: &BaseInput, body: &Body, keys: &[Key], options: &Options) -> Verification {
    let with_secret =
        options.secret.as_ref().map(|it| Vec::from_iter(keys.iter().cloned().chain(it.keys())));
    let keys = with_secret.as_deref().unwrap_or(keys);
    let (message, mut notes) = (&input.message, Notes::default());
    let is_cavage =
        options.policy.is_none() && !options.is_webhook && cavage_params(message).is_some();
    let cavage = is_cavage.then(|| Cavage::read(message, &mut notes)).flatten();
    let (given, is_label_free) = (options.policy.as_deref(), input.label.is_none());
    let chosen = is_label_free.then(|| Choice::label(given, message)).flatten();
    let chosen = chosen.map(|label| BaseInput { label: Some(label), ..input.clone() });
    let input = chosen.as_ref().unwrap_or(input);
    let standard = (!is_cavage)
        .then(|| Signature::read(message, input.label.as_deref(), &mut notes))
        .flatten();
    let signature = standard.as_ref().or(cavage.as_ref().map(|cavage| &cavage.signature));
    let choice = match is_cavage {
        true => Choice { rules: &Rules::none("cavage"), is_webhook: false, recognized_by: None },
        false => Choice::of(given, options.is_webhook, message, signature),
    };
    let (rules, profile) = (choice.rules, choice.rules.bytes);
    let mut answer = Verification::under(choice);
    check_one_host(message, &mut notes);
    let components = signature.map_or(&[][..], |signature| &signature.components);
    let cover = BodyCover::of(message, body, profile, components, &mut notes);
    let Some(signature) = signature else { return answer.with(rules, notes, false) };

    let now = options.now.or(options.captured_at);
    let evidence = Evidence { message, request: input.request.as_ref(), body, signature, now };
    rules.judge(&evidence, Role::Verifier, &mut notes);
    cavage.iter().zip(now).for_each(|(cavage, now)| cavage.remark_on_age(now, &mut notes));
    let times = [
        (options.now, "the time given"),
        (options.captured_at, "the time of the capture"),
        (signature.time("created"), "its own `created`"),
        (cavage.as_ref().and_then(|cavage| cavage.date), "its own `Date`"),
    ];
    answer.keyid = signature.param("keyid");
    answer.set_moment(Moment::first(times, signature.time("expires")));
    answer.protects = scope::protected(signature, message, &cover);
    answer.set_body(cover, options.headers_only, &mut notes);

    let received = match &cavage {
        Some(cavage) => Received::of_cavage(cavage, &mut notes),
        None => Received::of(input, signature, profile, &mut notes),
    };
    let hints = Hints {
        public_url: options.public_url.as_deref(),
        their_base: options.their_base.as_deref(),
        body: body.bytes(),
    };
    let inquiry = proof::Inquiry {
        signature,
        cavage: cavage.as_ref(),
        keys,
        secret: options.secret.as_ref(),
        received: &received,
        hints,
        searches: !options.skips_search,
    };
    let mut outcome = inquiry.run();
    if options.is_query_rebuilt && signature.covers(&["@target-uri", "@request-target", "@query"]) {
        let readings = outcome.as_mut().ok().and_then(|proof| proof.readings.as_mut());
        let differs = readings.is_some_and(|all| rebuilt_query::set_aside(all, &received));
        answer.set_rebuilt_query(differs, &mut notes);
    }
    let proof = outcome.as_ref().ok();
    let is_readable = encoding::check(&inquiry, proof, profile, &mut notes);
    reasons::of_keys(&inquiry, rules, &evidence, proof, &mut notes);
    match &outcome {
        Ok(proof) => reasons::of_proof(&inquiry, proof, &mut answer, &mut notes),
        Err(tried) if is_readable => reasons::of_failure(&inquiry, tried, &mut notes),
        Err(_) => {}
    }
    reasons::of_their_base(&inquiry, proof, &mut answer, &mut notes);
    // AdCP has a verifier ignore other labels.
    let judges_others = options.judges_every_signature && is_label_free && !profile.is_adcp();
    let others = if judges_others { keys } else { &[] };
    check_other_signatures(input, body, signature, others, options, &mut answer, &mut notes);
    if proof.is_some() && notes.problems.is_empty() {
        answer.pitfalls = reasons::pitfalls(signature, message);
    }
    answer.received_base = received.base.clone().filter(|_| received.is_whole);
    answer.replay = proof.and_then(|proof| rules.replay(&evidence, &proof.base));
    answer.with(rules, notes, proof.is_some())
}

/// RFC 9112 3.2. Two hops may each take another line, and only one of them is signed.
fn check_one_host(message: &Message, notes: &mut Notes) {
    let [hosts, authorities] =
        ["host", ":authority"].map(|name| Vec::from_iter(lines_of(&message.headers, name)));
    let differ = hosts.iter().zip(&authorities).any(|(a, b)| !a.eq_ignore_ascii_case(b));
    if message.status.is_none() && (hosts.len() > 1 || authorities.len() > 1 || differ) {
        notes
            .problem(
                Check::Syntax,
                Step::Unlisted,
                "The request names its host more than once, in `Host` or `:authority`.",
            )
            .mend("Send one `Host`. A server must refuse a request with two (RFC 9112 3.2).");
    }
}

/// Another signature must verify if it names one of `keys`. A key without a `kid` is taken to be
/// that of the first signature's `keyid`, or a proxy's signature would be blamed under it.
fn check_other_signatures(
    input: &BaseInput,
    body: &Body,
    first: &Signature,
    keys: &[Key],
    options: &Options,
    answer: &mut Verification,
    notes: &mut Notes,
) {
    let mut skipped = Vec::new();
    for label in &first.other_labels {
        let other = Signature::read(&input.message, Some(label), &mut Notes::default());
        let keyid = other.and_then(|other| other.param("keyid"));
        let is_named = |key: &Key| {
            key.answers_to(keyid.as_deref())
                && (keyid == first.param("keyid") || (key.id.is_some() && keyid.is_some()))
        };
        if !keys.iter().any(is_named) {
            skipped.push(quoted(label));
            continue;
        }
        let input = BaseInput { label: Some(label.clone()), ..input.clone() };
        // It was made for someone else, so it need not follow the profile that was named.
        let policy = options.policy.as_ref().map(|policy| Policy::of(policy.bytes));
        let options = Options {
            policy,
            skips_search: true,
            secret: None,
            their_base: None,
            ..options.clone()
        };
        answer.add_other(label, verify(&input, body, keys, &options), notes);
    }
    if !skipped.is_empty() {
        let (label, skipped) = (quoted(&first.label), skipped.join(", "));
        notes.remark(format!(
            "The verdict is on {label}. --label picks a signature that was not checked: {skipped}."
        ));
    }
    if first.has_more_labels && !keys.is_empty() {
        answer.leave_unchecked("signatures", "the message has more than nine signatures".into());
    }
}

#[cfg(test)]
mod musts;
#[cfg(test)]
mod tests;
