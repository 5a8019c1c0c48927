//! A verifier gets a request that we signed. After a refusal, it gets other bases signed.

use sigdiff_core::Profile;

use super::dress::{Dressed, base_under, encoded};
use super::habits::{Effort, Habits, Mistake, needed};
use super::{Seen, Wire};
use crate::case::sketch::{Part, Sketch};
use crate::case::{Answer, Case, Exchange, evaluate};
use crate::peer::{Heard, Wanted};
use crate::readings::{Applied, Derivation};
use crate::signing::{Algorithm, Hash, TestKey};
use crate::support::error::Error;

/// How many other bases are sent at a time, and in all.
const AT_ONCE: usize = 6;
const MOST_QUICK_TRIES: usize = 40;
const MOST_THOROUGH_TRIES: usize = 160;

pub(super) const CHANGES_MEANING: &str = "it means something else once it can be sent";
const RAW_BYTES: &str = "Decode the base64 between the colons, once.";
/// The wrong forms of a signature that a verifier may expect: name, form and mend.
const FORMS: [(&str, &str, &str); 5] = [
    (
        "der",
        "is in DER, where RFC 9421 has r and s side by side",
        "Convert it first. Node: `dsaEncoding: 'ieee-p1363'`; Python: `encode_dss_signature`.",
    ),
    ("other-alphabet", "is in the other base64 alphabet", "Read the alphabet of the profile."),
    ("hex", "is written in hex, not base64", RAW_BYTES),
    ("base64-of-hex", "is base64 of its hex text", RAW_BYTES),
    (
        "hashed-first",
        "is made over the SHA-256 of the base",
        "Hand the base's own bytes to the algorithm, which does its own hashing.",
    ),
];

pub(super) fn wrong_forms() -> impl Iterator<Item = Mistake> {
    FORMS.into_iter().map(|(name, what, mend)| Mistake {
        name: name.into(),
        what: what.into(),
        mend: mend.into(),
    })
}

pub(super) fn prepare(
    wire: Wire<'_>,
    case: &Case,
    habits: &Habits,
    readings: &[Applied],
) -> Result<(Dressed, Exchange), String> {
    let dressed = Dressed::new(wire, case, habits.algorithm)?;
    let derivation = dressed.derivation();
    if derivation.under([]).is_some() != evaluate(case).is_ok() {
        return Err(CHANGES_MEANING.into());
    }
    let request = signed(&dressed, &base_under(&derivation, readings).unwrap_or_default(), habits);
    Ok((dressed, request))
}

pub(super) fn read(
    wire: Wire<'_>,
    case: &Case,
    dressed: &Dressed,
    heard: Heard,
    habits: &Habits,
    effort: Effort,
) -> Result<Seen, Error> {
    let refusal = verdict(heard.answer);
    let reason = match &refusal {
        Answer::Ok(_) => return Ok(accepted(case, Vec::new())),
        Answer::Reject { reason, .. } if !case.is_as_written() => reason,
        _ => return Ok(refusal.into()),
    };
    match heard.wanted {
        Wanted::Unknown => {}
        Wanted::NoBase => return Ok(refusal.into()),
        Wanted::Base(wanted) => {
            let derivation = dressed.derivation();
            let mut bases = habits.bases(&derivation, heard.suspects, effort);
            return Ok(match bases.find(|(_, base)| *base == wanted) {
                Some((readings, _)) => accepted(case, needed(&derivation, readings, &wanted)),
                None => dressed.with_stand_ins(case, &wanted).map_or(refusal, Answer::base).into(),
            });
        }
    }
    if habits.mismatch.as_ref().is_some_and(|mismatch| mismatch != reason) {
        return Ok(refusal.into());
    }
    // A refusal of what the core refuses too needs no explaining.
    let effort = if evaluate(case).is_ok() { effort } else { Effort::Habits };
    let most = if effort == Effort::Thorough { MOST_THOROUGH_TRIES } else { MOST_QUICK_TRIES };
    let derivation = dressed.derivation();
    let mut bases = habits.bases(&derivation, heard.suspects, effort).take(most);
    for count in std::iter::once(1).chain(std::iter::repeat(AT_ONCE)) {
        let tries = Vec::from_iter(bases.by_ref().take(count));
        let request = |(_, base): &(_, String)| {
            let (dressed, base) = dressed.again(base);
            signed(&dressed, &base, habits)
        };
        let heard = wire.send(&Vec::from_iter(tries.iter().map(request)))?;
        let is_over = heard.is_empty() || heard.iter().any(|heard| heard.answer.is_fatal());
        let mut answered = tries.into_iter().zip(heard);
        if let Some(((readings, base), _)) = answered.find(|(_, heard)| is_accepted(&heard.answer))
        {
            return Ok(accepted(case, needed(&derivation, readings, &base)));
        }
        if is_over {
            break;
        }
    }
    Ok(refusal.into())
}

