//! Keys, algorithms, digests and a verifier's checks. Nothing here knows how a signature base is built.

mod algorithm;
mod body_cover;
mod digest;
mod fields;
mod key;
mod key_file;
mod padding;
mod primitive;
#[cfg(feature = "cli")]
mod private_key;
mod problem;
mod repeated_keys;
mod secret;
mod sieve;
mod spelling;
mod test_keys;
mod thumbprint;
mod ways;

pub use algorithm::Algorithm;
pub(crate) use algorithm::Hash;
pub(crate) use body_cover::BodyCover;
pub(crate) use digest::{DigestCheck, is_digest_of};
pub(crate) use fields::{Signature, cavage_params};
pub use key::Key;
pub(crate) use key::{Material, Purpose};
pub(crate) use key_file::any_base64;
pub use key_file::read_keys;
pub(crate) use primitive::Primitive;
#[cfg(feature = "cli")]
pub(crate) use private_key::PrivateKey;
pub use problem::{Check, Problem};
pub(crate) use problem::{Notes, Step, quoted};
pub(crate) use repeated_keys::repeated_key;
pub use secret::Secret;
pub(crate) use spelling::{Spelling, alphabet, looks_redacted, spellings, token_of};
pub use test_keys::TestKey;
pub(crate) use ways::{Departure, Way};
