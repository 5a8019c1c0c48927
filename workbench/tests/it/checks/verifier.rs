//! A verifier for a shop's own profile, written apart from sigdiff's, that can lack one check.

use std::collections::HashSet;
use std::sync::Mutex;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest as _, Sha256};
use sigdiff::internal::{Algorithm, TestKey};
use sigdiff::{Answer, BaseInput, Case, Exchange, Input, Op, Peer, PeerInfo, Profile, Role};

pub const PROFILE: &str = r#"
sigdiff = 1
name = "shop"
extends = "rfc9421"

[request]
cover = ["@method", "@authority", "@path", { name = "content-digest", if = "body" }]
params = { created = true, expires = true, nonce = true, keyid = true, tag = "shop-v1" }
algorithms = ["ed25519"]
max_age = 300
max_lifetime = 3600
skew = 30
replay = "refused"
"#;

#[derive(Default)]
pub struct Shop {
    /// The id of the check that it lacks, or the name of another slip.
    lack: &'static str,
    seen: Mutex<HashSet<String>>,
}

type Refusal = &'static str;

impl Peer for Shop {
    fn info(&self) -> PeerInfo {
        let mut info = PeerInfo::new("shop", "1", &[Op::Verify]);
        info.named_profiles = vec!["shop".into()];
        info
    }

    fn verify(&self, request: &Exchange) -> Answer {
        assert_eq!(request.profile_name(), "shop");
        self.check(request).map_or_else(Answer::reject, |()| Answer::verified())
    }
}

impl Shop {
    pub fn lacking(lack: &'static str) -> Self {
        Self { lack, ..Self::default() }
    }

    fn check(&self, request: &Exchange) -> Result<(), Refusal> {
        let mut input = BaseInput::default();
        (input.message, input.label) = (request.message.clone(), request.label.clone());
        input.field_types = request.field_types.clone();
        if field(&input, "signature-input").is_none() && field(&input, "signature").is_none() {
            return demand(self.lack == "unsigned", "not signed");
        }
        if self.lack == "malformed" {
            input.message.headers.iter_mut().for_each(|(_, value)| *value = value.replace('!', ""));
        }
        let base = base_of(&input).ok_or("malformed")?;
        let list = base.rsplit('\n').next().unwrap_or_default();
        let mut second = input.clone();
        second.label = Some("second".into());
        let is_other_valid = self.lack == "several-signatures"
            && base_of(&second).is_some_and(|base| self.is_signed(&second, &base));
        demand(self.is_signed(&input, &base) || is_other_valid, "wrong signature")?;
        self.check_coverage(&input, list)?;
        self.check_params(list)?;
        self.check_times(list)?;
        self.check_body(&input, list)?;
        // With this slip a replay is known only by the very text of its signature.
        let mark = match self.lack {
            "replayed" => field(&input, "signature"),
            _ => param(list, "nonce").map(String::from),
        };
        demand(self.seen.lock().unwrap().insert(mark.unwrap_or_default()), "replayed")
    }

    fn is_signed(&self, input: &BaseInput, base: &str) -> bool {
        let signatures = field(input, "signature").unwrap_or_default();
        let start = format!("{}=:", input.label.as_deref().unwrap_or("sig1"));
        let token = signatures.split(&start).nth(1).and_then(|rest| rest.split(':').next());
        let lenient =
            base64::engine::GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
        let engine = base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, lenient);
        let Some(signature) = token.and_then(|it| engine.decode(it).ok()) else { return false };
        let retried = match self.lack {
            "bad-signature" if signature == [0; 64] => return true,
            "changed-component" => base.replace("\"@method\": POST", "\"@method\": GET"),
            "changed-parameter" => base.replace(";x=1", ""),
            _ => base.into(),
        };
        let key = TestKey::of(Algorithm::Ed25519).verifying_key();
        [base, &retried]
            .iter()
            .any(|it| key.verifies(Algorithm::Ed25519, it.as_bytes(), &signature))
    }

    fn check_coverage(&self, input: &BaseInput, list: &str) -> Result<(), Refusal> {
        let covers = |name: &str| list.contains(&format!("\"{name}\""));
        match self.lack {
            "covers-nothing" if list.contains(": ()") => return Ok(()),
            "accepts-minimal" => demand(param(list, "alg").is_some(), "no alg")?,
            "accepts-more" => demand(!field(input, "signature").unwrap().contains(','), "several")?,
            "refuses-query" => demand(!covers("@query"), "covers the query")?,
            "one-list" => {
                demand(list.matches("\" \"").count() <= 2 || covers("content-digest"), "list")?
            }
            _ => {}
        }
        demand(covers("@method") && covers("@authority"), "covers too little")?;
        demand(covers("@path") || self.lack == "too-little-covered", "the path is not covered")?;
        demand(covers("content-digest") || input.message.body.is_none(), "the body is not covered")
    }

    fn check_params(&self, list: &str) -> Result<(), Refusal> {
        let is_own = param(list, "alg").is_none_or(|alg| alg == "ed25519");
        demand(is_own || self.lack == "wrong-algorithm", "wrong alg")?;
        assert!(self.lack != "keyid-assumed" || param(list, "keyid").is_some(), "no such key");
        demand(["nonce", "keyid", "tag"].iter().all(|key| param(list, key).is_some()), "too few")?;
        demand(
            param(list, "tag") == Some("shop-v1") || self.lack == "wrong-parameters",
            "wrong tag",
        )
    }

    fn check_times(&self, list: &str) -> Result<(), Refusal> {
        let time = |key| param(list, key).and_then(|it| it.parse::<i64>().ok()).ok_or("no time");
        let (created, expires) = (time("created")?, time("expires")?);
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs().cast_signed();
        let rules = [
            ("expired", expires >= now - 30),
            ("too-old", created >= now - 330),
            ("future", created <= now + 30),
            ("too-long", expires - created <= 3600),
        ];
        rules.into_iter().try_for_each(|(check, holds)| demand(holds || self.lack == check, check))
    }

    fn check_body(&self, input: &BaseInput, list: &str) -> Result<(), Refusal> {
        let hash = Sha256::digest(input.message.body.as_deref().unwrap_or_default());
        let digest = format!("sha-256=:{}:", STANDARD.encode(hash));
        let is_true = field(input, "content-digest").is_some_and(|it| it.contains(&digest));
        let is_unchecked = self.lack == "changed-body" || !list.contains("content-digest");
        demand(is_true || is_unchecked, "wrong digest")
    }
}

fn demand(holds: bool, otherwise: Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn base_of(input: &BaseInput) -> Option<String> {
    let case = Case::new(Profile::Rfc9421, Role::Verifier, Input::Base(Box::new(input.clone())));
    sigdiff::core_answer(&case).output()?.base.clone()
}

fn field(input: &BaseInput, name: &str) -> Option<String> {
    let mut lines = input.message.headers.iter();
    lines.find(|(given, _)| given.eq_ignore_ascii_case(name)).map(|(_, value)| value.clone())
}

fn param<'a>(list: &'a str, key: &str) -> Option<&'a str> {
    let mut params = list.rsplit(')').next()?.split(';').filter_map(|param| param.split_once('='));
    params.find(|(given, _)| *given == key).map(|(_, value)| value.trim_matches('"'))
}
