//! Reading and writing the JSON files that users keep. Each carries its version as `"sigdiff"`.

use std::fs::File;
use std::io::{Read, Write as _};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::support::encoding::text_in;
use crate::support::error::Error;

/// A baseline or results file is held whole.
pub(crate) const LARGEST_MIB: u64 = 64;
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The `sigdiff` key of a format whose versions go from 1 to `LATEST`. Reading any other fails.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct VersionUpTo<const LATEST: u64>;

pub(crate) type Version = VersionUpTo<1>;

impl<const LATEST: u64> Serialize for VersionUpTo<LATEST> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(LATEST)
    }
}

impl<'de, const LATEST: u64> Deserialize<'de> for VersionUpTo<LATEST> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let version = u64::deserialize(deserializer)?;
        (1..=LATEST).contains(&version).then_some(Self).ok_or_else(|| {
            D::Error::custom(format!(
                "format version {version} is unknown: this release reads up to version {LATEST}, and a later one needs a newer sigdiff"
            ))
        })
    }
}

/// The whole of a stored file.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    read_at_most(LARGEST_MIB, path, File::open(path).map_err(|error| Error::file(path, error))?)
}

/// All that `reader` gives, which may be endless.
pub(crate) fn read_at_most(mib: u64, path: &Path, reader: impl Read) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let length = reader.take((mib << 20) + 1).read_to_end(&mut bytes);
    if length.map_err(|error| Error::file(path, error))? as u64 > mib << 20 {
        return Err(Error::file(path, format!("the file is past the limit of {mib} MiB")));
    }
    Ok(bytes)
}

pub(crate) fn parse<T: DeserializeOwned>(path: &Path, bytes: &[u8]) -> Result<T, Error> {
    serde_json::from_str(&text_in(path, bytes)?)
        .map_err(|error| Error::at_line(path, error.line(), error))
}

/// As `parse`, but a later version is named before anything that it may have changed.
pub(crate) fn parse_versioned<T: DeserializeOwned>(path: &Path, bytes: &[u8]) -> Result<T, Error> {
    version_of::<1>(path, bytes)?;
    parse(path, bytes)
}

/// The version of a file in a format that has several.
pub(crate) fn version_of<const LATEST: u64>(path: &Path, bytes: &[u8]) -> Result<u64, Error> {
    #[derive(Deserialize)]
    struct Header<Number> {
        sigdiff: Number,
    }
    parse::<Header<VersionUpTo<LATEST>>>(path, bytes)?;
    Ok(parse::<Header<u64>>(path, bytes)?.sigdiff)
}

/// Replaces the file whole or not at all. A symbolic link is followed, not replaced.
pub(crate) fn write_atomically(path: &Path, text: &str) -> Result<(), Error> {
    let mut file = begin_writing(path)?;
    file.write_all(text.as_bytes())
        .and_then(|()| file.commit())
        .map_err(|error| Error::file(path, error))
}

/// Fails where `write_atomically` would, and changes nothing.
pub(crate) fn check_writable(path: &Path) -> Result<(), Error> {
    begin_writing(path)?.discard().map_err(|error| Error::file(path, error))
}

/// Waits until no other process is updating the file, and keeps them out until the result is dropped.
/// It locks the folder: the file itself is replaced by each write, and a lock file would be litter.
pub(crate) fn lock(path: &Path) -> Result<File, Error> {
    let file = resolve(path);
    File::open(file.parent().unwrap_or(&file))
        .and_then(|folder| folder.lock().map(|()| folder))
        .map_err(|error| Error::file(path, format!("its folder cannot be locked: {error}")))
}

/// The one name of the file that `path` leads to, through `..` and links, even if it does not exist yet.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let mut path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { break };
        path.pop();
        path.push(target);
    }
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    folder.zip(path.file_name()).map_or(path.clone(), |(folder, name)| folder.join(name))
}

