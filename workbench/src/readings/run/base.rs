//! A base, line by line, so that a reading can change one line or stand in for a refused one.

use sigdiff_core::ErrorKind;

use super::state::Run;
use crate::case::escapes::reencode;
use crate::case::sketch::{Component, Part};
use crate::readings::covered::{Covered, query_values};
use crate::readings::derivation::{CoreLine, Derivation};
use crate::readings::reading::Effect;
use crate::readings::view::View;

impl Run<'_> {
    pub(super) fn base(&mut self) -> Option<String> {
        let Derivation { sketch, core, .. } = self.derivation;
        let draft = sketch.draft.as_ref()?;
        let lines = self.derivation.core_lines();
        if let Err(error) = core
            && lines.iter().all(|line| line.refusal != Some(error.kind()))
            && !self.passes(error.kind())
        {
            return None;
        }
        let mut base = String::new();
        for (position, line) in lines.iter().enumerate() {
            let component = draft.list.components.get(position);
            let mut value = self.value(line, component);
            for (index, applied, effect) in self.effects() {
                let covered = Covered { sketch, draft, component, value: value.as_deref() };
                if let Effect::Line(change) = effect
                    && let changed @ Some(_) = change(&covered, &applied.value)
                    && changed != value
                {
                    self.touch(index);
                    value = changed;
                }
            }
            let end = if component.is_some() { "\n" } else { "" };
            base.extend([&line.identifier, ": ", &value?, end]);
        }
        Some(base)
    }

    /// A line's value before the readings that act on lines.
    fn value(&mut self, line: &CoreLine, component: Option<&Component>) -> Option<String> {
        let shown =
            component.and_then(|component| Some((component, View::named(component.name())?)));
        let url_refusal = line.refusal.and_then(|_| self.derivation.url_refusal());
        let is_of_url = |kind| {
            Some(kind) == url_refusal
                || matches!(kind, ErrorKind::MissingQueryParam | ErrorKind::RepeatedQueryParam)
        };
        let Some((component, view)) = shown.filter(|_| line.refusal.is_none_or(is_of_url)) else {
            return line.refusal.is_none_or(|kind| self.passes(kind)).then(|| line.value.clone());
        };
        let is_read = self
            .effects()
            .any(|(_, applied, _)| applied.reading().has_views() && applied.views.has(view));
        if line.refusal.is_none() && !is_read {
            return Some(line.value.clone());
        }
        let before = self.touched.len();
        let url = self.url(view)?;
        let is_cores = line.refusal.is_none();
        Some(match view {
            _ if is_cores && self.touched.len() == before => line.value.clone(),
            // RFC 9112 3.3: the target `*`, and that of CONNECT, give a URL no path.
            View::TargetUri
                if is_cores && View::TargetUri.split(&line.value)[Part::Path].is_empty() =>
            {
                Part::URL
                    .iter()
                    .take_while(|&&part| part != Part::Path)
                    .map(|&part| &*url[part])
                    .collect()
            }
            View::Query if url[Part::Query].is_empty() => "?".into(),
            View::RequestTarget
                if is_cores && line.value.contains("://") && !line.value.starts_with('/') =>
            {
                url.join()
            }
            View::RequestTarget if is_cores && !line.value.starts_with('/') => line.value.clone(),
            View::QueryParam => {
                match query_values(&url[Part::Query], component.value("name"))[..] {
                    [] => self.passes(ErrorKind::MissingQueryParam).then(String::new)?,
                    [only] => reencode(only),
                    [first, ..] => {
                        self.passes(ErrorKind::RepeatedQueryParam).then(|| reencode(first))?
                    }
                }
            }
            _ => view.text(&url),
        })
    }
}
