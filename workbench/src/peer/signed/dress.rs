//! A case made real: with a key, the clock, a fresh nonce, `Host`, and a body with its digest.

use std::hash::{BuildHasher as _, RandomState};
use std::sync::OnceLock;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::Value;
use sigdiff_core::{Profile, Role, token};

use super::Wire;
use super::terms::{DIGEST, TYPE, Terms};
use crate::case::sketch::{Edit, List, PLAIN_PARAMS, Part, Place, Sketch, UrlParts, key_of};
use crate::case::{BaseInput, Case, Exchange, ExchangeKey, Input, Op, Wishes, param_text};
use crate::readings::{Applied, Derivation};
use crate::signing::{Algorithm, Hash, TestKey};

/// Spaces and a letter outside ASCII show a digest of other bytes than those that are sent.
pub(super) const BODY: &str = "{\"to\": \"Zoë\", \"amount\": 10.0}";
/// In seconds. AdCP allows 300.
const LIFETIME: i64 = 240;

#[derive(Clone)]
pub(super) struct Dressed {
    pub sketch: Sketch,
    pub body: Option<String>,
    pub algorithm: Algorithm,
    pub nonce: String,
    key_id: String,
    label: Option<String>,
}

impl Dressed {
    /// Or why the transport cannot carry the case.
    pub fn new(wire: Wire<'_>, case: &Case, usual: Algorithm) -> Result<Self, String> {
        let named = case.signed.as_ref().and_then(|signed| signed.alg.as_deref());
        let algorithm = named.map_or(Ok(usual), crate::support::named::Named::named)?;
        let needs = Terms::stated(wire.requires, case.profile).needs;
        let key_id = needs.params.get("keyid").and_then(Value::as_str).map(String::from);
        let mut dressed = Self {
            sketch: Sketch { signed: None, ..Sketch::of(case) },
            body: None,
            algorithm,
            nonce: fresh_nonce(),
            key_id: key_id.unwrap_or_else(|| TestKey::of(algorithm).id()),
            label: needs.label,
        };
        dressed.add_body();
        dressed.make_params_real(&needs.params);
        if case.role == Role::Verifier {
            dressed.add_envelope();
        }
        wire.transport.place(&mut dressed.sketch)?;
        Ok(dressed)
    }

    pub fn derivation(&self) -> Derivation {
        Derivation::of(&self.sketch.to_case())
    }

    /// The request to a signer.
    pub fn to_sign(&self) -> Option<Exchange> {
        let wishes = Wishes::of(&self.sketch.draft.as_ref()?.list)?;
        let exchange = self.exchange(Op::Sign, &self.sketch);
        Some(Exchange { wishes: Some(wishes), label: self.label.clone(), ..exchange })
    }

    /// The request to a verifier, with this text between the colons of `Signature`. A case that
    /// has another token than the stand-in keeps it.
    pub fn to_verify(&self, token: &str) -> Exchange {
        let real =
            |stored: &String| if Part::Token.is_plain(stored) { token } else { stored }.into();
        let token = self.sketch.token.as_ref().map(real);
        self.exchange(Op::Verify, &Sketch { token, ..self.sketch.clone() })
    }

    /// The same with another nonce, and `base` as it is then.
    pub fn again(&self, base: &str) -> (Self, String) {
        let mut again = Self { nonce: fresh_nonce(), ..self.clone() };
        if let Some(list) = again.sketch.draft.as_mut().map(|draft| &mut draft.list) {
            let texts = list.params.iter_mut().chain(&mut list.broken);
            texts.for_each(|text| *text = text.replace(&self.nonce, &again.nonce));
        }
        let base = base.replace(&self.nonce, &again.nonce);
        (again, base)
    }

    /// `theirs`, a base of this request, as one of `case`. None if it is the core's, or differs
    /// in a value that `case` has only a stand-in for.
    pub fn with_stand_ins(&self, case: &Case, theirs: &str) -> Option<String> {
        let stored = Derivation::of(case);
        let (real, ours) = (base_under(&self.derivation(), &[])?, base_under(&stored, &[])?);
        let [authority, stand_in] =
            [self.sketch.url.as_ref()?, stored.sketch.url.as_ref()?].map(UrlParts::host_and_port);
        let line = |((theirs, real), ours): ((&str, &str), &str)| match theirs == real {
            true => Some(ours.to_owned()),
            false => (real.replace(&authority, &stand_in) == ours)
                .then(|| theirs.replace(&authority, &stand_in)),
        };
        let is_comparable = theirs != real && theirs.lines().count() == real.lines().count();
        let lines = theirs.lines().zip(real.lines()).zip(ours.lines()).map(line);
        Some(lines.collect::<Option<Vec<_>>>().filter(|_| is_comparable)?.join("\n"))
    }

