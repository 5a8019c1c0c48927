//! Telling a file's form by its first line that opens one, and taking off what is wrapped around a message.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::capture::{time_among, unix_time};
use super::quoted::byte_pattern as pattern;
use super::raw::{self, Fault};
use super::sequence::{self, BARE_START_LINE, START_LINE, holds_signature};
use super::{Counter, Saved, curl, devtools, field, fields_alone, json, shell, wrapping};
use crate::support::encoding::as_utf8;
use crate::support::text::NOT_UTF8;

type Found = Result<Vec<Saved>, Fault<String>>;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Fence,
    Command,
    /// One that is only named, with the way out.
    Unread(&'static str),
    Transcript,
    Wire,
    DevTools,
    Json,
}

/// What curl's progress meter leaves before a line of `curl -v`.
const METER: &str = r"(?:[^\n]*--:--:-- +[0-9]+)?";

/// The word `curl` before an option or URL, after any prompt, pipe or `sudo`.
const CURL: &str = r#"^[ \t]*(?:[^\n]*?(?:[$%>|]|\S#|(?u:[❯✗»λ])) *|(?u:➜)[^\n]*? )?(?:(?:sudo|time) )?(?:/\S*/)?(curl(?:\.exe)?[ \t]+(?:[-'"^\\$`]|\S*[./:]))"#;
const POWERSHELL: &str =
    r"^[ \t]*(PS [^\n>]*> *\S|(?:\$\w+ *= *)?(?i:Invoke-(?:WebRequest|RestMethod)|iwr|irm) )";
const FETCH: &str =
    "this is a call of `fetch()`, which is not read; use \"Copy as cURL\", or a HAR file";

