//! HTTP/1.1 on a connection. `httparse` reads the heads; a target and the field lines keep their
//! bytes, spelling and order, which the types of the usual clients and servers do not.

use std::fmt;
use std::io::{self, BufRead, Read as _};

use super::lines_of;
use crate::case::{value_bytes, value_text};

/// Twice the core's limits, so that the core's own refusal can still be seen.
const HEAD_BYTES: usize = 2 * sigdiff_core::limits::HEAD_BYTES;
const FIELD_LINES: usize = 2 * sigdiff_core::limits::FIELD_LINES;
/// A stated length is believed up to here, which spares copying a body as it grows.
const MOST_RESERVED: u64 = 8 << 20;
/// They belong to one connection (RFC 9110 7.6.1), or change how the bytes after the head are read.
const OF_THE_CONNECTION: [&str; 8] = [
    "connection",
    "expect",
    "keep-alive",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

pub(crate) type Fields = Vec<(String, String)>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Request {
    pub method: String,
    pub target: String,
    pub headers: Fields,
    pub body: Vec<u8>,
    pub trailers: Fields,
}

#[derive(Clone, Debug)]
pub(crate) struct Response {
    pub status: u16,
    pub headers: Fields,
    pub body: Vec<u8>,
}

/// Whether a connection can carry another message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Then {
    Reuse,
    Close,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Fault {
    /// The connection ended before the first byte.
    Nothing,
    CutShort,
    Late,
    HeadTooLong,
    BodyTooLong(usize),
    Malformed(String),
}

impl Request {
    /// Reads a head. [`Self::read_body`] comes next.
    pub fn read_head(from: &mut impl BufRead) -> Result<(Self, Then), Fault> {
        let (head, lines) = head(from, true)?;
        let mut slots = vec![httparse::EMPTY_HEADER; lines];
        let mut parsed = httparse::Request::new(&mut slots);
        complete(parsed.parse(&head))?;
        let request = Self {
            method: parsed.method.unwrap_or_default().into(),
            target: parsed.path.unwrap_or_default().into(),
            headers: fields(parsed.headers),
            ..Self::default()
        };
        let then = then(parsed.version, &request.headers);
        Ok((request, then))
    }

    pub fn read_body(&mut self, from: &mut impl BufRead, most: usize) -> Result<(), Fault> {
        match framing(&self.headers)? {
            Framing::Chunks => (self.body, self.trailers) = chunks(from, most)?,
            Framing::Length(length) => append(from, length, &mut self.body, most)?,
            Framing::Unstated => {}
        }
        Ok(())
    }

    /// The bytes to send, or why it is not well formed: every reader must find the same one
    /// request in them. `Content-Length` is added where it is due.
    pub fn to_bytes(&self) -> Result<Vec<u8>, &'static str> {
        let Self { method, target, headers, body, trailers } = self;
        let is_in_target = |byte: u8| byte.is_ascii_graphic() && byte != b'#';
        let length = body.len().to_string();
        let lengths = Vec::from_iter(lines_of(headers, "content-length"));
        let faults = [
            (!is_sendable_method(method), "its method is not sent"),
            (
                !target.starts_with('/') || !target.bytes().all(is_in_target),
                "its target is no path",
            ),
            (lines_of(headers, "host").count() != 1, "it has not one Host"),
            (!lengths.is_empty() && lengths != [&length], "its Content-Length is not its body's"),
            (!trailers.is_empty(), "it has trailers"),
        ];
        if let Some((_, fault)) = faults.iter().find(|(is_so, _)| *is_so) {
            return Err(fault);
        }
        let mut bytes = format!("{method} {target} HTTP/1.1\r\n").into_bytes();
        for (name, value) in headers {
            check_field(name, value)?;
            bytes.extend([name.as_bytes(), b": ", &value_bytes(value), b"\r\n"].concat());
        }
        let is_due = !body.is_empty() || ["POST", "PUT", "PATCH"].contains(&&**method);
        if lengths.is_empty() && is_due {
            bytes.extend(format!("Content-Length: {length}\r\n").bytes());
        }
        Ok([&bytes, &b"\r\n"[..], body].concat())
    }
}