    fn exchange(&self, op: Op, sketch: &Sketch) -> Exchange {
        let Input::Base(input) = sketch.to_case().input else { unreachable!("not a message") };
        let BaseInput { mut message, request, field_types, label, .. } = *input;
        message.body = self.body.clone();
        let key = key_for(op, self.algorithm, &self.key_id);
        Exchange {
            op,
            profile: sketch.profile,
            message,
            request,
            field_types,
            label,
            wishes: None,
            key,
        }
    }

    fn add_body(&mut self) {
        let Some(draft) = &mut self.sketch.draft else { return };
        let may_have_one =
            draft.status.is_some() || !matches!(draft.method.as_deref(), Some("GET" | "HEAD"));
        let has_digest = draft.lines.iter().any(|line| line.is_header(DIGEST));
        // A signer may cover the type only of a body that is there. A verifier may want its digest.
        let is_typed =
            self.sketch.role == Role::Signer && draft.lines.iter().any(|line| line.is_header(TYPE));
        self.body = (may_have_one && (has_digest || is_typed)).then(|| BODY.into());
        let body = self.body.as_deref().unwrap_or_default();
        let has_length = draft.lines.iter().any(|line| line.is_header("content-length"));
        if !has_length && !body.is_empty() && self.sketch.role == Role::Verifier {
            draft.add_line(Place::HEADER, "content-length", "0");
        }
        for line in &mut draft.lines {
            if line.is_header("content-length") {
                line.value = body.len().to_string();
            }
            for hash in [Hash::Sha256, Hash::Sha512]
                .into_iter()
                .filter(|_| line.is_header(DIGEST))
                .collect::<Vec<_>>()
            {
                let digest = encoded(&hash.of(body.as_bytes()), self.sketch.profile);
                let name = hash.name();
                line.value =
                    line.value.replace(&format!("{name}=:QUJD:"), &format!("{name}=:{digest}:"));
            }
        }
    }

    fn make_params_real(&mut self, needed: &serde_json::Map<String, Value>) {
        let now = now();
        let real = |param: &str| {
            let plain = PLAIN_PARAMS.into_iter().find(|plain| *plain == param.trim_start())?;
            let key = key_of(plain);
            let value = match (key, needed.get(key)) {
                (_, Some(value)) if *value != true => value.clone(),
                ("created", _) => now.into(),
                ("expires", _) => (now + LIFETIME).into(),
                ("nonce", _) => self.nonce.clone().into(),
                ("alg", _) => self.algorithm.name().into(),
                ("keyid", _) => self.key_id.clone().into(),
                _ => return None,
            };
            Some(param.replace(plain, &param_text(key, &value)))
        };
        let real = |param: &str| real(param).unwrap_or_else(|| param.into());
        let Some(draft) = &mut self.sketch.draft else { return };
        let List { params, broken, .. } = &mut draft.list;
        for text in params.iter_mut().chain(broken) {
            *text = Vec::from_iter(text.split(';').map(real)).join(";");
        }
    }

    /// Adds `Host`, and gives the signature the one label that the peer reads.
    fn add_envelope(&mut self) {
        let Some(draft) = &mut self.sketch.draft else { return };
        if let Some(label) = &self.label {
            for line in draft.lines.iter_mut().filter(|line| line.is_envelope()) {
                line.value = line.value.replacen("sig1=", &format!("{label}="), 1);
            }
            draft.label = draft.label.take().map(|given| given.replace("sig1", label));
        }
        if draft.status.is_none() && !draft.lines.iter().any(|line| line.is_header("host")) {
            self.sketch.apply(Edit::Header("host", "AUTHORITY"));
        }
    }
}

/// The base under `readings`. Where the core refuses, it is what code without that check writes.
pub(super) fn base_under(derivation: &Derivation, readings: &[Applied]) -> Option<String> {
    derivation.leniently(readings)?.base
}

/// The key as `op` needs it.
pub(super) fn key_for(op: Op, algorithm: Algorithm, id: &str) -> ExchangeKey {
    static KEYS: [[OnceLock<ExchangeKey>; 2]; 6] = [const { [const { OnceLock::new() }; 2] }; 6];
    let key = KEYS[algorithm as usize][usize::from(op == Op::Sign)].get_or_init(|| {
        let key = TestKey::of(algorithm);
        let (jwk, pem) = match op {
            Op::Sign => (key.private_jwk(), key.private_pem()),
            _ => (key.public_jwk(), key.public_pem()),
        };
        ExchangeKey { id: key.id(), alg: algorithm.name().into(), jwk, pem }
    });
    let mut key = ExchangeKey { id: id.into(), ..key.clone() };
    key.jwk["kid"] = id.into();
    key
}

pub(super) fn encoded(bytes: &[u8], profile: Profile) -> String {
    let mut text = String::new();
    token::encode(bytes, profile, &mut text);
    text
}

pub(super) fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs().cast_signed())
}

/// Hex digits read as base64url too, and survive any change of case.
pub(super) fn fresh_nonce() -> String {
    let keys = RandomState::new();
    format!("{:016x}{:016x}", keys.hash_one(0), keys.hash_one(1))
}
