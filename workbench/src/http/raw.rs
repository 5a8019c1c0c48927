//! An HTTP/1.1 message as people save or paste one.
//!
//! Wire parsers such as `httparse` refuse just what has to reach the core here: `HTTP/2` in the
//! first line, `:authority`, folded request fields, and control characters in a value.

use std::path::Path;

use super::lines_of;
use crate::case::sketch::UrlParts;
use crate::case::{Message, value_bytes, value_text};
use crate::support::error::Error;
use crate::support::text::{NOT_UTF8, without_bom};

/// Twice the core's limit, so that the core's own refusal can still be seen.
const HEAD_BYTES: usize = 2 * sigdiff_core::limits::HEAD_BYTES;
const TOO_LONG: &str = "the message's fields are past the limit of 2 MiB";

/// What is wrong, and on which line.
#[derive(Debug, PartialEq)]
pub(crate) struct Fault<Cause = &'static str>(pub(super) usize, pub(super) Cause);

impl From<Fault> for Fault<String> {
    fn from(Fault(line, cause): Fault) -> Self {
        Self(line, cause.into())
    }
}

impl<Cause: std::fmt::Display> Fault<Cause> {
    pub fn in_file(self, path: &Path) -> Error {
        Error::at_line(path, self.0, self.1)
    }
}

pub(super) struct Parsed<'a> {
    pub message: Message,
    /// Of the start line.
    pub line: usize,
    pub after_head: &'a [u8],
    /// The content of a chunked body, and what follows its trailers.
    pub chunks: Option<(Vec<u8>, &'a [u8])>,
}

/// Whether a file's first line, after any blank ones and comments, has the shape of a start line.
#[cfg(feature = "cli")]
pub(crate) fn starts_like_one(bytes: &[u8]) -> bool {
    let first = Cursor::new(bytes).start_line().map(String::from_utf8_lossy).unwrap_or_default();
    first.starts_with("HTTP/")
        || first.split_ascii_whitespace().skip(2).any(|word| word.starts_with("HTTP/"))
}

/// `scheme` completes the URL of a request whose target has none. Also returns what follows the head.
pub(crate) fn parse<'a>(bytes: &'a [u8], scheme: &str) -> Result<(Message, &'a [u8]), Fault> {
    parse_with_chunks(bytes, scheme).map(|parsed| (parsed.message, parsed.after_head))
}

/// A request from a tool that gives its parts. A whole URL does not mean that the target was absolute.
pub(super) fn request(
    method: &str,
    url: &str,
    scheme: &str,
    headers: Vec<(String, String)>,
) -> Result<Message, &'static str> {
    let scheme = &*header(&headers, ":scheme").unwrap_or(scheme).to_owned();
    let mut message = Message { method: Some(method.into()), ..with_headers(headers)? };
    if url.starts_with('/') || !url.contains("://") {
        (message.url, message.target) = locate(url, scheme, &message.headers)?;
        return Ok(message);
    }
    let authority = UrlParts::split(url).host_and_port();
    let scheme = url.split_once("://").map_or(scheme, |(scheme, _)| scheme);
    let usual =
        authority.strip_suffix(if scheme == "http" { ":80" } else { ":443" }).unwrap_or(&authority);
    message.url = Some(url.into());
    match (header(&message.headers, ":authority"), header(&message.headers, "host")) {
        (None, None) => message.headers.insert(0, ("Host".into(), value_text(usual.as_bytes()))),
        // The URL then only says where to connect.
        (None, Some(host)) if !host.eq_ignore_ascii_case(usual) => {
            message.url = Some(url.replacen(&authority, host, 1))
        }
        _ => {}
    }
    Ok(message)
}

pub(super) fn response(
    status: u16,
    headers: Vec<(String, String)>,
) -> Result<Message, &'static str> {
    Ok(Message { status: Some(status), ..with_headers(headers)? })
}

fn with_headers(mut headers: Vec<(String, String)>) -> Result<Message, &'static str> {
    headers.retain(|(name, _)| !name.starts_with(':') || name == ":authority");
    let length: usize = headers.iter().map(|(name, value)| name.len() + value.len()).sum();
    if length > HEAD_BYTES { Err(TOO_LONG) } else { Ok(Message { headers, ..Message::default() }) }
}

