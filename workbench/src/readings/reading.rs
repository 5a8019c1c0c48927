//! What a row of the catalogue is.

use sigdiff_core::Rule;

use super::covered::Covered;
use super::steps::Step;
use crate::case::sketch::{Part, Sketch, UrlParts};

/// A row of the catalogue.
pub(crate) struct Reading {
    /// Stored in baselines and results, so it keeps its meaning.
    pub name: &'static str,
    /// What the code does, in its maintainer's terms.
    pub title: &'static str,
    /// Whether the title says too little without the reading's value.
    pub is_titled_by_value: bool,
    pub mend: &'static str,
    pub rule: Option<Rule>,
    /// The name of a reading that does a part of the same, and goes with the same mend.
    pub exceeds: Option<&'static str>,
    /// The name of a wider reading. A peer that follows two of its parts has that one behaviour.
    pub part_of: Option<&'static str>,
    /// Whether it stands for a change on the way, and not for a library's own.
    pub is_hop: bool,
    /// Whether RFC 9421 1.3 lets a hop do it, so that it breaks no required rule.
    pub is_allowed: bool,
    pub(super) effect: Effect,
    /// The values to try, given the case and any results that the other side is known to have.
    pub(super) values: fn(&Sketch, &[&str]) -> Vec<String>,
}

/// Where a reading acts, in the order of the work. A `&str` at the end is the reading's value.
#[derive(Clone, Copy)]
pub(super) enum Effect {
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
    /// Leaves the URL its path and query where the request's target has none.
    KeepsPath,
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

pub(super) fn reading(
    name: &'static str,
    rule: impl Into<Option<Rule>>,
    effect: Effect,
) -> Reading {
    let values = |_: &Sketch, _: &[&str]| vec![String::new()];
    Reading {
        name,
        title: "",
        is_titled_by_value: false,
        mend: "",
        rule: rule.into(),
        exceeds: None,
        part_of: None,
        is_hop: false,
        is_allowed: false,
        effect,
        values,
    }
}

impl Reading {
    pub(super) fn says(self, title: &'static str, mend: &'static str) -> Self {
        Self { title, mend, ..self }
    }

    pub(super) fn titled_by_value(self) -> Self {
        Self { is_titled_by_value: true, ..self }
    }

    pub(super) fn exceeds(self, name: &'static str) -> Self {
        Self { exceeds: Some(name), ..self }
    }

    pub(super) fn part_of(self, name: &'static str) -> Self {
        Self { part_of: Some(name), ..self }
    }

    /// It is tried only where evidence suggests it.
    pub(super) fn unsuspected(self) -> Self {
        self.with(|_, _| Vec::new())
    }

    pub(super) fn with(self, values: fn(&Sketch, &[&str]) -> Vec<String>) -> Self {
        Self { values, ..self }
    }
}

pub(super) fn owned(values: &[&str]) -> Vec<String> {
    values.iter().map(|&value| value.into()).collect()
}