pub(crate) fn is_sendable_method(method: &str) -> bool {
    is_token(method) && !method.eq_ignore_ascii_case("CONNECT")
}

/// Whether a field line can go out as it is.
pub(crate) fn check_field(name: &str, value: &str) -> Result<(), &'static str> {
    if !is_token(name) {
        Err("a field's name is no token")
    } else if OF_THE_CONNECTION.iter().any(|known| known.eq_ignore_ascii_case(name)) {
        Err("a field belongs to the connection")
    } else if value.contains(|c: char| c.is_ascii_control() && c != '\t') {
        Err("a field's value has a control character")
    } else {
        Ok(())
    }
}

impl Response {
    /// The final answer to a request with this method.
    pub fn read(from: &mut impl BufRead, method: &str, most: usize) -> Result<(Self, Then), Fault> {
        let (mut response, mut then) = Self::read_head(from)?;
        while (100..200).contains(&response.status) {
            (response, then) = Self::read_head(from).map_err(Fault::midway)?;
        }
        if method == "HEAD" || matches!(response.status, 204 | 304) {
            // Some servers send a body all the same, which would pass for the next answer.
            return Ok((response, if method == "HEAD" { Then::Close } else { then }));
        }
        match framing(&response.headers)? {
            Framing::Chunks => response.body = chunks(from, most)?.0,
            Framing::Length(length) => append(from, length, &mut response.body, most)?,
            Framing::Unstated => {
                then = Then::Close;
                match append(from, most as u64 + 1, &mut response.body, usize::MAX) {
                    Ok(()) => return Err(Fault::BodyTooLong(most)),
                    Err(Fault::CutShort) => {}
                    Err(fault) => return Err(fault),
                }
            }
        }
        // A server may read `head` as `HEAD`, or the other way round.
        Ok((response, if method.eq_ignore_ascii_case("HEAD") { Then::Close } else { then }))
    }

    fn read_head(from: &mut impl BufRead) -> Result<(Self, Then), Fault> {
        let (head, lines) = head(from, true)?;
        let mut slots = vec![httparse::EMPTY_HEADER; lines];
        let mut parsed = httparse::Response::new(&mut slots);
        let mut config = httparse::ParserConfig::default();
        config.allow_obsolete_multiline_headers_in_responses(true);
        complete(config.parse_response(&mut parsed, &head))?;
        let mut headers = fields(parsed.headers);
        // RFC 9112 5.2: a user agent replaces each fold with a space.
        for (_, value) in headers.iter_mut().filter(|(_, value)| value.contains('\n')) {
            *value = Vec::from_iter(value.lines().map(str::trim_ascii)).join(" ");
        }
        let then = then(parsed.version, &headers);
        Ok((Self { status: parsed.code.unwrap_or_default(), headers, body: Vec::new() }, then))
    }
}

impl Fault {
    fn midway(self) -> Self {
        if self == Self::Nothing { Self::CutShort } else { self }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock => Self::Late,
            io::ErrorKind::InvalidData => Self::Malformed(error.to_string()),
            _ => Self::CutShort,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => write!(f, "the connection was closed before a message began"),
            Self::CutShort => write!(f, "the connection was closed in the middle of a message"),
            Self::Late => write!(f, "no whole message came in time"),
            Self::HeadTooLong => {
                write!(f, "the head is past the limit of 2 MiB or {FIELD_LINES} lines")
            }
            Self::BodyTooLong(most) => write!(f, "the body is past the limit of {most} bytes"),
            Self::Malformed(why) => write!(f, "the message is not HTTP/1.1: {why}"),
        }
    }
}

enum Framing {
    Chunks,
    Length(u64),
    Unstated,
}

/// RFC 9112 6.3, refusing all that two readers could take differently.
fn framing(headers: &Fields) -> Result<Framing, Fault> {
    let [codings, lengths] =
        ["transfer-encoding", "content-length"].map(|name| Vec::from_iter(lines_of(headers, name)));
    let unclear = || Fault::Malformed("the length of its body is unclear".into());
    match (&codings[..], &lengths[..]) {
        ([], []) => Ok(Framing::Unstated),
        ([coding], []) if coding.eq_ignore_ascii_case("chunked") => Ok(Framing::Chunks),
        ([], [length]) if !length.starts_with('+') => {
            length.parse().map(Framing::Length).map_err(|_| unclear())
        }
        _ => Err(unclear()),
    }
}

