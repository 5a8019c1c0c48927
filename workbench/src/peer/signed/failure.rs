//! A wrong answer that no base shows, in words.

use sigdiff_core::{Rule, Standing};

use super::quirks::Mistake;
use super::seen::Fault;
use super::side::cause_of;
use crate::case::{Answer, Case, Op, core_answer};
use crate::signing::Algorithm;
use crate::store::{Kind, Ordinary};
use crate::suite::checks::{Check, ESCAPED_PATH, Variant};

/// A finding, with its part of a behaviour.
#[derive(Clone)]
pub(crate) struct Failure {
    pub cause: String,
    /// The named cases that show it.
    pub names: Vec<String>,
    /// The same for failures that one change to the code would end.
    pub behaviour: String,
    pub title: String,
    pub mend: String,
    /// The names of those that account for it.
    pub readings: Vec<String>,
    pub kind: Kind,
    pub rule: Option<Rule>,
    pub standing: Standing,
    /// A request is accepted that its signer did not make, or no longer stands behind.
    pub harmful: bool,
    pub count: u64,
    pub ordinary: Ordinary,
    pub case: Case,
    /// The other request that a signature covers.
    pub partner: Option<Case>,
    pub expected: Answer,
    pub actual: Answer,
}

impl Failure {
    pub(super) fn new(cause: String, title: String, case: &Case, actual: &Answer) -> Self {
        let kind = match actual {
            Answer::Ok(_) => Kind::Differs,
            Answer::Crash(_) | Answer::Died(_) => Kind::Crash,
            Answer::Timeout(_) => Kind::Timeout,
            _ => Kind::Rejects,
        };
        Self {
            behaviour: cause.clone(),
            cause,
            names: Vec::new(),
            title,
            mend: String::new(),
            readings: Vec::new(),
            kind,
            rule: None,
            standing: Standing::Open,
            harmful: false,
            count: 1,
            ordinary: Ordinary::default(),
            case: case.clone(),
            partner: None,
            expected: core_answer(case),
            actual: actual.clone(),
        }
    }

    /// `answer` must be a wrong one.
    pub(super) fn of_variant(variant: &Variant, case: &Case, answer: &Answer) -> Self {
        let (what, check) = (&variant.what, variant.check);
        let failure = Self::new(cause_of(variant), String::new(), case, answer);
        if failure.kind.is_failure() {
            let right = if check.is_to_accept() { "accept" } else { "refuse" };
            let title = format!("{} on {what}, where it should {right}", failure.verb());
            return Self { title, behaviour: format!("must-refuse:{}", failure.kind), ..failure };
        }
        let cite = variant.basis.as_ref().map(|it| &it.cite).filter(|cite| !cite.is_empty());
        let mend = match &*variant.name {
            ESCAPED_PATH => "Take the path as it is sent, and not as the router has decoded it.",
            _ => check.text().mend,
        };
        let failure = Self {
            mend: mend.to_owned() + &cite.map(|it| format!(" ({it})")).unwrap_or_default(),
            standing: variant.basis.as_ref().map_or(Standing::Open, |basis| basis.standing),
            readings: variant.reading.iter().map(|&name| name.into()).collect(),
            ..failure
        };
        if let Some(group) = variant.group.strip_prefix("accepts-") {
            return Self {
                title: format!("Refuses {what}"),
                behaviour: format!("should-accept:{group}"),
                ..failure
            };
        }
        use Check::{BadSignature, ChangedComponent, ChangedParameter, Unsigned, WrongAlgorithm};
        let is_forged = matches!(
            check,
            Unsigned | BadSignature | WrongAlgorithm | ChangedComponent | ChangedParameter
        );
        let is_collision = is_forged && variant.is_harmful;
        Self {
            title: format!("Accepts {what}"),
            behaviour: format!("must-refuse:{}", variant.group),
            kind: if is_collision { Kind::Collision } else { Kind::Accepts },
            harmful: variant.is_harmful,
            partner: is_collision.then(|| super::probes::with_change(case, None)),
            ..failure
        }
    }

    pub(super) fn of_fault(fault: &Fault, case: &Case) -> Self {
        let Fault { title, mend, rule, standing, .. } = fault.clone();
        let actual = Answer::described(&format!("{}{}", title[..1].to_lowercase(), &title[1..]));
        Self { mend, rule, standing, ..Self::new(behaviour_of_fault(fault), title, case, &actual) }
    }

    /// `families` names the algorithms that fail alike.
    pub(super) fn of_algorithm(
        (algorithm, families): (Algorithm, &str),
        mistake: Option<&Mistake>,
        case: &Case,
        answer: &Answer,
    ) -> Self {
        let title = match (case.op(), mistake) {
            (Op::Sign, Some(Mistake { what, .. })) => {
                format!("With {families}, its signature {what}")
            }
            (_, Some(Mistake { what, .. })) => {
                format!(
                    "Refuses {families} signatures in the RFC's format, and wants one that {what}"
                )
            }
            (Op::Sign, None) => format!("Makes no valid signature with {algorithm}"),
            (_, None) => format!("Accepts no valid signature with {algorithm}"),
        };

        let failure = Self::new(format!("algorithm:{algorithm}"), title, case, answer);
        let mut failure =
            Self { standing: Standing::Required, rule: Some(Rule::Algorithm), ..failure };
        if let Some(Mistake { name, what, mend }) = mistake {
            failure.behaviour = behaviour_of_mistake(case.op(), name);
            (failure.readings, failure.mend) =
                (name.split('+').map(String::from).collect(), mend.clone());
            if case.op() == Op::Sign {
                failure.actual = Answer::described(&format!("a signature that {what}"));
            }
        }
        failure
    }

    /// How it fails on a request that it should take, as a title starts.
    pub(super) fn verb(&self) -> &'static str {
        match self.kind {
            Kind::Crash => "Throws",
            Kind::Timeout => "Hangs",
            _ => "Refuses",
        }
    }
}

pub(super) fn behaviour_of_mistake(op: Op, name: &str) -> String {
    format!("algorithm:{op}-{name}")
}

pub(super) fn behaviour_of_fault(fault: &Fault) -> String {
    format!("signer:{}", fault.name)
}

pub(super) fn family(algorithm: Algorithm) -> &'static str {
    match algorithm {
        Algorithm::Ed25519 => "Ed25519",
        Algorithm::EcdsaP256Sha256 | Algorithm::EcdsaP384Sha384 => "ECDSA",
        Algorithm::RsaPssSha512 => "RSA-PSS",
        Algorithm::RsaV15Sha256 => "RSA v1.5",
        Algorithm::HmacSha256 => "HMAC",
    }
}
