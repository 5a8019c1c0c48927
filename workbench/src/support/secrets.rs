//! Telling a secret in text, by the name before it or by its look, and putting something else there.

use std::path::Path;
use std::sync::LazyLock;

use percent_encoding::percent_decode;
use regex::bytes::{Captures, Regex};

/// What stands for a secret in a command.
const MASK: &str = "***";

/// Whether a field, parameter or variable of this name is likely to hold a secret.
pub(crate) fn is_secret_name(name: &[u8]) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?ix) token | secret | passw | passphrase | passcode | credential | sess(ion|id) | cookie
            | auth($|[^o]|ori[sz]) | signature | assertion | bearer | jwt | [cx]srf | saml | (key|pwd)s?\]?$
            | (^|[^a-z]) (code|dpop|h?mac|hash|otp|pass|pat|pin|pw|sid|sig|ticket|verifier) \]?$",
        )
    });
    NAME.is_match(&Vec::from_iter(percent_decode(name)))
}

/// Text of the same shape that tells nothing else of `secret`. It keeps the length, the punctuation,
/// and which kinds of character each word has, since those decide what a parser does. A hash would not
/// do: a weak password could be guessed from it. The stand-in of a stand-in is itself.
pub(crate) fn stand_in(secret: &[u8]) -> Vec<u8> {
    static PIECE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"%([[:xdigit:]]{2})|[[:alnum:]]+|[\x80-\xff]"));
    let replace = |piece: &Captures<'_>| match (piece.get(1), &piece[0]) {
        (Some(digits), _) => escape_like(digits.as_bytes()).into_bytes(),
        (None, &[byte @ 0x80..=0xff]) => vec![byte_like(byte)],
        (None, word) => word_like(word),
    };
    PIECE.replace_all(secret, replace).into_owned()
}

/// `text` with stand-ins for all that follows a secret's name or holds a URL's password, and for each
/// word that looks like a token. Names are also found in JSON, and in a URL that is escaped.
pub(crate) fn with_stand_ins(text: &[u8]) -> Vec<u8> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(?i)([\w.-]+)(?:["'\]\\]|%22|%5D)*[ \t]*(?:[=:]|%(?:25)*3[AD])"#)
    });
    static USERINFO: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)(?:://|%(?:25)*3A%(?:25)*2F%(?:25)*2F)([^/?#\s]*)(?:@|%(?:25)*40)")
    });
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w.~%+/-]{16,}"));
    // A name may start with the digits of the escape before it.
    let is_secret = |name: &[u8]| {
        is_secret_name(name)
            || name.get(2..).is_some_and(|rest| name[0].is_ascii_digit() && is_secret_name(rest))
    };
    let named = NAMED.captures_iter(text).find(|found| is_secret(&found[1]));
    let userinfo = USERINFO.captures(text).and_then(|found| found.get(1));
    let starts = [named.map(|found| found.get_match().end()), userinfo.map(|found| found.start())];
    let (open, secret) = text.split_at(starts.into_iter().flatten().min().unwrap_or(text.len()));
    let open = WORD.replace_all(open, |word: &Captures<'_>| {
        if looks_like_token(&word[0]) { stand_in(&word[0]) } else { word[0].to_vec() }
    });
    [&open, &stand_in(secret)[..]].concat()
}

/// A shell command as it may be shown and stored.
pub(crate) fn masked(command: &str) -> String {
    let (mut shown, mut end) = (String::new(), 0);
    for place in secrets_in(command) {
        shown.extend([&command[end..place.start], MASK]);
        end = place.end;
    }
    shown + &command[end..]
}

/// What `command` printed, less the command's own secrets, which `set -x` or an error may repeat.
pub(crate) fn masked_output(command: &str, output: &str) -> String {
    /// A shorter value is more likely to be a setting, and would be found all over the text.
    const SHORTEST: usize = 4;
    let values =
        secrets_in(command).into_iter().map(|place| command[place].trim_matches(['\'', '"']));
    values
        .filter(|value| value.len() >= SHORTEST)
        .fold(output.into(), |text, value| text.replace(value, MASK))
}

/// The values of `TOKEN=…`, `--token …` and `'Authorization: …'`, and the passwords of URLs, in order.
/// A variable or a file's name is no secret, and is needed to run the command again.
fn secrets_in(command: &str) -> Vec<std::ops::Range<usize>> {
    static LEAD: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"://|(['"]?)([\w-]+)(=|: +)|(?:^| )(--[\w-]+) +"#));
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"\A(?s:\$\([^)]*\)|'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s;&|'"\\)])+"#)
    });
    static USERINFO: LazyLock<Regex> = LazyLock::new(|| pattern(r"\A[^/\s]+@"));
    let (bytes, mut places, mut at) = (command.as_bytes(), Vec::new(), 0);
    while let Some(lead) = LEAD.captures_at(bytes, at) {
        at = lead.get_match().end();
        let rest = &bytes[at..];
        let length = match (lead.get(2).or(lead.get(4)), lead.get(1).map(|quote| quote.as_bytes()))
        {
            (None, _) => USERINFO.find(rest).map(|userinfo| userinfo.end() - 1),
            (Some(name), Some([quote])) if is_secret_name(name.as_bytes()) => {
                rest.iter().position(|byte| byte == quote)
            }
            (Some(name), _) => WORD.find(rest).map(|word| word.end()).filter(|&end| {
                let is_option = lead.get(4).is_some() && rest.starts_with(b"--");
                let is_token = || !rest[..end].contains(&b'/') && looks_like_token(&rest[..end]);
                !is_option && (is_secret_name(name.as_bytes()) || is_token())
            }),
        };
        let value = command.get(at..at + length.unwrap_or(0)).unwrap_or_default();
        let is_variable = value.trim_start_matches('"').starts_with('$');
        if value.is_empty() || is_variable || Path::new(value.trim_matches(['\'', '"'])).exists() {
            // The space after an option may lead the next one.
            at -= usize::from(lead.get(4).is_some());
        } else {
            places.push(at..at + value.len());
            at += value.len();
        }
    }
    places
}

