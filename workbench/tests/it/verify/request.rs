//! A request to sign with a test key, and to change before or after that.

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use sha2::{Digest as _, Sha256};
use sigdiff::internal::{Algorithm, TestKey};

pub const CREATED: u64 = 1_700_000_000;

#[derive(Clone)]
pub struct Request {
    pub algorithm: Algorithm,
    pub method: &'static str,
    pub scheme: &'static str,
    pub target: String,
    pub fields: Vec<(&'static str, String)>,
    pub body: String,
    pub covered: Vec<&'static str>,
    pub params: String,
}

impl Request {
    pub fn new(algorithm: Algorithm) -> Self {
        let body = r#"{"seats":4,"row":"F"}"#;
        let key = TestKey::of(algorithm).id();
        Self {
            algorithm,
            method: "PUT",
            scheme: "https",
            target: "/v2/bookings/81?notify=sms&lang=de".into(),
            fields: vec![
                ("Host", "tickets.example".into()),
                ("Content-Type", "application/json".into()),
                ("Content-Digest", format!("sha-256=:{}:", STANDARD.encode(Sha256::digest(body)))),
                ("X-Tenant", "north".into()),
            ],
            body: body.into(),
            covered: vec!["@method", "@target-uri", "content-type", "content-digest", "x-tenant"],
            params: format!(r#";created={CREATED};keyid="{key}";alg="{algorithm}""#),
        }
    }

    /// The URL is covered piece by piece.
    pub fn in_pieces(mut self) -> Self {
        self.covered.splice(1..2, ["@scheme", "@authority", "@path", "@query"]);
        self
    }

    pub fn for_adcp(mut self) -> Self {
        self.covered.push("@authority");
        let nonce = URL_SAFE_NO_PAD.encode([7; 16]);
        self.params += &format!(r#";expires={};nonce="{nonce}""#, CREATED + 300);
        self.params += r#";tag="adcp/request-signing/v1""#;
        self
    }

    pub fn field(&self, name: &str) -> &str {
        &self.fields.iter().find(|(given, _)| given.eq_ignore_ascii_case(name)).unwrap().1
    }

    pub fn remove(&mut self, name: &str) {
        self.fields.retain(|(given, _)| !given.eq_ignore_ascii_case(name));
    }

    pub fn set(&mut self, name: &'static str, value: &str) {
        self.remove(name);
        self.fields.push((name, value.into()));
    }

    pub fn url(&self) -> String {
        format!("{}://{}{}", self.scheme, self.field("host"), self.target)
    }

    fn list(&self) -> String {
        let items = Vec::from_iter(self.covered.iter().map(|name| format!("\"{name}\"")));
        format!("({}){}", items.join(" "), self.params)
    }

    pub fn base(&self) -> String {
        let (path, query) = self.target.split_once('?').unwrap_or((&self.target, ""));
        let value = |name: &str| match name {
            "@method" => self.method.into(),
            "@target-uri" => self.url(),
            "@scheme" => self.scheme.into(),
            "@authority" => self.field("host").into(),
            "@path" => path.into(),
            "@query" => format!("?{query}"),
            _ => self.field(name).to_owned(),
        };
        let lines = self.covered.iter().map(|name| format!("\"{name}\": {}\n", value(name)));
        format!("{}\"@signature-params\": {}", String::from_iter(lines), self.list())
    }

    pub fn signature_over(&self, base: &str) -> Vec<u8> {
        TestKey::of(self.algorithm).sign(base.as_bytes())
    }

    pub fn with_token(mut self, token: &str) -> Self {
        self.set("Signature-Input", &format!("sig1={}", self.list()));
        self.set("Signature", &format!("sig1=:{token}:"));
        self
    }

    pub fn signed_over(self, base: &str) -> Self {
        let engine = if self.params.contains("adcp/") { URL_SAFE_NO_PAD } else { STANDARD };
        let token = engine.encode(self.signature_over(base));
        self.with_token(&token)
    }

    pub fn signed(self) -> Self {
        let base = self.base();
        self.signed_over(&base)
    }

    /// Each field as `Name: value`, between `before` and `after`.
    pub fn lines(&self, before: &str, after: &str) -> String {
        self.fields.iter().map(|(name, value)| format!("{before}{name}: {value}{after}")).collect()
    }

    pub fn wire(&self) -> String {
        let Self { method, target, body, .. } = self;
        let (fields, length) = (self.lines("", "\r\n"), body.len());
        format!("{method} {target} HTTP/1.1\r\n{fields}Content-Length: {length}\r\n\r\n{body}")
    }
}
