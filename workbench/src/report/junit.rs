//! JUnit XML: a suite for each peer, and a test for each of its findings.

use std::collections::BTreeMap;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::command;
use super::summary::{self, Counts, Ranked};
use crate::campaign::Results;
use crate::store::{CheckResult, CheckStatus, Finding};
use crate::support::text::visible;

/// A test fails where `fails` says that its finding does, and one more each if there are `gaps` and
/// if the baseline is `stale`.
pub(crate) fn render(
    results: &Results,
    gaps: &[String],
    stale: Option<&str>,
    fails: impl Fn(&Finding) -> bool,
) -> String {
    let mut report = Report::new("sigdiff");
    let ranked = summary::ranked(results);
    for (peer, own) in summary::by_peer(results, &ranked) {
        let mut suite = TestSuite::new(visible(&peer.name));
        let counts = Counts::of(own.iter().copied());
        suite.add_properties(
            [
                ("version", visible(&peer.version)),
                ("compared", peer.compared.to_string()),
                ("skipped", peer.skipped.to_string()),
                ("behaviours", counts.behaviours.to_string()),
                ("new behaviours", counts.new.to_string()),
            ]
            .iter()
            .map(|(key, value)| (*key, &**value)),
        );
        suite.set_system_out(summary::verdict(peer, &own));
        let mut times = BTreeMap::new();
        for one in own {
            for finding in &one.findings {
                let time = times.entry(finding.key()).and_modify(|time| *time += 1).or_insert(1);
                suite.add_test_case(test(finding, *time, one, fails(finding), results));
            }
        }
        let checks = results.checks.iter().filter(|check| check.peer == peer.name);
        suite.add_test_cases(checks.filter_map(test_of_check));
        // Some CI systems take a file without tests for a broken one.
        if suite.test_cases.is_empty() {
            suite.add_test_case(TestCase::new("no divergence", TestCaseStatus::success()));
        }
        report.add_test_suite(suite);
    }
    for violation in &results.violations {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_description(violation.to_string());
        let mut suite = TestSuite::new("sigdiff-core");
        suite.add_test_case(TestCase::new(visible(&violation.law), status));
        report.add_test_suite(suite);
    }
    let gaps = (!gaps.is_empty()).then(|| ("the run is whole", gaps.join("; ")));
    for (name, why) in
        gaps.into_iter().chain(stale.map(|why| ("the baseline is current", why.into())))
    {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(why);
        let mut suite = TestSuite::new("sigdiff-run");
        suite.add_test_case(TestCase::new(name, status));
        report.add_test_suite(suite);
    }
    report.to_string().expect("writing to a string cannot fail")
}

/// None for a failed check: its findings are tests, which fail only if they are new.
fn test_of_check(check: &CheckResult) -> Option<TestCase> {
    let mut status = match check.result {
        CheckStatus::Failed => return None,
        CheckStatus::NotRun => TestCaseStatus::skipped(),
        _ => TestCaseStatus::success(),
    };
    status.set_message(visible(check.why.as_deref().unwrap_or_default()));
    let mut test = TestCase::new(visible(&check.id), status);
    test.set_classname(format!("{}.checks", visible(&check.peer)));
    test.add_property((
        "allowed",
        if check.result == CheckStatus::Allowed { "true" } else { "false" },
    ));
    Some(test)
}

/// CI systems know a test by its name, so that is the cause's, whatever behaviour it belongs to.
/// `time` tells apart the findings of one cause.
fn test(
    finding: &Finding,
    time: usize,
    one: &Ranked<'_>,
    fails: bool,
    results: &Results,
) -> TestCase {
    let mut status = if fails {
        TestCaseStatus::non_success(NonSuccessKind::Failure)
    } else {
        TestCaseStatus::success()
    };
    let mend = one.behaviour.mend.as_deref().map(|mend| format!("Mend: {}\n", visible(mend)));
    let example = one.behaviour.example.as_ref().map(|example| {
        let at = example.origin.iter().map(|at| format!(" ({}:{})", visible(&at.file), at.line));
        format!("Example{}: {}\n", at.collect::<String>(), example.case)
    });
    status.set_message(one.title()).set_type(finding.kind.to_string()).set_description(format!(
        "{}\n{}{}{}{finding}\n  $ {}",
        one.reason(),
        String::from_iter(one.changes().iter().map(|change| format!("Changed {change}\n"))),
        mend.unwrap_or_default(),
        example.unwrap_or_default(),
        command::reproducing(finding, results)
    ));
    let key = finding.key();
    let kind = key.kind.map(|kind| format!(" {kind}")).unwrap_or_default();
    let again = if time > 1 { format!(" ({time})") } else { String::new() };
    let mut test = TestCase::new(format!("{}{kind}{again}", visible(&key.cause)), status);
    test.set_classname(format!("{}.{}.{}", visible(&finding.peer), finding.op, finding.profile));
    test.add_property(("behaviour", &*one.title()));
    test
}
