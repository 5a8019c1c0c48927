use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use sigdiff::{Input, Op, Profile, internal};
use sigdiff_core::token;

use crate::{any_text, cases, check, law_holds};

#[test]
fn core_equals_model() {
    law_holds(Op::Token, "core-equals-model");
}

#[test]
fn a_token_is_canonical_just_if_encoding_gives_it_back() {
    law_holds(Op::Token, "token-round-trips");
}

#[test]
fn bytes_survive_encoding_and_decoding() {
    check((select(Profile::ALL), vec(any::<u8>(), 0..300)), |(profile, bytes)| {
        let (mut text, mut buffer) = (String::new(), Vec::new());
        token::encode(bytes, *profile, &mut text);
        match token::decode(&text, *profile, &mut buffer) {
            Ok(token) if token.bytes() == bytes && token.is_canonical() => Ok(()),
            other => Err(format!("{bytes:?} is {text:?} under {profile}, which gives {other:?}")),
        }
    });
}

#[test]
fn no_text_panics() {
    check(cases(any_text().prop_map(Input::Token)), internal::check);
}
