//! The digest fields against the body.

use std::fmt;

use sigdiff_core::{Profile, token};

use super::algorithm::Hash;
use super::fields::{members, without_params};
use super::problem::{Check, Notes, Step, quoted};
use super::spelling::{alphabet, spellings, token_of};
use crate::case::Message;
use crate::http::{Body, field, lines_of};

/// Registered, but deprecated (RFC 9530 7.2).
const DEPRECATED: [&str; 6] = ["md5", "sha", "unixsum", "unixcksum", "adler", "crc32c"];
const MOST_DIGESTS: usize = 8;
/// Past this, a mismatch is reported without looking for its cause.
const LARGEST_RESPELLED: usize = 1 << 20;

pub(crate) struct DigestCheck<'a> {
    pub message: &'a Message,
    pub body: &'a Body,
    pub profile: Profile,
    pub is_covered: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DigestField {
    /// RFC 9530 2.
    Content,
    /// RFC 9530 3.
    Repr,
    /// RFC 3230. Its names have any case, and its values no colons.
    Legacy,
    /// RFC 1864.
    Md5,
}

/// One member of such a field.
pub(super) struct Digest<'a> {
    pub name: &'a str,
    value: &'a str,
    pub is_trailer: bool,
}

/// What a digest shows of the body, the most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shown {
    /// It is the body's, or a problem was noted.
    Compared,
    BodyMissing,
    BodyCutShort,
    /// It is the digest of as much text as `Content-Length` says.
    TextFollows,
    WeakAlgorithm,
}

impl<'a> DigestCheck<'a> {
    /// Checks `Content-Digest`.
    pub fn run(&self, notes: &mut Notes) {
        self.of_field(DigestField::Content, notes);
    }

    pub(super) fn of_field(
        &self,
        field: DigestField,
        notes: &mut Notes,
    ) -> Vec<(Digest<'a>, Shown)> {
        let mut digests = field.digests(self.message);
        digests.sort_by_key(|digest| hash_named(digest.name).is_none());
        let is_any_known = digests.iter().any(|digest| hash_named(digest.name).is_some());
        let is_deprecated = |name: &str| {
            DEPRECATED.iter().any(|old| old.eq_ignore_ascii_case(name)) && !self.profile.is_adcp()
        };
        let check = |(position, digest): (usize, Digest<'a>)| {
            let Digest { name, value, .. } = digest;
            let fault = match hash_named(name) {
                Some(hash) if position < MOST_DIGESTS => {
                    let shown = self.check(field, hash, &digest, notes);
                    return (digest, shown);
                }
                Some(_) => format!("{field} has more than {MOST_DIGESTS} digests."),
                None if is_any_known || is_deprecated(name) || position >= MOST_DIGESTS => {
                    return (digest, Shown::WeakAlgorithm);
                }
                None => format!(
                    "{field} names neither `sha-256` nor `sha-512`, but has {}.",
                    quoted(if name.is_empty() { value } else { name })
                ),
            };
            notes.problem(Check::Digest, self.step(Step::Digest), fault).mend(field.form());
            (digest, Shown::Compared)
        };
        digests.into_iter().enumerate().map(check).collect()
    }

    /// AdCP reads the field only if it is covered.
    fn step(&self, step: Step) -> Step {
        if self.is_covered { step } else { Step::Unlisted }
    }

