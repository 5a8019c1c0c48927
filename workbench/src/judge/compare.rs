//! Telling whether two answers diverge.

use std::sync::OnceLock;

use sigdiff_core::{ErrorKind, Profile, Role, Rule, Standing};

use crate::case::sketch::{Line, Part, Sketch, UrlParts};
use crate::case::{Answer, Case, Evaluation, Input, answer_of, evaluate, refusal_of_change};
use crate::traits::{self, TraitSet};

/// AdCP's code for a request with no signature at all. The core takes that for a malformed one.
const UNSIGNED: &str = "request_signature_required";

/// How an answer diverges from the one that it is held against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symptom {
    Differs,
    Accepts,
    Rejects,
    WrongCode,
    Crash,
    Timeout,
}

impl Symptom {
    /// A crash or a timeout, which no known difference excuses.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Crash | Self::Timeout)
    }
}

pub(crate) fn symptom(expected: &Answer, actual: &Answer) -> Option<Symptom> {
    match (expected, actual) {
        (Answer::Timeout(_), _) | (_, Answer::Timeout(_)) => Some(Symptom::Timeout),
        (Answer::Crash(_) | Answer::Died(_), _) | (_, Answer::Crash(_) | Answer::Died(_)) => {
            Some(Symptom::Crash)
        }
        (Answer::Skip(_), _) | (_, Answer::Skip(_)) => None,
        (Answer::Ok(expected), Answer::Ok(actual)) => {
            expected.shared(actual).any(|(_, a, b)| a != b).then_some(Symptom::Differs)
        }
        (Answer::Ok(_), _) => Some(Symptom::Rejects),
        (_, Answer::Ok(_)) => Some(Symptom::Accepts),
        _ => expected
            .code()
            .zip(actual.code())
            .is_some_and(|(a, b)| a != b)
            .then_some(Symptom::WrongCode),
    }
}

/// The core is excused nothing: it must give a stored answer, and any code that this has.
pub(crate) fn is_exactly(expected: &Answer, core: &Answer) -> bool {
    symptom(expected, core).is_none() && expected.code().is_none_or(|_| core.code().is_some())
}

/// A case with the core's answer.
#[derive(Clone, Debug)]
pub(crate) struct Asked {
    pub case: Case,
    pub core: Answer,
    pub refusal: Option<sigdiff_core::Error>,
    /// Every peer that diverges on the case needs them.
    traits: OnceLock<TraitSet>,
}

impl Asked {
    pub fn new(case: Case) -> Self {
        let evaluation = evaluate(&case);
        Self::evaluated(case, evaluation)
    }

    pub fn evaluated(case: Case, evaluation: Evaluation) -> Self {
        Self {
            core: refusal_of_change(&case).unwrap_or_else(|| answer_of(&evaluation)),
            case,
            refusal: evaluation.err(),
            traits: OnceLock::new(),
        }
    }

    pub fn traits(&self) -> &TraitSet {
        self.traits.get_or_init(|| traits::detect(&self.case))
    }

    /// How two answers to this case diverge, in what a spec could settle.
    pub(super) fn symptom(&self, expected: &Answer, actual: &Answer) -> Option<Symptom> {
        symptom(expected, actual).filter(|&symptom| match symptom {
            Symptom::Crash | Symptom::Timeout => true,
            Symptom::Rejects | Symptom::WrongCode if self.case.is_as_written() => false,
            Symptom::WrongCode if !self.has_one_right_code() => false,
            Symptom::WrongCode if actual.code() == Some(UNSIGNED) && self.is_unsigned() => false,
            _ => !self.is_past_limit(),
        })
    }

    fn is_unsigned(&self) -> bool {
        let draft = Sketch::of(&self.case).draft.filter(|_| self.case.role == Role::Verifier);
        draft.is_some_and(|it| !it.lines.iter().any(Line::is_envelope))
    }

    pub fn has_one_right_code(&self) -> bool {
        !self.has_no_fixed_code() && !self.has_two_right_codes()
    }

