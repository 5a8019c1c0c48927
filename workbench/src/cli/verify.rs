use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::explain_base::read_base;
use super::message_flags::{MessageFlags, pick};
use super::output_flags::overwrite;
use super::{Outcome, print, profile_flag};
use crate::case::Message;
use crate::http::field;
use crate::input::paths;
use crate::profile::Policy;
use crate::report::style::{BAD, GOOD, NOTABLE, paint};
use crate::signing::{Key, Secret, read_keys};
use crate::support::encoding::as_utf8;
use crate::support::error::Error;
use crate::verify::{Options, Verification, verify};

/// Say whether a message's signature is valid and, if not, who changed what
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sigdiff verify request.http --key partner.jwks
  pbpaste | sigdiff verify - --key partner.pem --public-url https://shop.example/api

Exit status: 0 no problem, 1 any problem, 2 a file that cannot be read,
3 no problem, but something that the signature covers could not be checked.")]
pub(super) struct Args {
    /// Raw HTTP, `curl -v`, a curl command, HAR, a browser's headers, a JSON log line or a gateway's event; `-` reads standard input
    #[arg(value_name = "MESSAGE")]
    message: PathBuf,
    /// The signer's public key: JWK, JWKS, PEM, base64, hex, did:key, OpenSSH, or a document of keys. Repeats
    #[arg(long, value_name = "FILE")]
    key: Vec<PathBuf>,
    /// An HMAC secret, as text, base64 or hex
    #[arg(long, value_name = "FILE")]
    secret: Option<PathBuf>,
    /// Give a verdict though the body is missing, or cannot be checked
    #[arg(long)]
    headers_only: bool,
    /// The signature base that the other side logged
    #[arg(long, value_name = "FILE")]
    their_base: Option<PathBuf>,
    /// Which of a file's signed messages, counted from 1
    #[arg(long, value_name = "N")]
    index: Option<NonZeroUsize>,
    /// Judge `created` and `expires` at this Unix time [default: the capture's own, else `created`]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(i64).range(0..100_000_000_000))]
    now: Option<i64>,
    /// The rules: a name of `sigdiff profiles`, or a TOML file [default: told from the message, else rfc9421]
    #[arg(long, value_name = "NAME|FILE", value_parser = profile_flag::policy)]
    profile: Option<Arc<Policy>>,
    /// Follow the profile's rules for webhooks [default: told from the tag]
    #[arg(long)]
    webhook: bool,
    /// Also write the result as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    message_flags: MessageFlags,
}

pub(super) fn run(args: Args) -> Result<Outcome, Error> {
    if let Some(policy) = args.profile.as_ref().filter(|it| args.webhook && it.webhook.is_none()) {
        let name = &policy.name;
        return Err(Error::Usage(format!("--profile {name} has no rules for --webhook")));
    }
    let sources = [
        std::slice::from_ref(&args.message),
        &args.key,
        args.secret.as_slice(),
        args.their_base.as_slice(),
        args.message_flags.files(),
    ];
    overwrite::check(&args.json, &sources.concat())?;
    let context = args.message_flags.context()?;
    let messages = context.messages(&args.message, &paths::read(&args.message)?)?;
    let paths::Found { mut input, body, capture, .. } = pick(&args.message, messages, args.index)?;
    if let Some(list) = input.signature_params.take() {
        set_signature_input(&mut input.message, &list);
    }
    let options = Options {
        policy: args.profile,
        is_webhook: args.webhook,
        now: args.now,
        captured_at: capture.time,
        is_query_rebuilt: capture.is_query_rebuilt,
        secret: args.secret.as_deref().map(secret_in).transpose()?,
        headers_only: args.headers_only,
        judges_every_signature: true,
        public_url: context.public_url,
        their_base: args.their_base.as_deref().map(read_base).transpose()?,
        skips_search: false,
    };
    let answer = verify(&input, &body, &keys_in(&args.key)?, &options);
    print(&in_colour(&answer))?;
    if let Some(path) = &args.json {
        overwrite::write(
            path,
            &(serde_json::to_string_pretty(&answer).expect("every key is a string") + "\n"),
        )?;
    }
    if answer.is_incomplete() {
        return Ok(Outcome::Incomplete);
    }
    Ok(Outcome::failed_if(!answer.problems.is_empty()))
}

/// The answer in words, with its first line painted.
pub(super) fn in_colour(answer: &Verification) -> String {
    let words = answer.to_string();
    let (verdict, rest) = words.split_once('\n').unwrap_or((&words, ""));
    let style = answer.valid.map_or(NOTABLE, |is_valid| if is_valid { GOOD } else { BAD });
    format!("{}\n{rest}", paint(style, verdict))
}

/// The keys of every `--key`.
pub(super) fn keys_in(files: &[PathBuf]) -> Result<Vec<Key>, Error> {
    let keys = files.iter().map(|path| read_keys(path, &paths::read(path)?));
    Ok(keys.collect::<Result<Vec<_>, _>>()?.concat())
}

/// The secret of `--secret`. No message quotes it.
pub(super) fn secret_in(path: &Path) -> Result<Secret, Error> {
    let bytes = paths::read(path)?;
    let decoded = as_utf8(&bytes);
    let Ok(text) = str::from_utf8(&decoded) else { return Ok(Secret::of_bytes(&bytes)) };
    // A public key is no secret: anyone could make an HMAC with it.
    if text.contains("-----BEGIN") || text.contains("\"kty\"") {
        return Err(Error::file(path, "this is a key file, and no bare secret; give it to --key"));
    }
    Secret::of_text(text).ok_or_else(|| Error::file(path, "the secret is empty"))
}

/// `--params` stands in for the field, under the label of the first signature.
fn set_signature_input(message: &mut Message, list: &str) {
    let signatures = field(message, "signature").unwrap_or_default();
    let label = signatures.split_once('=').map_or("sig1", |(label, _)| label);
    message.headers.retain(|(name, _)| !name.eq_ignore_ascii_case("signature-input"));
    message.headers.push(("Signature-Input".into(), format!("{label}={list}")));
}
