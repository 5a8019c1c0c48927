//! The base that a message gives, with each of the core's refusals as a problem.

use sigdiff_core::{Code, Error, ErrorKind, Profile, Role, Rule};

use super::capitals;
use super::cavage::Cavage;
use crate::case::sketch::{List, Sketch};
use crate::case::{BaseInput, Case, Input, evaluate};
use crate::readings::{Applied, Derivation, check_left_out};
use crate::signing::{Check, Notes, Signature, Step};
use crate::support::text::brief;

/// How many components are derived one by one, to find those behind the first that fails.
const MOST_ALONE: usize = 64;

pub(super) struct Received {
    pub derivation: Derivation,
    /// What it takes to get a base: checks that are left out, and the signer's evident layout.
    pub known: Vec<Applied>,
    pub base: Option<String>,
    /// Whether the base has every covered value.
    pub is_whole: bool,
}

impl Received {
    pub fn of(
        input: &BaseInput,
        signature: &Signature,
        profile: Profile,
        notes: &mut Notes,
    ) -> Self {
        let mut message = signature.with_plain_token(&input.message);
        let spelling = capitals::mend(&mut message, signature, notes);
        let input = BaseInput { message, ..input.clone() };
        Self::of_case(
            &Case::new(profile, Role::Verifier, Input::Base(Box::new(input))),
            spelling.as_ref(),
            notes,
        )
    }

    pub fn of_cavage(cavage: &Cavage, notes: &mut Notes) -> Self {
        let input = Input::Base(Box::new(cavage.input.clone()));
        Self::of_case(
            &Case::new(Profile::Rfc9421, Role::Signer, input),
            Some(&cavage.layout),
            notes,
        )
    }

    fn of_case(case: &Case, layout: Option<&Applied>, notes: &mut Notes) -> Self {
        let evaluation = evaluate(case).map(|derived| derived.output);
        let derivation = Derivation::evaluated(case, evaluation.clone());
        let refusals =
            evaluation.err().map(|first| refusals(first, &derivation.sketch)).unwrap_or_default();
        refusals.iter().for_each(|error| note(error, notes));
        let left_out = refusals.iter().map(|error| check_left_out(error.kind()));
        let known = Vec::from_iter(left_out.chain(layout.cloned()));
        let is_unreadable =
            derivation.sketch.draft.as_ref().is_none_or(|draft| draft.list.broken.is_some())
                || refusals.iter().any(|error| {
                    error.rule() == Rule::Limits || error.kind() == ErrorKind::MalformedParams
                });
        let base = (!is_unreadable).then(|| derivation.under(&known)?.base).flatten();
        let is_whole =
            base.is_some() && known.iter().all(|check| check.name() != "missing-as-empty");
        Self { derivation, known, base, is_whole }
    }
}

/// The core stops at its first refusal, so it is asked again for each component.
fn refusals(first: Error, sketch: &Sketch) -> Vec<Error> {
    let mut all = vec![first];
    let Some(draft) = sketch.draft.as_ref().filter(|_| all[0].rule() != Rule::Limits) else {
        return all;
    };
    let mut alone = Sketch { role: Role::Signer, ..sketch.clone() };
    for component in draft.list.components.iter().take(MOST_ALONE) {
        let list = List { components: vec![component.clone()], ..List::default() };
        alone.draft.iter_mut().for_each(|draft| draft.list.clone_from(&list));
        let is_new = |error: &Error| {
            let is_of_url = error.component().is_some_and(|name| name.starts_with("\"@"));
            !all.iter().any(|known| {
                known.kind() == error.kind()
                    && (is_of_url || known.component() == error.component())
            })
        };
        let error = evaluate(&alone.to_case()).err().filter(is_new);
        all.extend(error);
    }
    all
}

fn note(error: &Error, notes: &mut Notes) {
    use Rule::*;
    let check = match (error.rule(), error.kind()) {
        (_, ErrorKind::RepeatedDigestAlgorithm) | (AdcpDigest, _) => Check::Digest,
        (TokenAlphabet | TokenMixed | TokenLength | TokenPadding, _)
            if error.component().is_some() =>
        {
            Check::Digest
        }
        (TokenAlphabet | TokenMixed | TokenLength | TokenPadding, _) => Check::Syntax,
        (_, ErrorKind::SeveralContentTypes) => Check::Component,
        (
            Params | SignaturePair | AdcpDuplicates | ComponentDuplicate | ComponentName | Limits,
            _,
        ) => Check::Syntax,
        _ => Check::Component,
    };
    let step =
        if error.code() == Some(Code::TargetUriMalformed) { Step::TargetUri } else { Step::Parse };
    if check == Check::Digest
        && notes.problems.iter().any(|known| (known.check, known.step) == (check, step))
    {
        return;
    }
    let lead = match check {
        Check::Component => "A covered component cannot be derived",
        Check::Digest => "`Content-Digest` is malformed",
        _ => "The signature fields are malformed",
    };
    let has_underscore = error.component().is_some_and(|name| name.contains('_'));
    let mend = match error.kind() {
        ErrorKind::MissingField if has_underscore => {
            "nginx drops a field with `_` in its name. Rename the field, or set `underscores_in_headers on`."
        }
        ErrorKind::MissingField => {
            "If the signer sends it, find the client, proxy or logger that drops it."
        }
        ErrorKind::NoRelatedRequest => "Give the request to --request.",
        ErrorKind::RequestOnly => "In a response, write `;req` after a component of the request.",
        ErrorKind::UnknownFieldType => "Give its type to --field-type.",
        ErrorKind::MissingSignature => {
            "Send both fields, with the same label. If a logger hides `Signature`, log it: it is no secret."
        }
        ErrorKind::InvalidFieldName => "Write field names in lowercase in `Signature-Input`.",
        ErrorKind::MalformedParams
        | ErrorKind::NotAnInnerList
        | ErrorKind::ComponentNotString
        | ErrorKind::ParamType => {
            r#"The form is `sig1=("@method" "content-type");created=1700000000;keyid="name"`."#
        }
        _ => "",
    };
    let problem =
        notes.problem(check, step, format!("{lead}: {}.", brief(&error.to_string(), 300)));
    problem.mend = (!mend.is_empty()).then(|| mend.into());
}
