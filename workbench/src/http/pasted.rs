//! Telling a file's form by its first line that opens one, and taking off what is wrapped around a message.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::raw::{self, Fault};
use super::sequence::{self, BARE_START_LINE, START_LINE, holds_signature, pattern};
use super::{Counter, Saved, curl, devtools, json};
use crate::support::text::{NOT_UTF8, without_bom};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Fence,
    Command,
    Transcript,
    Wire,
    DevTools,
    Json,
}

/// What curl's progress meter leaves before a line of `curl -v`.
const METER: &str = r"(?:[^\n]*--:--:-- +[0-9]+)?";

/// How each form opens. Its text starts at the group, so what a log puts before that is a prefix.
static OPENINGS: LazyLock<[(Form, Regex); 6]> = LazyLock::new(|| {
    [
        (Form::Fence, r"^[ \t]*(```|~~~)".into()),
        (Form::Command, r"^[ \t]*(?:[$%>] )?(curl(?:\.exe)? )".into()),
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
pub(crate) fn read(bytes: &[u8], scheme: &str) -> Result<Vec<Saved>, Fault> {
    if !bytes.contains(&b'\n') && bytes.trim_ascii_end().contains(&b'\r') {
        return Err(Fault(1, "its lines end in CR alone; save the file with LF or CRLF"));
    }
    read_within(without_bom(bytes), scheme, false)
}

/// Whether a file that starts so holds messages. JSON is left to the caller, who may know other kinds of it.
#[cfg(feature = "cli")]
pub(crate) fn starts_like_one(start: &[u8]) -> bool {
    let forms = openings(without_bom(start), false);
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
    // What curl says that it sent is better evidence than the command above it.
    if let [(Form::Command, ..), ..] = found[..]
        && let Some(transcript) = found.iter().position(|(form, ..)| *form == Form::Transcript)
    {
        found.swap(0, transcript);
    }
    found
}

fn read_within(bytes: &[u8], scheme: &str, is_fenced: bool) -> Result<Vec<Saved>, Fault> {
    let mut first_fault = None;
    for (form, line, start) in openings(bytes, is_fenced) {
        let text = || str::from_utf8(&bytes[start..]).map_err(|_| Fault(1, NOT_UTF8));
        let found = match form {
            Form::Fence => fenced(&bytes[line..], scheme),
            Form::Command => text().and_then(|text| commands(text, scheme)),
            Form::Transcript => transcript(&bytes[line..], scheme),
            Form::Wire if line == start => sequence::read(&bytes[start..], scheme),
            Form::Wire => {
                sequence::read(&without_prefix(&bytes[line..], &bytes[line..start]), scheme)
            }
            Form::DevTools => text().and_then(|text| {
                Ok(vec![devtools::read(text, scheme).map_err(|cause| Fault(1, cause))?])
            }),
            Form::Json => json::read(&bytes[start..], scheme),
        };
        let before = Counter::over(bytes).lines_before(line);
        match renumbered(found, |number| number + before) {
            // A key or an error in JSON may stand before the message.
            Err(fault) if matches!(form, Form::Json | Form::Fence) => {
                first_fault.get_or_insert(fault)
            }
            found => return found,
        };
    }
    // The reader of plain HTTP says best what is wrong with a file of no known form.
    sequence::read(bytes, scheme).map_err(|fault| first_fault.unwrap_or(fault))
}

/// The messages of each Markdown block. Other blocks may hold a key, or an error.
fn fenced(bytes: &[u8], scheme: &str) -> Result<Vec<Saved>, Fault> {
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
        Err(first_fault.unwrap_or(Fault(1, "the block holds no HTTP message")))
    } else {
        Ok(all)
    }
}

fn commands(text: &str, scheme: &str) -> Result<Vec<Saved>, Fault> {
    static NEXT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[ \t]*(?:[$%>] )?curl(?:\.exe)? "));
    let (mut all, mut rest, mut counter) = (Vec::new(), text, Counter::over(text.as_bytes()));
    while let Some(next) = NEXT.find(rest.as_bytes()) {
        let command = rest[next.start()..].trim_start_matches([' ', '\t', '$', '%', '>']);
        let line = 1 + counter.lines_before(text.len() - command.len());
        let (saved, after) = curl::read(command, scheme).map_err(|cause| Fault(line, cause))?;
        all.push(Saved { line, ..saved });
        rest = after;
    }
    Ok(all)
}

/// `curl -v` marks what it sent with `>` and what it got with `<`. A Markdown quote reads the same way.
fn transcript(bytes: &[u8], scheme: &str) -> Result<Vec<Saved>, Fault> {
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
    renumbered(sequence::read(&text, scheme), |line| numbers.get(line - 1).copied().unwrap_or(1))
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
fn renumbered(
    found: Result<Vec<Saved>, Fault>,
    number: impl Fn(usize) -> usize,
) -> Result<Vec<Saved>, Fault> {
    let mut all = found.map_err(|Fault(line, cause)| Fault(number(line), cause))?;
    all.iter_mut().for_each(|saved| saved.line = number(saved.line));
    Ok(all)
}

#[cfg(test)]
mod tests;