/// How each form opens. Its text starts at the group, so what a log puts before that is a prefix.
static OPENINGS: LazyLock<[(Form, Regex); 8]> = LazyLock::new(|| {
    [
        (Form::Fence, r"^[ \t]*(```|~~~)".into()),
        (Form::Unread(shell::POWERSHELL), POWERSHELL.into()),
        (Form::Unread(FETCH), r#"^[ \t]*(?:(?:const|let|var) \w+ = )?(?:await )?(fetch\()"#.into()),
        (Form::Command, CURL.into()),
        (Form::Transcript, format!(r"^{METER}([<>] {START_LINE})")),
        (
            Form::Wire,
            format!(r"^(?:[ \t]*|[^#*\s][^\n{{]*?[ \t|:=]+)({START_LINE}|{BARE_START_LINE})"),
        ),
        (Form::DevTools, r"^[ \t]*(:(?:authority|method|path|scheme|status)|Request URL)\b".into()),
        (Form::Json, r#"^(?:[^\n{#]*?)((?:\[\s*)?\{\s*")"#.into()),
    ]
    .map(|(form, opening): (_, String)| (form, pattern(&opening)))
});

/// Every message in a file, in order: at least one. `scheme` completes a URL that has none.
pub(crate) fn read(bytes: &[u8], scheme: &str) -> Found {
    let bytes = &*as_utf8(bytes);
    if !bytes.contains(&b'\n') && bytes.trim_ascii_end().contains(&b'\r') {
        return Err(Fault(1, "its lines end in CR alone; save the file with LF or CRLF").into());
    }
    let mut all = read_within(bytes, scheme, false)?;
    // A response that no cache kept says when its request arrived.
    for position in 1..all.len() {
        let [request, Saved { message: response, .. }] = &mut all[position - 1..=position] else {
            continue;
        };
        if request.message.status.is_none()
            && response.status.is_some()
            && field(response, "age").is_none()
        {
            request.capture.time =
                request.capture.time.or_else(|| unix_time(&field(response, "date")?));
        }
    }
    Ok(all)
}

/// Whether a file that starts so holds messages. JSON is left to the caller, who may know other kinds of it.
#[cfg(feature = "cli")]
pub(crate) fn starts_like_one(start: &[u8]) -> bool {
    let forms = openings(start, false);
    raw::starts_like_one(start) || forms.iter().any(|(form, ..)| *form != Form::Json)
}

/// The forms that open in the text, the first first: each with where its line and its own text start.
fn openings(bytes: &[u8], is_fenced: bool) -> Vec<(Form, usize, usize)> {
    let head = &bytes[..bytes.len().min(sigdiff_core::limits::HEAD_BYTES)];
    let mut found: Vec<_> = (OPENINGS
        .iter()
        .filter(|(form, _)| !is_fenced || *form != Form::Fence))
    .filter_map(|(form, opening)| opening.captures(head).map(|found| (*form, found)))
    .filter_map(|(form, found)| Some((form, found.get_match().start(), found.get(1)?.start())))
    .collect();
    found.sort_by_key(|(_, line, _)| *line);
    // PowerShell quotes a curl command in its own ways.
    found.dedup_by(|next, first| next.1 == first.1 && matches!(first.0, Form::Unread(_)));
    // What curl says that it sent is better evidence than the command above it.
    if let [(Form::Command, ..), ..] = found[..]
        && let Some(transcript) = found.iter().position(|(form, ..)| *form == Form::Transcript)
    {
        found.swap(0, transcript);
    }
    found
}

fn read_within(bytes: &[u8], scheme: &str, is_fenced: bool) -> Found {
    let from_line = |line, found| {
        let before = Counter::over(bytes).lines_before(line);
        renumbered(found, |number| number + before)
    };
    let mut first_fault = None;
    for (form, line, start) in openings(bytes, is_fenced) {
        let found = match form {
            Form::Fence => fenced(&bytes[line..], scheme),
            Form::Command => commands(&bytes[line..]),
            Form::Unread(cause) => Err(Fault(1, cause).into()),
            Form::Transcript => transcript(&bytes[line..], scheme),
            Form::Wire => wire(bytes, line, start, |text| Ok(sequence::read(text, scheme)?)),
            Form::DevTools => (str::from_utf8(&bytes[start..]).map_err(|_| NOT_UTF8))
                .and_then(|text| Ok(vec![devtools::read(text, scheme)?]))
                .map_err(|cause| Fault(1, cause).into()),
            Form::Json => json::read(&bytes[line..], start - line, scheme).map_err(Fault::into),
        };
        match from_line(line, found) {
            // A key, an error in JSON or the client's code may stand before the message.
            Err(fault) if matches!(form, Form::Json | Form::Fence | Form::Unread(_)) => {
                first_fault.get_or_insert((line, fault))
            }
            found => return found,
        };
    }
    // The reader of plain HTTP says best what is wrong with a file of no known form.
    sequence::read(bytes, scheme).or_else(|fault| {
        match (fields_alone::opening(bytes), first_fault) {
            (Some((line, _)), Some((earlier, fault))) if earlier <= line => Err(fault),
            (Some((line, start)), _) => {
                from_line(line, wire(bytes, line, start, |text| fields_alone::read(text, scheme)))
            }
            (None, first) => Err(first.map_or(fault.into(), |(_, fault)| fault)),
        }
    })
}

/// Gives `read` the lines from `line` on, without the prefix that ends at `start`, and not wrapped.
fn wire(bytes: &[u8], line: usize, start: usize, read: impl Fn(&[u8]) -> Found) -> Found {
    let prefix = &bytes[line..start];
    let text = if prefix.is_empty() {
        Cow::from(&bytes[line..])
    } else {
        without_prefix(&bytes[line..], prefix).into()
    };
    let text = match wrapping::is_announced(&bytes[..line]) {
        true => wrapping::unwrapped(&text),
        false => wrapping::with_head_unwrapped(&text),
    };
    let mut all = read(&text)?;
    if !prefix.is_empty() {
        let lines = Vec::from_iter(bytes[line..].split(|&byte| byte == b'\n'));
        for saved in &mut all {
            saved.capture.time =
                lines.get(saved.line - 1).and_then(|line| time_among(line.get(..prefix.len())?));
        }
    }
    Ok(all)
}

/// The messages of each Markdown block. Other blocks may hold a key, or an error.
fn fenced(bytes: &[u8], scheme: &str) -> Found {
    static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^[ \t]*(?:```|~~~)[^\n]*\n((?s:.*?))(?:^[ \t]*(?:```|~~~)+[ \t]*\r?$|\z)")
    });
    let (mut all, mut first_fault, mut counter) = (Vec::new(), None, Counter::over(bytes));
    for block in BLOCK.captures_iter(bytes).filter_map(|block| block.get(1)) {
        let before = counter.lines_before(block.start());
        match renumbered(read_within(block.as_bytes(), scheme, true), |number| number + before) {
            Ok(found) => all.extend(found),
            Err(fault) if holds_signature(block.as_bytes()) => return Err(fault),
            Err(fault) => _ = first_fault.get_or_insert(fault),
        }
    }
    if all.is_empty() {
        Err(first_fault.unwrap_or(Fault(1, "the block holds no HTTP message").into()))
    } else {
        Ok(all)
    }
}

