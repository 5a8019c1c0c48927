//! What can be wrong with a signer's fields, though its signature verifies.

use sigdiff_core::{Role, Rule, Standing, token};

use super::live::{LABEL, LiveRequest};
use super::seen::Fault;
use super::sent::Sent;
use crate::case::{BaseInput, Case, Input, Message, Output, evaluate};
use crate::http::Body;
use crate::profile::{Breach, Demand, Evidence};
use crate::signing::{Check, DigestCheck, Notes, Signature, alphabet, any_base64};
use crate::suite::checks::edits::now;
use crate::suite::checks::{DIGEST, Demands};

/// The faults that no profile's rule words.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    LeftOut,
    OtherParameters,
    ChangedAfterwards,
    ForwardedHost,
    Unpaired,
    Alphabet,
    Digest,
    StaleDigest,
    Time,
    Algorithm,
    KeyId,
    NonceRepeated,
    /// A server's, and no signer's.
    Unguarded,
}

/// Of all that a signer returned.
pub(super) fn of(
    sent: &Sent,
    output: &Output,
    live: &LiveRequest,
    demands: &Demands,
) -> Vec<Fault> {
    let (profile, message, signature) = (live.sketch.profile, &sent.input.message, &sent.signature);
    let body = &Body::exact(message.body.clone().unwrap_or_default());
    let mut faults = breaches(sent, live, body, demands);
    let mut add = |is_there: bool, fault: &dyn Fn() -> Fault| faults.extend(is_there.then(fault));

    let mut notes = Notes::default();
    let mut fields = output.headers.iter().flatten();
    if output.body.is_some() || fields.any(|(name, _)| name.eq_ignore_ascii_case(DIGEST)) {
        DigestCheck { message, body, profile, is_covered: true }.run(&mut notes);
    }
    add(!notes.problems.is_empty(), &|| Kind::Digest.fault());
    add(signature.algorithm().is_some_and(|named| named != live.algorithm), &|| {
        Kind::Algorithm.fault()
    });
    let needs_thumbprint = demands.always().any(|demand| *demand == Demand::ThumbprintKeyId);
    let is_other_id = signature.param("keyid").is_some_and(|id| id != live.key_id);
    add(needs_thumbprint && is_other_id, &|| Kind::KeyId.fault());

    let decoded = token::decode(sent.token(), profile, &mut Vec::new()).map(|it| it.is_canonical());
    let is_respelled =
        !decoded.is_ok_and(|is_canonical| is_canonical) && any_base64(sent.token()).is_some();
    add(is_respelled, &|| Fault { mend: alphabet(profile).into(), ..Kind::Alphabet.fault() });

    let label = Some(signature.label.clone());
    let input = BaseInput { signature_params: None, label, ..sent.input.clone() };
    let received = evaluate(&Case::new(profile, Role::Verifier, Input::Base(Box::new(input))));
    add(received.is_err_and(|error| error.rule() == Rule::SignaturePair), &|| {
        Kind::Unpaired.fault()
    });
    faults.sort_by(|one, other| (&one.name, one.standing).cmp(&(&other.name, other.standing)));
    faults.dedup_by(|one, other| one.name == other.name);
    faults
}

/// The rules of the profile that the signer broke, and that its wish did not.
fn breaches(sent: &Sent, live: &LiveRequest, body: &Body, demands: &Demands) -> Vec<Fault> {
    let (message, policy) = (&sent.input.message, &demands.policy);
    let rules = if message.status.is_some() { &policy.response } else { &policy.request };
    let breaches = |message: &Message, signature: &Signature| {
        let request = sent.input.request.as_ref();
        rules.breaches(&Evidence {
            message,
            request,
            body,
            signature,
            now: Some(live.answered.unwrap_or_else(now)),
        })
    };
    let mut found = breaches(message, &sent.signature);
    if !found.is_empty()
        && let Some((message, signature)) = as_wished(live)
    {
        let wished = breaches(&message, &signature);
        found.retain(|one| !wished.iter().any(|it| it.rule == one.rule && it.check == one.check));
    }
    found.into_iter().filter_map(fault_of).collect()
}

