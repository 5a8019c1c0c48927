//! What can be wrong with a signer's fields, though its signature verifies.

use sigdiff_core::{Role, Rule, Standing, token};

use super::dress::{Dressed, now};
use super::signer::Sent;
use super::terms::DIGEST;
use crate::case::{BaseInput, Case, Input, evaluate};
use crate::http::Body;
use crate::profile::{Evidence, Policy};
use crate::signing::{Check, DigestCheck, Notes, Step, alphabet, token_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    LeftOut,
    OtherParameters,
    ChangedAfterwards,
    Unpaired,
    Alphabet,
    Digest,
    Time,
    Algorithm,
    AdcpParameters,
    NonceRepeated,
}

/// A fault in words.
pub(super) struct Row {
    pub name: &'static str,
    pub title: &'static str,
    pub mend: &'static str,
    pub rule: Option<Rule>,
    pub standing: Standing,
}

impl Fault {
    pub fn row(self, profile: sigdiff_core::Profile) -> Row {
        let (name, title, mend, rule) = match self {
            Self::LeftOut => (
                "component-left-out",
                "Silently leaves out a component that it is asked to cover",
                "Cover it, or fail.",
                None,
            ),
            Self::OtherParameters => (
                "other-parameters",
                "Signs other parameters than its Signature-Input has",
                "Serialize the list once, and use that text in both places.",
                Some(Rule::Params),
            ),
            Self::ChangedAfterwards => (
                "field-changed-afterwards",
                "Replaces a covered field after it has signed the old value",
                "Set every field, Content-Digest too, before you build the base.",
                Some(Rule::FieldValue),
            ),
            Self::Unpaired => (
                "fields-unpaired",
                "Writes Signature and Signature-Input fields that do not go together",
                "Give both the same label, and put the signature between colons.",
                Some(Rule::SignaturePair),
            ),
            Self::Alphabet => (
                "other-alphabet",
                "Writes its signature in another form of base64 than the profile's",
                alphabet(profile),
                Some(Rule::TokenAlphabet),
            ),
            Self::Digest => (
                "wrong-digest",
                "Writes a Content-Digest that is malformed, or is not the body's",
                "Hash the bytes that are sent, and write `sha-256=:BASE64:`.",
                None,
            ),
            Self::Time => (
                "wrong-time",
                "Writes a created or expires that does not fit the clock",
                "Write Unix times in whole seconds. AdCP allows 300 between the two.",
                None,
            ),
            Self::Algorithm => (
                "wrong-alg",
                "Writes an alg that is not the registered name of its algorithm",
                "Use the names of RFC 9421 6.2.2, not JOSE's.",
                None,
            ),
            Self::AdcpParameters => (
                "adcp-parameters",
                "Writes other signature parameters than AdCP demands",
                "Write all six, with AdCP's tag and a nonce of 16 or more bytes in base64url.",
                None,
            ),
            Self::NonceRepeated => (
                "nonce-repeated",
                "Uses one nonce again and again",
                "Make a random one for each signature.",
                None,
            ),
        };
        let is_open = self == Self::LeftOut || (self == Self::NonceRepeated && !profile.is_adcp());
        Row {
            name,
            title,
            mend,
            rule,
            standing: if is_open { Standing::Open } else { Standing::Required },
        }
    }
}

/// `fields` are those that the signer added or replaced.
pub(super) fn of(sent: &Sent, fields: &[(String, String)], dressed: &Dressed) -> Vec<Fault> {
    let (profile, message, signature) =
        (dressed.sketch.profile, &sent.input.message, &sent.signature);
    let (body, mut notes) =
        (&Body::exact(message.body.clone().unwrap_or_default()), Notes::default());
    let evidence = Evidence { message, request: None, body, signature, now: Some(now()) };
    Policy::of(profile).request.judge(&evidence, Role::Signer, &mut notes);
    if fields.iter().any(|(name, _)| name.eq_ignore_ascii_case(DIGEST)) {
        DigestCheck { message, body, profile, is_covered: true }.run(&mut notes);
    }
    let mut faults =
        Vec::from_iter(notes.problems.iter().filter_map(|problem| match problem.check {
            Check::Digest => Some(Fault::Digest),
            Check::Time => Some(Fault::Time),
            Check::Algorithm => Some(Fault::Algorithm),
            // The components and the algorithm were our wish.
            _ if matches!(problem.step, Step::Components | Step::Algorithm) => None,
            _ => Some(Fault::AdcpParameters),
        }));
    faults.extend(
        signature.algorithm().filter(|&named| named != dressed.algorithm).map(|_| Fault::Algorithm),
    );

    let text = token_of(signature.value.as_deref().unwrap_or_default());
    let is_canonical =
        token::decode(text, profile, &mut Vec::new()).is_ok_and(|token| token.is_canonical());
    faults.extend(
        (!is_canonical && crate::signing::any_base64(text).is_some()).then_some(Fault::Alphabet),
    );

    let input = BaseInput { signature_params: None, ..sent.input.clone() };
    let received = evaluate(&Case::new(profile, Role::Verifier, Input::Base(Box::new(input))));
    faults.extend(
        received.is_err_and(|error| error.rule() == Rule::SignaturePair).then_some(Fault::Unpaired),
    );
    faults.sort();
    faults.dedup();
    faults
}
