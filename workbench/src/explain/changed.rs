//! Saying what changed: from which answer to which, on how many cases, and the smallest of them.

use std::collections::BTreeMap;

use super::cause::Attributed;
use super::causes::Knowledge;
use super::classify::between;
use super::deviation::{Deviation, Evidence, Stated};
use crate::case::{Answer, Op};
use crate::gate::{Mark, MarkKind, Witness};
use crate::judge::{Observation, ruling};
use crate::peer::UnderTest;
use crate::store::behaviour::ChangedAnswers;
use crate::store::{Finding, Kind};

const ACCEPT_IF_MEANT: &str = "If that is meant, record it with --accept.";

/// A recorded answer that turned the run red.
#[derive(Clone)]
pub(crate) struct Changed {
    pub seen: Observation,
    pub then: Mark,
    pub now: Mark,
    /// The recorded answer in full, where a baseline has it.
    pub was: Option<Answer>,
    /// Of a check or another named case.
    pub name: Option<String>,
    /// What it showed, if it is a pinned case.
    pub witness: Option<Witness>,
}

/// Lays the changes to a cause. One that is accepted has a witness that shows nothing new, so it
/// gets a second finding, of the smallest changed case.
pub(super) fn blame(
    known: Knowledge<'_>,
    cause: &mut Attributed,
    changes: &[&Changed],
) -> Option<Attributed> {
    let had_no_result = |it: &&Changed| !it.then.is_right && it.then.kind != MarkKind::Result;
    if cause.finding.new {
        let own = changes.iter().find(|it| *it.seen.case() == cause.finding.case);
        cause.finding.was = own.and_then(|changed| changed.recorded_answer());
        cause.changes = summed(changes);
        cause.is_uncovered = changes.iter().all(had_no_result);
        return None;
    }
    let weighed = changes.iter().map(|changed| {
        (known.account(&changed.seen).ruling(&cause.deviation, &changed.seen), changed)
    });
    let ((rule, standing), worst) =
        weighed.min_by_key(|((_, standing), it)| (*standing, it.size()))?;
    let finding = Finding {
        cause: cause.finding.cause.clone(),
        part: cause.finding.part.clone(),
        rule,
        standing,
        ..worst.finding(&known.questioner.tested, changes.len())
    };
    Some(Attributed {
        changes: summed(changes),
        // Of two mistakes in one answer, one may be mended.
        is_uncovered: changes.iter().all(|it| !it.then.is_right),
        lasts: false,
        ..Attributed::new(finding, cause.deviation.clone())
    })
}

/// A finding for each kind of change that shows no cause, such as a skip in place of an answer.
pub(super) fn without_a_cause(tested: &UnderTest, changes: &[&Changed]) -> Vec<Attributed> {
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for &changed in changes {
        let (case, cause) = (changed.seen.case(), changed.witness.as_ref().map(|it| &it.cause));
        alike.entry((changed.wording(), case.op(), case.profile, cause)).or_default().push(changed);
    }
    let attributed = |(((id, title), ..), changes): (((&str, &str), _, _, _), Vec<&Changed>)| {
        let smallest = changes.iter().min_by_key(|it| it.size())?;
        let mut finding = smallest.finding(tested, changes.len());
        (finding.cause, finding.is_regression) = (Some(id.into()), true);
        if let Some(Witness { cause, part, kind, .. }) = smallest.witness.clone() {
            (finding.cause, finding.part, finding.kind) = (cause, part, kind);
        }
        Some(Attributed { changes: summed(&changes), ..stated(finding, id, title) })
    };
    alike.into_iter().filter_map(attributed).collect()
}

/// A finding for a record whose questions can no longer be put. `seen` stands for all of them.
pub(crate) fn of_setup(
    tested: &UnderTest,
    seen: Observation,
    title: &str,
    count: usize,
) -> Attributed {
    const ID: &str = "changed:setup";
    let Observation { asked, reply } = seen;
    let finding =
        Finding::new(&tested.info.name, asked.case, Kind::Differs, asked.core, reply.actual);
    let finding =
        Finding { cause: Some(ID.into()), count: count as u64, is_regression: true, ..finding };
    stated(finding, &format!("{ID} {title}"), title)
}

fn stated(finding: Finding, id: &str, title: &str) -> Attributed {
    let (id, title, mend) = (id.into(), title.into(), ACCEPT_IF_MEANT.into());
    let evidence = Evidence::Stated(Stated { id, title, mend, readings: Vec::new() });
    Attributed { lasts: false, ..Attributed::new(finding, Deviation::Unpredicted(evidence)) }
}

/// The commonest first.
pub(super) fn summed(changes: &[&Changed]) -> Vec<ChangedAnswers> {
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for &changed in changes {
        let [from, to] =
            [&changed.then, &changed.now].map(|it| it.in_words(changed.seen.case().op()));
        alike.entry((from, to)).or_default().push(changed);
    }
    let sum = |((from, to), changes): (_, Vec<&Changed>)| {
        let case = changes.iter().min_by_key(|it| it.size())?.seen.case().clone();
        let names = changes.iter().filter_map(|it| it.name.clone()).collect();
        Some(ChangedAnswers { from, to, count: changes.len() as u64, case, names })
    };
    let mut all = Vec::from_iter(alike.into_iter().filter_map(sum));
    all.sort_by_key(|it| std::cmp::Reverse(it.count));
    all
}

impl Changed {
    fn size(&self) -> usize {
        self.seen.case().to_string().len()
    }

    fn recorded_answer(&self) -> Option<Answer> {
        let Mark { kind, is_right, code, .. } = self.then.clone();
        self.was.clone().or_else(|| match kind {
            MarkKind::Result => {
                self.seen.asked.core.output().filter(|_| is_right).cloned().map(Answer::Ok)
            }
            MarkKind::Refusal => Some(Answer::Reject { reason: String::new(), code }),
            MarkKind::Crash => Some(Answer::Crash(String::new())),
            MarkKind::Hang => Some(Answer::Timeout(String::new())),
            MarkKind::Skip => Some(Answer::Skip(String::new())),
        })
    }

    fn finding(&self, tested: &UnderTest, count: usize) -> Finding {
        let Observation { asked, reply } = self.seen.clone();
        let symptom = self.seen.symptom();
        let kind = symptom.map_or(Kind::Differs, Kind::of);
        let mut finding =
            Finding::new(&tested.info.name, asked.case, kind, asked.core, reply.actual);
        if symptom.is_some() && self.name.is_none() {
            (finding.rule, finding.standing) = ruling(&self.seen);
        }
        Finding {
            count: count as u64,
            between: between(tested, &self.seen),
            was: self.recorded_answer(),
            skipped: self.now.kind == MarkKind::Skip,
            ..finding
        }
    }

    /// The id and title of a change that shows no cause.
    fn wording(&self) -> (&'static str, &'static str) {
        use MarkKind::{Refusal, Result, Skip};
        match (self.seen.case().op(), self.then.kind, self.now.kind) {
            (.., Skip) => ("changed:skips", "Skips cases that it used to answer"),
            (Op::Verify, Refusal, Result) => {
                ("changed:accepts", "Accepts requests that it used to refuse")
            }
            (Op::Sign, Result, Result) if self.then.detail != self.now.detail => {
                ("changed:covers", "Signs other components or parameters than it used to")
            }
            (_, Result, Result) if self.then.detail != self.now.detail => {
                ("changed:keys", "Leaves out a key of its result that it used to give")
            }
            (_, Refusal, Refusal) => ("changed:code", "Refuses with another code than it used to"),
            _ => ("changed:answer", "Gives other answers than were recorded"),
        }
    }
}