/// Lines up to a blank one, and their number.
fn head(from: &mut impl BufRead, has_start_line: bool) -> Result<(Vec<u8>, usize), Fault> {
    let (mut head, mut may_end) = (Vec::new(), !has_start_line);
    for lines in 1..=FIELD_LINES {
        let start = head.len();
        // TLS, sent to a port without it, may have no line end to wait for.
        if start == 0 && from.fill_buf().map_err(before_any)?.first() == Some(&0x16) {
            return Err(Fault::Malformed("it begins as TLS does; use http://".into()));
        }
        line(from, &mut head)?;
        let is_blank = matches!(&head[start..], b"\n" | b"\r\n");
        if is_blank && may_end {
            return Ok((head, lines));
        }
        may_end |= !is_blank;
    }
    Err(Fault::HeadTooLong)
}

fn before_any(error: io::Error) -> Fault {
    match Fault::from(error) {
        Fault::CutShort => Fault::Nothing,
        fault => fault,
    }
}

fn line(from: &mut impl BufRead, head: &mut Vec<u8>) -> Result<(), Fault> {
    let length = from.take((HEAD_BYTES - head.len()) as u64).read_until(b'\n', head)?;
    match head.last() {
        Some(b'\n') if length > 0 => Ok(()),
        None => Err(Fault::Nothing),
        Some(_) if head.len() == HEAD_BYTES => Err(Fault::HeadTooLong),
        Some(_) => Err(Fault::CutShort),
    }
}

fn chunks(from: &mut impl BufRead, most: usize) -> Result<(Vec<u8>, Fields), Fault> {
    let mut body = Vec::new();
    loop {
        let mut text = Vec::new();
        line(from, &mut text).map_err(Fault::midway)?;
        let Ok(httparse::Status::Complete((_, size))) = httparse::parse_chunk_size(&text) else {
            return Err(Fault::Malformed("a chunk has no size".into()));
        };
        if size == 0 {
            let (head, lines) = head(from, false).map_err(Fault::midway)?;
            let mut slots = vec![httparse::EMPTY_HEADER; lines];
            return Ok((body, fields(complete(httparse::parse_headers(&head, &mut slots))?.1)));
        }
        append(from, size, &mut body, most)?;
        let mut end = [0; 2];
        from.read_exact(&mut end)?;
        if end != *b"\r\n" {
            return Err(Fault::Malformed("a chunk is longer than its size".into()));
        }
    }
}

fn append(
    from: &mut impl BufRead,
    length: u64,
    to: &mut Vec<u8>,
    most: usize,
) -> Result<(), Fault> {
    if length > (most - to.len()) as u64 {
        return Err(Fault::BodyTooLong(most));
    }
    to.reserve(length.min(MOST_RESERVED) as usize);
    let read = from.take(length).read_to_end(to)?;
    if read as u64 == length { Ok(()) } else { Err(Fault::CutShort) }
}

fn complete<T>(outcome: httparse::Result<T>) -> Result<T, Fault> {
    match outcome {
        Ok(httparse::Status::Complete(value)) => Ok(value),
        Ok(httparse::Status::Partial) => Err(Fault::CutShort),
        Err(error) => Err(Fault::Malformed(error.to_string())),
    }
}

fn fields(headers: &[httparse::Header<'_>]) -> Fields {
    headers.iter().map(|header| (header.name.into(), value_text(header.value))).collect()
}

fn then(minor_version: Option<u8>, headers: &Fields) -> Then {
    let mut options = lines_of(headers, "connection").flat_map(|line| line.split(','));
    let closes = options.any(|option| option.trim().eq_ignore_ascii_case("close"));
    if closes || minor_version != Some(1) { Then::Close } else { Then::Reuse }
}

fn is_token(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
}

#[cfg(test)]
mod tests;
