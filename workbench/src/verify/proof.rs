//! Finding what a key signed: which bytes, in which way, and how the result was written.

use super::cavage::Cavage;
use super::derive::Received;
use super::search;
use super::trials::{Claim, Trials};
use crate::readings::Applied;
use crate::readings::hops::Hints;
use crate::signing::{
    Departure, Key, Material, Primitive, Secret, Signature, Spelling, spellings, token_of,
};

/// How many keys are tried on the message as it stands.
const MOST_KEYS: usize = 256;

pub(super) struct Inquiry<'a> {
    pub signature: &'a Signature,
    pub cavage: Option<&'a Cavage>,
    pub keys: &'a [Key],
    /// Its readings are among the keys.
    pub secret: Option<&'a Secret>,
    pub received: &'a Received,
    pub hints: Hints<'a>,
    pub searches: bool,
}

/// A signature that verified.
pub(super) struct Proof<'a> {
    pub key: &'a Key,
    pub spelling: Spelling,
    pub departures: Vec<Departure>,
    pub base: String,
    /// `None` if only their base showed the bytes, and no readings give them.
    pub readings: Option<Vec<Applied>>,
}

/// What was tried in vain.
#[derive(Default)]
pub(super) struct Tried {
    pub keys: usize,
    pub ways: usize,
    pub bases: usize,
    /// An RSA signature shows its key even where the text is unknown.
    pub is_key_right: bool,
}

impl<'a> Inquiry<'a> {
    pub fn is_named(&self, key: &Key) -> bool {
        key.answers_to(self.signature.param("keyid").as_deref())
    }

    /// What the message says that it was signed with, if it says so: any of these.
    pub fn wanted(&self) -> Option<Vec<Primitive>> {
        let stated = || self.signature.algorithm().map(|stated| vec![stated.into()]);
        self.cavage.map(Cavage::primitives).or_else(stated)
    }

    /// The right ways for `key` to have signed. Where the message names one that the key lacks,
    /// which is a problem of its own, they are the key's.
    pub fn right_for(&self, key: &Key) -> Vec<Primitive> {
        let Ok(material) = &key.material else { return Vec::new() };
        let own = Vec::from_iter(material.algorithms().iter().map(|&own| Primitive::from(own)));
        let is_other_type =
            self.signature.algorithm().is_some_and(|it| !material.algorithms().contains(&it));
        let wanted = self.wanted().filter(|_| !is_other_type).unwrap_or_default();
        let right = key.primitives_among(&wanted);
        if right.is_empty() { key.primitive().map_or(own, |named| vec![named]) } else { right }
    }

    /// What the token may stand for, with `length` bytes as the aim.
    pub fn spellings(&self, length: usize) -> Vec<Spelling> {
        let Some(token) = self.signature.value.as_deref().map(token_of) else { return Vec::new() };
        let mut all = spellings(token, length);
        if self.cavage.is_some() {
            // The draft does not say how ECDSA's two numbers are written.
            all.iter_mut().for_each(|spelling| spelling.slips.retain(|slip| slip.name != "der"));
        }
        all
    }

    pub fn run(&self) -> Result<Proof<'a>, Tried> {
        let claims = self.claims();
        let as_it_stands = self.received.base.as_deref();
        if let Some((base, claim)) = as_it_stands
            .and_then(|base| Some((base, claims.iter().find(|claim| claim.verifies(base))?)))
        {
            return Ok(Proof::of(claim, Vec::new(), base.into(), Some(Vec::new())));
        }
        if !self.searches {
            return Err(Tried::default());
        }
        let mut trials = Trials::of(&claims);
        let Received { derivation, known, .. } = self.received;
        let search = |hints, holds: &mut dyn FnMut(&str) -> bool| {
            as_it_stands.and_then(|_| search::find(derivation, known, hints, holds))
        };
        let theirs =
            Vec::from_iter(self.hints.their_base.into_iter().flat_map(as_before_an_editor));
        let signed = trials.find_signed(|offer| {
            if !as_it_stands.into_iter().chain(theirs.iter().map(String::as_str)).any(&mut *offer) {
                search(self.hints, offer);
            }
        });
        let Some((base, claim, departures)) = signed else {
            return Err(Tried {
                keys: claims.chunk_by(|a, b| std::ptr::eq(a.key, b.key)).count(),
                ways: trials.ways(),
                bases: trials.bases(),
                is_key_right: trials
                    .claims()
                    .any(|claim| claim.is_named && matches!(claim.material, Material::Rsa(_))),
            });
        };
        // The key answers while the search runs on, so the search is repeated up to that base.
        let readings = if as_it_stands == Some(&base) {
            Some(Vec::new())
        } else {
            let their_base = theirs.contains(&base).then_some(&*base).or(self.hints.their_base);
            let found = search(Hints { their_base, ..self.hints }, &mut |other| other == base);
            found.map(|(readings, _)| readings)
        };
        Ok(Proof::of(claim, departures, base.clone(), readings))
    }

    /// Those of the keys that the signature names come first.
    fn claims(&self) -> Vec<Claim<'a>> {
        let keyid = self.signature.param("keyid");
        let mut keys: Vec<_> =
            self.keys.iter().map(|key| (key, key.answers_to(keyid.as_deref()))).collect();
        keys.sort_by_key(|(_, is_named)| !is_named);
        let mut claims = Vec::new();
        for (key, is_named) in keys.into_iter().take(MOST_KEYS) {
            let Ok(material) = &key.material else { continue };
            let fitting = self
                .spellings(material.signature_length())
                .into_iter()
                .filter(|spelling| material.may_give(spelling.bytes.len()));
            claims.extend(fitting.take(3).map(|spelling| Claim {
                key,
                material,
                right: self.right_for(key),
                spelling,
                is_named,
            }));
        }
        claims
    }
}

impl<'a> Proof<'a> {
    fn of(
        claim: &Claim<'a>,
        departures: Vec<Departure>,
        base: String,
        readings: Option<Vec<Applied>>,
    ) -> Self {
        Self { key: claim.key, spelling: claim.spelling.clone(), departures, base, readings }
    }
}

/// A logged base as it is, and without what saving it may have added.
pub(super) fn as_before_an_editor(base: &str) -> [String; 3] {
    let lines = Vec::from_iter(base.trim_end_matches(['\r', '\n']).lines());
    [base.into(), lines.join("\n"), lines.join("\r\n")]
}
