use std::fmt;

/// Which set of rules applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Profile {
    /// AdCP 3.0, 3.1 and all 3.x webhooks: canonical URLs, base64url tokens.
    #[default]
    Adcp30,
    /// AdCP 3.2 requests: canonical URLs without a root dot, standard base64 tokens.
    Adcp32,
    /// Plain RFC 9421: the URL as given, standard base64 tokens.
    Rfc9421,
}

impl Profile {
    /// Every profile, the default first.
    pub const ALL: &[Self] = &[Self::Adcp30, Self::Adcp32, Self::Rfc9421];

    /// The name used in files and on command lines, such as `adcp-3.0`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Adcp30 => "adcp-3.0",
            Self::Adcp32 => "adcp-3.2",
            Self::Rfc9421 => "rfc9421",
        }
    }

    /// Whether AdCP's additions to RFC 9421 apply.
    pub const fn is_adcp(self) -> bool {
        !matches!(self, Self::Rfc9421)
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Which side of a signature is at work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Role {
    /// Makes a signature. Under AdCP it converts a Unicode host to A-labels.
    #[default]
    Signer,
    /// Checks a signature. It rejects a Unicode host.
    Verifier,
}

impl Role {
    /// Both roles.
    pub const ALL: &[Self] = &[Self::Signer, Self::Verifier];

    /// `signer` or `verifier`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Signer => "signer",
            Self::Verifier => "verifier",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
