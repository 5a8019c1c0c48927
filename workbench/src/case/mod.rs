//! What every stage passes on: a case, an answer, and the core's answer.

pub(crate) mod answer;
pub(crate) mod base;
pub(crate) mod escapes;
mod exchange;
mod question;
mod reference;
pub(crate) mod sketch;

pub use answer::{Answer, Output};
pub(crate) use exchange::param_text;
pub use exchange::{Exchange, ExchangeKey, WishedComponent, Wishes};
pub use question::{BaseInput, Case, FieldType, Input, Message, Op};
pub(crate) use question::{Origin, Signed, value_bytes, value_text};
pub use reference::core_answer;
pub(crate) use reference::{
    Derived, Evaluation, answer_of, evaluate, evaluate_base, evaluate_token, evaluate_url,
    refusal_of_change, with_base, with_signer,
};
