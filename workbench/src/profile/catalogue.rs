//! Finding a profile by its name or its path.

use std::fs::File;
use std::io::Read as _;
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use sigdiff_core::Profile;

use super::file::parse;
use super::node::unknown_word;
use super::policy::Policy;
use crate::support::encoding::text_in;
use crate::support::error::Error;

/// The name and text of each file in `profiles/`, listed by `build.rs`.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/profiles.rs"));
const LARGEST_FILE: usize = 64 << 10;
const LONGEST_CHAIN: usize = 16;

impl Policy {
    /// The built-in profile of this name, or else the one in this file.
    pub fn find(name_or_path: &str) -> Result<Arc<Self>, Error> {
        find_from(Path::new(""), name_or_path, 0)
    }

    /// The built-in profile that has the name of these rules for bytes.
    pub fn of(bytes: Profile) -> Arc<Self> {
        Self::built_in(bytes.name()).expect("each of the core's profiles has a file")
    }

    /// Never reads a file, so the name may come from a peer or a request.
    pub(crate) fn built_in(name: &str) -> Option<Arc<Self>> {
        Self::lasting(name).cloned()
    }

    /// As `built_in`, and [`strict`](Self::strict).
    pub(crate) fn strict_built_in(name: &str) -> Option<Arc<Self>> {
        static STRICT: LazyLock<Vec<Arc<Policy>>> =
            LazyLock::new(|| Policy::all_built_in().map(|it| it.strict().into()).collect());
        STRICT.iter().find(|policy| policy.name == name).cloned()
    }

    /// By name.
    pub(crate) fn all_built_in<'a>() -> impl Iterator<Item = &'a Self> {
        FILES.iter().filter_map(|(name, _)| Some(&**Self::lasting(name)?))
    }

    /// The file of a built-in profile.
    pub(crate) fn text_of(name: &str) -> Result<&'static str, Error> {
        let file = FILES.iter().find(|(known, _)| *known == name);
        file.map(|(_, text)| *text).ok_or_else(|| Error::Usage(unknown_profile(name)))
    }

    /// A file that can extend only a built-in profile.
    pub(crate) fn of_text(text: &str) -> Result<Self, Error> {
        let parent =
            |name: &str| Self::built_in(name).ok_or_else(|| Error::Usage(unknown_profile(name)));
        parse(Path::new("input"), text, &parent)
    }

    fn lasting(name: &str) -> Option<&'static Arc<Self>> {
        static PARSED: [OnceLock<Arc<Policy>>; FILES.len()] =
            [const { OnceLock::new() }; FILES.len()];
        let place = FILES.iter().position(|(known, _)| *known == name)?;
        Some(PARSED[place].get_or_init(|| {
            let policy = parse(Path::new(name), FILES[place].1, &Self::find);
            Arc::new(policy.unwrap_or_else(|error| panic!("a built-in profile is wrong: {error}")))
        }))
    }
}

/// `depth` counts the files that have led here by `extends`.
fn find_from(folder: &Path, name_or_path: &str, depth: usize) -> Result<Arc<Policy>, Error> {
    if let Some(policy) = Policy::built_in(name_or_path) {
        return Ok(policy);
    }
    let path = folder.join(name_or_path);
    let looks_like_path = name_or_path.contains(['/', '\\']) || name_or_path.ends_with(".toml");
    if !looks_like_path && !path.is_file() {
        let unknown = unknown_profile(name_or_path);
        return Err(Error::Usage(format!("{unknown} (or give the path of a TOML file)")));
    } else if depth == LONGEST_CHAIN {
        let text = format!("`extends` leads in a circle, or through over {LONGEST_CHAIN} files");
        return Err(Error::Usage(text));
    }
    let mut bytes = Vec::new();
    File::open(&path)
        .and_then(|file| file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| match depth {
        0 => Error::file(&path, error),
        _ => Error::Usage(format!("{}: {error}", path.display())),
    })?;
    if bytes.len() > LARGEST_FILE {
        return Err(Error::file(&path, "a profile's file has at most 64 KiB; is this one?"));
    }
    let text = text_in(&path, &bytes)?;
    let folder = path.parent().unwrap_or(folder);
    parse(&path, &text, &|parent| find_from(folder, parent, depth + 1)).map(Arc::new)
}

fn unknown_profile(name: &str) -> String {
    unknown_word("profile", name, &Vec::from_iter(FILES.iter().map(|(name, _)| *name)))
}
