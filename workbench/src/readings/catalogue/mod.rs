//! What real code does in place of the specs, by kind.

pub(super) mod cavage;
pub(super) mod checks;
mod derived;
mod fields;
mod host;
mod params;
mod resource;
mod text;
mod token;
mod url;

use std::sync::LazyLock;

pub(super) use resource::merged;
use sigdiff_core::Rule;

use super::{Derivation, Effect, Reading, hops, learned};

/// Of two readings that explain as much, the earlier is named.
pub(super) static ALL: LazyLock<Vec<Reading>> = LazyLock::new(|| {
    let kinds = [
        checks::readings,
        host::readings,
        resource::readings,
        url::readings,
        derived::readings,
        fields::readings,
        params::readings,
        token::readings,
        text::readings,
        hops::readings,
        hops::forward::readings,
        learned::readings,
        cavage::readings,
    ];
    kinds.into_iter().flat_map(|readings| readings()).collect()
});

pub(super) fn reading(
    name: &'static str,
    rule: impl Into<Option<Rule>>,
    effect: Effect,
) -> Reading {
    let values = |_: &Derivation, _: &[&str]| vec![String::new()];
    Reading { name, title: "", mend: "", rule: rule.into(), exceeds: None, effect, values }
}

impl Reading {
    pub(super) fn says(self, title: &'static str, mend: &'static str) -> Self {
        Self { title, mend, ..self }
    }

    pub(super) fn exceeds(self, name: &'static str) -> Self {
        Self { exceeds: Some(name), ..self }
    }

    pub(super) fn with(self, values: fn(&Derivation, &[&str]) -> Vec<String>) -> Self {
        Self { values, ..self }
    }
}

fn owned(values: &[&str]) -> Vec<String> {
    values.iter().map(|&value| value.into()).collect()
}
