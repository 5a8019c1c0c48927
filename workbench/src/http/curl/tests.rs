//! The reader, held to the real bash and curl. Each command goes to a server of the test's own, on loopback.

use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::mpsc;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore as _, SeedableRng as _};

use super::*;

#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "a=1", "q=a b&c", "=x/y", "it's", "k=\"v\"!", "ü=é", "a=%2F%2f+", "$HOME=`x`", "a\\b=~*", "{\"a\":[1,2]}", "", "x=a@b",
];
#[rustfmt::skip]
const QUERIES: &[&str] = &["a=1", "q=a/b", "x=%2F", "b"];
#[rustfmt::skip]
const FIELDS: &[&str] = &[
    "X-A: b", "x-a:  c  d ", "X-B;", "X-C:", "Accept:", "Accept: text/html", "content-type: a/b; c=\"d\"", "Content-Type:",
    "Host: shop.example", "Host: b.example:8443", "Authorization: Bearer x", "Cookie: h=1", "User-Agent: mine",
    "X-D: ü", "no colon", "Referer: r", "X-E: $a 'b' \\",
];
#[rustfmt::skip]
const TARGETS: &[&str] = &[
    "", "/", "/p", "/a/../p", "/a/./b/..", "/../a//b/.", "/p?", "/p?a=1", "/p?a=1&", "?a", "/p#f", "/p?a=/../b#c", "/%7e%2F;x",
    "/p?a\\[0\\]=1", "/p?a[]=1", "/\\{a\\}",
];
/// With the values that it is tried with.
#[rustfmt::skip]
const OPTIONS: &[(&str, &[&str])] = &[
    ("-H --header", FIELDS), ("-H", FIELDS), ("-X --request", &["PUT", "delete", "GET"]),
    ("-d --data --data-ascii --data-binary --data-raw --json --data-urlencode", TEXTS), ("--data-raw", &["@file"]),
    ("--url-query", TEXTS), ("--url-query", &["+a=%2F"]), ("-A --user-agent", &["me/1", ""]), ("-b --cookie", &["a=1; b=2"]),
    ("-e --referer", &["https://r.example/", "r;auto", ";auto"]), ("-u --user", &["a:b", "ü:p:q", ":"]),
    ("--oauth2-bearer", &["t"]), ("-r --range", &["0-9", "5"]), ("--request-target", &["/other?x", "*"]),
    ("--retry --retry-delay --retry-max-time -m --max-time --connect-timeout --max-redirs -y", &["20"]),
    ("-o --output -D --trace --stderr", &["/dev/null"]), ("-w --write-out", &["-d"]),
    ("-g --globoff --no-globoff --path-as-is --compressed", &[]),
    ("-s -sS -kv -L -i -f --fail-with-body --no-progress-meter -N --http1.1 -0 -4 --basic --raw", &[]),
];

