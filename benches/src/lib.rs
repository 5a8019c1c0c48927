//! What the benchmarks and the instruction-count guard share: the inputs and the core's calls.

pub mod calls;
pub mod inputs;
pub mod worst;
