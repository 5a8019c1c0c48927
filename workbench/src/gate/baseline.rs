//! What a team has accepted: each behaviour with its note, and the record of every answer.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sigdiff_core::Standing;

use super::packed::Packed;
use super::record::Record;
use crate::case::{Answer, Case, Op};
use crate::store::Ordinary;
use crate::store::behaviour::Example;
use crate::support::named;

/// The accepted behaviours of some peers, and their recorded answers. It displays as the text of
/// its file.
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    /// By peer and id.
    pub(super) entries: BTreeMap<(String, String), Entry>,
    pub(super) listings: Vec<Listing>,
    /// By peer, profile and operation.
    pub(super) records: BTreeMap<(String, String, Op), Record>,
    /// It holds every profile, and a run picks one.
    pub(crate) is_builtin: bool,
}

/// One behaviour, for the people who review the file. Only its note is ever read back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub peer: String,
    pub behaviour: String,
    pub id: String,
    /// The peer now skips all that showed it, so nobody knows whether it is fixed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skipped: bool,
    #[serde(default)]
    pub note: String,
    pub witness: Packed<Shown>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Shown {
    pub case: Case,
    pub answer: Answer,
}

/// What a whole run reported. A later one in which no answer changed reports the same, and so
/// needs to explain nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Listing {
    pub peer: String,
    pub profiles: Vec<String>,
    pub behaviours: Vec<Summary>,
}

/// A behaviour of results, less its findings.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Summary {
    pub id: String,
    pub title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mend: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<String>,
    #[serde(with = "named")]
    pub standing: Standing,
    pub ordinary: Ordinary,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub harmful: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<Packed<Example>>,
}

impl Baseline {
    /// Only what concerns the peers that pass.
    pub(crate) fn of_peers(&self, passes: impl Fn(&str) -> bool) -> Self {
        let entries = self.entries.iter().filter(|(_, entry)| passes(&entry.peer));
        let records = self.records.iter().filter(|(_, record)| passes(&record.peer));
        Self {
            entries: entries.map(|(key, entry)| (key.clone(), entry.clone())).collect(),
            listings: self.listings.iter().filter(|it| passes(&it.peer)).cloned().collect(),
            records: records.map(|(key, record)| (key.clone(), record.clone())).collect(),
            is_builtin: self.is_builtin,
        }
    }

    pub(crate) fn entry(&self, peer: &str, id: &str) -> Option<&Entry> {
        self.entries.get(&(peer.into(), id.into()))
    }

    pub(crate) fn record(&self, peer: &str, profile: &str, op: Op) -> Option<&Record> {
        self.records.get(&(peer.into(), profile.into(), op))
    }

    pub(crate) fn records_of(&self, peer: &str) -> impl Iterator<Item = &Record> {
        self.records.values().filter(move |record| record.peer == peer)
    }

    pub(crate) fn listing(&self, peer: &str, profiles: &[String]) -> Option<&Listing> {
        self.listings.iter().find(|listing| listing.peer == peer && listing.profiles == profiles)
    }
}

impl Listing {
    pub(super) fn add(&mut self, more: &[Summary]) {
        let unknown =
            more.iter().filter(|it| self.behaviours.iter().all(|known| known.id != it.id));
        self.behaviours.extend(Vec::from_iter(unknown.cloned()));
    }
}

impl Entry {
    pub fn note(&self) -> Option<String> {
        Some(self.note.clone()).filter(|note| !note.is_empty())
    }

    pub(super) fn key(&self) -> (String, String) {
        (self.peer.clone(), self.id.clone())
    }

    pub(super) fn add_note(&mut self, note: &str) {
        // One note may be the start of another, as "Ticket 1" is of "Ticket 12".
        if !note.is_empty() && !format!(" {} ", self.note).contains(&format!(" {note} ")) {
            let separator = if self.note.is_empty() { "" } else { " " };
            self.note = [&self.note, separator, note].concat();
        }
    }
}
