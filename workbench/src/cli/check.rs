use std::path::PathBuf;
use std::sync::Arc;

use sigdiff_core::{Code, ErrorKind, Rule, Standing};

use super::check_keys::{self, Judged, Stated};
use super::peer_flags::PeerFlags;
use super::verify::keys_in;
use super::{Outcome, print_lines};
use crate::case::sketch::in_offered_role;
use crate::case::{Answer, Case, Op, core_answer, evaluate};
use crate::input::vectors::Known;
use crate::input::{paths, vectors};
use crate::judge::{Asked, is_exactly, verdict_on_vector};
use crate::peer::{Link, UnderTest};
use crate::report::style::{BAD, NOTABLE, paint};
use crate::report::terminal::{Rows, WIDTH};
use crate::report::view;
use crate::selfcheck::laws;
use crate::support::error::Error;
use crate::support::text::{brief, visible};

/// Run files with known answers against the core, or against the peers named
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sigdiff check canonicalization.json
  sigdiff check request-signing/ --key keys.json
  sigdiff check vectors/ --peer-cmd 'python3 peer.py'")]
pub(super) struct Args {
    /// Case files, AdCP vectors, RFC 9421 examples, structured-field tests, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Public keys, with which the signed vectors' verdicts and codes are checked too. Repeats
    #[arg(long, value_name = "FILE", conflicts_with = "PeerFlags")]
    key: Vec<PathBuf>,
    #[command(flatten)]
    peers: PeerFlags,
}

struct Vector {
    /// The file, and the case's name or number.
    place: String,
    known: Known,
    stated: Option<Stated>,
}

const SUPERSEDED: &str = "superseded. AdCP 3.2.4 changed its code to request_target_uri_malformed, which is expected here";

impl Vector {
    /// Whether it has the code of AdCP's vector 026 before 3.2.4, for a raw non-ASCII host.
    fn is_superseded(&self) -> bool {
        let Known { case, expect, .. } = &self.known;
        expect.as_ref().and_then(Answer::code) == Some(Code::HeaderMalformed.name())
            && case.op() == Op::Base
            && evaluate(case).is_err_and(|error| error.kind() == ErrorKind::NonAsciiHost)
    }

    /// With a stated standing the judge decides, so a peer that keeps the older code is open.
    fn corrected(self) -> Self {
        let code = Code::TargetUriMalformed.name();
        let expect = Some(Answer::reject_with_code("", code));
        let standing = self.known.standing.or(Some(Standing::Required));
        Self {
            known: Known { expect, standing, ..self.known },
            stated: self.stated.map(|stated| stated.with_code(code)),
            ..self
        }
    }
}

#[derive(Default)]
struct Score {
    passed: usize,
    failed: usize,
    skipped: usize,
    /// Among the skipped: a peer differs where the specs leave it open.
    open: usize,
    /// The signatures whose stated verdict was compared with that of `verify`.
    verdicts: usize,
    lines: Vec<String>,
}

pub(super) fn run(args: &Args) -> Result<Outcome, Error> {
    let mut score = Score::default();
    let vectors = read(&args.paths, &mut score.lines)?;
    let keys = keys_in(&args.key)?;
    if args.peers.is_empty() {
        for vector in &vectors {
            let answer = laws::check(&vector.known.case).map_or_else(
                |violation| Answer::Crash(violation.to_string()),
                |()| core_answer(&vector.known.case),
            );
            let stated = vector.stated.as_ref().filter(|_| !keys.is_empty());
            let judged = stated.map(|stated| stated.judge(&vector.known.case, &keys));
            score.verdicts += usize::from(!matches!(judged, None | Some(Judged::Skipped)));
            match judged {
                Some(Judged::Failed { expected, found }) => score.fail(vector, expected, found),
                Some(Judged::Passed) if vector.known.expect.is_none() => score.passed += 1,
                _ => score.add(vector, &vector.known.case, None, &answer),
            }
        }
    }
    let mut idle = None;
    for link in args.peers.start()? {
        let judged = score.passed + score.failed + score.open;
        for (vector, (case, answer)) in vectors.iter().zip(ask(&link, &vectors)?) {
            score.add(vector, &case, Some(&link.info().name), &answer);
        }
        if judged == score.passed + score.failed + score.open {
            idle = Some(link.unusable("it was compared on nothing: every case was skipped, or is not among what it offers".into()));
        }
    }
    let Score { passed, failed, skipped, open, verdicts, mut lines } = score;
    lines
        .extend((open > 0).then(|| {
            format!("{open} of the skipped differ on an open ruling, which fails nobody")
        }));
    lines.extend(
        (!keys.is_empty()).then(|| format!("{verdicts} verdicts on signatures were checked")),
    );
    lines.push(format!("{passed} passed, {failed} failed, {skipped} skipped"));
    print_lines(&lines)?;
    idle.map_or(Ok(Outcome::failed_if(failed > 0)), Err)
}

