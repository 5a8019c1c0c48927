use std::fmt;

use crate::{Profile, Rule, Standing};

/// A refusal: what is wrong, where, and by which rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

/// Boxed, so that a successful result stays small.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    rule: Rule,
    standing: Standing,
    code: Option<Code>,
    offset: Option<usize>,
    component: Option<String>,
}

impl Error {
    /// What is wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The rule that the input breaks.
    pub fn rule(&self) -> Rule {
        self.0.rule
    }

    /// Whether a specification demands this refusal.
    pub fn standing(&self) -> Standing {
        self.0.standing
    }

    /// The code that an AdCP verifier answers with. Plain RFC 9421 has none.
    pub fn code(&self) -> Option<Code> {
        self.0.code
    }

    /// The byte offset in the URL, token or structured field at fault. An error about a URL or
    /// a token always has one.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    /// The identifier of the component at fault, as a signature base would spell it.
    pub fn component(&self) -> Option<&str> {
        self.0.component.as_deref()
    }

    #[cold]
    pub(crate) fn with_code(mut self, code: Code) -> Self {
        self.0.code = Some(code);
        self
    }

    #[cold]
    pub(crate) fn with_standing(mut self, standing: Standing) -> Self {
        self.0.standing = standing;
        self
    }

    #[cold]
    pub(crate) fn with_rule(mut self, rule: Rule) -> Self {
        self.0.rule = rule;
        self
    }

    #[cold]
    pub(crate) fn in_component(mut self, identifier: &str) -> Self {
        self.0.component = Some(identifier.to_owned());
        self
    }

    /// Settles the code on the way out: the one already set, else `usual`, and none outside AdCP.
    #[cold]
    pub(crate) fn under(mut self, profile: Profile, usual: Code) -> Self {
        self.0.code = profile.is_adcp().then_some(self.0.code.unwrap_or(usual));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(component) = self.component() {
            write!(f, "{component}: ")?;
        }
        f.write_str(self.kind().describe().2)?;
        if let Some(offset) = self.offset() {
            write!(f, ", at byte {offset}")?;
        }
        write!(f, " ({})", self.rule())
    }
}

impl std::error::Error for Error {}

impl From<ErrorKind> for Error {
    #[cold]
    fn from(kind: ErrorKind) -> Self {
        let (rule, standing, _) = kind.describe();
        Self(Box::new(Details { kind, rule, standing, code: None, offset: None, component: None }))
    }
}

/// An AdCP error code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Code {
    /// `request_target_uri_malformed`
    TargetUriMalformed,
    /// `request_signature_header_malformed`
    HeaderMalformed,
}

impl Code {
    /// The code as AdCP spells it for requests. Webhooks have `webhook_` for `request_`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::TargetUriMalformed => "request_target_uri_malformed",
            Self::HeaderMalformed => "request_signature_header_malformed",
        }
    }
}

impl ErrorKind {
    #[cold]
    pub(crate) fn at(self, offset: usize) -> Error {
        let mut error = Error::from(self);
        error.0.offset = Some(offset);
        error
    }
}

macro_rules! kinds {
    ($($variant:ident $name:literal $rule:ident $standing:ident $message:literal,)*) => {
        /// What an [`Error`] found wrong.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ErrorKind {
            $(#[doc = $message] $variant,)*
        }

        impl ErrorKind {
            /// A name that files may store. It stays the same if the variant is renamed.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            const fn describe(self) -> (Rule, Standing, &'static str) {
                match self {
                    $(Self::$variant => (Rule::$rule, Standing::$standing, $message),)*
                }
            }
        }
    };
}

