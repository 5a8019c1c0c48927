//! The core, asked in the workbench's terms.

use sigdiff_core::base::{self, Base, Builder};
use sigdiff_core::{Control, Error, Profile, Reply, Role, token, url};

use crate::case::{Answer, BaseInput, Case, FieldType, Input, Message, Output, value_bytes};

/// The core's answer to `case`.
///
/// ```
/// use sigdiff::{Answer, Case, Input, Profile, Role};
///
/// let case = Case::new(Profile::Adcp30, Role::Signer, Input::Url("HTTPS://a.example:443".into()));
/// assert_eq!(sigdiff::core_answer(&case), Answer::url("https://a.example/", "a.example"));
/// ```
pub fn core_answer(case: &Case) -> Answer {
    refusal_of_change(case).unwrap_or_else(|| answer_of(&evaluate(case)))
}

/// A verifier should refuse every change that a case names, unless the name says otherwise.
pub(crate) fn refusal_of_change(case: &Case) -> Option<Answer> {
    let change = case.change().filter(|change| !change.starts_with("accepts-"));
    change.map(|change| Answer::reject(format!("the check {change} expects a refusal")))
}

/// A result, with what the core gives beyond the protocol.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Derived {
    pub output: Output,
    /// The bytes of a token, or of the signature that a verifier decoded.
    pub bytes: Option<Vec<u8>>,
    /// Whether a token's spelling was only tolerated.
    pub tolerated: bool,
}

impl Derived {
    pub fn of_token(bytes: &[u8], tolerated: bool) -> Self {
        Self { output: Output::bytes(bytes), bytes: Some(bytes.into()), tolerated }
    }
}

impl From<Output> for Derived {
    fn from(output: Output) -> Self {
        Self { output, ..Self::default() }
    }
}

pub(crate) type Evaluation = Result<Derived, Error>;

pub(crate) fn answer_of(evaluation: &Evaluation) -> Answer {
    match evaluation {
        Ok(derived) => Answer::Ok(derived.output.clone()),
        Err(error) => Answer::Reject {
            reason: error.to_string(),
            code: error.code().map(|code| code.name().into()),
        },
    }
}

pub(crate) fn evaluate(case: &Case) -> Evaluation {
    match case.input {
        Input::Url(_) => evaluate_url(case),
        Input::Token(_) => evaluate_token(case),
        Input::Base(_) => evaluate_base(case),
    }
}

// As in the model, each operation has its own entry point, so that a fuzz target links no other.

pub(crate) fn evaluate_url(case: &Case) -> Evaluation {
    let Input::Url(text) = &case.input else { unreachable!("not a URL") };
    let mut buffer = String::new();
    let url = url::canonicalize(text, case.profile, case.role, &mut buffer)?;
    Ok(Output::url(url.target_uri().into(), url.authority().into()).into())
}

pub(crate) fn evaluate_token(case: &Case) -> Evaluation {
    let Input::Token(text) = &case.input else { unreachable!("not a token") };
    let mut buffer = Vec::new();
    let token = token::decode(text, case.profile, &mut buffer)?;
    Ok(Derived::of_token(token.bytes(), !token.is_canonical()))
}

pub(crate) fn evaluate_base(case: &Case) -> Evaluation {
    let Input::Base(input) = &case.input else { unreachable!("not a message") };
    with_base(case, input, |base, signature| Derived {
        bytes: signature.map(Vec::from),
        ..Output::base(base.as_str().into()).into()
    })
}

/// Builds the base, and lends it and a verifier's signature to `read`.
pub(crate) fn with_base<T>(
    case: &Case,
    input: &BaseInput,
    read: impl FnOnce(Base<'_>, Option<&[u8]>) -> T,
) -> Result<T, Error> {
    let message = Lent::new(&input.message);
    match &input.request {
        Some(request) => build(case, input, &Reply::new(&message, &Lent::new(request)), read),
        None => build(case, input, &message, read),
    }
}

/// Lends `ask` a way to get the signer's base of any list, for the message of `input`.
pub(crate) fn with_signer<T>(
    profile: Profile,
    input: &BaseInput,
    ask: impl FnOnce(&mut dyn FnMut(&str) -> Result<String, Error>) -> T,
) -> T {
    let (mut builder, message) = (builder_for(profile, input), Lent::new(&input.message));
    let request = input.request.as_ref().map(Lent::new);
    ask(&mut |list| {
        let base = match &request {
            Some(request) => {
                builder.for_signer(&Reply::new(&message, request), list)?.as_str().into()
            }
            None => builder.for_signer(&message, list)?.as_str().into(),
        };
        Ok(base)
    })
}

fn builder_for(profile: Profile, input: &BaseInput) -> Builder {
    let mut builder = Builder::new(profile);
    for (name, field_type) in &input.field_types {
        let field_type = match field_type {
            FieldType::Dictionary => base::FieldType::Dictionary,
            FieldType::List => base::FieldType::List,
            FieldType::Item => base::FieldType::Item,
        };
        builder.declare(name, field_type);
    }
    builder
}

fn build<T>(
    case: &Case,
    input: &BaseInput,
    message: &impl sigdiff_core::Message,
    read: impl FnOnce(Base<'_>, Option<&[u8]>) -> T,
) -> Result<T, Error> {
    let mut builder = builder_for(case.profile, input);
    if case.role == Role::Signer {
        Ok(read(
            builder.for_signer(message, input.signature_params.as_deref().unwrap_or_default())?,
            None,
        ))
    } else {
        let received = builder.for_verifier(message, input.label.as_deref())?;
        Ok(read(received.base(), Some(received.signature())))
    }
}

/// A message with its field values as bytes.
struct Lent<'a> {
    message: &'a Message,
    headers: Vec<(&'a str, Vec<u8>)>,
    trailers: Vec<(&'a str, Vec<u8>)>,
}

impl<'a> Lent<'a> {
    fn new(message: &'a Message) -> Self {
        let bytes = |lines: &'a [(String, String)]| {
            lines.iter().map(|(name, value)| (&**name, value_bytes(value))).collect()
        };
        Self { message, headers: bytes(&message.headers), trailers: bytes(&message.trailers) }
    }
}

impl sigdiff_core::Message for Lent<'_> {
    fn control(&self) -> Control<'_> {
        let Message { method, url, target, status, .. } = self.message;
        let request = Control::request(
            method.as_deref().unwrap_or_default(),
            url.as_deref().unwrap_or_default(),
        );
        let request = target.as_deref().map_or(request, |target| request.with_target(target));
        status.map_or(request, Control::response)
    }

    fn headers(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.headers.iter().map(|(name, value)| (*name, &value[..]))
    }

    fn trailers(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.trailers.iter().map(|(name, value)| (*name, &value[..]))
    }
}
