//! Each verifier's checklist, with which a report opens.

use super::style::{BAD, GOOD, NOTABLE, QUIET, STRONG, paint};
use super::summary::{grouped_by, peer_name};
use crate::store::{CheckResult, CheckStatus};
use crate::support::text::brief;

const WIDTH: usize = 100;
const LONGEST_WHY: usize = 160;

/// One check, as a page shows it.
pub(super) struct Row {
    pub id: String,
    pub title: String,
    pub result: &'static str,
    pub why: String,
}

/// What failed and what was not run stand in a line each, and the rest by name.
pub(super) fn lines(checks: &[CheckResult]) -> Vec<String> {
    let mut lines = Vec::new();
    for own in grouped_by(Vec::from_iter(checks), |check| &check.peer) {
        let having = |status| Vec::from_iter(own.iter().copied().filter(|it| it.result == status));
        let counts = ORDER.map(|status| (having(status).len(), word(status)));
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let counts = Vec::from_iter(counts.map(|(count, word)| format!("{count} {word}")));
        lines.push(paint(
            STRONG,
            format!("Checks of {}: {}", peer_name(&own[0].peer), counts.join(", ")),
        ));
        for status in ORDER {
            let head = paint(style(status), format!("  {:8}", word(status)));
            let is_explained =
                |it: &&CheckResult| it.why.is_some() && status != CheckStatus::Allowed;
            let (explained, named): (Vec<_>, Vec<_>) =
                having(status).into_iter().partition(is_explained);
            let ids = |these: &[&CheckResult]| {
                Vec::from_iter(these.iter().map(|it| brief(&it.id, 40))).join(", ")
            };
            let mut texts = Vec::from_iter((!named.is_empty()).then(|| ids(&named)));
            for alike in grouped_by(explained, |check| &check.why) {
                let why = brief(alike[0].why.as_deref().unwrap_or_default(), LONGEST_WHY);
                let standing =
                    (status == CheckStatus::Failed).then(|| format!(" ({})", alike[0].standing));
                texts.push(format!("{}{}: {why}", ids(&alike), standing.unwrap_or_default()));
            }
            lines.extend(texts.iter().map(|text| format!("{head} {}", wrapped(text))));
        }
        lines.push(String::new());
    }
    lines
}

pub(super) fn rows<'a>(checks: impl Iterator<Item = &'a CheckResult>) -> Vec<Row> {
    let row = |check: &CheckResult| Row {
        id: brief(&check.id, 40),
        title: brief(&check.title, LONGEST_WHY),
        result: word(check.result),
        why: brief(check.why.as_deref().unwrap_or_default(), LONGEST_WHY),
    };
    checks.map(row).collect()
}

/// Of several runs' rows for one peer and check, the worst that was run.
pub(super) fn merged(checks: Vec<CheckResult>) -> Vec<CheckResult> {
    let alike = grouped_by(checks, |check| (check.peer.clone(), check.id.clone()));
    alike.into_iter().filter_map(|rows| rows.into_iter().min_by_key(|it| it.result)).collect()
}

pub(super) const ORDER: [CheckStatus; 4] =
    [CheckStatus::Failed, CheckStatus::NotRun, CheckStatus::Allowed, CheckStatus::Passed];

pub(super) fn word(status: CheckStatus) -> &'static str {
    match status {
        CheckStatus::Failed => "failed",
        CheckStatus::NotRun => "not run",
        CheckStatus::Allowed => "allowed",
        CheckStatus::Passed => "passed",
    }
}

fn style(status: CheckStatus) -> clap::builder::styling::Style {
    match status {
        CheckStatus::Failed => BAD,
        CheckStatus::NotRun => NOTABLE,
        CheckStatus::Allowed => QUIET,
        CheckStatus::Passed => GOOD,
    }
}

/// Broken at spaces, with later lines under the first.
fn wrapped(text: &str) -> String {
    const INDENT: usize = 11;
    let (mut all, mut column) = (String::new(), INDENT);
    for word in text.split(' ') {
        let length = word.chars().count();
        if column > INDENT && column + 1 + length > WIDTH {
            all.extend(["\n", &" ".repeat(INDENT)]);
            column = INDENT;
        } else if column > INDENT {
            all.push(' ');
            column += 1;
        }
        all += word;
        column += length;
    }
    all
}
