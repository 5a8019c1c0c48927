//! Answers for the record: asked anew each time, and the same whatever was asked before.

use super::faults::Fault;
use super::habits::Effort;
use super::{PIECE, Seen, SignedLink, changes, signer, verifier};
use crate::case::{Answer, Case, Op};
use crate::peer::{Question, Told};
use crate::support::error::Error;

impl SignedLink {
    /// The questions share an operation and a profile, and all or none have readings or a change.
    pub(super) fn tell_signed(&self, questions: &[Question<'_>]) -> Result<Vec<Told>, Error> {
        self.failure().take().map_or(Ok(()), Err)?;
        let (first, readings) = questions[0];
        let (side, wire) = (self.side(first.op(), first.profile)?, self.wire());
        let (memory, habits) = (&mut *side.memory(), &side.first_habits);
        let effort = if side.opening.start.is_some() { Effort::Quick } else { Effort::Habits };
        if let Some(name) = first.change() {
            let act = changes::named(name).map(|change| change.act);
            let told = match act.zip(readings) {
                Some((act, it)) => act.send(wire, first, habits, it)?.map(|one| (one, it.into())),
                None => act.map_or(Ok(None), |it| it.put_to(wire, first, &mut memory.habits))?,
            };
            let skip = || (Answer::Skip("the request fails without the change".into()), vec![]);
            let (answer, readings) = told.unwrap_or_else(skip);
            return Ok(vec![Told { readings, ..answer.into() }]);
        }
        let questions = &questions[..questions.len().min(PIECE)];
        let prepared = Vec::from_iter(questions.iter().map(|&(case, readings)| {
            if let Some(Answer::Skip(why)) = side.skip(case) {
                return Err(why);
            }
            match case.op() {
                Op::Sign => signer::prepare(wire, case, habits),
                _ => verifier::prepare(wire, case, habits, readings.unwrap_or_default()),
            }
        }));
        let requests = prepared.iter().flatten().map(|(_, request)| request.clone());
        let mut heard = wire.send(&Vec::from_iter(requests))?.into_iter();
        let mut all = Vec::new();
        for (&(case, readings), prepared) in questions.iter().zip(prepared) {
            let seen = match (prepared, case.op()) {
                (Err(why), _) => Answer::Skip(why).into(),
                (Ok((real, _)), op) => match (heard.next(), op, readings) {
                    (None, ..) => break,
                    (Some(heard), Op::Sign, Some(readings)) => {
                        signer::read(case, &real, heard.answer, habits, effort, readings)
                    }
                    (Some(heard), Op::Sign, None) => {
                        signer::read(case, &real, heard.answer, &memory.habits, effort, &[])
                    }
                    (Some(heard), _, Some(readings)) => {
                        verifier::read_as_recorded(case, &real, heard, readings)
                    }
                    (Some(heard), ..) => {
                        verifier::read(wire, case, &real, heard, &memory.habits, effort)?
                    }
                },
            };
            memory.habits.learn(&seen.readings);
            memory.note(case, &seen.faults);
            all.push(told(case, seen));
        }
        Ok(all)
    }
}

fn told(case: &Case, Seen { answer, readings, faults }: Seen) -> Told {
    let name = |fault: &Fault| fault.row(case.profile).name;
    let detail = Vec::from_iter(faults.iter().map(name)).join(" ");
    Told { answer, readings, detail, is_faulty: !faults.is_empty() }
}
