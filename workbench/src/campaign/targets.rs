//! What each fuzz target does with its bytes. `sigdiff replay` does the same without a fuzzer.

use std::path::Path;
use std::sync::{LazyLock, Mutex};

use sigdiff_core::{Profile, Role};

#[cfg(feature = "signing")]
pub use super::verifier_targets::{keys, pasted, verify, wire};
use crate::campaign::Checker;
use crate::case::sketch::{Sketch, in_offered_role};
use crate::case::{Case, Input, Op};
use crate::gate::Baseline;
use crate::http::raw;
use crate::input::fuzz_input::{Target, generate, literal, text_of};
use crate::input::list::Lines;
use crate::input::vectors;
use crate::peer::builtin::builtin_peers;
use crate::selfcheck::laws;
use crate::support::panics;
use crate::support::parallel::locked;
use crate::traits::LocatedTraits;

/// A broken oracle.
#[derive(Debug)]
pub struct Failure {
    /// The same for two inputs that show one finding.
    pub key: String,
    /// The explanation.
    pub text: String,
    /// The case, if the input is one.
    pub case: Option<Case>,
}

impl Target {
    /// Runs the target under every profile and role. The fuzzer tries one for each input.
    pub fn replay(self, bytes: &[u8]) -> Result<(), Failure> {
        let outcome = panics::catch(|| match self {
            Self::Core(op) => {
                literal(op, bytes).iter().flat_map(variants).try_for_each(|case| check_core(&case))
            }
            Self::Peers(op) => {
                literal(op, bytes).iter().flat_map(variants).try_for_each(|case| check_peers(&case))
            }
            Self::Generated => generated(bytes),
            Self::Message => message(bytes),
            Self::Files => files(bytes),
            #[cfg(feature = "signing")]
            Self::Pasted => pasted(bytes),
            #[cfg(feature = "signing")]
            Self::Keys => keys(bytes),
            #[cfg(feature = "signing")]
            Self::Verify => verify(bytes),
            #[cfg(feature = "signing")]
            Self::Wire => wire(bytes),
            #[cfg(not(feature = "signing"))]
            Self::Pasted | Self::Keys | Self::Verify | Self::Wire => {
                holds(false, "feature", || "this target needs the feature `signing`".into())
            }
        });
        outcome.unwrap_or_else(|panic| holds(false, "no-panic", || panic))
    }
}

/// Ends a fuzz run if an oracle broke. `cargo xtask fuzz` reads the `finding:` and `case:` lines.
pub fn report(outcome: Result<(), Failure>) {
    if let Err(Failure { key, text, case }) = outcome {
        panic!(
            "\nfinding: {key}\n{text}\n{}",
            case.map(|case| format!("case: {case}")).unwrap_or_default()
        );
    }
}

/// The `url` target. It and `token` keep clear of the code for messages: libFuzzer reads the
/// counters of all linked code after every input. IDNA would take most of its time, so a host that
/// may need it is read under `rfc9421` here, and under AdCP by [`url_idn`].
pub fn url(bytes: &[u8]) -> Result<(), Failure> {
    let mut case = text_variant(Input::Url(text_of(bytes)), variant_number(bytes));
    if may_need_idna(bytes) {
        case.profile = Profile::Rfc9421;
    }
    check_suite(&laws::URLS, &case)
}

/// The `url_idn` target: any URL, under AdCP.
pub fn url_idn(bytes: &[u8]) -> Result<(), Failure> {
    let mut case = text_variant(Input::Url(text_of(bytes)), variant_number(bytes));
    if !case.profile.is_adcp() {
        case.profile = Profile::default();
    }
    check_suite(&laws::URLS, &case)
}

fn may_need_idna(url: &[u8]) -> bool {
    let authority = url.split(|&byte| byte == b'/').nth(2).unwrap_or_default();
    !authority.is_ascii() || authority.windows(4).any(|four| four.eq_ignore_ascii_case(b"xn--"))
}

/// The `token` target.
pub fn token(bytes: &[u8]) -> Result<(), Failure> {
    check_suite(&laws::TOKENS, &text_variant(Input::Token(text_of(bytes)), variant_number(bytes)))
}

/// The `base` target.
pub fn base(bytes: &[u8]) -> Result<(), Failure> {
    literal(Op::Base, bytes)
        .map_or(Ok(()), |case| check_core(&variant(case, variant_number(bytes))))
}

/// The `url_peers`, `token_peers` and `base_peers` targets.
pub fn peers(op: Op, bytes: &[u8]) -> Result<(), Failure> {
    literal(op, bytes).map_or(Ok(()), |case| check_peers(&variant(case, variant_number(bytes))))
}

/// The `generated` target.
pub fn generated(bytes: &[u8]) -> Result<(), Failure> {
    let case = generate(bytes);
    check_core(&case).and_then(|()| check_sketch(&case))
}

