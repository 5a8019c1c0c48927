//! An HMAC secret as people hold it. Its file does not say whether it is text, base64 or hex.

use std::fmt;

use super::any_base64;
use super::key::{Key, Material};

/// The byte strings that a saved secret may stand for.
#[derive(Clone)]
pub struct Secret(Vec<(&'static str, Vec<u8>)>);

impl Secret {
    /// `None` if it is empty. The line end that an editor or `echo` adds is no part of a secret.
    pub(crate) fn of_text(text: &str) -> Option<Self> {
        let line = text.trim_end_matches(['\r', '\n']);
        let all = [
            ("text", Some(line.into())),
            (
                "text, less the spaces around it",
                Some(line.trim().into()).filter(|_| line.trim() != line),
            ),
            ("hex", hex::decode(line.trim()).ok()),
            ("base64", any_base64(line)),
        ];
        let all = all.into_iter().filter_map(|(how, bytes)| Some((how, bytes?)));
        let all = Vec::from_iter(all.filter(|(_, bytes): &(_, Vec<u8>)| !bytes.is_empty()));
        (!line.trim().is_empty()).then_some(Self(all))
    }

    /// Of a file that is no text, such as one from `openssl rand`.
    pub(crate) fn of_bytes(bytes: &[u8]) -> Self {
        Self(vec![("raw bytes", bytes.into())])
    }

    /// One for each reading.
    pub(crate) fn keys(&self) -> impl Iterator<Item = Key> {
        let key = |bytes| Key { id: None, material: Ok(Material::Secret(bytes)), purpose: None };
        self.0.iter().map(move |(_, bytes)| key(bytes.clone()))
    }

    /// How it has to be read to give `key`.
    pub(crate) fn reading_of(&self, key: &Key) -> Option<&'static str> {
        let Ok(Material::Secret(wanted)) = &key.material else { return None };
        self.0.iter().find(|(_, bytes)| bytes == wanted).map(|(how, _)| *how)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(…)")
    }
}
