//! The core refuses an input, and the peer accepts it or refuses with another code.

use sigdiff_core::{Error, ErrorKind, Profile, Role, Rule, Standing, token};

use super::base_bytes::{self, picks_among_labels};
use super::idna2008::depends_on_unicode_version;
use super::ruling::Ruling;
use super::url_bytes;
use super::validity::{is_deliverable_value, is_token, is_valid, origin};
use crate::case::base::{BaseLine, PARAMS};
use crate::case::sketch::{Component, Draft, Line, Part, Sketch};
use crate::case::{Case, Input, Output, evaluate};

/// Bounds the work on a message with many faults.
const MOST_OPEN_FAULTS: usize = 16;

/// Whether a spec demands that `case` be refused for this reason.
pub(crate) fn standing_of_refusal(case: &Case, error: &Error) -> Standing {
    of_fault(&Sketch::of(case), error, false).standing
}

/// The core stops at the first fault. Where that one is open, a required one may lie behind it.
pub(super) fn of(case: &Case, error: &Error, theirs: &Output) -> Ruling {
    let sketch = Sketch::of(case);
    let base = theirs.base.as_deref().unwrap_or_default();
    let first = of_fault(&sketch, error, adds_a_line(&sketch, base));
    let behind = || match case.input {
        Input::Url(_) => of_authority(case, &sketch, theirs),
        _ => behind_open_faults(sketch.clone(), error.clone(), base),
    };
    if first.is_required() { first } else { behind().filter(Ruling::is_required).unwrap_or(first) }
}

pub(super) fn of_code(case: &Case, error: &Error) -> Ruling {
    let sketch = Sketch::of(case);
    // For a raw non-ASCII authority, vector 026 had another code before AdCP 3.2.4.
    let has_two_codes = sketch.url.as_ref().is_some_and(|url| !url.host_and_port().is_ascii())
        && is_of_url(error.rule());
    // An unsigned request has a code of its own.
    let may_be_unsigned = error.kind() == ErrorKind::MissingSignatureInput;
    of_fault(&sketch, error, false).open_if(has_two_codes || may_be_unsigned)
}

fn of_fault(sketch: &Sketch, error: &Error, adds_a_line: bool) -> Ruling {
    use ErrorKind::*;
    let is_demanded = match error.kind() {
        // RFC 9421 2.2 and 2.5: no value holds a line feed.
        ControlInField | InvalidMethod | InvalidTarget | SpaceOrControl if adds_a_line => {
            return Ruling::new(error.rule(), true);
        }
        // No HTTP parser delivers these.
        InvalidMethod | InvalidTarget | InvalidStatus => false,
        // RFC 9110 4.2.2 demands this one, but RFC 9421 asks for no other check of a URL.
        MissingHost => true,
        _ if is_of_url(error.rule()) && !sketch.profile.is_adcp() => false,
        InvalidUnicodeLabel | EmptyLabel => {
            !sketch.url.as_ref().is_some_and(|url| depends_on_unicode_version(&url[Part::Host]))
        }
        // The peer may know the field.
        UnknownFieldType => false,
        _ => sketch.draft.as_ref().is_none_or(|draft| !is_excused_in(sketch, draft, error)),
    };
    Ruling::new(error.rule(), is_demanded && error.standing() == Standing::Required)
}

