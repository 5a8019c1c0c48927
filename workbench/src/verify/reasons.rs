//! From what the keys showed to problems and remarks.

use sigdiff_core::Role;

use super::answer::Verification;
use super::proof::{Inquiry, Proof, Tried, as_before_an_editor};
use super::{key_use, search};
use crate::case::Message;
use crate::case::sketch::{Part, UrlParts};
use crate::profile::{Evidence, Rules};
use crate::readings::Applied;
use crate::signing::{Check, Key, Notes, Signature, Step, quoted};

/// Whether a key has the `keyid`, and may be used.
pub(super) fn of_keys(
    inquiry: &Inquiry<'_>,
    rules: &Rules,
    evidence: &Evidence<'_>,
    proof: Option<&Proof<'_>>,
    notes: &mut Notes,
) {
    let keyid = inquiry.signature.param("keyid");
    let named: Vec<_> =
        inquiry.keys.iter().filter(|key| key.answers_to(keyid.as_deref())).collect();
    let signer = proof.map(|proof| proof.key);
    let fits = |key: &&Key| {
        inquiry.signature.algorithm().is_some_and(|stated| key.algorithms().contains(&stated))
    };
    let meant = signer
        .filter(|key| inquiry.is_named(key))
        .or(named.iter().copied().find(fits))
        .or(named.first().copied());
    let name = |key: &Key| key.id.as_deref().map_or("one without a `kid`".into(), quoted);
    let keyid = quoted(&keyid.unwrap_or_default());
    if let Some(key) = meant {
        // Only an RSA key leaves the algorithm open.
        let used = proof.filter(|_| key.algorithms().len() > 1).and_then(|proof| {
            let (base, signature) = (proof.base.as_bytes(), &proof.spelling.bytes);
            key.algorithms().iter().copied().find(|&it| key.verifies(it, base, signature))
        });
        rules.judge_key(evidence, (key, used), Role::Verifier, notes);
        key_use::check(key, inquiry.wanted().as_deref(), notes);
    } else if !inquiry.keys.is_empty() {
        let known = Vec::from_iter(inquiry.keys.iter().take(8).map(name)).join(", ");
        let more = if inquiry.keys.len() > 8 { " and more" } else { "" };
        notes
            .problem(
                Check::Key,
                Step::KeyId,
                format!("No key has the `keyid` {keyid}. There are: {known}{more}."),
            )
            .mend("Fetch the signer's current keys, or have the signer name the right one.");
    }
    if let Some(key) = signer.filter(|key| !inquiry.is_named(key)) {
        notes
            .problem(
                Check::Key,
                Step::Signature,
                format!("The key {} made the signature, but `keyid` is {keyid}.", name(key)),
            )
            .mend("Have the signer name the key that it signs with.");
    }
}

pub(super) fn of_proof(
    inquiry: &Inquiry<'_>,
    proof: &Proof<'_>,
    answer: &mut Verification,
    notes: &mut Notes,
) {
    answer.signed_base = Some(proof.base.clone());
    if let Some(how) = inquiry.secret.and_then(|secret| secret.reading_of(proof.key)) {
        answer.secret = Some(how);
        notes.remark(format!("The secret was read as {how}."));
    }
    answer.mistakes.extend(proof.spelling.slips.iter().map(|slip| slip.name));
    for departure in &proof.departures {
        answer.mistakes.push(departure.name);
        notes.problem(Check::Algorithm, Step::Signature, &departure.text).mend(&departure.mend);
    }
    let Some(readings) = &proof.readings else {
        let text =
            "The signature is over their base, which no known reading makes of this message.";
        return notes
            .problem(Check::Base, Step::Signature, text)
            .mend("Compare the lines that differ, and find what changes that value.");
    };
    if !inquiry.received.is_whole && readings.is_empty() {
        notes.remark("What the message lacks was signed as empty. Some proxies drop a field that has no value.");
    }
    for applied in readings {
        answer.readings.push(applied.name());
        notes
            .problem(Check::Base, Step::Signature, sentence(applied, "The signer"))
            .mend(applied.reading().mend);
    }
}

