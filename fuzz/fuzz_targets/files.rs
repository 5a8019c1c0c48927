//! The workbench's readers of lists, vector files, baselines and profiles.
#![no_main]

use sigdiff::internal::targets;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| targets::report(targets::files(bytes)));