fn begin_writing(path: &Path) -> Result<AtomicWriteFile, Error> {
    let file = resolve(path);
    let refusal =
        |cause: &dyn std::fmt::Display| Error::file(path, format!("cannot be written: {cause}"));
    if file.is_dir() {
        return Err(refusal(&"it is a folder"));
    }
    if file.is_symlink() {
        return Err(refusal(&"its links form a loop"));
    }
    AtomicWriteFile::open(file).map_err(|error| refusal(&error))
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs::{self, Permissions, TryLockError};
    use std::os::unix::fs::{PermissionsExt, symlink};

    use serde_json::Value;

    use super::*;

    fn failure<T: std::fmt::Debug>(outcome: Result<T, Error>) -> String {
        outcome.unwrap_err().to_string()
    }

    fn names_in(folder: &Path) -> Vec<String> {
        let name = |entry: fs::DirEntry| entry.file_name().into_string().unwrap();
        let mut names: Vec<_> = fs::read_dir(folder).unwrap().flatten().map(name).collect();
        names.sort();
        names
    }

    #[test]
    fn a_later_version_is_named_before_its_other_changes() {
        let parse = |text: &str| parse_versioned::<Value>(Path::new("f"), text.as_bytes());
        assert_eq!(serde_json::to_string(&Version::default()).unwrap(), "1");
        assert_eq!(parse("\u{feff}{\"sigdiff\":1,\"a\":2}").unwrap()["a"], 2);
        assert!(failure(parse("{\n\"sigdiff\":9}")).starts_with("f:2: format version 9"));
        assert!(failure(parse("{}")).contains("sigdiff"));
    }

    #[test]
    fn the_limit_is_the_last_size_that_is_read() {
        let read = |length| read_at_most(1, Path::new("f"), std::io::repeat(0).take(length));
        assert_eq!(read(1 << 20).unwrap().len(), 1 << 20);
        assert_eq!(failure(read(u64::MAX)), "f: the file is past the limit of 1 MiB");
    }

    #[test]
    fn every_way_to_a_file_resolves_to_one_name() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        fs::create_dir_all(root.join("a/b")).unwrap();
        symlink("a/b", root.join("deep")).unwrap();
        symlink("../new", root.join("a/b/link")).unwrap();
        symlink(root.join("deep/link"), root.join("chain")).unwrap();
        for way in ["a/new", "a/./b/../new", "deep/../new", "deep/link", "chain"] {
            assert_eq!(resolve(&root.join(way)), root.join("a/new"), "{way}");
        }
        assert!(resolve(Path::new("new")).is_absolute());
    }

    #[test]
    fn writing_keeps_links_and_modes() {
        let scratch = tempfile::tempdir().unwrap();
        let [link, file] = ["link", "file"].map(|name| scratch.path().join(name));
        let mode = || file.metadata().unwrap().permissions().mode() & 0o777;
        symlink("file", &link).unwrap();
        check_writable(&link).unwrap();
        assert_eq!(names_in(scratch.path()), ["link"]);
        assert!(failure(read(&link)).contains("link: "));

        write_atomically(&link, "first").unwrap();
        assert_eq!(mode() & 0o111, 0);
        fs::set_permissions(&file, Permissions::from_mode(0o640)).unwrap();
        write_atomically(&link, "second").unwrap();
        assert_eq!((read(&file).unwrap(), mode()), (b"second".into(), 0o640));
        assert!(link.is_symlink());
        assert_eq!(names_in(scratch.path()), ["file", "link"]);
    }

    #[test]
    fn what_cannot_be_written_says_why() {
        let scratch = tempfile::tempdir().unwrap();
        symlink("loop", scratch.path().join("loop")).unwrap();
        for (name, cause) in
            [(".", "a folder"), ("loop", "a loop"), ("no/file", "cannot be written")]
        {
            let path = scratch.path().join(name);
            assert!(failure(check_writable(&path)).contains(cause), "{name}");
            assert!(failure(write_atomically(&path, "")).contains(cause), "{name}");
        }
    }

    #[test]
    fn a_lock_follows_links_outlasts_a_write_and_leaves_nothing() {
        let scratch = tempfile::tempdir().unwrap();
        let (folder, link) = (scratch.path().join("folder"), scratch.path().join("link"));
        symlink("folder/file", &link).unwrap();
        assert!(failure(lock(&link)).contains("cannot be locked"));
        fs::create_dir(&folder).unwrap();

        let (held, rival) = (lock(&link).unwrap(), File::open(&folder).unwrap());
        write_atomically(&link, "").unwrap();
        assert!(matches!(rival.try_lock_shared(), Err(TryLockError::WouldBlock)));
        drop(held);
        rival.lock().unwrap();
        assert_eq!(names_in(&folder), ["file"]);
    }
}
