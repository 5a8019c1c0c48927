//! A curl command, as "Copy as cURL" writes it. It is only read: nothing runs, and no `@file` is opened.

use std::sync::LazyLock;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;

use super::quoted::{pattern, unescaped};
use super::{Body, Saved, lines_of, raw};
use crate::case::value_text;

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Method,
    Header,
    Field(&'static str),
    User,
    Url,
    Data,
    Literal,
    Json,
    /// A body that curl puts together.
    Assembled,
    Ignored,
}

/// The options that take a value.
#[rustfmt::skip]
const OPTIONS: &[(&str, Meaning)] = &[
    ("-X --request", Meaning::Method),
    ("-H --header", Meaning::Header),
    ("-A --user-agent", Meaning::Field("User-Agent")),
    ("-b --cookie", Meaning::Field("Cookie")),
    ("-e --referer", Meaning::Field("Referer")),
    ("-u --user", Meaning::User),
    ("--url", Meaning::Url),
    ("-d --data --data-ascii --data-binary", Meaning::Data),
    ("--data-raw", Meaning::Literal),
    ("--json", Meaning::Json),
    ("-F --form --form-string --data-urlencode -T --upload-file", Meaning::Assembled),
    ("-o --output -w --write-out -m --max-time --connect-timeout --retry -x --proxy --resolve --connect-to \
      --cacert -E --cert --key -c --cookie-jar -D --dump-header --max-redirs --trace --trace-ascii", Meaning::Ignored),
];

/// `text` starts at the word `curl`. Also returns what follows the command.
pub(super) fn read<'a>(text: &'a str, scheme: &str) -> Result<(Saved, &'a str), &'static str> {
    let (words, rest) = words(text)?;
    let (mut method, mut url, mut headers) = (None, None, Vec::new());
    let (mut data, mut is_shown, mut content_type) = (Vec::new(), true, None);
    for (meaning, value) in options(&words) {
        match meaning {
            Meaning::Method => method = Some(value),
            Meaning::Url => url = url.or(Some(value)),
            Meaning::Field(name) => headers.push((name.into(), value_text(value.as_bytes()))),
            Meaning::User => {
                headers.push(("Authorization".into(), format!("Basic {}", STANDARD.encode(value))))
            }
            Meaning::Header => {
                // `Name:` removes a field, and `Name;` sends an empty one.
                let line = value.split_once(':').filter(|(_, value)| !value.trim().is_empty());
                let line = line.or(value.strip_suffix(';').map(|name| (name, "")));
                headers.extend(
                    line.map(|(name, value)| (name.into(), value_text(value.trim().as_bytes()))),
                );
            }
            Meaning::Data | Meaning::Literal | Meaning::Json | Meaning::Assembled => {
                is_shown &= meaning == Meaning::Literal
                    || (meaning != Meaning::Assembled && !value.starts_with('@'));
                content_type = match meaning {
                    Meaning::Json => Some("application/json"),
                    Meaning::Assembled => None,
                    _ => Some("application/x-www-form-urlencoded"),
                };
                data.push(value);
            }
            Meaning::Ignored => {}
        }
    }
    let has = |flags: [&str; 2]| words.iter().any(|word| flags.contains(&&**word));
    let url = url.ok_or("the curl command has no URL")?;
    let mut url = if url.contains("://") { url.into() } else { format!("{scheme}://{url}") };
    if has(["-G", "--get"]) && !data.is_empty() {
        url = format!(
            "{url}{}{}",
            if url.contains('?') { '&' } else { '?' },
            std::mem::take(&mut data).join("&")
        );
    }
    let content = data.join("&");
    if !data.is_empty() {
        let added = [
            ("Content-Type", content_type.map(String::from)),
            ("Content-Length", is_shown.then(|| content.len().to_string())),
        ];
        for (name, value) in added {
            let is_given = lines_of(&headers, name).next().is_some();
            headers.extend(value.filter(|_| !is_given).map(|value| (name.into(), value)));
        }
    }
    let usual = match data[..] {
        [] if has(["-I", "--head"]) => "HEAD",
        [] => "GET",
        _ => "POST",
    };
    let message = raw::request(method.unwrap_or(usual), &url, scheme, headers)?;
    let body = Body::logged(if is_shown { content.as_bytes() } else { b"" }, &message);
    Ok((Saved::new(message, body), rest))
}

/// The command's words after `curl`, and the text after its last line.
fn words(text: &str) -> Result<(Vec<String>, &str), &'static str> {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?s)\$'((?:[^'\\]|\\.)*)'|'[^']*'|"(?:[^"\\]|\\.)*"|(\\[ \t]*\r?\n)|\\.|[^'"\\$\r\n|;]+|."#,
        )
    });
    let mut command = String::new();
    let mut rest = "";
    for piece in PIECE.captures_iter(text) {
        match (piece.get(1), piece.get(2)) {
            // `shell-words` knows only POSIX quoting, and browsers also write bash's `$'…'`.
            (Some(inner), _) => command += &shell_words::quote(&unescaped(inner.as_str())),
            (_, Some(_continued)) => {}
            _ if ["\r", "\n", "|", ";"].contains(&&piece[0]) => {
                rest = &text[piece.get_match().end()..];
                break;
            }
            _ => command += &piece[0],
        }
    }
    if command.trim_end().ends_with(['^', '`']) || command.contains(" ^\"") {
        return Err("this command is quoted for Windows; use \"Copy as cURL (bash)\"");
    }
    let words =
        shell_words::split(&command).map_err(|_| "a quote in the curl command is never closed")?;
    Ok((words.into_iter().skip(1).collect(), rest))
}

/// Each value with its meaning. A short option may follow others, and run into its value: `-sXPUT`.
fn options(words: &[String]) -> Vec<(Meaning, &str)> {
    let meaning =
        |name: &str| OPTIONS.iter().find(|(names, _)| names.split(' ').any(|known| known == name));
    let mut words = words.iter().map(String::as_str);
    let mut options = Vec::new();
    while let Some(word) = words.next() {
        let found = if word.starts_with("--") {
            let (name, attached) = word.split_once('=').unwrap_or((word, ""));
            meaning(name).map(|row| (row.1, attached))
        } else if let Some(letters) = word.strip_prefix('-') {
            let takes_value =
                |(at, c): (usize, char)| Some((meaning(&format!("-{c}"))?.1, &letters[at + 1..]));
            letters.char_indices().find_map(takes_value)
        } else {
            Some((Meaning::Url, word)).filter(|_| !word.is_empty())
        };
        options.extend(found.and_then(|(meaning, attached)| {
            Some((meaning, if attached.is_empty() { words.next()? } else { attached }))
        }));
    }
    options
}
