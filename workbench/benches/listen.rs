//! Valid requests a second against `sigdiff listen`, and its memory, also under the largest requests:
//! `cargo bench --package sigdiff --bench listen`. It reads `/proc`, so it needs Linux.

use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::net::TcpStream;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Instant, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use sha2::{Digest as _, Sha256};
use sigdiff::internal::{Algorithm, TestKey};

const ROUNDS: u32 = 5;
const REQUESTS: u32 = 20_000;
const LEAST_RATE: f64 = 2000.0;
/// From the end of the first round to that of the last.
const MOST_GROWTH_KIB: u64 = 1024;
/// The bound that `docs/servers.md` states.
const MOST_PEAK_KIB: u64 = 256 << 10;
const CONNECTIONS: usize = 120;

fn request(address: &str, number: u32) -> String {
    let (key, body) = (TestKey::of(Algorithm::Ed25519), format!(r#"{{"seats":{number}}}"#));
    let digest = format!("sha-256=:{}:", BASE64_STANDARD.encode(Sha256::digest(&body)));
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let list =
        format!(r#"("@method" "@target-uri" "content-digest");created={now};keyid="{}""#, key.id());
    let base = format!(
        "\"@method\": POST\n\"@target-uri\": http://{address}/bookings/{number}\n\
         \"content-digest\": {digest}\n\"@signature-params\": {list}"
    );
    format!(
        "POST /bookings/{number} HTTP/1.1\r\nHost: {address}\r\nContent-Digest: {digest}\r\n\
         Signature-Input: sig1={list}\r\nSignature: sig1=:{}:\r\nContent-Length: {}\r\n\r\n{body}",
        BASE64_STANDARD.encode(key.sign(base.as_bytes())),
        body.len()
    )
}

fn is_accepted(stream: &mut BufReader<TcpStream>, request: &str) -> bool {
    stream.get_mut().write_all(request.as_bytes()).unwrap();
    let head =
        Vec::from_iter(stream.lines().map(Result::unwrap).take_while(|line| !line.is_empty()));
    let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
    stream.read_exact(&mut vec![0; length.unwrap()]).unwrap();
    head[0] == "HTTP/1.1 200 OK"
}

/// Every connection sends the longest head and body at once, of bytes that JSON writes at length.
fn flood(address: &str) {
    let names = Vec::from_iter((0..16).map(|number| format!("x-{number}")));
    let fields =
        String::from_iter(names.iter().map(|name| format!("{name}: {}\r\n", "\"".repeat(120_000))));
    let head = format!(
        "PUT / HTTP/1.1\r\nHost: a\r\n{fields}Signature-Input: a=(\"{}\")\r\nSignature: a=:AAAA:\r\n\
         Content-Digest: sha-256=:{}=:\r\nContent-Length: {}\r\n\r\n",
        names[..4].join("\" \""),
        "A".repeat(43),
        8 << 20
    );
    let request = head + &"\0".repeat(8 << 20);
    std::thread::scope(|scope| {
        for _ in 0..CONNECTIONS {
            let mut stream = BufReader::new(TcpStream::connect(address).unwrap());
            let request = &request;
            scope.spawn(move || assert!(!is_accepted(&mut stream, request)));
        }
    });
}

/// `VmRSS` is the memory now, and `VmHWM` the most so far.
fn kib(process: u32, name: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

fn main() -> ExitCode {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sigdiff"));
    let mut server = command
        .args(["listen", "127.0.0.1:0", "--timeout", "600"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap()).lines();
    let address = output.next().unwrap().unwrap().split_once("http://").unwrap().1.to_owned();
    std::thread::spawn(move || output.count());
    let mut stream = BufReader::new(TcpStream::connect(&address).unwrap());
    let (mut rates, mut sizes, mut all_pass) = (Vec::new(), Vec::new(), true);
    for round in 0..ROUNDS {
        let numbers = round * REQUESTS..(round + 1) * REQUESTS;
        let requests = Vec::from_iter(numbers.clone().map(|number| request(&address, number)));
        let started = Instant::now();
        all_pass &= requests.iter().all(|request| is_accepted(&mut stream, request));
        let (rate, size) =
            (f64::from(REQUESTS) / started.elapsed().as_secs_f64(), kib(server.id(), "VmRSS"));
        println!("{:6} requests: {rate:5.0} a second, {size} KiB resident", numbers.end);
        rates.push(rate);
        sizes.push(size);
    }
    flood(&address);
    let peak = kib(server.id(), "VmHWM");
    println!("{CONNECTIONS} of the largest requests at once: {peak} KiB at the most");
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(all_pass, "a valid request was refused");
    rates.sort_by(f64::total_cmp);
    let is_flat = sizes.iter().all(|&size| size <= sizes[0] + MOST_GROWTH_KIB);
    if is_flat && peak <= MOST_PEAK_KIB && rates[rates.len() / 2] >= LEAST_RATE {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
