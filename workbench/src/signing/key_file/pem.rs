//! PEM blocks. They are found wherever they stand, indented or with `\n` for their line ends.

use std::sync::LazyLock;

use regex::Regex;

use super::bare::from_ssh;
use super::der::{KNOWN, from_der};
use crate::signing::{Material, any_base64};

pub(in crate::signing) struct Block<'a> {
    pub label: &'a str,
    /// Where in the text it starts.
    pub offset: usize,
    content: &'a str,
}

pub(in crate::signing) fn blocks(text: &str) -> impl Iterator<Item = Block<'_>> {
    static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END").expect("a valid pattern")
    });
    let blocks = BLOCK.captures_iter(text).map(|block| {
        let [label, content] = block.extract().1;
        Block { label, offset: block.get_match().start(), content }
    });
    blocks.filter(|block| block.label != "EC PARAMETERS")
}

impl Block<'_> {
    pub fn is_encrypted(&self) -> bool {
        self.label.contains("ENCRYPTED") || self.content.contains("Proc-Type:")
    }

    pub fn der(&self) -> Option<Vec<u8>> {
        any_base64(&self.content.replace("\\n", "").replace("\\r", "").replace("\\/", "/"))
    }

    pub fn material(&self) -> Result<Material, String> {
        if self.is_encrypted() {
            return Err(
                "the key is encrypted; give its public half, from `openssl pkey -pubout`".into()
            );
        }
        let material = self.der().and_then(|der| match self.label {
            "OPENSSH PRIVATE KEY" => {
                from_ssh(ssh_key::PrivateKey::from_bytes(&der).ok()?.public_key().key_data())
            }
            label => from_der(label, &der),
        });
        material.ok_or_else(|| {
            format!("the {} block is not {KNOWN} as SPKI, PKCS #1, PKCS #8, SEC 1, OpenSSH or a certificate", self.label)
        })
    }
}