pub(super) fn of_failure(inquiry: &Inquiry<'_>, tried: &Tried, notes: &mut Notes) {
    if inquiry.keys.is_empty() || !inquiry.received.is_whole {
        return;
    }
    let Tried { keys, ways, bases, is_key_right } = *tried;
    let under = match inquiry.secret {
        Some(secret) if secret.keys().count() == inquiry.keys.len() => {
            "the secret, as text, base64 or hex".into()
        }
        _ if keys > 1 => format!("any of {keys} keys"),
        _ => "the key".into(),
    };
    let (text, mend) = if !inquiry.searches {
        (
            "The signature does not verify. No cause was looked for.".into(),
            "Run `sigdiff verify` on the message.",
        )
    } else if ways == 0 {
        (
            format!("The signature cannot have been made by {under}, over any text."),
            "Ask the signer for the public half of the key that it signs with.",
        )
    } else {
        let what = format!(
            "Tried: {bases} bases, from up to three readings at once, and {ways} ways to sign the likeliest of them."
        );
        let cause = if is_key_right {
            "Its RSA padding opens under the key, so the key is right and a covered value has changed."
        } else {
            "Another key made it, or a covered value has changed."
        };
        (
            format!("No reading verifies under {under}. {cause} {what}"),
            "Check that the key is current. Behind a proxy, give --public-url. Else ask the signer for its base, and give it to --their-base.",
        )
    };
    notes.problem(Check::Key, Step::Signature, text).mend(mend);
}

/// Their base is evidence of its own where it is not what was signed.
pub(super) fn of_their_base(
    inquiry: &Inquiry<'_>,
    proof: Option<&Proof<'_>>,
    answer: &mut Verification,
    notes: &mut Notes,
) {
    let Some(theirs) = inquiry.hints.their_base else { return };
    let saved = as_before_an_editor(theirs);
    let is_theirs = |base: &String| saved[..2].contains(base);
    let Some(ours) = &inquiry.received.base else { return };
    if is_theirs(ours) {
        return notes.remark("Their base is the one that the message gives.");
    } else if proof.is_some_and(|proof| saved.contains(&proof.base)) {
        return notes.remark("Their base is the one that was signed.");
    }
    let found = search::find(
        &inquiry.received.derivation,
        &inquiry.received.known,
        inquiry.hints,
        |base| base == saved[1],
    );
    let readings = found.map(|(readings, _)| readings).unwrap_or_default();
    let mut causes: Vec<_> = readings
        .iter()
        .map(|applied| (sentence(applied, "Their code"), applied.reading().mend))
        .collect();
    if causes.is_empty() {
        causes.push(("No known reading gives it.".into(), "Compare the lines that differ."));
    }
    for (cause, mend) in causes {
        let text = format!("Their base differs from the one that the message gives. {cause}");
        match proof {
            Some(_) => notes.remark(format!("{text} {mend}")),
            None => notes.problem(Check::Base, Step::Unlisted, text).mend(mend),
        }
    }
    if proof.is_none() {
        answer.readings.extend(readings.iter().map(Applied::name));
    }
    answer.their_base = Some(saved[1].clone());
}

/// What verifiers commonly do to a valid message like this one.
pub(super) fn pitfalls(signature: &Signature, message: &Message) -> Vec<&'static str> {
    let url = UrlParts::split(message.url.as_deref().unwrap_or_default());
    let covers = |names: &[&str]| signature.covers(names);
    let has_path = covers(&["@target-uri", "@path", "@request-target"]);
    let has_query = covers(&["@target-uri", "@query", "@request-target"]);
    let all = [
        (
            has_path && url[Part::Path].contains('%'),
            "Frameworks hand it a decoded path. It needs the raw one.",
        ),
        (
            has_path && url[Part::Path].contains("//"),
            "Proxies and routers merge the doubled slash.",
        ),
        (
            has_query && url[Part::Query].contains(['%', '+', ';', '[']),
            "It may parse the query and write it again. It needs the raw one.",
        ),
        (
            covers(&["@target-uri", "@scheme"]) && url[Part::Scheme] == "https",
            "Behind a proxy that ends TLS it sees `http`. It needs the public scheme.",
        ),
        (
            covers(&["@target-uri", "@authority", "host"]),
            "Behind a proxy it may see another `Host`, or a path without its prefix.",
        ),
        (
            covers(&["content-digest"]),
            "It may hash a body that was parsed and written again. It needs the raw bytes.",
        ),
        (
            true,
            "It may hold another key under this `keyid`, or have seen the message before or too late.",
        ),
    ];
    all.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text).collect()
}

/// A key shows the bytes, but not who changed them: a library, or a hop the other way round.
fn sentence(applied: &Applied, subject: &str) -> String {
    let title = applied.title();
    if applied.is_hop() {
        return format!("{title}.");
    }
    let (first, rest) = title.split_at(1);
    let or_else = if applied.reading().has_views() {
        ", unless the URL changed the other way in transit"
    } else {
        ""
    };
    format!("{subject} {}{rest}{or_else}.", first.to_lowercase())
}