#[test]
fn a_command_gives_the_request_that_curl_sends() {
    if curl_help().is_none() {
        return;
    }
    let commands =
        std::env::var("SIGDIFF_CURL_COMMANDS").map_or(250, |count| count.parse().unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let (sender, received) = mpsc::channel();
    std::thread::spawn(move || {
        listener.incoming().try_for_each(|stream| serve(stream.unwrap(), &sender))
    });
    let (folder, mut compared, mut wrong) = (tempfile::tempdir().unwrap(), 0, Vec::new());
    for seed in 0..commands {
        let command = command(&mut ChaCha8Rng::seed_from_u64(seed), &address);
        let mut bash = Command::new("bash");
        // No proxy and no `.curlrc` of the user's.
        bash.env_clear()
            .envs(std::env::vars().filter(|(name, _)| name == "PATH"))
            .env("HOME", folder.path());
        bash.current_dir(folder.path()).args(["-c", &command]).output().unwrap();
        // curl refuses some, such as `--head` with a body.
        let Ok((head, body)) = received.try_recv() else { continue };
        let (saved, _) =
            read(command.as_bytes()).unwrap_or_else(|cause| panic!("{cause}: {command}"));
        let (mut theirs, mut ours) = (as_sent(&head, &body), as_read(&saved));
        // Only a run can tell these, and the reader says so where they are covered.
        for name in ["user-agent: curl/", "accept-encoding: ", "content-range: "] {
            theirs.retain(|line| !line.starts_with(name));
        }
        if saved.capture.is_query_rebuilt {
            (theirs[0], ours[0]) = (
                map_escapes(&theirs[0], str::to_lowercase),
                map_escapes(&ours[0], str::to_lowercase),
            );
        }
        wrong
            .extend((ours != theirs).then(|| format!("{command}\nread {ours:?}\nsent {theirs:?}")));
        compared += 1;
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
    assert!(compared > commands * 3 / 4, "curl sent only {compared}");
}

#[test]
fn each_option_of_the_installed_curl_is_known_with_its_value() {
    let Some(help) = curl_help() else { return };
    let line = regex::Regex::new(r"(?m)^ +(?:(-.), )?(--\S+)( [<\[])?").unwrap();
    let mut count = 0;
    for found in line.captures_iter(&help) {
        let takes_value = found.get(3).is_some();
        for option in found.get(1).into_iter().chain(found.get(2)) {
            let words = [option.as_str().into(), "next".into()];
            match options::parse(&words) {
                Ok(given) => {
                    let is_url = given.iter().any(|it| it.name == "url") && &found[2] != "--url";
                    assert_eq!(is_url, !takes_value, "{words:?}");
                }
                Err(cause) => assert!(cause.contains("changes the request"), "{cause}"),
            }
        }
        count += 1;
    }
    assert!(count > 200, "{help}");
}

/// None, with a word, where curl or bash is missing, or curl is older than `--url-query`.
fn curl_help() -> Option<String> {
    let output = Command::new("bash").args(["-c", "curl --help all"]).output().ok();
    let help = output
        .and_then(|it| String::from_utf8(it.stdout).ok())
        .filter(|it| it.contains("--url-query"));
    if help.is_none() {
        _ = writeln!(
            std::io::stderr(),
            "Skipped the comparison with curl: it needs bash, and curl 7.87 or later."
        );
    }
    help
}

fn pick<T: Copy>(random: &mut ChaCha8Rng, items: &[T]) -> T {
    items[random.next_u32() as usize % items.len()]
}

fn command(random: &mut ChaCha8Rng, address: &str) -> String {
    let start = pick(random, &["http://", "http://", "", "HTTP://", "http://u:p%40@", "http://u@"]);
    let url = format!("{start}{address}{}", pick(random, TARGETS));
    let mut parts = vec![pick(random, &["", "--url "]).to_owned() + &quoted(random, &url)];
    if pick(random, &[true, false, false, false]) {
        parts.push(pick(random, &["-G", "-sG", "--get", "-I", "-IG"]).into());
        parts.extend(pick(random, &[true, false]).then(|| format!("-d {}", pick(random, QUERIES))));
    }
    for _ in 0..pick(random, &[0, 1, 2, 3, 4, 6]) {
        let (names, values) = pick(random, OPTIONS);
        let name = pick(random, &Vec::from_iter(names.split(' ')));
        // Versions of curl join a second one differently.
        if names.starts_with("-b")
            && parts.iter().any(|part| part.starts_with("-b") || part.starts_with("--cookie"))
        {
            continue;
        }
        let part = match values {
            [] => name.into(),
            _ => {
                let value = pick(random, values);
                let gap = if name.len() == 2 && !value.is_empty() {
                    pick(random, &["", " "])
                } else {
                    " "
                };
                format!("{name}{gap}{}", quoted(random, value))
            }
        };
        parts.insert(random.next_u32() as usize % (parts.len() + 1), part);
    }
    let joint = pick(random, &[" ", " \\\n  "]);
    format!(
        "curl {}{}",
        parts.join(joint),
        pick(random, &["", " | cat", " 2>&1", " >/dev/null", "; true", " # why"])
    )
}

fn quoted(random: &mut ChaCha8Rng, word: &str) -> String {
    let escaped = |special: &str| {
        String::from_iter(
            word.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])),
        )
    };
    let numbered = |spell: fn(u8) -> String| {
        String::from_iter(word.bytes().map(|byte| {
            if byte.is_ascii_alphanumeric() { char::from(byte).into() } else { spell(byte) }
        }))
    };
    match random.next_u32() % 5 {
        0 => format!("\"{}\"", escaped("\"\\$`")),
        1 => format!("$'{}'", numbered(|byte| format!("\\{byte:03o}"))),
        2 => format!("$'{}'", numbered(|byte| format!("\\x{byte:02x}"))),
        3 if !word.is_empty() => escaped(" \"'\\$`&;#?*[]{}!~"),
        _ => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

type Received = (Vec<u8>, Vec<u8>);

/// Hands the request over before it answers, so that it is there when curl ends.
fn serve(mut stream: TcpStream, sender: &mpsc::Sender<Received>) -> Option<()> {
    let (mut reader, mut head) = (BufReader::new(&stream), Vec::new());
    while reader.read_until(b'\n', &mut head).unwrap() > 2 {}
    let length = value_text(&head)
        .lines()
        .find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    sender.send((head, body)).ok()?;
    stream.write_all(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n").ok()
}

fn as_sent(head: &[u8], body: &[u8]) -> Vec<String> {
    let head = value_text(head);
    let (start, fields) = head.split_once("\r\n").unwrap();
    let fields = fields.lines().filter_map(|line| line.split_once(':'));
    summary(start.rsplit_once(' ').unwrap().0.into(), fields, body)
}

fn as_read(Saved { message, body, .. }: &Saved) -> Vec<String> {
    let url = UrlParts::split(message.url.as_ref().unwrap());
    assert_eq!(Some(url.host_and_port()), crate::http::field(message, "host"));
    let target =
        message.target.clone().unwrap_or(format!("{}{}", url[Part::Path], url[Part::Query]));
    let start = format!("{} {}", message.method.as_ref().unwrap(), value_text(target.as_bytes()));
    let body = if let Body::Whole(spellings) = body { &spellings[0][..] } else { &[] };
    summary(start, message.headers.iter().map(|(name, value)| (&**name, &**value)), body)
}

/// The start line, the fields by name, and the body.
fn summary<'a>(
    start: String,
    fields: impl Iterator<Item = (&'a str, &'a str)>,
    body: &[u8],
) -> Vec<String> {
    let mut fields =
        Vec::from_iter(fields.map(|(name, value)| (name.to_lowercase(), value.trim_ascii())));
    fields.sort_by_key(|(name, _)| name.clone());
    let fields = fields.iter().map(|(name, value)| format!("{name}: {value}"));
    [start].into_iter().chain(fields).chain([value_text(body)]).collect()
}
