//! Asking cases, and holding each answer against its record.

use std::sync::Arc;

use crate::case::{Answer, Op};
use crate::explain::Changed;
use crate::gate::{Mark, MarkKind, Verdict, verdict};
use crate::judge::{Observation, Reply};
use crate::peer::{Question, Told, UnderTest};
use crate::suite::Posed;
use crate::support::error::Error;
use crate::support::interrupt::or_if_stopped;

/// A case, and its recorded answers. There are none if it has no record.
pub(super) type Recorded = (Arc<Posed>, Arc<[Mark]>);

pub(super) struct Answered {
    pub posed: Arc<Posed>,
    pub told: Told,
    rival: Option<Answer>,
    pub mark: Mark,
    pub recorded: Arc<[Mark]>,
    /// None if it has no record.
    pub verdict: Option<Verdict>,
    /// Another answer that the peer gave to it in this run.
    pub flipped: Option<Box<Mark>>,
}

/// Answers in order, to at least one case: it stops after an answer that cost a restart.
pub(super) fn ask(tested: &UnderTest, cases: &[Recorded]) -> Result<Vec<Answered>, Error> {
    let mut all = ask_once(tested, cases, true)?;
    let differs = |it: &Answered| it.verdict.is_some_and(|it| it != Verdict::Unchanged);
    // A death or a hang has been confirmed in a fresh process already.
    ask_again(
        tested,
        &mut all,
        |it| differs(it) && !it.is_fatal(),
        true,
        |first, second| {
            if second.verdict == Some(Verdict::Unchanged) || first.verdict == Some(Verdict::Mended)
            {
                *first = Answered { flipped: first.if_unlike(&second), ..second };
            }
        },
    )?;
    // A verifier that refuses what was signed as recorded may now read it in another way.
    let is_lost = |it: &Answered| {
        let was_accepted = it.recorded.iter().any(|mark| mark.kind == MarkKind::Result);
        let is_refused =
            it.posed.asked.case.op() == Op::Verify && it.mark.kind == MarkKind::Refusal;
        it.verdict == Some(Verdict::Changed) && was_accepted && is_refused
    };
    ask_again(tested, &mut all, is_lost, false, |first, searched| *first = searched)?;
    Ok(all)
}

/// As [`ask`], but a verifier's readings are sought anew. A check is then put as the peer reads
/// requests today.
pub(super) fn ask_afresh(tested: &UnderTest, cases: &[Recorded]) -> Result<Vec<Answered>, Error> {
    ask_once(tested, cases, false)
}

/// Asks a second time where a signature without a record failed. Some fail only by the luck of their
/// nonce or time, and such a case is recorded with both answers.
pub(super) fn confirm(tested: &UnderTest, all: &mut [Answered]) -> Result<(), Error> {
    let is_doubtful = |it: &Answered| {
        let Mark { kind, is_right, under, .. } = &it.mark;
        let has_failed = !is_right && under.is_empty() && *kind != MarkKind::Skip;
        it.verdict.is_none() && it.posed.asked.case.signed.is_some() && has_failed && !it.is_fatal()
    };
    let positions = Vec::from_iter((0..all.len()).filter(|&at| is_doubtful(&all[at])));
    let cases =
        positions.iter().map(|&at| (Arc::clone(&all[at].posed), [all[at].mark.stored()].into()));
    let again = or_if_stopped(ask_once(tested, &Vec::from_iter(cases), true), Vec::new())?;
    for (at, second) in positions.into_iter().zip(again) {
        all[at].flipped = second.if_unlike(&all[at]);
    }
    Ok(())
}

fn ask_once(
    tested: &UnderTest,
    cases: &[Recorded],
    as_recorded: bool,
) -> Result<Vec<Answered>, Error> {
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let questions = cases.iter().map(|(posed, recorded)| -> Question<'_> {
        let under = recorded.iter().map(|mark| &mark.under[..]).max_by_key(|under| under.len());
        (&posed.asked.case, under.filter(|_| as_recorded))
    });
    let told = tested.tell(&Vec::from_iter(questions))?;
    Ok(cases.iter().zip(told).map(|(case, told)| Answered::new(case.clone(), told)).collect())
}

/// A run that must stop keeps the first answers.
fn ask_again(
    tested: &UnderTest,
    all: &mut [Answered],
    is_chosen: impl Fn(&Answered) -> bool,
    as_recorded: bool,
    settle: impl Fn(&mut Answered, Answered),
) -> Result<(), Error> {
    let chosen = Vec::from_iter(all.iter_mut().filter(|it| is_chosen(it)));
    let cases = chosen.iter().map(|it| (Arc::clone(&it.posed), Arc::clone(&it.recorded)));
    let again = or_if_stopped(ask_once(tested, &Vec::from_iter(cases), as_recorded), Vec::new())?;
    chosen.into_iter().zip(again).for_each(|(first, second)| settle(first, second));
    Ok(())
}

impl Answered {
    pub fn new((posed, recorded): Recorded, (told, rival): (Told, Option<Answer>)) -> Self {
        let Told { answer, readings, detail, is_faulty } = told;
        let reply = Reply { actual: answer, rival };
        let mark = Mark::of(&posed.asked, &reply).signed(&readings, &detail, is_faulty);
        let verdict = (!recorded.is_empty()).then(|| verdict(&posed.asked, &recorded, &mark));
        let told = Told { answer: reply.actual, readings, detail, is_faulty };
        Self { posed, told, rival: reply.rival, mark, recorded, verdict, flipped: None }
    }

    pub fn reply(&self) -> Reply {
        Reply { actual: self.told.answer.clone(), rival: self.rival.clone() }
    }

    pub fn observation(&self) -> Observation {
        Observation { asked: self.posed.asked.clone(), reply: self.reply() }
    }

    pub fn is_fatal(&self) -> bool {
        self.told.answer.is_fatal() || self.rival.as_ref().is_some_and(Answer::is_fatal)
    }

    /// Whether `--accept` has nothing to write of it. After a correction in the core, an unchanged
    /// answer may have become right or wrong.
    pub fn is_as_recorded(&self) -> bool {
        self.verdict == Some(Verdict::Unchanged)
            && self.flipped.is_none()
            && self.recorded.iter().any(|then| then.is_right == self.mark.is_right)
    }

    /// What `--accept` records.
    pub fn marks(&self) -> Vec<Mark> {
        let is_unsteady = self.verdict == Some(Verdict::Unchanged) && self.recorded.len() > 1;
        let mut marks = if is_unsteady { self.recorded.to_vec() } else { vec![self.mark.stored()] };
        marks.extend(self.flipped.iter().map(|mark| mark.stored()));
        marks.sort();
        marks.dedup();
        marks
    }

    /// None unless it turns the run red.
    pub fn changed(&self) -> Option<Changed> {
        (self.verdict == Some(Verdict::Changed)).then(|| Changed {
            seen: self.observation(),
            then: self.recorded[0].clone(),
            now: self.mark.clone(),
            was: None,
            name: None,
            witness: None,
        })
    }

    fn if_unlike(&self, other: &Self) -> Option<Box<Mark>> {
        let is_same = verdict(&self.posed.asked, &[other.mark.stored()], &self.mark);
        (is_same != Verdict::Unchanged).then(|| self.mark.clone().into())
    }
}
