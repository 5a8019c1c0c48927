use idna::uts46::{AsciiDenyList, DnsLength, Hyphens, Uts46};
use sigdiff_core::{Profile, Role};

use super::{Refusal, require};
use crate::case::escapes::hex_byte;

const LIMIT: usize = 64 * 1024;

pub(super) struct Url {
    pub target_uri: String,
    pub scheme: String,
    pub authority: String,
    pub host: String,
    /// The scheme's default, if none is given.
    pub port: String,
    pub path: String,
    /// With its `?`, or empty.
    pub query: String,
}

/// Faults are met from left to right, which decides the code in a whole message.
pub(super) fn read(text: &str, profile: Profile, role: Role) -> Result<Url, Refusal> {
    check(text.len() <= LIMIT)?;
    let (given_scheme, rest) = text.split_once("://").ok_or(Refusal::Url)?;
    let scheme = given_scheme.to_ascii_lowercase();
    let default_port = match scheme.as_str() {
        "http" => "80",
        "https" => "443",
        _ => return Err(Refusal::Url),
    };
    let (rest, fragment) = cut(rest, '#');
    let (rest, query) = cut(rest, '?');
    let (given_authority, path) = cut(rest, '/');

    check(!given_authority.contains(|c| is_blank(c) || c == '\\'))?;
    let host_and_port = given_authority.rsplit('@').next().unwrap_or_default();
    let (host, port) = host_and_port_of(host_and_port, profile, role)?;
    let port = port.unwrap_or_else(|| default_port.to_owned());
    let authority = if port == default_port { host.clone() } else { format!("{host}:{port}") };
    check(path.chars().chain(query.chars()).all(|c| c.is_ascii_graphic()))?;
    check(!path.contains('\\') && !fragment.contains(is_blank))?;

    let given_path = if path.is_empty() { "/" } else { path };
    let (path, target_uri);
    if profile.is_adcp() {
        check(!given_path.split('/').any(is_escaped_dot_segment))?;
        path = remove_dot_segments(&normalize_escapes(given_path)?);
        target_uri = [&scheme, "://", &authority, &path, query].concat();
    } else {
        path = given_path.to_owned();
        target_uri = [given_scheme, "://", host_and_port, &path, query].concat();
    }
    check(target_uri.len() <= LIMIT)?;
    Ok(Url { target_uri, scheme, authority, host, port, path, query: query.to_owned() })
}

fn host_and_port_of(
    text: &str,
    profile: Profile,
    role: Role,
) -> Result<(String, Option<String>), Refusal> {
    let (host, port) = if let Some(inside) = text.strip_prefix('[') {
        let (address, port) = inside.split_once(']').ok_or(Refusal::Url)?;
        check(is_ipv6(address))?;
        (format!("[{}]", address.to_ascii_lowercase()), port)
    } else {
        check(text.matches(':').count() <= 1)?;
        let (name, port) = cut(text, ':');
        (host_name(name, profile, role)?, port)
    };
    if port.is_empty() || port == ":" {
        return Ok((host, None));
    }
    let digits = port.strip_prefix(':').filter(|digits| is_digits(digits)).ok_or(Refusal::Url)?;
    let number = digits.parse::<u16>().map_err(|_| Refusal::Url)?.to_string();
    Ok((host, Some(number)))
}

fn host_name(given: &str, profile: Profile, role: Role) -> Result<String, Refusal> {
    require(given.is_ascii() || (profile.is_adcp() && role == Role::Signer), Refusal::Url)?;
    let mut host = given.to_ascii_lowercase();
    if profile.is_adcp()
        && (!host.is_ascii() || host.split('.').any(|label| label.starts_with("xn--")))
    {
        let converted = Uts46::new().to_ascii(
            given.as_bytes(),
            AsciiDenyList::STD3,
            Hyphens::Check,
            DnsLength::Ignore,
        );
        host = converted.map_err(|_| Refusal::Url)?.into_owned();
        check(host.split('.').all(|label| label.len() <= 63))?;
    }
    check(host.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_' | '.')))?;

    let name = host.strip_suffix('.').unwrap_or(&host);
    check(name.split('.').all(|label| !label.is_empty()))?;
    let last = name.rsplit('.').next().unwrap_or_default();
    if is_digits(last)
        || last.strip_prefix("0x").is_some_and(|rest| rest.chars().all(|c| c.is_ascii_hexdigit()))
    {
        check(is_ipv4(name))?;
    }
    Ok(if profile == Profile::Adcp32 { name.to_owned() } else { host })
}

/// RFC 3986 3.2.2.
fn is_ipv4(text: &str) -> bool {
    let is_octet = |part: &str| part.parse::<u8>().is_ok_and(|number| number.to_string() == part);
    text.split('.').count() == 4 && text.split('.').all(is_octet)
}

/// RFC 3986 3.2.2: eight groups, of which `::` stands for one or more and an IPv4 address for the last two.
fn is_ipv6(text: &str) -> bool {
    let text = match text.rsplit_once(':') {
        Some((groups, last)) if is_ipv4(last) => format!("{groups}:0:0"),
        _ => text.to_owned(),
    };
    let is_group = |group: &str| {
        (1..=4).contains(&group.len()) && group.chars().all(|c| c.is_ascii_hexdigit())
    };
    let count = |groups: &str| match groups {
        "" => Some(0),
        _ => groups.split(':').all(is_group).then(|| groups.split(':').count()),
    };
    match text.split_once("::") {
        Some((before, after)) => {
            count(before).zip(count(after)).is_some_and(|(before, after)| before + after <= 7)
        }
        None => count(&text) == Some(8),
    }
}

fn is_escaped_dot_segment(segment: &str) -> bool {
    ["%2e", "%2e.", ".%2e", "%2e%2e"].iter().any(|spelling| segment.eq_ignore_ascii_case(spelling))
}

fn normalize_escapes(path: &str) -> Result<String, Refusal> {
    let mut pieces = path.split('%');
    let mut out = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match char::from(hex_byte(piece.get(..2)).ok_or(Refusal::Url)?) {
            c @ ('A'..='Z' | 'a'..='z' | '0'..='9' | '-' | '.' | '_' | '~') => out.push(c),
            _ => out.extend(["%", &piece[..2].to_ascii_uppercase()]),
        }
        out.push_str(&piece[2..]);
    }
    Ok(out)
}

/// RFC 3986 5.2.4, for a path that starts with a slash.
fn remove_dot_segments(path: &str) -> String {
    let mut input = path;
    let mut output = String::new();
    while !input.is_empty() {
        if input.starts_with("/./") || input == "/." {
            input = if input == "/." { "/" } else { &input[2..] };
        } else if input.starts_with("/../") || input == "/.." {
            input = if input == "/.." { "/" } else { &input[3..] };
            output.truncate(output.rfind('/').unwrap_or(0));
        } else {
            let end = input[1..].find('/').map_or(input.len(), |slash| slash + 1);
            output.push_str(&input[..end]);
            input = &input[end..];
        }
    }
    output
}

/// The text before the first `delimiter`, and the rest with it.
fn cut(text: &str, delimiter: char) -> (&str, &str) {
    text.split_at(text.find(delimiter).unwrap_or(text.len()))
}

fn is_blank(c: char) -> bool {
    c == ' ' || c.is_ascii_control()
}

fn is_digits(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_digit())
}

fn check(holds: bool) -> Result<(), Refusal> {
    require(holds, Refusal::Url)
}
