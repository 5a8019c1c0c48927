//! How a profile is recognized, and a user's own file. `src/verify/musts.txt` breaks each built-in rule.

use serde_json::json;
use sigdiff::internal::Algorithm::Ed25519;
use sigdiff::internal::TestKey;

use super::request::{CREATED, Request};
use super::{checks, verify};
use crate::Scratch;

const SHOP: &str = r#"sigdiff = 1
name = "shop"
extends = "rfc9421"

[request]
cover = ["@method", "@target-uri", { name = "content-digest", if = "body" }]
params = { created = true, nonce = { level = "should" } }
algorithms = ["ed25519"]
max_age = 300
"#;

fn under(profile: impl AsRef<[u8]>, request: Request) -> crate::Run {
    let scratch = Scratch::new();
    scratch.write("key", TestKey::of(Ed25519).public_jwk().to_string());
    scratch.write("shop.toml", profile).write("message", request.signed().wire());
    scratch.run(&format!("verify message --key key --profile shop.toml --now {CREATED}"), &[])
}

#[test]
fn a_tag_or_a_field_shows_the_profile_and_each_problem_cites_its_rule() {
    for (tag, field, profile, cite) in [
        ("web-bot-auth", "X-Other", "web-bot-auth", "draft-ietf-webbotauth"),
        ("wimse-workload-to-workload", "X-Other", "wimse", "draft-ietf-wimse"),
        ("adcp/request-signing/v1", "X-Other", "adcp-3.0", "AdCP Security"),
        ("shop", "Signature-Agent", "web-bot-auth", "draft-ietf-webbotauth"),
        ("shop", "X-Ebay-Signature-Key", "ebay", "eBay"),
        ("shop", "UCP-Agent", "ucp", "UCP"),
        ("web-bot-auth", "UCP-Agent", "ucp", "UCP"),
    ] {
        let mut request = Request::new(Ed25519);
        request.params += &format!(r#";tag="{tag}""#);
        request.set(field, r#"profile="https://a.example/""#);
        let (run, answer) = verify(&request, &request.clone().signed().wire(), "");
        assert_eq!(answer["profile"], profile, "{tag} {field}");
        run.exits(1).says("The profile was recognized by").says(&format!("Rule: {cite}"));
    }
}

#[test]
fn the_form_of_signature_agent_is_named() {
    for (value, form) in [
        (r#""https://bot.example""#, "a bare string"),
        (r#"sig1="https://bot.example""#, "a dictionary of origins"),
        (r#"sig1="https://bot.example/keys";type=jwks_uri"#, "a dictionary with parameters"),
        (r#"sig1="https://bot.example/keys""#, "a dictionary of JWKS URLs"),
    ] {
        let mut request = Request::new(Ed25519);
        request.set("Signature-Agent", value);
        let (run, _) = verify(&request, &request.clone().signed().wire(), "");
        run.says(&format!("`Signature-Agent` is {form}"));
    }
}

/// As the agent of Visa's Trusted Agent sample signs.
#[test]
fn capitals_spaces_and_a_query_in_the_path_are_each_named() {
    let params =
        format!(r#"; created={CREATED}; keyId="agent"; alg="ed25519"; tag="agent-browser-auth""#);
    let request = Request { covered: vec!["@authority", "@path"], params, ..Request::new(Ed25519) };
    let base = request.base().replace("/81", "/81?notify=sms&lang=de");
    let request = request.signed_over(&base);
    let scratch = Scratch::new();
    scratch
        .write("key", TestKey::of(Ed25519).public_pem().unwrap())
        .write("message", request.wire());
    let answer = scratch.results(1, "verify message --key key", &[]);
    assert_eq!(
        json!([checks(&answer), answer["signed_base"]]),
        json!([["syntax", "base", "base"], base])
    );
    scratch
        .run("verify message --key key", &[])
        .says("`keyId` has a capital")
        .says("space after")
        .says("query");
}

#[test]
fn a_users_must_is_a_problem_and_its_should_a_remark() {
    let utf16 = Vec::from_iter(format!("\u{feff}{SHOP}").encode_utf16().flat_map(u16::to_le_bytes));
    for saved in [SHOP.into(), format!("\u{feff}{}", SHOP.replace('\n', "\r\n")).into(), utf16] {
        let run = under(&saved, Request::new(Ed25519));
        run.exits(0).says("Valid under shop").says("`nonce` is missing, which shop recommends");
        let run = under(
            &saved,
            Request { covered: vec!["@method", "@target-uri"], ..Request::new(Ed25519) },
        );
        run.exits(1).says("does not cover `content-digest`").says("Rule: profile shop, line 6");
    }
}

#[test]
fn a_mistake_in_a_profile_gets_its_line_and_the_mend() {
    for (old, new, line, mend) in [
        ("sigdiff = 1", "sigdiff = 2", 1, "a later release"),
        ("\"rfc9421\"", "\"rfc9412\"", 3, "did you mean `rfc9421`"),
        ("\"rfc9421\"", "\"shop.toml\"", 3, "in a circle"),
        ("[request]", "", 6, "put `[request]` above it"),
        ("@method", "@methd", 6, "did you mean `@method`"),
        ("content-digest", "Content-Digest", 6, "write \"content-digest\""),
        ("\"body\"", "\"bdy\"", 6, "did you mean `body`"),
        ("\"ed25519\"", "\"EdDSA\"", 8, "write \"ed25519\""),
        ("max_age", "max-age", 9, "did you mean `max_age`"),
        ("300", "\"300\"", 9, "without quotes"),
        ("300", "5m", 9, "not TOML"),
    ] {
        let run = under(SHOP.replace(old, new), Request::new(Ed25519));
        run.exits(2).says(&format!("shop.toml:{line}: ")).says(mend);
    }
}

#[test]
fn each_built_in_profile_is_printed_as_a_file_that_is_read() {
    let scratch = Scratch::new();
    scratch.write("message", Request::new(Ed25519).signed().wire());
    let list = scratch.run("profiles", &[]).stdout;
    assert_eq!(list.lines().count(), 9);
    for name in list.lines().filter_map(|line| line.split(' ').next()) {
        scratch.write("mine.toml", scratch.run("profiles", &[name]).stdout);
        let [own, built_in] = ["mine.toml", name]
            .map(|profile| scratch.run("verify message --profile", &[profile]).stdout);
        assert!(own.contains(name) && own == built_in, "{own}\n{built_in}");
    }
}
