//! The table of oddities. A trait is one oddity in one part of an input; its row says how to write
//! it, how to see it and how to make it plain. Generation, attribution and `explain` share it.
//!
//! Names are stored in users' baselines, so a name keeps its meaning.

mod component;
mod detect;
mod field;
mod host;
mod matcher;
mod params;
mod token;
mod url;
mod words;

use std::collections::BTreeSet;
use std::sync::LazyLock;

pub(crate) use detect::{LocatedTraits, detect};
use matcher::Matcher;
use sigdiff_core::{ErrorKind, Rule};
pub(crate) use words::in_words;

use crate::case::Op;
use crate::case::sketch::{Component, Draft, Edit, Part, Sketch, Spot};

/// More specific traits come first: within a text, they claim their characters.
static TABLE: LazyLock<Vec<(Subject, Trait)>> = LazyLock::new(|| {
    let groups = [
        (Subject::Url, url::everywhere()),
        (Subject::Url, host::traits()),
        (Subject::Url, url::traits()),
        (Subject::Token, token::traits()),
        (Subject::Message, field::traits()),
        (Subject::Message, params::traits()),
        (Subject::Message, component::traits()),
        (Subject::Role, vec![params::verifier_role()]),
    ];
    groups
        .into_iter()
        .flat_map(|(subject, rows)| rows.into_iter().map(move |row| (subject, row)))
        .collect()
});

/// What a trait is an oddity of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Url,
    Token,
    Message,
    Role,
}

impl Subject {
    pub fn occurs_in(self, op: Op) -> bool {
        matches!(
            (op.unsigned(), self),
            (Op::Base, _) | (Op::Url, Self::Url | Self::Role) | (Op::Token, Self::Token)
        )
    }
}

/// A row of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TraitId(usize);

pub(crate) type TraitSet = BTreeSet<TraitId>;

impl TraitId {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..TABLE.len()).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|id| id.name() == name)
    }

    /// The one trait that a shrunk input may gain for free: AdCP libraries insist on all six
    /// signature parameters, so plain cases have them, but a witness reads better without.
    pub fn parameter_missing() -> Self {
        static ID: LazyLock<TraitId> =
            LazyLock::new(|| TraitId::named("parameter-missing").expect("a row of the table"));
        *ID
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn subject(self) -> Subject {
        TABLE[self.0].0
    }

    pub fn rule(self) -> Rule {
        self.row().rule
    }

    /// The trait that this one is a special case of. An input that has the one has both.
    pub fn parent(self) -> Option<Self> {
        static PARENTS: LazyLock<Vec<Option<TraitId>>> = LazyLock::new(|| {
            let find = |name| TraitId::named(name).expect("a parent is a row of the table");
            TraitId::all().map(|id| id.row().parent.map(find)).collect()
        });
        PARENTS[self.0]
    }

    /// This trait, its parent, and so on.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |id| id.parent())
    }

    /// The ways to write it into a plain input, the most typical first.
    pub fn spellings(self) -> &'static [Vec<Edit<'static>>] {
        &self.row().spellings
    }

    fn rows() -> impl Iterator<Item = (Self, &'static Trait)> {
        TABLE.iter().enumerate().map(|(position, (_, row))| (Self(position), row))
    }

    fn row(self) -> &'static Trait {
        &TABLE[self.0].1
    }
}

/// The traits that name a cause: not those that another implies or cannot be written without.
pub(crate) fn most_specific(traits: &TraitSet) -> TraitSet {
    let absorbs = |other: TraitId, id: TraitId| {
        let is_part_of_refusal = other.row().is_refusal && !id.row().is_refusal;
        is_part_of_refusal || other.parent() == Some(id) || other.row().absorbs.contains(&id.name())
    };
    traits.iter().copied().filter(|&id| !traits.iter().any(|&other| absorbs(other, id))).collect()
}

/// A cause's name: its traits in alphabetical order, joined by `+`.
pub(crate) fn name_of(traits: &TraitSet) -> Option<String> {
    let names: BTreeSet<_> = traits.iter().map(|id| id.name()).collect();
    (!names.is_empty()).then(|| Vec::from_iter(names).join("+"))
}

struct Trait {
    name: &'static str,
    rule: Rule,
    parent: Option<&'static str>,
    absorbs: &'static [&'static str],
    /// It is seen by the core's refusing the input. Whatever else that takes is part of it.
    is_refusal: bool,
    shape: Shape,
    spellings: Vec<Vec<Edit<'static>>>,
}

enum Shape {
    /// Stretches of text in some parts.
    Text { parts: &'static [Part], matcher: Matcher, stand_in: StandIn },
    /// Covered components. They are made plain by covering something else.
    Component(fn(&Component, &Draft) -> bool),
    /// The component that the core refuses for one of these reasons.
    Refused(&'static [ErrorKind]),
    /// Anything else. `see` is also told why the core refuses the case, if it does.
    Whole { see: fn(&Sketch, Option<ErrorKind>) -> bool, plain: fn(&mut Sketch) },
}

#[derive(Clone, Copy)]
enum StandIn {
    /// The part's own [`Part::filler`].
    Filler,
    /// The part's own [`Part::plain`].
    Plain,
    Text(&'static str),
    Map(fn(&str) -> String),
}

impl Trait {
    fn new(name: &'static str, rule: Rule, shape: Shape) -> Self {
        let is_refusal = matches!(shape, Shape::Refused(_));
        Self { name, rule, parent: None, absorbs: &[], is_refusal, shape, spellings: Vec::new() }
    }

    fn text(
        name: &'static str,
        rule: Rule,
        parts: &'static [Part],
        matcher: impl Into<Matcher>,
        stand_in: StandIn,
    ) -> Self {
        Self::new(name, rule, Shape::Text { parts, matcher: matcher.into(), stand_in })
    }

    fn whole(
        name: &'static str,
        rule: Rule,
        see: fn(&Sketch, Option<ErrorKind>) -> bool,
        plain: fn(&mut Sketch),
    ) -> Self {
        Self::new(name, rule, Shape::Whole { see, plain })
    }

    fn kind_of(self, parent: &'static str) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// Traits of which it needs one to be written at all. They are left out of a cause's name.
    fn absorbs(self, absorbs: &'static [&'static str]) -> Self {
        Self { absorbs, ..self }
    }

    fn refusal(self) -> Self {
        Self { is_refusal: true, ..self }
    }

    /// Spellings that go inside each of the trait's parts. The first is tried in all before the rest.
    fn inside(mut self, texts: &[&'static str]) -> Self {
        let Shape::Text { parts, .. } = self.shape else {
            unreachable!("{} has no parts", self.name)
        };
        self.spellings.extend(texts.iter().flat_map(|&text| {
            parts.iter().map(move |&part| vec![Edit::Put(part, text, Spot::Middle)])
        }));
        self
    }

    /// Spellings of a whole part.
    fn like(mut self, part: Part, texts: &[&'static str]) -> Self {
        self.spellings.extend(texts.iter().map(|&text| vec![Edit::Set(part, text)]));
        self
    }

    /// Spellings that take several steps.
    fn by(mut self, recipes: &[&[Edit<'static>]]) -> Self {
        self.spellings.extend(recipes.iter().map(|edits| edits.to_vec()));
        self
    }
}

/// A long spelling. The table is built once and never freed.
fn long(start: &str, unit: &str, count: usize, end: &str) -> &'static str {
    [start, &unit.repeat(count), end].concat().leak()
}

#[cfg(test)]
mod tests;
