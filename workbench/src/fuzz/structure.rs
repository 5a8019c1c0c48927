//! Mutations that keep a case in its parts. It is fitted and signed afterwards, so it gets past a
//! verifier's check of the signature.

use arbitrary::Unstructured;
use sigdiff_core::Role;

use crate::case::Case;
use crate::case::sketch::{Draft, Edit, Part, Sketch};
use crate::generate::{add_oddity, below, pick};

#[rustfmt::skip]
const COMPONENTS: &[&str] = &[
    "\"@method\"", "\"@target-uri\"", "\"@authority\"", "\"@scheme\"", "\"@request-target\"",
    "\"@path\"", "\"@query\"", "\"@query-param\";name=\"a\"", "\"@status\"",
];
const COMPONENT_PARAMS: &[&str] = &["sf", "bs", "req", "tr", "key=\"a\"", "name=\"a\""];

pub(super) fn mutated(u: &mut Unstructured<'_>, case: &Case, roles: &[Role]) -> Case {
    let mut sketch = fit_for_signing(case);
    match (&mut sketch.draft, below(u, 10)) {
        (Some(draft), 0) => rearrange(u, &mut draft.list.components),
        (Some(draft), 1) => rearrange(u, &mut draft.list.params),
        (Some(draft), 2) => rearrange(u, &mut draft.lines),
        (Some(draft), 3) if !draft.list.components.is_empty() => {
            let at = below(u, draft.list.components.len());
            draft.list.components[at].params.push(pick(u, COMPONENT_PARAMS).into());
        }
        (Some(_), 4) => sketch.apply(Edit::Cover(pick(u, COMPONENTS))),
        _ => add_oddity(u, &mut sketch, case.op().unsigned(), roles),
    }
    sketch.to_case()
}

/// `case` with one part of `other`.
pub(super) fn crossed(u: &mut Unstructured<'_>, case: &Case, other: &Case) -> Case {
    let (mut sketch, mut other) = (Sketch::of(case), Sketch::of(other));
    match (&mut sketch.draft, &other.draft, below(u, 3)) {
        (Some(draft), Some(other), 0) => take_component(u, draft, other),
        (Some(draft), Some(other), 1) => draft.list.params.clone_from(&other.list.params),
        _ => {
            let mut slots = other.slots();
            // A token would make a signer's case a verifier's.
            slots.retain(|(part, text)| *part != Part::Token && !part.is_plain(text));
            if let Ok((part, text)) = u.choose(&slots) {
                sketch.apply(Edit::Set(*part, text));
            }
        }
    }
    sketch.to_case()
}

fn fit_for_signing(case: &Case) -> Sketch {
    let mut sketch = Sketch::of(case);
    sketch.signed.iter_mut().for_each(|signed| signed.as_written = false);
    sketch
}

/// Removes, repeats or moves one item.
fn rearrange<T: Clone>(u: &mut Unstructured<'_>, items: &mut Vec<T>) {
    let (from, to) = (below(u, items.len()), below(u, items.len()));
    match below(u, 4) {
        _ if items.is_empty() => {}
        0 => items.insert(to, items[from].clone()),
        1 => items.swap(from, to),
        _ => _ = items.remove(from),
    }
}

/// With the lines that it reads.
fn take_component(u: &mut Unstructured<'_>, draft: &mut Draft, other: &Draft) {
    let Ok(component) = u.choose(&other.list.components) else { return };
    draft.lines.retain(|line| !line.is_read_by(component));
    draft.lines.extend(other.lines.iter().filter(|line| line.is_read_by(component)).cloned());
    draft.field_types.extend(other.field_types.clone());
    if !draft.list.components.contains(component) {
        draft.list.components.push(component.clone());
    }
}
