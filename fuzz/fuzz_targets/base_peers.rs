//! An HTTP message: no built-in peer diverges outside its baseline.
#![no_main]

use sigdiff::Op;
use sigdiff::internal::targets;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| targets::report(targets::peers(Op::Base, bytes)));
