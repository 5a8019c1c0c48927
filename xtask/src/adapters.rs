//! The adapters that `peers.json` and `survey.json` list.

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::repo;
use crate::runner::words;

#[derive(Deserialize)]
struct Manifest {
    peers: Vec<Adapter>,
}

#[derive(Deserialize)]
pub struct Adapter {
    pub name: String,
    /// None for a built-in peer.
    pub command: Option<String>,
    /// `registry:name`, for a library of the survey.
    pub package: Option<String>,
    /// Those that it claims. Each gets a run; with none, the default does.
    #[serde(default)]
    pub profiles: Vec<String>,
    /// Further profiles in whose interop table it takes part.
    #[serde(default)]
    pub also_meets: Vec<String>,
    /// Whether it passes depends on a signature's bytes, so its shares differ from run to run.
    #[serde(default)]
    pub by_luck: bool,
    pub quick: Option<bool>,
    /// The names under which it imports its library, if not that of `package`.
    #[serde(default)]
    pub cover: Vec<String>,
}

pub fn all() -> Result<Vec<Adapter>> {
    let mut adapters = Vec::new();
    for file in ["peers.json", "survey.json"] {
        adapters.extend(repo::json::<Manifest>(&format!("workbench/adapters/{file}"))?.peers);
    }
    Ok(adapters)
}

/// Applies `--only`. With no names, all are kept.
pub fn keep_named<T>(items: &mut Vec<T>, names: &[String], name: fn(&T) -> &String) -> Result<()> {
    for wanted in names {
        ensure!(items.iter().any(|it| name(it) == wanted), "no adapter is named {wanted}");
    }
    items.retain(|it| names.is_empty() || names.contains(name(it)));
    Ok(())
}

impl Adapter {
    pub fn selector(&self) -> Vec<String> {
        match &self.command {
            Some(command) => words(&["--peer-cmd", command]),
            None => words(&["--peer", &self.name]),
        }
    }

    pub fn registry_and_package(&self) -> (&str, &str) {
        self.package.as_deref().and_then(|it| it.split_once(':')).unwrap_or_default()
    }
}
