//! Judging a message by a profile's rules. A broken MUST is a problem, and a broken SHOULD a remark.

use std::collections::HashSet;

use sigdiff_core::Role;

use super::evidence::{Breach, Evidence};
use super::policy::Rules;
use super::requirement::{Condition, Level, Requirement};
use super::{breaches, keys, times, url_member};
use crate::signing::{Algorithm, Key, Notes, Step};

impl Rules {
    /// Notes all that shows without a key. A MUST that does not bind `role` is a remark.
    pub fn judge(&self, evidence: &Evidence<'_>, role: Role, notes: &mut Notes) {
        let breaches = self.breaches(evidence);
        // Advice on coverage would only repeat what a rule has said.
        let lacks_coverage = (breaches.iter())
            .any(|breach| breach.step == Step::Components && breach.is_problem_for(role));
        breaches.into_iter().for_each(|breach| breach.note(role, notes));
        notes.remarks.extend(times::remark_on_age(&self.in_force(evidence), evidence));
        notes.remarks.extend(url_member::form_of_signature_agent(evidence));
        if !lacks_coverage {
            remark_on_uncovered(evidence, notes);
        }
    }

    /// Notes whether the key that the signature names may be used for it. `used` is the algorithm
    /// that made the signature, if that is known.
    pub fn judge_key(
        &self,
        evidence: &Evidence<'_>,
        (key, used): (&Key, Option<Algorithm>),
        role: Role,
        notes: &mut Notes,
    ) {
        let signature = evidence.signature;
        let rules = self.in_force(evidence).into_iter();
        let broken = rules.filter_map(|it| keys::breach(it, &self.profile, signature, (key, used)));
        keys::unfit(key, signature).into_iter().chain(broken).for_each(|it| it.note(role, notes));
    }

    /// Each MUST and SHOULD that the message breaks, whomever it binds, as far as shows without a key.
    pub fn breaches(&self, evidence: &Evidence<'_>) -> Vec<Breach<'_>> {
        let rules = self.in_force(evidence);
        let mut all = Vec::from_iter(keys::unregistered(evidence.signature));
        // A field may be demanded both with a body and where it is sent. That is one mistake.
        let mut said = HashSet::new();
        for rule in &rules {
            let breach = breaches::of(rule, &self.profile, evidence);
            all.extend(breach.filter(|_| said.insert(rule.demand.subject())));
        }
        all.extend(times::breaches(&rules, &self.profile, evidence));
        all
    }

    /// The rules whose condition the message meets, the MUSTs first.
    pub(super) fn in_force(&self, evidence: &Evidence<'_>) -> Vec<&Requirement> {
        let applies = |rule: &&Requirement| rule.level != Level::May && evidence.meets(&rule.when);
        let mut rules = Vec::from_iter(self.requirements.iter().filter(applies));
        rules.sort_by_key(|rule| rule.level);
        rules
    }
}

impl Breach<'_> {
    pub fn is_problem_for(&self, role: Role) -> bool {
        !self.is_in_doubt && self.rule.is_none_or(|rule| rule.obliges(role))
    }

    pub(super) fn note(self, role: Role, notes: &mut Notes) {
        let cite = self.rule.map(|rule| rule.cite.clone());
        if self.is_problem_for(role) {
            let problem = notes.problem(self.check, self.step, self.text);
            problem.mend = Some(self.mend).filter(|mend| !mend.is_empty());
            problem.cite = cite;
            return;
        }
        let is_must = self.rule.is_some_and(|rule| rule.level == Level::Must);
        let advice = match (self.is_in_doubt, role) {
            (true, _) => "To judge that, give the time of arrival to --now.".into(),
            (_, Role::Verifier) if is_must => {
                format!("A verifier may overlook that. {}", self.mend)
            }
            _ => self.mend,
        };
        let cite = cite.map(|cite| format!(" ({cite})")).unwrap_or_default();
        notes.remark(format!("{} {advice}{cite}", self.text));
    }
}

fn remark_on_uncovered(evidence: &Evidence<'_>, notes: &mut Notes) {
    let covers = |names: &[&str]| evidence.signature.covers(names);
    if evidence.meets(&Condition::Body) && !covers(&["content-digest", "repr-digest", "digest"]) {
        notes.remark(
            "Nothing covers the body, so anyone on the way can change it. Cover `content-digest`.",
        );
    }
    let of_query = ["@target-uri", "@request-target", "@query", "@query-param"];
    if evidence.meets(&Condition::Query) && !covers(&of_query) {
        notes.remark(
            "Nothing covers the query, so anyone on the way can change it. \
             Cover `@query` or `@target-uri`.",
        );
    }
}
