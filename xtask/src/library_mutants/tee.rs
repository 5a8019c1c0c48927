//! A peer that answers as a mutant does, and puts each request to the original too. It tells
//! whether an answer changed without any of sigdiff's code.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result};
use regex::Regex;
use serde_json::{Value, json};

/// Less than sigdiff waits, so that a hang is noted before sigdiff ends this process.
const PATIENCE: Duration = Duration::from_secs(8);
/// Two processes read the clock at different moments.
const CLOCK_SLACK_SECONDS: u64 = 5;

#[derive(clap::Args)]
pub struct Args {
    /// The adapter's command, which is run in both folders
    command: String,
    original: PathBuf,
    mutant: PathBuf,
    /// Gets the first request that the two answer differently
    difference: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let mut mutant = Process::start(&args.command, &args.mutant)?;
    let mut original = (!args.difference.exists())
        .then(|| Process::start(&args.command, &args.original))
        .transpose()?;
    println!("{}", mutant.lines.recv().context("the mutant does not start")?);
    original.iter().try_for_each(|it| it.lines.recv().map(drop))?;
    let comparer = Comparer::new()?;

    for request in io::stdin().lock().lines() {
        let request = request? + "\n";
        mutant.input.write_all(request.as_bytes())?;
        original.iter_mut().try_for_each(|it| it.input.write_all(request.as_bytes()))?;
        let mut answer = mutant.lines.recv_timeout(PATIENCE).ok();
        if let Some(process) = &original {
            let expected = process.lines.recv().ok();
            let note = |answer: &Option<String>| {
                let lines = [&expected, answer].map(|it| it.as_deref().unwrap_or("no answer"));
                fs::write(&args.difference, format!("{request}{}\n", lines.join("\n")))
            };
            if answer.is_none() && expected.is_some() {
                // It may only be slow.
                note(&answer)?;
                answer = mutant.lines.recv().ok();
                fs::remove_file(&args.difference)?;
            }
            if !comparer.agree(&request, expected.as_deref(), answer.as_deref()) {
                note(&answer)?;
                original = None;
            }
        }
        println!("{}", answer.or_else(|| mutant.lines.recv().ok()).context("the mutant died")?);
    }
    Ok(())
}

struct Process {
    input: ChildStdin,
    lines: Receiver<String>,
}

impl Process {
    /// It ends when its input is dropped.
    fn start(command: &str, folder: &std::path::Path) -> Result<Self> {
        let mut child = Command::new("sh")
            .args(["-c", command])
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            let mut read = BufReader::new(output).lines().map_while(Result::ok);
            let _ = read.try_for_each(|line| sender.send(line));
            child.wait()
        });
        Ok(Self { input, lines })
    }
}

struct Comparer {
    time: Regex,
    nonce: Regex,
}

impl Comparer {
    fn new() -> Result<Self> {
        let time = Regex::new(r";(created|expires)=(\d+)")?;
        Ok(Self { time, nonce: Regex::new(r#";nonce="(?:[^"\\]|\\.)*""#)? })
    }

    /// The wording of a refusal, crash or skip does not count; a refusal's code does.
    fn agree(&self, request: &str, one: Option<&str>, other: Option<&str>) -> bool {
        if one == other {
            return true;
        }
        let parse = |line: Option<&str>| serde_json::from_str(line.unwrap_or_default());
        let [request, one, other]: [Value; 3] =
            [Some(request), one, other].map(|line| parse(line).unwrap_or_default());
        let verdict = |answer: &Value| {
            let kind =
                ["ok", "reject", "crash", "skip"].into_iter().find(|it| answer.get(it).is_some());
            json!([kind, answer["code"]])
        };
        verdict(&one) == verdict(&other) && self.signed_alike(&request, &one, &other)
    }

    /// The same fields, but for the signer's own clock and nonce. Signatures are compared where the
    /// same base must give the same one, and otherwise their lengths.
    fn signed_alike(&self, request: &Value, one: &Value, other: &Value) -> bool {
        let [(input, signature, rest), (other_input, other_signature, other_rest)] =
            [one, other].map(added_fields);
        let times = |input: &str| {
            let found = self.time.captures_iter(input);
            Vec::from_iter(found.map(|it| it[2].parse::<u64>().unwrap_or_default()))
        };
        let wished_nonce = format!(";nonce={}", request["params"]["nonce"]);
        let masked = |input: &str| {
            let input = self.time.replace_all(input, ";$1");
            let mask = if input.contains(&wished_nonce) { "$0" } else { ";nonce" };
            self.nonce.replace_all(&input, mask).into_owned()
        };
        let algorithm = request["key"]["alg"].as_str().unwrap_or_default();
        let is_randomized = algorithm.starts_with("ecdsa") || algorithm.starts_with("rsa-pss");
        let same_signature = match input == other_input && !is_randomized {
            true => signature == other_signature,
            false => signature.len() == other_signature.len(),
        };
        let mut pairs = times(&input).into_iter().zip(times(&other_input));
        rest == other_rest
            && same_signature
            && masked(&input) == masked(&other_input)
            && pairs.all(|(one, other)| one.abs_diff(other) <= CLOCK_SLACK_SECONDS)
    }
}

/// `Signature-Input`, `Signature`, and the other fields.
fn added_fields(answer: &Value) -> (String, String, Vec<&Value>) {
    let (mut input, mut signature, mut rest) = (String::new(), String::new(), Vec::new());
    for field in crate::results::list(&answer["ok"]["headers"]) {
        let [name, value] = [&field[0], &field[1]].map(crate::results::text);
        match &*name.to_lowercase() {
            "signature-input" => input += value,
            "signature" => signature += value,
            _ => rest.push(field),
        }
    }
    (input, signature, rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agree(alg: &str, one: Value, other: Value) -> bool {
        let request = json!({"key": {"alg": alg}, "params": {"nonce": "wished"}}).to_string();
        let comparer = Comparer::new().expect("valid patterns");
        comparer.agree(&request, Some(&one.to_string()), Some(&other.to_string()))
    }

    fn signed(input: &str, signature: &str) -> Value {
        json!({"ok": {"headers": [["signature-input", input], ["signature", signature]]}})
    }

    #[test]
    fn a_verdict_counts_and_its_wording_does_not() {
        assert!(agree("ed25519", json!({"reject": "a"}), json!({"reject": "b"})));
        assert!(!agree("ed25519", json!({"reject": "a"}), json!({"crash": "a"})));
        assert!(!agree("ed25519", json!({"reject": "a"}), json!({"ok": {"verified": true}})));
        assert!(!agree("ed25519", json!({"reject": "a", "code": "b"}), json!({"reject": "a"})));
    }

    #[test]
    fn a_signature_counts_but_for_the_clock_and_chance() {
        let made = |input, signature| {
            agree(
                "ed25519",
                signed(r#"("a");created=100;nonce="x""#, "AA"),
                signed(input, signature),
            )
        };
        assert!(made(r#"("a");created=101;nonce="y""#, "BB"));
        assert!(!made(r#"("a");created=100;nonce="x""#, "BB"));
        assert!(!made(r#"("b");created=101;nonce="y""#, "BB"));
        assert!(!made(r#"("a");created=900;nonce="y""#, "BB"));
        assert!(!made(r#"("a");created=100;nonce="wished""#, "BB"));
        assert!(agree("ecdsa-p256-sha256", signed("()", "AA"), signed("()", "BB")));
    }
}
