//! Slips in the code around a library: a value that is computed twice, or taken from the wrong place.
//! They are tried only on a message whose signature fails, where it shows a reason to.

use sigdiff_core::Rule;

use super::hops::set_value;
use crate::case::base::PARAMS;
use crate::case::sketch::{List, Part, key_of, split_unquoted};
use crate::readings::covered::Covered;
use crate::readings::reading::Effect::Line;
use crate::readings::reading::{Reading, reading};
use crate::readings::view::View;

pub(crate) const LENGTH_IN_CHARACTERS: &str = "length-in-characters";
pub(crate) const CREATED_READ_TWICE: &str = "created-read-twice";
pub(crate) const DATE_READ_TWICE: &str = "date-read-twice";
pub(crate) const PARAMETER_AS_COMPONENT: &str = "parameter-as-component";
pub(crate) const PARAMETER_IN_CAPITALS: &str = "parameter-in-capitals";
pub(crate) const REQ_LEFT_OUT: &str = "req-left-out";
/// The value of [`PARAMETER_AS_COMPONENT`] for a string that keeps its quotes.
pub(crate) const QUOTED: &str = "quoted";

const ONCE: &str =
    "Read the clock once, and use that time both in what is signed and in what is sent.";

pub(super) fn readings() -> Vec<Reading> {
    let all = [
        reading(LENGTH_IN_CHARACTERS, None, Line(set_value)).says(
            "Counts the body's characters for Content-Length, where the client counts its bytes",
            "Encode the body first, and take the length of those bytes.",
        ),
        reading(CREATED_READ_TWICE, None, Line(shifted))
            .says("Reads the clock twice, and signs another `created` than it sends", ONCE),
        reading(DATE_READ_TWICE, None, Line(set_value))
            .says("Signs another `Date` than the client sends, as the clock is read twice", ONCE),
        reading(PARAMETER_AS_COMPONENT, Rule::ComponentName, Line(from_parameter)).says(
            "Lists a signature parameter as a component, and signs a line for it",
            "Take it out of the parentheses. The last line of the base signs every parameter.",
        ),
        reading(PARAMETER_IN_CAPITALS, Rule::Params, Line(capitalized)).says(
            "Writes the name of a signature parameter with capitals",
            "Write it in lowercase, as `keyid`.",
        ),
        reading(REQ_LEFT_OUT, Rule::ComponentParams, Line(from_request)).says(
            "Signs a component of the request in a response, without `;req`",
            "Write `;req` after each component that comes from the request.",
        ),
    ];
    all.map(Reading::unsuspected).into()
}

/// `how` is some seconds and the parameters that they are added to, as `-2:created,expires`.
fn shifted(line: &Covered<'_>, how: &str) -> Option<String> {
    let (seconds, keys) = how.split_once(':')?;
    let mut value = line.value_of(PARAMS)?.to_owned();
    for key in keys.split(',') {
        let time = parameter(&line.draft.list, key)?.parse::<i64>().ok()?;
        let other = time.checked_add(seconds.parse().ok()?)?;
        value = value.replacen(&format!(";{key}={time}"), &format!(";{key}={other}"), 1);
    }
    Some(value)
}

/// `names` are the parameters as the signer spells them, between commas.
fn capitalized(line: &Covered<'_>, names: &str) -> Option<String> {
    let respelled = |piece: &str| {
        let key = key_of(piece);
        let name = names.split(',').find(|name| name.eq_ignore_ascii_case(key));
        piece.replacen(key, name.unwrap_or(key), 1)
    };
    let pieces = split_unquoted(line.value_of(PARAMS)?, ';');
    Some(Vec::from_iter(pieces.into_iter().map(respelled)).join(";"))
}

fn from_parameter(line: &Covered<'_>, how: &str) -> Option<String> {
    let value = parameter(&line.draft.list, line.name().trim_start_matches('@'))?;
    let value = if how == QUOTED { value } else { value.trim_matches('"') };
    line.field_lines().is_empty().then(|| value.into())
}

/// As it is written.
pub(crate) fn parameter<'a>(list: &'a List, key: &str) -> Option<&'a str> {
    Some(list.params.iter().find(|param| key_of(param) == key)?.split_once('=')?.1)
}

fn from_request(line: &Covered<'_>, _: &str) -> Option<String> {
    if line.draft.status.is_none() || line.has("req") || !line.field_lines().is_empty() {
        return None;
    }
    let url = line.sketch.url.as_ref()?;
    match (line.name(), View::named(line.name())) {
        ("@method", _) => line.draft.method.clone(),
        (_, Some(View::Query)) if url[Part::Query].is_empty() => Some("?".into()),
        (_, Some(view)) => Some(view.text(url)),
        (name, None) => {
            let lines = line
                .draft
                .lines
                .iter()
                .filter(|it| it.place.of_request && it.name.eq_ignore_ascii_case(name));
            let values = Vec::from_iter(lines.map(|it| it.value.trim()));
            (!values.is_empty()).then(|| values.join(", "))
        }
    }
}
