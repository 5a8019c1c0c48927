//! The words that a shell would hand to a program. Nothing runs, so what only a run could tell, such
//! as a variable's value, is an error. `shell-words` would keep it as text, and lacks bash's `$'…'`.

mod cmd;

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::quoted::byte_pattern;

/// One command of a text.
pub(super) struct Command<'a> {
    pub words: Vec<Vec<u8>>,
    /// The text after it.
    pub rest: &'a [u8],
}

const UNCLOSED: &str = "a quote in the command is never closed";

/// The command that `text` starts with, quoted for a POSIX shell or for Windows' cmd.
pub(super) fn command(text: &[u8]) -> Result<Command<'_>, String> {
    static LOST_CONTINUATION: LazyLock<Regex> =
        LazyLock::new(|| byte_pattern(r"\A\s*(-[A-Za-z] |--[a-z])"));
    let command = if cmd::is_its_quoting(text) { cmd::command(text)? } else { posix(text)? };
    if LOST_CONTINUATION.is_match(command.rest) {
        return Err(
            "options follow the command's last line; end each line but the last with `\\`".into()
        );
    }
    Ok(command)
}

fn posix(text: &[u8]) -> Result<Command<'_>, String> {
    // A continued line may have the shell's second prompt, `> `, before it.
    static GAP: LazyLock<Regex> =
        LazyLock::new(|| byte_pattern(r#"\A(?:\\[ \t]*\r?\n(?:> +)?|[ \t]|#[^\n]*)*"#));
    static REDIRECTION: LazyLock<Regex> =
        LazyLock::new(|| byte_pattern(r"\A(?:[0-9]?|&)(?:>[>&|]?|<+-?)[ \t]*"));
    let (mut words, mut rest) = (Vec::new(), text);
    loop {
        rest = &rest[GAP.find(rest).map_or(0, |gap| gap.end())..];
        if let Some(operator) = REDIRECTION.find(rest) {
            rest = word(&rest[operator.end()..])?.1;
            continue;
        }
        if rest.first().is_none_or(|byte| b"\r\n|;&)".contains(byte)) {
            return Ok(Command { words, rest: rest.get(1..).unwrap_or_default() });
        }
        let (word, after) = word(rest)?;
        words.push(word);
        rest = after;
    }
}

/// The word that `text` starts with, and what follows it.
fn word(mut text: &[u8]) -> Result<(Vec<u8>, &[u8]), String> {
    let (mut word, mut has_brace) = (Vec::new(), false);
    loop {
        text = match text {
            [b'\'', rest @ ..] => {
                let end = rest.iter().position(|&byte| byte == b'\'').ok_or(UNCLOSED)?;
                word.extend(&*with_line_feeds(&rest[..end]));
                &rest[end + 1..]
            }
            [b'$', b'\'', rest @ ..] => {
                let (inner, after) = up_to(b'\'', rest)?;
                word.extend(ansi_c(&with_line_feeds(inner)));
                after
            }
            [b'"', rest @ ..] => {
                let (inner, after) = up_to(b'"', rest)?;
                word.extend(double_quoted(&with_line_feeds(inner))?);
                after
            }
            [b'\\', b'\n', rest @ ..] | [b'\\', b'\r', b'\n', rest @ ..] => rest,
            [b'\\', byte, rest @ ..] => {
                word.push(*byte);
                rest
            }
            [b'(', ..] => return Err(unquoted('(')),
            [b'&', next, ..] if next.is_ascii_alphanumeric() => return Err(unquoted('&')),
            [b',', ..] if has_brace => return Err(unquoted('{')),
            [byte, rest @ ..] if !b" \t\r\n|;&<>)".contains(byte) => {
                refuse_expansion(text)?;
                has_brace |= *byte == b'{';
                word.push(*byte);
                rest
            }
            _ => return Ok((word, text)),
        };
    }
}

fn unquoted(special: char) -> String {
    format!(
        "the shell acts on the `{special}` that stands outside quotes; put its word in single quotes"
    )
}

/// The text before the first `quote` that no backslash escapes, and the text after it.
fn up_to(quote: u8, text: &[u8]) -> Result<(&[u8], &[u8]), String> {
    let mut at = 0;
    while *text.get(at).ok_or(UNCLOSED)? != quote {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    Ok((&text[..at], &text[at + 1..]))
}

/// A shell got line feeds inside quotes, however the command was saved afterwards.
fn with_line_feeds(text: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    static CRLF: LazyLock<Regex> = LazyLock::new(|| byte_pattern(r"\r\n"));
    CRLF.replace_all(text, b"\n")
}

fn double_quoted(mut text: &[u8]) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    loop {
        text = match text {
            [] => return Ok(bytes),
            [b'\\', b'\n', rest @ ..] => rest,
            [b'\\', byte @ (b'$' | b'`' | b'"' | b'\\'), rest @ ..] => {
                bytes.push(*byte);
                rest
            }
            [byte, rest @ ..] => {
                refuse_expansion(text)?;
                bytes.push(*byte);
                rest
            }
        };
    }
}

/// Fails if `text` starts with a variable or a command whose output the shell would put there.
fn refuse_expansion(text: &[u8]) -> Result<(), String> {
    static EXPANSION: LazyLock<Regex> =
        LazyLock::new(|| byte_pattern(r"\A(?:\$\{?\w+\}?|\$[({\[@*#?$!-]|`)"));
    match text {
        [b'`', rest @ ..] if rest.trim_ascii_start().starts_with(b"-") => Err(POWERSHELL.into()),
        [b'$' | b'`', ..] => {
            EXPANSION.find(text).map_or(Ok(()), |found| Err(variable(found.as_bytes())))
        }
        _ => Ok(()),
    }
}

fn variable(name: &[u8]) -> String {
    let name = String::from_utf8_lossy(name);
    format!(
        "only the shell knows what stands for {name} here; write its value, or give the output of `curl -v`"
    )
}

pub(super) const POWERSHELL: &str = "this is a PowerShell command, which is not read; use \"Copy as cURL (bash)\", a HAR file, or the output of `curl -v`";

/// The inside of `$'…'` (Bash Reference Manual, 3.1.2.4).
fn ansi_c(text: &[u8]) -> Vec<u8> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        byte_pattern(
            r#"\\(?:[0-7]{1,3}|x[[:xdigit:]]{1,2}|u[[:xdigit:]]{1,4}|U[[:xdigit:]]{1,8}|c[A-Za-z]|[abeEfnrtv\\'"?])"#,
        )
    });
    let replace = |escape: &Captures<'_>| {
        let number = |digits: &[u8], radix| {
            u32::from_str_radix(&String::from_utf8_lossy(digits), radix).unwrap_or_default()
        };
        vec![match &escape[0][1..] {
            digits @ [b'0'..=b'7', ..] => number(digits, 8) as u8,
            [b'x', digits @ ..] => number(digits, 16) as u8,
            [b'u' | b'U', digits @ ..] => {
                let character = char::from_u32(number(digits, 16));
                return character.unwrap_or(char::REPLACEMENT_CHARACTER).to_string().into_bytes();
            }
            [b'c', letter] => letter & 0x1f,
            b"a" => 0x07,
            b"b" => 0x08,
            b"t" => b'\t',
            b"n" => b'\n',
            b"v" => 0x0b,
            b"f" => 0x0c,
            b"r" => b'\r',
            b"e" | b"E" => 0x1b,
            itself => itself[0],
        }]
    };
    // The shell's strings end at a zero byte.
    ESCAPE.replace_all(text, replace).iter().copied().take_while(|&byte| byte != 0).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<String, String> {
        Ok(String::from_utf8(command(text.as_bytes())?.words.join(&b'|')).unwrap())
    }

    #[test]
    fn each_quoting_gives_its_words() {
        for (text, words) in [
            (r#"c 'a b'"c\"\$\d$"\ e '' # no"#, r#"c|a bc"$\d$ e|"#),
            (r"c $'\041\x21\u00fc\303\274\'\\\n\q' a#b", "c|!!üü'\\\n\\q|a#b"),
            ("c a \\ \r\n> -b 'x\r\ny' 2>&1 > out d | jq .", "c|a|-b|x\ny|d"),
            ("c a && c b", "c|a"),
            (
                "c ^\"a^&b^%^41^\" ^\r\n  -H ^\"^\\^\"x^\\^\"^\n\ny^\" > out | more",
                "c|a&b%41|-H|\"x\"\ny",
            ),
            (r#"c "a: (""b"" ""c"")" "%C3%A9\d\\""#, r#"c|a: ("b" "c")|%C3%A9\d\"#),
        ] {
            assert_eq!(read(text).as_deref(), Ok(words), "{text}");
        }
    }

    #[test]
    fn what_only_a_run_could_tell_is_named() {
        for (text, cause) in [
            ("c \"Bearer $TOKEN\"", "$TOKEN"),
            ("c ${HOST}/p", "${HOST}"),
            ("c \"$(cat f)\"", "$("),
            ("c ^\"%TOKEN%^\"", "%TOKEN%"),
            ("c a?b=1&c=2", "`&`"),
            ("c -d {a,b}", "`{`"),
            ("c a `\n -H b", "PowerShell"),
            ("c a\n  -H b", "end each line"),
            ("c \"a\\", "never closed"),
        ] {
            assert!(read(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
