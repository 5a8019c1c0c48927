use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use sigdiff_core::{Profile, Role, Rule, Standing};

use super::endpoint_flags::EndpointFlags;
use super::message_flags::{MessageFlags, pick};
use super::peer_flags::PeerFlags;
use super::{Outcome, by_name, print_lines, profile_flag};
use crate::case::sketch::{as_case_of, in_offered_role};
use crate::case::{Answer, Case, Input, Op, answer_of, evaluate};
use crate::input::paths;
use crate::judge::{Asked, Reply, Verdict, rulebook, standing_of_refusal, verdict};
use crate::peer::{Link, under_profile};
use crate::profile::Policy;
use crate::report::style::{BAD, GOOD, QUIET, STRONG, paint};
use crate::report::terminal::{Rows, caret};
use crate::report::{url_steps, view};
use crate::support::error::Error;
use crate::support::text::{brief, visible};
use crate::traits;

pub(super) const WIDTH: usize = 400;

/// One input: what the core did and by which rule, and every peer's answer beside it
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("input").required(true), after_help = "\
Examples:
  sigdiff explain 'HTTPS://Bücher.example:443/a/../%7eann'
  sigdiff explain --token '++++----'
  sigdiff explain --message request.http --their-base logged-base.txt")]
pub(super) struct Args {
    /// A URL
    #[arg(group = "input")]
    url: Option<String>,
    /// The text between the colons of a binary token
    #[arg(long, value_name = "TEXT", group = "input", allow_hyphen_values = true)]
    token: Option<String>,
    /// An HTTP message, in any form that `verify` reads
    #[arg(long, value_name = "FILE", group = "input")]
    message: Option<PathBuf>,
    /// Which of a file's signed messages, counted from 1 [default: 1]
    #[arg(long, value_name = "N", requires = "message")]
    index: Option<NonZeroUsize>,
    /// A case in JSON, as results and baselines hold it
    #[arg(long, value_name = "JSON", group = "input")]
    case: Option<String>,
    /// The signature base that the other side logged for the message
    #[arg(long, value_name = "FILE", conflicts_with_all = ["url", "token"])]
    their_base: Option<PathBuf>,
    /// The rules [default: adcp-3.0, or the first of a peer that lacks it]
    #[arg(long, value_name = "NAME|FILE", value_parser = profile_flag::policy)]
    profile: Option<Arc<Policy>>,
    /// The side that reads the URL [default: signer]
    #[arg(long, value_parser = by_name::<Role>(), conflicts_with_all = ["message", "case"])]
    role: Option<Role>,
    #[command(flatten)]
    peers: PeerFlags,
    #[command(flatten)]
    endpoint: EndpointFlags,
    #[command(flatten)]
    message_flags: MessageFlags,
}

pub(super) fn run(args: Args) -> Result<Outcome, Error> {
    let of = |input| Case::new(Profile::default(), args.role.unwrap_or_default(), input);
    let mut case = match (args.url, args.token, &args.message, &args.case) {
        (Some(url), ..) => of(Input::Url(url)),
        (_, Some(token), ..) => of(Input::Token(token)),
        (_, _, Some(path), _) => {
            let messages = args.message_flags.context()?.messages(path, &paths::read(path)?)?;
            paths::case_of(pick(path, messages, args.index.or(Some(NonZeroUsize::MIN)))?.input)
        }
        (.., json) => serde_json::from_str(json.as_deref().unwrap_or_default())
            .map_err(|error| Error::Usage(format!("--case: {error}")))?,
    };
    let given = args.profile.as_ref().map(|policy| policy.bytes);
    case.profile = given.unwrap_or(case.profile);

    let mut lines = what_the_core_did(&case);
    if let Some(path) = &args.their_base {
        lines.extend(super::explain_base::compare(&case, path)?);
    }
    let has_peers = !args.peers.is_empty() || !args.endpoint.is_empty();
    if args.their_base.is_none() || has_peers {
        let of_case = args.case.as_ref().map(|_| Policy::of(case.profile));
        let policy = args.profile.clone().or(of_case);
        let server = args.endpoint.open(policy.as_ref(), &args.message_flags, &args.peers)?;
        let links = args.peers.start_beside(server.map(|server| server.link()))?.into_iter();
        let links = links.map(|link| under_profile(link, args.profile.as_ref()));
        let links = links.collect::<Result<Vec<_>, _>>()?;
        let asked: Vec<_> =
            links.iter().filter(|link| has_peers || link.info().ops.contains(&case.op())).collect();
        lines.extend(what_the_peers_did(&case, args.profile.is_some(), &asked)?);
    }
    print_lines(&lines)?;
    Ok(Outcome::Clean)
}

