//! The URL under readings.

use std::borrow::Cow;

use super::state::Run;
use crate::case::sketch::UrlParts;
use crate::readings::reading::Effect;
use crate::readings::steps::Step;
use crate::readings::view::View;

impl<'a> Run<'a> {
    /// The URL as `view` shows it under the readings, or None if it is refused.
    pub(super) fn url(&mut self, view: View) -> Option<Cow<'a, UrlParts>> {
        let given = self.derivation.sketch.url.as_ref()?;
        let readings = self.effects().filter(move |(_, applied, _)| applied.views.has(view));
        let mut parsers = readings
            .clone()
            .filter(|(_, _, effect)| matches!(effect, Effect::Verbatim | Effect::Parser(_)));
        let (mut url, steps) = match parsers.next() {
            Some((index, applied, Effect::Parser(parse))) => {
                self.touch(index);
                (Cow::Owned(self.derivation.parsed(applied, parse)?), &Step::ALL[..])
            }
            Some((index, ..)) => {
                self.touch(index);
                (Cow::Borrowed(given), &[][..])
            }
            None if self.derivation.url_refusal().is_some_and(|kind| !self.passes(kind)) => {
                return None;
            }
            None => (Cow::Borrowed(given), &Step::ALL[..]),
        };
        let is_switch = |effect| matches!(effect, Effect::Skips(_) | Effect::Takes(_));
        let switches = Vec::from_iter(readings.clone().filter(|&(.., effect)| is_switch(effect)));
        for &step in steps {
            let is_usual = step.is_taken(self.derivation.sketch.profile, view);
            let switch = switches.iter().copied().find(|(_, _, effect)| match effect {
                Effect::Skips(steps) => is_usual && steps.contains(&step),
                Effect::Takes(steps) => !is_usual && steps.contains(&step),
                _ => false,
            });
            let change = (is_usual || switch.is_some()).then(|| step.change(&url)).flatten();
            let Some((part, text)) = change else { continue };
            switch.iter().for_each(|&(index, ..)| self.touch(index));
            if is_usual == switch.is_none() {
                url.to_mut()[part] = text;
            }
        }
        for (index, applied, effect) in readings {
            let before = match effect {
                Effect::Parts(..) | Effect::Url(_) => view.text(&url),
                _ => continue,
            };
            match effect {
                Effect::Parts(parts, change) => {
                    parts.iter().for_each(|&part| url.to_mut()[part] = change(&url[part]))
                }
                Effect::Url(change) => change(url.to_mut(), given, &applied.value),
                _ => {}
            }
            if view.text(&url) != before {
                self.touch(index);
            }
        }
        Some(url)
    }
}
