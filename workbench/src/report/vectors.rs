//! Findings as a conformance file.

use std::collections::{HashMap, HashSet};

use sigdiff_core::{Profile, Role, Standing};

use crate::campaign::Results;
use crate::case::{Answer, Input};
use crate::input::vectors::{CaseFile, Known, UrlFile, UrlVector};
use crate::judge::{Asked, Observation, Reply, is_exactly, rulebook, ruling};
use crate::store::Finding;
use crate::store::file::Version;

/// A signer's URLs take the shape of AdCP's `canonicalization.json`, with the open ones set apart
/// so that an existing runner fails nobody on our rulings. Everything else takes the case format:
/// as a case file if that is all, and otherwise under `sigdiff_cases`.
pub(crate) fn render(results: &Results) -> String {
    // A runner fails every other answer to a required case, so one open finding makes it open.
    let mut standings = HashMap::new();
    for finding in &results.findings {
        let standing = standings.entry(&finding.case).or_insert(Standing::Required);
        *standing = standing_today(finding).max(*standing);
    }
    let mut names = HashSet::new();
    let mut url_file: Option<(Profile, UrlFile)> = None;
    let mut others = Vec::new();
    for finding in &results.findings {
        let Some(standing) = standings.remove(&finding.case) else { continue };
        let title = finding.title();
        let name = (1..)
            .map(|number| if number == 1 { title.clone() } else { format!("{title}-{number}") })
            .find(|name| names.insert(name.clone()))
            .unwrap_or(title);
        let case = &finding.case;
        let fits = case.profile.is_adcp()
            && case.role == Role::Signer
            && url_file.as_ref().is_none_or(|(profile, _)| *profile == case.profile);
        let (Input::Url(url), true) = (&case.input, fits) else {
            let rule = finding.rule.map(|rule| rule.name().into());
            others.push(Known {
                name: Some(name),
                case: case.clone(),
                rule,
                standing: Some(standing),
                expect: Some(expectation(finding)),
            });
            continue;
        };
        let rule = finding
            .rule
            .map(|rule| format!("{rule}: {}", rulebook::text_of(rule).sentence(standing)));
        let mut vector = UrlVector {
            name,
            rule: rule.unwrap_or_default(),
            input_url: url.clone(),
            ..UrlVector::default()
        };
        match finding.expected.clone() {
            Answer::Ok(output) => {
                (vector.expected_target_uri, vector.expected_authority) =
                    (output.target_uri, output.authority)
            }
            Answer::Reject { reason, code } => {
                (vector.reject, vector.reject_reason, vector.expected_error_code) =
                    (true, Some(reason), code)
            }
            _ => continue,
        }
        let version = case.profile.name().trim_start_matches("adcp-").into();
        let empty = UrlFile {
            sigdiff: Some(Version::default()),
            version,
            cases: Vec::new(),
            open_cases: Vec::new(),
            sigdiff_cases: Vec::new(),
        };
        let (_, file) = url_file.get_or_insert((case.profile, empty));
        if standing == Standing::Open { &mut file.open_cases } else { &mut file.cases }
            .push(vector);
    }
    let json = match url_file {
        Some((_, file)) => serde_json::to_string_pretty(&UrlFile { sigdiff_cases: others, ..file }),
        None => {
            serde_json::to_string_pretty(&CaseFile { sigdiff: Version::default(), cases: others })
        }
    };
    json.expect("every key is a string") + "\n"
}

/// Stored results may come from a release that judged, or answered, otherwise.
fn standing_today(finding: &Finding) -> Standing {
    let asked = Asked::new(finding.case.clone());
    if !is_exactly(&finding.expected, &asked.core) {
        return Standing::Open;
    }
    let rival = finding.between.as_ref().map(|between| between.second_actual.clone());
    let reply = Reply { actual: finding.actual.clone(), rival };
    ruling(&Observation { asked, reply }).1.max(finding.standing)
}

/// The core's answer, less a code that no spec fixes.
fn expectation(finding: &Finding) -> Answer {
    let has_free_code =
        finding.expected.code().is_some() && !Asked::new(finding.case.clone()).has_one_right_code();
    if has_free_code { Answer::reject("") } else { finding.expected.without_wording() }
}