fn as_wished(live: &LiveRequest) -> Option<(Message, Signature)> {
    let request = live.to_sign()?;
    let (mut message, label) = (request.message, request.label.as_deref().unwrap_or(LABEL));
    let input = format!("{label}={}", request.wishes?.signature_params());
    message.headers.push(("signature-input".into(), input));
    let signature = Signature::read(&message, Some(label), &mut Notes::default())?;
    Some((message, signature))
}

fn fault_of(breach: Breach<'_>) -> Option<Fault> {
    let is_required = breach.rule.is_none_or(|rule| rule.is_required_of(Role::Signer));
    let standing = if is_required { Standing::Required } else { Standing::Open };
    Some(match (breach.check, breach.rule) {
        (Check::Time, _) => Fault { standing, ..Kind::Time.fault() },
        (_, None) => Kind::Algorithm.fault(),
        (_, Some(rule)) if rule.binds == crate::profile::Binds::Verifier => return None,
        (_, Some(rule)) => Fault {
            name: rule.demand.subject().replace([' ', '.', '_'], "-"),
            title: breach.text.trim_end_matches('.').replace('`', ""),
            mend: format!("{} ({})", breach.mend, rule.cite),
            rule: None,
            standing,
            is_by_chance: matches!(rule.demand, Demand::NonceBytes(_)),
        },
    })
}

impl Kind {
    #[rustfmt::skip]
    pub fn fault(self) -> Fault {
        use Standing::{Open, Required};
        let (name, title, mend, rule, standing) = match self {
            Self::LeftOut => ("component-left-out", "Silently leaves out a component that it is asked to cover", "Cover it, or fail.", None, Open),
            Self::OtherParameters => ("other-parameters", "Signs other parameters than its Signature-Input has", "Serialize the list once, and use that text in both places.", Some(Rule::Params), Required),
            Self::ChangedAfterwards => ("field-changed-afterwards", "Replaces a covered field after it has signed the old value", "Set every field, Content-Digest too, before you build the base.", Some(Rule::FieldValue), Required),
            Self::ForwardedHost => ("forwarded-host-signed", "Signs the host that Forwarded or X-Forwarded-Host names, and not the URL's", "Derive the authority from the URL that the request is sent to.", Some(Rule::Derived), Required),
            Self::Unpaired => ("fields-unpaired", "Writes Signature and Signature-Input fields that do not go together", "Give both the same label, and put the signature between colons.", Some(Rule::SignaturePair), Required),
            Self::Alphabet => ("other-alphabet", "Writes its signature in another form of base64 than the profile's", "", Some(Rule::TokenAlphabet), Required),
            Self::Digest => ("wrong-digest", "Writes a Content-Digest that is malformed, or is not the body's", "Hash the bytes that are sent, and write `sha-256=:BASE64:`.", None, Required),
            Self::StaleDigest => ("stale-digest-kept", "Makes a Content-Digest where there is none, but signs a stale one that is there", "Hash the body each time, or fail if the field does not fit it. A retry may have another body.", None, Open),
            Self::Time => ("wrong-time", "Writes a created or expires that does not fit the clock or its profile", "Write Unix times in whole seconds, no further apart than the profile allows.", None, Required),
            Self::Algorithm => ("wrong-alg", "Writes an alg that is not the registered name of its algorithm", "Use the names of RFC 9421 6.2.2, not JOSE's.", None, Required),
            Self::KeyId => ("keyid-not-thumbprint", "Writes a keyid that is not the key's thumbprint, which its profile needs", "Use the thumbprint of RFC 7638.", None, Required),
            Self::NonceRepeated => ("nonce-repeated", "Uses one nonce again and again", "Make a random one for each signature.", None, Open),
            Self::Unguarded => ("unguarded", "Accepts a broken signature on some paths", "Check the signature before you route, whatever the path's spelling.", None, Required),
        };
        let is_by_chance = matches!(self, Self::Alphabet);
        Fault { name: name.into(), title: title.into(), mend: mend.into(), rule, standing, is_by_chance }
    }
}
