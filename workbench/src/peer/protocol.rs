//! The peer protocol's lines: a hello, then a request and an answer for each case.

use serde::{Deserialize, Serialize};
use sigdiff_core::{Profile, Role};

use crate::case::{Answer, Case, Exchange, Op, answer};
use crate::peer::{DEFAULT_ALGORITHM, PeerInfo, Requires};
use crate::store::PeerKind;
use crate::support::named::Named;
use crate::support::text::{brief, clipped, without_lone_surrogates};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Hello {
    sigdiff: u64,
    name: String,
    #[serde(default)]
    version: String,
    ops: Vec<String>,
    profiles: Vec<String>,
    roles: Option<Vec<String>>,
    #[serde(default)]
    kind: PeerKind,
    algorithms: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    requires: Option<Requires>,
}

/// A request line without its `id`.
#[derive(Serialize)]
pub(crate) struct Request<'a, Q> {
    #[serde(flatten)]
    pub case: Q,
    /// The packages whose coverage is wanted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cover: Option<&'a [String]>,
}

/// The body of a request line.
pub(crate) trait Question: Serialize {
    fn op(&self) -> Op;
    fn profile(&self) -> Profile;
}

impl Question for Case {
    fn op(&self) -> Op {
        self.op()
    }

    fn profile(&self) -> Profile {
        self.profile
    }
}

impl Question for Exchange {
    fn op(&self) -> Op {
        self.op
    }

    fn profile(&self) -> Profile {
        self.profile
    }
}

impl Hello {
    pub const EXAMPLE: &str =
        r#"{"sigdiff":1,"name":"my-sdk","version":"1.0","ops":["url"],"profiles":["adcp-3.0"]}"#;

    pub fn of(info: &PeerInfo) -> Self {
        fn names<T: Named>(values: &[T]) -> Vec<String> {
            values.iter().map(|value| value.name().into()).collect()
        }
        let PeerInfo { name, version, kind, algorithms, requires, .. } = info.clone();
        Self {
            sigdiff: VERSION,
            name,
            version,
            ops: names(&info.ops),
            profiles: info.profile_names().into_iter().map(String::from).collect(),
            roles: Some(names(&info.roles)),
            kind,
            algorithms: Some(algorithms),
            requires: Some(requires).filter(|requires| *requires != Requires::default()),
        }
    }

    pub fn read(line: &[u8]) -> Result<PeerInfo, String> {
        /// Names from a later release are passed over, as long as one is known.
        fn known<T: Named>(names: &[String]) -> Result<Vec<T>, String> {
            let values: Vec<T> = names.iter().filter_map(|name| T::named(name).ok()).collect();
            if values.is_empty() {
                T::named(names.first().map_or("", String::as_str)).map(|value| vec![value])
            } else {
                Ok(values)
            }
        }
        let line = crate::support::text::without_bom(line);
        let hello: Self = serde_json::from_slice(line).map_err(|error| error.to_string())?;
        if hello.sigdiff != VERSION {
            return Err(format!(
                "this release speaks protocol version {VERSION}, not {}",
                hello.sigdiff
            ));
        }
        if hello.name.is_empty() {
            return Err("the name is empty".into());
        }
        let roles = hello.roles.map_or(Ok(Role::ALL.into()), |roles| known(&roles))?;
        if hello.profiles.is_empty() {
            return Err("`profiles` is empty".into());
        }
        let mut info = PeerInfo {
            name: hello.name,
            version: hello.version,
            ops: known(&hello.ops)?,
            profiles: Vec::new(),
            named_profiles: hello.profiles,
            roles,
            kind: hello.kind,
            algorithms: hello.algorithms.unwrap_or_else(|| vec![DEFAULT_ALGORITHM.into()]),
            requires: hello.requires.unwrap_or_default(),
        };
        info.resolve_named_profiles();
        Ok(info)
    }
}

/// Appends a request or an answer.
pub(crate) fn write_line(out: &mut Vec<u8>, id: impl Serialize, body: &impl Serialize) {
    #[derive(Serialize)]
    struct Line<Id, Body> {
        id: Id,
        #[serde(flatten)]
        body: Body,
    }
    serde_json::to_writer(&mut *out, &Line { id, body }).expect("every key is a string");
    out.push(b'\n');
}

/// Has the request that starts at `start` carry `name` as its profile.
pub(crate) fn rename_profile(out: &mut Vec<u8>, start: usize, bytes: Profile, name: &str) {
    // It is the first key after `id` and `op`, so no text of the case comes before it.
    let old = format!("\"profile\":\"{bytes}\"");
    if let Some(at) = out[start..].windows(old.len()).position(|it| it == old.as_bytes()) {
        let new = format!("\"profile\":{}", serde_json::Value::from(name));
        out.splice(start + at..start + at + old.len(), new.bytes());
    }
}

pub(crate) fn read_answer(line: &[u8], id: u64, op: Op) -> Result<Answer, String> {
    let read = || {
        let wire = serde_json::from_slice(line)
            .or_else(|_| serde_json::from_slice(&without_lone_surrogates(line)));
        let wire: answer::Wire = wire.map_err(|error| error.to_string())?;
        if wire.id != Some(id) {
            return Err("answers come in order, each with its request's id".to_owned());
        }
        let answer = Answer::try_from(wire)?;
        // An empty result would agree with everything.
        let is_empty = answer.output().is_some_and(|output| !output.answers(op));
        if !is_empty {
            return Ok(answer);
        }
        let whole: serde_json::Value = serde_json::from_slice(line).unwrap_or_default();
        let keys = whole["ok"].as_object().into_iter().flat_map(|result| result.keys());
        Ok(Answer::Skip(clipped(&op.lacks_keys(&Vec::from_iter(keys.map(String::as_str))), 200)))
    };
    read().map_err(|why| {
        let line = brief(String::from_utf8_lossy(line).trim(), 200);
        format!("expected an answer such as {{\"id\":{id},\"ok\":{{…}}}}, but it sent `{line}`: {why} (logs belong on standard error)")
    })
}
