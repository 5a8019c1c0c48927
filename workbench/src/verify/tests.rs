//! Two properties: what was signed under readings is recovered, and nothing changed is valid.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore as _, SeedableRng as _};
use sigdiff_core::{Profile, Role};

use super::*;
use crate::case::{Case, Input};
use crate::http::raw;
use crate::readings::{Derivation, candidates, hops};
use crate::signing::{Algorithm, Hash, TestKey};

struct Dice(ChaCha8Rng);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())].clone()
    }
}

/// A request in which all but `Signature` is covered, less that field's value.
fn request(dice: &mut Dice, body: &str) -> String {
    let path = dice.pick(&["/a/b", "/u/x@y.example/", "/f/a%2fb;v=1", "/caf%C3%A9//~x"]);
    let query = dice.pick(&["", "?b=2&a=1", "?q=a+b%20c", "?ids%5B%5D=1&to=a:b"]);
    let host = dice.pick(&["a.example", "www.a.example:8443"]);
    let url = dice.pick(&[r#""@target-uri""#, r#""@authority" "@path" "@query""#]);
    let digest = STANDARD.encode(Hash::Sha256.of(body.as_bytes()));
    format!(
        "POST {path}{query} HTTP/1.1\nHost: {host}\nAccept: a/b\nAccept: C/d,e/f\n\
         Content-Digest: sha-256=:{digest}:\n\
         Signature-Input: sig1=(\"@method\" {url} \"accept\" \"content-digest\");keyid=\"k\";created=1\n\
         Signature: sig1="
    )
}

fn input(request: &str, signature: &[u8]) -> Option<BaseInput> {
    let text = format!("{request}:{}:", STANDARD.encode(signature));
    let (message, _) = raw::parse(text.as_bytes(), "https").ok()?;
    Some(BaseInput { message, ..BaseInput::default() })
}

fn derivation(request: &str) -> Derivation {
    let input = Input::Base(Box::new(input(request, b"").unwrap()));
    Derivation::of(&Case::new(Profile::Rfc9421, Role::Verifier, input))
}

fn any_keyid(key: &TestKey) -> [Key; 1] {
    [Key { id: None, ..key.verifying_key() }]
}

#[test]
fn what_was_signed_under_random_readings_is_recovered() {
    let mut dice = Dice(ChaCha8Rng::seed_from_u64(1));
    let mut missed = Vec::new();
    for round in 0..90 {
        let request = request(&mut dice, "{}");
        let derivation = derivation(&request);
        let base_under = |readings: &[_]| derivation.under(readings)?.base;
        let mut all = candidates(&derivation, &[]);
        let suspects = hops::suspects(&derivation.sketch, Hints::default());
        all.extend([suspects.likely, suspects.joining].concat());
        all.retain(|one| {
            base_under(std::slice::from_ref(one)).is_some_and(|base| Some(base) != base_under(&[]))
        });
        let mut readings = Vec::from_iter((0..=round % 3).map(|_| dice.pick(&all)));
        readings.sort();
        readings.dedup_by_key(|applied| applied.name());
        let Some(base) = base_under(&readings) else { continue };
        let key = TestKey::of(dice.pick(Algorithm::ALL));
        let input = input(&request, &key.sign(base.as_bytes())).unwrap();
        let answer = verify(&input, &Body::exact("{}"), &any_keyid(key), &Options::default());
        assert_eq!(answer.valid, Some(Some(&base) == base_under(&[]).as_ref()));
        if answer.signed_base != Some(base) {
            missed.push(format!(
                "{} {:?} in {request}",
                key.id(),
                Vec::from_iter(readings.iter().map(ToString::to_string))
            ));
        }
    }
    assert!(missed.is_empty(), "{}", missed.join("\n"));
}

#[test]
fn a_changed_value_is_never_valid() {
    let mut dice = Dice(ChaCha8Rng::seed_from_u64(2));
    let mut judged = 0;
    for round in 0..1500 {
        let (body, key) = (r#"{"n":1}"#, TestKey::of(dice.pick(Algorithm::ALL)));
        let request = request(&mut dice, body);
        let signature = key.sign(derivation(&request).under([]).unwrap().base.unwrap().as_bytes());
        // The search is slow, and must only ever add problems.
        let options = Options { skips_search: round % 300 > 0, ..Options::default() };
        let judge = |text: &str| {
            let (request, body) = text.split_once('\0')?;
            verify(&input(request, &signature)?, &Body::exact(body), &any_keyid(key), &options)
                .valid
        };
        let mut text = format!("{request}\0{body}");
        assert_eq!(judge(&text), Some(true), "{text}");
        let places = text.match_indices(|c: char| c.is_ascii_graphic()).map(|(at, _)| at);
        let at = dice.pick(&Vec::from_iter(places));
        // No letter of the request, in either case, and nothing that a parser passes over.
        let other = dice.pick(&["!", "$", "7", "z7", "%7A"]);
        if text[at..].starts_with(other) || text[..at].ends_with("Signature: sig1") {
            continue;
        }
        text.replace_range(at..=at, other);
        let verdict = judge(&text);
        assert_ne!(verdict, Some(true), "{text}");
        judged += usize::from(verdict.is_some());
    }
    assert!(judged > 1200, "{judged}");
}
