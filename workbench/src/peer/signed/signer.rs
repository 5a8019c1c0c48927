//! A signer is judged on the `Signature-Input` that it returns: over which bytes does its signature
//! verify?

use sigdiff_core::{ErrorKind, Role};

use super::dress::{Dressed, base_under};
use super::faults::{self, Fault};
use super::habits::{Effort, Habits, Mistake, needed};
use super::{Seen, Wire, verifier};
use crate::case::sketch::{Component, List, Sketch};
use crate::case::{Answer, BaseInput, Case, Exchange, Input, evaluate};
use crate::readings::{Applied, Derivation};
use crate::signing::{Algorithm, Notes, Signature, TestKey, Way, spellings, token_of};

const MOST_QUICK_TRIES: usize = 100;
const MOST_THOROUGH_TRIES: usize = 1500;
/// The bases on which each wrong way to sign is tried.
const MOST_TRIES_OF_A_WAY: usize = 40;

/// A message as its signer sends it.
pub(super) struct Sent {
    /// With its body, the signer's fields, and the list of its `Signature-Input`.
    pub input: BaseInput,
    pub signature: Signature,
    pub derivation: Derivation,
    pub algorithm: Algorithm,
}

type Test = Box<dyn Fn(&str) -> bool>;

pub(super) fn prepare(
    wire: Wire<'_>,
    case: &Case,
    habits: &Habits,
) -> Result<(Dressed, Exchange), String> {
    let dressed = Dressed::new(wire, case, habits.algorithm)?;
    let request = dressed.to_sign().ok_or("a signer cannot be asked for this list")?;
    Ok((dressed, request))
}

pub(super) fn read(
    case: &Case,
    dressed: &Dressed,
    answer: Answer,
    habits: &Habits,
    effort: Effort,
    recorded: &[Applied],
) -> Seen {
    let Some(fields) = answer.output().and_then(|output| output.headers.as_deref()) else {
        // The stand-in for a digest is a byte sequence, and a real one in base64url may not be.
        let is_malformed = |case: &Case| {
            evaluate(case).is_err_and(|error| error.kind() == ErrorKind::MalformedField)
        };
        let is_right = matches!(answer, Answer::Reject { .. })
            && !is_malformed(case)
            && is_malformed(&dressed.sketch.to_case());
        return if is_right { Answer::Skip(verifier::CHANGES_MEANING.into()) } else { answer }
            .into();
    };
    let sent = match Sent::of(dressed, fields) {
        Ok(sent) => sent,
        Err(what) => return Answer::described(what).into(),
    };
    let mut faults = faults::of(&sent, fields, dressed);
    let refusal = evaluate(case).err().map(|error| error.kind());
    let is_signable = sent.derivation.under([]).is_some();
    let skip = |why: &str, faults| Seen { faults, ..Answer::Skip(why.into()).into() };
    if leaves_out(&dressed.sketch, &sent.signature) {
        // It may mend a wish that makes no sense.
        faults.extend(
            matches!(refusal, None | Some(ErrorKind::MissingField)).then_some(Fault::LeftOut),
        );
        return skip("it covers other components", faults);
    }
    if is_signable != refusal.is_none() {
        return skip("it changed the message, or covers more", faults);
    }
    let as_recorded = Habits {
        examined: recorded.into(),
        ..habits.with(habits.algorithm, habits.mistake.clone())
    };
    let habits = if recorded.is_empty() { habits } else { &as_recorded };
    let Some((readings, base)) = sent.signed_base(habits, effort) else {
        if is_over_the_old_fields(dressed, fields, habits) {
            faults.push(Fault::ChangedAfterwards);
            return skip("it changed a field after signing", faults);
        }
        return Seen { faults, ..Answer::described(Answer::UNKNOWN_BYTES).into() };
    };
    let asked = Derivation::of(case);
    let [theirs, ours] = [&readings[..], &[]].map(|readings| base_under(&asked, readings));
    if !readings.is_empty() && theirs == ours {
        let stated = base_under(&sent.derivation, &[]).unwrap_or_default();
        faults.extend(
            (base.lines().last() != stated.lines().last()).then_some(Fault::OtherParameters),
        );
        return Seen { readings, ..skip("it differs only in what it added", faults) };
    }
    Seen {
        answer: theirs.map_or_else(|| Answer::described("signed"), Answer::base),
        readings,
        faults,
    }
}

fn is_over_the_old_fields(dressed: &Dressed, fields: &[(String, String)], habits: &Habits) -> bool {
    let mut envelope = fields.to_vec();
    envelope.retain(|(name, _)| name.to_ascii_lowercase().starts_with("signature"));
    envelope.len() < fields.len()
        && Sent::of(dressed, &envelope)
            .is_ok_and(|sent| sent.signed_base(habits, Effort::Habits).is_some())
}

