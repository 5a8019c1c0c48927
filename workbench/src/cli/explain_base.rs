//! `explain --their-base`

use std::path::Path;

use sigdiff_core::{Rule, Standing};

use super::explain::{WIDTH, rule_in_words};
use crate::case::{Answer, Case};
use crate::http::base::unwrapped;
use crate::input::paths;
use crate::judge::{Asked, verdict};
use crate::readings::{Applied, Derivation};
use crate::report::style::{GOOD, NOTABLE, STRONG, paint};
use crate::report::terminal::{Rows, caret, painted};
use crate::report::view::Marked;
use crate::support::encoding::text_in;
use crate::support::error::Error;
use crate::verify::account_for;

/// The base in a file, without what a log or console put around it.
pub(super) fn read_base(path: &Path) -> Result<String, Error> {
    let bytes = paths::read(path)?;
    match &*text_in(path, &bytes)? {
        "" => Err(Error::file(path, "the file is empty")),
        text => Ok(unwrapped(text)),
    }
}

pub(super) fn compare(case: &Case, path: &Path) -> Result<Vec<String>, Error> {
    let theirs = read_base(path)?;
    let asked = Asked::new(case.clone());
    let mut lines = vec![String::new(), paint(STRONG, "Their base")];
    let Some(ours) = asked.core.output().and_then(|output| output.base.as_deref()) else {
        lines.push("  The core builds no base for this message, so there is nothing to compare theirs with.".into());
        return Ok(lines);
    };
    if ours == theirs {
        lines.push(format!(
            "  {} If the signature fails, `sigdiff verify` checks the rest.",
            paint(GOOD, "The two bases are identical.")
        ));
        return Ok(lines);
    }
    let (line, byte) = first_difference(ours, &theirs);
    lines.push(format!("  They first differ at line {line}, byte {byte}:"));
    let [our_line, their_line] =
        [ours, &theirs].map(|base| base.split_inclusive('\n').nth(line - 1).unwrap_or_default());
    // A line feed that both have is not worth showing.
    let (our_line, their_line) = our_line
        .strip_suffix('\n')
        .zip(their_line.strip_suffix('\n'))
        .unwrap_or((our_line, their_line));
    let marked = Marked::against(their_line, our_line, WIDTH);
    let mut rows = Rows::default();
    rows.add("ours", [painted(&Marked::against(our_line, their_line, WIDTH))]);
    rows.add("theirs", [painted(&marked), caret(&marked.before)]);
    add_causes(&mut rows, &asked, &theirs);
    lines.extend(rows.into_lines());
    Ok(lines)
}

/// A cause is named only if making that mistake on purpose gives their bytes.
fn add_causes(rows: &mut Rows, asked: &Asked, theirs: &str) {
    let lines = theirs.lines().map(str::trim_end).filter(|line| !line.is_empty());
    let trimmed = Vec::from_iter(lines).join("\n");
    let exact = account_for(&asked.case, theirs);
    let is_exact = exact.is_some();
    let Some(readings) =
        exact.or_else(|| (trimmed != theirs).then(|| account_for(&asked.case, &trimmed))?)
    else {
        return rows.add("cause", ["unknown: no known mistake reproduces their bytes. They may have seen another message.".into()]);
    };
    for applied in &readings {
        let may_be_saved_so = ["trailing-line-feed", "crlf"].contains(&applied.name());
        let unless =
            if may_be_saved_so { " (unless an editor or logger did that to the file)" } else { "" };
        rows.add("cause", [paint(NOTABLE, format!("{}{unless}", applied.title()))]);
        rows.add("mend", [applied.reading().mend.into()]);
        rows.add(
            "rule",
            broken_rule(asked, applied).map(|(rule, standing)| rule_in_words(rule, standing)),
        );
    }
    if !is_exact {
        rows.add(
            "cause",
            [paint(
                NOTABLE,
                "Has other whitespace at the ends of lines (perhaps from an editor or logger)",
            )],
        );
    }
    rows.add("", ["That reproduces their base byte for byte.".into()]);
}

/// What the judge says of a peer with this one reading. A change on the way breaks no rule.
fn broken_rule(asked: &Asked, applied: &Applied) -> Option<(Rule, Standing)> {
    let own = applied.reading().rule?;
    let answer = Answer::Ok(Derivation::of(&asked.case).under([applied])?);
    verdict(asked, &answer).map(|verdict| (verdict.rule.unwrap_or(own), verdict.standing))
}

/// The line and byte, counted from 1.
fn first_difference(ours: &str, theirs: &str) -> (usize, usize) {
    let same = ours.bytes().zip(theirs.bytes()).take_while(|(a, b)| a == b).count();
    let before = &ours.as_bytes()[..same];
    let line_start = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    (1 + before.iter().filter(|&&byte| byte == b'\n').count(), 1 + same - line_start)
}
