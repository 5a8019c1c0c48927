//! A case made real: with a key, the clock, a fresh nonce, `Host`, and a body with its digest.

use std::hash::{BuildHasher as _, RandomState};
use std::sync::OnceLock;

use serde_json::Value;
use sigdiff_core::{ErrorKind, Profile, Role, token};

use super::wire::Wire;
use crate::case::sketch::{Edit, List, PLAIN_PARAMS, Part, Place, Sketch, UrlParts, key_of};
use crate::case::{BaseInput, Case, Exchange, ExchangeKey, Input, Op, Wishes, param_text};
use crate::profile::{Demand, filled};
use crate::readings::{Applied, Derivation};
use crate::signing::{Algorithm, Hash, TestKey};
use crate::suite::checks::edits::{now, relabel, rename_bound_members};
use crate::suite::checks::{DIGEST, Demands};
use crate::support::named::Named;

/// The label of a stored case, which stands for the one that a peer demands.
pub(super) const LABEL: &str = "sig1";
/// The stand-in for a true `Digest` (RFC 3230), which a verifier may well compare.
pub(super) const OLDER_DIGEST: &str = "SHA-256=QUJD";
/// Spaces and a letter outside ASCII show a digest of other bytes than those that are sent.
pub(super) const BODY: &str = "{\"to\": \"Zoë\", \"amount\": 10.0}";

#[derive(Clone)]
pub(super) struct LiveRequest {
    pub sketch: Sketch,
    pub body: Option<String>,
    pub algorithm: Algorithm,
    pub key_id: String,
    /// The one that a signer is asked for.
    pub label: Option<String>,
    /// When its answer came, if that is read later.
    pub answered: Option<i64>,
    offered: String,
}

impl LiveRequest {
    /// Or why the transport cannot carry the case.
    pub fn new(wire: Wire<'_>, case: &Case, usual: Algorithm) -> Result<Self, String> {
        Self::with_body(wire, case, usual, BODY)
    }

    /// `body` is sent if the case has one, and the transport has none of its own.
    pub fn with_body(
        wire: Wire<'_>,
        case: &Case,
        usual: Algorithm,
        body: &str,
    ) -> Result<Self, String> {
        let (algorithm, demands) = (algorithm_of(case, usual)?, wire.demands);
        let sketch = Sketch { signed: None, ..Sketch::of(case) };
        let mut components = sketch.draft.iter().flat_map(|draft| &draft.list.components);
        let is_label_bound = components.any(|it| it.value("key") == Some(LABEL));
        let mut live = Self {
            body: wire.transport.body(&sketch).or(demands.has_body(&sketch).then(|| body.into())),
            sketch,
            algorithm,
            key_id: key_id(wire, algorithm),
            label: demands.label().or(is_label_bound.then_some(LABEL)).map(String::from),
            answered: None,
            offered: wire.offered.into(),
        };
        live.describe_body();
        live.make_params_real(demands, now() - wire.age);
        live.add_envelope();
        wire.transport.place(&mut live.sketch)?;
        live.fill_in_url();
        Ok(live)
    }

    /// The true value of a parameter that RFC 9421 defines.
    pub fn param(&self, key: &str, demands: &Demands) -> Option<Value> {
        demands.value_of(key).cloned().or_else(|| match key {
            "created" => Some(now().into()),
            "expires" => Some((now() + demands.lifetime()).into()),
            "nonce" => Some(fresh_nonce(demands).into()),
            "alg" => Some(self.algorithm.name().into()),
            "keyid" => Some(self.key_id.clone().into()),
            _ => None,
        })
    }

    /// Sends this body, whatever `Content-Digest` says.
    pub fn replace_body(&mut self, body: String) {
        let lines = self.sketch.draft.iter_mut().flat_map(|draft| &mut draft.lines);
        let lengths = lines.filter(|line| line.is_header("content-length"));
        lengths.for_each(|line| line.value = body.len().to_string());
        self.body = Some(body);
    }

    pub fn derivation(&self) -> Derivation {
        Derivation::of(&self.sketch.to_case())
    }

