//! The signing string of draft-cavage-http-signatures-12 (2.3), made of a base with the same values.

use crate::case::base::PARAMS;
use crate::readings::reading::Effect::Text;
use crate::readings::reading::{Reading, reading};

pub(in crate::readings) const LAYOUT: &str = "cavage-layout";

/// It is never suspected: `verify` knows it of a message that follows the draft.
pub(super) fn readings() -> Vec<Reading> {
    vec![
        reading(LAYOUT, None, Text(|base, names| signing_string(base, names).unwrap_or_default()))
            .unsuspected()
            .says("Builds the signing string of the Cavage draft", ""),
    ]
}

/// `names` is the `headers` parameter, with `=` and its value after `(expires)`. What other
/// readings did to the base's spaces and line ends carries over.
fn signing_string(base: &str, names: &str) -> Option<String> {
    let line_end = if base.contains("\r\n\"") { "\r\n" } else { "\n" };
    let lines = base.trim_end_matches(['\r', '\n']);
    let after = &base[lines.len()..];
    let lines = Vec::from_iter(lines.strip_prefix('"')?.split("\n\""));
    // From the colon on.
    let rest_of = |name: &str| {
        let rest = lines.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix('"'))?;
        Some(rest.trim_end_matches('\r'))
    };
    let colon = if lines[0].contains("\": ") { ": " } else { ":" };
    let value_of = |name| rest_of(name)?.strip_prefix(colon);
    let line = |name: &str| {
        Some(match name.split_once('=') {
            Some((name, value)) => [name, colon, value].concat(),
            None if name == "(request-target)" => {
                let (method, target) = (value_of("@method")?, value_of("@request-target")?);
                let has_method =
                    target.strip_prefix(method).is_some_and(|rest| rest.starts_with(' '));
                let method = if has_method { String::new() } else { method.to_lowercase() + " " };
                [name, colon, &method, target].concat()
            }
            None if name == "(created)" => {
                let (_, created) = rest_of(PARAMS)?.split_once(";created=")?;
                [name, colon, created.split(';').next()?].concat()
            }
            None => [name, rest_of(name)?].concat(),
        })
    };
    Some(names.split(' ').map(line).collect::<Option<Vec<_>>>()?.join(line_end) + after)
}
