//! Differential testing.
mod answer;
mod case;
mod named;
mod reference;
mod text;
pub use answer::{Answer, Output};
pub use case::{BaseInput, Case, FieldType, Input, Message, Op};
pub use reference::core_answer;
pub use sigdiff_core::{Profile, Role, Rule, Standing};
