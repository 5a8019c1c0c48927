//! What only `sign` and `verify` can show.

use super::*;
use crate::case::Signed;
use crate::case::sketch::Part::Userinfo;

fn signed(profile: Profile, edits: Edits<'_>, change: Option<&str>) -> Case {
    message(profile, edits)
        .with_signed(Signed { change: change.map(String::from), ..Signed::default() })
}

#[test]
fn a_forgery_is_required_and_the_rest_is_left_to_the_profiles_checks() {
    let rows = [
        (Rfc9421, "body-changed", "none open"),
        (Rfc9421, "expired", "none open"),
        (Rfc9421, "method-changed", "none required"),
        (Adcp30, "expired", "none open"),
        (Adcp30, "method-changed", "none required"),
    ];
    check(rows.map(|(profile, change, said)| {
        (signed(profile, &[Verifier], Some(change)), Answer::described("accepted"), said)
    }));
}

#[test]
fn unknown_bytes_are_required_only_if_no_part_of_the_request_is_open() {
    let rows: [(Edits<'_>, _); 5] = [
        (&[], "none required"),
        (&[Set(Path, "/{")], "none open"),
        (&[Set(Userinfo, "u@")], "none open"),
        (&[Set(Fragment, "#f")], "none open"),
        (&[Header("x", " a")], "none open"),
    ];
    let unknown = || Answer::described(Answer::UNKNOWN_BYTES);
    check(rows.map(|(edits, said)| (signed(Rfc9421, edits, None), unknown(), said)));
}

#[test]
fn bytes_that_were_recovered_are_judged_as_any_base() {
    let case = signed(Rfc9421, &[], None);
    let answer = Answer::base(base_of(&case).replace("GET", "get"));
    check([(case, answer, "derived required")]);
}
