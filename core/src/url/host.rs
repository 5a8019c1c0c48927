//! The host and the port.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;

use super::idn;
use super::rewriter::Rewriter;
use super::split::Origin;
use crate::scan::{Block, find, find_in, find_or_pair, has_pair};
use crate::{Error, ErrorKind, Profile, Role, Standing};

#[inline]
pub(super) fn rewrite(
    origin: &Origin,
    profile: Profile,
    role: Role,
    out: &mut Rewriter<'_>,
) -> Result<(), Error> {
    let Range { start, end } = origin.host_and_port;
    let url = out.input.as_bytes();
    let plain_end = plain_name_end(url, start..end);
    if let Some(host_end) = plain_end.filter(|_| origin.userinfo.is_empty()) {
        // One edit for both, and no branch on which of them is in upper case.
        if find_in(url, 0..host_end, |b| b.within(b'A', b'Z')) < host_end {
            out.lowercase_start(host_end);
        }
        return rewrite_port(host_end, origin, out);
    }
    if !origin.scheme_is_lowercase {
        out.replace(0..origin.userinfo.start).push_str(origin.prefix);
    }
    if !origin.userinfo.is_empty() {
        out.replace(origin.userinfo.clone());
    }
    let host_end = if let Some(host_end) = plain_end {
        lowercase(start..host_end, out);
        host_end
    } else if url.get(start) == Some(&b'[') {
        ipv6(start..end, out)?
    } else {
        let host_end = find_in(url, start..end, |b| b.is(b':'));
        if url[host_end..end].iter().skip(1).any(|&b| b == b':') {
            return Err(ErrorKind::UnbracketedIpv6.at(start));
        }
        name(start..host_end, profile, role, out)?;
        host_end
    };
    rewrite_port(host_end, origin, out)
}

/// Rewrites the port, if one follows the host.
#[inline(always)]
pub(super) fn rewrite_port(
    host_end: usize,
    origin: &Origin,
    out: &mut Rewriter<'_>,
) -> Result<(), Error> {
    let end = origin.host_and_port.end;
    if host_end < end { port(host_end..end, origin.default_port, out) } else { Ok(()) }
}

/// Where the host ends, if it is a name that needs no check: words that each start with a letter,
/// between single dots and hyphens. `None` says nothing about the host.
#[inline]
fn plain_name_end(url: &[u8], authority: Range<usize>) -> Option<usize> {
    let is_mark = |b: Block| b.within(b'-', b'.');
    let is_foreign = |b: Block| !(b.is_letter() | b.within(b'0', b'9') | is_mark(b));
    let end =
        find_or_pair(url, authority.clone(), is_foreign, (is_mark, |b: Block| !b.is_letter()));
    let has_sound_port = match &url[end..authority.end] {
        [] => true,
        [colon, digits @ ..] => *colon == b':' && digits.iter().all(u8::is_ascii_digit),
    };
    let starts_with_letter = url.get(authority.start)?.is_ascii_alphabetic();
    (has_sound_port && starts_with_letter && url[end - 1] != b'.').then_some(end)
}

#[inline(never)]
fn name(
    range: Range<usize>,
    profile: Profile,
    role: Role,
    out: &mut Rewriter<'_>,
) -> Result<(), Error> {
    let (url, start) = (out.input.as_bytes(), range.start);
    let host = &out.input[range.clone()];
    if host.is_empty() {
        return Err(ErrorKind::MissingHost.at(start));
    }
    let unusual = find_in(url, range.clone(), |b| {
        !b.within_any([b'a'..=b'z', b'A'..=b'Z', b'0'..=b'9', b'-'..=b'.', b'_'..=b'_'])
    });
    let converts_idn = profile.switches().converts_idn;
    let is_idn = if unusual == range.end {
        converts_idn && has_pair(url, range.clone(), b"--") && idn::has_a_label(host)
    } else if host.is_ascii() {
        return Err(ErrorKind::HostCharacter.at(unusual));
    } else if role == Role::Signer && converts_idn {
        true
    } else {
        // RFC 9421 alone does not say what becomes of a Unicode host.
        let standing = if converts_idn { Standing::Required } else { Standing::Open };
        let offset = find(url, start, |b| !b.within(0, 0x7f));
        return Err(ErrorKind::NonAsciiHost.at(offset).with_standing(standing));
    };

    let drops_root_dot = profile.switches().drops_root_dot;
    if is_idn {
        if host.is_ascii() {
            // ToASCII changes nothing but the case of an ASCII host that it accepts.
            idn::to_ascii(host, start, &mut idn::Discard)?;
        } else {
            let written = out.replace(range);
            let from = written.len();
            idn::to_ascii(host, start, written)?;
            idn::check_lengths(&written[from..], start)?;
            let without_root_dot = check_labels(written, from..written.len(), start, profile)?;
            if drops_root_dot {
                written.truncate(without_root_dot);
            }
            return Ok(());
        }
    }
    let end = check_labels(out.input, range.clone(), start, profile)?;
    lowercase(start..end, out);
    if drops_root_dot && end < range.end {
        out.replace(end..range.end);
    }
    Ok(())
}

