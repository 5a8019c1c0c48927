//! Dot segments and escapes, in one pass.

use super::rewriter::Rewriter;
use super::split::bad_character;
use crate::scan::{Block, ByteSet, find, find_or_pair};
use crate::{Error, ErrorKind, percent};

const UNRESERVED: ByteSet =
    ByteSet::of(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~");

/// Rewrites the path whose leading slash is at `start`, and returns its end.
#[inline]
pub(super) fn rewrite(start: usize, out: &mut Rewriter<'_>) -> Result<usize, Error> {
    let url = out.input.as_bytes();
    let root = out.position_of(start);
    let slash_dot = (|b: Block| b.is(b'/'), |b: Block| b.is(b'.'));
    let mut at = start;
    loop {
        at = find_or_pair(url, at..url.len(), |b| b.among(b"%?#\\") | b.is_invisible(), slash_dot);
        at = match url.get(at) {
            Some(b'?' | b'#') | None => return Ok(at),
            Some(b'.' | b'%')
                if url[at - 1] == b'/'
                    && let Some((dots, end)) = dot_segment(url, at) =>
            {
                if end - at > dots {
                    return Err(ErrorKind::EscapedDotSegment.at(at));
                }
                // RFC 3986 5.2.4: the segment goes with the slash before it, and `..` takes the
                // previous segment along. At the end of the path one slash stays.
                let written = out.replace(at - 1..end);
                if dots == 2 {
                    let previous = written.as_bytes()[root..].iter().rposition(|&b| b == b'/');
                    written.truncate(root + previous.unwrap_or(0));
                }
                if url.get(end) != Some(&b'/') {
                    written.push('/');
                }
                end
            }
            Some(b'.') => at + 1,
            Some(b'%') => escape(at, out)?,
            Some(&byte) => return Err(bad_character(byte, at)),
        };
    }
}

/// The end of a path that is only checked for its characters.
pub(super) fn end_as_given(url: &str, start: usize) -> Result<usize, Error> {
    let end = find(url.as_bytes(), start, |b| b.among(b"?#\\") | b.is_invisible());
    match url.as_bytes().get(end) {
        Some(b'?' | b'#') | None => Ok(end),
        Some(&byte) => Err(bad_character(byte, end)),
    }
}

/// If the segment at `at` spells `.` or `..`, with or without escapes: how many dots, and its end.
#[inline]
fn dot_segment(url: &[u8], mut at: usize) -> Option<(usize, usize)> {
    for dots in 1..=2 {
        at += match url[at..] {
            [b'.', ..] => 1,
            [b'%', b'2', b'e' | b'E', ..] => 3,
            _ => return None,
        };
        if matches!(url.get(at), Some(b'/' | b'?' | b'#') | None) {
            return Some((dots, at));
        }
    }
    None
}

/// Normalizes the escape at `at` (RFC 3986 6.2.2), and returns its end.
#[inline]
fn escape(at: usize, out: &mut Rewriter<'_>) -> Result<usize, Error> {
    let rest = &out.input.as_bytes()[at..];
    let byte = percent::decode(rest).ok_or_else(|| ErrorKind::BrokenEscape.at(at))?;
    let end = at + "%00".len();
    // Of two hex digits, a small letter is the greater.
    let has_small_letter = rest[1].max(rest[2]).is_ascii_lowercase();
    if UNRESERVED.has(byte) {
        out.replace(at..end).push(char::from(byte));
    } else if has_small_letter {
        percent::encode(byte, out.replace(at..end));
    }
    Ok(end)
}