/// The answer to a request that was signed under `readings`. Nothing is searched.
pub(super) fn read_as_recorded(
    case: &Case,
    dressed: &Dressed,
    heard: Heard,
    readings: &[Applied],
) -> Seen {
    match (verdict(heard.answer), heard.wanted) {
        (Answer::Ok(_), _) => accepted(case, readings.into()),
        (refusal @ Answer::Reject { .. }, Wanted::Base(wanted)) => {
            dressed.with_stand_ins(case, &wanted).map_or(refusal, Answer::base).into()
        }
        (answer, _) => answer.into(),
    }
}

pub(super) fn is_accepted(answer: &Answer) -> bool {
    answer.output().is_some_and(|output| output.verified == Some(true))
}

/// `{"verified":false}` is a refusal too.
pub(super) fn verdict(answer: Answer) -> Answer {
    match answer {
        Answer::Ok(_) if !is_accepted(&answer) => Answer::reject("not verified"),
        _ => answer,
    }
}

fn accepted(case: &Case, readings: Vec<Applied>) -> Seen {
    let token = case.is_as_written().then(|| Sketch::of(case).token).flatten();
    if token.is_some_and(|token| !Part::Token.is_plain(&token)) {
        return Answer::described(Answer::MADE_UP).into();
    }
    let base = base_under(&Derivation::of(case), &readings);
    let answer = base.map_or_else(|| Answer::described("accepted"), Answer::base);
    Seen { answer, readings, faults: Vec::new() }
}

fn signed(dressed: &Dressed, base: &str, habits: &Habits) -> Exchange {
    let form = Form::of(dressed, habits);
    dressed.to_verify(&form.write(&form.sign(TestKey::of(dressed.algorithm), base)))
}

/// How to make and write a signature so that the peer can read it.
pub(super) struct Form<'a> {
    mistake: &'a str,
    algorithm: Algorithm,
    profile: Profile,
}

impl<'a> Form<'a> {
    pub fn of(dressed: &Dressed, habits: &'a Habits) -> Self {
        let mistake = habits.mistake.as_ref().filter(|_| dressed.algorithm == habits.algorithm);
        let mistake = mistake.map_or("", |mistake| &mistake.name);
        Self { mistake, algorithm: dressed.algorithm, profile: dressed.sketch.profile }
    }

    pub fn sign(&self, key: &TestKey, base: &str) -> Vec<u8> {
        let signature = match self.mistake {
            "hashed-first" => key.sign(&Hash::Sha256.of(base.as_bytes())),
            _ => key.sign(base.as_bytes()),
        };
        let der = match (self.mistake, self.algorithm) {
            ("der", Algorithm::EcdsaP256Sha256) => p256::ecdsa::Signature::from_slice(&signature)
                .map(|signature| signature.to_der().as_bytes().to_vec()),
            ("der", Algorithm::EcdsaP384Sha384) => p384::ecdsa::Signature::from_slice(&signature)
                .map(|signature| signature.to_der().as_bytes().to_vec()),
            _ => return signature,
        };
        der.expect("the key wrote r and s side by side")
    }

    pub fn write(&self, signature: &[u8]) -> String {
        match (self.mistake, self.profile) {
            ("hex", _) => hex::encode(signature),
            ("base64-of-hex", profile) => encoded(hex::encode(signature).as_bytes(), profile),
            ("other-alphabet", Profile::Adcp30) => encoded(signature, Profile::Rfc9421),
            ("other-alphabet", _) => encoded(signature, Profile::Adcp30),
            (_, profile) => encoded(signature, profile),
        }
    }
}
