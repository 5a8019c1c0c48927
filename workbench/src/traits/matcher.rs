//! Finding a trait's stretches in one text.

use std::ops::Range;

use regex::Regex;

pub(super) enum Matcher {
    /// Each match, or its first group if it has one.
    Pattern(Regex),
    /// As `Pattern`, outside quoted strings.
    Unquoted(Regex),
    /// Each dot-separated label that passes.
    Label(fn(&str) -> bool),
    /// Each character outside ASCII that passes.
    Unicode(fn(char) -> bool),
    /// The whole text, if it passes.
    All(fn(&str) -> bool),
}

impl From<&str> for Matcher {
    fn from(pattern: &str) -> Self {
        Self::Pattern(compile(pattern))
    }
}

fn compile(pattern: &str) -> Regex {
    Regex::new(&format!("(?s){pattern}")).expect("the table's patterns are valid")
}

impl Matcher {
    pub fn unquoted(pattern: &str) -> Self {
        Self::Unquoted(compile(pattern))
    }

    /// The stretches, in order and apart.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        match self {
            Self::Pattern(pattern) => matches(pattern, text),
            Self::Unquoted(pattern) if text.contains('"') => matches(pattern, &mask_strings(text)),
            Self::Unquoted(pattern) => matches(pattern, text),
            Self::Label(passes) => {
                let span = |label: &str| {
                    let start = label.as_ptr().addr() - text.as_ptr().addr();
                    start..start + label.len()
                };
                text.split('.').filter(|label| passes(label)).map(span).collect()
            }
            Self::Unicode(passes) => text
                .match_indices(|c: char| !c.is_ascii() && passes(c))
                .map(|(at, c)| at..at + c.len())
                .collect(),
            Self::All(passes) => passes(text).then_some(0..text.len()).into_iter().collect(),
        }
    }
}

fn matches(pattern: &Regex, text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut from = 0;
    // Going on from the end of the group, not of the match, lets neighbours share a delimiter.
    while from <= text.len() && pattern.is_match_at(text, from) {
        let Some(found) = pattern.captures_at(text, from) else { break };
        let span = found.iter().skip(1).flatten().next().unwrap_or(found.get_match()).range();
        from = if span.end > from {
            span.end
        } else {
            text.ceil_char_boundary(from + 1).max(from + 1)
        };
        if spans.last() != Some(&span) {
            spans.push(span);
        }
    }
    spans
}

/// `text` with the inside of each quoted string as so many `s`.
fn mask_strings(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, string)) = rest.split_once('"') {
        let mut escaped = false;
        let end = string.find(|c| {
            let closes = c == '"' && !escaped;
            escaped = c == '\\' && !escaped;
            closes
        });
        let length = end.unwrap_or(string.len());
        masked.extend([before, "\"", &"s".repeat(length), if end.is_some() { "\"" } else { "" }]);
        rest = string.get(length + 1..).unwrap_or_default();
    }
    masked + rest
}