pub(super) fn parse_with_chunks<'a>(bytes: &'a [u8], scheme: &str) -> Result<Parsed<'a>, Fault> {
    let mut cursor = Cursor::new(bytes);
    let start = cursor.start_line().ok_or(Fault(1, "the file holds no HTTP message"))?;
    let start_number = cursor.number;
    let fault = |cause| Fault(start_number, cause);
    if start.len() > HEAD_BYTES {
        return Err(fault(TOO_LONG));
    }
    let start =
        str::from_utf8(start).ok().filter(|start| !start.contains('\0')).ok_or(fault(NOT_UTF8))?;
    if start.contains('\r') {
        return Err(fault("lines end in a bare CR; save the file with LF or CRLF"));
    }
    let is_version = |word: &str| {
        word.strip_prefix("HTTP/")
            .is_some_and(|number| ["1.0", "1.1", "2", "2.0", "3", "3.0"].contains(&number))
    };
    let mut message = Message::default();
    let (mut target, mut bare) = (None, None);
    match start.split_ascii_whitespace().collect::<Vec<_>>()[..] {
        [version, status, ..] if is_version(version) => {
            let status = Some(status)
                .filter(|status| !status.starts_with('+'))
                .and_then(|status| status.parse().ok());
            message.status = Some(status.ok_or(fault("the status is not a number"))?);
        }
        [method, given, version] if is_version(version) => {
            (message.method, target) = (Some(method.into()), Some(given))
        }
        [method, url]
            if method.bytes().all(|byte| byte.is_ascii_uppercase())
                && url.contains('/')
                && !is_version(url) =>
        {
            bare = Some((method, url))
        }
        _ => {
            return Err(fault(
                "expected a request line such as `GET /path HTTP/1.1`, or a status line such as `HTTP/1.1 200 OK`",
            ));
        }
    }
    message.headers = cursor.fields()?;
    if let Some(target) = target {
        (message.url, message.target) = locate(target, scheme, &message.headers).map_err(fault)?;
    }
    if let Some((method, url)) = bare {
        message = request(method, url, scheme, message.headers).map_err(fault)?;
    }
    let after_head = cursor.rest;
    let mut chunks = None;
    if header(&message.headers, "transfer-encoding")
        .is_some_and(|codings| codings.to_ascii_lowercase().contains("chunked"))
        && let Some(content) = cursor.chunks()?
    {
        message.trailers = cursor.fields()?;
        chunks = Some((content, cursor.rest));
    }
    Ok(Parsed { message, line: start_number, after_head, chunks })
}

/// The URL (RFC 9112 3.3), and the target where it is not the URL's path and query.
pub(super) fn locate(
    target: &str,
    scheme: &str,
    headers: &[(String, String)],
) -> Result<(Option<String>, Option<String>), &'static str> {
    let scheme = header(headers, ":scheme").unwrap_or(scheme);
    let authority = || {
        let value = header(headers, ":authority")
            .or(header(headers, "host"))
            .ok_or("the request has no `Host`, so its URL is unknown")?;
        if value.contains(['/', '?', '#', '@']) {
            return Err("`Host` holds more than a host and port, so the request's URL is unknown");
        }
        Ok(String::from_utf8_lossy(&value_bytes(value)).into_owned())
    };
    let url = match target {
        _ if target.starts_with('/') => {
            return Ok((Some(format!("{scheme}://{}{target}", authority()?)), None));
        }
        _ if target.contains("://") => target.to_owned(),
        "*" => format!("{scheme}://{}", authority()?),
        _ if target.contains(':') && !target.contains('/') => format!("{scheme}://{target}"),
        _ => return Err("the target is none of `/path`, an absolute URL, `host:port` and `*`"),
    };
    Ok((Some(url), Some(target.into())))
}

fn header<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    lines_of(headers, name).next()
}

struct Cursor<'a> {
    rest: &'a [u8],
    /// Of the line last read.
    number: usize,
}

