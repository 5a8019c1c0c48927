//! A verifier gets a request that we signed. After a refusal, it gets other bases signed.

use sigdiff_core::Role;

use super::faults::Kind;
use super::form::Form;
use super::live::{LiveRequest, base_under};
use super::quirks::{Effort, Quirks, needed};
use super::seen::Seen;
use super::signer::CHANGES_MEANING;
use super::wire::Wire;
use crate::case::sketch::{Part, Sketch};
use crate::case::{Answer, Case, Exchange, evaluate};
use crate::http::Body;
use crate::peer::transport::{Heard, Wanted};
use crate::profile::Evidence;
use crate::readings::{Applied, Derivation};
use crate::signing::{Notes, Signature};
use crate::support::error::Error;

/// How many other bases are sent at a time, and in all.
const AT_ONCE: usize = 6;
const MOST_QUICK_TRIES: usize = 40;
const MOST_THOROUGH_TRIES: usize = 160;

/// `case` made real and signed under `readings`, or why it cannot be sent.
pub(super) fn prepare(
    wire: Wire<'_>,
    case: &Case,
    quirks: &Quirks,
    readings: &[Applied],
) -> Result<(LiveRequest, Exchange), String> {
    let live = LiveRequest::new(wire, case, quirks.algorithm)?;
    let derivation = live.derivation();
    // `Host` and `Content-Length` are added as it is sent, so a case cannot lack them.
    let gains_a_field = absent_fields(&live.sketch) < absent_fields(&Sketch::of(case));
    let is_valid = evaluate(case).is_ok();
    let has_another_fault = !is_valid && live.is_malformed_unlike(case);
    if gains_a_field || derivation.under([]).is_some() != is_valid || has_another_fault {
        return Err(CHANGES_MEANING.into());
    }
    let (base, form) =
        (base_under(&derivation, readings).unwrap_or_default(), Form::of(&live, quirks));
    let request = live.to_verify(&form.write(&form.sign(wire.key(live.algorithm), &base)));
    Ok((live, request))
}

/// How many covered fields have no line.
fn absent_fields(sketch: &Sketch) -> usize {
    let Some(draft) = &sketch.draft else { return 0 };
    let fields = draft.list.components.iter().filter(|component| component.is_field());
    fields.filter(|field| !draft.lines.iter().any(|line| line.is_read_by(field))).count()
}

/// The answer to a request that was signed under `readings`. Nothing is searched or sent.
pub(super) fn read(
    wire: Wire<'_>,
    case: &Case,
    live: &LiveRequest,
    heard: &Heard,
    readings: &[Applied],
) -> Seen {
    let mut seen = match (verdict(heard.answer.clone()), &heard.wanted) {
        (Answer::Ok(_), _) => accepted(case, readings.into()),
        (refusal @ Answer::Reject { .. }, _) if case.is_as_written() => refusal.into(),
        (refusal @ Answer::Reject { .. }, Wanted::Base(wanted)) => {
            live.with_stand_ins(case, wanted).map_or(refusal, Answer::base).into()
        }
        (Answer::Reject { .. }, _) if is_refusal_demanded(wire, case, live) => {
            Seen::skip("its profile demands that it be refused")
        }
        (answer, _) => answer.into(),
    };
    seen.faults.extend(heard.is_unguarded.then(|| Kind::Unguarded.fault()));
    seen
}

/// The answer to a request that was signed as the core has it, or else to the first other base
/// that the verifier accepts.
pub(super) fn search(
    wire: Wire<'_>,
    case: &Case,
    live: &LiveRequest,
    heard: &Heard,
    quirks: &Quirks,
    effort: Effort,
) -> Result<Seen, Error> {
    let first = read(wire, case, live, heard, &[]);
    let Answer::Reject { reason, .. } = verdict(heard.answer.clone()) else { return Ok(first) };
    if case.is_as_written() || matches!(first.answer, Answer::Skip(_)) {
        return Ok(first);
    }
    let derivation = live.derivation();
    let found =
        |(readings, base): (_, String)| accepted(case, needed(&derivation, readings, &base));
    match &heard.wanted {
        Wanted::Unknown if quirks.mismatch.as_ref().is_none_or(|words| *words == reason) => {}
        Wanted::Unknown | Wanted::NoBase => return Ok(first),
        Wanted::Base(wanted) => {
            let mut bases = quirks.bases(&derivation, heard.suspects.clone(), effort);
            return Ok(bases.find(|(_, base)| base == wanted).map_or(first, found));
        }
    }
    // A refusal of what the core refuses too needs no explaining.
    let effort = if evaluate(case).is_ok() { effort } else { Effort::Known };
    let most = if effort == Effort::Thorough { MOST_THOROUGH_TRIES } else { MOST_QUICK_TRIES };
    let mut bases = quirks.bases(&derivation, heard.suspects.clone(), effort).take(most);
    // A server is spared the requests after the one that it accepts.
    let at_once = if wire.demands.is_server { 1 } else { AT_ONCE };
    for count in std::iter::once(1).chain(std::iter::repeat(at_once)) {
        let made = |one: (Vec<_>, _)| Some((prepare(wire, case, quirks, &one.0).ok()?.1, one));
        let (requests, tries): (Vec<_>, Vec<_>) =
            bases.by_ref().take(count).filter_map(made).unzip();
        let mut heard = wire.send(&requests)?;
        while heard.first().is_some_and(|heard| heard.is_void) {
            let anew = tries.iter().filter_map(|one| Some(made(one.clone())?.0));
            heard = wire.send(&Vec::from_iter(anew))?;
        }
        if let Some((one, _)) =
            tries.into_iter().zip(&heard).find(|(_, it)| is_accepted(&it.answer))
        {
            return Ok(found(one));
        }
        if heard.is_empty() || heard.iter().any(|heard| heard.answer.is_fatal()) {
            break;
        }
    }
    Ok(first)
}

pub(super) fn is_accepted(answer: &Answer) -> bool {
    answer.output().is_some_and(|output| output.verified == Some(true))
}

/// `{"verified":false}` is a refusal too.
pub(super) fn verdict(answer: Answer) -> Answer {
    match answer {
        Answer::Ok(_) if !is_accepted(&answer) => Answer::reject("not verified"),
        _ => answer,
    }
}

pub(super) fn accepted(case: &Case, readings: Vec<Applied>) -> Seen {
    let token = case.is_as_written().then(|| Sketch::of(case).token).flatten();
    if token.is_some_and(|token| !Part::Token.is_plain(&token)) {
        return Answer::described(Answer::MADE_UP).into();
    }
    let base = base_under(&Derivation::of(case), &readings);
    Seen { readings, ..base.map_or_else(|| Answer::described("accepted"), Answer::base).into() }
}

/// Whether a request with a sound base breaks a MUST of the profile that fitting could not meet.
fn is_refusal_demanded(wire: Wire<'_>, case: &Case, live: &LiveRequest) -> bool {
    let Exchange { message, label, .. } = &live.to_verify("");
    let Some(signature) = &Signature::read(message, label.as_deref(), &mut Notes::default()) else {
        return false;
    };
    let body = &Body::exact(message.body.clone().unwrap_or_default());
    let evidence = Evidence { message, request: None, body, signature, now: None };
    let breaches = wire.demands.policy.request.breaches(&evidence);
    let mut rules = breaches.iter().filter_map(|breach| breach.rule);
    message.status.is_none()
        && rules.any(|rule| Role::ALL.iter().any(|&role| rule.obliges(role)))
        && evaluate(case).is_ok()
}
