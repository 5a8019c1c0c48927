//! All that was accepted of one peer, operation and profile.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sigdiff_core::Standing;

use super::mark::{Mark, MarkKind};
use super::packed::Packed;
use super::table::{Rows, Table};
use crate::case::{Answer, Case, Op};
use crate::readings::Applied;
use crate::store::results::Key;
use crate::store::{Finding, Kind};
use crate::support::named;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record {
    pub peer: String,
    pub profile: String,
    #[serde(with = "named")]
    pub op: Op,
    /// A digest of the profile's rules, the hello's `requires` and the requests of `--like`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub setup: String,
    /// What a signer or verifier needs and supports. Its cases are fitted to that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terms: Option<Value>,
    /// The answers to the checks and the other named cases.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    named: Vec<NamedRow>,
    #[serde(default, skip_serializing_if = "Rows::is_empty")]
    suite: Rows,
    #[serde(default, with = "super::pinned", skip_serializing_if = "Vec::is_empty")]
    pub(super) pinned: Vec<Packed<Pin>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct NamedRow {
    answer: Vec<Mark>,
    names: Vec<String>,
}

/// A case that is stored whole, and asked in every run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pin {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shows: Vec<Witness>,
    pub case: Case,
    /// Empty where it has no record.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answer: Vec<Mark>,
    /// The answer as a baseline of version 1 or 2 had it, until the next `--accept`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<Answer>,
}

/// A finding, less its case and what asking that case tells again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Witness {
    /// The `id` of its entry.
    pub of: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reading: Option<Applied>,
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub required: bool,
    /// Its place among its behaviour's findings, and its count. None if reports leave it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listed: Option<(usize, u64)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partner: Option<Case>,
    /// These two stand only where the answer to the pinned case does not tell them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partner_actual: Option<Answer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<Answer>,
}

impl Record {
    pub fn new(peer: &str, profile: &str, op: Op) -> Self {
        Self {
            peer: peer.into(),
            profile: profile.into(),
            op,
            setup: String::new(),
            terms: None,
            named: Vec::new(),
            suite: Rows::default(),
            pinned: Vec::new(),
        }
    }

    /// The answers to the suite and the named cases. A record from an older file has none.
    pub fn len(&self) -> usize {
        self.suite.len() + self.named.iter().map(|row| row.names.len()).sum::<usize>()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn pins(&self) -> impl Iterator<Item = &Pin> {
        self.pinned.iter().map(|pin| &pin.0)
    }

    pub fn witnesses(&self) -> impl Iterator<Item = (&Pin, &Witness)> {
        self.pins().flat_map(|pin| pin.shows.iter().map(move |witness| (pin, witness)))
    }

    pub fn table(&self) -> Table {
        Table::from(&self.suite)
    }

    pub fn named(&self) -> BTreeMap<String, Vec<Mark>> {
        let answers = |row: &NamedRow| {
            Vec::from_iter(row.names.iter().map(|name| (name.clone(), row.answer.clone())))
        };
        self.named.iter().flat_map(answers).collect()
    }

    /// Drops every answer, since other questions would be asked today. The pinned cases stay.
    pub fn forget_answers(&mut self) {
        (self.terms, self.named, self.suite) = Default::default();
        self.pinned.iter_mut().for_each(|pin| pin.0.answer.clear());
    }

    pub(super) fn set_table(&mut self, table: &Table) {
        self.suite = table.into();
    }

    pub(super) fn set_named(&mut self, named: BTreeMap<String, Vec<Mark>>) {
        let mut rows = BTreeMap::<_, Vec<_>>::new();
        named.into_iter().for_each(|(name, answer)| rows.entry(answer).or_default().push(name));
        self.named = rows.into_iter().map(|(answer, names)| NamedRow { answer, names }).collect();
    }

    /// Why it could not be asked, if so.
    pub(super) fn fault(&self) -> Option<&'static str> {
        if self.pins().any(|pin| pin.case.op() != self.op) {
            Some("pins a case of another operation")
        } else {
            (!self.suite.is_sound()).then_some("has a row with more or fewer hashes than cases")
        }
    }
}

impl Pin {
    pub fn new(case: Case) -> Self {
        Self { shows: Vec::new(), case, answer: Vec::new(), was: None }
    }

    pub fn is_skipped(&self) -> bool {
        matches!(&self.answer[..], [Mark { kind: MarkKind::Skip, .. }])
    }
}

impl Witness {
    pub fn of(finding: &Finding, behaviour: &str) -> Self {
        let Finding { cause, part, kind, rule, standing, partner, partner_actual, .. } =
            finding.clone();
        Self {
            of: behaviour.into(),
            cause,
            part,
            reading: None,
            kind,
            rule: rule.map(|rule| rule.name().into()),
            required: standing == Standing::Required,
            listed: None,
            partner,
            partner_actual: partner_actual.filter(|other| *other != finding.actual),
            actual: None,
        }
    }

    pub fn key(&self, peer: &str, case: &Case) -> Key {
        let (cause, part) = (self.cause.as_deref(), self.part.as_deref());
        Key::new(peer, case.op(), case.profile, cause, part, self.kind)
    }

    /// Whether a check or another named question found it. No trait's name has a colon.
    pub fn is_of_named_question(&self) -> bool {
        self.cause.as_ref().is_some_and(|cause| cause.contains(':'))
    }
}
