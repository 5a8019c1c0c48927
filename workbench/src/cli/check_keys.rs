//! `check --key`: the verdicts that AdCP's signed vectors and RFC 9421's examples state.

use serde_json::Value;

use crate::case::{BaseInput, Case, Input};
use crate::http::{Body, field};
use crate::profile::Policy;
use crate::signing::{Algorithm, Key};
use crate::support::encoding::as_utf8;
use crate::verify::{Options, verify};

/// What a vector says of its signature.
pub(super) struct Stated {
    is_valid: bool,
    code: Option<String>,
    body: Body,
    now: Option<i64>,
    is_webhook: bool,
    /// In place of the keys that were given.
    keys: Option<Vec<Key>>,
    /// An example's signature stands beside its message, with a label or without.
    signature: Option<(Option<String>, String)>,
    /// A replay cache, a list of revoked keys, an advertised capability, or an A2A operation resolved.
    needs_server: bool,
    /// It is an HMAC, which no public key settles.
    needs_secret: bool,
}

pub(super) enum Judged {
    Passed,
    Skipped,
    Failed { expected: String, found: String },
}

/// One for each case of a vector file, in order. `None` where it states no verdict.
pub(super) fn stated(bytes: &[u8]) -> Vec<Option<Stated>> {
    let json: Value = serde_json::from_slice(&as_utf8(bytes)).unwrap_or_default();
    if json["expected_outcome"].is_object() {
        return vec![Some(of_adcp(&json))];
    }
    json["cases"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|case| of_example(&case["signature"]))
        .collect()
}

fn of_adcp(vector: &Value) -> Stated {
    let outcome = &vector["expected_outcome"];
    let code = outcome["error_code"].as_str();
    // Keys are a set under `keys`, or an object by `kid`.
    let keys = vector["jwks_override"].as_object().map(|set| match set.get("keys") {
        Some(Value::Array(keys)) => keys.iter().map(Key::from_jwk).collect(),
        _ => set.values().map(Key::from_jwk).collect(),
    });
    let digest_policy = vector["verifier_capability"]["covers_content_digest"].as_str();
    let rests_on_policy =
        outcome["failed_step"] == 6 && digest_policy.is_some_and(|policy| policy != "either");
    Stated {
        is_valid: outcome["success"] == true,
        code: code.map(String::from),
        body: vector["request"]["body"].as_str().map_or(Body::Missing, Body::exact),
        now: vector["reference_now"].as_i64(),
        is_webhook: code.is_some_and(|code| code.starts_with("webhook_")),
        keys,
        signature: None,
        needs_server: rests_on_policy
            || vector["tier"].is_string()
            || vector["test_harness_state"].is_object(),
        needs_secret: false,
    }
}

fn of_example(signature: &Value) -> Option<Stated> {
    let label = signature["label"].as_str().map(String::from);
    Some(Stated {
        is_valid: signature["valid"].as_bool()?,
        code: None,
        body: Body::Missing,
        now: None,
        is_webhook: false,
        keys: None,
        signature: Some((label, signature["value"].as_str()?.into())),
        needs_server: false,
        needs_secret: signature["alg"] == Algorithm::HmacSha256.name(),
    })
}

impl Stated {
    pub fn with_code(self, code: &str) -> Self {
        Self { code: self.code.map(|_| code.into()), ..self }
    }

    pub fn judge(&self, case: &Case, keys: &[Key]) -> Judged {
        let Input::Base(input) = &case.input else { return Judged::Skipped };
        let input = self.as_received(input);
        let options = Options {
            policy: Some(Policy::of(case.profile)),
            is_webhook: self.is_webhook,
            now: self.now,
            skips_search: true,
            // RFC 9421's examples come without their bodies.
            headers_only: true,
            ..Options::default()
        };
        let keys = self.keys.as_deref().unwrap_or(keys);
        let has_secret = keys.iter().any(|key| key.algorithms() == [Algorithm::HmacSha256]);
        if self.needs_server || (self.needs_secret && !has_secret) {
            return Judged::Skipped;
        }
        let answer = verify(&input, &self.body, keys, &options);
        if answer.valid == Some(self.is_valid) && answer.code() == self.code.as_deref() {
            return Judged::Passed;
        }
        let in_words = |is_valid, code: Option<&str>| {
            if is_valid { "valid" } else { code.unwrap_or("not valid") }.to_owned()
        };
        let why = answer
            .problems
            .first()
            .map(|problem| format!(": {}", problem.text))
            .unwrap_or_default();
        Judged::Failed {
            expected: in_words(self.is_valid, self.code.as_deref()),
            found: in_words(answer.valid == Some(true), answer.code()) + &why,
        }
    }

    /// The example's message with its signature, which one of them prints apart.
    fn as_received(&self, input: &BaseInput) -> BaseInput {
        let mut input = input.clone();
        if let Some(((label, token), list)) =
            self.signature.as_ref().zip(input.signature_params.take())
        {
            input.label.clone_from(label);
            if field(&input.message, "signature").is_none() {
                input.message.headers.extend([
                    ("Signature-Input".into(), format!("sig1={list}")),
                    ("Signature".into(), format!("sig1=:{token}:")),
                ]);
            }
        }
        input
    }
}
