//! Whether a cause that only cases without a record have shown is new. This is the one place where
//! a run's verdict is a judgement.

use std::collections::BTreeSet;

use super::account::fits;
use super::cause::Cause;
use super::deviation::{Deviation, Evidence};
use crate::case::{Answer, Op};
use crate::readings::{Applied, Derivation};
use crate::store::Finding;
use crate::store::results::Key;
use crate::traits::{self, TraitSet};

/// Who has shown a cause in this run.
#[derive(Clone, Copy, Default)]
pub(super) struct ShownBy {
    /// A case whose answer is the accepted one.
    pub accepted_answer: bool,
    /// A case without a record that is the same in every run, or the user's own.
    pub fixed_case: bool,
}

/// What the baseline accepts of a peer under one profile.
#[derive(Clone, Default)]
pub(super) struct Accepted {
    pub readings: Vec<Applied>,
    /// The names of its findings that no reading predicts.
    pub unpredicted: BTreeSet<Key>,
    /// The groups of the causes that accepted answers show, in today's wording, and of the readings
    /// that are accepted under other profiles.
    pub groups: BTreeSet<String>,
    /// The traits of those causes, where they have any.
    pub oddities: BTreeSet<(Op, TraitSet)>,
}

impl Accepted {
    pub fn absorb(&mut self, Self { readings, unpredicted, groups, oddities }: Self) {
        self.readings.extend(readings);
        self.unpredicted.extend(unpredicted);
        self.groups.extend(groups);
        self.oddities.extend(oddities);
    }

    /// Whether the baseline has this very cause, or a reading that predicts it.
    pub fn has(&self, cause: &Cause, shown_by: ShownBy) -> bool {
        shown_by.accepted_answer
            || match cause.deviation().reading() {
                Some(reading) => reading.beyond(&self.readings).is_none(),
                None => self.unpredicted.contains(&cause.finding.key()),
            }
    }

    /// Whether an accepted behaviour accounts for the cause. One that no reading predicts also
    /// shows on inputs that only some seeds meet, and beside other oddities. But where one oddity
    /// alone brings it about in a fixed case, it has spread, and that is new.
    pub fn accounts_for(&self, cause: &Cause, shown_by: ShownBy) -> bool {
        let has_spread = shown_by.fixed_case && cause.pattern.traits.len() <= 1;
        self.has(cause, shown_by)
            || (self.groups.contains(&cause.deviation().group()) && !has_spread)
            || (!shown_by.fixed_case && self.was_broken_anyway(cause))
            || self.lets_in(cause)
    }

    /// A verifier is not searched on what the core refuses. So a reading that lets such a request in
    /// may be known from the signer alone.
    fn lets_in(&self, cause: &Cause) -> bool {
        let Finding { op, case, actual, .. } = &cause.finding;
        let predicts = |reading| fits(Derivation::of(case).under([reading]).as_ref(), actual);
        *op == Op::Verify
            && matches!(cause.deviation(), Deviation::Unpredicted(Evidence::Acceptance(_)))
            && self.readings.iter().any(predicts)
    }

    /// The bytes that a signer or verifier means are searched for. That they were not found says
    /// nothing new of an input that an accepted mistake already breaks.
    fn was_broken_anyway(&self, cause: &Cause) -> bool {
        let Finding { op, case, actual, .. } = &cause.finding;
        let is_unfound = match cause.deviation() {
            Deviation::Predicted(_) => false,
            Deviation::Unpredicted(Evidence::Refusal(_)) => *op == Op::Verify,
            Deviation::Unpredicted(_) => *actual == Answer::described(Answer::UNKNOWN_BYTES),
        };
        let is_in_it =
            |(own, oddity): &(Op, TraitSet)| own == op && oddity.is_subset(&traits::detect(case));
        is_unfound && self.oddities.iter().any(is_in_it)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::explain::cause::Pattern;
    use crate::traits::TraitId;

    /// Of a verifier's answer that nothing predicts.
    fn cause(url: &str, component: &str, actual: Answer, evidence: Evidence) -> Cause {
        let headers =
            [["signature-input", &format!("sig1=({component})")], ["signature", "sig1=:QUJD:"]];
        let message = json!({"method": "GET", "url": url, "headers": headers});
        let finding = json!({"peer": "p", "op": "verify", "profile": "rfc9421", "cause": null,
            "standing": "open", "kind": "rejects", "new": true, "count": 1,
            "case": {"op": "verify", "profile": "rfc9421", "message": message},
            "expected": {"ok": {"base": ""}}, "actual": actual});
        let finding: Finding = serde_json::from_value(finding).unwrap();
        let pattern = Pattern {
            id: (finding.profile, finding.op, 0),
            traits: traits::detect(&finding.case),
            part: None,
            deviations: vec![Deviation::Unpredicted(evidence)],
            standing: finding.standing,
            is_fatal: false,
        };
        Cause { pattern, finding, more: Vec::new(), searched_with: 0 }
    }

    #[test]
    fn an_accepted_mistake_excuses_only_a_random_case_that_has_its_oddity() {
        let is_known = |op, url, fixed_case| {
            let oddities = [(op, [TraitId::named("empty-query").unwrap()].into())].into();
            let shown_by = ShownBy { accepted_answer: false, fixed_case };
            let cause = cause(
                url,
                r#""@target-uri""#,
                Answer::reject("no"),
                Evidence::Refusal("no".into()),
            );
            Accepted { oddities, ..Accepted::default() }.accounts_for(&cause, shown_by)
        };
        assert!(is_known(Op::Verify, "https://a.example/%7e?", false));
        assert!(!is_known(Op::Verify, "https://a.example/%7e?", true));
        assert!(!is_known(Op::Verify, "https://a.example/%7e", false));
        assert!(!is_known(Op::Sign, "https://a.example/%7e?", false));
    }

    #[test]
    fn an_accepted_reading_accounts_for_an_acceptance_that_it_predicts() {
        let component = r#""@query-param";name="%61""#;
        let base = format!("{component}: \n\"@signature-params\": ({component})");
        let readings = vec!["query-param-name-decoded".parse().unwrap()];
        let accepted = Accepted { readings, ..Accepted::default() };
        let is_known = |url| {
            let cause =
                cause(url, component, Answer::base(base.clone()), Evidence::Acceptance(None));
            accepted.accounts_for(&cause, ShownBy::default())
        };
        assert!(is_known("https://a.example/?a") && !is_known("https://a.example/?b"));
    }
}
