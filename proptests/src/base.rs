use proptest::prelude::*;
use sigdiff::{Input, Op, internal};

use crate::{any_text, check, generated, law_holds};

#[test]
fn core_equals_model() {
    law_holds(Op::Base, "core-equals-model");
}

#[test]
fn the_base_is_ascii() {
    law_holds(Op::Base, "base-is-ascii");
}

#[test]
fn there_is_one_line_for_each_component_and_one_more() {
    law_holds(Op::Base, "one-line-per-component");
}

#[test]
fn policy_sees_what_is_signed() {
    law_holds(Op::Base, "policy-sees-what-is-signed");
}

#[test]
fn reordering_different_fields_changes_nothing() {
    law_holds(Op::Base, "field-order-is-ignored");
}

#[test]
fn changing_an_unread_field_changes_nothing() {
    law_holds(Op::Base, "uncovered-fields-are-ignored");
}

#[test]
fn different_values_give_different_bases() {
    law_holds(Op::Base, "values-reach-the-base");
}

#[test]
fn a_signer_gives_what_a_verifier_accepts() {
    law_holds(Op::Base, "roles-agree");
}

#[test]
fn no_text_in_any_place_panics_or_adds_a_line() {
    let damaged = (generated(Op::Base), any::<prop::sample::Index>(), any_text()).prop_map(
        |(mut case, place, text)| {
            if let Input::Base(input) = &mut case.input {
                let message = &mut input.message;
                let start = [
                    &mut message.method,
                    &mut message.url,
                    &mut message.target,
                    &mut input.signature_params,
                    &mut input.label,
                ];
                let lines = message
                    .headers
                    .iter_mut()
                    .chain(&mut message.trailers)
                    .flat_map(|(name, value)| [name, value]);
                let mut places: Vec<_> = start.into_iter().flatten().chain(lines).collect();
                place.get_mut(&mut places).push_str(&text);
            }
            case
        },
    );
    check(damaged, internal::check);
}
