//! The random generators, with the fuzzer's bytes as their choices.
#![no_main]

use sigdiff::internal::targets;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| targets::report(targets::generated(bytes)));
