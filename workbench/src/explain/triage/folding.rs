//! Which groups of causes are one behaviour. What breaks ordinary requests, does harm or crashes
//! stands by itself, and so does each named way to break a spec, unless one reading exceeds another.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use sigdiff_core::{Rule, Standing};

use super::Group;
use crate::explain::deviation::{Deviation, Evidence};
use crate::readings::{Applied, Reading};

/// This many rare differences that no spec forbids would bury the others, and become one entry.
const FEWEST_OF_THE_REST: usize = 3;

/// `groups` are those of one peer, each with its most telling member first.
pub(super) fn fold(groups: Vec<Group<'_>>) -> Vec<Group<'_>> {
    let mut groups = with_parts_joined(groups);
    groups.sort_by_key(|group| {
        let size = Reverse(group.members.len());
        (group.exceeds().is_none(), !group.is_named(), group.standing(), size)
    });
    let mut hosts: Vec<Group<'_>> = Vec::new();
    for group in groups {
        match hosts.iter_mut().find(|host| host.accounts_for(&group)) {
            Some(host) => host.members.extend(group.members),
            None => hosts.push(group),
        }
    }
    // Under the title of a known behaviour, a new one would be overlooked.
    for is_new in [false, true] {
        for (is_refusal, what) in [(true, "refusals of rare input"), (false, "rare differences")] {
            let is_of_the_rest = |group: &Group<'_>| {
                group.is_minor() && (group.is_new(), group.is_refusal()) == (is_new, is_refusal)
            };
            if hosts.iter().filter(|group| is_of_the_rest(group)).count() >= FEWEST_OF_THE_REST {
                let rest = Vec::from_iter(hosts.extract_if(.., |group| is_of_the_rest(group)));
                hosts.push(as_one(rest, what));
            }
        }
    }
    hosts
}

/// To decode the path and to decode the query is to decode the URL.
fn with_parts_joined(groups: Vec<Group<'_>>) -> Vec<Group<'_>> {
    let mut by_whole = BTreeMap::<_, Vec<Group<'_>>>::new();
    for group in groups {
        let whole =
            group.reading().and_then(|it| it.part_of).map_or(group.id.clone(), String::from);
        by_whole.entry(whole).or_default().push(group);
    }
    let mut joined = Vec::new();
    for (id, mut parts) in by_whole {
        // Under the title of a known behaviour, a new one would be overlooked.
        let is_one = parts.len() > 1 && parts.iter().all(|it| it.is_new() == parts[0].is_new());
        match Applied::named(&id).filter(|_| is_one) {
            Some(whole) => {
                let members = parts.into_iter().flat_map(|part| part.members).collect();
                joined.push(Group { title: whole.title(), ..Group::new((id, members)) });
            }
            None => joined.append(&mut parts),
        }
    }
    joined
}

fn as_one<'a>(mut groups: Vec<Group<'a>>, what: &str) -> Group<'a> {
    groups.sort_by_key(|group| Reverse(group.members.len()));
    let mut first = groups.remove(0);
    first.title += &format!(", and {} other {what}", groups.len());
    first.members.extend(groups.into_iter().flat_map(|group| group.members));
    first
}

impl Group<'_> {
    /// Whether `other` is likely one more symptom of the same piece of code.
    fn accounts_for(&self, other: &Self) -> bool {
        if other.is_new() && !self.is_new() {
            return false;
        }
        if other.is_named() || !other.is_rare() {
            return self.exceeds() == Some(&other.id);
        }
        match self.reading() {
            // What a parser lets through is the parser's doing.
            Some(reading) if reading.is_parser() => other.id == "url-unchecked",
            _ => {
                self.standing() <= other.standing()
                    && (self.is_refusal() || !other.is_refusal())
                    && self.rule().is_some()
                    && self.rule() == other.rule()
            }
        }
    }

    pub(super) fn reading(&self) -> Option<&'static Reading> {
        match &self.members[0].deviation {
            Deviation::Predicted(reading)
            | Deviation::Unpredicted(Evidence::Acceptance(Some(reading))) => Some(reading),
            Deviation::Unpredicted(_) => None,
        }
        .map(Applied::reading)
    }

    fn exceeds(&self) -> Option<&str> {
        self.reading()?.exceeds
    }

    /// Whether the catalogue says what it does, beyond leaving out a check.
    fn is_named(&self) -> bool {
        // A reading of the whole URL that shows only where another rule is broken tells no more.
        let is_telling = |reading: &Reading| {
            !(reading.has_views() && reading.rule == Some(Rule::Derived) && self.rule().is_some())
        };
        self.reading().is_some_and(|reading| !reading.is_check_left_out() && is_telling(reading))
            && !self.id.starts_with("edit ")
    }

    fn is_refusal(&self) -> bool {
        matches!(self.members[0].deviation, Deviation::Unpredicted(Evidence::Refusal(_)))
            || self.reading().is_some_and(Reading::only_refuses)
    }

    pub(super) fn is_new(&self) -> bool {
        self.members.iter().any(|member| member.finding.new)
    }

    fn is_rare(&self) -> bool {
        self.members.iter().all(|member| {
            let is_stated = matches!(member.deviation, Deviation::Unpredicted(Evidence::Stated(_)));
            member.broken.numbers.is_empty()
                && member.harm.is_none()
                && !(is_stated || member.finding.skipped || member.finding.kind.is_failure())
        })
    }

    fn is_minor(&self) -> bool {
        self.is_rare() && self.standing() == Standing::Open
    }

    fn standing(&self) -> Standing {
        self.members.iter().map(|member| member.finding.standing).fold(Standing::Open, Ord::min)
    }

    /// The rule that tells which piece of code it is about, if one does.
    fn rule(&self) -> Option<Rule> {
        let rules = || self.members.iter().filter_map(|member| member.finding.rule);
        let commonest =
            || rules().rev().max_by_key(|&rule| rules().filter(|&other| other == rule).count());
        let rule = match (&self.members[0].deviation, self.reading()) {
            (Deviation::Unpredicted(Evidence::Edit(..) | Evidence::Refusal(_)), _) => commonest(),
            (_, Some(reading)) if reading.is_check_left_out() => reading.rule,
            (_, Some(reading)) => {
                reading.rule.filter(|&rule| rule != Rule::Derived).or_else(commonest)
            }
            _ => None,
        };
        // It has a piece of code for each component.
        rule.filter(|&rule| rule != Rule::Derived)
    }
}
