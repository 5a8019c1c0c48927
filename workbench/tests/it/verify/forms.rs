//! One request and its base, as people paste them.

use serde_json::{Value, json};
use sigdiff::internal::{Algorithm, TestKey};

use super::{Request, verify};
use crate::Scratch;

fn request() -> Request {
    Request::new(Algorithm::Ed25519).for_adcp().signed()
}

fn prefixed(prefix: &str, text: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

#[test]
fn each_form_of_a_message_verifies() {
    let request = request();
    let Request { target, body, fields, .. } = &request;
    let (url, wire) = (request.url(), request.wire());
    let head = wire.strip_suffix(body).unwrap();
    let pairs =
        Vec::from_iter(fields.iter().map(|(name, value)| json!({"name": name, "value": value})));
    let object = Value::from_iter(fields.iter().cloned());
    let with_body = [
        wire.replace("\r\n", "\n") + "\n",
        format!("\u{feff}This gets a 401:\n\n```http\n{wire}\n```\nWhy?\n"),
        prefixed("    ", &wire),
        format!("{wire}\n\nHTTP/1.1 401 Unauthorized\nContent-Length: 0\n\n"),
        format!("PUT {url}\n{}\n{body}\n", request.lines("", "\n")),
        format!(
            "curl -X PUT '{url}' \\\n{}  --data-raw '{body}'\n",
            request.lines("  -H '", "' \\\n")
        ),
        json!({"log": {"entries": [{"request":
            {"method": "PUT", "url": url, "headers": pairs, "postData": {"text": body}}}]}})
        .to_string(),
    ];
    let without_body = [
        format!("* Connected\n{}}} [21 bytes data]\n< HTTP/1.1 401 No\n< \n", prefixed("> ", head)),
        format!(":method: PUT\n:scheme: https\n:path: {target}\n{}", request.lines("", "\n"))
            .replace("Host:", ":authority:"),
        json!({"level": 40, "req": {"method": "PUT", "url": target, "headers": object}})
            .to_string(),
    ];
    for (forms, is_unchecked) in [(&with_body[..], false), (&without_body[..], true)] {
        for form in forms {
            let (run, answer) = verify(&request, form, "");
            assert_eq!(run.status, Some(if is_unchecked { 3 } else { 0 }), "{form}");
            assert_eq!(answer["signed_base"], request.base(), "{form}");
            let scratch = Scratch::new();
            let run =
                scratch.write("message", form).run("explain --peer url --message message", &[]);
            run.exits(0).says(&format!("\"@target-uri\": {url}\n"));
            let run = scratch.run("diff --peer httpsig-hyper --op base --input message", &[]);
            assert_ne!(run.status, Some(2), "{form}: {}", run.stderr);
        }
    }
}

#[test]
fn of_several_messages_one_has_to_be_chosen() {
    let request = request();
    let both = request.wire() + &request.wire().replace("PUT", "DELETE");
    verify(&request, &both, "").0.exits(2).says("--index");
    for (index, status) in [(1, 0), (2, 1), (3, 2)] {
        verify(&request, &both, &format!("--index {index}")).0.exits(status);
    }
    verify(&request, "401, please help", "").0.exits(2).says("message:1: expected a request line");
}

#[test]
fn each_form_of_a_base_is_read_by_both_commands() {
    let (request, scratch) = (request(), Scratch::new());
    let (base, escaped) = (request.base(), request.base().replace('\n', "\\n"));
    scratch.write("message", request.wire());
    for form in [
        base.clone(),
        format!("{escaped}\n"),
        format!("b'{escaped}'\n"),
        json!(base).to_string(),
        json!({"msg": "signing", "base": base}).to_string(),
        format!("09:15:02 TRACE base={base}\n"),
        prefixed("  ", &base),
        prefixed("web-2  | ", &base),
    ] {
        scratch.write("base", form);
        scratch.run("verify message --their-base base", &[]).exits(0).says("Their base is the one");
        scratch
            .run("explain --message message --their-base base", &[])
            .says("The two bases are identical");
    }
}

#[test]
fn their_base_proves_a_change_that_no_reading_knows() {
    let (mut request, scratch) = (request(), Scratch::new());
    scratch.write("base", request.base());
    scratch.write("key.pem", TestKey::of(Algorithm::Ed25519).public_pem().unwrap());
    request.set("X-Tenant", "south");
    let run = scratch
        .write("message", request.wire())
        .run("verify message --key key.pem --their-base base", &[]);
    run.exits(1).says("proved by the key").says("north").says("south");
}

#[test]
fn a_response_is_verified_with_its_request() {
    let (key, scratch) = (TestKey::of(Algorithm::EcdsaP384Sha384), Scratch::new());
    let list = r#"("@status" "@path";req);created=1"#;
    let base = format!("\"@status\": 201\n\"@path\";req: /a\n\"@signature-params\": {list}");
    let token =
        base64::Engine::encode(&base64::prelude::BASE64_STANDARD, key.sign(base.as_bytes()));
    scratch.write("key.pem", key.public_pem().unwrap());
    scratch.write(
        "response",
        format!("HTTP/1.1 201 Created\nSignature-Input: r={list}\nSignature: r=:{token}:\n"),
    );
    scratch.run("verify response --key key.pem", &[]).exits(1).says("--request");
    for (path, status) in [("/a", 0), ("/b", 1)] {
        scratch.write("request", format!("POST {path} HTTP/1.1\nHost: a.example\n"));
        scratch.run("verify response --key key.pem --request request", &[]).exits(status);
    }
}
