//! Readings of field values: joining, trimming and choosing lines, and structured values.

use std::sync::LazyLock;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;
use sigdiff_core::Rule;

use crate::case::sketch::Sketch;
use crate::case::sketch::{key_of, split_unquoted};
use crate::case::value_bytes;
use crate::readings::covered::Covered;
use crate::readings::reading::Effect::{Line, Request};
use crate::readings::reading::{Reading, owned, reading};

const JOIN: &str = "Trim each line of the field, and join them in order with a comma and a space.";
const UNTOUCHED: &str = "Trim spaces and tabs at the ends of a value, and change nothing else.";
const LOWERCASES: &str = "Lowercases field values";
const NAME_ONLY: &str = "Lowercase only a field's name.";
const STRICT: &str = "Parse the combined field, and serialize it as RFC 8941 4.1 says.";

pub(super) fn readings() -> Vec<Reading> {
    vec![
        reading(
            "field-lines-joined-otherwise",
            Rule::FieldValue,
            Line(|line, separator| Some(repeated(line)?.join(separator))),
        )
        .with(|_, _| owned(&[",", "; ", " ", "\n"]))
        .says("Joins the lines of a repeated field with another separator", JOIN),
        reading(
            "field-first-line",
            Rule::FieldValue,
            Line(|line, _| repeated(line)?.into_iter().next()),
        )
        .says("Signs only the first line of a repeated field", JOIN),
        reading("field-last-line", Rule::FieldValue, Line(|line, _| repeated(line)?.pop()))
            .says("Signs only the last line of a repeated field", JOIN),
        reading("field-lines-sorted", Rule::FieldValue, Line(sorted))
            .says("Sorts the lines of a repeated field", JOIN),
        reading("field-empty-lines-dropped", Rule::FieldValue, Line(without_empty_lines))
            .says("Leaves out the empty lines of a repeated field", JOIN),
        reading(
            "field-untrimmed",
            Rule::FieldValue,
            Line(|line, _| plain(line).map(|_| line.field_lines().join(", "))),
        )
        .says("Neither trims nor unfolds field values", JOIN),
        reading(
            "field-not-unfolded",
            Rule::FieldValue,
            Line(|line, _| plain(line).map(|_| line.trimmed_lines().join(", "))),
        )
        .says("Keeps the line break of a folded field", "Replace a fold with one space."),
        reading(
            "field-trimmed-after-joining",
            Rule::FieldValue,
            Line(|line, _| repeated(line).and(plain(line)).map(|value| value.trim_end().into())),
        )
        .says("Trims a repeated field after it has joined the lines", JOIN),
        reading("field-overtrimmed", Rule::FieldValue, Request(trim_all_whitespace))
            .with(|_, _| owned(&["javascript", "python"]))
            .says(
                "Trims more than spaces and tabs from field values, such as U+00A0 and form feeds",
                UNTOUCHED,
            ),
        reading(
            "field-spaces-collapsed",
            Rule::FieldValue,
            Line(|line, _| Some(Vec::from_iter(plain(line)?.split_whitespace()).join(" "))),
        )
        .says("Collapses whitespace inside field values", UNTOUCHED),
        reading("field-commas-respaced", Rule::FieldValue, Line(respaced))
            .with(|_, _| owned(&[", ", ","]))
            .says("Splits field values at commas and joins them again", UNTOUCHED),
        reading(
            "field-lowercased",
            Rule::FieldValue,
            Line(|line, _| Some(plain(line)?.to_lowercase())),
        )
        .part_of("fields-lowercased")
        .says(LOWERCASES, NAME_ONLY),
        reading("field-lines-lowercased", Rule::FieldValue, Line(lowercased_line))
            .part_of("fields-lowercased")
            .says(LOWERCASES, NAME_ONLY),
        reading("fields-lowercased", Rule::FieldValue, Request(lowercase_fields))
            .says(LOWERCASES, NAME_ONLY),
        reading(
            "content-type-parameters-dropped",
            Rule::FieldValue,
            Line(|line, _| {
                Some(line.value_of("content-type")?.split(';').next()?.trim_end().into())
            }),
        )
        .says("Cuts Content-Type at its first semicolon", "Sign the whole value, as it is sent."),
        reading("structured-field-copied", Rule::FieldSf, Line(copied))
            .says("Copies a structured field where `sf` or `key` asks for its strict form", STRICT),
        reading("component-parameters-ignored", Rule::ComponentParams, Line(unprocessed))
            .exceeds("component-parameters-unwritten")
            .says(
                "Ignores a component's `sf`, `key` and `bs`",
                "Implement them, or fail when they are asked for.",
            ),
        reading("binary-lines-joined", Rule::FieldBs, Line(wrapped_once)).says(
            "Joins a field's lines before it wraps them for `bs`",
            "Wrap each line by itself.",
        ),
        reading("binary-as-utf8", Rule::FieldBs, Line(wrapped_as_utf8)).says(
            "Encodes a field as UTF-8 before it wraps it for `bs`",
            "Wrap the bytes that were sent. In Node, that is Buffer.from(value, 'latin1').",
        ),
        reading("decimal-as-integer", Rule::FieldSf, Line(without_zero_fractions)).says(
            "Writes a decimal such as 1.0 as an integer",
            "Keep decimals apart from integers when you parse structured values.",
        ),
    ]
}

