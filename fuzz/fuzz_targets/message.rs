//! The workbench's own HTTP message parser.
#![no_main]

use sigdiff::internal::targets;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| targets::report(targets::message(bytes)));