/// What in a message leaves open a refusal that a spec otherwise demands.
fn is_excused_in(sketch: &Sketch, draft: &Draft, error: &Error) -> bool {
    use ErrorKind::*;
    let component = Component::of(error.component().unwrap_or_default());
    let mut lines = draft.lines.iter().filter(|line| line.is_read_by(&component));
    let is_undeliverable =
        |line: &Line| !is_token(&line.name) || line.value.contains(['\r', '\n', '\0']);
    let is_excused = match error.kind() {
        // AdCP 3.0 writes base64url in these two, and does not say how `sf` reads that.
        MalformedField => {
            sketch.profile == Profile::Adcp30
                && ["content-digest", "signature"].contains(&component.name())
        }
        MissingQueryParam | RepeatedQueryParam => {
            sketch.url.as_ref().is_some_and(|url| !is_valid(url, Part::Query))
        }
        // Before 3.2, AdCP does not say whether a root dot makes another host.
        AuthorityMismatch => evaluate(&sketch.to_case().with_profile(Profile::Adcp32)).is_ok(),
        // AdCP has a verifier ignore the other labels, so perhaps their tokens too.
        TokenCharacter | MixedAlphabets | InnerPadding | LoneSymbol
            if error.component().is_none() =>
        {
            let is_sound = |text| token::decode(text, sketch.profile, &mut Vec::new()).is_ok();
            sketch.profile.is_adcp() && sketch.token.as_deref().is_some_and(is_sound)
        }
        _ => false,
    };
    let is_envelope_undeliverable =
        error.component().is_none() && sketch.role == Role::Verifier && !delivers_envelope(sketch);
    let may_have_picked_another = picks_among_labels(draft) && error.kind() != RepeatedLabel;
    is_excused
        || is_envelope_undeliverable
        || may_have_picked_another
        || lines.any(is_undeliverable)
}

/// Whether a parser would deliver `Signature-Input` and `Signature` as they are.
fn delivers_envelope(sketch: &Sketch) -> bool {
    let Input::Base(input) = sketch.to_case().input else { return true };
    input.message.headers.iter().all(|(name, value)| {
        let is_envelope = ["signature-input", "signature"].contains(&&*name.to_ascii_lowercase());
        !is_envelope || is_deliverable_value(value)
    })
}

fn is_of_url(rule: Rule) -> bool {
    (Rule::UrlShape..=Rule::Fragment).contains(&rule)
}

/// Whether the peer's base has more lines than it has components. A fold that it copies is no line,
/// and the older drafts gave a repeated query parameter several.
fn adds_a_line(sketch: &Sketch, base: &str) -> bool {
    let folds = base.matches("\r\n ").count() + base.matches("\r\n\t").count();
    let components = sketch.draft.iter().flat_map(|draft| &draft.list.components);
    let covered = components.filter(|component| component.name() != "@query-param").count();
    let lines = base.split('\n').filter(|line| !line.starts_with("\"@query-param\""));
    lines.count() > covered + folds + 1
}

/// A fault in the path or later has no bearing on `@authority`.
fn of_authority(case: &Case, sketch: &Sketch, theirs: &Output) -> Option<Ruling> {
    let origin = origin(sketch.url.as_ref()?);
    let ours = evaluate(&case.with_input(Input::Url(origin))).ok()?.output;
    url_bytes::of_url(sketch, &Output { target_uri: None, ..ours }, theirs)
}

/// Takes the open faults out one by one, and judges the next fault, or the lines that are left.
fn behind_open_faults(mut sketch: Sketch, mut error: Error, theirs: &str) -> Option<Ruling> {
    let adds_a_line = adds_a_line(&sketch, theirs);
    for _ in 0..MOST_OPEN_FAULTS {
        let draft = sketch.draft.as_mut().filter(|draft| !picks_among_labels(draft))?;
        if let Some(identifier) = error.component() {
            let refused = draft.list.components.iter().position(|it| it.strict() == identifier)?;
            draft.list.components.remove(refused);
        } else if is_of_url(error.rule()) || error.kind() == ErrorKind::UnpairedLabel {
            // A signer reads neither the other labels, nor a URL that is not covered.
            sketch.set_role(Role::Signer);
        } else {
            return None;
        }
        error = match evaluate(&sketch.to_case()) {
            Ok(ours) => {
                // These lines have changed with the list of components.
                let is_intact =
                    |line: &BaseLine<'_>| ![PARAMS, "signature-input"].contains(&line.name());
                let ours = ours.output.base?;
                return base_bytes::of_lines(
                    &sketch,
                    BaseLine::all(&ours).filter(is_intact),
                    theirs,
                );
            }
            Err(next) => next,
        };
        // Without its envelope, a message lacks fields that it had.
        let is_our_doing = error.component().is_some_and(|it| it.starts_with("\"signature"));
        let ruling = of_fault(&sketch, &error, adds_a_line).open_if(is_our_doing);
        if ruling.is_required() {
            return Some(ruling);
        }
    }
    None
}
