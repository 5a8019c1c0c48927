//! The smaller variants of a case, the boldest first.

use crate::case::Case;
use crate::case::sketch::{Component, Draft, Part, Place, Sketch, split_unquoted};

/// How far a case is from plain, apart from its traits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Size {
    structure: usize,
    pub text: usize,
}

pub(crate) fn size(case: &Case) -> Size {
    let mut sketch = Sketch::of(case);
    let structure = sketch.draft.as_ref().map_or(0, |draft| {
        let components: usize =
            draft.list.components.iter().map(|component| 1 + component.params.len()).sum();
        components
            + draft.lines.len()
            + draft.list.params.len()
            + draft.field_types.len()
            + usize::from(draft.method.is_some())
    });
    let weight = |(part, text): (Part, &mut String)| {
        let text = text.strip_suffix(SUFFIX).filter(|_| part == Part::Host).unwrap_or(text);
        let is_plain = part.is_plain(text) || (part == Part::Host && text == "a");
        if is_plain {
            0
        } else {
            1 + text
                .chars()
                .map(|c| if matches!(c, 'a' | 'A' | '0'..='9') { 2 } else { 3 })
                .sum::<usize>()
        }
    };
    Size { structure, text: sketch.slots().into_iter().map(weight).sum() }
}

/// A host that ends like this reads as an example, so the ending costs nothing.
const SUFFIX: &str = ".example";

/// Drops components, fields and parameters.
pub(crate) fn on_structure(sketch: &Sketch) -> impl Iterator<Item = Sketch> {
    type Move = Box<dyn Fn(&mut Draft)>;
    let mut moves: Vec<Move> = Vec::new();
    if let Some(draft) = &sketch.draft {
        let role = sketch.role;
        let components = &draft.list.components;
        moves.extend(runs(components.len()).map(|run| {
            Box::new(move |draft: &mut Draft| {
                draft.uncover(role, |position| run.contains(&position))
            }) as Move
        }));
        // Many libraries refuse to cover nothing, so the last field makes way for the authority.
        if matches!(&components[..], [only] if only.is_field()) {
            moves.push(Box::new(move |draft| {
                draft.uncover(role, |_| true);
                draft.list.components.push(Component::of("\"@authority\""));
            }));
        }
        moves.extend(runs(draft.lines.len()).map(|run| {
            Box::new(move |draft: &mut Draft| drop(draft.lines.drain(run.clone()))) as Move
        }));
        moves.extend(runs(draft.list.params.len()).map(|run| {
            Box::new(move |draft: &mut Draft| drop(draft.list.params.drain(run.clone()))) as Move
        }));
        for (position, component) in components.iter().enumerate().take(16) {
            moves.extend((0..component.params.len().min(8)).map(|param| {
                Box::new(move |draft: &mut Draft| drop_param(draft, position, param)) as Move
            }));
        }
        moves.push(Box::new(|draft| draft.field_types.clear()));
        moves.push(Box::new(|draft| {
            draft.method = draft.method.take().filter(|_| draft.status.is_none())
        }));
    }
    moves.into_iter().map(|change| {
        let mut smaller = sketch.clone();
        smaller.draft.iter_mut().for_each(&change);
        smaller
    })
}

/// Without `tr` or `req` a component reads other lines, so its own move there.
fn drop_param(draft: &mut Draft, position: usize, param: usize) {
    let before = draft.list.components[position].clone();
    let component = &mut draft.list.components[position];
    component.params.remove(param);
    let place = Place::read_by(component);
    draft
        .lines
        .iter_mut()
        .filter(|line| line.is_read_by(&before))
        .for_each(|line| line.place = place);
}

/// Makes one text at a time plain, shorter or duller.
pub(crate) fn on_text(sketch: &Sketch) -> impl Iterator<Item = Sketch> {
    let slots: Vec<_> = sketch
        .clone()
        .slots()
        .into_iter()
        .map(|(part, text)| (part, text.clone()))
        .enumerate()
        .collect();
    let odd: Vec<_> = slots.into_iter().filter(|(_, (part, text))| !part.is_plain(text)).collect();
    let plain = odd.clone().into_iter().map(|(slot, (part, text))| (slot, part.plain_for(&text)));
    let smaller = odd
        .into_iter()
        .flat_map(|(slot, (part, text))| smaller_texts(part, text).map(move |text| (slot, text)));
    plain.chain(smaller).map(|(slot, text)| {
        let mut smaller = sketch.clone();
        *smaller.slots()[slot].1 = text;
        smaller
    })
}

fn smaller_texts(part: Part, text: String) -> impl Iterator<Item = String> {
    let delimiter = match part {
        Part::Host => '.',
        Part::Path => '/',
        Part::Query => '&',
        Part::BrokenList => ';',
        _ => ',',
    };
    let pieces: Vec<String> =
        split_unquoted(&text, delimiter).into_iter().map(String::from).collect();
    let as_example = (part == Part::Host)
        .then(|| text.rsplit_once('.').map_or(&*text, |(name, _)| name).to_owned() + SUFFIX);
    let fewer_pieces = runs(pieces.len()).map(move |run| {
        [&pieces[..run.start], &pieces[run.end..]].concat().join(&delimiter.to_string())
    });

    // Cutting into a broken list would break it in other ways, which no trait tells apart.
    let characters: Vec<char> =
        text.chars().filter(|_| part != Part::BrokenList || text.len() > 200).collect();
    let dull = if matches!(part, Part::Token | Part::Method) { 'A' } else { 'a' };
    // Whole groups keep a token's tail, and whole escapes a path's.
    let widths = [4, 3].into_iter().flat_map(|width| {
        (0..characters.len().saturating_sub(width).min(48)).map(move |start| start..start + width)
    });
    let cuts: Vec<_> = runs(characters.len())
        .chain(widths)
        .map(|run| (run, 0))
        .chain(runs(characters.len()).map(|run| (run.clone(), run.len())))
        .collect();
    let edited = cuts.into_iter().map(move |(run, count)| {
        characters[..run.start]
            .iter()
            .copied()
            .chain(std::iter::repeat_n(dull, count))
            .chain(characters[run.end..].iter().copied())
            .collect()
    });
    as_example.into_iter().chain(fewer_pieces).chain(edited)
}

/// Runs to drop from a list: all, halves, quarters and so on. In a long list each length is tried
/// only near the ends, which keeps a step linear.
fn runs(length: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let widths = std::iter::successors((length > 0).then_some(length), |&width| {
        (width > 1).then(|| (width / 2 + 1).next_power_of_two() / 2)
    });
    widths.flat_map(move |width| {
        let count = length.div_ceil(width);
        (0..count)
            .filter(move |&run| count <= 96 || run < 3 || run + 3 >= count)
            .map(move |run| run * width..length.min((run + 1) * width))
    })
}

/// Every move, the boldest first.
pub(crate) fn simpler_cases(sketch: &Sketch) -> impl Iterator<Item = Case> {
    on_structure(sketch).chain(on_text(sketch)).map(|simpler| simpler.to_case())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_go_from_everything_to_single_items() {
        assert_eq!(
            runs(5).collect::<Vec<_>>(),
            [0..5, 0..2, 2..4, 4..5, 0..1, 1..2, 2..3, 3..4, 4..5]
        );
        assert_eq!(runs(0).count(), 0);
        assert!(runs(65_536).count() < 250);
    }
}
