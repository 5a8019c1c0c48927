//! Key files, told by their content. No message quotes a key's value.

mod bare;
mod der;
mod document;
mod jwk;
pub(super) mod pem;

use std::path::Path;
use std::sync::LazyLock;

use base64::Engine as _;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use regex::Regex;
use serde_json::Value;

use self::der::KNOWN;
pub(super) use self::der::without_zeros;
use super::Key;
use crate::support::encoding::text_in;
use crate::support::error::Error;

const NO_KEY: &str = "there is no key in it; expected a JWK, a JWKS or another JSON document of keys, PEM from `-----BEGIN` to the end of `-----END`, or a public key in base64, hex, multibase or OpenSSH's form. An HMAC secret goes to --secret";

/// The keys in a file. Of a private key, only the public half is kept.
pub fn read_keys(path: &Path, bytes: &[u8]) -> Result<Vec<Key>, Error> {
    if let Some(material) = der::from_any_der(bytes) {
        return Ok(vec![Key::of(Ok(material))]);
    }
    let text = text_in(path, bytes)?;
    let keys = match documents(path, &text)? {
        documents if !documents.is_empty() => documents.iter().flat_map(document::keys).collect(),
        _ if text.contains("-----BEGIN") => in_blocks(path, &text)?,
        _ => in_words(path, &text)?,
    };
    let is_worth_keeping = |key: &Key| {
        // AdCP has a code for a JWK that contradicts itself, so the verifier must see it.
        key.material.is_ok()
            || key.purpose.as_ref().is_some_and(|purpose| purpose.contradicts_itself)
    };
    match keys.first().map(|key| &key.material) {
        None => Err(Error::file(path, NO_KEY)),
        Some(Err(why)) if !keys.iter().any(is_worth_keeping) => Err(Error::file(path, why)),
        _ => Ok(keys),
    }
}

/// The JSON in a text. A response's head, a title or a Markdown fence may stand around it.
pub(super) fn documents(path: &Path, text: &str) -> Result<Vec<Value>, Error> {
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^[ \t]*(\{|\[\s*[{\]])").expect("a valid pattern"));
    let (mut documents, mut end) = (Vec::new(), 0);
    while let Some(start) = START.find_at(text, end).map(|found| found.start()) {
        let mut stream = serde_json::Deserializer::from_str(&text[start..]).into_iter();
        let fault = |error: serde_json::Error| {
            let cause = if error.is_eof() {
                "the JSON is cut short here"
            } else {
                "the JSON is malformed here"
            };
            Error::at_line(path, line_at(text, start) + error.line().saturating_sub(1), cause)
        };
        documents.extend(stream.next().transpose().map_err(fault)?);
        end = start + stream.byte_offset();
    }
    Ok(documents)
}

fn in_blocks(path: &Path, text: &str) -> Result<Vec<Key>, Error> {
    let key = |block: pem::Block<'_>| match block.material() {
        Ok(material) => Ok(Key::of(Ok(material))),
        Err(cause) => Err(Error::at_line(path, line_at(text, block.offset), cause)),
    };
    pem::blocks(text).map(key).collect()
}

/// A key on each line, among any other words; or one key, broken over all lines.
fn in_words(path: &Path, text: &str) -> Result<Vec<Key>, Error> {
    let lines =
        || (1..).zip(text.lines()).filter(|(_, line)| !line.trim_start().starts_with(['#', '`']));
    let whole: String = lines().flat_map(|(_, line)| line.split_whitespace()).collect();
    if let Some(material) = bare::material(&whole) {
        return Ok(vec![Key::of(Ok(material))]);
    }
    let key = |(number, line): (usize, &str)| {
        let words = Vec::from_iter(words_of(line).filter(|word| bare::may_be_key(word)));
        let material = words.iter().find_map(|word| bare::material(word));
        let cause = || {
            format!(
                "this is not the public half of {KNOWN}. An HMAC secret goes to --secret, and a private key as PEM or a JWK"
            )
        };
        (!words.is_empty()).then(|| {
            material.map(|it| Key::of(Ok(it))).ok_or_else(|| Error::at_line(path, number, cause()))
        })
    };
    lines().filter_map(key).collect()
}

/// Also what follows the name in `NAME=value`.
fn words_of(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|c: char| c.is_whitespace() || "\"',;".contains(c));
    words.flat_map(|word| [Some(word), word.split_once('=').map(|(_, value)| value)]).flatten()
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text[..offset].matches('\n').count()
}

/// Decodes either alphabet, with any padding and whitespace.
pub(crate) fn any_base64(text: &str) -> Option<Vec<u8>> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        NO_PAD.with_decode_allow_trailing_bits(true),
    );
    let symbols: String = text.split_ascii_whitespace().collect();
    LENIENT.decode(symbols.trim_end_matches('=').replace('-', "+").replace('_', "/")).ok()
}

#[cfg(test)]
mod tests;
