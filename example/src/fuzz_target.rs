//! `cargo fuzz run -s none --fuzz-dir example fuzz_target`
#![no_main]

use std::sync::{LazyLock, Mutex};

use sigdiff::{Baseline, Case, Checker, Input, Profile, Role};
use sigdiff_example::{BASELINE, MySdk};

static CHECKER: LazyLock<Mutex<Checker>> = LazyLock::new(|| {
    Mutex::new(Checker::new(vec![Box::new(MySdk)], &Baseline::load(BASELINE).unwrap()))
});

libfuzzer_sys::fuzz_target!(|url: &str| {
    let case = Case::new(Profile::Adcp30, Role::Signer, Input::Url(url.into()));
    if let Some(finding) = CHECKER.lock().unwrap().check(&case).unwrap().first() {
        panic!("{finding}");
    }
});