    /// The stand-in for a digest is a byte sequence, and a real one in base64url may not be.
    pub fn is_malformed_unlike(&self, stored: &Case) -> bool {
        let mut components = self.sketch.draft.iter().flat_map(|draft| &draft.list.components);
        let malformed = |it: Derivation| {
            it.refusals().filter(|&kind| kind == ErrorKind::MalformedField).count()
        };
        components.any(|it| it.name() == DIGEST && !it.params.is_empty())
            && malformed(self.derivation()) > malformed(Derivation::of(stored))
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
            offered: self.offered.clone(),
            key,
        }
    }

    /// Makes `Content-Length` and the digests true.
    fn describe_body(&mut self) {
        let Some(draft) = &mut self.sketch.draft else { return };
        let body = self.body.as_deref().unwrap_or_default();
        let has_length = draft.lines.iter().any(|line| line.is_header("content-length"));
        if !has_length && !body.is_empty() && self.sketch.role == Role::Verifier {
            draft.add_line(Place::HEADER, "content-length", "0");
        }
        for line in &mut draft.lines {
            if line.is_header("content-length") {
                line.value = body.len().to_string();
            }
            if line.is_header("digest") && line.value == OLDER_DIGEST {
                let digest = encoded(&Hash::Sha256.of(body.as_bytes()), Profile::Rfc9421);
                line.value = format!("SHA-256={digest}");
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

    fn make_params_real(&mut self, demands: &Demands, created: i64) {
        let Some(mut draft) = self.sketch.draft.take() else { return };
        let real = |param: &str| {
            let plain = PLAIN_PARAMS.into_iter().find(|plain| *plain == param.trim_start())?;
            let value = match key_of(plain) {
                "created" => created.into(),
                "expires" => (created + demands.lifetime()).into(),
                key => self.param(key, demands)?,
            };
            Some(param.replace(plain, &param_text(key_of(plain), &value)))
        };
        let real = |param: &str| real(param).unwrap_or_else(|| param.into());
        let List { params, broken, .. } = &mut draft.list;
        for text in params.iter_mut().chain(broken) {
            *text = Vec::from_iter(text.split(';').map(real)).join(";");
        }
        self.sketch.draft = Some(draft);
    }

    /// Gives the signature the one label that the peer reads, and a verifier its `Host`.
    fn add_envelope(&mut self) {
        let Some(draft) = &mut self.sketch.draft else { return };
        let is_verifier = self.sketch.role == Role::Verifier;
        if let Some(label) = self.label.as_deref().filter(|&label| label != LABEL) {
            if is_verifier && draft.selected_label() == LABEL {
                relabel(draft, label);
            }
            rename_bound_members(draft, LABEL, label);
        }
        let has_host = draft.lines.iter().any(|line| line.is_header("host"));
        if is_verifier && draft.status.is_none() && !has_host {
            self.sketch.apply(Edit::Header("host", "AUTHORITY"));
        }
    }

    /// A profile's sample for a parameter or a field may name the request's URL.
    fn fill_in_url(&mut self) {
        let Some((draft, url)) = self.sketch.draft.as_mut().zip(self.sketch.url.as_ref()) else {
            return;
        };
        let values = draft.lines.iter_mut().map(|line| &mut line.value);
        for text in draft.list.params.iter_mut().chain(values).filter(|it| it.contains("{url}")) {
            *text = filled(text, LABEL, &url.join());
        }
    }
}

/// The one that a case names, or else the usual one.
pub(super) fn algorithm_of(case: &Case, usual: Algorithm) -> Result<Algorithm, String> {
    case.signed.as_ref().and_then(|signed| signed.alg.as_deref()).map_or(Ok(usual), Named::named)
}

fn key_id(wire: Wire<'_>, algorithm: Algorithm) -> String {
    let (demands, key) = (wire.demands, wire.key(algorithm));
    let sample = || {
        demands.always().find_map(|demand| match demand {
            Demand::ThumbprintKeyId => key.verifying_key().thumbprint(),
            Demand::Param { name, sample, .. } if name == "keyid" => sample.clone(),
            _ => None,
        })
    };
    let fixed = demands.value_of("keyid").and_then(Value::as_str).map(String::from);
    fixed.or_else(sample).unwrap_or_else(|| TestKey::of(algorithm).id())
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

/// Hex digits read as base64url too, and survive any change of case. 32 of them are 24 bytes there.
fn fresh_nonce(demands: &Demands) -> String {
    let bytes = demands.always().fold(24, |bytes, demand| match demand {
        Demand::NonceBytes(least) => bytes.max(*least),
        _ => bytes,
    });
    let keys = RandomState::new();
    (0..bytes.div_ceil(12)).map(|piece| format!("{:016x}", keys.hash_one(piece))).collect()
}
