//! A case, with what the core makes of it kept for many runs under readings.

use std::sync::{Arc, Mutex, OnceLock};

use sfv::FieldType as _;
use sigdiff_core::{Error, ErrorKind, Role};

use super::applied::Applied;
use super::covered::Covered;
use super::reading::Effect;
use super::view::View;
use crate::case::base::{BaseLine, PARAMS};
use crate::case::sketch::{Component, Draft, Sketch, UrlParts};
use crate::case::{Case, Input, Output, evaluate, with_signer};
use crate::support::parallel::locked;

/// A search asks for a few sets of changes again and again, and for the others once.
const MOST_CHANGES_KEPT: usize = 3;

pub(crate) struct Derivation {
    pub sketch: Sketch,
    pub(super) core: Result<Output, Error>,
    url_refusal: OnceLock<Option<ErrorKind>>,
    lines: OnceLock<Vec<CoreLine>>,
    /// The URL as each parser has read it.
    parsed: Mutex<Vec<(Applied, Option<UrlParts>)>>,
    /// The one that was used last comes first.
    changes: Mutex<Vec<Arc<Changed>>>,
}

/// A case after some readings that change the request.
pub(super) struct Changed {
    by: Vec<Applied>,
    /// For each of them, whether it changed anything.
    pub has_acted: Vec<bool>,
    /// None if none did.
    pub derivation: Option<Derivation>,
}

/// Gives the core's value of one component.
type ValueOf<'a> = &'a mut dyn FnMut(&Component) -> Result<String, ErrorKind>;

/// A line as the core writes it.
pub(super) struct CoreLine {
    pub identifier: String,
    /// Where the core refuses: what code without that check would write.
    pub value: String,
    pub refusal: Option<ErrorKind>,
    pub view: Option<View>,
}

impl Derivation {
    pub fn of(case: &Case) -> Self {
        Self::evaluated(case, evaluate(case).map(|derived| derived.output))
    }

    pub fn evaluated(case: &Case, core: Result<Output, Error>) -> Self {
        Self {
            sketch: Sketch::of(case),
            core,
            url_refusal: OnceLock::new(),
            lines: OnceLock::new(),
            parsed: Mutex::default(),
            changes: Mutex::default(),
        }
    }

    /// The view that each value of the result shows, if it shows the URL.
    pub fn views(&self) -> Vec<Option<View>> {
        match (&self.sketch.draft, &self.sketch.url) {
            (Some(draft), _) => draft
                .list
                .components
                .iter()
                .map(|component| View::named(component.name()))
                .collect(),
            (None, Some(_)) => vec![Some(View::TargetUri), Some(View::Authority)],
            (None, None) => Vec::new(),
        }
    }

    /// For each component that the core would refuse if it stood alone.
    pub fn refusals(&self) -> impl Iterator<Item = ErrorKind> {
        self.core_lines().iter().filter_map(|line| line.refusal)
    }

    pub(super) fn url_refusal(&self) -> Option<ErrorKind> {
        *self.url_refusal.get_or_init(|| {
            let Sketch { profile, role, url, .. } = &self.sketch;
            let case = Case::new(*profile, *role, Input::Url(url.as_ref()?.join()));
            evaluate(&case).err().map(|error| error.kind())
        })
    }

    pub(super) fn parsed(
        &self,
        parser: &Applied,
        parse: fn(&str, &str) -> Option<String>,
    ) -> Option<UrlParts> {
        let mut parsed = locked(&self.parsed);
        if let Some((_, url)) = parsed.iter().find(|(other, _)| other.is_like(parser)) {
            return url.clone();
        }
        let written = parse(&self.sketch.url.as_ref()?.join(), &parser.value);
        let url = written.as_deref().map(UrlParts::split);
        parsed.push((parser.clone(), url.clone()));
        url
    }