kinds! {
    NotAbsoluteUrl "NotAbsoluteUrl" UrlShape Required "the URL does not start with a scheme and two slashes",
    UnsupportedScheme "UnsupportedScheme" UrlShape Open "the scheme is neither http nor https",
    SpaceOrControl "SpaceOrControl" UrlCharacters Open "the URL holds a space or a control character",
    Backslash "Backslash" UrlCharacters Open "the authority or path holds a backslash",
    NonAsciiPathOrQuery "NonAsciiPathOrQuery" UrlCharacters Open "the path or query is not ASCII",
    MissingHost "MissingHost" HostMissing Required "the URL has no host",
    HostCharacter "HostCharacter" HostAscii Open "a host name holds only letters, digits, `-`, `_` and `.`",
    NonAsciiHost "NonAsciiHost" HostIdn Required "the host is not ASCII, and only an AdCP signer converts it",
    InvalidUnicodeLabel "InvalidUnicodeLabel" HostIdn Required "a Unicode label fails UTS-46 ToASCII",
    InvalidIdnHost "InvalidIdnHost" HostIdn Open "the host as a whole fails UTS-46 ToASCII",
    LongIdnLabel "LongIdnLabel" HostIdn Open "a label of an internationalized host is longer than 63 bytes",
    EmptyLabel "EmptyLabel" HostDots Open "the host has an empty label",
    NumericHost "NumericHost" HostIpv4 Open "the host ends in a number but is no dotted-decimal IPv4 address",
    UnclosedBracket "UnclosedBracket" HostIpv6 Required "the IPv6 literal has no closing bracket",
    UnbracketedIpv6 "UnbracketedIpv6" HostIpv6 Required "an IPv6 address needs brackets",
    ZoneId "ZoneId" HostIpv6 Required "the IPv6 literal has a zone identifier",
    InvalidIpv6 "InvalidIpv6" HostIpv6 Open "the brackets hold no IPv6 address",
    TextAfterBracket "TextAfterBracket" HostIpv6 Open "only a port may follow an IPv6 literal",
    PortNotDigits "PortNotDigits" Port Required "the port is not all ASCII digits",
    PortTooLarge "PortTooLarge" Port Open "the port is above 65535",
    EscapedDotSegment "EscapedDotSegment" PathDots Open "a dot segment is spelled with an escape",
    BrokenEscape "BrokenEscape" PathEscapes Open "a `%` in the path lacks two hex digits",

    TokenCharacter "TokenCharacter" TokenAlphabet Required "the token holds a character outside its alphabet",
    MixedAlphabets "MixedAlphabets" TokenMixed Required "the token mixes base64 and base64url",
    InnerPadding "InnerPadding" TokenLength Required "the token goes on after `=`",
    LoneSymbol "LoneSymbol" TokenLength Required "the token's last group has one symbol",
    ExcessPadding "ExcessPadding" TokenPadding Open "the token has more padding than completes its last group",

    MalformedParams "MalformedParams" Params Required "the signature parameters are not a valid structured field",
    NotAnInnerList "NotAnInnerList" Params Required "the signature parameters are not one inner list",
    ComponentNotString "ComponentNotString" Params Required "a covered component is not a string",
    ParamType "ParamType" Params Required "`created` and `expires` take integers; `nonce`, `alg`, `keyid` and `tag` take strings",
    DuplicateComponent "DuplicateComponent" ComponentDuplicate Required "the component is covered twice",
    InvalidFieldName "InvalidFieldName" ComponentName Required "a field name must be a lowercase token",
    UnknownDerived "UnknownDerived" ComponentName Required "no derived component has this name",
    CoversSignatureParams "CoversSignatureParams" ComponentName Required "`@signature-params` cannot be covered",
    UnknownComponentParam "UnknownComponentParam" ComponentParams Required "the component has an unknown parameter",
    InapplicableParam "InapplicableParam" ComponentParams Required "the component has a parameter that does not apply to it",
    ComponentParamNotString "ComponentParamNotString" ComponentParams Required "`key` and `name` take strings",
    FlagNotTrue "FlagNotTrue" ComponentParams Open "a flag has a value other than true",
    IncompatibleParams "IncompatibleParams" ComponentParams Required "`bs` cannot go with `sf` or `key`",
    ReqOnRequest "ReqOnRequest" ComponentParams Required "`req` is for responses",
    NoRelatedRequest "NoRelatedRequest" ComponentParams Required "`req` needs the request, and none was given",
    MissingField "MissingField" FieldValue Required "the message lacks this field",
    ControlInField "ControlInField" FieldValue Required "the field holds a control character",
    UnknownFieldType "UnknownFieldType" FieldSf Required "`sf` needs the field's structured type, and none was declared",
    MalformedField "MalformedField" FieldSf Required "the field is not a valid structured field of its type",
    NotADictionary "NotADictionary" FieldSf Required "`key` needs a dictionary",
    MissingMember "MissingMember" FieldSf Required "the dictionary lacks this key",
    RequestOnly "RequestOnly" Derived Required "only a request has this component",
    ResponseOnly "ResponseOnly" Derived Required "only a response has this component",
    InvalidMethod "InvalidMethod" Derived Required "the method is not a token",
    InvalidTarget "InvalidTarget" Derived Required "the request target is not visible ASCII",
    InvalidStatus "InvalidStatus" Derived Required "the status is not three digits",
    UnnamedQueryParam "UnnamedQueryParam" QueryParam Required "`@query-param` needs a `name`",
    MissingQueryParam "MissingQueryParam" QueryParam Required "the query lacks this parameter",
    RepeatedQueryParam "RepeatedQueryParam" QueryParam Required "the query repeats this parameter",
    NonAsciiValue "NonAsciiValue" BaseAscii Required "the value is not ASCII",
    MissingSignatureInput "MissingSignatureInput" SignaturePair Required "`Signature-Input` is absent or lacks the label",
    MissingSignature "MissingSignature" SignaturePair Required "`Signature` is absent or lacks the label",
    MalformedSignature "MalformedSignature" SignaturePair Required "`Signature` is not a dictionary with a binary token at the label",
    RepeatedLabel "RepeatedLabel" AdcpDuplicates Required "a signature label is repeated",
    RepeatedTag "RepeatedTag" AdcpDuplicates Required "the `tag` parameter is repeated",
    RepeatedParam "RepeatedParam" AdcpDuplicates Open "a signature parameter is repeated",
    RepeatedDigestAlgorithm "RepeatedDigestAlgorithm" AdcpDuplicates Required "`Content-Digest` repeats an algorithm",
    SeveralContentTypes "SeveralContentTypes" AdcpDuplicates Required "`Content-Type` has several values",
    MalformedDigest "MalformedDigest" AdcpDigest Required "`Content-Digest` is not a dictionary",
    InvalidAuthority "InvalidAuthority" AdcpAuthority Required "`Host` or `:authority` is not a host with an optional port",
    AuthorityMismatch "AuthorityMismatch" AdcpAuthority Required "`Host` or `:authority` differs from the URL's authority",

    UrlTooLong "UrlTooLong" Limits Open "the URL is past the limit of 64 KiB",
    TokenTooLong "TokenTooLong" Limits Open "the token is past the limit of 64 KiB",
    HeadTooLong "HeadTooLong" Limits Open "the message head or parameter list is past the limit of 1 MiB",
    TooManyFieldLines "TooManyFieldLines" Limits Open "the message is past the limit of 1,024 field lines",
    TooManyComponents "TooManyComponents" Limits Open "the signature is past the limit of 256 covered components",

    UnpairedLabel "UnpairedLabel" SignaturePair Open "a label is in only one of `Signature-Input` and `Signature`",
}
