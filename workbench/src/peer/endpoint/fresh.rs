//! New values for what a server takes only once.

use std::hash::{BuildHasher as _, RandomState};

/// A new value in the form of `saved`, since servers check the length and alphabet of nonces and
/// idempotency keys. Digits stay digits, and a UUID stays one of its version.
pub(super) fn in_form_of(saved: &str) -> String {
    /// Fewer random digits might come twice in one run.
    const LEAST_RANDOM: usize = 16;
    let is_uuid = saved.len() == 36 && saved.matches('-').count() == 4;
    let is_number = saved.bytes().all(|byte| byte.is_ascii_digit());
    let (random, radix) = (RandomState::new(), if is_number { 10 } else { 16 });
    let digit = |position: usize| {
        char::from_digit((random.hash_one(position) % radix) as u32, 16).unwrap_or('0')
    };
    // The last symbol of base64 has spare bits, which must stay zero.
    let last = saved.trim_end_matches('=').len().saturating_sub(1);
    let is_free = |position: usize, c: char| {
        c.is_ascii_alphanumeric() && position != last && !(is_uuid && [14, 19].contains(&position))
    };
    let free = saved.char_indices().filter(|&(position, c)| is_free(position, c)).count();
    let renewed = saved
        .char_indices()
        .map(|(position, c)| if is_free(position, c) { digit(position) } else { c });
    // A value with a dozen random digits is long enough to keep its length.
    let lacking = if free < LEAST_RANDOM - 4 { LEAST_RANDOM - free.next_multiple_of(4) } else { 0 };
    let mut fresh = String::from_iter(renewed);
    let start = usize::from(saved.starts_with('"'));
    fresh.insert_str(start, &String::from_iter((0..lacking).map(|more| digit(saved.len() + more))));
    fresh
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::*;

    #[test]
    fn a_fresh_value_keeps_the_form_and_is_never_short() {
        for (saved, form) in [
            ("0b6f3a52-7c1e-4d0a-9a41-5e2d8c7b1f93", r"^\w{8}-\w{4}-4\w{3}-9\w{3}-\w{12}$"),
            ("e8N7S2MF+d/qrd6T2R3tdw==", r"^\w{8}\+\w/\w{10}w==$"),
            ("176985360000012345", r"^\d{18}$"),
            ("\"n-1\"", r#"^"\w{13}-\w"$"#),
            ("", r"^\d{16}$"),
        ] {
            let [one, other] = [saved; 2].map(in_form_of);
            assert!(one != other && Regex::new(form).unwrap().is_match(&one), "{saved}: {one}");
        }
    }
}
