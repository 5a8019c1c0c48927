//! The vector code against the model, exhaustively: random inputs seldom land on a block's edge.

use sigdiff::internal::check_law;
use sigdiff::{BaseInput, Case, Input, Profile, Role};

/// Each ASCII byte, characters that hold each other byte that UTF-8 has, and the pairs that matter.
fn intruders() -> Vec<String> {
    let longer = (0x800..0x11_0000)
        .step_by(0x1000)
        .filter(|code| *code < 0x1_1000 || code % 0x4_0000 == 0x800);
    let characters =
        (0..0xc0).chain((0xc0..0x800).step_by(0x40)).chain(longer).filter_map(char::from_u32);
    characters
        .map(String::from)
        .chain(
            ["/.", "/..", "/./", "..", "--", ".xn--", ".1", "%2e", "%2F", "%41"].map(String::from),
        )
        .collect()
}

fn at_every_position(text: &str, case: impl Fn(String) -> Case) {
    for intruder in intruders() {
        for position in 0..=text.len() {
            let rest = text.get(position + intruder.len()..).unwrap_or_default();
            check_law(&case([&text[..position], &intruder, rest].concat()), "core-equals-model")
                .unwrap_or_else(|violation| panic!("{violation}"));
        }
    }
}

#[test]
fn every_byte_at_every_position_of_a_url() {
    for (scheme, profile, role) in
        [("https", Profile::Adcp30, Role::Signer), ("http", Profile::Rfc9421, Role::Verifier)]
    {
        for length in
            [15, 16, 17, 31, 32, 33, 47, 48, 49, 63, 64, 65, 66, 80, 126, 127, 128, 129, 192]
        {
            for host in [3, 22, 54, 55, 56, 57]
                .into_iter()
                .filter(|host| host + 11 <= length && (*host < 50 || length <= 80))
            {
                let url = format!("{scheme}://{}.b/{}", "a".repeat(host - 2), "p".repeat(length));
                at_every_position(&url[..length], |url| Case::new(profile, role, Input::Url(url)));
            }
        }
    }
}

#[test]
fn every_byte_at_every_position_of_a_token() {
    for (profile, length) in [(Profile::Adcp30, 86), (Profile::Adcp32, 132)] {
        at_every_position(&"Q".repeat(length), |token| {
            Case::new(profile, Role::Signer, Input::Token(token))
        });
    }
}

#[test]
fn every_byte_at_every_position_of_a_signed_message() {
    let lines = [
        (
            "signature-input",
            r#"sig1=("@method" "content-digest" "content-type" "x-text");created=1700000000;keyid="a-long-name-of-a-key""#,
        ),
        ("signature", "sig1=:QUJDQUJDQUJDQUJDQUJDQUI:"),
        ("content-digest", "sha-256=:QUJDQUJDQUJDQUJDQUI:"),
        ("content-type", "application/json; charset=utf-8"),
        ("x-text", "a value that fills more than two blocks"),
        ("host", "a.example"),
    ];
    for (changed, (_, value)) in lines.iter().enumerate() {
        at_every_position(value, |value| {
            let mut input = BaseInput::default();
            (input.message.method, input.message.url) =
                (Some("GET".into()), Some("https://a.example/".into()));
            input.message.headers = lines.map(|(name, value)| (name.into(), value.into())).into();
            input.message.headers[changed].1 = value;
            Case::new(Profile::Adcp30, Role::Verifier, Input::Base(Box::new(input)))
        });
    }
}
