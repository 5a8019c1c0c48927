//! A base, line by line, so that a reading can change one line or stand in for a refused one.

use std::borrow::Cow;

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
        let size = lines.iter().map(|it| it.identifier.len() + it.value.len() + ": \n".len()).sum();
        let mut base = String::with_capacity(size);
        for (position, line) in lines.iter().enumerate() {
            let component = draft.list.components.get(position);
            let mut value = self.value(line, component);
            for (index, applied, effect) in self.effects() {
                let covered = Covered { sketch, draft, component, value: value.as_deref() };
                if let Effect::Line(change) = effect
                    && let Some(changed) = change(&covered, &applied.value)
                    && Some(&*changed) != value.as_deref()
                {
                    self.touch(index);
                    value = Some(changed.into());
                }
            }
            base.extend([&*line.identifier, ": ", &*value?]);
            base.extend(component.map(|_| '\n'));
        }
        Some(base)
    }

    /// A line's value before the readings that act on lines.
    fn value<'a>(
        &mut self,
        line: &'a CoreLine,
        component: Option<&Component>,
    ) -> Option<Cow<'a, str>> {
        let (shown, cores) = (component.zip(line.view), Cow::Borrowed(&*line.value));
        let url_refusal = line.refusal.and_then(|_| self.derivation.url_refusal());
        let is_of_url = |kind| {
            Some(kind) == url_refusal
                || matches!(kind, ErrorKind::MissingQueryParam | ErrorKind::RepeatedQueryParam)
        };
        let Some((component, view)) = shown.filter(|_| line.refusal.is_none_or(is_of_url)) else {
            return line.refusal.is_none_or(|kind| self.passes(kind)).then_some(cores);
        };
        let is_read = self
            .effects()
            .any(|(_, applied, _)| applied.reading().has_views() && applied.views.has(view));
        let is_cores = line.refusal.is_none();
        // RFC 9112 3.3: the target `*`, and that of CONNECT, give a URL no path.
        let slashes = || line.value.bytes().filter(|&byte| byte == b'/').count();
        let lacks_path = is_cores && view == View::TargetUri && slashes() == "//".len();
        let keeper = self.effects().find(|it| lacks_path && matches!(it.2, Effect::KeepsPath));
        if is_cores && !is_read && keeper.is_none() {
            return Some(cores);
        }
        let before = self.touched.len();
        keeper.iter().for_each(|&(index, ..)| self.touch(index));
        let url = self.url(view)?;
        Some(Cow::Owned(match view {
            _ if is_cores && self.touched.len() == before => return Some(cores),
            View::TargetUri if lacks_path && keeper.is_none() => Part::URL
                .iter()
                .take_while(|&&part| part != Part::Path)
                .map(|&part| &*url[part])
                .collect(),
            View::Query if url[Part::Query].is_empty() => "?".into(),
            View::RequestTarget
                if is_cores && line.value.contains("://") && !line.value.starts_with('/') =>
            {
                url.join()
            }
            View::RequestTarget if is_cores && !line.value.starts_with('/') => return Some(cores),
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
        }))
    }
}
