//! Where the parts of a URL begin and end, and which characters may stand in them.

use std::ops::Range;

use crate::scan::{Block, find};
use crate::{Error, ErrorKind};

/// Each prefix with its default port.
const SCHEMES: [(&str, u32); 2] = [("http://", 80), ("https://", 443)];

/// Everything before the path.
pub(super) struct Origin {
    /// `http://` or `https://`.
    pub prefix: &'static str,
    pub scheme_is_lowercase: bool,
    pub default_port: u32,
    /// With its `@`; empty if there is none.
    pub userinfo: Range<usize>,
    pub host_and_port: Range<usize>,
}

#[inline]
pub(super) fn origin(url: &str) -> Result<Origin, Error> {
    let bytes = url.as_bytes();
    // No branch on the scheme: real traffic mixes both unpredictably.
    let head: [u8; 8] = match bytes.first_chunk() {
        Some(&head) => head,
        None => std::array::from_fn(|at| bytes.get(at).copied().unwrap_or_default()),
    };
    let head = u64::from_le_bytes(head);
    // Each prefix, and the bit of each of its letters that tells the case. A shift drops the byte
    // that follows `http://`.
    let [https, https_case, http, http_case] =
        [*b"https://", *b"     \0\0\0", *b"http://\0", *b"    \0\0\0\0"].map(u64::from_le_bytes);
    let secure = head | https_case == https;
    if !(secure | ((head | http_case) << 8 == http << 8)) {
        return Err(bad_start(url));
    }
    let (prefix, default_port) = SCHEMES[usize::from(secure)];
    // The colon of `http:` has that bit too.
    let scheme_is_lowercase = head & https_case == https_case;
    let mut host = prefix.len();
    loop {
        let end = find(bytes, host, |b| b.among(b"/?#@\\") | b.is_blank());
        match bytes.get(end) {
            Some(b'@') => host = end + 1,
            Some(b'/' | b'?' | b'#') | None => {
                let userinfo = prefix.len()..host;
                return Ok(Origin {
                    prefix,
                    scheme_is_lowercase,
                    default_port,
                    userinfo,
                    host_and_port: host..end,
                });
            }
            Some(&byte) => return Err(bad_character(byte, end)),
        }
    }
}

/// The origin, if a host that follows a lowercase scheme has only a port between it and the path.
/// Otherwise that host may turn out to be userinfo.
#[inline]
pub(super) fn around(host: Range<usize>, url: &str) -> Option<Origin> {
    let bytes = url.as_bytes();
    let end = match bytes[host.end] {
        b':' => find(bytes, host.end + 1, |b| !b.within(b'0', b'9')),
        _ => host.end,
    };
    let (prefix, default_port) = SCHEMES[usize::from(host.start > "http://".len())];
    (bytes.get(end) == Some(&b'/')).then_some(Origin {
        prefix,
        scheme_is_lowercase: true,
        default_port,
        userinfo: host.start..host.start,
        host_and_port: host.start..end,
    })
}

/// Checks the query and the fragment, and returns where the fragment begins.
#[inline]
pub(super) fn query_end(url: &str, path_end: usize) -> Result<usize, Error> {
    let bytes = url.as_bytes();
    let end = find(bytes, path_end, |b| b.is(b'#') | b.is_invisible());
    let stop = if bytes.get(end) == Some(&b'#') { find(bytes, end, Block::is_blank) } else { end };
    bytes.get(stop).map_or(Ok(end), |&byte| Err(bad_character(byte, stop)))
}

#[cold]
pub(super) fn bad_character(byte: u8, offset: usize) -> Error {
    match byte {
        b'\\' => ErrorKind::Backslash.at(offset),
        0x80.. => ErrorKind::NonAsciiPathOrQuery.at(offset),
        _ => ErrorKind::SpaceOrControl.at(offset),
    }
}

#[cold]
fn bad_start(url: &str) -> Error {
    let blank = find(url.as_bytes(), 0, Block::is_blank);
    if blank < url.len() {
        return ErrorKind::SpaceOrControl.at(blank);
    }
    let rest = url.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+-.".contains(c));
    if url.starts_with(|c: char| c.is_ascii_alphabetic()) && rest.starts_with("://") {
        ErrorKind::UnsupportedScheme.at(0)
    } else {
        ErrorKind::NotAbsoluteUrl.at(url.len() - rest.len())
    }
}
