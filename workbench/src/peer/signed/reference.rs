//! The core as a signer and a verifier.

use std::sync::{Arc, LazyLock, Mutex};

use sigdiff_core::Role;

use super::live::encoded;
use crate::case::{Answer, BaseInput, Case, Exchange, Input, Op, core_answer};
use crate::http::Body;
use crate::profile::{Policy, Replay};
use crate::signing::{Algorithm, Key, TestKey};
use crate::suite::checks::edits::now;
use crate::support::named::Named as _;
use crate::support::nonces::Nonces;
use crate::support::parallel::locked;
use crate::verify::{Options, verify};

/// What a right signer or verifier says.
pub fn answer(request: &Exchange) -> Answer {
    let mut names = [request.profile_name(), request.profile.name()].into_iter();
    let strict = names.find_map(Policy::strict_built_in);
    answer_under(request, &strict.expect("each of the core's profiles has a file"))
}

/// `policy` is a [strict](Policy::strict) one.
pub(crate) fn answer_under(request: &Exchange, policy: &Arc<Policy>) -> Answer {
    let Exchange { message, request: related, field_types, label, .. } = request.clone();
    let input = BaseInput { message, request: related, field_types, signature_params: None, label };
    match request.op {
        Op::Sign => sign(request, input),
        _ => check(request, &input, policy),
    }
}

fn sign(request: &Exchange, input: BaseInput) -> Answer {
    let key = Algorithm::named(&request.key.alg).map(TestKey::of).ok();
    let is_given = |key: &&TestKey| {
        ["d", "k"].iter().all(|part| key.private_jwk()[part] == request.key.jwk[part])
    };
    let Some((key, wishes)) = key.filter(is_given).zip(request.wishes.as_ref()) else {
        return Answer::Skip("it needs `components`, and one of the test keys".into());
    };
    let (list, label) = (wishes.signature_params(), request.label.as_deref().unwrap_or("sig1"));
    let input = Box::new(BaseInput { signature_params: Some(list.clone()), ..input });
    let answer = core_answer(&Case::new(request.profile, Role::Signer, Input::Base(input)));
    let Some(base) = answer.output().and_then(|output| output.base.as_ref()) else { return answer };
    let token = encoded(&key.sign(base.as_bytes()), request.profile);
    Answer::signed([
        ("Signature-Input".into(), format!("{label}={list}")),
        ("Signature".into(), format!("{label}=:{token}:")),
    ])
}

fn check(request: &Exchange, input: &BaseInput, policy: &Arc<Policy>) -> Answer {
    let keys = [Key::from_jwk(&request.key.jwk)];
    let case = Case::new(request.profile, Role::Verifier, Input::Base(Box::new(input.clone())));
    if let refusal @ Answer::Reject { .. } = core_answer(&case) {
        return refusal;
    }
    let body = Body::exact(input.message.body.clone().unwrap_or_default());
    let options = Options {
        policy: Some(Arc::clone(policy)),
        now: Some(now()),
        skips_search: true,
        ..Options::default()
    };
    let mut verdict = verify(input, &body, &keys, &options);
    let is_replay = |replay: &Replay| {
        static SEEN: LazyLock<Mutex<Nonces>> = LazyLock::new(Mutex::default);
        let mut seen = locked(&SEEN);
        replay.is_forbidden && !seen.admit((&request.key.id, &replay.mark))
    };
    if verdict.problems.is_empty() && verdict.replay.as_ref().is_some_and(is_replay) {
        verdict = verdict.replayed();
    }
    match verdict.problems.into_iter().next() {
        Some(problem) => Answer::Reject { reason: problem.text, code: problem.code },
        None => Answer::verified(),
    }
}
