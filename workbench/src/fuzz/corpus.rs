//! The kept inputs on disk: one case file each, named by its hash. So a kill damages nothing, runs
//! can share a folder, and copying one folder into another merges them.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;

use super::Population;
use crate::case::Case;
use crate::input::Given;
use crate::input::paths::{self, CORPUS_SUFFIX, Context};
use crate::signing::Hash;
use crate::store::file::{self, Version};
use crate::support::error::Error;

/// An input of the corpus, or a seed that the user has put there.
pub(crate) struct Stored {
    pub path: PathBuf,
    pub given: Given,
}

/// The part of a corpus that one population writes. Other peers may need what it has no use for, so
/// it removes nothing elsewhere.
pub(crate) struct Folder {
    path: PathBuf,
    /// The names of the files that it has written or replayed.
    settled: BTreeSet<String>,
}

/// Every input below `corpus`, which is made if it is missing.
pub(crate) fn read_corpus(corpus: &Path) -> Result<Vec<Stored>, Error> {
    create(corpus)?;
    file::check_writable(&corpus.join(CORPUS_SUFFIX))?;
    let (context, mut all) = (Context { scheme: "https".into(), ..Context::default() }, Vec::new());
    for path in paths::files(&[corpus.into()])? {
        match paths::open(&path, &context).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            Ok(own) => {
                all.extend(own.into_iter().map(|given| Stored { path: path.clone(), given }))
            }
            // Another run has found a smaller case.
            Err(_) if !path.exists() => {}
            Err(error) => return Err(error),
        }
    }
    Ok(all)
}

impl Folder {
    /// `subject` is all that decides which cases are kept, such as the peers' names.
    pub fn new(corpus: &Path, title: &str, subject: &impl Serialize) -> Self {
        let path = corpus.join(format!("{title}-{}", &name_of(subject)[..8]));
        Self { path, settled: BTreeSet::new() }
    }

    /// From now on the file stays only if the population keeps its case.
    pub fn note_replayed(&mut self, file: &Path) {
        let own = file.strip_prefix(&self.path).ok().and_then(Path::to_str);
        self.settled.extend(own.and_then(|it| it.strip_suffix(CORPUS_SUFFIX)).map(String::from));
    }

    /// Writes before it removes, so that no feature is ever without a file.
    pub fn save(&mut self, population: &Population) -> Result<(), Error> {
        create(&self.path)?;
        let file = |name: &str| self.path.join(format!("{name}{CORPUS_SUFFIX}"));
        for (name, case) in population.cases().filter(|(name, _)| !self.settled.contains(*name)) {
            file::write_atomically(&file(name), &text_of(case))?;
        }
        let kept = BTreeSet::from_iter(population.cases().map(|(name, _)| name.to_owned()));
        for path in self.settled.difference(&kept).map(|name| file(name)) {
            match std::fs::remove_file(&path) {
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    return Err(Error::file(&path, error));
                }
                _ => {}
            }
        }
        self.settled = kept;
        Ok(())
    }
}

pub(super) fn name_of(value: &impl Serialize) -> String {
    hex::encode(&Hash::Sha256.of(&serde_json::to_vec(value).expect("every key is a string"))[..8])
}

fn text_of(case: &Case) -> String {
    format!("{{\"sigdiff\":{},\"cases\":[{case}]}}\n", json!(Version::default()))
}

fn create(folder: &Path) -> Result<(), Error> {
    let refusal = |error| Error::file(folder, format!("cannot be made a folder: {error}"));
    std::fs::create_dir_all(folder).map_err(refusal)
}
