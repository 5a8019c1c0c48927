//! Where no reading predicts a cause, its baseline entry keeps the answers to inputs that vary
//! widely in its place, so that a worse fault there still shows.

use super::attributor::Attributor;
use super::cause::Cause;
use super::lead::{Lead, Sign};
use crate::case::sketch::{Part, Sketch};
use crate::case::{Case, Input};
use crate::generate::varied;
use crate::readings::learned::FIELD;
use crate::store::baseline::Probe;
use crate::support::error::Error;
use crate::traits::{self, TraitId};

/// These keep a baseline short enough to review.
const MOST_SPELLINGS: usize = 24;
const MOST_VARIED: usize = 12;
const MOST_RESPELLED: usize = 6;
const LONGEST_PROBE: usize = 450;

impl Attributor {
    pub(super) fn probe(&mut self) -> Result<(), Error> {
        for position in 0..self.causes.len() {
            let cause = &self.causes[position];
            if cause.probes.is_some()
                || cause.lead().reading().is_some()
                || cause.shape.is_fatal
                || cause.finding.skipped
            {
                continue;
            }
            let cases = self.probing_cases(cause);
            let answered = cases.iter().zip(self.ask_safely(cases.clone())?);
            let probes =
                answered.filter_map(|(case, reply)| Some(Probe::new(case.clone(), &reply?)));
            self.causes[position].probes = Some(probes.collect());
        }
        Ok(())
    }

    fn probing_cases(&self, cause: &Cause) -> Vec<Case> {
        let useful = |cases: Vec<Case>| {
            let fitted = cases.into_iter().map(|case| self.tested.fitted(case));
            Vec::from_iter(fitted.filter(|case| {
                self.tested.info.offers(case)
                    && *case != cause.finding.case
                    && case.to_string().len() <= LONGEST_PROBE
            }))
        };
        let only = match Vec::from_iter(&cause.shape.traits)[..] {
            [] => None,
            [&only] => Some(only),
            _ => return useful(respelled(cause)).into_iter().take(MOST_RESPELLED).collect(),
        };
        let special_cases = TraitId::all().filter(|id| only.is_some() && id.parent() == only);
        let spellings = only.into_iter().flat_map(TraitId::spellings);
        let spellings = spellings.chain(special_cases.map(|id| &id.spellings()[0]));
        let mut cases = useful(spellings.map(|edits| self.plain.edited(edits)).collect());
        cases.truncate(MOST_SPELLINGS);
        cases.extend(useful(beside_a_block(&cause.finding.case)));

        let oddity = only.map_or(&[][..], |only| &only.spellings()[0]);
        let parts = cause.shape.leads.iter().filter_map(part_at_stake).chain(cause.shape.part);
        let mut parts = Vec::from_iter(parts);
        parts.sort();
        parts.dedup();
        for part in parts {
            let wide = useful(varied(&Sketch::of(&cause.finding.case), part, oddity));
            let step = wide.len().div_ceil(MOST_VARIED).max(1);
            cases.extend(wide.into_iter().step_by(step));
        }
        cases
    }
}

/// A witness of changed text, with other spellings of each of its traits.
fn respelled(cause: &Cause) -> Vec<Case> {
    let (witness, own) = (Sketch::of(&cause.finding.case), &cause.shape.traits);
    let changes_text = matches!(cause.lead(), Lead::Shows(Sign::Edit(..)));
    let spellings = own.iter().filter(|_| changes_text).flat_map(|id| id.spellings());
    let cases = spellings.map(|edits| witness.edited(edits));
    cases.filter(|case| own.is_subset(&traits::detect(case))).collect()
}

/// A token after and before a whole block, which is still valid if a decoder stops at the oddity.
fn beside_a_block(case: &Case) -> Vec<Case> {
    let Input::Token(text) = &case.input else { return Vec::new() };
    [format!("QUJD{text}"), format!("{text}QUJD")]
        .map(|text| case.with_input(Input::Token(text)))
        .into()
}

fn part_at_stake(lead: &Lead) -> Option<Part> {
    let Lead::Shows(Sign::Edit(site, _)) = lead else { return None };
    match &**site {
        FIELD => Some(Part::Value),
        "@signature-params" => Some(Part::Param),
        "@method" => Some(Part::Method),
        "@query-param" => Some(Part::Query),
        _ => Part::URL.into_iter().find(|part| part.name() == site),
    }
}