/// The value of a field that is covered as it stands.
fn plain<'a>(line: &Covered<'a>) -> Option<&'a str> {
    let is_processed = ["sf", "key", "bs"].into_iter().any(|parameter| line.has(parameter));
    line.value.filter(|_| !line.name().starts_with('@') && !is_processed)
}

fn repeated(line: &Covered<'_>) -> Option<Vec<String>> {
    plain(line).map(|_| line.trimmed_lines()).filter(|lines| lines.len() > 1)
}

fn sorted(line: &Covered<'_>, _: &str) -> Option<String> {
    let mut lines = repeated(line)?;
    lines.sort();
    Some(lines.join(", "))
}

fn without_empty_lines(line: &Covered<'_>, _: &str) -> Option<String> {
    let mut lines = repeated(line)?;
    lines.retain(|line| !line.is_empty());
    Some(lines.join(", "))
}

fn respaced(line: &Covered<'_>, separator: &str) -> Option<String> {
    Some(Vec::from_iter(plain(line)?.split(',').map(str::trim)).join(separator))
}

fn copied(line: &Covered<'_>, _: &str) -> Option<String> {
    let whole = line.value.map(|_| line.trimmed_lines().join(", "))?;
    let Some(key) = line.component?.value("key") else { return line.has("sf").then_some(whole) };
    let member = split_unquoted(&whole, ',').into_iter().rfind(|member| key_of(member) == key)?;
    Some(member.trim().strip_prefix(key)?.strip_prefix('=')?.into())
}

fn unprocessed(line: &Covered<'_>, _: &str) -> Option<String> {
    let is_processed = ["sf", "key", "bs"].into_iter().any(|parameter| line.has(parameter));
    let lines = is_processed.then(|| line.trimmed_lines())?;
    (!lines.is_empty()).then(|| lines.join(", "))
}

fn wrapped_once(line: &Covered<'_>, _: &str) -> Option<String> {
    let joined = line.value.filter(|_| line.has("bs")).map(|_| line.trimmed_lines().join(", "))?;
    Some(format!(":{}:", STANDARD.encode(value_bytes(&joined))))
}

fn wrapped_as_utf8(line: &Covered<'_>, _: &str) -> Option<String> {
    let lines = line.value.filter(|_| line.has("bs")).map(|_| line.trimmed_lines())?;
    let wrapped = lines.iter().map(|line| format!(":{}:", STANDARD.encode(line)));
    lines.iter().any(|line| !line.is_ascii()).then(|| Vec::from_iter(wrapped).join(", "))
}

/// JavaScript has one type for both.
fn without_zero_fractions(line: &Covered<'_>, _: &str) -> Option<String> {
    let is_structured = line.component.is_none() || line.has("sf") || line.has("key");
    let value = line.value.filter(|value| is_structured && value.contains(".0"))?;
    static STRING_OR_DECIMAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"("(?:\\.|[^"\\])*")|((?:^|[=( ])-?[0-9]+)\.0\b"#).expect("a valid pattern")
    });
    Some(STRING_OR_DECIMAL.replace_all(value, "$1$2").into())
}

/// Also after `sf`, `key` or `bs` have done their work.
fn lowercased_line(line: &Covered<'_>, _: &str) -> Option<String> {
    Some(line.value.filter(|_| line.component.is_some_and(|it| it.is_field()))?.to_lowercase())
}

/// Before anything reads them.
fn lowercase_fields(sketch: &mut Sketch, _: &str) {
    let lines = sketch.draft.iter_mut().flat_map(|draft| &mut draft.lines);
    lines.filter(|line| !line.is_envelope()).for_each(|line| line.value.make_ascii_lowercase());
}

/// As `trim` does in JavaScript, and `strip` in Python.
fn trim_all_whitespace(sketch: &mut Sketch, language: &str) {
    let is_odd = |c: char| {
        matches!(c, '\u{b}' | '\u{c}' | '\u{a0}')
            || (language == "python" && matches!(c, '\u{1c}'..='\u{1f}' | '\u{85}'))
    };
    let lines = sketch.draft.iter_mut().flat_map(|draft| &mut draft.lines);
    for line in lines.filter(|line| !line.is_envelope() && line.value.contains(is_odd)) {
        line.value = line.value.trim_matches(|c| is_odd(c) || c == ' ' || c == '\t').into();
    }
}
