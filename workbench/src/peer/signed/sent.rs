//! A message as its signer sends it, and the search for the bytes that it signed.

use std::sync::OnceLock;

use sigdiff_core::Role;

use super::live::{LiveRequest, base_under};
use super::quirks::{Effort, Mistake, Quirks, needed};
use crate::case::sketch::List;
use crate::case::{BaseInput, Case, Input, Output};
use crate::readings::{Applied, Derivation};
use crate::signing::{Algorithm, Key, Notes, Signature, TestKey, Way, spellings, token_of};

/// The label of a signature that a message had before the signer got it.
pub(super) const EARLIER_LABEL: &str = "earlier";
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

pub(super) type Test = Box<dyn Fn(&str) -> bool>;

impl Sent {
    /// Or what stands in place of a signature.
    pub fn of(live: &LiveRequest, output: &Output) -> Result<Self, &'static str> {
        let fields = output.headers.as_deref().unwrap_or_default();
        let case = live.sketch.to_case();
        let Input::Base(mut input) = case.input else { unreachable!("not a message") };
        let message = &mut input.message;
        message
            .headers
            .retain(|(name, _)| !fields.iter().any(|(new, _)| new.eq_ignore_ascii_case(name)));
        message.headers.extend_from_slice(fields);
        message.body = output.body.clone().or_else(|| live.body.clone());
        let read = |label: Option<&str>| Signature::read(message, label, &mut Notes::default());
        let signature = read(None).and_then(|first| match &*first.label {
            EARLIER_LABEL => read(Some(first.other_labels.first()?)),
            _ => Some(first),
        });
        let signature = signature.ok_or("no Signature-Input")?;
        if List::of(&signature.list).broken.is_some() {
            return Err("a malformed Signature-Input");
        }
        input.signature_params = Some(signature.list.clone());
        let derivation =
            Derivation::of(&Case::new(case.profile, Role::Signer, Input::Base(input.clone())));
        Ok(Self { input: *input, signature, derivation, algorithm: live.algorithm })
    }

    /// The bytes that the signature is over, and the readings that give them.
    pub fn signed_base(&self, quirks: &Quirks, effort: Effort) -> Option<(Vec<Applied>, String)> {
        let holds = self.test(quirks)?;
        let most = if effort == Effort::Thorough { MOST_THOROUGH_TRIES } else { MOST_QUICK_TRIES };
        let search =
            |quirks: &Quirks| self.bases(quirks, effort).take(most).find(|(_, it)| holds(it));
        // A later run starts from what the opening found, and must not find more than this one.
        let (readings, base) = search(quirks).or_else(|| search(&quirks.at_opening()?))?;
        Some((needed(&self.derivation, readings, &base), base))
    }

    /// Whether the signature is over a given base, if it can be read at all.
    pub fn test(&self, quirks: &Quirks) -> Option<Test> {
        match quirks.mistakes.get(&self.algorithm) {
            Some(known) => {
                let mut ways = self.wrong_ways().into_iter();
                ways.find(|(mistake, _)| mistake == known).map(|it| it.1)
            }
            None => self.right_way(),
        }
    }

    /// The wrong way in which the signature was made or written, if it is one that we know.
    pub fn mistake(&self, quirks: &Quirks) -> Option<Mistake> {
        let ways = self.wrong_ways();
        let mut bases = self.bases(quirks, Effort::Quick).take(MOST_TRIES_OF_A_WAY);
        bases.find_map(|(_, base)| Some(ways.iter().find(|(_, holds)| holds(&base))?.0.clone()))
    }

    fn bases<'a>(
        &'a self,
        quirks: &'a Quirks,
        effort: Effort,
    ) -> impl Iterator<Item = (Vec<Applied>, String)> {
        let stated = base_under(&self.derivation, &[]).map(|base| (Vec::new(), base));
        stated.into_iter().chain(quirks.bases(&self.derivation, Vec::new(), effort))
    }

    pub fn token(&self) -> &str {
        token_of(self.signature.value.as_deref().unwrap_or_default())
    }

    /// Either alphabet will do here. The wrong one is a fault apart.
    fn right_way(&self) -> Option<Test> {
        let bytes = crate::signing::any_base64(self.token())?;
        let (key, algorithm) = (verifying_key(self.algorithm), self.algorithm);
        Some(Box::new(move |base| key.verifies(algorithm, base.as_bytes(), &bytes)))
    }

    fn wrong_ways(&self) -> Vec<(Mistake, Test)> {
        let Ok(key) = verifying_key(self.algorithm).material.clone() else {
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

fn verifying_key(algorithm: Algorithm) -> &'static Key {
    static KEYS: [OnceLock<Key>; 6] = [const { OnceLock::new() }; 6];
    KEYS[algorithm as usize].get_or_init(|| TestKey::of(algorithm).verifying_key())
}
