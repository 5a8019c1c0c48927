//! A peer's recorded answers to the numbered cases of the suite.
//!
//! A right result is stored as "right", which takes no room. So that a later correction in the core
//! cannot make it look changed, each block of cases also has a digest of those results' bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::mark::{Hash, Mark};
use super::numbers::{Hashes, Numbers, Ranges};
use crate::suite::Number;

#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    answers: BTreeMap<Number, Filed>,
    digests: BTreeMap<u32, Hash>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Filed {
    /// Several where the peer was unsteady.
    pub marks: Arc<[Mark]>,
    /// It keeps one behaviour's cases together in the file, and decides nothing.
    pub behaviour: Option<Arc<str>>,
}

/// A [`Table`] as the file has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rows {
    asked: Ranges,
    /// The answer to each case that no row lists.
    usual: Mark,
    others: Vec<Row>,
    /// One for each block that has a case of `asked`.
    #[serde(default, skip_serializing_if = "Hashes::is_empty")]
    digests: Hashes,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    #[serde(skip_serializing_if = "Option::is_none")]
    behaviour: Option<String>,
    answer: Mark,
    cases: Numbers,
    #[serde(default, skip_serializing_if = "Hashes::is_empty")]
    hashes: Hashes,
}

impl Table {
    pub fn get(&self, number: Number) -> Option<&Filed> {
        self.answers.get(&number)
    }

    pub fn numbers(&self) -> impl ExactSizeIterator<Item = Number> {
        self.answers.keys().copied()
    }

    /// Whether a result that was right when it was recorded still has the same bytes, whatever the
    /// core says today. `hashes` are those of today's results.
    pub fn has_same_bytes(&self, number: Number, hashes: &BTreeMap<Number, Hash>) -> bool {
        let stored = self.digests.get(&number.block()).copied();
        self.get(number).is_some_and(Filed::is_cores_result)
            && stored.is_some()
            && stored == self.digest(number.block(), hashes)
    }

    /// None in place of an answer leaves its case without a record.
    pub(super) fn update(
        &mut self,
        answers: &BTreeMap<Number, Option<Filed>>,
        hashes: &BTreeMap<Number, Hash>,
    ) {
        for (&number, filed) in answers {
            let earlier = match filed {
                Some(filed) => self.answers.insert(number, filed.clone()),
                None => self.answers.remove(&number),
            };
            if earlier.iter().chain(filed).any(Filed::is_cores_result) {
                self.digests.remove(&number.block());
            }
        }
        for block in BTreeSet::from_iter(hashes.keys().map(|number| number.block())) {
            let digest = self.digest(block, hashes);
            self.digests.extend(digest.map(|digest| (block, digest)));
        }
    }

    /// None unless `hashes` has all the right results of the block.
    fn digest(&self, block: u32, hashes: &BTreeMap<Number, Hash>) -> Option<Hash> {
        let right = self.answers.range(Number::of_block(block));
        let right = right.filter(|(_, filed)| filed.is_cores_result());
        let bytes = right.map(|(number, _)| Some(hashes.get(number)?.0.to_le_bytes()));
        bytes.collect::<Option<Vec<_>>>().map(Hash::of)
    }

    fn blocks(&self) -> BTreeSet<u32> {
        self.numbers().map(Number::block).collect()
    }
}

impl Filed {
    fn is_cores_result(&self) -> bool {
        matches!(&*self.marks, [only] if only.is_cores_result())
    }

    /// The answer, if it can do without a row.
    fn as_usual(&self) -> Option<&Mark> {
        self.marks.first().filter(|mark| self.marks.len() == 1 && mark.hash.is_none())
    }
}

impl Rows {
    pub fn len(&self) -> usize {
        self.asked.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(super) fn is_sound(&self) -> bool {
        self.others.iter().all(|row| [0, row.cases.0.len()].contains(&row.hashes.0.len()))
    }
}

impl From<&Rows> for Table {
    fn from(rows: &Rows) -> Self {
        let mut others = BTreeMap::<Number, Filed>::new();
        for Row { behaviour, answer, cases, hashes } in &rows.others {
            let behaviour = behaviour.as_deref().map(Arc::from);
            let shared = Arc::from([answer.clone()]);
            for (position, &number) in cases.0.iter().enumerate() {
                let mut marks = match hashes.0.get(position) {
                    Some(&hash) => Arc::from([Mark { hash, ..answer.clone() }]),
                    None => Arc::clone(&shared),
                };
                if let Some(earlier) = others.get(&number) {
                    marks = [&earlier.marks[..], &marks].concat().into();
                }
                others.insert(number, Filed { marks, behaviour: behaviour.clone() });
            }
        }
        let usual = Filed { marks: [rows.usual.clone()].into(), behaviour: None };
        let answer = |number| (number, others.remove(&number).unwrap_or_else(|| usual.clone()));
        let table = Self { answers: rows.asked.iter().map(answer).collect(), ..Self::default() };
        let digests = table.blocks().into_iter().zip(&rows.digests.0);
        let digests = digests.filter_map(|(block, digest)| Some((block, (*digest)?))).collect();
        Self { digests, ..table }
    }
}

impl From<&Table> for Rows {
    fn from(table: &Table) -> Self {
        let mut counts = BTreeMap::<&Mark, usize>::new();
        for mark in table.answers.values().filter_map(Filed::as_usual) {
            *counts.entry(mark).or_default() += 1;
        }
        // A right result is preferred, so that a fix only takes rows away.
        let usual = counts.into_iter().max_by_key(|(mark, count)| (mark.is_cores_result(), *count));
        let usual = usual.map(|(mark, _)| mark.clone()).unwrap_or_default();

        let mut rows = BTreeMap::<_, (Numbers, Hashes)>::new();
        for (&number, filed) in table.answers.iter().filter(|(_, it)| it.as_usual() != Some(&usual))
        {
            for mark in filed.marks.iter() {
                let row = (filed.behaviour.clone(), Mark { hash: None, ..mark.clone() });
                // An unsteady case may have two results that differ only in their bytes.
                let has_it = |turn: &usize| {
                    let cases = rows.get(&(row.clone(), *turn)).map(|(cases, _)| &cases.0);
                    cases.is_some_and(|cases| cases.last() == Some(&number))
                };
                let turn = (0..filed.marks.len() - 1).take_while(has_it).count();
                let (cases, hashes) = rows.entry((row, turn)).or_default();
                cases.0.push(number);
                hashes.0.push(mark.hash);
            }
        }
        let row =
            |(((behaviour, answer), _), (cases, hashes)): (((Option<Arc<str>>, _), _), _)| Row {
                behaviour: behaviour.as_deref().map(String::from),
                answer,
                cases,
                hashes: unless_blank(hashes),
            };
        let digests = table.blocks().into_iter().map(|block| table.digests.get(&block).copied());
        Self {
            asked: Ranges::of(table.numbers()),
            usual,
            others: rows.into_iter().map(row).collect(),
            digests: unless_blank(Hashes(digests.collect())),
        }
    }
}

fn unless_blank(hashes: Hashes) -> Hashes {
    if hashes.0.iter().any(Option::is_some) { hashes } else { Hashes::default() }
}
