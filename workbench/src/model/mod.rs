//! The rules again, slow and literal. The model shares no parsing code with the core, `sfv` and
//! `idna` aside, and must equal it on every input.

mod base;
mod field;
mod token;
mod url;

use crate::reference::Derived;
use crate::{Case, Input, Output};

/// Why the model refuses, as far as the AdCP code depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Refusal {
    Url,
    UnicodeHost,
    Header,
}

/// The result, or the code of the refusal.
pub(crate) fn evaluate(case: &Case) -> Result<Derived, Option<&'static str>> {
    let outcome = match &case.input {
        Input::Url(text) => url::read(text, case.profile, case.role)
            .map(|url| Output::url(url.target_uri, url.authority).into())
            .map_err(|_| Refusal::Url),
        Input::Token(text) => token::decode(text, case.profile).map(|bytes| Derived {
            tolerated: token::encode(&bytes, case.profile) != *text,
            ..Output::bytes(&bytes).into()
        }),
        Input::Base(input) => base::build(input, case.profile, case.role),
    };
    outcome.map_err(|refusal| {
        case.profile.is_adcp().then_some(match refusal {
            Refusal::Url => "request_target_uri_malformed",
            Refusal::UnicodeHost | Refusal::Header => "request_signature_header_malformed",
        })
    })
}

fn require(holds: bool, otherwise: Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// The byte that two hex digits spell.
fn hex_byte(digits: Option<&str>) -> Option<u8> {
    let digits = digits.filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    u8::from_str_radix(digits, 16).ok()
}