fn commands(text: &[u8]) -> Found {
    static NEXT: LazyLock<Regex> = LazyLock::new(|| pattern(CURL));
    let (mut all, mut rest, mut counter) = (Vec::new(), text, Counter::over(text));
    while let Some(next) = NEXT.captures(rest).and_then(|found| found.get(1)) {
        let command = &rest[next.start()..];
        let line = 1 + counter.lines_before(text.len() - command.len());
        let (saved, after) = curl::read(command).map_err(|cause| Fault(line, cause))?;
        all.push(Saved { line, ..saved });
        rest = after;
    }
    Ok(all)
}

/// `curl -v` marks what it sent with `>` and what it got with `<`. A Markdown quote reads the same way.
fn transcript(bytes: &[u8], scheme: &str) -> Found {
    static MARKED: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"\A{METER}([<>])(?: ([^\n]*)|\r?$)")));
    let (mut text, mut numbers, mut direction) = (Vec::new(), Vec::new(), None);
    for (number, line) in (1..).zip(bytes.split(|&byte| byte == b'\n')) {
        let Some(marked) = MARKED.captures(line) else { continue };
        if direction.replace(marked[1][0]).is_some_and(|last| last != marked[1][0]) {
            text.push(b'\n');
            numbers.push(number);
        }
        text.extend([marked.get(2).map_or(&[][..], |line| line.as_bytes()), b"\n"].concat());
        numbers.push(number);
    }
    renumbered(sequence::read(&text, scheme).map_err(Fault::into), |line| {
        numbers.get(line - 1).copied().unwrap_or(1)
    })
}

/// Takes an indent or a log's prefix off each line that has it. Its digits may differ, as a time's do.
fn without_prefix(bytes: &[u8], prefix: &[u8]) -> Vec<u8> {
    let is_alike = |(a, b): (&u8, &u8)| a == b || (a.is_ascii_digit() && b.is_ascii_digit());
    let bare = bytes.split_inclusive(|&byte| byte == b'\n').flat_map(|line| {
        let shared = line.iter().zip(prefix).take_while(|&pair| is_alike(pair)).count();
        let has_it = shared == prefix.len()
            || (shared >= prefix.trim_ascii_end().len() && line[shared..].trim_ascii().is_empty());
        if has_it { &line[shared..] } else { line }
    });
    bare.copied().collect()
}

/// For what was read from a part of a file.
fn renumbered(found: Found, number: impl Fn(usize) -> usize) -> Found {
    let mut all = found.map_err(|Fault(line, cause)| Fault(number(line), cause))?;
    all.iter_mut().for_each(|saved| saved.line = number(saved.line));
    Ok(all)
}

#[cfg(test)]
mod tests;
