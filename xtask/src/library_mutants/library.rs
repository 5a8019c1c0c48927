//! A published library: its mutants, and copies of it to run them in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::sites::{self, Language, Site};
use crate::repo;

const ADAPTERS: &str = "workbench/adapters";

#[derive(Deserialize)]
pub struct Library {
    /// Its name in `survey.json`.
    pub adapter: String,
    /// The folder that its packages are installed in.
    installed: PathBuf,
    /// Its packages' folders there.
    code: Vec<PathBuf>,
    /// What in them neither signs nor verifies under RFC 9421, and why.
    #[serde(default)]
    not: BTreeMap<PathBuf, String>,
    /// The source packages whose tests `install.sh --mutants` unpacks.
    #[serde(default)]
    pub tests: Vec<String>,
}

pub struct Mutant {
    /// File, line, column and operator.
    pub id: String,
    /// Below `Library::installed`.
    file: PathBuf,
    site: Site,
}

impl Library {
    /// All of them, shuffled by the seed. A sample is a start of this list.
    pub fn mutants(&self, seed: u64) -> Result<Vec<Mutant>> {
        let mut mutants = Vec::new();
        for file in self.files()? {
            let is_left_out = file.ancestors().any(|folder| {
                folder.ends_with("node_modules") || self.not.keys().any(|it| folder.ends_with(it))
            });
            let Some(language) = Language::of(&file).filter(|_| !is_left_out) else { continue };
            let found = sites::find(language, &self.source(&file)?);
            for site in found.with_context(|| file.display().to_string())? {
                let id =
                    format!("{}:{}:{} {}", file.display(), site.line, site.column, site.operator);
                mutants.push(Mutant { id, file: file.clone(), site });
            }
        }
        mutants
            .sort_by_cached_key(|mutant| Sha256::digest(format!("{seed} {}", mutant.id)).to_vec());
        Ok(mutants)
    }

    /// Makes `root` a copy of the repository as far as the adapter's command needs it. The library
    /// lies beside the adapter, where Python and Node look first. Returns that folder.
    pub fn lay_out(&self, root: &Path, mutant: Option<&Mutant>) -> Result<PathBuf> {
        let shell = repo::shell()?;
        shell.remove_path(root)?;
        let survey = shell.create_dir(root.join(ADAPTERS).join("survey"))?;
        for linked in ["node", "python", "node_modules"].map(|it| Path::new(ADAPTERS).join(it)) {
            std::os::unix::fs::symlink(repo::root().join(&linked), root.join(&linked))?;
        }
        std::os::unix::fs::symlink(repo::root().join(".sdks"), root.join(".sdks"))?;
        for adapter in repo::files_in(&repo::root().join(ADAPTERS).join("survey")) {
            shell.copy_file(adapter, &survey)?;
        }
        let is_node = self.installed.ends_with("node_modules");
        let packages = if is_node { survey.join("node_modules") } else { survey };
        for file in self.files()? {
            let bytes = fs::read(repo::root().join(&self.installed).join(&file))?;
            shell.write_file(packages.join(file), bytes)?;
        }
        if let Some(Mutant { file, site, .. }) = mutant {
            shell.write_file(packages.join(file), site.apply(&self.source(file)?))?;
        }
        Ok(packages)
    }

    /// The mutant's first line, before and after.
    pub fn show(&self, Mutant { file, site, .. }: &Mutant) -> Result<String> {
        let source = self.source(file)?;
        let line =
            |text: &str| text.lines().nth(site.line - 1).unwrap_or_default().trim().to_owned();
        Ok(format!("  - {}\n  + {}", line(&source), line(&site.apply(&source))))
    }

    fn source(&self, file: &Path) -> Result<String> {
        Ok(fs::read_to_string(repo::root().join(&self.installed).join(file))?)
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        let installed = repo::root().join(&self.installed);
        let mut files = Vec::new();
        for package in &self.code {
            let walk = WalkDir::new(installed.join(package)).sort_by_file_name().into_iter();
            for entry in walk.filter_entry(|entry| entry.file_name() != "__pycache__") {
                let entry = entry?;
                if entry.file_type().is_file() {
                    files.push(entry.path().strip_prefix(&installed)?.to_owned());
                }
            }
        }
        Ok(files)
    }
}
