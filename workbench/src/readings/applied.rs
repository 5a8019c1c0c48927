//! A reading in use, and its stored form.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sigdiff_core::ErrorKind;

use super::catalogue;
use super::reading::Reading;
use super::view::{View, Views};

/// A reading, with the components that it holds for and its value. It is stored as it displays:
/// `port-twice in @authority`, or `parameters-reordered=keyid,created`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Applied {
    /// In the catalogue. Readings of one stage act in this order.
    pub(super) position: usize,
    pub value: String,
    pub views: Views,
}

impl Applied {
    /// The reading of this name, for every component and without a value.
    pub fn named(name: &str) -> Option<Self> {
        let position = catalogue::ALL.iter().position(|reading| reading.name == name)?;
        Some(Self { position, value: String::new(), views: Views::ALL })
    }

    /// For a name that the catalogue itself gives.
    pub(super) fn of(name: &str, value: &str) -> Self {
        Self::named(name).expect("a row of the catalogue").with_value(value)
    }

    /// The reading that lays a base out as the Cavage draft does, for these `headers`.
    pub fn cavage_layout(headers: &str) -> Self {
        Self::of(catalogue::cavage::LAYOUT, headers)
    }

    /// The signer spells these parameters, between commas, with capitals.
    pub fn parameters_in_capitals(names: &str) -> Self {
        Self::of(catalogue::signer::PARAMETER_IN_CAPITALS, names)
    }

    pub fn reading(&self) -> &'static Reading {
        &catalogue::ALL[self.position]
    }

    pub fn name(&self) -> &'static str {
        self.reading().name
    }

    pub fn is_hop(&self) -> bool {
        self.reading().is_hop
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
        let title = match self.reading() {
            Reading { title, is_titled_by_value: true, .. } => format!("{title}: {}", self.value),
            Reading { title, .. } => (*title).into(),
        };
        match self.views {
            Views::ALL => title,
            views => format!("{title} in {}", views.in_words()),
        }
    }
}

/// The reading that passes over this refusal. It excuses that one reason, and no other.
pub(crate) fn check_left_out(kind: ErrorKind) -> Applied {
    Applied::of(catalogue::checks::passing_over(kind), kind.name())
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
