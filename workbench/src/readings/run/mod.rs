//! A case's result under readings.

mod base;
mod state;
mod url;

use std::sync::Arc;

use sigdiff_core::ErrorKind;
use state::Run;

use super::applied::Applied;
use super::derivation::{Changed, Derivation};
use super::reading::Effect;
use super::view::View;
use crate::case::Output;

/// What a [`Run`] came to.
struct Trace {
    output: Option<Output>,
    touched: Vec<usize>,
    upheld: Option<ErrorKind>,
}

impl Derivation {
    /// The result under `readings`, or None for a refusal. With none, it is the core's.
    pub fn under<'a>(&self, readings: impl IntoIterator<Item = &'a Applied>) -> Option<Output> {
        match &in_order(readings)[..] {
            [] => self.core.as_ref().ok().cloned(),
            readings => self.run(readings, false).output,
        }
    }

    /// The refusal of the core's that stands under `readings`. It may lie behind the first.
    pub fn upheld<'a>(&self, readings: impl IntoIterator<Item = &'a Applied>) -> Option<ErrorKind> {
        let Trace { output, upheld, .. } = self.run(&in_order(readings), false);
        upheld.filter(|_| output.is_none())
    }

    /// As `under`, with every check left out as well.
    pub fn leniently<'a>(&self, readings: impl IntoIterator<Item = &'a Applied>) -> Option<Output> {
        match (&in_order(readings)[..], &self.core) {
            ([], Ok(output)) => Some(output.clone()),
            (readings, _) => self.run(readings, true).output,
        }
    }

    /// As `under`, with the readings that the result depends on.
    pub fn traced<'a>(
        &self,
        readings: impl IntoIterator<Item = &'a Applied>,
    ) -> (Option<Output>, Vec<&'a Applied>) {
        let readings = in_order(readings);
        let Trace { output, touched, .. } = self.run(&readings, false);
        if output.as_ref() == self.core.as_ref().ok() {
            return (output, Vec::new());
        }
        let touched = (0..readings.len()).filter(|index| touched.contains(index));
        let needed = fewest(touched.map(|index| readings[index]).collect(), |others| {
            !others.is_empty() && self.run(others, false).output == output
        });
        (output, needed)
    }

    /// The case as `readings`, which each change the request, leave it.
    pub(super) fn after(&self, readings: Vec<&Applied>) -> Arc<Changed> {
        self.changed_by(&in_order(readings))
    }

    fn run(&self, readings: &[&Applied], is_lenient: bool) -> Trace {
        let mut run =
            Run { derivation: self, readings, is_lenient, touched: Vec::new(), upheld: None };
        let refuses = |(.., effect): &(_, _, Effect)| matches!(effect, Effect::Refuses(refuses) if !is_lenient && refuses(&self.sketch));
        if let Some((index, ..)) = run.effects().find(refuses) {
            return Trace { output: None, touched: vec![index], upheld: None };
        }
        let requests = run.effects().filter(|(.., effect)| matches!(effect, Effect::Request(_)));
        let (positions, requests): (Vec<_>, Vec<_>) = requests.map(|(at, it, _)| (at, it)).unzip();
        let changed = (!requests.is_empty()).then(|| self.changed_by(&requests));
        let has_acted = changed.iter().flat_map(|it| &it.has_acted);
        run.touched.extend(positions.into_iter().zip(has_acted).filter(|it| *it.1).map(|it| it.0));
        let changed = changed.as_ref().and_then(|it| it.derivation.as_ref());
        let mut run = Run { derivation: changed.unwrap_or(self), ..run };
        Trace { output: run.output(), touched: run.touched, upheld: run.upheld }
    }
}

/// `readings`, less each one without which they still `suffice`. Of two that do the same, the earlier stays.
pub(crate) fn fewest<T: Clone>(
    mut readings: Vec<T>,
    mut suffice: impl FnMut(&[T]) -> bool,
) -> Vec<T> {
    for position in (0..readings.len()).rev() {
        let others = [&readings[..position], &readings[position + 1..]].concat();
        if suffice(&others) {
            readings = others;
        }
    }
    readings
}

impl Run<'_> {
    fn output(&mut self) -> Option<Output> {
        let Derivation { sketch, core, .. } = self.derivation;
        if sketch.draft.is_some() {
            let mut base = self.base()?;
            for (index, applied, effect) in self.effects() {
                if let Effect::Text(change) = effect
                    && let changed = change(&base, &applied.value)
                    && changed != base
                {
                    self.touch(index);
                    base = changed;
                }
            }
            return Some(Output::base(base));
        }
        if sketch.url.is_none() {
            return core.clone().ok();
        }
        let [target_uri, authority] =
            [View::TargetUri, View::Authority].map(|view| Some(view.text(&*self.url(view)?)));
        Some(Output::url(target_uri?, authority?))
    }
}

fn in_order<'a>(readings: impl IntoIterator<Item = &'a Applied>) -> Vec<&'a Applied> {
    let mut readings = Vec::from_iter(readings);
    readings.sort();
    readings
}
