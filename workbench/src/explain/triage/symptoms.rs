//! Causes that the evidence of another group accounts for. They join that group.

use super::Group;
use crate::case::Output;
use crate::explain::account::fits;
use crate::explain::cause::Attributed;
use crate::readings::{Derivation, Views};

/// `groups` are those of one peer.
pub(super) fn move_to_their_source(groups: &mut Vec<Group<'_>>) {
    for from in 0..groups.len() {
        let parser = groups.iter().position(|host| host.predicts(&groups[from]));
        let size = groups[from].members.len();
        for member in std::mem::take(&mut groups[from].members) {
            let is_source = |host: &Group<'_>| host.shows_the_bytes_of(member);
            let source = parser.or_else(|| groups.iter().position(is_source));
            // Under the title of a known behaviour, a new one would be overlooked.
            let to = source.filter(|&to| !member.finding.new || groups[to].is_new());
            groups[to.unwrap_or(from)].members.push(member);
            // The parser's title must not name fewer components than it now stands for.
            if let Some(host) = to.filter(|_| parser.is_some()).map(|to| &mut groups[to]) {
                host.title = host.reading().map_or(host.title.clone(), |it| it.title.into());
            }
        }
        if (1..size).contains(&groups[from].members.len()) {
            // Its title may have been that of a member that left.
            groups[from] = Group::new((groups[from].id.clone(), groups[from].members.clone()));
        }
    }
    groups.retain(|group| !group.members.is_empty());
}

impl Group<'_> {
    /// Whether it is a URL parser that, by itself, gives each of the other's answers.
    fn predicts(&self, other: &Self) -> bool {
        let is_parser = |group: &Self| {
            !group.members.is_empty() && group.reading().is_some_and(|it| it.is_parser())
        };
        if !is_parser(self) || is_parser(other) {
            return false;
        }
        let readings = self.members.iter().filter_map(|member| member.deviation.reading());
        let held = Vec::from_iter(readings.filter(|one| one.name() == self.id).cloned());
        // An edit that was learned first keeps the parser from being named for that component.
        let widened = held.first().filter(|_| other.id.starts_with("edit "));
        let widened = widened.map(|one| one.in_views(Views::ALL));
        let known =
            Vec::from_iter(other.members.iter().filter(|member| !is_over_unknown_bytes(member)));
        !known.is_empty()
            && known.iter().all(|Attributed { finding, .. }| {
                let derivation = Derivation::of(&finding.case);
                let gives_it = |output: Option<Output>| fits(output.as_ref(), &finding.actual);
                finding.actual.output().is_some()
                    && (gives_it(derivation.under(&held))
                        || (widened.is_some() && gives_it(derivation.under(&widened))))
            })
    }

    /// A signature over unknown bytes names no mistake, but the same rare oddity may have shown one.
    fn shows_the_bytes_of(&self, other: &Attributed) -> bool {
        let is_rare = other.broken.numbers.is_empty() && other.harm.is_none();
        let has_the_oddities = |member: &&Attributed| {
            !is_over_unknown_bytes(member)
                && member.finding.actual.output().is_some()
                && oddities(member) == oddities(other)
        };
        is_over_unknown_bytes(other)
            && is_rare
            && !oddities(other).is_empty()
            && self.members.iter().any(has_the_oddities)
    }
}

fn is_over_unknown_bytes(cause: &Attributed) -> bool {
    cause.finding.actual.output().is_some_and(Output::is_described)
}

/// The traits of its cause, less those that only say what is covered.
fn oddities(cause: &Attributed) -> Vec<&str> {
    let traits = cause.finding.cause.iter().flat_map(|cause| cause.split('+'));
    traits.filter(|name| !name.starts_with("covers-")).collect()
}
