//! The HTTP messages of a file, in any form that `http` reads.

use std::path::Path;

use crate::case::Message;
use crate::http::{Saved, pasted};
use crate::support::error::Error;

/// The first message.
pub(crate) fn parse(path: &Path, bytes: &[u8], scheme: &str) -> Result<Message, Error> {
    Ok(all(path, bytes, scheme)?.swap_remove(0).message)
}

/// The signed messages, or the first message if none is signed. A response comes with the request
/// that stands before it. `scheme` completes the URL of a request whose target has none.
pub(crate) fn signed(
    path: &Path,
    bytes: &[u8],
    scheme: &str,
) -> Result<Vec<(Saved, Option<Message>)>, Error> {
    let all = all(path, bytes, scheme)?;
    let with_request = |position: usize| {
        let before = all[..position].last().map(|saved| &saved.message);
        let is_answered =
            |request: &&Message| request.status.is_none() && all[position].message.status.is_some();
        (all[position].clone(), before.filter(is_answered).cloned())
    };
    let signed: Vec<_> =
        (0..all.len()).filter(|&position| all[position].is_signed()).map(with_request).collect();
    Ok(if signed.is_empty() { vec![with_request(0)] } else { signed })
}

/// Whether JSON that starts so is a HAR file or a log of signed messages, and no file of vectors.
#[cfg(feature = "cli")]
pub(super) fn is_in_json(path: &Path, start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start).to_ascii_lowercase();
    let has = |key: &str| start.contains(&format!("\"{key}\""));
    let is_signed = has("signature-input") || start.contains("keyid=\\\"");
    let is_of_vectors = ["sigdiff", "cases", "expected_outcome"].into_iter().any(has);
    super::urls::has_extension(path, &["har"]) || (is_signed && !is_of_vectors)
}

fn all(path: &Path, bytes: &[u8], scheme: &str) -> Result<Vec<Saved>, Error> {
    pasted::read(bytes, scheme).map_err(|fault| fault.in_file(path))
}
