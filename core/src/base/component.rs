//! Component identifiers (RFC 9421 2).

use super::index::{Index, Scope};
use super::structured::{Item, Param, Store};
use crate::{Error, ErrorKind};

pub(super) struct Component<'a> {
    pub name: Name<'a>,
    /// `req`
    pub of_request: bool,
    /// `tr`
    pub in_trailers: bool,
    /// `sf`
    pub strict: bool,
    /// `bs`
    pub binary: bool,
    /// `key` on a field, `name` on `@query-param`.
    pub selector: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub(super) enum Name<'a> {
    Field(&'a str),
    Derived(Derived),
}

#[derive(Clone, Copy)]
pub(super) enum Derived {
    Method,
    TargetUri,
    Authority,
    Scheme,
    RequestTarget,
    Path,
    Query,
    QueryParam,
    Status,
}

impl<'a> Component<'a> {
    /// Reads one item of the covered list, and notes it in `seen`.
    pub fn read(store: &'a Store, item: &Item, seen: &mut Index) -> Result<Self, Error> {
        let text = store.bare(item).string().ok_or(ErrorKind::ComponentNotString)?;
        let name = Name::parse(text)?;
        let mut this = Self {
            name,
            of_request: false,
            in_trailers: false,
            strict: false,
            binary: false,
            selector: None,
        };
        for param in store.params(item.params) {
            this.apply(&param)?;
        }
        if this.binary && (this.strict || this.selector.is_some()) {
            return Err(ErrorKind::IncompatibleParams.into());
        }
        // The order of parameters is no part of a component's identity.
        let identity = |key: &mut Vec<u8>| {
            key.extend([this.of_request, this.in_trailers, this.strict, this.binary].map(u8::from));
            key.extend(text.as_bytes());
            if let Some(selector) = this.selector {
                key.push(b';');
                key.extend(selector.as_bytes());
            }
        };
        match seen.insert(Scope::COMPONENTS, identity, 0) {
            Some(_) => Err(ErrorKind::DuplicateComponent.into()),
            None => Ok(this),
        }
    }

    fn apply(&mut self, param: &Param<'a>) -> Result<(), ErrorKind> {
        let flag = match (param.key, self.name) {
            ("req", _) => &mut self.of_request,
            ("tr", Name::Field(_)) => &mut self.in_trailers,
            ("sf", Name::Field(_)) => &mut self.strict,
            ("bs", Name::Field(_)) => &mut self.binary,
            ("key", Name::Field(_)) | ("name", Name::Derived(Derived::QueryParam)) => {
                self.selector =
                    Some(param.value.string().ok_or(ErrorKind::ComponentParamNotString)?);
                return Ok(());
            }
            ("tr" | "sf" | "bs" | "key" | "name", _) => return Err(ErrorKind::InapplicableParam),
            _ => return Err(ErrorKind::UnknownComponentParam),
        };
        *flag = param.value.is_true();
        if *flag { Ok(()) } else { Err(ErrorKind::FlagNotTrue) }
    }
}

impl<'a> Name<'a> {
    fn parse(text: &'a str) -> Result<Self, ErrorKind> {
        Ok(Self::Derived(match text {
            "@method" => Derived::Method,
            "@target-uri" => Derived::TargetUri,
            "@authority" => Derived::Authority,
            "@scheme" => Derived::Scheme,
            "@request-target" => Derived::RequestTarget,
            "@path" => Derived::Path,
            "@query" => Derived::Query,
            "@query-param" => Derived::QueryParam,
            "@status" => Derived::Status,
            "@signature-params" => return Err(ErrorKind::CoversSignatureParams),
            _ if text.starts_with('@') => return Err(ErrorKind::UnknownDerived),
            _ if is_token(text, u8::is_ascii_lowercase) => return Ok(Self::Field(text)),
            _ => return Err(ErrorKind::InvalidFieldName),
        }))
    }
}

/// RFC 9110 5.6.2, with the letters that `is_letter` allows.
#[inline]
pub(super) fn is_token(text: &str, is_letter: impl Fn(&u8) -> bool) -> bool {
    let is_other = |byte| matches!(byte, b'0'..=b'9' | b'!' | b'#'..=b'\'' | b'*' | b'+' | b'-' | b'.' | b'^'..=b'`' | b'|' | b'~');
    !text.is_empty() && text.bytes().all(|byte| is_letter(&byte) || is_other(byte))
}