fn what_the_core_did(case: &Case) -> Vec<String> {
    let role = if case.op() == Op::Token { String::new() } else { format!(", as a {}", case.role) };
    let mut rows = Rows::default();
    rows.add("input", view::input_lines(case, WIDTH));
    let evaluation = evaluate(case);
    match &evaluation {
        Ok(derived) => {
            for (rule, url) in url_steps::of(case) {
                rows.add(rule.name(), [brief(&url, WIDTH)]);
            }
            for (key, value) in derived.output.values() {
                let label = [("target_uri", "@target-uri"), ("authority", "@authority")]
                    .iter()
                    .find(|(known, _)| *known == key)
                    .map_or(key, |(_, label)| label);
                rows.add(
                    label,
                    value
                        .iter()
                        .flat_map(|value| value.split('\n'))
                        .map(|line| paint(STRONG, line)),
                );
            }
            rows.add(
                "signature",
                derived.bytes.as_ref().filter(|_| case.op() == Op::Base).map(hex::encode),
            );
            rows.add(
                "spelling",
                (case.op() == Op::Token).then(|| {
                    if derived.tolerated { "tolerated, not canonical" } else { "canonical" }.into()
                }),
            );
        }
        Err(error) => {
            if let (Input::Url(text) | Input::Token(text), Some(offset)) =
                (&case.input, error.offset())
            {
                rows.add(
                    "",
                    (text.len() <= WIDTH)
                        .then(|| caret(&visible(&text[..text.floor_char_boundary(offset)]))),
                );
            }
            let refusal = answer_of(&evaluation);
            rows.add_answer("core", &view::answer_lines(&refusal, &refusal, WIDTH), false);
            rows.add("rule", [rule_in_words(error.rule(), standing_of_refusal(case, error))]);
            let is_unsigned = error.kind() == sigdiff_core::ErrorKind::MissingSignatureInput;
            rows.add(
                "hint",
                is_unsigned.then(|| {
                    "--label picks another signature; --params builds a signer's base".into()
                }),
            );
        }
    }
    rows.add(
        "change",
        case.change().map(|name| format!("{}, which must be refused", brief(name, 80))),
    );
    let oddities =
        traits::detect(case).into_iter().filter(|id| id.subject() != traits::Subject::Role);
    rows.add("traits", oddities.map(|id| paint(QUIET, format!("{} ({})", id.name(), id.rule()))));
    [vec![paint(STRONG, format!("The core, under {}{role}", case.profile))], rows.into_lines()]
        .concat()
}

pub(super) fn rule_in_words(rule: Rule, standing: Standing) -> String {
    let text = rulebook::text_of(rule);
    format!("{rule} ({standing}): {} [{}]", text.sentence(standing), text.source)
}

fn verdict_in_words(Verdict { rule, standing, .. }: Verdict) -> String {
    rule.map_or_else(
        || format!("none in particular ({standing})"),
        |rule| rule_in_words(rule, standing),
    )
}

/// Peers that agree with each other share an entry.
fn what_the_peers_did(
    case: &Case,
    profile_is_fixed: bool,
    links: &[&Arc<dyn Link>],
) -> Result<Vec<String>, Error> {
    let mut groups: Vec<(Case, Answer, Vec<String>)> = Vec::new();
    let mut failures = Vec::new();
    for link in links {
        let info = link.info();
        let profile = info
            .profile_for(Some(case.profile))
            .or(info.profile_for(None).filter(|_| !profile_is_fixed));
        // A peer that offers only `sign` or `verify` gets a URL or a message that way.
        let signed = [Op::Sign, Op::Verify].into_iter().filter(|_| case.op() != Op::Token);
        let mut ops = Vec::from_iter(signed.filter(|_| case.signed.is_none()));
        ops.sort_by_key(|op| op.signed_role() != Some(case.role));
        let op = [case.op()].into_iter().chain(ops).find(|op| info.ops.contains(op));
        let op = op.unwrap_or(case.op());
        let asked = as_case_of(op, case.with_profile(profile.unwrap_or(case.profile)));
        let asked = in_offered_role(asked, &info.roles_for(op));
        // A named case may ask for the very thing that fitting would take out.
        let is_named = asked.signed.is_some()
            && info.offers(&asked)
            && link.named_cases(op, asked.profile)?.iter().any(|(_, named)| *named == asked);
        let asked = if is_named { asked } else { link.fitted(asked) };
        let titles = link.signed().map(|link| link.failures_on(&asked)).transpose()?;
        let name = || paint(STRONG, brief(&info.name, 80));
        failures.extend(
            titles
                .into_iter()
                .flatten()
                .map(|title| format!("{} also: {}", name(), visible(&title))),
        );
        let answer = link.ask_all(&[&asked])?.remove(0);
        match groups.iter_mut().find(|(known, theirs, _)| {
            *known == asked && theirs.without_wording() == answer.without_wording()
        }) {
            Some((.., names)) => names.push(brief(&info.name, 80)),
            None => groups.push((asked, answer, vec![brief(&info.name, 80)])),
        }
    }
    let mut lines = Vec::new();
    for (asked, answer, names) in groups {
        let judged = Asked::new(asked.clone());
        let (core, verdict) = (&judged.core, verdict(&judged, &answer));
        let is_compared = Reply { actual: answer.clone(), rival: None }.is_compared(&judged);
        let summary = match verdict {
            Some(_) => paint(BAD, "differs from the core"),
            None if is_compared => paint(GOOD, "same as the core"),
            None => paint(QUIET, "not compared"),
        };
        let terms = if asked == *case {
            String::new()
        } else {
            format!(" (asked under {}, as a {})", asked.profile, asked.role)
        };
        lines.extend([
            String::new(),
            format!("{}: {summary}{terms}", paint(STRONG, names.join(", "))),
        ]);
        let mut rows = Rows::default();
        if asked != *case && verdict.is_some() {
            rows.add_answer("core", &view::answer_lines(core, &answer, WIDTH), false);
        }
        let label = if asked == *case { "" } else { "peer" };
        if verdict.is_some() || case.op() != Op::Base || answer.output().is_none() {
            rows.add_answer(label, &view::answer_lines(&answer, core, WIDTH), true);
        }
        rows.add("rule", verdict.map(verdict_in_words));
        lines.extend(rows.into_lines());
    }
    lines.extend((!failures.is_empty()).then(String::new));
    Ok([lines, failures].concat())
}