fn read(named: &[PathBuf], remarks: &mut Vec<String>) -> Result<Vec<Vector>, Error> {
    let mut all = Vec::new();
    for path in
        paths::files(named)?.iter().filter(|path| paths::is_json(path) || named.contains(path))
    {
        let bytes = paths::read(path)?;
        // First, since it refuses a file that is too large to hold.
        let cases = vectors::parse(path, &bytes)?;
        if cases.is_empty() {
            remarks.push(
                visible(&format!("{}: passed over, as it has no case to run", path.display()))
                    .to_string(),
            );
        }
        let mut stated = check_keys::stated(&bytes).into_iter();
        for (number, known) in (1..).zip(cases) {
            let name = known.name.clone().unwrap_or_else(|| format!("case {number}"));
            let is_usable = |expect: &Answer| match expect {
                Answer::Ok(output) => output.answers(known.case.op()),
                other => matches!(other, Answer::Reject { .. }),
            };
            if !known.expect.as_ref().is_none_or(is_usable) {
                return Err(Error::file(
                    path,
                    format!(
                        "{name} expects neither a rejection nor a {} result, so it could not fail",
                        known.case.op()
                    ),
                ));
            }
            let place = format!("{}: {name}", path.display());
            let mut vector = Vector { place, known, stated: stated.next().flatten() };
            if vector.is_superseded() {
                remarks.push(format!("{}: {SUPERSEDED}", visible(&vector.place)));
                vector = vector.corrected();
            }
            all.push(vector);
        }
    }
    if all.is_empty() { Err(Error::file(&named[0], "there is no case in it")) } else { Ok(all) }
}

/// A peer with one role gets a case in that role, where the right answer is the same.
fn ask(link: &Arc<dyn Link>, vectors: &[Vector]) -> Result<Vec<(Case, Answer)>, Error> {
    let adapt = |case: &Case| {
        let adapted = in_offered_role(case.clone(), &link.info().roles_for(case.op()));
        let holds_too = |answer: Answer| {
            answer.output().is_some() || matches!(case.input, crate::case::Input::Url(_))
        };
        if core_answer(&adapted) == core_answer(case) && holds_too(core_answer(case)) {
            adapted
        } else {
            case.clone()
        }
    };
    let cases: Vec<_> = vectors.iter().map(|vector| adapt(&vector.known.case)).collect();
    if let Some(first) = cases.iter().find(|case| link.info().offers(case)) {
        UnderTest::new(Arc::clone(link), None).observe_plain(first.op(), first.profile)?;
    }
    let answers = link.ask_all(&cases.iter().collect::<Vec<_>>())?;
    Ok(cases.into_iter().zip(answers).collect())
}

impl Score {
    fn fail(&mut self, vector: &Vector, expected: String, found: String) {
        self.failed += 1;
        self.lines.push(format!("{} {}", paint(BAD, "FAIL"), visible(&vector.place)));
        let mut rows = Rows::default();
        rows.add("expected", [brief(&expected, WIDTH)]);
        rows.add("verify", [found]);
        self.lines.extend(rows.into_lines());
    }

    /// `case` is the vector's, as it was asked. `peer` is none for the core, which must match open
    /// cases and every code too.
    fn add(&mut self, vector: &Vector, case: &Case, peer: Option<&str>, answer: &Answer) {
        let Known { rule, standing, expect, .. } = &vector.known;
        let is_comparable = |expect: &&Answer| {
            expect.output().zip(answer.output()).is_none_or(|(a, b)| a.shared(b).next().is_some())
        };
        let Some(expect) =
            expect.as_ref().filter(is_comparable).filter(|_| !matches!(answer, Answer::Skip(_)))
        else {
            self.skipped += 1;
            return;
        };
        let verdict = peer
            .and_then(|_| verdict_on_vector(&Asked::new(case.clone()), expect, *standing, answer));
        if verdict.is_none() && (peer.is_some() || is_exactly(expect, answer)) {
            self.passed += 1;
            return;
        }
        let is_excused = verdict.is_some_and(|verdict| {
            verdict.standing == Standing::Open && !verdict.symptom.is_failure()
        });
        self.failed += usize::from(!is_excused);
        self.skipped += usize::from(is_excused);
        self.open += usize::from(is_excused);
        let rule = verdict.and_then(|verdict| verdict.rule).map(Rule::name).or(rule.as_deref());
        let rule = rule.map(|rule| format!(" [{}]", brief(rule, WIDTH))).unwrap_or_default();
        self.lines.push(format!(
            "{} {}{rule}",
            if is_excused { paint(NOTABLE, "open") } else { paint(BAD, "FAIL") },
            visible(&vector.place)
        ));
        let mut rows = Rows::default();
        rows.add("input", view::input_lines(case, WIDTH));
        rows.add_answer("expected", &view::answer_lines(expect, answer, WIDTH), false);
        rows.add_answer(
            &brief(peer.unwrap_or("core"), 40),
            &view::answer_lines(answer, expect, 4 * WIDTH),
            true,
        );
        self.lines.extend(rows.into_lines());
    }
}