    fn check(
        &self,
        field: DigestField,
        hash: Hash,
        digest: &Digest<'_>,
        notes: &mut Notes,
    ) -> Shown {
        let Some(bytes) = self.read(field, hash, digest, notes) else { return Shown::Compared };
        let is_of = |body: &Vec<u8>| hash.of(body) == bytes;
        let mut mend = "Serialize the body once, then hash and send those bytes. A verifier hashes them before it parses.";
        let text = match self.body {
            Body::Missing if has_no_body(self.message) && is_of(&Vec::new()) => {
                return Shown::Compared;
            }
            Body::Missing => return Shown::BodyMissing,
            Body::CutShort => return Shown::BodyCutShort,
            Body::Whole(bodies) if bodies.iter().any(is_of) => return Shown::Compared,
            Body::Overlong { stated, .. } if stated.iter().any(is_of) => return Shown::TextFollows,
            Body::Overlong { whole, .. } if is_of(whole) => {
                mend = "Count the bytes of the body, not its characters.";
                format!(
                    "{field} is of all {} bytes, but `Content-Length` ends the body before that.",
                    whole.len()
                )
            }
            Body::Whole(_) | Body::Overlong { .. } => {
                let respelled = respellings(self.body.bytes().unwrap_or_default());
                let cause = match respelled.into_iter().find(|(_, body)| is_of(body)) {
                    Some((cause, _)) => format!("It is the digest of {cause}."),
                    None if crate::http::field(self.message, "content-encoding").is_some() => {
                        "It has to be taken of the encoded bytes; was this body saved after decoding?".into()
                    }
                    None => "The body changed after its digest was taken.".into(),
                };
                format!("{field} is not the {hash} of this body. {cause}")
            }
        };
        notes.problem(Check::Digest, self.step(Step::Digest), text).mend(mend);
        Shown::Compared
    }

    /// The bytes that a digest stands for, with a problem for each mistake in writing them.
    fn read(
        &self,
        field: DigestField,
        hash: Hash,
        digest: &Digest<'_>,
        notes: &mut Notes,
    ) -> Option<Vec<u8>> {
        let mut fault = |step, text: String, mend: &str| {
            notes.problem(Check::Digest, self.step(step), text).mend(mend)
        };
        let (name, value, text) = (digest.name, digest.value, token_of(digest.value));
        let mut all = spellings(text, hash.length()).into_iter();
        let fitting =
            all.find(|spelling| spelling.bytes.len() == hash.length() && spelling.is_evident());
        // AdCP's alphabet is that of `Content-Digest` alone.
        let profile = if field == DigestField::Content { self.profile } else { Profile::Rfc9421 };
        let decoded =
            token::decode(text, profile, &mut Vec::new()).map(|token| token.bytes().len());
        let has_colons = value == format!(":{text}:");
        let is_well_formed = match field {
            DigestField::Legacy => name.eq_ignore_ascii_case(hash.name()) && value == text,
            _ => name == hash.name() && has_colons,
        };
        if !is_well_formed {
            let is_parsed = has_colons && !name.contains(char::is_uppercase);
            let step = if is_parsed { Step::Digest } else { Step::Parse };
            fault(step, format!("The {hash} in {field} is not of the right form."), field.form());
        }
        let step = if decoded.is_ok() { Step::Digest } else { Step::Parse };
        match (fitting.as_ref().map(|spelling| &spelling.slips[..]), decoded) {
            (Some([]), Ok(_)) => {}
            (Some(slips @ [_, ..]), _) => {
                for slip in slips {
                    let mend = if field == DigestField::Legacy { field.form() } else { slip.mend };
                    fault(step, format!("The digest {}.", slip.what), mend);
                }
            }
            (_, Err(error)) => {
                fault(step, format!("The digest is malformed: {error}."), alphabet(profile))
            }
            (None, Ok(length)) => {
                let other = Hash::ALL.iter().find(|other| other.length() == length);
                let other = other.map(|other| format!(", as {other} has")).unwrap_or_default();
                let text =
                    format!("The digest has {length} bytes{other}; {hash} has {}.", hash.length());
                fault(step, text, "Hash the body with the algorithm that the field names.");
            }
        }
        fitting.map(|spelling| spelling.bytes)
    }
}

impl DigestField {
    pub const ALL: [Self; 4] = [Self::Content, Self::Repr, Self::Legacy, Self::Md5];

