//! A verifier that checks the signature, the clock, the body and AdCP's demands.

use std::collections::BTreeSet;
use std::sync::Mutex;

use sha2::{Digest as _, Sha256, Sha512};
use sigdiff::{Answer, BaseInput, Exchange, Role};

use super::keys::hmac;
use super::{Library, Slip, base_of, decode, input_of, now};

impl Library {
    pub(super) fn check(&self, request: &Exchange) -> Result<(), Answer> {
        let input = input_of(request);
        let base = base_of(&input, self.profile, Role::Verifier)?;
        let signature = field(&input, "signature");
        let Some(token) = regex!("^[a-z0-9]+=:([^:]*):$").captures(&signature) else {
            return Err(Answer::Skip("not one signature in its plain form".into()));
        };
        let signature = decode(&token[1]).ok_or(Answer::reject("not base64"))?;
        let list = base.rsplit('\n').next().unwrap_or_default();

        let is_signed = |base: &String| self.is_signed(request, list, base.as_bytes(), &signature);
        let retry =
            self.retry(&input).and_then(|other| base_of(&other, self.profile, Role::Verifier).ok());
        demand(
            is_signed(&base) || retry.iter().any(is_signed) || self.has(Slip::ResultIgnored),
            "wrong signature",
        )?;
        self.check_times(list)?;
        if self.profile.is_adcp() {
            let tag = param(list, "tag");
            demand(
                tag == Some("adcp/request-signing/v1") || self.has(Slip::TagUnchecked),
                "wrong tag",
            )?;
            check_adcp(list, input.message.body.as_deref().unwrap_or_default())?;
        }
        let is_covered = regex!(r#"(?m)^"content-digest"(;key="[^"]*")?:"#).is_match(&base);
        demand(
            !is_covered || self.has(Slip::BodyUnchecked) || self.has_true_digest(&input),
            "wrong digest",
        )
    }

    fn is_signed(&self, request: &Exchange, list: &str, base: &[u8], signature: &[u8]) -> bool {
        let key = &request.key;
        match (param(list, "alg").unwrap_or(&key.alg), &key.pem) {
            ("none", _) => self.has(Slip::NoneAllowed),
            ("hmac-sha256", Some(pem)) => {
                self.has(Slip::AlgTrusted) && hmac(pem.as_bytes(), base) == signature
            }
            (alg, _) => alg == key.alg && self.is_valid(key, base, signature).is_some(),
        }
    }

    /// The request that a helpful verifier tries when the real one fails.
    fn retry(&self, input: &BaseInput) -> Option<BaseInput> {
        let url = input.message.url.as_deref()?;
        let mut other = input.clone();
        other.message.url = Some(match self.slip? {
            Slip::RetriedWithoutQuery => url.split_once('?')?.0.into(),
            Slip::RetriedWithOtherScheme => format!("https:{}", url.strip_prefix("http:")?),
            _ => return None,
        });
        Some(other)
    }

    fn check_times(&self, list: &str) -> Result<(), Answer> {
        let [created, expires] =
            ["created", "expires"].map(|key| param(list, key)?.parse::<i64>().ok());
        let skew = if self.profile.is_adcp() { 60 } else { 300 };
        demand(created.is_none_or(|it| (-300..=skew).contains(&(it - now()))), "not made now")?;
        let is_over = expires.is_some_and(|expires| expires < now());
        demand(!is_over || self.has(Slip::ExpiresUnchecked), "expired")?;
        let window = expires.zip(created).map_or(1, |(expires, created)| expires - created);
        let fits = window <= 300 && (window >= 1 || self.has(Slip::ExpiresUnchecked));
        demand(fits || !self.profile.is_adcp(), "valid for too long, or never")
    }

    fn has_true_digest(&self, input: &BaseInput) -> bool {
        let (body, digests) =
            (input.message.body.as_deref().unwrap_or_default(), field(input, "content-digest"));
        let is_true = |member: regex::Captures<'_>| {
            let hash = if &member[1] == "256" {
                Sha256::digest(body).to_vec()
            } else {
                Sha512::digest(body).to_vec()
            };
            decode(&member[2]) == Some(hash)
        };
        let known =
            Vec::from_iter(regex!("sha-(256|512)=:([^:]*):").captures_iter(&digests).map(is_true));
        !known.contains(&false) && (!known.is_empty() || self.has(Slip::UnknownDigestPasses))
    }
}

fn check_adcp(list: &str, body: &str) -> Result<(), Answer> {
    static NONCES: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let has = |key| param(list, key).is_some();
    demand(["created", "expires", "keyid", "alg"].into_iter().all(has), "a parameter is missing")?;
    let covers = |name: &str| list.contains(&format!("\"{name}\""));
    demand(
        ["@method", "@target-uri", "@authority"].into_iter().all(covers),
        "too little is covered",
    )?;
    demand(body.is_empty() || covers("content-type"), "the body's type is not covered")?;
    let nonce = param(list, "nonce").unwrap_or_default();
    demand(decode(nonce).is_some_and(|it| it.len() >= 16), "no nonce of 16 bytes")?;
    demand(NONCES.lock().expect("no holder panics").insert(nonce.into()), "replayed")
}

fn demand(holds: bool, otherwise: &str) -> Result<(), Answer> {
    if holds { Ok(()) } else { Err(Answer::reject(otherwise)) }
}

fn field(input: &BaseInput, name: &str) -> String {
    let lines = input.message.headers.iter().filter(|(given, _)| given.eq_ignore_ascii_case(name));
    Vec::from_iter(lines.map(|(_, value)| value.as_str())).join(", ")
}

/// Of the base's last line, which the core has written in its one form.
fn param<'a>(list: &'a str, key: &str) -> Option<&'a str> {
    let mut params = regex!(r#";([a-z0-9_.*-]+)=("(?:[^"\\]|\\.)*"|[^; )]*)"#).captures_iter(list);
    Some(params.find(|param| &param[1] == key)?.get(2)?.as_str().trim_matches('"'))
}
