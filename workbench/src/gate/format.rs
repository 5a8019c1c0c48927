//! A baseline as a file: the entries for people first, and the record below them.

use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::baseline::{Baseline, Entry, Listing};
use super::older;
use super::packed::LONGEST_VALUE;
use super::record::Record;
use crate::store::file::{self, VersionUpTo};
use crate::support::error::Error;
use crate::support::text::visible_json;

const LATEST: u64 = 3;

/// An unknown key is an error, because saving would lose it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    sigdiff: VersionUpTo<LATEST>,
    entries: Vec<Entry>,
    #[serde(default)]
    listings: Vec<Listing>,
    #[serde(default)]
    records: Vec<Record>,
}

impl Baseline {
    /// The known behaviours and recorded answers of the built-in peers.
    pub fn builtin() -> Self {
        static BUILTIN: LazyLock<Baseline> = LazyLock::new(|| {
            Baseline::parse(Path::new("baseline.json"), include_bytes!("../../baseline.json"))
                .expect("the tests read the built-in baseline")
        });
        Self { is_builtin: true, ..BUILTIN.clone() }
    }

    /// Reads a baseline file of any version.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::parse(path.as_ref(), &file::read(path.as_ref())?)
    }

    /// Writes the file atomically, in the latest version.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        file::write_atomically(path.as_ref(), &self.to_string())
    }

    pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        if file::version_of::<LATEST>(path, bytes)? < LATEST {
            return older::parse(path, bytes);
        }
        let File { entries, listings, records, .. } = file::parse(path, bytes)?;
        let mut baseline = Self { listings, ..Self::default() };
        // A merge of two branches may leave one entry twice, and neither note may be lost.
        for entry in entries {
            baseline.entries.entry(entry.key()).or_insert(entry.clone()).add_note(&entry.note);
        }
        for (number, record) in (1..).zip(records) {
            let key = (record.peer.clone(), record.profile.clone(), record.op);
            let place = format!("record {number} ({}, {}, {})", key.0, key.1, key.2);
            let fault = record.fault();
            let twice = baseline.records.insert(key, record).map(|_| "repeats an earlier one");
            if let Some(fault) = fault.or(twice) {
                return Err(Error::file(path, format!("{place} {fault}; remove it, and --accept")));
            }
        }
        Ok(baseline)
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = File {
            sigdiff: VersionUpTo,
            entries: self.entries.values().cloned().collect(),
            listings: self.listings.clone(),
            records: self.records.values().cloned().collect(),
        };
        write_value(f, &serde_json::to_value(file).map_err(|_| fmt::Error)?, "", 0)?;
        writeln!(f)
    }
}

/// One key of an entry, one row and one pinned case to a line, which is what a review wants to see.
fn write_value(f: &mut fmt::Formatter<'_>, value: &Value, key: &str, depth: usize) -> fmt::Result {
    let is_outline =
        depth <= 2 || ["behaviours", "named", "suite", "others", "pinned"].contains(&key);
    let line = (!is_outline).then(|| visible_json(value)).filter(|it| it.len() <= LONGEST_VALUE);
    let (brackets, members) = match (line, value) {
        (Some(line), _) => return f.write_str(&line),
        (_, Value::Array(items)) => ("[]", Vec::from_iter(items.iter().map(|item| ("", item)))),
        (_, Value::Object(map)) => ("{}", Vec::from_iter(map.iter().map(|(k, v)| (&**k, v)))),
        _ => return f.write_str(&visible_json(value)),
    };
    f.write_str(&brackets[..1])?;
    for (position, &(key, member)) in members.iter().enumerate() {
        write!(f, "{}\n{}", if position == 0 { "" } else { "," }, "  ".repeat(depth + 1))?;
        if value.is_object() {
            write!(f, "{}: ", visible_json(&key))?;
        }
        write_value(f, member, key, depth + 1)?;
    }
    if !members.is_empty() {
        write!(f, "\n{}", "  ".repeat(depth))?;
    }
    f.write_str(&brackets[1..])
}
