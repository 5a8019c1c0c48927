use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use sigdiff_core::Profile;

use super::{Outcome, unless_closed};
use crate::case::{Answer, Case, Exchange, Op, core_answer};
use crate::peer::PeerInfo;
use crate::peer::protocol::{self, Hello};
use crate::peer::signed::reference;
use crate::profile::Policy;
use crate::signing::Algorithm;
use crate::support::error::Error;
use crate::support::named::Named;
use crate::support::text::{without_bom, without_lone_surrogates};

/// Room for a message head at its limit, with every byte escaped.
const LONGEST_REQUEST: u64 = 32 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A further profile to offer, first. `verify` applies it to requests that name it
    #[arg(long, value_name = "FILE", value_parser = super::profile_flag::policy)]
    profile: Option<Arc<Policy>>,
}

/// Every line gets an answer. One that is no request is skipped, and makes the exit status 2.
pub(super) fn run(args: &Args) -> Result<Outcome, Error> {
    let source = Path::new("standard input");
    let mut names = Vec::from_iter(args.profile.iter().map(|policy| &*policy.name));
    for name in
        Profile::ALL.iter().map(|it| it.name()).chain(Policy::all_built_in().map(|it| &*it.name))
    {
        names.extend((!names.contains(&name)).then_some(name));
    }
    let info = PeerInfo {
        named_profiles: names.into_iter().map(String::from).collect(),
        algorithms: Algorithm::ALL.iter().map(ToString::to_string).collect(),
        ..PeerInfo::new("sigdiff-core", env!("CARGO_PKG_VERSION"), <Op as Named>::ALL)
    };
    let mut pending = serde_json::to_vec(&Hello::of(&info)).expect("every key is a string");
    pending.push(b'\n');
    let mut input = BufReader::with_capacity(1 << 16, io::stdin().lock());
    let mut stdout = io::stdout().lock();
    let (own, mut first_fault) = (args.profile.as_ref().map(|it| Arc::new(it.strict())), None);
    for number in 1.. {
        // Answers are sent whenever reading on might wait.
        if !input.buffer().contains(&b'\n') {
            let sent = stdout.write_all(&pending).and_then(|()| stdout.flush());
            if sent.is_err() {
                return unless_closed(sent).map(|()| Outcome::Clean);
            }
            pending.clear();
        }
        let mut line = Vec::new();
        match (&mut input)
            .take(LONGEST_REQUEST)
            .read_until(b'\n', &mut line)
            .map_err(|error| Error::at_line(source, number, error))?
        {
            0 => break,
            length if length as u64 == LONGEST_REQUEST => {
                return Err(Error::at_line(source, number, "the line is past the limit of 32 MiB"));
            }
            _ if line.trim_ascii().is_empty() => continue,
            _ => {}
        }
        let (id, answer) =
            match serde_json::from_slice::<Value>(&without_lone_surrogates(without_bom(&line))) {
                // It may be an operation or a profile of a later release.
                Ok(request) => (
                    request["id"].clone(),
                    answer(request, own.as_ref())
                        .unwrap_or_else(|error| Answer::Skip(error.to_string())),
                ),
                Err(error) => {
                    first_fault.get_or_insert(Error::at_line(
                        source,
                        number,
                        format!("this is not JSON: {error}"),
                    ));
                    (Value::Null, Answer::Skip(format!("line {number} is not JSON")))
                }
            };
        protocol::write_line(&mut pending, id, &answer);
    }
    first_fault.map_or(Ok(Outcome::Clean), Err)
}

fn answer(mut request: Value, own: Option<&Arc<Policy>>) -> serde_json::Result<Answer> {
    let name = request["profile"].as_str().unwrap_or(Profile::default().name());
    let policy =
        own.filter(|own| own.name == name).cloned().or_else(|| Policy::strict_built_in(name));
    if let Some((policy, request)) = policy.as_ref().zip(request.as_object_mut()) {
        request.insert("profile".into(), policy.bytes.name().into());
    }
    match (request["op"].as_str(), policy) {
        (Some("sign" | "verify"), Some(policy)) => {
            Exchange::deserialize(request).map(|request| reference::answer_under(&request, &policy))
        }
        _ => Case::deserialize(request).map(|case| core_answer(&case)),
    }
}
