//! `sigdiff listen`, spoken to over plain sockets.

use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};
use sigdiff::internal::{Algorithm, TestKey};

use crate::Scratch;
use crate::verify::request::{CREATED, Request};

pub struct Listener {
    child: Child,
    output: BufReader<ChildStdout>,
    pub address: String,
}

impl Listener {
    pub fn start(scratch: &Scratch, flags: &str) -> Self {
        let mut command = scratch.command(&format!("listen 127.0.0.1:0 {flags}"), &[]);
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut listener = Self { child, output, address: String::new() };
        listener.address = listener.line().split_once("http://").unwrap().1.trim().into();
        listener
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line
    }

    fn connect(&self) -> TcpStream {
        TcpStream::connect(&self.address).unwrap()
    }

    fn ask(&self, bytes: impl AsRef<[u8]>) -> (u16, Value) {
        answer(self.send(bytes))
    }

    fn send(&self, bytes: impl AsRef<[u8]>) -> TcpStream {
        let mut stream = self.connect();
        stream.write_all(bytes.as_ref()).unwrap();
        stream.shutdown(std::net::Shutdown::Write).unwrap();
        stream
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn whole(stream: TcpStream) -> String {
    std::io::read_to_string(stream).unwrap()
}

fn answer(stream: TcpStream) -> (u16, Value) {
    let text = whole(stream);
    let (head, body) = text.split_once("\r\n\r\n").unwrap();
    (head[9..12].parse().unwrap(), serde_json::from_str(body).unwrap())
}

fn request(algorithm: Algorithm) -> Request {
    Request { scheme: "http", target: "/a//%7e/../b?".into(), ..made_now(algorithm) }
}

fn made_now(algorithm: Algorithm) -> Request {
    let mut request = Request::new(algorithm);
    request.params = request.params.replace(&CREATED.to_string(), &now().to_string());
    request
}

fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap().as_secs()
}

#[test]
fn a_valid_request_gets_200_and_itself_as_it_arrived() {
    let mut listener = Listener::start(&Scratch::new(), "");
    for &algorithm in Algorithm::ALL {
        let request = request(algorithm).signed();
        let (status, answer) = listener.ask(request.wire());
        let arrived = &answer["request"];
        assert_eq!(
            json!([
                status,
                answer["valid"],
                arrived["url"],
                arrived["target"],
                arrived["body"],
                arrived["headers"][1]
            ]),
            json!([200, true, request.url(), request.target, request.body, request.fields[1]])
        );
        let by = format!("by `sigdiff-{algorithm}` (a public test key)");
        assert_eq!(listener.line(), format!("PUT /a//%7e/../b?  Valid under rfc9421, {by}\n"));
        for remark in answer["remarks"].as_array().unwrap() {
            assert_eq!(listener.line(), format!("  - {}\n", remark.as_str().unwrap()));
        }
    }
}

#[test]
fn a_refusal_is_explained_unless_the_search_is_off() {
    let mut listener = Listener::start(&Scratch::new(), "");
    let mut request = made_now(Algorithm::Ed25519).signed();
    let (status, answer) = listener.ask(request.wire());
    assert_eq!((status, &answer["readings"]), (401, &json!(["other-scheme"])));
    assert!(String::from_iter([(); 3].map(|()| listener.line())).contains("another scheme"));
    request.set("Sigdiff-Search", "off");
    let (status, answer) = listener.ask(request.wire());
    assert_eq!((status, &answer["readings"]), (401, &json!([])));
    assert_eq!(Listener::start(&Scratch::new(), "--scheme https").ask(request.wire()).0, 200);
}

#[test]
fn given_keys_are_trusted_alone_and_named() {
    let (scratch, key) = (Scratch::new(), TestKey::other(Algorithm::Ed25519));
    scratch.write("key.pem", key.public_pem().unwrap());
    scratch.write("first.pem", TestKey::other(Algorithm::EcdsaP256Sha256).public_pem().unwrap());
    let request = request(Algorithm::Ed25519);
    let signature = key.sign(request.base().as_bytes());
    let token = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, signature);
    let both = [request.clone().with_token(&token).wire(), request.signed().wire()];
    for (flags, statuses) in
        [("", [401, 200]), ("--key key.pem", [200, 401]), ("--key key.pem --test-keys", [200, 200])]
    {
        let listener = Listener::start(&scratch, flags);
        assert_eq!(both.each_ref().map(|wire| listener.ask(wire).0), statuses, "{flags}");
    }
    let mut listener = Listener::start(&scratch, "--key first.pem --key key.pem");
    listener.ask(&both[0]);
    assert!(listener.line().ends_with("by the key of key.pem\n"));
}

