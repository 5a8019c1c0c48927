//! Readings of the base's own punctuation.

use crate::case::base::{BaseLine, PARAMS};
use crate::readings::reading::Effect::Text;
use crate::readings::reading::{Reading, reading};

const LINE: &str = "A line is the quoted name with its parameters, a colon, a space and the value.";
const ENDS: &str = "Join the lines with a line feed, and put none after the last.";

pub(super) fn readings() -> Vec<Reading> {
    vec![
        reading(
            "names-unquoted",
            None,
            Text(|base, _| {
                each_line(base, |line| {
                    format!("{}: {}", line.identifier.replacen('"', "", 2), line.value)
                })
            }),
        )
        .says("Leaves the quotes off the names in the base, as the older drafts did", LINE),
        reading("field-names-unquoted", None, Text(fields_unquoted))
            .says("Leaves the quotes off the field names in the base", LINE),
        reading(
            "component-parameters-unwritten",
            None,
            Text(|base, _| each_line(base, |line| format!("\"{}\": {}", line.name(), line.value))),
        )
        .says("Leaves a component's parameters out of its line", LINE),
        reading("lines-sorted", None, Text(sorted))
            .says("Sorts the lines of the base", "Write them in the order of Signature-Input."),
        reading(
            "parameters-line-missing",
            None,
            Text(|base, _| base.rsplit_once('\n').map_or("", |(lines, _)| lines).into()),
        )
        .says("Leaves the @signature-params line out of the base", "It is always the last line."),
        reading(
            "no-space",
            None,
            Text(|base, _| each_line(base, |line| format!("{}:{}", line.identifier, line.value))),
        )
        .says("Writes no space after the colon in the lines of the base", LINE),
        reading(
            "no-space-before-parameters",
            None,
            Text(|base, _| base.replace(&format!("\"{PARAMS}\": "), &format!("\"{PARAMS}\":"))),
        )
        .says("Writes no space after the colon of @signature-params", LINE),
        reading("empty-value-without-space", None, Text(|base, _| base.replace(": \n", ":\n")))
            .says("Trims the space off a line with an empty value", LINE),
        reading("trailing-line-feed", None, Text(|base, _| format!("{base}\n")))
            .says("Ends the base with a line feed", ENDS),
        reading("crlf", None, Text(|base, _| base.replace('\n', "\r\n")))
            .says("Ends the lines of the base with CRLF", ENDS),
    ]
}

fn each_line(base: &str, write: impl Fn(BaseLine<'_>) -> String) -> String {
    let write = |line: BaseLine<'_>| match line.identifier {
        "" => line.value.into(),
        _ => write(line),
    };
    Vec::from_iter(BaseLine::all(base).map(write)).join("\n")
}

fn fields_unquoted(base: &str, _: &str) -> String {
    each_line(base, |line| {
        let quotes = if line.name().starts_with('@') { 0 } else { 2 };
        format!("{}: {}", line.identifier.replacen('"', "", quotes), line.value)
    })
}

fn sorted(base: &str, _: &str) -> String {
    let mut lines: Vec<_> = base.split('\n').collect();
    let covered = lines.len() - 1;
    lines[..covered].sort_unstable();
    lines.join("\n")
}