    /// `readings` are in order, and each changes the request.
    pub(super) fn changed_by(&self, readings: &[&Applied]) -> Arc<Changed> {
        let mut kept = locked(&self.changes);
        let known = kept.iter().position(|it| it.by.iter().eq(readings.iter().copied()));
        let changed = known.map(|at| kept.remove(at)).unwrap_or_else(|| {
            let mut sketch = self.sketch.clone();
            let has_acted = Vec::from_iter(readings.iter().enumerate().map(|(at, applied)| {
                let before = (at > 0).then(|| sketch.clone());
                if let Effect::Request(change) = applied.reading().effect {
                    change(&mut sketch, &applied.value);
                }
                sketch != *before.as_ref().unwrap_or(&self.sketch)
            }));
            let derivation = has_acted.contains(&true).then(|| Self::of(&sketch.to_case()));
            let by = readings.iter().map(|&applied| applied.clone()).collect();
            Arc::new(Changed { by, has_acted, derivation })
        });
        kept.truncate(MOST_CHANGES_KEPT - 1);
        kept.insert(0, Arc::clone(&changed));
        changed
    }

    pub(super) fn core_lines(&self) -> &[CoreLine] {
        self.lines.get_or_init(|| match (&self.core, &self.sketch.draft) {
            (Ok(output), _) => BaseLine::all(output.base.as_deref().unwrap_or_default())
                .zip(self.views().into_iter().chain(std::iter::repeat(None)))
                .map(|(line, view)| CoreLine {
                    identifier: line.identifier.into(),
                    value: line.value.into(),
                    refusal: None,
                    view,
                })
                .collect(),
            (Err(_), Some(draft)) => {
                let written = draft.list.join();
                let strict = sfv::Parser::new(&written).parse::<sfv::List>().ok();
                let last = CoreLine {
                    identifier: format!("\"{PARAMS}\""),
                    value: strict.and_then(|list| list.serialize()).unwrap_or(written),
                    refusal: None,
                    view: None,
                };
                let mut lines = self.lines_alone(draft);
                lines.push(last);
                lines
            }
            (Err(_), None) => Vec::new(),
        })
    }

    /// The core stops at its first refusal, so it is asked for one component at a time.
    fn lines_alone(&self, draft: &Draft) -> Vec<CoreLine> {
        let Sketch { profile, url, token, .. } = &self.sketch;
        let input = draft.to_input(Role::Signer, url.as_ref(), token.as_deref());
        with_signer(*profile, &input, |base_of| {
            let mut value_of = |component: &Component| {
                let base =
                    base_of(&["(", &component.spelled(), ")"].concat()).map_err(|it| it.kind())?;
                Ok(BaseLine::all(&base).next().map(|line| line.value.into()).unwrap_or_default())
            };
            draft
                .list
                .components
                .iter()
                .map(|it| self.line_alone(draft, it, &mut value_of))
                .collect()
        })
    }

    fn line_alone(&self, draft: &Draft, component: &Component, value_of: ValueOf<'_>) -> CoreLine {
        let (identifier, view) = (component.strict(), View::named(component.name()));
        let refusal = match (value_of(component), view.and_then(|_| self.url_refusal())) {
            (Ok(value), None) => return CoreLine { identifier, value, refusal: None, view },
            (Ok(_), Some(kind)) | (Err(kind), _) => kind,
        };
        let mut bare = Component::of(&format!("\"{}\"", component.name().to_ascii_lowercase()));
        bare.params = component.params.clone();
        bare.params.retain(|param| match &**param {
            "req" => draft.status.is_some(),
            _ => {
                param == "tr" || (param.starts_with("name=") && component.name() == "@query-param")
            }
        });
        let covered =
            Covered { sketch: &self.sketch, draft, component: Some(component), value: None };
        let value = match (refusal, component.name()) {
            (ErrorKind::MissingMember, _) => None,
            (ErrorKind::InvalidMethod, _) if self.sketch.profile.is_adcp() => {
                draft.method.as_deref().map(str::to_uppercase)
            }
            (ErrorKind::InvalidMethod, _) => draft.method.clone(),
            (ErrorKind::InvalidTarget, _) => draft.target.clone(),
            (ErrorKind::InvalidStatus, _) => draft.status.map(|status| status.to_string()),
            _ => value_of(&bare).ok().or_else(|| Some(covered.trimmed_lines().join(", "))),
        };
        CoreLine { identifier, value: value.unwrap_or_default(), refusal: Some(refusal), view }
    }
}
