//! A verification in plain words, the verdict first.

use std::fmt::{self, Display, Formatter};

use chrono::DateTime;

use super::answer::Verification;
use super::scope::FIELD;
use crate::support::text::brief;

const WIDTH: usize = 160;
const MOST_LINES: usize = 6;

impl Verification {
    /// The verdict in one line. One that finds no fault says what is protected, and at what time.
    pub fn headline(&self) -> String {
        let rules =
            format!("under {}{}", self.profile, if self.webhook { ", as a webhook" } else { "" });
        let (what, when) = (self.protected_parts(), self.time_of_judgement());
        let why = self.why_unchecked.join("; ");
        match (self.valid, what) {
            (Some(false), _) => {
                let code = self.code().map(|code| format!(": {code}")).unwrap_or_default();
                format!("Not valid {rules}{code}.")
            }
            (None, _) if !self.is_incomplete() => format!(
                "Unchecked {rules}: nothing is wrong that shows without a key. Give one to --key."
            ),
            (None, what) => {
                let what = what.unwrap_or("nothing".into());
                format!("Partly checked {rules}: {why}. The signature covers {what}{when}.")
            }
            (Some(true), None) => {
                format!(
                    "Verified {rules}, but the signature protects nothing: it fits any message{when}."
                )
            }
            (Some(true), Some(what)) => {
                let but =
                    match (self.is_body_waived, self.moment.is_some_and(|it| it.has_expired_since))
                    {
                        (true, true) => {
                            " The body is unchecked, and the signature has expired since."
                        }
                        (true, false) => " The body is unchecked.",
                        (false, true) => " It has expired since.",
                        (false, false) => "",
                    };
                format!("Valid {rules}. The signature protects {what}{when}.{but}")
            }
        }
    }

    fn protected_parts(&self) -> Option<String> {
        let (fields, parts): (Vec<_>, Vec<_>) =
            self.protects.iter().partition(|part| part.starts_with(FIELD));
        let parts = parts.into_iter().filter(|&part| !(self.is_body_waived && part == "body"));
        let mut parts = Vec::from_iter(parts.map(|part| part.replace("url", "URL")));
        let article = if parts.is_empty() { "" } else { "the " };
        parts.extend(match fields.len() {
            0 => None,
            1 => Some("1 field".into()),
            count => Some(format!("{count} fields")),
        });
        Some(match parts.split_last()? {
            (only, []) => format!("{article}{only}"),
            (last, others) => format!("{article}{} and {last}", others.join(", ")),
        })
    }

    fn time_of_judgement(&self) -> String {
        match self.moment.and_then(|it| Some((DateTime::from_timestamp(it.time, 0)?, it.source))) {
            Some((time, source)) => format!(", judged at {time} ({source})"),
            None => ", at any time".into(),
        }
    }
}

impl Display for Verification {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        if self.is_incomplete() && self.unchecked == ["body"] {
            writeln!(f, "Give the message with just its whole body, or pass --headers-only.")?;
        }
        if let Some(mark) = &self.recognized_by {
            writeln!(f, "The profile was recognized by {mark}. --profile names another.")?;
        }
        for (number, problem) in (1..).zip(&self.problems) {
            writeln!(f, "\n{number}. {}", problem.text)?;
            problem.mend.iter().try_for_each(|mend| writeln!(f, "   Mend: {mend}"))?;
            problem.cite.iter().try_for_each(|cite| writeln!(f, "   Rule: {cite}"))?;
            problem.code.iter().try_for_each(|code| writeln!(f, "   Code: {code}"))?;
        }
        match (&self.signed_base, &self.received_base) {
            (Some(signed), Some(received)) if signed != received => {
                writeln!(f, "\nWhat was signed, proved by the key:")?;
                side_by_side(f, ("signed", signed), ("received", received))?;
            }
            (Some(_), Some(_)) if self.valid == Some(false) => {
                writeln!(
                    f,
                    "\nThe covered components arrived as they were signed, proved by the key."
                )?;
            }
            (Some(signed), None) => {
                writeln!(f, "\nWhat was signed, proved by the key:")?;
                signed
                    .lines()
                    .take(4 * MOST_LINES)
                    .try_for_each(|line| writeln!(f, "  {}", brief(line, WIDTH)))?;
            }
            _ => {}
        }
        if let Some((theirs, received)) = self.their_base.as_ref().zip(self.received_base.as_ref())
        {
            writeln!(f, "\nTheir base:")?;
            side_by_side(f, ("theirs", theirs), ("received", received))?;
        }
        list(f, "Remarks:", &self.remarks)?;
        list(f, "If a verifier refuses it all the same:", &self.pitfalls)
    }
}

fn list(f: &mut Formatter<'_>, heading: &str, items: &[impl Display]) -> fmt::Result {
    if !items.is_empty() {
        writeln!(f, "\n{heading}")?;
    }
    items.iter().try_for_each(|item| writeln!(f, "  - {item}"))
}

/// The first lines that differ, each pair with a caret under its first difference.
fn side_by_side(f: &mut Formatter<'_>, one: (&str, &str), other: (&str, &str)) -> fmt::Result {
    let [lines, others] = [one.1, other.1].map(|base| Vec::from_iter(base.split_inclusive('\n')));
    let pairs = (0..lines.len().max(others.len()))
        .map(|at| [&lines, &others].map(|lines| lines.get(at).copied().unwrap_or_default()));
    for [line, other_line] in pairs.filter(|[a, b]| a != b).take(MOST_LINES) {
        // A line feed that both have is not worth showing.
        let (line, other_line) = line
            .strip_suffix('\n')
            .zip(other_line.strip_suffix('\n'))
            .unwrap_or((line, other_line));
        let same = line
            .chars()
            .zip(other_line.chars())
            .take_while(|(a, b)| a == b)
            .map(|(c, _)| c.len_utf8())
            .sum();
        let before = brief(&line[..same], WIDTH / 2);
        for (label, text) in [(one.0, line), (other.0, other_line)] {
            writeln!(f, "  {label:9} {before}{}", brief(&text[same..], WIDTH / 2))?;
        }
        writeln!(f, "  {:9} {:width$}^", "", "", width = before.chars().count())?;
    }
    Ok(())
}
