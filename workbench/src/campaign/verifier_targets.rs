//! The fuzz targets of what a verifier reads: pasted messages and bases, keys, signatures and connections.

use std::path::Path;

use sigdiff_core::{Profile, Role};

use super::targets::{Failure, holds};
use crate::case::{BaseInput, Case, Input, Op, core_answer};
use crate::http::wire::{Request, Response};
use crate::http::{base, pasted};
use crate::input::{secrets, urls};
use crate::profile::Policy;
use crate::readings::Derivation;
use crate::readings::hops::{Hints, suspects};
use crate::signing::{Algorithm, Secret, TestKey, read_keys};
use crate::support::encoding::as_utf8;
use crate::support::secrets::{masked, stand_in};
use crate::support::text::visible;
use crate::verify::Options;

/// The `pasted` target: a byte-order mark changes nothing, each line that is named is in the file,
/// and unwrapping a base adds nothing to it. The same text is also read as a list, and for its secrets.
pub fn pasted(bytes: &[u8]) -> Result<(), Failure> {
    let found = pasted::read(bytes, "https");
    let marked = pasted::read(&with_bom(bytes), "https");
    holds(found == marked, "saved-another-way", || format!("{found:?} became {marked:?}"))?;
    let lines = 1..=bytes.split(|&byte| byte == b'\n').count();
    let is_placed = found
        .iter()
        .all(|all| !all.is_empty() && all.iter().all(|saved| lines.contains(&saved.line)));
    holds(is_placed, "message-has-its-line", || format!("{found:?}"))?;
    let text = String::from_utf8_lossy(bytes);
    listed_urls(bytes)?;
    found.into_iter().flatten().try_for_each(|saved| {
        stand_ins(Input::Base(Box::new(BaseInput {
            message: saved.message,
            ..BaseInput::default()
        })))
    })?;
    let (once, _) = (stand_in(bytes), masked(&text));
    holds(once.len() == bytes.len(), "stand-in-keeps-length", || format!("{once:?}"))?;
    let unwrapped = base::unwrapped(&text);
    holds(unwrapped.len() <= text.len(), "base-only-shrinks", || format!("{unwrapped:?}"))
}

/// The `keys` target: a byte-order mark and CRLF change nothing.
pub fn keys(bytes: &[u8]) -> Result<(), Failure> {
    let read = |bytes: &[u8]| {
        let keys = read_keys(Path::new("input"), bytes).ok()?;
        Some(Vec::from_iter(keys.iter().map(|key| (key.id.clone(), key.algorithms()))))
    };
    // DER is no text, and no editor saves it.
    if str::from_utf8(&as_utf8(bytes)).is_err() {
        read(bytes);
        return Ok(());
    }
    let resaved = Vec::from_iter(with_bom(bytes).split(|&byte| byte == b'\n').map(Vec::from))
        .join(&b"\r\n"[..]);
    let text = String::from_utf8_lossy(bytes);
    let readings = |text: &str| Secret::of_text(text).map(|secret| secret.keys().count());
    holds(readings(&text) == readings(&format!("{text}\r\n")), "secret-has-no-line-end", || {
        format!("{text:?}")
    })?;
    let (found, again) = (read(bytes), read(&resaved));
    holds(found == again, "saved-another-way", || format!("{found:?} became {again:?}"))
}

/// A part of the `files` target: CRLF changes none of a profile's rules.
pub(super) fn profile(bytes: &[u8]) -> Result<(), Failure> {
    let Ok(text) = str::from_utf8(bytes) else { return Ok(()) };
    let digest = |text: &str| Policy::of_text(text).ok().map(|policy| policy.digest());
    let Some(found) = digest(text).filter(|_| !text.contains('\r')) else { return Ok(()) };
    let again = digest(&text.replace('\n', "\r\n"));
    holds(again.as_ref() == Some(&found), "saved-another-way", || {
        format!("{found} became {again:?}")
    })
}

