//! Files of cases with known answers: our own case files, and the public vectors as they are.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sigdiff_core::{Profile, Role, Standing};

use super::keys::{self, Keyed, Keys};
use super::message;
use crate::case::{Answer, BaseInput, Case, FieldType, Input, Message, Output, value_text};
use crate::store::file::{self, Version};
use crate::support::error::Error;
use crate::support::named;
use crate::support::text::without_lone_surrogates;

/// A file is read whole, and takes some fifteen times its size in memory.
const LARGEST_FILE: usize = 32 << 20;

/// A case, and its right answer if the file has one that concerns the core.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Known {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(flatten)]
    pub case: Case,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    #[serde(default, with = "named::optional", skip_serializing_if = "Option::is_none")]
    pub standing: Option<Standing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<Answer>,
}

impl Known {
    fn new(name: &str, case: Case, expect: Option<Answer>) -> Self {
        Self { name: Some(name.into()), case, rule: None, standing: None, expect }
    }
}

impl Keyed for Known {
    const KEYS: &Keys = &keys::CASE;
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CaseFile {
    pub sigdiff: Version,
    #[serde(deserialize_with = "keys::checked")]
    pub cases: Vec<Known>,
}

/// The cases of a vector file that have an answer.
pub fn known_answers(path: &Path) -> Result<Vec<(Case, Answer)>, Error> {
    Ok(parse(path, &file::read(path)?)?
        .into_iter()
        .filter_map(|known| Some((known.case, known.expect?)))
        .collect())
}

/// Tells the format by its keys. A file that only goes with vectors has no case.
pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<Vec<Known>, Error> {
    if bytes.len() > LARGEST_FILE {
        let cause =
            "a case or vector file is past the limit of 32 MiB; split it, and name the folder";
        return Err(Error::file(path, cause));
    }
    let bytes = &*without_lone_surrogates(bytes);
    let shape: Value = file::parse(path, bytes)?;
    let has = |pointer| shape.pointer(pointer).is_some();
    let fault = |cause: String| Error::file(path, cause);
    if has("/0/header_type") {
        Ok(file::parse::<Vec<FieldTest>>(path, bytes)?
            .into_iter()
            .map(FieldTest::into_known)
            .collect())
    } else if let Some(tests) =
        shape.as_array().filter(|tests| tests.iter().any(|test| test["input"].is_string()))
    {
        Ok(tests.iter().filter_map(web_platform_input).collect())
    } else if has("/expected_outcome") {
        keys::SIGNED_REQUEST.check(&shape).map_err(fault)?;
        Ok(vec![file::parse::<SignedRequest>(path, bytes)?.into_known().map_err(fault)?])
    } else if has("/cases/0/input_url") || has("/open_cases") {
        keys::FILE.check(&shape).map_err(fault)?;
        file::parse::<UrlFile>(path, bytes)?.into_known().map_err(fault)
    } else if has("/cases/0/expected_base") {
        file::parse::<RfcExamples>(path, bytes)?
            .cases
            .into_iter()
            .map(RfcExample::into_known)
            .collect::<Result<_, _>>()
            .map_err(fault)
    } else if has("/sigdiff") {
        let cases = file::parse_versioned::<CaseFile>(path, bytes)?.cases;
        keys::FILE.check(&shape).map_err(fault)?;
        if has("/sigdiff_cases") {
            return Err(fault(
                "`sigdiff_cases` belongs beside `open_cases`; move its cases to `cases`".into(),
            ));
        }
        Ok(cases)
    } else if has("/keys/0/kty") || (has("/profile_version") && has("/spec_reference")) {
        // Beside its requests, AdCP keeps their keys, and tables of a server's policy.
        Ok(Vec::new())
    } else {
        Err(Error::at_line(
            path,
            1,
            "this is no vector file that sigdiff knows; a case file looks like {\"sigdiff\":1,\"cases\":[…]}",
        ))
    }
}

fn adcp_profile(version: &str) -> Result<Profile, String> {
    match version {
        "3.0" | "3.1" => Ok(Profile::Adcp30),
        "3.2" => Ok(Profile::Adcp32),
        _ => Err(format!("AdCP version {version:?} is none of 3.0, 3.1 and 3.2")),
    }
}

/// AdCP's `canonicalization.json`. The keys that AdCP lacks are those that `--vectors` adds.
#[derive(Serialize, Deserialize)]
pub(crate) struct UrlFile {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sigdiff: Option<Version>,
    pub version: String,
    #[serde(deserialize_with = "keys::checked")]
    pub cases: Vec<UrlVector>,
    #[serde(default, deserialize_with = "keys::checked")]
    pub open_cases: Vec<UrlVector>,
    #[serde(default, deserialize_with = "keys::checked", skip_serializing_if = "Vec::is_empty")]
    pub sigdiff_cases: Vec<Known>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct UrlVector {
    pub name: String,
    #[serde(default)]
    pub rule: String,
    pub input_url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_target_uri: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_authority: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reject: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reject_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_error_code: Option<String>,
}

impl Keyed for UrlVector {
    const KEYS: &Keys = &keys::URL_VECTOR;
}

impl UrlFile {
    fn into_known(self) -> Result<Vec<Known>, String> {
        let profile = adcp_profile(&self.version)?;
        let convert = |vector: UrlVector, standing| {
            let output = Output {
                target_uri: vector.expected_target_uri,
                authority: vector.expected_authority,
                ..Output::default()
            };
            let expect = if vector.reject {
                Answer::Reject { reason: String::new(), code: vector.expected_error_code }
            } else {
                Answer::Ok(output)
            };
            let case = Case::new(profile, Role::Signer, Input::Url(vector.input_url));
            Known { standing: Some(standing), ..Known::new(&vector.name, case, Some(expect)) }
        };
        let required = self.cases.into_iter().map(|vector| convert(vector, Standing::Required));
        Ok(required
            .chain(self.open_cases.into_iter().map(|vector| convert(vector, Standing::Open)))
            .chain(self.sigdiff_cases)
            .collect())
    }
}

/// One of AdCP's request and webhook vectors.
#[derive(Deserialize)]
struct SignedRequest {
    name: String,
    signing_profile_version: Option<String>,
    request: Request,
    expected_signature_base: Option<String>,
    expected_outcome: ExpectedOutcome,
    /// Only those under `a2a/` have it. Their verdict rests on the operation that the body names.
    tier: Option<String>,
}

#[derive(Deserialize)]
struct Request {
    method: String,
    url: String,
    headers: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct ExpectedOutcome {
    error_code: Option<String>,
}

impl SignedRequest {
    fn into_known(self) -> Result<Known, String> {
        let Request { method, url, headers } = self.request;
        let headers =
            headers.into_iter().map(|(name, value)| (name, value_text(value.as_bytes()))).collect();
        let message =
            Message { method: Some(method), url: Some(url), headers, ..Message::default() };
        let profile = adcp_profile(self.signing_profile_version.as_deref().unwrap_or("3.0"))?;
        // Other failures concern keys, clocks or policy, and the base printed with them is not reliable.
        let expect = match self.expected_outcome.error_code {
            _ if self.tier.is_some() => None,
            Some(code) => (code.ends_with("_malformed") && !code.ends_with("_body_malformed"))
                .then(|| Answer::reject_with_code("", code.replacen("webhook_", "request_", 1))),
            None => self.expected_signature_base.map(Answer::base),
        };
        Ok(Known::new(
            &self.name,
            Case::new(
                profile,
                Role::Verifier,
                Input::Base(Box::new(BaseInput { message, ..BaseInput::default() })),
            ),
            expect,
        ))
    }
}

#[derive(Deserialize)]
struct RfcExamples {
    cases: Vec<RfcExample>,
}

#[derive(Deserialize)]
struct RfcExample {
    name: String,
    message: String,
    request: Option<String>,
    scheme: String,
    signature_params: String,
    #[serde(default)]
    field_types: BTreeMap<String, FieldType>,
    expected_base: String,
}

impl RfcExample {
    fn into_known(self) -> Result<Known, String> {
        let read = |text: &str| {
            message::parse(Path::new(&self.name), text.as_bytes(), &self.scheme)
                .map_err(|error| error.to_string())
        };
        let input = BaseInput {
            message: read(&self.message)?,
            request: self.request.as_deref().map(read).transpose()?,
            field_types: self.field_types,
            signature_params: Some(self.signature_params),
            label: None,
        };
        let case = Case::new(Profile::Rfc9421, Role::Signer, Input::Base(Box::new(input)));
        Ok(Known::new(&self.name, case, Some(Answer::base(self.expected_base))))
    }
}

/// A case of the structured-field test suite, which reaches the core through `;sf`.
#[derive(Deserialize)]
struct FieldTest {
    name: String,
    raw: Vec<String>,
    header_type: FieldType,
    #[serde(default)]
    expected: Value,
    canonical: Option<Vec<String>>,
    #[serde(default)]
    must_fail: bool,
    #[serde(default)]
    can_fail: bool,
}

impl FieldTest {
    fn into_known(self) -> Known {
        const PARAMS: &str = "(\"example\";sf)";
        let expected = self.expected.to_string();
        let needs_rfc9651 = ["date", "displaystring"]
            .iter()
            .any(|kind| expected.contains(&format!("\"__type\":\"{kind}\"")));
        let is_trimmed_first = self.raw.iter().any(|line| line.trim_matches([' ', '\t']) != line);
        let value = self.canonical.as_ref().unwrap_or(&self.raw).join(", ");
        let expect = if self.must_fail {
            Answer::reject("")
        } else {
            Answer::base(format!("\"example\";sf: {value}\n\"@signature-params\": {PARAMS}"))
        };
        let headers =
            self.raw.iter().map(|line| ("example".into(), value_text(line.as_bytes()))).collect();
        let input = BaseInput {
            message: Message { status: Some(200), headers, ..Message::default() },
            field_types: [("example".into(), self.header_type)].into(),
            signature_params: Some(PARAMS.into()),
            ..BaseInput::default()
        };
        let applies = !(needs_rfc9651 || is_trimmed_first || self.can_fail);
        Known::new(
            &self.name,
            Case::new(Profile::Rfc9421, Role::Signer, Input::Base(Box::new(input))),
            applies.then_some(expect),
        )
    }
}

/// The web-platform-tests' answers follow another standard, so only their inputs are taken.
fn web_platform_input(test: &Value) -> Option<Known> {
    let input = test["input"].as_str()?;
    let is_host = test.get("output").is_some();
    let url = if is_host { format!("https://{input}/") } else { input.into() };
    Some(Known::new(input, Case::new(Profile::default(), Role::Signer, Input::Url(url)), None))
}
