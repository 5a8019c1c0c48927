//! Component identifiers (RFC 9421 2).

use super::index::{FEW, Index, Scope};
use super::structured::{Item, Param, Store};
use crate::scan::ByteSet;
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
    /// Reads one item of the covered list. `seen` remembers those before it.
    #[inline]
    pub fn read(
        store: &'a Store,
        items: &[Item],
        position: usize,
        seen: &mut Index,
    ) -> Result<Self, Error> {
        let item = &items[position];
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
        let is_repeated = if item.params.is_empty() && items.len() <= FEW {
            items[..position]
                .iter()
                .any(|other| other.params.is_empty() && store.same_bare(other, item))
        } else {
            seen.insert(Scope::COMPONENTS, identity, 0).is_some()
        };
        if is_repeated { Err(ErrorKind::DuplicateComponent.into()) } else { Ok(this) }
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
            _ if is_token(text, false) => return Ok(Self::Field(text)),
            _ => return Err(ErrorKind::InvalidFieldName),
        }))
    }
}

/// RFC 9110 5.6.2, with or without capital letters.
#[inline]
pub(super) fn is_token(text: &str, capitals: bool) -> bool {
    const LOWERCASE: ByteSet = ByteSet::of(b"abcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~");
    let allowed = |byte| LOWERCASE.has(byte) || (capitals && u8::is_ascii_uppercase(&byte));
    !text.is_empty() && text.bytes().all(allowed)
}