    /// AdCP names no code for a component that RFC 9421 cannot resolve.
    fn has_no_fixed_code(&self) -> bool {
        use Rule::*;
        let is_of_rfc9421 = |rule| {
            matches!(
                rule,
                ComponentDuplicate
                    | ComponentName
                    | ComponentParams
                    | FieldValue
                    | FieldSf
                    | Derived
                    | QueryParam
                    | BaseAscii
            )
        };
        // One may lie behind a fault that only AdCP knows, and no spec orders the checks.
        let behind = || evaluate(&self.case.with_profile(Profile::Rfc9421)).err();
        self.refusal.as_ref().is_some_and(|error| {
            // A parser of RFC 9651 takes such parameters, and may then refuse for any other reason.
            let is_newer = error.rule() == Params && error.standing() == Standing::Open;
            is_newer
                || is_of_rfc9421(error.rule())
                || behind().is_some_and(|it| is_of_rfc9421(it.rule()))
        })
    }

    /// Whether a message is at fault both in its URL and elsewhere. No spec orders those checks,
    /// so either code is right.
    fn has_two_right_codes(&self) -> bool {
        let mut sketch = Sketch::of(&self.case);
        let (Some(draft), Some(url)) = (&mut sketch.draft, &mut sketch.url) else { return false };
        let url = std::mem::replace(url, UrlParts::plain());
        let mut other_hosts = draft
            .lines
            .iter_mut()
            .filter(|line| line.names_authority() && !line.mirrors_url())
            .peekable();
        // A stricter peer may also refuse a URL that the core takes.
        let url_is_suspect = other_hosts.peek().is_some()
            || !super::refusal::is_adcp_url(self.case.profile, &url)
            || evaluate(&self.case.with_input(Input::Url(url.join()))).is_err();
        other_hosts.for_each(Line::mirror_url);
        // A raw non-ASCII host had the other code before AdCP 3.2.4.
        let is_also_not_ascii = !url[Part::Host].is_ascii()
            && self.refusal.as_ref().is_some_and(|error| error.kind() != ErrorKind::NonAsciiHost);
        url_is_suspect && (is_also_not_ascii || evaluate(&sketch.to_case()).is_err())
    }

    /// The core's limits are no spec's, so past them only a crash or a timeout counts.
    pub fn is_past_limit(&self) -> bool {
        self.refusal.as_ref().is_some_and(|error| error.rule() == Rule::Limits)
    }
}

/// The peer's answer, and its rival's where two peers are compared with each other.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reply {
    pub actual: Answer,
    pub rival: Option<Answer>,
}

impl Reply {
    /// The answer that `actual` is held against.
    pub fn standard<'a>(&'a self, asked: &'a Asked) -> &'a Answer {
        self.rival.as_ref().unwrap_or(&asked.core)
    }

    pub fn symptom(&self, asked: &Asked) -> Option<Symptom> {
        asked.symptom(self.standard(asked), &self.actual)
    }

    /// Whether it was judged at all. A skip is neither agreement nor divergence.
    pub fn is_compared(&self, asked: &Asked) -> bool {
        let standard = self.standard(asked);
        let is_skipped =
            [standard, &self.actual].iter().any(|answer| matches!(answer, Answer::Skip(_)));
        let shares_nothing = standard
            .output()
            .zip(self.actual.output())
            .is_some_and(|(a, b)| a.shared(b).next().is_none());
        self.symptom(asked).is_some() || !(is_skipped || shares_nothing || asked.is_past_limit())
    }

    pub fn is_fatal(&self) -> bool {
        self.actual.is_fatal() || self.rival.as_ref().is_some_and(Answer::is_fatal)
    }
}

/// A case with every answer to it.
#[derive(Clone, Debug)]
pub(crate) struct Observation {
    pub asked: Asked,
    pub reply: Reply,
}

impl Observation {
    pub fn case(&self) -> &Case {
        &self.asked.case
    }

    pub fn symptom(&self) -> Option<Symptom> {
        self.reply.symptom(&self.asked)
    }
}
