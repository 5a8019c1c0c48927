//! `httpsig-hyper`'s own signing and verifying of requests.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use http::Request;
use httpsig_hyper::prelude::message_component::HttpMessageComponentId;
use httpsig_hyper::prelude::{AlgorithmName, HttpSignatureParams, PublicKey, SecretKey, SharedKey};
use httpsig_hyper::{MessageSignatureReq as _, RequestContentDigest as _};
use sigdiff_core::Role;

use super::{Skip, header_map, missing_api};
use crate::case::{Answer, BaseInput, Exchange, Wishes};

/// RSA is behind a feature of the crate that is off by default.
pub(super) const ALGORITHMS: [&str; 4] =
    ["ed25519", "ecdsa-p256-sha256", "ecdsa-p384-sha384", "hmac-sha256"];

pub(super) fn sign(asked: &Exchange) -> Result<Answer, Skip> {
    let wishes = asked.wishes.as_ref().ok_or("no components")?;
    let list = Wishes { params: Default::default(), ..wishes.clone() }.signature_params();
    let mut request = request(asked, Some(list))?;
    let params = match params(wishes) {
        Ok(params) => params,
        Err(error) => return Ok(Answer::reject(error)),
    };
    let (algorithm, label) = (asked.key.alg.parse()?, asked.label.as_deref());
    let signed = match &asked.key.pem {
        Some(pem) => {
            let key = SecretKey::from_pem(&algorithm, pem)?;
            finish(request.set_message_signature(&params, &key, label))
        }
        None => finish(request.set_message_signature(&params, &secret(asked)?, label)),
    };
    let field =
        |name: &str| Some((name.into(), request.headers().get(name)?.to_str().ok()?.into()));
    let fields = ["signature-input", "signature"].into_iter().filter_map(field);
    Ok(signed.map_or_else(Answer::reject, |()| Answer::signed(fields)))
}

pub(super) fn verify(asked: &Exchange) -> Result<Answer, Skip> {
    let request = request(asked, None)?;
    let fields = asked
        .message
        .headers
        .iter()
        .filter(|(name, _)| name.eq_ignore_ascii_case("signature-input"));
    let lists = Vec::from_iter(fields.flat_map(|(_, value)| super::split_unquoted(value, ',')));
    let is_labelled =
        |label: &String| lists.iter().all(|list| list.starts_with(&format!("{label}=")));
    if lists.len() > 1 || !asked.label.iter().all(is_labelled) {
        return Err("it takes any signature that verifies, and cannot be told a label".into());
    }
    let verified = match &asked.key.pem {
        Some(pem) => {
            let key = PublicKey::from_pem(&asked.key.alg.parse()?, pem)?;
            finish(request.verify_message_signature(&key, None))
        }
        None => finish(request.verify_message_signature(&secret(asked)?, None)),
    };
    let covers_body = lists.iter().any(|list| {
        [" ", ")", ";key"].iter().any(|end| list.contains(&format!("\"content-digest\"{end}")))
    });
    Ok(match verified {
        Err(error) => Answer::reject(error),
        Ok(_) if covers_body && let Err(error) = finish(request.verify_content_digest()) => {
            Answer::reject(error)
        }
        Ok(_) => Answer::verified(),
    })
}

/// `list` is a signer's.
fn request(asked: &Exchange, list: Option<String>) -> Result<Request<String>, Skip> {
    if asked.message.status.is_some() {
        return Err("responses are compared through `base`".into());
    }
    let role = if list.is_some() { Role::Signer } else { Role::Verifier };
    let Exchange { message, field_types, label, .. } = asked.clone();
    let input = BaseInput { message, request: None, field_types, signature_params: list, label };
    if let Some(why) = missing_api(&input, role) {
        return Err(why.into());
    }
    let request = super::request(&input.message, header_map(&input.message)?)?;
    Ok(request.map(|_| input.message.body.unwrap_or_default()))
}

fn params(wishes: &Wishes) -> httpsig_hyper::prelude::HttpSigResult<HttpSignatureParams> {
    let ids =
        wishes.components.iter().map(|it| HttpMessageComponentId::try_from(&*it.identifier()));
    let mut params = HttpSignatureParams::try_new(&ids.collect::<Result<Vec<_>, _>>()?)?;
    let text = |key| wishes.params.get(key)?.as_str().map(String::from);
    params.expires = wishes.params.get("expires").and_then(serde_json::Value::as_u64);
    [params.nonce, params.alg, params.keyid, params.tag] =
        ["nonce", "alg", "keyid", "tag"].map(text);
    Ok(params)
}

fn secret(asked: &Exchange) -> Result<SharedKey, Skip> {
    let bytes = URL_SAFE_NO_PAD.decode(asked.key.jwk["k"].as_str().ok_or("no secret")?)?;
    Ok(SharedKey::from_base64(&AlgorithmName::HmacSha256, &STANDARD.encode(bytes))?)
}

fn finish<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("a body in memory is never waited for"),
    }
}
