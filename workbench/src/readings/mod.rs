//! Readings: named, executable ways to behave unlike the core, and one search over them.
//!
//! A [`Derivation`] gives a case's result under any list of [`Applied`] readings. A [`Search`]
//! finds the fewest under which a predicate holds: that they give a peer's answer, that they give
//! some logged bytes, or that a signature verifies.

mod catalogue;
mod derivation;
pub(crate) mod hops;
pub(crate) mod learned;
mod lines;
mod parsers;
mod search;
mod url;

use std::fmt;
use std::str::FromStr;

pub(crate) use catalogue::checks::check_left_out;
pub(crate) use derivation::Derivation;
use lines::Covered;
pub(crate) use search::{Search, candidates};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sigdiff_core::Rule;
use url::Step;
pub(crate) use url::{View, Views};

use crate::case::sketch::{Part, Sketch, UrlParts};

/// A row of the catalogue.
pub(crate) struct Reading {
    /// Stored in baselines and results, so it keeps its meaning.
    pub name: &'static str,
    /// What the code does, in its maintainer's terms.
    pub title: &'static str,
    pub mend: &'static str,
    pub rule: Option<Rule>,
    /// The name of a reading that does a part of the same, and goes with the same mend.
    pub exceeds: Option<&'static str>,
    effect: Effect,
    /// The values to try, given the case and any results that the other side is known to have.
    values: fn(&Derivation, &[&str]) -> Vec<String>,
}

/// Where a reading acts, in the order of the work. A `&str` at the end is the reading's value.
#[derive(Clone, Copy)]
enum Effect {
    /// Refuses an input that the core accepts.
    Refuses(fn(&Sketch) -> bool),
    /// Changes the input before the core sees it.
    Request(fn(&mut Sketch, &str)),
    /// Passes over one of the core's refusals, which its value names.
    Unchecked,
    /// Takes the URL as it is written, and checks nothing.
    Verbatim,
    /// Reads and checks the URL in place of the core, and writes it back.
    Parser(fn(&str, &str) -> Option<String>),
    /// Leaves out steps of the profile.
    Skips(&'static [Step]),
    /// Takes steps that the profile does not have.
    Takes(&'static [Step]),
    /// Changes some parts of the canonical URL, each with its delimiter.
    Parts(&'static [Part], fn(&str) -> String),
    /// Changes the canonical URL. It is also given the URL as written.
    Url(fn(&mut UrlParts, &UrlParts, &str)),
    /// Gives one line of the base another value.
    Line(fn(&Covered<'_>, &str) -> Option<String>),
    /// Changes the finished base.
    Text(fn(&str, &str) -> String),
}

impl Reading {
    /// Whether it can give another base, and not only refuse one or read a token.
    pub fn can_change_base(&self) -> bool {
        use Rule::{TokenAlphabet, TokenLength, TokenMixed, TokenPadding};
        let is_of_tokens =
            matches!(self.rule, Some(TokenAlphabet | TokenLength | TokenMixed | TokenPadding));
        !is_of_tokens && !matches!(self.effect, Effect::Refuses(_) | Effect::Unchecked)
    }

    /// Whether it can refuse what the core accepts.
    pub fn can_refuse(&self) -> bool {
        matches!(self.effect, Effect::Refuses(_) | Effect::Parser(_) | Effect::Request(_))
    }

    /// Whether it does nothing else.
    pub fn only_refuses(&self) -> bool {
        matches!(self.effect, Effect::Refuses(_))
    }

    /// Whether it only passes over a refusal.
    pub fn is_check_left_out(&self) -> bool {
        matches!(self.effect, Effect::Unchecked)
    }

    /// Whether it reads the whole URL in place of the core, with checks of its own or none.
    pub fn is_parser(&self) -> bool {
        matches!(self.effect, Effect::Verbatim | Effect::Parser(_))
    }

    /// Whether it acts on the URL, and so may hold for some components only.
    pub fn has_views(&self) -> bool {
        use Effect::*;
        matches!(self.effect, Verbatim | Parser(_) | Skips(_) | Takes(_) | Parts(..) | Url(_))
    }
}

/// A reading, with the components that it holds for and its value. It is stored as it displays:
/// `port-twice in @authority`, or `parameters-reordered=keyid,created`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Applied {
    /// In the catalogue. Readings of one stage act in this order.
    position: usize,
    pub value: String,
    pub views: Views,
}

impl Applied {
    /// The reading of this name, for every component and without a value.
    pub fn named(name: &str) -> Option<Self> {
        let position = catalogue::ALL.iter().position(|reading| reading.name == name)?;
        Some(Self { position, value: String::new(), views: Views::ALL })
    }

    /// The reading that lays a base out as the Cavage draft does, for these `headers`.
    pub fn cavage_layout(headers: &str) -> Self {
        Self::named(catalogue::cavage::LAYOUT).expect("a row of the table").with_value(headers)
    }

    pub fn reading(&self) -> &'static Reading {
        &catalogue::ALL[self.position]
    }

    pub fn name(&self) -> &'static str {
        self.reading().name
    }

    pub fn with_value(self, value: impl Into<String>) -> Self {
        Self { value: value.into(), ..self }
    }

    pub fn in_views(&self, views: Views) -> Self {
        Self { views, ..self.clone() }
    }

    /// Whether the two differ at most in their components.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.position, &self.value) == (other.position, &other.value)
    }

    /// Whether it does all that `other` does.
    pub fn includes(&self, other: &Self) -> bool {
        self.is_like(other) && self.views.includes(other.views)
    }

    /// It for the components where none of `known` does the same, if there are any.
    pub fn beyond(&self, known: &[Self]) -> Option<Self> {
        let is_taken = |view| known.iter().any(|one| one.is_like(self) && one.views.has(view));
        let views = Views::from_iter(self.views.iter().filter(|&view| !is_taken(view)));
        (views != Views::default()).then(|| self.in_views(views))
    }

    /// The reading's title, with its components where it holds for some only.
    pub fn title(&self) -> String {
        match self.views {
            Views::ALL => self.reading().title.into(),
            views => format!("{} in {}", self.reading().title, views.in_words()),
        }
    }
}

impl fmt::Display for Applied {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        if self.views != Views::ALL {
            write!(f, " in {}", Vec::from_iter(self.views.iter().map(View::name)).join(","))?;
        }
        if !self.value.is_empty() {
            write!(f, "={}", self.value)?;
        }
        Ok(())
    }
}

impl FromStr for Applied {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (head, value) = text.split_once('=').unwrap_or((text, ""));
        let (name, views) = match head.split_once(" in ") {
            Some((name, views)) => (name, views.split(',').map(View::named).collect()),
            None => (head, Some(Views::ALL)),
        };
        let applied = Self::named(name).zip(views).map(|(applied, views)| applied.in_views(views));
        applied
            .map(|applied| applied.with_value(value))
            .ok_or_else(|| format!("this release knows no reading `{head}`"))
    }
}

impl Serialize for Applied {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Applied {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests;