#[test]
fn the_real_clock_counts() {
    let mut request = request(Algorithm::Ed25519);
    request.params += &format!(";expires={}", now() - 3600);
    let (_, answer) = Listener::start(&Scratch::new(), "").ask(request.signed().wire());
    assert_eq!(answer["problems"][0]["check"], "time");
}

#[test]
fn a_nonce_is_used_up_by_a_valid_request_and_adcp_gets_its_challenge() {
    let listener = Listener::start(&Scratch::new(), "--scheme https");
    let mut request = Request::new(Algorithm::Ed25519).for_adcp();
    for offset in [0, 300] {
        let [old, new] = [CREATED, now()].map(|time| (time + offset).to_string());
        request.params = request.params.replace(&old, &new);
    }
    let mut forged = request.clone().signed();
    forged.set("X-Tenant", "south");
    let heads = [forged, request.clone().signed(), request.signed()].map(|request| {
        let text = whole(listener.send(request.wire()));
        let challenge = text.lines().find_map(|line| line.strip_prefix("WWW-Authenticate: "));
        format!("{} {}", &text[9..12], challenge.unwrap_or_default())
    });
    let refusal = |code| format!("401 Signature error=\"request_signature_{code}\"");
    assert_eq!(heads, [refusal("invalid"), "200 ".into(), refusal("replayed")]);
}

#[test]
fn the_public_url_undoes_a_proxy() {
    let mut request = made_now(Algorithm::Ed25519).signed();
    request.set("Host", "10.0.0.7:8080");
    request.target = request.target.replace("/v2", "");
    for (root, status) in [("tickets.example/v2/", 200), ("tickets.example", 401), ("b/v2", 401)] {
        let listener = Listener::start(&Scratch::new(), &format!("--public-url https://{root}"));
        assert_eq!(listener.ask(request.wire()).0, status, "{root}");
    }
}

#[test]
fn large_requests_take_turns_and_are_not_sent_back() {
    let listener = Listener::start(&Scratch::new(), "--timeout 600");
    let length = 100_000;
    let head = format!("PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: {length}\r\n\r\n");
    let unfinished = [(); 4].map(|()| {
        let mut stream = listener.connect();
        stream.write_all((head.clone() + &"\0".repeat(length / 2)).as_bytes()).unwrap();
        stream
    });
    assert_eq!(listener.ask(request(Algorithm::Ed25519).signed().wire()).0, 200);
    drop(unfinished);
    let (_, answer) = listener.ask(head + &"\0".repeat(length));
    assert_eq!(answer["request"]["body_length"], length);
    assert!(answer.to_string().len() < 2000, "{answer}");
}

#[test]
fn it_outlives_what_is_no_request() {
    let listener = Listener::start(&Scratch::new(), "");
    let with = |rest: &str| format!("PUT / HTTP/1.1\r\n{rest}\r\n\r\n");
    for (text, status) in [
        ("\0\u{1b}[2J\r\n\r\n".into(), 400),
        ("GET / HT".into(), 400),
        (with("A: b"), 400),
        (with("Host: a\r\nhost: a"), 400),
        ("GET http://a/ HTTP/1.1\r\n\r\n".into(), 400),
        (with("Host: a\r\nContent-Length: 5"), 400),
        (with("Host: a\r\nContent-Length: 99999999999"), 413),
        (with(&"A".repeat(3 << 20)), 431),
        (with("Host: a"), 401),
    ] {
        assert_eq!(listener.ask(&text).0, status, "{:?}", &text[..text.len().min(60)]);
    }
    assert_eq!(listener.ask(request(Algorithm::Ed25519).signed().wire()).0, 200);
}

#[test]
fn connections_are_bounded_in_number_and_in_time() {
    let listener = Listener::start(&Scratch::new(), "--timeout 600");
    let _held = Vec::from_iter((0..128).map(|_| listener.connect()));
    assert_eq!(answer(listener.connect()).0, 503);

    let listener = Listener::start(&Scratch::new(), "--timeout 0.5");
    let (mut idle, mut slow) = (listener.connect(), listener.connect());
    slow.write_all(b"GET / HTTP/1.1\r\n").unwrap();
    assert_eq!(answer(slow).0, 408);
    assert_eq!(idle.read(&mut [0]).unwrap(), 0);
}

#[test]
fn output_that_nobody_reads_stops_nothing() {
    let listener = Listener::start(&Scratch::new(), "");
    (0..1600).for_each(|_| assert_eq!(listener.ask("GET / HTTP/1.1\r\nHost: a\r\n\r\n").0, 401));
}

#[test]
fn an_address_that_cannot_be_had_is_exit_2() {
    let (scratch, taken) = (Scratch::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    scratch.run(&format!("listen {}", taken.local_addr().unwrap()), &[]).exits(2).says("in use");
    scratch.run("listen 8080", &[]).exits(2).says("127.0.0.1:8080");
}
