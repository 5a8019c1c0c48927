//! An input with the answers to it, as every report shows one. All its text is safe to show.

use super::view::{self, Marked};
use crate::case::{Answer, Case};
use crate::store::behaviour::Example;
use crate::store::{Finding, Kind};
use crate::support::text::{brief, visible};

pub(crate) const EXPECTED: &str = "expected";

pub(crate) struct Exhibit {
    pub label: &'static str,
    pub input: Vec<String>,
    /// The file and line, where the input is the user's.
    pub origin: Option<String>,
    /// By who gave them. The peer's comes last.
    pub answers: Vec<(String, Vec<Marked>)>,
    /// The answer in the baseline, where that was another.
    pub was: Option<Vec<Marked>>,
    /// For two peers compared with each other: whom the rules side with.
    pub verdict: Option<String>,
    /// The second input of a collision or a split.
    pub partner: Option<Box<Exhibit>>,
}

impl Exhibit {
    pub fn of_input(label: &'static str, case: &Case, width: usize) -> Self {
        let input = view::input_lines(case, width);
        Self {
            label,
            input,
            origin: None,
            answers: vec![],
            was: None,
            verdict: None,
            partner: None,
        }
    }

    /// `lead` is the leading finding of the example's behaviour.
    pub fn of_example(example: &Example, lead: &Finding, width: usize) -> Self {
        let Example { case, expected, actual, partner, origin } = example;
        // Between two peers, an example expects the second one's answer.
        let names =
            lead.between.as_ref().map_or([EXPECTED, &lead.peer], |it| [&it.second, &it.first]);
        Self {
            origin: origin.as_ref().map(|at| format!("{}:{}", brief(&at.file, width), at.line)),
            answers: both(names, expected, actual, width),
            partner: partner.as_ref().map(|case| Self::of_input("same for", case, width).into()),
            ..Self::of_input("example", case, width)
        }
    }

    pub fn of_finding(finding: &Finding, width: usize) -> Self {
        let Finding { peer, expected, actual, between, .. } = finding;
        let lines = |answer, other| view::answer_lines(answer, other, width);
        let answers = match between {
            Some(between) => vec![
                (EXPECTED.into(), lines(expected, expected)),
                (brief(&between.first, 40), lines(actual, &between.second_actual)),
                (brief(&between.second, 40), lines(&between.second_actual, actual)),
            ],
            None => both([EXPECTED, peer], expected, actual, width),
        };
        let partner = finding.partner.as_ref().map(|case| {
            let label = if finding.kind == Kind::Split { "but not for" } else { "same for" };
            let answers = finding.partner_expected.as_ref().zip(finding.partner_actual.as_ref());
            let answers =
                answers.map(|(expected, actual)| both([EXPECTED, peer], expected, actual, width));
            Self { answers: answers.unwrap_or_default(), ..Self::of_input(label, case, width) }
        });
        Self {
            answers,
            was: finding.was.as_ref().map(|was| lines(was, actual)),
            verdict: between.as_ref().map(|between| {
                let side = between.rules_side_with.as_deref().map_or("neither".into(), visible);
                format!("the rules side with {side}")
            }),
            partner: partner.map(Box::new),
            ..Self::of_input("minimal", &finding.case, width)
        }
    }

    /// The first line of the peer's answer that differs, or else its first.
    pub fn telling_line(&self) -> Option<&Marked> {
        let (_, lines) = self.answers.last()?;
        lines.iter().find(|line| line.differs).or(lines.first())
    }
}

fn both(
    [standard, peer]: [&str; 2],
    expected: &Answer,
    actual: &Answer,
    width: usize,
) -> Vec<(String, Vec<Marked>)> {
    // A code is noise unless it is the point.
    let lines = |answer: &Answer, other: &Answer| match answer {
        Answer::Reject { reason, .. } if other.code().is_none() => {
            view::answer_lines(&Answer::reject(reason), other, width)
        }
        _ => view::answer_lines(answer, other, width),
    };
    vec![(brief(standard, 40), lines(expected, actual)), (brief(peer, 40), lines(actual, expected))]
}