fn leaves_out(wished: &Sketch, signature: &Signature) -> bool {
    let key = |component: &Component| {
        let mut params =
            Vec::from_iter(component.params.iter().map(|param| param.replace("=?1", "")));
        params.sort();
        (component.name().to_ascii_lowercase(), params)
    };
    let covered = Vec::from_iter(signature.components.iter().map(key));
    let mut wished = wished.draft.iter().flat_map(|draft| &draft.list.components);
    wished.any(|component| !covered.contains(&key(component)))
}

impl Sent {
    /// Or what stands in place of a signature.
    pub fn of(dressed: &Dressed, fields: &[(String, String)]) -> Result<Self, &'static str> {
        let case = dressed.sketch.to_case();
        let Input::Base(mut input) = case.input else { unreachable!("not a message") };
        let message = &mut input.message;
        message
            .headers
            .retain(|(name, _)| !fields.iter().any(|(new, _)| new.eq_ignore_ascii_case(name)));
        message.headers.extend_from_slice(fields);
        message.body = dressed.body.clone();
        let signature = Signature::read(message, None, &mut Notes::default());
        let signature = signature.ok_or("no Signature-Input")?;
        if List::of(&signature.list).broken.is_some() {
            return Err("a malformed Signature-Input");
        }
        input.signature_params = Some(signature.list.clone());
        let derivation =
            Derivation::of(&Case::new(case.profile, Role::Signer, Input::Base(input.clone())));
        Ok(Self { input: *input, signature, derivation, algorithm: dressed.algorithm })
    }

    /// The bytes that the signature is over, and the readings that give them.
    pub fn signed_base(&self, habits: &Habits, effort: Effort) -> Option<(Vec<Applied>, String)> {
        let holds = match habits.mistake.as_ref().filter(|_| self.algorithm == habits.algorithm) {
            Some(known) => self.wrong_ways().into_iter().find(|(mistake, _)| mistake == known)?.1,
            None => self.right_way()?,
        };
        let most = if effort == Effort::Thorough { MOST_THOROUGH_TRIES } else { MOST_QUICK_TRIES };
        let (readings, base) =
            self.bases(habits, effort).take(most).find(|(_, base)| holds(base))?;
        Some((needed(&self.derivation, readings, &base), base))
    }

    /// The wrong way in which the signature was made or written, if it is one that we know.
    pub fn mistake(&self, habits: &Habits) -> Option<Mistake> {
        let ways = self.wrong_ways();
        let mut bases = self.bases(habits, Effort::Quick).take(MOST_TRIES_OF_A_WAY);
        bases.find_map(|(_, base)| Some(ways.iter().find(|(_, holds)| holds(&base))?.0.clone()))
    }

    fn bases<'a>(
        &'a self,
        habits: &'a Habits,
        effort: Effort,
    ) -> impl Iterator<Item = (Vec<Applied>, String)> {
        let stated = base_under(&self.derivation, &[]).map(|base| (Vec::new(), base));
        stated.into_iter().chain(habits.bases(&self.derivation, Vec::new(), effort))
    }

    fn token(&self) -> &str {
        token_of(self.signature.value.as_deref().unwrap_or_default())
    }

    /// Either alphabet will do here. The wrong one is a [`Fault`].
    fn right_way(&self) -> Option<Test> {
        let bytes = crate::signing::any_base64(self.token())?;
        let (key, algorithm) = (TestKey::of(self.algorithm).verifying_key(), self.algorithm);
        Some(Box::new(move |base| key.verifies(algorithm, base.as_bytes(), &bytes)))
    }

    fn wrong_ways(&self) -> Vec<(Mistake, Test)> {
        let Ok(key) = TestKey::of(self.algorithm).verifying_key().material else {
            return Vec::new();
        };
        let mut all = Vec::new();
        let spellings = spellings(self.token(), key.signature_length()).into_iter();
        for spelling in spellings.filter(|spelling| key.may_give(spelling.bytes.len())).take(3) {
            for way in Way::all(&key, &[self.algorithm], &spelling.bytes) {
                let slips =
                    spelling.slips.iter().map(|slip| (slip.name, slip.what.into(), slip.mend));
                let departures = way.departures.iter().map(|departure| {
                    let text = departure.text.trim_end_matches('.');
                    let made = ["The signature was made with", "The signer used"]
                        .iter()
                        .find_map(|start| text.strip_prefix(start));
                    let what = made.map_or_else(
                        || text.replace("The signer signed", "is made over"),
                        |how| format!("is made with{how}"),
                    );
                    (departure.name, what, &*departure.mend)
                });
                let (names, whats, mends): (Vec<_>, Vec<String>, Vec<_>) =
                    slips.chain(departures).collect();
                let mistake = Mistake {
                    name: names.join("+"),
                    what: whats.join(", and "),
                    mend: mends.join(" "),
                };
                if !names.is_empty() {
                    all.push((
                        mistake,
                        Box::new(move |base: &str| way.made(base.as_bytes())) as Test,
                    ));
                }
            }
        }
        all
    }
}
