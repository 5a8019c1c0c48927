//! The saved requests that a run follows, and the key that it signs with.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::case::BaseInput;
use crate::cli::by_name;
use crate::http::Body;
use crate::input::paths::{self, Context, Found};
use crate::peer::endpoint::Like;
use crate::profile::{Choice, Policy};
use crate::signing::{Algorithm, PrivateKey, TestKey};
use crate::support::error::Error;
use crate::verify::{Options, verify};

/// Each gets all the checks.
const MOST_ROUTES: usize = 32;

#[derive(clap::Args)]
pub(super) struct SigningFlags {
    /// Requests that the server takes today, in any form that `verify` reads. Cases keep their
    /// method, route, fields and body. Their values reach no report. Repeats
    #[arg(long = "like", value_name = "FILE", requires = "endpoint")]
    likes: Vec<PathBuf>,
    /// A private key that the server trusts, as PEM or a JWK. It is never stored or printed [default: a test key]
    #[arg(long, value_name = "FILE", requires = "endpoint")]
    signing_key: Option<PathBuf>,
    /// The algorithm to sign with [default: that of --like or --signing-key, else ed25519]
    #[arg(long, value_name = "ALG", value_parser = by_name::<Algorithm>(), requires = "endpoint")]
    alg: Option<Algorithm>,
}

/// A saved request, as it was read and as a pattern.
pub(super) struct Saved {
    pub like: Like,
    input: BaseInput,
    body: Body,
}

pub(super) struct Signer {
    pub algorithm: Algorithm,
    /// None for the test key.
    pub key: Option<TestKey>,
    pub key_id: Option<String>,
}

impl SigningFlags {
    pub fn files(&self) -> Vec<PathBuf> {
        self.likes.iter().chain(&self.signing_key).cloned().collect()
    }

    pub fn arguments(&self) -> Vec<String> {
        let likes = self.likes.iter().map(|path| ("--like", path));
        let files = likes.chain(self.signing_key.iter().map(|path| ("--signing-key", path)));
        let files = files.map(|(flag, path)| [flag.into(), path.display().to_string()]);
        files.chain(self.alg.map(|it| ["--alg".into(), it.to_string()])).flatten().collect()
    }

    /// The first request of each route. Unless `methods` is empty, those of others are left out.
    pub fn saved(&self, context: &Context, methods: &[String]) -> Result<Vec<Saved>, Error> {
        let mut all: Vec<Saved> = Vec::new();
        for path in &paths::files(&self.likes)? {
            let mut found = context.messages(path, &paths::read(path)?)?;
            if found.iter().any(|it| it.input.message.status.is_none()) {
                found.retain(|it| it.input.message.status.is_none());
            }
            for Found { input, body, line, .. } in found {
                let method = input.message.method.as_ref();
                if method.is_some_and(|it| !methods.is_empty() && !methods.contains(it)) {
                    continue;
                }
                let fault = |cause: String| Error::at_line(path, line, cause);
                let like =
                    Like::new(&input.message, &body, input.label.as_deref()).map_err(fault)?;
                if all
                    .iter()
                    .any(|it| (&it.like.method, it.like.path()) == (&like.method, like.path()))
                {
                    continue;
                }
                if let Some(what) = all.first().and_then(|first| first.like.other_signer(&like)) {
                    return Err(fault(format!(
                        "its {what} is not that of the first request of --like; give it a run of its own"
                    )));
                } else if all.len() == MOST_ROUTES {
                    return Err(fault(format!("--like takes {MOST_ROUTES} routes at most")));
                }
                all.push(Saved { like, input, body });
            }
        }
        if all.is_empty() && !self.likes.is_empty() {
            return Err(Error::Usage(
                "--like holds no request of a method that may be sent".into(),
            ));
        }
        Ok(all)
    }

    pub fn signer(&self, saved: Option<&Saved>, policy: &Policy) -> Result<Signer, Error> {
        let allowed = policy.request.algorithms();
        let param = |key| saved?.like.param(key);
        let named = self.alg.or_else(|| Algorithm::meant_by(&param("alg")?));
        let Some(path) = &self.signing_key else {
            return Ok(Signer {
                algorithm: named.or(allowed.first().copied()).unwrap_or(Algorithm::Ed25519),
                key: None,
                key_id: None,
            });
        };
        let key = one_key(path, param("keyid").as_deref(), named)?;
        let made_it = |algorithm: &&Algorithm| {
            saved.is_some_and(|saved| saved.is_signed_by(&key.for_algorithm(**algorithm)))
        };
        // An RSA key has two algorithms, and the saved signature shows which is in use.
        let algorithm = named.or_else(|| key.algorithms.iter().find(made_it).copied());
        let algorithm = algorithm.or(allowed.into_iter().find(|it| key.algorithms.contains(it)));
        let algorithm = algorithm.unwrap_or(key.algorithms[0]);
        Ok(Signer { algorithm, key: Some(key.for_algorithm(algorithm)), key_id: key.id })
    }
}

impl Saved {
    /// The built-in profile that its tag or fields show.
    pub fn policy(&self) -> Option<Arc<Policy>> {
        let choice = Choice::of(None, false, &self.input.message, self.like.signature.as_deref());
        Policy::built_in(&choice.rules.profile)
    }

    fn is_signed_by(&self, key: &TestKey) -> bool {
        let options = Options { skips_search: true, ..Options::default() };
        verify(&self.input, &self.body, &[key.verifying_key()], &options).signed_base.is_some()
    }
}

fn one_key(path: &Path, id: Option<&str>, named: Option<Algorithm>) -> Result<PrivateKey, Error> {
    let mut keys = PrivateKey::read(path, &paths::read(path)?)?;
    if id.is_some() && keys.iter().any(|key| key.id.as_deref() == id) {
        keys.retain(|key| key.id.as_deref() == id);
    }
    keys.retain(|key| named.is_none_or(|named| key.algorithms.contains(&named)));
    match (keys.len(), named) {
        (0, Some(named)) => Err(Error::file(
            path,
            format!("its key does not sign with {named}, which --alg or --like names"),
        )),
        (1, _) => Ok(keys.remove(0)),
        _ => {
            Err(Error::file(path, "it holds several private keys; give one, or pick it with --alg"))
        }
    }
}
