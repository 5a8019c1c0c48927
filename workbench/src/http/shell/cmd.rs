//! Windows' cmd. It takes its carets off the line, and the program then splits what is left by the
//! rules of Microsoft's C runtime.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Command, UNCLOSED, variable};
use crate::http::quoted::byte_pattern;

/// Whether the first line has a caret before a quote or its end, or a doubled quote inside a word.
pub(super) fn is_its_quoting(text: &[u8]) -> bool {
    static SIGN: LazyLock<Regex> =
        LazyLock::new(|| byte_pattern(r#"\A[^'\n]*?(?: \^"| \^[ \t]*\r?\n|[^\s\\]""\S)"#));
    SIGN.is_match(text)
}

pub(super) fn command(text: &[u8]) -> Result<Command<'_>, String> {
    // Not `%C3%A9`: cmd leaves alone what is no variable.
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| byte_pattern(r"%(?:[A-Z_]{3}|[G-Zg-z_]|[A-Fa-f][G-Zg-z_])\w*%"));
    let (line, rest) = without_carets(text);
    match VARIABLE.find(&text[..text.len() - rest.len()]) {
        Some(name) => Err(variable(name.as_bytes())),
        None => Ok(Command { words: split(&line)?, rest }),
    }
}

/// The line that cmd hands over, and the text after it.
fn without_carets(mut text: &[u8]) -> (Vec<u8>, &[u8]) {
    static CONTINUED: LazyLock<Regex> =
        LazyLock::new(|| byte_pattern(r"\A\^[ \t]*\r?\n(?:More\? )?(\r?\n)?"));
    static REDIRECTION: LazyLock<Regex> =
        LazyLock::new(|| byte_pattern(r#"\A(?: [12])?(?:>[>&]?|<) *(?:"[^"\n]*"|[^\s|&]*)"#));
    let (mut line, mut is_quoted) = (Vec::new(), false);
    loop {
        if !is_quoted && let Some(continued) = CONTINUED.captures(text) {
            // Only after a caret does an empty line stand for a line feed.
            line.extend(continued.get(1).map(|_| b'\n'));
            text = &text[continued.get_match().end()..];
            continue;
        }
        if !is_quoted && let Some(redirection) = REDIRECTION.find(text) {
            text = &text[redirection.end()..];
            continue;
        }
        text = match text {
            [] => return (line, text),
            [b'\r' | b'\n', rest @ ..] => return (line, rest),
            [b'|' | b'&', rest @ ..] if !is_quoted => return (line, rest),
            [b'^', byte, rest @ ..] if !is_quoted => {
                line.push(*byte);
                rest
            }
            [byte, rest @ ..] => {
                is_quoted ^= *byte == b'"';
                line.push(*byte);
                rest
            }
        };
    }
}

fn split(mut line: &[u8]) -> Result<Vec<Vec<u8>>, String> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<Vec<u8>>, false);
    loop {
        line = match line {
            [] if is_quoted => return Err(UNCLOSED.into()),
            [] => return Ok(words.into_iter().chain(word).collect()),
            [b' ' | b'\t', rest @ ..] if !is_quoted => {
                words.extend(word.take());
                rest
            }
            [b'"', b'"', rest @ ..] if is_quoted => {
                word.get_or_insert_default().push(b'"');
                rest
            }
            [b'"', rest @ ..] => {
                word.get_or_insert_default();
                is_quoted = !is_quoted;
                rest
            }
            // Backslashes count in pairs before a quote, and an odd one escapes it.
            [b'\\', ..] => {
                let count = line.iter().take_while(|&&byte| byte == b'\\').count();
                let is_before_quote = line.get(count) == Some(&b'"');
                let escaped = usize::from(is_before_quote && count % 2 == 1);
                let kept = if is_before_quote { count / 2 } else { count };
                word.get_or_insert_default().extend(&line[count - kept..count + escaped]);
                &line[count + escaped..]
            }
            [byte, rest @ ..] => {
                word.get_or_insert_default().push(*byte);
                rest
            }
        };
    }
}
