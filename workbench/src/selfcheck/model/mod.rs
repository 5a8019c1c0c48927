//! The rules again, slow and literal. The model shares no parsing code with the core, `sfv` and
//! `idna` aside, and must equal it on every input.

mod base;
mod field;
mod token;
mod url;

use crate::case::{Case, Derived, Input, Output};

/// Why the model refuses, as far as the AdCP code depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Refusal {
    Url,
    Header,
}

/// The result, or the code of the refusal.
pub(crate) type Verdict = Result<Derived, Option<&'static str>>;

// One entry point for each operation, so that a fuzz target links only its own. Each refuses the
// cases of the others.

pub(crate) fn of_url(case: &Case) -> Verdict {
    let Input::Url(text) = &case.input else { return Err(None) };
    let url = url::read(text, case.profile, case.role).map_err(|_| code(Refusal::Url, case))?;
    Ok(Output::url(url.target_uri, url.authority).into())
}

pub(crate) fn of_token(case: &Case) -> Verdict {
    let Input::Token(text) = &case.input else { return Err(None) };
    let bytes = token::decode(text, case.profile).map_err(|refusal| code(refusal, case))?;
    Ok(Derived::of_token(&bytes, token::encode(&bytes, case.profile) != *text))
}

pub(crate) fn of_base(case: &Case) -> Verdict {
    let Input::Base(input) = &case.input else { return Err(None) };
    base::build(input, case.profile, case.role).map_err(|refusal| code(refusal, case))
}

fn code(refusal: Refusal, case: &Case) -> Option<&'static str> {
    case.profile.is_adcp().then_some(match refusal {
        Refusal::Url => "request_target_uri_malformed",
        Refusal::Header => "request_signature_header_malformed",
    })
}

fn require(holds: bool, otherwise: Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(otherwise) }
}
