//! What can be new in the answers to an input.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::mem::discriminant;

use super::Observed;
use super::wording::Wordings;
use crate::case::Answer;
use crate::explain::{differing_sites, template};
use crate::judge::{Asked, Reply};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Feature {
    /// The hash of one aspect of the answers.
    Answer(u64),
    /// A peer's position, and a place in its code.
    Place(usize, u64),
}

#[derive(Default)]
pub(super) struct Features {
    wordings: Wordings,
}

impl Features {
    /// `all` has one item for each peer.
    pub fn of(&mut self, asked: &Asked, all: &[Observed]) -> Vec<Feature> {
        let core = asked.refusal.as_ref().map(|error| discriminant(&error.kind()));
        let (mut answers, mut verdicts, mut features) = (Vec::new(), Vec::new(), Vec::new());
        for (peer, Observed { told, rival, places, slow }) in all.iter().enumerate() {
            answers.extend(slow.as_ref().map(|slow| hash((peer, "slow", slow.piece()))));
            // The mutants of what a peer skips would mostly be skipped too.
            if matches!(told.answer, Answer::Skip(_)) {
                continue;
            }
            let reply = Reply { actual: told.answer.clone(), rival: rival.clone() };
            let verdict = (discriminant(&told.answer), reply.symptom(asked).map(|it| it as u8));
            let wording = self.wording(asked, &told.answer);
            let readings = told.readings.iter().map(|it| hash((peer, "reading", it.name())));
            let sites = differing_sites(asked, &reply).into_iter();

            // Paired with each other, the core's reasons and the peer's would reward inputs of many faults.
            answers.push(hash((peer, core, verdict)));
            answers.push(hash((peer, core.is_some(), verdict, wording)));
            answers.push(hash((
                peer,
                "signer",
                told.is_faulty,
                self.wordings.of(&told.detail, &asked.case),
            )));
            answers.extend(readings.chain(sites.map(|site| hash((peer, "site", site)))));
            features.extend(places.iter().map(|&place| Feature::Place(peer, place)));
            verdicts.push((peer, verdict));
        }
        answers.extend((!verdicts.is_empty()).then(|| hash((core.is_some(), verdicts))));
        features.extend(answers.into_iter().map(Feature::Answer));
        features.sort_unstable();
        features.dedup();
        features
    }

    fn wording(&mut self, asked: &Asked, answer: &Answer) -> Option<u64> {
        match answer {
            Answer::Reject { reason: words, .. } | Answer::Crash(words) | Answer::Died(words) => {
                let text =
                    [&template(words, &asked.case), answer.code().unwrap_or_default()].join(" ");
                self.wordings.of(&text, &asked.case)
            }
            _ => None,
        }
    }
}

/// The same in every run of one build. It is never stored.
pub(super) fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
