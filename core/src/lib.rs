//! The bytes that an HTTP message signature (RFC 9421) covers, under plain RFC 9421 and under
//! the AdCP signing profiles.
//!
//! - [`url::canonicalize`] gives `@target-uri` and `@authority`.
//! - [`token`] reads and writes the base64 inside `Signature` and `Content-Digest`.
//! - [`base::Builder`] builds the signature base of a [`Message`].
//!
//! Results borrow from the input or from a buffer that the caller reuses. Keys, clocks, policy
//! and cryptography are left to the caller.
//!
//! ```
//! use sigdiff_core::{Profile, Role, url};
//!
//! let mut buffer = String::new();
//! let url = "HTTPS://Bücher.example:443/a/../%7eann#top";
//! let url = url::canonicalize(url, Profile::Adcp30, Role::Signer, &mut buffer)?;
//! assert_eq!(url.target_uri(), "https://xn--bcher-kva.example/~ann");
//! # Ok::<(), sigdiff_core::Error>(())
//! ```

pub mod base;
mod error;
#[cfg(feature = "http")]
mod http;
pub mod limits;
mod message;
mod percent;
mod profile;
mod rule;
mod scan;
pub mod token;
pub mod url;

pub use error::{Code, Error, ErrorKind};
pub use message::{Control, Message, Reply};
pub use profile::{Profile, Role};
pub use rule::{Rule, Standing};
