//! The search of `readings`, with the changes on the way among its candidates.

use std::iter::once;

use crate::case::Case;
use crate::readings::hops::{self, Hints, Suspects};
use crate::readings::{Applied, Derivation, Round, candidates, fewest, search_bases};

const MOST_READINGS: usize = 3;
const COMMONEST_MISTAKES: [&str; 3] = ["trailing-line-feed", "no-space", "crlf"];
const MOST_DERIVATIONS: usize = 40_000;
/// A derivation costs about as much as its message is long, so a long message gets fewer.
const MOST_BYTES: usize = MOST_DERIVATIONS * 1024;
/// Sorting out the candidates takes about this many derivations.
const FEWEST_DERIVATIONS: usize = 600;

/// The fewest readings that give a base for which `holds` is true, and that base. It is asked once
/// for a base.
pub(super) fn find(
    derivation: &Derivation,
    known: &[Applied],
    hints: Hints<'_>,
    mut holds: impl FnMut(&str) -> bool,
) -> Option<(Vec<Applied>, String)> {
    let budget = derivations_for(derivation).filter(|&budget| budget >= FEWEST_DERIVATIONS)?;
    let suspects = hops::suspects(&derivation.sketch, hints);
    let mut of_libraries = candidates(derivation, hints.their_base.as_slice());
    of_libraries.retain(|candidate| candidate.reading().can_change_base());
    // Their base shows their code at work; a request that we hold has been through the hops.
    let all = match hints.their_base {
        Some(_) => [of_libraries, suspects.likely.clone(), suspects.joining.clone()],
        None => [suspects.likely.clone(), of_libraries, suspects.joining.clone()],
    };
    let guesses = suspects.guesses.clone();
    let first =
        Round { given: Vec::new(), candidates: all.concat(), guesses, most: MOST_READINGS, budget };
    let later =
        once(()).flat_map(|()| rounds_with_a_guess(derivation, known, &suspects, budget / 3));
    let (found, base) =
        search_bases(derivation, known, once(first).chain(later)).find(|(_, base)| holds(base))?;
    let gives_it = |readings: &[Applied]| {
        let output = derivation.under(known.iter().chain(readings));
        output.and_then(|output| output.base).as_ref() == Some(&base)
    };
    let mut found = fewest(suspects.taken_apart(found), gives_it);
    // They were tried last, but in a request that we hold they are likelier than a library's like reading.
    for position in (0..found.len()).filter(|_| hints.their_base.is_none()) {
        let swapped = |hop: &Applied| {
            [&found[..position], std::slice::from_ref(hop), &found[position + 1..]].concat()
        };
        found = suspects.joining.iter().map(swapped).find(|other| gives_it(other)).unwrap_or(found);
    }
    Some((found, base))
}

/// Two likely readings and a guess. There is no time for every such three, so the two are changes
/// on the way or the commonest mistakes.
fn rounds_with_a_guess(
    derivation: &Derivation,
    known: &[Applied],
    suspects: &Suspects,
    budget: usize,
) -> Vec<Round> {
    let start = derivation.under(known);
    let mistakes = COMMONEST_MISTAKES.iter().filter_map(|name| Applied::named(name));
    let mut likely =
        Vec::from_iter(suspects.likely.iter().chain(&suspects.joining).cloned().chain(mistakes));
    likely.retain(|one| derivation.under(known.iter().chain([one])) != start);
    let mut left = budget;
    let round = |(position, first): (usize, &Applied)| {
        let is_another = |other: &&Applied| other.name() != first.name();
        let [candidates, guesses] = [&likely[position + 1..], &suspects.guesses]
            .map(|all| Vec::from_iter(all.iter().filter(is_another).cloned()));
        left = left.checked_sub((candidates.len() + 1) * (guesses.len() + 2))?;
        Some(Round { given: vec![first.clone()], candidates, guesses, most: 2, budget })
    };
    likely.iter().enumerate().map_while(round).collect()
}

/// The fewest readings under which `case` gives exactly `theirs`.
pub(crate) fn account_for(case: &Case, theirs: &str) -> Option<Vec<Applied>> {
    let hints = Hints { their_base: Some(theirs), ..Hints::default() };
    let derivation = Derivation::of(case);
    if derivation.under([]).and_then(|output| output.base).as_deref() == Some(theirs) {
        return Some(Vec::new());
    }
    Some(find(&derivation, &[], hints, |base| base == theirs)?.0)
}

fn derivations_for(derivation: &Derivation) -> Option<usize> {
    let (draft, url) = (derivation.sketch.draft.as_ref()?, &derivation.sketch.url);
    let url = url.as_ref().map_or(0, |url| url.join().len());
    let fields: usize =
        draft.lines.iter().map(|line| line.name.len() + line.value.len() + 16).sum();
    // Each component may read the whole URL, and looks through every line.
    let components = draft.list.components.len() * (url + draft.lines.len() + 16);
    Some(MOST_DERIVATIONS.min(MOST_BYTES / (1 + fields + draft.list.join().len() + components)))
}
