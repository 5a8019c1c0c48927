//! Holding a report to its word, for the tests.

use super::account::changes;
use super::places::lines;
use crate::case::{Answer, Case, Output};
use crate::readings::learned::Change;
use crate::readings::{Applied, Derivation, candidates};

/// Whether the reading of this name, by itself, makes a difference that `actual` has too. An edit
/// that was learned from the answer does so by its making.
pub fn reading_explains(name: &str, case: &Case, actual: &Answer) -> bool {
    let derivation = Derivation::of(case);
    let theirs = actual.output().into_iter().flat_map(Output::values).filter_map(|(_, text)| text);
    let mut forms = candidates(&derivation, &Vec::from_iter(theirs));
    forms.retain(|form| form.name() == name);
    let core = derivation.under([]);
    // What the reading makes of the input may fail a check that the peer lacks as well.
    let is_past_checks = core.is_some() && actual.output().is_some();
    let under = |form: &Applied| match is_past_checks {
        true => derivation.leniently([form]),
        false => derivation.under([form]),
    };
    let explains = |form: &Applied| match (&core, under(form), actual.output()) {
        (Some(core), Some(predicted), Some(theirs)) => {
            let made = changes(core, &[], theirs);
            let is_made = |one: &Change| made.iter().any(|it| it.site == one.site);
            // Another reading may have changed the line's name, and then it is at no site.
            let mut values = lines(core).into_iter().zip(lines(&predicted)).zip(lines(theirs));
            changes(core, &[], &predicted).iter().any(is_made)
                || values.any(|((core, ours), theirs)| {
                    ours.value != core.value && ours.value == theirs.value
                })
        }
        (Some(_), predicted, None) => predicted.is_none(),
        (Some(_), None, Some(_)) => false,
        // The input may have further faults, which the peer passes over too.
        (None, predicted, theirs) => {
            theirs.is_some()
                && (predicted.is_some()
                    || form.reading().is_check_left_out()
                    || form.reading().is_parser())
        }
    };
    forms.is_empty() || forms.iter().any(explains)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use sigdiff_core::{Profile, Role};

    use super::*;
    use crate::case::Input;

    #[test]
    fn a_reading_explains_what_it_changes_though_a_check_would_then_refuse_it() {
        let case =
            Case::new(Profile::Adcp30, Role::Signer, Input::Url("https://ü.example/".into()));
        let explains = |name, target_uri| {
            let actual = serde_json::from_value(json!({"ok": {"target_uri": target_uri}})).unwrap();
            reading_explains(name, &case, &actual)
        };
        assert!(explains("other-profile", "https://ü.example/"));
        assert!(!explains("other-profile", "https://xn--tda.example/x"));
    }
}
