use arbitrary::Unstructured;
use proptest::prelude::*;
use proptest::sample::select;
use sigdiff::internal::{self, arbitrary_spelling};
use sigdiff::{Case, Input, Op, Profile, Role, core_answer};

use crate::{any_text, cases, check, entropy, law_holds};

#[test]
fn core_equals_model() {
    law_holds(Op::Url, "core-equals-model");
}

#[test]
fn the_output_is_ascii() {
    law_holds(Op::Url, "url-is-ascii");
}

#[test]
fn canonicalizing_again_changes_nothing() {
    law_holds(Op::Url, "url-is-stable");
}

#[test]
fn the_authority_is_that_of_the_target() {
    law_holds(Op::Url, "authority-matches-target");
}

#[test]
fn a_signer_gives_what_a_verifier_accepts() {
    law_holds(Op::Url, "roles-agree");
}

#[test]
fn equivalent_spellings_give_one_url() {
    check((select(&[Profile::Adcp30, Profile::Adcp32][..]), entropy()), |(profile, bytes)| {
        let (canonical, spelled) = arbitrary_spelling(&mut Unstructured::new(bytes));
        let case = Case::new(*profile, Role::Signer, Input::Url(spelled));
        let answer = core_answer(&case);
        let target_uri = answer.output().and_then(|output| output.target_uri.as_ref());
        if target_uri == Some(&canonical) {
            Ok(())
        } else {
            Err(format!("{case} gives {answer:?}, not {canonical}"))
        }
    });
}

#[test]
fn no_text_panics() {
    let starts = select(&["", "https://", "http://a.example/", "https://["][..]);
    check(
        cases((starts, any_text()).prop_map(|(start, text)| Input::Url(format!("{start}{text}")))),
        internal::check,
    );
}
