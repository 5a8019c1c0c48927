//! One property a test, one file a subject.
//!
//! The seed is fixed unless `PROPTEST_RNG_SEED` sets it, and `PROPTEST_CASES` scales every test. A
//! failure is shrunk, and printed as a case that `sigdiff explain --case` takes.
#![cfg(test)]

mod base;
mod fast_path;
mod peers;
mod token;
mod url;

use std::fmt;

use arbitrary::Unstructured;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use sigdiff::internal::{arbitrary_case, check_law};
use sigdiff::{Case, Input, Op, Profile, Role};

const DEFAULT_CASES: u32 = 2000;

/// Fails with the smallest value on which `property` does.
#[track_caller]
fn check<T: fmt::Debug, E: fmt::Display>(
    values: impl Strategy<Value = T>,
    property: impl Fn(&T) -> Result<(), E>,
) {
    let from_env = Config::default();
    let config = Config {
        cases: if std::env::var_os("PROPTEST_CASES").is_some() {
            from_env.cases
        } else {
            DEFAULT_CASES
        },
        rng_seed: if from_env.rng_seed == RngSeed::Random {
            RngSeed::Fixed(0)
        } else {
            from_env.rng_seed
        },
        failure_persistence: None,
        max_shrink_iters: 20_000,
        ..from_env
    };
    match TestRunner::new(config)
        .run(&values, |value| property(&value).map_err(|why| TestCaseError::fail(why.to_string())))
    {
        Ok(()) => {}
        Err(TestError::Fail(why, _) | TestError::Abort(why)) => panic!("{why}"),
    }
}

#[track_caller]
fn law_holds(op: Op, law: &str) {
    check(generated(op), |case| check_law(case, law));
}

/// The generators' choices. Shrinking them towards zero gives the plainest input.
fn entropy() -> impl Strategy<Value = Vec<u8>> {
    vec(any::<u8>(), 0..200)
}

fn generated(op: Op) -> impl Strategy<Value = Case> {
    (select(Profile::ALL), entropy()).prop_map(move |(profile, bytes)| {
        arbitrary_case(&mut Unstructured::new(&bytes), op, profile, Role::ALL)
    })
}

/// `inputs` under any profile and role.
fn cases(inputs: impl Strategy<Value = Input>) -> impl Strategy<Value = Case> {
    (select(Profile::ALL), select(Role::ALL), inputs)
        .prop_map(|(profile, role, input)| Case::new(profile, role, input))
}

fn any_text() -> impl Strategy<Value = String> {
    prop_oneof![
        vec(any::<u8>(), 0..80).prop_map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
        vec(any::<char>(), 0..40).prop_map(String::from_iter)
    ]
}

#[test]
#[should_panic(expected = r#"{"op":"token","profile":"adcp-3.0","token":""}"#)]
fn a_failure_is_shrunk_and_printed_as_a_case() {
    check(generated(Op::Token), |case| Err(case.to_string()));
}
