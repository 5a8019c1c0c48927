//! Random cases: an ordinary input with a few oddities. Written once over `Unstructured`, so a
//! seed, proptest and libFuzzer can all drive it.

use arbitrary::Unstructured;
use sigdiff_core::{Profile, Role, token};

use super::vocabulary::{self, FIELDS, PARAMS};
use super::{arbitrary_spelling, needs_verifier, stacked};
use crate::case::sketch::{Edit, Part, Sketch, Spot, UrlParts};
use crate::case::{Case, Op, evaluate};
use crate::traits::{Subject, TraitId};

/// A case of `op` in one of `roles`, which must not be empty.
pub fn arbitrary_case(u: &mut Unstructured<'_>, op: Op, profile: Profile, roles: &[Role]) -> Case {
    let mut sketch = Sketch::plain(op, profile, pick(u, roles));
    match op {
        Op::Url => ordinary_url(u, &mut sketch),
        Op::Token => sketch.token = Some(ordinary_token(u, profile)),
        Op::Base | Op::Sign | Op::Verify => ordinary_message(u, &mut sketch),
    }
    for _ in 0..pick(u, &[0, 1, 1, 2, 2, 3, 3, 5]) {
        let mut odder = sketch.clone();
        add_oddity(u, &mut odder, op, roles);
        // Two rejections agree and prove nothing, so most steps that end in one are undone.
        if below(u, 5) < 2 || evaluate(&odder.to_case()).is_ok() {
            sketch = odder;
        }
    }
    sketch.to_case()
}

pub(crate) fn add_oddity(u: &mut Unstructured<'_>, sketch: &mut Sketch, op: Op, roles: &[Role]) {
    match below(u, 8) {
        0..=5 => add_trait(u, sketch, op, roles),
        6 => add_delimiters(u, sketch, op),
        _ => add_character(u, sketch, op),
    }
}

fn ordinary_url(u: &mut Unstructured<'_>, sketch: &mut Sketch) {
    if below(u, 8) == 7 {
        sketch.url = Some(UrlParts::split(&arbitrary_spelling(u).1));
        return;
    }
    for (part, one_in) in [
        (Part::Scheme, 3),
        (Part::Host, 2),
        (Part::Port, 6),
        (Part::Path, 2),
        (Part::Query, 3),
        (Part::Fragment, 16),
    ] {
        if below(u, one_in) == 1 {
            sketch.apply(Edit::Set(part, pick(u, vocabulary::ordinary(part))));
        }
    }
}

fn ordinary_token(u: &mut Unstructured<'_>, profile: Profile) -> String {
    let short = below(u, 10);
    let length = pick(u, &[short, short, short, 32, 64]);
    let bytes: Vec<u8> = (0..length)
        .map(|_| if below(u, 8) == 0 { pick(u, &[0, 0xff]) } else { u.arbitrary().unwrap_or(0) })
        .collect();
    let mut text = String::new();
    let other = pick(u, Profile::ALL);
    token::encode(&bytes, pick(u, &[profile, other]), &mut text);
    text
}

fn ordinary_message(u: &mut Unstructured<'_>, sketch: &mut Sketch) {
    ordinary_url(u, sketch);
    sketch.apply(Edit::Set(Part::Method, pick(u, vocabulary::ordinary(Part::Method))));
    for part in [Part::ContentType, Part::Digest] {
        if below(u, 5) == 1 {
            sketch.apply(Edit::Set(part, pick(u, vocabulary::ordinary(part))));
        }
    }
    for _ in 0..below(u, 3) {
        let (identifier, name, value) = pick(u, FIELDS);
        sketch.apply(Edit::Header(name, value));
        if below(u, 4) > 0 {
            sketch.apply(Edit::Cover(identifier));
        }
    }
    for _ in 0..below(u, 3) {
        sketch.apply(Edit::Param(pick(u, PARAMS)));
    }
    if let Some(draft) = &mut sketch.draft {
        shuffle(u, &mut draft.list.components);
        if below(u, 6) == 1 {
            shuffle(u, &mut draft.list.params);
        }
    }
}

fn add_trait(u: &mut Unstructured<'_>, sketch: &mut Sketch, op: Op, roles: &[Role]) {
    // URLs and tokens have their own operations, so a message mostly gets its own oddities.
    let only_message = op == Op::Base && below(u, 5) < 4;
    let is_wanted = |id: &TraitId| {
        id.subject().occurs_in(op) && (!only_message || id.subject() == Subject::Message)
    };
    let id = pick(u, &TraitId::all().filter(is_wanted).collect::<Vec<_>>());
    let edits = &id.spellings()[below(u, id.spellings().len())];
    if !roles.contains(&Role::Verifier) && edits.iter().any(|edit| needs_verifier(edit, op)) {
        return;
    }
    for &edit in edits {
        sketch.apply(match edit {
            Edit::Put(part, text, _) => Edit::Put(part, text, spot(u)),
            _ if below(u, 3) > 0 => stacked(edit),
            _ => edit,
        });
    }
    if let Some(component) =
        sketch.draft.as_mut().and_then(|draft| draft.list.components.last_mut())
    {
        shuffle(u, &mut component.params);
    }
}

fn add_delimiters(u: &mut Unstructured<'_>, sketch: &mut Sketch, op: Op) {
    let (part, other) = (pick(u, vocabulary::parts(op)), pick(u, vocabulary::parts(op)));
    let delimiters = vocabulary::delimiters(pick(u, &[part, part, other]));
    let text: String = (0..=below(u, 6)).map(|_| pick(u, delimiters)).collect();
    sketch.apply(Edit::Put(part, &text, spot(u)));
}

fn add_character(u: &mut Unstructured<'_>, sketch: &mut Sketch, op: Op) {
    let part = pick(u, vocabulary::parts(op));
    let part = if op == Op::Url { pick(u, &[part, Part::Host]) } else { part };
    let end = pick(u, &[0x80, 0x80, 0x600, 0x3400, 0x2_0000]);
    let c = u32::try_from(below(u, end)).ok().and_then(char::from_u32).unwrap_or('a');
    let count = pick(u, &[1, 1, 1, 1, 2, 3, 20, 70]);
    sketch.apply(Edit::Put(part, &c.to_string().repeat(count), spot(u)));
}

fn spot(u: &mut Unstructured<'_>) -> Spot {
    let anywhere = Spot::At(below(u, 256));
    pick(
        u,
        &[
            anywhere,
            anywhere,
            anywhere,
            Spot::Start,
            Spot::End,
            Spot::End,
            Spot::Piece,
            Spot::Whole,
        ],
    )
}

fn shuffle<T>(u: &mut Unstructured<'_>, items: &mut [T]) {
    for last in 1..items.len() {
        items.swap(last, last - below(u, last + 1));
    }
}

/// Zero once the entropy is used up, so exhausted input gives the plainest choice.
pub(crate) fn below(u: &mut Unstructured<'_>, end: usize) -> usize {
    u.choose_index(end).unwrap_or(0)
}

pub(crate) fn pick<T: Copy>(u: &mut Unstructured<'_>, choices: &[T]) -> T {
    choices[below(u, choices.len())]
}
