//! Base64 decoders, and the lenient ones that people write by hand.

use std::error::Error;

#[cfg(any(feature = "base64", feature = "recipes"))]
use base64::{Engine as _, engine::general_purpose as engines};

use super::{TextPeer, version};
use crate::case::{Answer, Op};
use crate::store::PeerKind;

type Attempt = Result<Answer, Box<dyn Error>>;

pub(super) const PEERS: &[TextPeer] = &[
    #[cfg(feature = "base64")]
    library("base64-standard", version!("base64"), |token| {
        Ok(Answer::bytes(&engines::STANDARD.decode(token)?))
    }),
    #[cfg(feature = "base64")]
    library("base64-url-safe", version!("base64"), |token| {
        Ok(Answer::bytes(&engines::URL_SAFE_NO_PAD.decode(token)?))
    }),
    #[cfg(feature = "base64ct")]
    library("base64ct", version!("base64ct"), base64ct_url_safe),
    #[cfg(feature = "data-encoding")]
    library("data-encoding", version!("data-encoding"), |token| {
        Ok(Answer::bytes(&data_encoding::BASE64.decode(token.as_bytes())?))
    }),
    #[cfg(feature = "sfv")]
    library("sfv", version!("sfv"), byte_sequence),
    #[cfg(feature = "recipes")]
    recipe("recipe-translate", translate_then_decode),
    #[cfg(feature = "recipes")]
    recipe("recipe-try-both", try_one_alphabet_then_the_other),
    #[cfg(feature = "recipes")]
    recipe("recipe-discard", discard_unknown_characters),
];

const fn library(name: &'static str, version: &'static str, call: fn(&str) -> Attempt) -> TextPeer {
    TextPeer { name, version, op: Op::Token, kind: PeerKind::BuildingBlock, call }
}

const fn recipe(name: &'static str, call: fn(&str) -> Attempt) -> TextPeer {
    TextPeer { kind: PeerKind::Recipe, ..library(name, env!("CARGO_PKG_VERSION"), call) }
}

#[cfg(feature = "base64ct")]
fn base64ct_url_safe(token: &str) -> Attempt {
    use base64ct::Encoding as _;

    Ok(Answer::bytes(&base64ct::Base64UrlUnpadded::decode_vec(token)?))
}

#[cfg(feature = "sfv")]
fn byte_sequence(token: &str) -> Attempt {
    if token.contains(':') {
        return Ok(Answer::Skip("a colon would end the byte sequence".into()));
    }
    let item: sfv::Item = sfv::Parser::new(&format!(":{token}:")).parse()?;
    Ok(Answer::bytes(item.bare_item.as_byte_sequence().ok_or("not a byte sequence")?))
}

#[cfg(feature = "recipes")]
fn translate_then_decode(token: &str) -> Attempt {
    let standard = token.replace('-', "+").replace('_', "/");
    Ok(Answer::bytes(&engines::STANDARD_NO_PAD.decode(standard.trim_end_matches('='))?))
}

#[cfg(feature = "recipes")]
fn try_one_alphabet_then_the_other(token: &str) -> Attempt {
    let url_safe = engines::URL_SAFE_PAD_INDIFFERENT.decode(token);
    Ok(Answer::bytes(&url_safe.or_else(|_| engines::STANDARD_PAD_INDIFFERENT.decode(token))?))
}

#[cfg(feature = "recipes")]
fn discard_unknown_characters(token: &str) -> Attempt {
    let known = token.replace(|c: char| !c.is_ascii_alphanumeric() && c != '+' && c != '/', "");
    Ok(Answer::bytes(&engines::STANDARD_NO_PAD.decode(known)?))
}

#[cfg(all(test, feature = "recipes"))]
mod tests {
    use super::*;

    /// The hazard that `token-mixed` exists for.
    #[test]
    fn two_recipes_read_one_mixed_token_as_different_bytes() {
        assert_eq!(
            translate_then_decode("++++----").unwrap(),
            Answer::bytes(&[0xfb, 0xef, 0xbe, 0xfb, 0xef, 0xbe])
        );
        assert_eq!(
            discard_unknown_characters("++++----").unwrap(),
            Answer::bytes(&[0xfb, 0xef, 0xbe])
        );
    }
}
