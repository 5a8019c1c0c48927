//! A message to build cases from, and the check that the cases of signature bases pass through.

use sigdiff_core::base::{Builder, FieldType};
use sigdiff_core::{Code, Control, Error, ErrorKind, Message, Profile, Rule, Standing};

pub const ALL: &[Profile] = &[Profile::Adcp30, Profile::Adcp32, Profile::Rfc9421];
pub const ADCP: &[Profile] = &[Profile::Adcp30, Profile::Adcp32];
pub const ADCP30: &[Profile] = &[Profile::Adcp30];
pub const ADCP32: &[Profile] = &[Profile::Adcp32];
pub const RFC: &[Profile] = &[Profile::Rfc9421];
/// The profiles whose tokens are standard base64.
pub const STANDARD: &[Profile] = &[Profile::Adcp32, Profile::Rfc9421];

#[derive(Clone, Debug)]
pub struct Sample<'a> {
    control: Control<'a>,
    headers: Vec<(String, Vec<u8>)>,
    trailers: Vec<(String, Vec<u8>)>,
    request: Option<Box<Sample<'a>>>,
}

pub fn message(control: Control<'_>) -> Sample<'_> {
    Sample { control, headers: Vec::new(), trailers: Vec::new(), request: None }
}

pub fn get(url: &str) -> Sample<'_> {
    message(Control::request("GET", url))
}

pub fn response(status: u16) -> Sample<'static> {
    message(Control::response(status))
}

/// A plain request with these header lines.
pub fn with(lines: &[(&str, &str)]) -> Sample<'static> {
    lines.iter().fold(get("https://a.test/"), |sample, (name, value)| sample.header(name, value))
}

impl<'a> Sample<'a> {
    pub fn header(mut self, name: &str, value: impl AsRef<[u8]>) -> Self {
        self.headers.push((name.into(), value.as_ref().into()));
        self
    }

    pub fn trailer(mut self, name: &str, value: &str) -> Self {
        self.trailers.push((name.into(), value.into()));
        self
    }

    pub fn answering(mut self, request: Self) -> Self {
        self.request = Some(Box::new(request));
        self
    }

    pub fn signed(self, params: &str) -> Self {
        self.header("Signature-Input", format!("sig1={params}")).header("Signature", "sig1=:AQID:")
    }
}

impl Message for Sample<'_> {
    fn control(&self) -> Control<'_> {
        self.control
    }

    fn headers(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.headers.iter().map(|(name, value)| (name.as_str(), value.as_slice()))
    }

    fn trailers(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.trailers.iter().map(|(name, value)| (name.as_str(), value.as_slice()))
    }

    fn request(&self) -> Option<&impl Message> {
        self.request.as_deref()
    }
}

/// All that an error says.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    kind: ErrorKind,
    rule: Rule,
    standing: Standing,
    code: Option<Code>,
    offset: Option<usize>,
    component: Option<String>,
}

pub fn required(kind: ErrorKind, rule: Rule) -> Refusal {
    let (standing, code) = (Standing::Required, Some(Code::HeaderMalformed));
    Refusal { kind, rule, standing, code, offset: None, component: None }
}

pub fn open(kind: ErrorKind, rule: Rule) -> Refusal {
    Refusal { standing: Standing::Open, ..required(kind, rule) }
}

impl Refusal {
    pub fn at(&self, offset: usize) -> Self {
        Self { offset: Some(offset), ..self.clone() }
    }

    pub fn of(&self, component: &str) -> Self {
        Self { component: Some(component.into()), ..self.clone() }
    }

    pub fn of_url(&self) -> Self {
        Self { code: Some(Code::TargetUriMalformed), ..self.clone() }
    }

    /// Plain RFC 9421 has no codes.
    pub fn under(&self, profile: Profile) -> Self {
        Self { code: self.code.filter(|_| profile != Profile::Rfc9421), ..self.clone() }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self {
            kind: error.kind(),
            rule: error.rule(),
            standing: error.standing(),
            code: error.code(),
            offset: error.offset(),
            component: error.component().map(Into::into),
        }
    }
}

pub fn builder(profile: Profile) -> Builder {
    let mut builder = Builder::new(profile);
    builder.declare("Dict", FieldType::Dictionary);
    builder.declare("list", FieldType::List).declare("item", FieldType::Item);
    builder
}

/// Checks the base that both roles build from `params`.
#[track_caller]
pub fn check_base(
    profiles: &[Profile],
    sample: &Sample<'_>,
    params: &str,
    expected: Result<&str, Refusal>,
) {
    for &profile in profiles {
        let expected = expected.clone().map_err(|refusal| refusal.under(profile));
        let mut builder = builder(profile);
        let signer = builder.for_signer(sample, params).map(|base| base.as_str());
        assert_eq!(signer.map_err(Refusal::from), expected, "{profile} signer: {params}");
        let verifier = builder.for_verifier(&sample.clone().signed(params), None);
        let verifier = verifier.map(|received| received.base().as_str());
        assert_eq!(verifier.map_err(Refusal::from), expected, "{profile} verifier: {params}");
    }
}

/// Checks the value of the one component `identifier`, which an error has to name.
#[track_caller]
pub fn check_value(
    profiles: &[Profile],
    sample: &Sample<'_>,
    identifier: &str,
    expected: Result<&str, Refusal>,
) {
    let base = |value| format!("{identifier}: {value}\n\"@signature-params\": ({identifier})");
    let expected = expected.map(base);
    let expected = expected.as_deref().map_err(|refusal| refusal.of(identifier));
    check_base(profiles, sample, &format!("({identifier})"), expected);
}

/// Checks what one role alone makes of a message.
#[track_caller]
fn check_refusal(
    profiles: &[Profile],
    build: impl Fn(&mut Builder) -> Result<(), Error>,
    expected: Option<Refusal>,
) {
    for &profile in profiles {
        let refusal = build(&mut builder(profile)).err().map(Refusal::from);
        assert_eq!(refusal, expected.as_ref().map(|refusal| refusal.under(profile)), "{profile}");
    }
}

#[track_caller]
pub fn check_signer(
    profiles: &[Profile],
    of: &Sample<'_>,
    params: &str,
    expected: Option<Refusal>,
) {
    check_refusal(profiles, |builder| builder.for_signer(of, params).map(drop), expected);
}

#[track_caller]
pub fn check_verifier(profiles: &[Profile], of: &Sample<'_>, expected: Option<Refusal>) {
    check_refusal(profiles, |builder| builder.for_verifier(of, None).map(drop), expected);
}
