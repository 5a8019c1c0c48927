//! Readings of the `@signature-params` line.

use sigdiff_core::Rule;

use super::checks::is_known_parameter;
use crate::case::base::PARAMS;
use crate::case::sketch::{List, Sketch, key_of, split_unquoted};
use crate::readings::covered::Covered;
use crate::readings::reading::Effect::Line;
use crate::readings::reading::{Reading, owned, reading};

const AS_RECEIVED: &str =
    "Serialize the parameters that were sent, all of them and in their order.";
const STRICT: &str = "Serialize the list as RFC 8941 4.1 says.";

/// Orders that libraries fix: RFC 9421 2.3's, the alphabet's, and two of the RFC's examples.
const ORDERS: [&str; 4] = [
    "created,expires,nonce,alg,keyid,tag",
    "alg,created,expires,keyid,nonce,tag",
    "created,keyid,alg,expires,nonce,tag",
    "keyid,alg,created,expires,nonce,tag",
];

pub(super) fn readings() -> Vec<Reading> {
    vec![
        reading(
            "unknown-parameters-dropped",
            Rule::Params,
            Line(|line, _| edited(line, |params| params.retain(|param| is_known_parameter(param)))),
        )
        .says("Drops signature parameters that it does not know", AS_RECEIVED),
        reading(
            "empty-parameters-dropped",
            Rule::Params,
            Line(|line, _| edited(line, |params| params.retain(|param| !is_falsy(param)))),
        )
        .says(
            "Drops a signature parameter that is 0 or empty",
            "Test whether it is there, not whether it is true.",
        ),
        reading(
            "parameter-dropped",
            Rule::Params,
            Line(|line, key| edited(line, |params| params.retain(|param| key_of(param) != key))),
        )
        .with(|_, _| owned(&["alg", "tag", "nonce", "expires", "keyid", "created"]))
        .says("Leaves a signature parameter out of the base", AS_RECEIVED),
        reading("parameters-reordered", Rule::Params, Line(reordered))
            .with(orders)
            .says("Writes the signature parameters in an order of its own", AS_RECEIVED),
        reading("parameters-rebuilt", Rule::Params, Line(rebuilt))
            .with(|_, _| {
                owned(&["created,alg,keyid", "created,keyid,alg", "created,keyid", "keyid,created"])
            })
            .says("Rebuilds the signature parameters from the few that it knows", AS_RECEIVED),
        reading(
            "parameters-sorted",
            Rule::Params,
            Line(|line, _| edited(line, |params| params.sort_by(|a, b| key_of(a).cmp(key_of(b))))),
        )
        .says("Sorts the signature parameters", AS_RECEIVED),
        reading(
            "parameters-copied",
            Rule::Params,
            Line(|line, _| line.value_of(PARAMS).map(|_| line.draft.list.join().trim().into())),
        )
        .says(
            "Copies the signature parameters as they are spelled, such as with a space after `;`",
            STRICT,
        ),
        reading(
            "parameter-strings-unescaped",
            Rule::Params,
            Line(|line, _| {
                Some(line.value_of(PARAMS)?.replace("\\\"", "\"").replace("\\\\", "\\"))
            }),
        )
        .says("Does not escape \" and \\ in signature parameters", STRICT),
        reading(
            "parameter-strings-unquoted",
            Rule::Params,
            Line(|line, _| {
                edited(line, |params| {
                    params.iter_mut().for_each(|param| param.retain(|c| c != '"'))
                })
            }),
        )
        .says("Leaves the quotes off signature parameters", STRICT),
        reading(
            "parameters-spaced",
            Rule::Params,
            Line(|line, _| {
                edited(line, |params| params.iter_mut().for_each(|param| param.insert(0, ' ')))
            }),
        )
        .says("Puts a space after each semicolon of the signature parameters", STRICT),
        reading("parameters-with-label", Rule::Params, Line(with_label)).says(
            "Keeps the label, such as `sig1=`, in @signature-params",
            "The value starts at the parenthesis.",
        ),
    ]
}

fn edited(line: &Covered<'_>, change: impl Fn(&mut Vec<String>)) -> Option<String> {
    let value = line.value_of(PARAMS).filter(|_| line.draft.list.broken.is_none())?;
    let (components, params) = value.split_at_checked(split_unquoted(value, ')')[0].len() + 1)?;
    let params = split_unquoted(params, ';').into_iter().skip(1);
    let mut params = Vec::from_iter(params.map(String::from));
    change(&mut params);
    Some(params.iter().fold(components.to_owned(), |text, param| text + ";" + param))
}

fn is_falsy(param: &str) -> bool {
    param.split_once('=').is_some_and(|(_, value)| matches!(value, "0" | "\"\""))
}

/// Those that `order` does not name come last.
fn reordered(line: &Covered<'_>, order: &str) -> Option<String> {
    let rank = |param: &String| order.split(',').position(|key| key == key_of(param));
    edited(line, |params| params.sort_by_cached_key(|param| rank(param).unwrap_or(usize::MAX)))
}

fn rebuilt(line: &Covered<'_>, keys: &str) -> Option<String> {
    edited(line, |params| {
        let find = |key| params.iter().find(|param| key_of(param) == key).cloned();
        *params = keys.split(',').filter_map(find).collect();
    })
}

fn orders(_: &Sketch, theirs: &[&str]) -> Vec<String> {
    let order_in = |base: &&str| {
        let list = List::of(base.rsplit_once(&format!("\"{PARAMS}\":"))?.1.trim());
        Some(Vec::from_iter(list.params.iter().map(|param| key_of(param))).join(","))
    };
    let seen = theirs.iter().filter_map(order_in).filter(|order| order.contains(','));
    owned(&ORDERS).into_iter().chain(seen).collect()
}

fn with_label(line: &Covered<'_>, _: &str) -> Option<String> {
    let label = Some(line.draft.selected_label()).filter(|label| !label.is_empty());
    Some(format!("{}={}", label.unwrap_or("sig1"), line.value_of(PARAMS)?))
}