/// The `verify` target: nothing is proved under keys that signed nothing, the answer is safe for a
/// terminal, and each change on the way can be undone. A whole search would take too long.
pub fn verify(bytes: &[u8]) -> Result<(), Failure> {
    let Some(saved) = pasted::read(bytes, "https").unwrap_or_default().into_iter().next() else {
        return Ok(());
    };
    let input = BaseInput { message: saved.message, ..BaseInput::default() };
    let keys = [Algorithm::Ed25519, Algorithm::HmacSha256]
        .map(|algorithm| TestKey::other(algorithm).verifying_key());
    let options = Options { now: Some(1_790_000_000), skips_search: true, ..Options::default() };
    let answer = crate::verify::verify(&input, &saved.body, &keys, &options);
    let words = answer.to_string();
    holds(
        answer.valid == Some(false) && answer.signed_base.is_none(),
        "nothing-is-proved",
        || words.clone(),
    )?;
    let is_safe =
        words.split('\n').all(|line| visible(&line.replace('⟨', "")) == line.replace('⟨', ""));
    holds(is_safe, "answer-is-visible", || format!("{words:?}"))?;
    let derivation =
        Derivation::of(&Case::new(Profile::Rfc9421, Role::Verifier, Input::Base(Box::new(input))));
    let suspects = suspects(&derivation.sketch, Hints::default());
    suspects.all().for_each(|hop| _ = derivation.under([hop]));
    Ok(())
}

/// The `wire` target: a body stays within its bound, and what goes out is read back as that one
/// request, with nothing after it.
pub fn wire(bytes: &[u8]) -> Result<(), Failure> {
    const MOST: usize = 64;
    let length = Response::read(&mut &*bytes, "GET", MOST).map_or(0, |(read, _)| read.body.len());
    holds(length <= MOST, "body-is-bounded", || format!("{length} bytes"))?;
    let read = |mut bytes: &[u8]| {
        let (mut request, _) = Request::read_head(&mut bytes).ok()?;
        request.read_body(&mut bytes, MOST).ok().map(|()| (request, bytes.len()))
    };
    let Some((request, _)) = read(bytes) else { return Ok(()) };
    holds(request.body.len() <= MOST, "body-is-bounded", || format!("{request:?}"))?;
    let Ok(sent) = request.to_bytes() else { return Ok(()) };
    let again = read(&sent).map(|(mut again, rest)| {
        // Less the `Content-Length` that was added.
        again.headers.truncate(request.headers.len());
        (again, rest)
    });
    holds(again == Some((request, 0)), "sent-as-read", || format!("{again:?}"))
}

/// Each URL of a list, table or log has its line in the file.
fn listed_urls(bytes: &[u8]) -> Result<(), Failure> {
    let lines = 1..=bytes.split(|byte| b"\r\n".contains(byte)).count();
    let found = urls::read(
        Path::new("input"),
        std::io::Cursor::new(bytes.to_vec()),
        Some("https://h".into()),
    );
    found.into_iter().flatten().map_while(Result::ok).take(4).try_for_each(|line| {
        holds(lines.contains(&line.number), "url-has-its-line", || format!("{line:?}"))?;
        stand_ins(Input::Url(line.text))
    })
}

/// Stand-ins leave the core's verdict on a URL as it was, and no input makes them panic.
fn stand_ins(input: Input) -> Result<(), Failure> {
    let given = Case::new(Profile::Rfc9421, Role::Verifier, input);
    let mut replaced = given.clone();
    secrets::replace(&mut replaced);
    let is_accepted = |case| core_answer(case).output().is_some();
    let is_same = given.op() != Op::Url || is_accepted(&given) == is_accepted(&replaced);
    holds(is_same, "stand-in-keeps-verdict", || format!("{given} became {replaced}"))
}

fn with_bom(bytes: &[u8]) -> Vec<u8> {
    ["\u{feff}".as_bytes(), &as_utf8(bytes)].concat()
}