    pub fn name(self) -> &'static str {
        match self {
            Self::Content => "Content-Digest",
            Self::Repr => "Repr-Digest",
            Self::Legacy => "Digest",
            Self::Md5 => "Content-MD5",
        }
    }

    pub fn is_of_representation(self) -> bool {
        matches!(self, Self::Repr | Self::Legacy)
    }

    fn digests(self, message: &Message) -> Vec<Digest<'_>> {
        let mut all = Vec::new();
        for (fields, is_trailer) in [(&message.headers, false), (&message.trailers, true)] {
            for line in lines_of(fields, self.name()) {
                let pairs = if self == Self::Md5 { vec![("md5", line)] } else { members(line) };
                let digest =
                    |(name, value)| Digest { name, value: without_params(value), is_trailer };
                all.extend(pairs.into_iter().map(digest));
            }
        }
        all
    }

    fn form(self) -> &'static str {
        match self {
            Self::Legacy => {
                "Write `SHA-256=BASE64`: the raw bytes in standard base64, with no colons."
            }
            _ => "Write `sha-256=:BASE64:`, in lowercase, with the hyphen and both colons.",
        }
    }
}

impl fmt::Display for DigestField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.name())
    }
}

/// Whether nothing was left out where a capture shows no body.
/// Whether a member of this `Content-Digest` is the digest of `body`.
pub(crate) fn is_digest_of(field: &str, body: &[u8]) -> bool {
    members(field).into_iter().any(|(name, value)| {
        let given = super::any_base64(without_params(value).trim_matches(':'));
        hash_named(name).zip(given).is_some_and(|(hash, given)| hash.of(body) == given)
    })
}

fn has_no_body(message: &Message) -> bool {
    let is_framed =
        ["content-length", "transfer-encoding"].iter().any(|name| field(message, name).is_some());
    let is_bare = matches!(message.method.as_deref(), Some("GET" | "HEAD" | "DELETE" | "OPTIONS"));
    !is_framed && (is_bare || matches!(message.status, Some(204 | 304)))
}

/// The algorithm that a key means, in any spelling.
fn hash_named(name: &str) -> Option<Hash> {
    let plain = |name: &str| name.to_ascii_lowercase().replace(['-', '_'], "");
    [Hash::Sha256, Hash::Sha512].into_iter().find(|hash| plain(hash.name()) == plain(name))
}

/// What signers hash in place of the bytes that they send.
fn respellings(body: &[u8]) -> Vec<(&'static str, Vec<u8>)> {
    if body.len() > LARGEST_RESPELLED {
        return Vec::new();
    }
    let mut all = vec![
        ("an empty body", Vec::new()),
        ("the body with a line feed after it", [body, b"\n"].concat()),
        ("the body without its last line end", body.trim_ascii_end().into()),
        ("the text `[object Object]`", b"[object Object]".into()),
    ];
    let ends = [&b"\n\n"[..], b"\r\n\r\n"]
        .map(|blank| body.windows(blank.len()).position(|part| part == blank));
    all.extend(ends.into_iter().flatten().map(|end| {
        (
            "the text before its first blank line; remove what follows if that is no part of it",
            body[..end].into(),
        )
    }));
    if let Ok(mut json) = serde_json::from_slice::<serde_json::Value>(body) {
        json.sort_all_objects();
        let sorted = json.to_string().into_bytes();
        all.extend([
            ("the same JSON without spaces", respaced(body, b"")),
            ("the same JSON with spaces after `,` and `:`", respaced(body, b" ")),
            ("the same JSON with its keys sorted", respaced(&sorted, b" ")),
            ("the same JSON with its keys sorted", sorted),
            (
                "this JSON serialized a second time, as a string",
                serde_json::Value::from(String::from_utf8_lossy(body)).to_string().into(),
            ),
        ]);
    }
    all
}

/// JSON with `space` after each comma and colon, and no other between its tokens.
fn respaced(json: &[u8], space: &[u8]) -> Vec<u8> {
    let (mut out, mut in_string, mut escaped) = (Vec::new(), false, false);
    for &byte in json {
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        out.extend((in_string || !byte.is_ascii_whitespace()).then_some(byte));
        if !in_string && b",:".contains(&byte) {
            out.extend(space);
        }
    }
    out
}