/// The `message` target: a byte-order mark and CRLF change nothing, and the message can be sketched.
pub fn message(bytes: &[u8]) -> Result<(), Failure> {
    let Ok((parsed, body)) = raw::parse(bytes, "https") else { return Ok(()) };
    let head = &bytes[..bytes.len() - body.len()];
    if !head.contains(&b'\r') {
        let lines: Vec<_> =
            crate::support::text::without_bom(head).split(|&byte| byte == b'\n').collect();
        let resaved = ["\u{feff}".as_bytes(), &lines.join(&b"\r\n"[..]), body].concat();
        let again = raw::parse(&resaved, "https").map(|(message, _)| message);
        holds(again.as_ref() == Ok(&parsed), "saved-another-way", || {
            format!("{parsed:?} became {again:?}")
        })?;
    }
    literal(Op::Base, bytes).iter().try_for_each(check_sketch)
}

/// The `files` target: what is read can be written and read again.
pub fn files(bytes: &[u8]) -> Result<(), Failure> {
    #[cfg(feature = "signing")]
    super::verifier_targets::profile(bytes)?;
    let path = Path::new("input");
    for line in Lines::new(path, bytes).map_while(Result::ok).take(4) {
        holds(!line.contains(['\r', '\n']), "list-line-is-one-line", || format!("{line:?}"))?;
        check_sketch(&Case::new(Profile::default(), Role::Signer, Input::Url(line)))?;
    }
    for known in vectors::parse(path, bytes).unwrap_or_default() {
        let again = serde_json::from_str::<Case>(&known.case.to_string());
        holds(again.as_ref().ok() == Some(&known.case), "case-round-trips", || {
            format!("{} became {again:?}", known.case)
        })?;
    }
    let Ok(saved) = Baseline::parse(path, bytes).map(|baseline| baseline.to_string()) else {
        return Ok(());
    };
    let again = Baseline::parse(path, saved.as_bytes()).map(|baseline| baseline.to_string());
    holds(again.as_ref().ok() == Some(&saved), "baseline-round-trips", || {
        format!("{saved} became {again:?}")
    })
}

/// Each profile as a signer, as a verifier, and as a verifier that is given no label.
const VARIANTS: usize = 9;

fn variant(mut case: Case, number: usize) -> Case {
    let Input::Base(input) = &mut case.input else { return text_variant(case.input, number) };
    case.profile = Profile::ALL[number % 3];
    match number / 3 {
        0 => return in_offered_role(case, &[Role::Signer]),
        1 => {}
        _ => input.label = None,
    }
    in_offered_role(case, &[Role::Verifier])
}

fn text_variant(input: Input, number: usize) -> Case {
    Case::new(Profile::ALL[number % 3], Role::ALL[number / 3 % 2], input)
}

/// `case` under every profile and role.
pub(crate) fn variants(case: &Case) -> Vec<Case> {
    let count = [6, 3, VARIANTS][case.op().unsigned() as usize];
    (0..count).map(|number| variant(case.clone(), number)).collect()
}

/// The bytes choose, so that the whole input stays literal text.
fn variant_number(bytes: &[u8]) -> usize {
    (bytes.len() + bytes.last().copied().map_or(0, usize::from)) % VARIANTS
}

pub(crate) fn check_core(case: &Case) -> Result<(), Failure> {
    check_suite(laws::suite(case), case)
}

/// A finding in the core is the broken law, and what the core made of the input.
fn check_suite(suite: &laws::Suite, case: &Case) -> Result<(), Failure> {
    suite.check(case).map_err(|violation| {
        let verdict = match panics::catch(|| (suite.core)(case)) {
            Ok(Ok(_)) => "accepts".into(),
            Ok(Err(error)) => format!("rejects {}", error.rule()),
            Err(_) => "panics".into(),
        };
        Failure {
            key: format!("{} {} {verdict}", violation.law, case.op()),
            text: violation.to_string(),
            case: Some(violation.case),
        }
    })
}

pub(crate) fn check_peers(case: &Case) -> Result<(), Failure> {
    static CHECKER: LazyLock<Mutex<Checker>> =
        LazyLock::new(|| Mutex::new(Checker::new(builtin_peers(), &Baseline::builtin())));
    match locked(&CHECKER).check(case).as_deref() {
        Ok([]) => Ok(()),
        Ok([first, ..]) => Err(Failure {
            key: format!("{} {}", first.peer, first.title()),
            text: format!("outside the baseline: {first}"),
            case: Some(first.case.clone()),
        }),
        Err(error) => holds(false, "peer-is-usable", || error.to_string()),
    }
}

/// Taking a case apart loses nothing, and its traits can be made plain.
fn check_sketch(case: &Case) -> Result<(), Failure> {
    let again = Sketch::of(case).to_case();
    holds(again == *case, "sketch-loses-nothing", || format!("{case} became {again}"))?;
    let located = LocatedTraits::of(case);
    let all = located.traits().clone();
    check_core(&located.made_plain(&all))
}

pub(super) fn holds(
    condition: bool,
    law: &str,
    detail: impl FnOnce() -> String,
) -> Result<(), Failure> {
    if condition {
        Ok(())
    } else {
        Err(Failure {
            key: law.into(),
            text: format!("{law}: {}", crate::support::text::brief(&detail(), 2000)),
            case: None,
        })
    }
}