/// Whether a word has a long run of random letters and digits, as no word of a language has.
fn looks_like_token(word: &[u8]) -> bool {
    let is_random = |run: &[u8]| {
        let has_both =
            run.iter().any(u8::is_ascii_digit) && run.iter().any(u8::is_ascii_alphabetic);
        has_both && run.len() >= 8 || run.len() >= 20
    };
    let word = Vec::from_iter(percent_decode(word));
    word.len() >= 16 && word.split(|byte| !byte.is_ascii_alphanumeric()).any(is_random)
}

/// One character of each kind that the word has, its first one's first, and then letters. `w`, `Q` and
/// `4` leave no spare bits at the end of base64, and make no escape out of a stray `%`.
fn word_like(word: &[u8]) -> Vec<u8> {
    let kind = |byte: &u8| match byte {
        b'a'..=b'z' => b'w',
        b'A'..=b'Z' => b'Q',
        _ => b'4',
    };
    let first = kind(&word[0]);
    let present = Vec::from_iter(
        (*b"wQ4").into_iter().filter(|it| word.iter().any(|byte| kind(byte) == *it)),
    );
    let others = present.iter().copied().filter(|&other| other != first);
    [first]
        .into_iter()
        .chain(others)
        .chain(std::iter::repeat(present[0]))
        .take(word.len())
        .collect()
}

/// An escape of punctuation stays, and any other keeps the case of its digits.
fn escape_like(digits: &[u8]) -> String {
    let byte = match hex::decode(digits).unwrap_or_default()[..] {
        [byte @ 0x80..=0xff] => byte_like(byte),
        [byte] if !byte.is_ascii_alphanumeric() => return format!("%{}", digits.escape_ascii()),
        _ if digits.iter().all(u8::is_ascii_digit) => b'w',
        _ => b'z',
    };
    if digits.iter().any(u8::is_ascii_lowercase) {
        format!("%{byte:02x}")
    } else {
        format!("%{byte:02X}")
    }
}

/// A byte with the same part in UTF-8, so that valid text stays valid.
fn byte_like(byte: u8) -> u8 {
    match byte {
        0x80..=0xbf => 0xa9,
        0xc2..=0xdf => 0xc3,
        0xe0..=0xef => 0xe5,
        0xf0..=0xf4 => 0xf0,
        _ => 0xff,
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?-u){text}")).expect("a valid pattern")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stand_in_has_the_shape_and_nothing_else() {
        for (secrets, expected) in [
            (["hunter2", "c0rrect"], "w4wwwww"),
            (["Ab1+/x==", "Z9q+/k=="], "Qw4+/w=="),
            (["%2f%41%c3%bc%zz", "%2f%62%d0%b6%qa"], "%2f%77%c3%a9%ww"),
            (["ü日", "ж本"], "é婩"),
        ] {
            for secret in secrets.into_iter().chain([expected]) {
                assert_eq!(String::from_utf8(stand_in(secret.as_bytes())).unwrap(), expected);
            }
        }
    }

    #[test]
    fn a_command_loses_only_its_secrets() {
        for (command, shown) in [
            ("TOKEN=abc MODE=old node peer.mjs", "TOKEN=*** MODE=old node peer.mjs"),
            (
                r#"env API_KEY="a b"c; export DB_PASSWORD='x y'"#,
                "env API_KEY=***; export DB_PASSWORD=***",
            ),
            ("run -e 'GH_TOKEN=a b' --env=SECRET=c", "run -e 'GH_TOKEN=***' --env=SECRET=***"),
            ("p --fast --api-key abc --no-auth --x", "p --fast --api-key *** --no-auth --x"),
            (
                "p -H 'Authorization: Bearer a' DB=pg://u:p@h/d",
                "p -H 'Authorization: ***' DB=pg://***@h/d",
            ),
            ("X=ghp_16C7e42F292c6912E77 p", "X=*** p"),
            (
                r#"TOKEN="$T" SECRET=$(cat f) KEY=Cargo.toml p"#,
                r#"TOKEN="$T" SECRET=$(cat f) KEY=Cargo.toml p"#,
            ),
        ] {
            assert_eq!(masked(command), shown);
        }
        assert_eq!(masked_output("TOKEN='abcd' p", "+ TOKEN=abcd p"), "+ TOKEN=*** p");
    }
}