/// Checks the labels of the ASCII name at `range`, and returns its end without the root dot.
#[inline(always)]
fn check_labels(
    text: &str,
    range: Range<usize>,
    offset: usize,
    profile: Profile,
) -> Result<usize, Error> {
    let host = &text[range.clone()];
    let name = host.strip_suffix('.').unwrap_or(host);
    if host.is_empty() || host.starts_with('.') || has_pair(text.as_bytes(), range.clone(), b"..") {
        let standing =
            if profile.switches().drops_root_dot { Standing::Required } else { Standing::Open };
        return Err(ErrorKind::EmptyLabel.at(offset).with_standing(standing));
    }
    // WHATWG parsers read every such host as an address, in octal, hex or short form too.
    let last = &name.as_bytes()[name.bytes().rposition(|b| b == b'.').map_or(0, |dot| dot + 1)..];
    let is_number = match last {
        [b'0', b'x' | b'X', digits @ ..] => digits.iter().all(u8::is_ascii_hexdigit),
        digits => digits.iter().all(u8::is_ascii_digit),
    };
    if is_number && name.parse::<Ipv4Addr>().is_err() {
        return Err(ErrorKind::NumericHost.at(offset));
    }
    Ok(range.start + name.len())
}

/// Rewrites the literal that opens at the start of `authority`, and returns its end.
fn ipv6(authority: Range<usize>, out: &mut Rewriter<'_>) -> Result<usize, Error> {
    let start = authority.start;
    let Some((address, rest)) = out.input[start + 1..authority.end].split_once(']') else {
        return Err(ErrorKind::UnclosedBracket.at(start));
    };
    if let Some(zone) = address.find('%') {
        return Err(ErrorKind::ZoneId.at(start + 1 + zone));
    }
    if address.parse::<Ipv6Addr>().is_err() {
        return Err(ErrorKind::InvalidIpv6.at(start));
    }
    let end = authority.end - rest.len();
    if !rest.is_empty() && !rest.starts_with(':') {
        return Err(ErrorKind::TextAfterBracket.at(end));
    }
    lowercase(start..end, out);
    Ok(end)
}

/// Rewrites the port; `range` starts at its colon.
#[inline]
fn port(range: Range<usize>, default: u32, out: &mut Rewriter<'_>) -> Result<(), Error> {
    let start = range.start + 1;
    let digits = &out.input.as_bytes()[start..range.end];
    let mut number = 0_u32;
    for (at, &digit) in (start..).zip(digits) {
        if !digit.is_ascii_digit() {
            return Err(ErrorKind::PortNotDigits.at(at));
        }
        number = number.saturating_mul(10).saturating_add(u32::from(digit - b'0'));
    }
    if number > u32::from(u16::MAX) {
        return Err(ErrorKind::PortTooLarge.at(start));
    }
    match digits {
        [] => _ = out.replace(range),
        _ if number == default => _ = out.replace(range),
        [zeros @ .., _] if zeros.starts_with(b"0") => {
            out.replace(start..start + zeros.iter().take_while(|&&digit| digit == b'0').count());
        }
        _ => {}
    }
    Ok(())
}

#[inline(always)]
fn lowercase(range: Range<usize>, out: &mut Rewriter<'_>) {
    let first = find_in(out.input.as_bytes(), range.clone(), |b| b.within(b'A', b'Z'));
    if first < range.end {
        let from = out.position_of(first);
        out.replace(range.end..range.end)[from..].make_ascii_lowercase();
    }
}

// No answer shows whether the fast path was taken.
#[cfg(test)]
mod tests {
    #[test]
    fn a_name_is_plain_if_each_word_starts_with_a_letter() {
        for (authority, end) in
            [("Api.shop-24x.example", None), ("Api.my-shop24.de:8443", Some(16))]
        {
            assert_eq!(super::plain_name_end(authority.as_bytes(), 0..authority.len()), end);
        }
    }
}
