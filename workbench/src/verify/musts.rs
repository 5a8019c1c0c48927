//! Each row of `musts.txt` gets just its problem, and each MUST of each profile has a row.

use serde_json::{Map, Value};
use sigdiff_core::{Role, token};

use super::*;
use crate::case::{Case, Input, core_answer};
use crate::http::pasted;
use crate::profile::{Demand, Level};
use crate::signing::{Algorithm, Hash, TestKey};

struct Row {
    policy: Arc<Policy>,
    kind: &'static str,
    /// As it stands in the file.
    text: &'static str,
    signed: Signed,
}

struct Signed {
    input: BaseInput,
    body: Body,
    key: Key,
}

/// Each block's valid message comes first, as a row with no text.
fn rows() -> Vec<Row> {
    let (mut all, mut sample) = (Vec::new(), "");
    for block in include_str!("musts.txt").split("\n== ").skip(1) {
        let (head, rows) = block.split_once("\n--\n").unwrap();
        let (targets, own) = head.split_once('\n').unwrap_or((head, sample));
        sample = own;
        for (name, kind) in targets.split(", ").map(|it| it.split_once(' ').unwrap()) {
            let policy = Policy::built_in(name).unwrap();
            let bytes = rules_of(&mut (*policy).clone(), kind).unwrap().bytes;
            for text in std::iter::once("").chain(rows.lines()) {
                let signed = signed(&edited(sample, text).replace("{kind}", kind), bytes);
                all.push(Row { policy: Arc::clone(&policy), kind, text, signed });
            }
        }
    }
    all
}

fn edited(sample: &str, row: &str) -> String {
    let edits = row.split_once(" :: ").into_iter().flat_map(|(edits, _)| edits.split(" && "));
    edits.fold(sample.into(), |text, edit| {
        let (old, new) = edit.split_once(" =>").unwrap();
        assert!(text.contains(old), "{row}");
        text.replace(old, new.trim())
    })
}

fn signed(sample: &str, bytes: sigdiff_core::Profile) -> Signed {
    let (key_line, text) = sample.split_once('\n').unwrap();
    let (algorithm, members) = key_line.split_once(' ').unwrap();
    let signer = TestKey::of(Algorithm::meant_by(algorithm).unwrap());
    let mut jwk: Map<_, _> = serde_json::from_value(signer.public_jwk()).unwrap();
    jwk.extend(serde_json::from_str::<Map<_, _>>(members).unwrap());
    jwk.insert("kid".into(), "k".into());
    let key = Key::from_jwk(&Value::Object(jwk));

    let encoded = |raw: &[u8]| {
        let mut text = String::new();
        token::encode(raw, bytes, &mut text);
        text
    };
    let content = text.lines().last().unwrap().as_bytes();
    let text = text
        .replace("{thumbprint}", &key.thumbprint().unwrap_or_default())
        .replace("{sha-256}", &encoded(&Hash::Sha256.of(content)))
        .replace("{sha-512}", &encoded(&Hash::Sha512.of(content)));
    let with_token = |token: &str| {
        let text = text.replace("{signature}", token);
        let mut all = pasted::read(text.as_bytes(), "https").unwrap();
        let (last, request) = (all.pop().unwrap(), all.pop().map(|saved| saved.message));
        (BaseInput { message: last.message, request, ..BaseInput::default() }, last.body)
    };
    let case = Case::new(bytes, Role::Verifier, Input::Base(Box::new(with_token("").0)));
    let base = core_answer(&case).output().and_then(|it| it.base.clone()).expect(&text);
    let (input, body) = with_token(&encoded(&signer.sign(base.as_bytes())));
    Signed { input, body, key }
}

fn rules_of<'a>(policy: &'a mut Policy, kind: &str) -> Option<&'a mut Rules> {
    match kind {
        "request" => Some(&mut policy.request),
        "response" => Some(&mut policy.response),
        _ => policy.webhook.as_mut(),
    }
}

impl Row {
    fn judged_by(&self, policy: &Arc<Policy>) -> Verification {
        let options = Options {
            policy: Some(Arc::clone(policy)),
            is_webhook: self.kind == "webhook",
            now: Some(100_000),
            skips_search: true,
            ..Options::default()
        };
        let Signed { input, body, key } = &self.signed;
        let answer = verify(input, body, std::slice::from_ref(key), &options);
        if self.text.contains(":: again: ") && answer.valid == Some(true) {
            answer.replayed()
        } else {
            answer
        }
    }

    fn gets_its_answer(&self, answer: &Verification) -> bool {
        let Some((_, words)) = self.text.split_once(" :: ") else {
            return answer.valid == Some(true);
        };
        if let Some(words) = words.strip_prefix("remark: ") {
            return answer.valid == Some(true)
                && answer.remarks.iter().any(|it| it.contains(words));
        }
        let [problem] = &answer.problems[..] else { return false };
        answer.valid == Some(false)
            && answer.signed_base.is_some()
            && problem.text.contains(words.trim_start_matches("again: "))
            && problem.cite.is_some()
    }
}

#[test]
fn each_must_is_broken_alone_and_gets_just_its_problem() {
    let (rows, mut wrong) = (rows(), Vec::new());
    for row in &rows {
        let answer = row.judged_by(&row.policy);
        if !row.gets_its_answer(&answer) {
            wrong.push(format!("{} {}: {}\n{answer}", row.policy.name, row.kind, row.text));
        }
    }
    // A row tests a rule if it gets another answer from the profile without that rule.
    for policy in Policy::all_built_in() {
        for kind in ["request", "response", "webhook"] {
            let own =
                || rows.iter().filter(|row| row.policy.name == policy.name && row.kind == kind);
            let count = rules_of(&mut policy.clone(), kind).map_or(0, |it| it.requirements.len());
            for position in 0..count {
                let mut lacking = policy.clone();
                let rule = rules_of(&mut lacking, kind).unwrap().requirements.remove(position);
                let lacking = Arc::new(lacking);
                // What a verifier supports is no rule that a message can break.
                let is_breakable =
                    rule.level == Level::Must && !matches!(rule.demand, Demand::Supports(_));
                if is_breakable && own().all(|row| row.gets_its_answer(&row.judged_by(&lacking))) {
                    wrong.push(format!("{} {kind}: no row breaks {rule:?}", policy.name));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
