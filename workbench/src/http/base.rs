//! A signature base as logs and consoles show it.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::quoted::{pattern, unescaped};
use super::wrapping;

const LAST: &str = "@signature-params";
/// A signing string of the Cavage draft has no last line to tell it by, but nearly always this one.
const CAVAGE: &str = "(request-target): ";

/// The base within `text`. Text that shows no wrapping is kept to the byte, since any byte may be the mistake.
pub(crate) fn unwrapped(text: &str) -> String {
    let joined =
        wrapping::is_announced(text.as_bytes()).then(|| wrapping::unwrapped(text.as_bytes()));
    let text = &*joined.as_deref().map_or(text.into(), String::from_utf8_lossy);
    let in_json =
        |text: &str| string_with_base(&serde_json::from_str(text).ok()?).map(String::from);
    let mut lines = text.lines().filter(|line| is_in_base(line));
    let inner = in_json(text).or_else(|| lines.find_map(|line| in_json(&line[line.find('{')?..])));
    let text = inner
        .or_else(|| from_literal(text))
        .or_else(|| from_cavage_literal(text))
        .unwrap_or_else(|| text.into());
    without_prefixes(&text).unwrap_or(text)
}

fn is_in_base(text: &str) -> bool {
    text.contains(LAST) || text.contains(CAVAGE)
}

fn string_with_base(json: &Value) -> Option<&str> {
    match json {
        Value::String(text) => {
            Some(text.as_str()).filter(|text| is_in_base(text) && text.contains(':'))
        }
        Value::Array(items) => items.iter().find_map(string_with_base),
        Value::Object(members) => members.values().find_map(string_with_base),
        _ => None,
    }
}

/// One line with `\n` for the line ends: bare, or a string literal in either kind of quotes.
fn from_literal(text: &str) -> Option<String> {
    // Node prints a long string as a sum of its lines.
    static SUM: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\\n['`] \+\s+['`]"#));
    static LITERAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#""(\\"(?:[^"\\]|\\.)*)"|'("(?:[^'\\]|\\.)*)'|`("[^`]*)`"#));
    let text = SUM.replace_all(text, r"\n");
    let is_escaped = |line: &&str| {
        ["\\n", "\\n\"", "\\n\\\""].iter().any(|start| line.contains(&format!("{start}{LAST}")))
    };
    let line = text.lines().find(is_escaped)?;
    let mut literals =
        LITERAL.captures_iter(line).filter_map(|found| found.iter().skip(1).flatten().next());
    Some(unescaped(
        literals
            .find(|literal| literal.as_str().contains(LAST))
            .map_or(line, |literal| literal.as_str()),
    ))
}

/// As `from_literal`. Its lines have no quotes of their own to start with.
fn from_cavage_literal(text: &str) -> Option<String> {
    static LITERAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'"#));
    let line = text.lines().find(|line| line.contains(CAVAGE) && line.contains("\\n"))?;
    let mut literals = LITERAL.captures_iter(line).map(|found| found.extract::<1>().1[0]);
    Some(unescaped(literals.find(|literal| literal.contains(CAVAGE)).unwrap_or(line)))
}

/// Drops what stands before each line's identifier, and the lines around the base.
fn without_prefixes(text: &str) -> Option<String> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#""(@?[\w.-]+)"([;:]?)"#));
    let lines: Vec<_> = text.lines().collect();
    let last = lines.iter().position(|line| line.contains(&format!("\"{LAST}\"")))?;
    let names: HashSet<_> =
        NAME.captures_iter(lines[last]).map(|name| name[1].to_lowercase()).collect();
    let start_of = |line: &str| {
        let mut found = NAME.captures_iter(line);
        Some(
            found
                .find(|name| !name[2].is_empty() && names.contains(&name[1].to_lowercase()))?
                .get_match()
                .start(),
        )
    };
    let starts: Vec<_> = lines[..=last].iter().map(|line| start_of(line)).collect();
    let first = starts.iter().position(Option::is_some)?;
    // Where only the last line has a quoted name, the lines before it are the signer's, and no title.
    let first = if first == last && !lines[last].contains(": ()") { 0 } else { first };
    let is_wrapped = first > 0
        || starts.iter().flatten().any(|&start| start > 0)
        || lines[last + 1..].iter().any(|line| !line.trim().is_empty() && start_of(line).is_none());
    let bare = (first..=last).map(|number| &lines[number][starts[number].unwrap_or(0)..]);
    is_wrapped.then(|| bare.collect::<Vec<_>>().join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const BASE: &str = "\"@method\": GET\n\"a\";sf: it's\n\"@signature-params\": (\"@method\" \"a\";sf);keyid=\"k\"";

    #[test]
    fn wrapping_is_taken_off() {
        let json = serde_json::to_string(BASE).unwrap();
        let single = BASE.replace('\'', "\\'").replace('\n', "\\n");
        for wrapped in [
            format!("The base:\r\n```\r\n{}\r\n```\r\n", BASE.replace('\n', "\r\n")),
            format!("12:00 INFO {{\"level\": 1, \"a\": {{\"base\": {json}}}}}\nnext line"),
            format!("level=debug base={json} ok=false"),
            format!("base: '{}',\n", single.replace("\\n", "\\n' +\n    '")),
            format!(
                "NOTE: '\\' line wrapping per RFC 8792\n\n{}\n",
                BASE.replace(";keyid", "\\\n  ;keyid")
            ),
            format!("DEBUG b'{single}'\n"),
            format!("> {}\n", BASE.replace('\n', "\n> ")),
        ] {
            assert_eq!(unwrapped(&wrapped), BASE, "{wrapped}");
        }
    }

    #[test]
    fn a_cavage_signing_string_is_unwrapped_too() {
        let (base, escaped) =
            ("(request-target): get /\nhost: h", r"(request-target): get /\nhost: h");
        for wrapped in [
            base.into(),
            escaped.into(),
            format!("DEBUG b'{escaped}'"),
            format!("{{\"s\": \"{escaped}\"}}"),
        ] {
            assert_eq!(unwrapped(&wrapped), base, "{wrapped}");
        }
    }

    #[test]
    fn a_signers_mistakes_are_kept() {
        let unquoted = BASE.replace("\"@method\":", "@method:").replace("\"a\";sf:", "a;sf:");
        for base in
            [format!("{BASE}\n"), BASE.replace('\n', "\r\n"), BASE.replace(": ", ":"), unquoted]
        {
            assert_eq!(unwrapped(&base), base);
            assert_eq!(unwrapped(&serde_json::to_string(&base).unwrap()), base);
        }
    }
}
