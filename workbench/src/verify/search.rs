//! The search of `readings`, with the changes on the way among its candidates.

use std::collections::HashSet;

use crate::case::Case;
use crate::readings::hops::{self, Hints, Suspects};
use crate::readings::{Applied, Derivation, Search, candidates};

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
    // Joined lines hide them from other readings, so a library's like reading goes before that one.
    let (joining, likely): (Vec<_>, Vec<_>) =
        suspects.likely.iter().cloned().partition(|hop| hop.name() == "field-rejoined");
    let all = match hints.their_base {
        Some(_) => [of_libraries, likely, joining.clone()],
        None => [likely, of_libraries, joining.clone()],
    };
    let search = Search::new(derivation, known, all.concat(), MOST_READINGS, budget);
    let mut tried = HashSet::new();
    let mut holds = |base: &str| tried.insert(base.to_owned()) && holds(base);
    let (found, base) = (search.with_guesses(suspects.guesses.clone()).find_base(&mut holds))
        .or_else(|| with_a_guess(derivation, known, &suspects, budget / 3, holds))?;
    let mut found = hops::taken_apart(found, &suspects);
    let gives_it = |readings: &[Applied]| {
        let output = derivation.under(known.iter().chain(readings));
        output.and_then(|output| output.base).as_ref() == Some(&base)
    };
    for position in (0..found.len()).rev() {
        let (before, after) = (&found[..position], &found[position + 1..]);
        let hops = joining.iter().filter(|_| hints.their_base.is_none()).map(std::slice::from_ref);
        let mut others = [&[][..]].into_iter().chain(hops).map(|hop| [before, hop, after].concat());
        if let Some(others) = others.find(|others| gives_it(others)) {
            found = others;
        }
    }
    Some((found, base))
}

/// Two likely readings and a guess. There is no time for every such three, so the two are changes
/// on the way or the commonest mistakes.
fn with_a_guess(
    derivation: &Derivation,
    known: &[Applied],
    suspects: &Suspects,
    budget: usize,
    mut holds: impl FnMut(&str) -> bool,
) -> Option<(Vec<Applied>, String)> {
    let start = derivation.under(known);
    let mistakes = COMMONEST_MISTAKES.iter().filter_map(|name| Applied::named(name));
    let mut likely = Vec::from_iter(suspects.likely.iter().cloned().chain(mistakes));
    likely.retain(|one| derivation.under(known.iter().chain([one])) != start);
    let mut left = budget;
    for (position, first) in likely.iter().enumerate() {
        let is_another = |other: &&Applied| other.name() != first.name();
        let [others, guesses] = [&likely[position + 1..], &suspects.guesses]
            .map(|all| Vec::from_iter(all.iter().filter(is_another).cloned()));
        left = left.checked_sub((others.len() + 1) * (guesses.len() + 2))?;
        let known = [known, std::slice::from_ref(first)].concat();
        let search = Search::new(derivation, &known, others, 2, budget).with_guesses(guesses);
        if let Some((rest, base)) = search.find_base(&mut holds) {
            return Some(([vec![first.clone()], rest].concat(), base));
        }
    }
    None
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
