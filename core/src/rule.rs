use std::fmt;

/// How firmly a rule binds other implementations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Standing {
    /// A specification says so.
    Required,
    /// The specifications are silent, optional or contradictory, and this crate made a ruling.
    Open,
}

impl Standing {
    /// Both standings, the firmer first.
    pub const ALL: &[Self] = &[Self::Required, Self::Open];

    /// `required` or `open`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Required => "required",
            Self::Open => "open",
        }
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

macro_rules! rules {
    ($($variant:ident $name:literal $subject:literal,)*) => {
        /// A named group of requirements and rulings on one subject.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = $subject] $variant,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name used in reports and files, such as `path-dots`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

rules! {
    UrlShape "url-shape" "The scheme, and the order of a URL's parts.",
    UrlCharacters "url-characters" "Which characters a URL may hold, and where.",
    Userinfo "userinfo" "Dropping the userinfo.",
    HostMissing "host-missing" "A URL needs a host.",
    HostAscii "host-ascii" "ASCII host names.",
    HostIdn "host-idn" "Internationalized host names.",
    HostDots "host-dots" "Empty labels and the root dot.",
    HostIpv4 "host-ipv4" "Hosts that end in a number.",
    HostIpv6 "host-ipv6" "IPv6 literals.",
    Port "port" "Ports.",
    PathDots "path-dots" "Dot segments, slashes and the empty path.",
    PathEscapes "path-escapes" "Percent escapes in the path.",
    Query "query" "Keeping the query byte for byte.",
    Fragment "fragment" "Dropping the fragment.",
    TokenAlphabet "token-alphabet" "The symbols of a binary token.",
    TokenMixed "token-mixed" "Tokens that mix the two base64 alphabets.",
    TokenLength "token-length" "The length of a token, and where padding may stand.",
    TokenPadding "token-padding" "How much padding a token has.",
    TokenSpareBits "token-spare-bits" "The unused bits of a token's last symbol.",
    Params "params" "The `@signature-params` value.",
    ComponentDuplicate "component-duplicate" "Covering one component twice.",
    ComponentName "component-name" "The names of components.",
    ComponentParams "component-params" "The parameters of components.",
    FieldValue "field-value" "Combining a field's lines into one value.",
    FieldSf "field-sf" "Structured fields: `sf` and `key`.",
    FieldBs "field-bs" "Binary-wrapped fields: `bs`.",
    Derived "derived" "Derived components.",
    QueryParam "query-param" "`@query-param`.",
    BaseAscii "base-ascii" "The base holds only ASCII.",
    SignaturePair "signature-pair" "Finding a label in `Signature-Input` and `Signature`.",
    AdcpMethod "adcp-method" "AdCP uppercases the method.",
    AdcpDuplicates "adcp-duplicates" "Repeats that AdCP forbids.",
    AdcpDigest "adcp-digest" "The tokens of `Content-Digest` under AdCP.",
    AdcpAuthority "adcp-authority" "Matching `Host` and `:authority` against the URL.",
    Algorithm "algorithm" "The form of each algorithm's signature. This crate neither makes nor checks one.",
    Limits "limits" "This crate's own [size limits](crate::limits).",
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
