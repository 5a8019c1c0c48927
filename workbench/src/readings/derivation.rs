//! A case, with what the core makes of it kept for many runs under readings.

use std::sync::{Mutex, OnceLock, PoisonError};

use sfv::FieldType as _;
use sigdiff_core::{Error, ErrorKind, Role};

use super::applied::Applied;
use super::covered::Covered;
use super::view::View;
use crate::case::base::{BaseLine, PARAMS};
use crate::case::sketch::{Component, Draft, List, Sketch, UrlParts};
use crate::case::{Case, Input, Output, evaluate};

pub(crate) struct Derivation {
    pub sketch: Sketch,
    pub(super) core: Result<Output, Error>,
    url_refusal: OnceLock<Option<ErrorKind>>,
    lines: OnceLock<Vec<CoreLine>>,
    /// The URL as each parser has read it.
    parsed: Mutex<Vec<(Applied, Option<UrlParts>)>>,
}

/// A line as the core writes it.
pub(super) struct CoreLine {
    pub identifier: String,
    /// Where the core refuses: what code without that check would write.
    pub value: String,
    pub refusal: Option<ErrorKind>,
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
        let mut parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, url)) = parsed.iter().find(|(other, _)| other.is_like(parser)) {
            return url.clone();
        }
        let written = parse(&self.sketch.url.as_ref()?.join(), &parser.value);
        let url = written.as_deref().map(UrlParts::split);
        parsed.push((parser.clone(), url.clone()));
        url
    }

    pub(super) fn core_lines(&self) -> &[CoreLine] {
        self.lines.get_or_init(|| match (&self.core, &self.sketch.draft) {
            (Ok(output), _) => BaseLine::all(output.base.as_deref().unwrap_or_default())
                .map(|line| CoreLine {
                    identifier: line.identifier.into(),
                    value: line.value.into(),
                    refusal: None,
                })
                .collect(),
            (Err(_), Some(draft)) => {
                let written = draft.list.join();
                let strict = sfv::Parser::new(&written).parse::<sfv::List>().ok();
                let last = CoreLine {
                    identifier: format!("\"{PARAMS}\""),
                    value: strict.and_then(|list| list.serialize()).unwrap_or(written),
                    refusal: None,
                };
                let components = draft.list.components.iter();
                components
                    .map(|component| self.line_alone(draft, component))
                    .chain([last])
                    .collect()
            }
            (Err(_), None) => Vec::new(),
        })
    }

    /// The core stops at its first refusal, so it is asked for one component at a time.
    fn line_alone(&self, draft: &Draft, component: &Component) -> CoreLine {
        let identifier = component.strict();
        let url_refusal = View::named(component.name()).and_then(|_| self.url_refusal());
        let refusal = match (self.value_alone(draft, component.clone()), url_refusal) {
            (Ok(value), None) => return CoreLine { identifier, value, refusal: None },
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
            _ => self.value_alone(draft, bare).ok().or(Some(covered.trimmed_lines().join(", "))),
        };
        CoreLine { identifier, value: value.unwrap_or_default(), refusal: Some(refusal) }
    }

    fn value_alone(&self, draft: &Draft, component: Component) -> Result<String, ErrorKind> {
        let list =
            List { components: vec![Component { indent: 0, ..component }], ..List::default() };
        let Sketch { profile, url, token, .. } = &self.sketch;
        let (url, token, draft) =
            (url.clone(), token.clone(), Some(Draft { list, ..draft.clone() }));
        let alone =
            Sketch { profile: *profile, role: Role::Signer, url, token, draft, signed: None };
        let output = evaluate(&alone.to_case()).map_err(|error| error.kind())?.output;
        let base = output.base.unwrap_or_default();
        Ok(BaseLine::all(&base).next().map(|line| line.value.into()).unwrap_or_default())
    }
}
