//! What an RSA signature shows without the signed text: whether this key made it, and with which
//! padding, hash and salt (RFC 8017 9). One public operation then serves a whole search.

use std::fmt;

use rsa::BoxedUint;
use rsa::traits::PublicKeyParts as _;

use super::algorithm::Hash;
use super::primitive::Primitive;

pub(super) enum Padding {
    /// Without a `DigestInfo` the hash is told by its length.
    V15 {
        hash: Hash,
        has_digest_info: bool,
        digest: Vec<u8>,
    },
    Pss {
        hash: Hash,
        mask_hash: Hash,
        salt: Vec<u8>,
        digest: Vec<u8>,
    },
}

impl Padding {
    /// Those that the signature may have. There is none if another key made it.
    pub fn all(key: &rsa::PublicKey, signature: &[u8]) -> Vec<Self> {
        let number = BoxedUint::from_be_slice(signature, key.n().bits_precision()).ok();
        let opened = number.and_then(|number| rsa::hazmat::rsa_encrypt(key, &number).ok());
        let Some(opened) = opened.map(|number| number.to_be_bytes()) else { return Vec::new() };
        let block = |length: usize| &opened[opened.len().saturating_sub(length)..];
        let bits = key.n().bit_width() as usize - 1;
        v15(block(key.size()))
            .map_or_else(|| pss(block(bits.div_ceil(8)), bits), |padding| vec![padding])
    }

    /// Whether `primitive` pads so.
    pub fn is_of(&self, primitive: Primitive) -> bool {
        match *self {
            Self::V15 { hash, has_digest_info, .. } => {
                has_digest_info && primitive == Primitive::Pkcs1(hash)
            }
            Self::Pss { hash, mask_hash, ref salt, .. } => {
                let is_exact = primitive == Primitive::Pss(hash) && salt.len() == hash.length();
                hash == mask_hash && (is_exact || primitive == Primitive::PssWithAnySalt(hash))
            }
        }
    }

    pub fn holds(&self, text: &[u8]) -> bool {
        match self {
            Self::V15 { hash, digest, .. } => hash.of(text) == *digest,
            Self::Pss { hash, salt, digest, .. } => {
                hash.of(&[&[0; 8], &hash.of(text)[..], salt].concat()) == *digest
            }
        }
    }
}

impl fmt::Display for Padding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::V15 { hash, has_digest_info, .. } => {
                let bare = if *has_digest_info { "" } else { ", without its DigestInfo" };
                write!(f, "PKCS #1 v1.5 padding and {hash}{bare}")
            }
            Self::Pss { hash, mask_hash, salt, .. } => {
                write!(
                    f,
                    "PSS padding, {hash}, MGF1 with {mask_hash} and a salt of {} bytes",
                    salt.len()
                )
            }
        }
    }
}

/// RFC 8017 9.2. A `DigestInfo` is a sequence that ends in the digest as an octet string.
fn v15(block: &[u8]) -> Option<Padding> {
    let filled = block.strip_prefix(&[0, 1])?;
    let filler = filled.iter().position(|&byte| byte != 0xff).filter(|&length| length >= 8)?;
    let content = filled[filler..].strip_prefix(&[0])?;
    Hash::ALL.into_iter().find_map(|hash| {
        let (info, digest) = content.split_at(content.len().checked_sub(hash.length())?);
        let has_digest_info =
            matches!(info, [0x30, .., 4, length] if usize::from(*length) == digest.len());
        (has_digest_info || info.is_empty()).then(|| Padding::V15 {
            hash,
            has_digest_info,
            digest: digest.into(),
        })
    })
}

/// RFC 8017 9.1.2. A long salt leaves few zeros to tell the hashes by, so several may fit.
fn pss(block: &[u8], bits: usize) -> Vec<Padding> {
    let Some(block) = block.strip_suffix(&[0xbc]) else { return Vec::new() };
    let pairs = Hash::ALL.into_iter().flat_map(|hash| Hash::ALL.map(|mask_hash| (hash, mask_hash)));
    let unmask = |(hash, mask_hash): (Hash, Hash)| {
        let (masked, digest) = block.split_at(block.len().checked_sub(hash.length())?);
        let mask =
            (0u32..).flat_map(|count| mask_hash.of(&[digest, &count.to_be_bytes()].concat()));
        let mut data: Vec<u8> = masked.iter().zip(mask).map(|(byte, mask)| byte ^ mask).collect();
        *data.first_mut()? &= 0xff >> (bits.next_multiple_of(8) - bits);
        let zeros = data.iter().position(|&byte| byte != 0).filter(|&zeros| data[zeros] == 1)?;
        Some(Padding::Pss {
            hash,
            mask_hash,
            salt: data[zeros + 1..].into(),
            digest: digest.into(),
        })
    };
    pairs.filter_map(unmask).collect()
}