impl<'a> Cursor<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { rest: without_bom(bytes), number: 0 }
    }

    fn line(&mut self) -> Option<&'a [u8]> {
        let line = self.rest.split_inclusive(|&byte| byte == b'\n').next()?;
        self.rest = &self.rest[line.len()..];
        self.number += 1;
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        Some(line.strip_suffix(b"\r").unwrap_or(line))
    }

    fn start_line(&mut self) -> Option<&'a [u8]> {
        std::iter::from_fn(|| self.line())
            .find(|line| !line.trim_ascii().is_empty() && !line.starts_with(b"#"))
    }

    /// Field lines up to a blank line or the end. A fold is kept, with CRLF however it was saved.
    fn fields(&mut self) -> Result<Vec<(String, String)>, Fault> {
        let mut fields: Vec<(String, String)> = Vec::new();
        let mut length = 0;
        while let Some(line) = self.line().filter(|line| !line.trim_ascii().is_empty()) {
            length += line.len() + 1;
            if length > HEAD_BYTES {
                return Err(Fault(self.number, TOO_LONG));
            }
            let line = value_text(line);
            if line.starts_with([' ', '\t']) {
                let (_, value) = fields.last_mut().ok_or(Fault(
                    self.number,
                    "an indented line continues a field, but none stands before it",
                ))?;
                value.extend(["\r\n", &line]);
                continue;
            }
            let name_start = usize::from(line.starts_with(':'));
            let length = line[name_start..]
                .find(|c: char| !c.is_ascii_alphanumeric() && !"!#$%&'*+-.^_`|~".contains(c))
                .unwrap_or(0);
            let (name, rest) = line.split_at(name_start + length);
            let value = rest.strip_prefix(':').filter(|_| length > 0);
            let value = value.ok_or(Fault(
                self.number,
                "expected a field line such as `Name: value`; a blank line goes before the body",
            ))?;
            fields.push((name.into(), value.into()));
        }
        fields.iter_mut().for_each(|(_, value)| *value = value.trim_matches([' ', '\t']).into());
        Ok(fields)
    }

    /// A body that was left out, or that a tool has already put together, has none.
    fn chunks(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        let chunk_size = |line: &[u8]| {
            usize::from_str_radix(str::from_utf8(line).ok()?.split(';').next()?.trim(), 16).ok()
        };
        let Some(mut size) = self.line().and_then(chunk_size) else { return Ok(None) };
        let mut content = Vec::new();
        while size > 0 {
            let wrong_size = Fault(
                self.number,
                "the chunk is not of this size; were the body's line endings changed?",
            );
            let Some((data, rest)) = self.rest.split_at_checked(size) else {
                return Err(wrong_size);
            };
            self.number += data.iter().filter(|&&byte| byte == b'\n').count();
            self.rest = rest;
            content.extend(data);
            if self.line().is_some_and(|ending| !ending.is_empty()) {
                return Err(wrong_size);
            }
            size = self.line().and_then(chunk_size).ok_or(Fault(
                self.number,
                "expected the size of a chunk, or the last chunk, `0`",
            ))?;
        }
        Ok(Some(content))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(text: &str) -> Result<Value, usize> {
        parse(text.as_bytes(), "https").map(|(message, _)| json!(message)).map_err(|fault| fault.0)
    }

    #[test]
    fn the_way_it_was_saved_changes_nothing() {
        let expected = json!({"method": "GET", "url": "https://a.example/p?q", "headers": [["Host", "a.example"], ["A", "b\r\n  c"]]});
        let clean = "GET /p?q HTTP/1.1\nHost: a.example\nA: b\n  c";
        let variants = [
            clean.into(),
            clean.replace('\n', "\r\n"),
            clean.replace("1.1", "2"),
            format!("\u{feff}# title\n\n{clean}\n"),
            format!("{clean}\n \n{{\"a\":1}}"),
        ];
        for saved in variants {
            assert_eq!(read(&saved), Ok(expected.clone()), "{saved:?}");
        }
    }

    #[test]
    fn each_form_of_target_gives_a_url() {
        for (target, url) in
            [("*", "https://h"), ("http://b/c", "http://b/c"), ("b:443", "https://b:443")]
        {
            let message = read(&format!("X {target} HTTP/1.1\n:authority: h")).unwrap();
            assert_eq!((&message["url"], &message["target"]), (&json!(url), &json!(target)));
        }
    }

    #[test]
    fn trailers_follow_the_last_chunk() {
        let head = "HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n";
        assert_eq!(
            read(&format!("{head}3;x\n0\na\n0\nA: b\n")).unwrap()["trailers"],
            json!([["A", "b"]])
        );
        assert_eq!(read(&format!("{head}{{}}")).unwrap().get("trailers"), None);
        assert_eq!(read(&format!("{head}2\nabc\n0\n")), Err(4));
    }

    #[test]
    fn what_is_no_message_names_its_line() {
        for (text, line) in [
            ("", 1),
            ("\nhello", 2),
            ("GET / HTTP/1.1\n", 1),
            ("GET / HTTP/1.1\nHost: a/b", 1),
            ("HTTP/2 ok", 1),
            ("HTTP/2 200\nA: b\n{\"a\":1}", 3),
            ("HTTP/2 200\n a", 2),
        ] {
            assert_eq!(read(text), Err(line), "{text:?}");
        }
    }
}
