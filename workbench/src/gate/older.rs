//! Baselines of versions 1 and 2. They have an entry for each cause, and no record of the suite.

use std::path::Path;

use serde::Deserialize;
use sigdiff_core::Profile;

use super::baseline::{Baseline, Entry, Shown};
use super::mark::Mark;
use super::packed::Packed;
use super::record::{Pin, Record, Witness};
use crate::case::{Answer, Case, Op};
use crate::judge::{Asked, Reply};
use crate::readings::Applied;
use crate::store::Kind;
use crate::store::file::{self, VersionUpTo};
use crate::support::error::Error;
use crate::support::named::{self, ByName};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "sigdiff")]
    _version: VersionUpTo<2>,
    entries: Vec<Row>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    peer: String,
    #[serde(with = "named")]
    op: Op,
    profiles: Vec<ByName<Profile>>,
    /// Version 1 has none.
    behaviour: Option<String>,
    reading: Option<Applied>,
    cause: Option<String>,
    part: Option<String>,
    kind: Kind,
    rule: Option<String>,
    #[serde(default)]
    skipped: bool,
    #[serde(default)]
    note: String,
    witness: Probe,
    #[serde(default)]
    probes: Vec<Probe>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Probe {
    case: Case,
    answer: Answer,
    second_answer: Option<Answer>,
}

/// The rows of one behaviour become one entry, and every witness and probe a pinned case.
pub(super) fn parse(path: &Path, bytes: &[u8]) -> Result<Baseline, Error> {
    let File { entries: rows, .. } = file::parse(path, bytes)?;
    let mut baseline = Baseline::default();
    for (number, row) in (1..).zip(&rows) {
        let mut probes = std::iter::once(&row.witness).chain(&row.probes);
        if row.profiles.is_empty() || probes.any(|probe| probe.case.op() != row.op) {
            let place = format!("{}, {}", row.peer, row.cause.as_deref().unwrap_or("no cause"));
            let fault = "has no profile, or a case of another operation";
            return Err(Error::file(path, format!("entry {number} ({place}) {fault}")));
        }
        let entry = row.entry();
        let stored = baseline.entries.entry(entry.key()).or_insert(entry);
        stored.add_note(&row.note);
        stored.skipped &= row.skipped;
        for &ByName(profile) in &row.profiles {
            let record = baseline.records.entry((row.peer.clone(), profile.name().into(), row.op));
            let record = record.or_insert_with(|| Record::new(&row.peer, profile.name(), row.op));
            record.pin(Pin { shows: vec![row.witness()], ..row.pin(&row.witness, profile) });
            row.probes.iter().for_each(|probe| record.pin(row.pin(probe, profile)));
        }
    }
    baseline.records.values_mut().for_each(Record::sort_pins);
    Ok(baseline)
}

impl Row {
    fn title(&self) -> String {
        let cause = self.cause.as_deref().or(self.part.as_deref()).unwrap_or("any input");
        self.behaviour.clone().unwrap_or_else(|| format!("{} {}: {cause}", self.op, self.kind))
    }

    fn entry(&self) -> Entry {
        let Probe { case, answer, .. } = &self.witness;
        Entry {
            peer: self.peer.clone(),
            behaviour: self.title(),
            id: self.title(),
            skipped: self.skipped,
            note: String::new(),
            witness: Packed(Shown { case: case.clone(), answer: answer.clone() }),
        }
    }

    fn witness(&self) -> Witness {
        Witness {
            of: self.title(),
            cause: self.cause.clone(),
            part: self.part.clone(),
            reading: self.reading.clone(),
            kind: self.kind,
            rule: self.rule.clone(),
            required: false,
            listed: None,
            partner: None,
            partner_actual: None,
            actual: None,
        }
    }

    fn pin(&self, probe: &Probe, profile: Profile) -> Pin {
        let asked = Asked::new(probe.case.with_profile(profile));
        let reply = Reply { actual: probe.answer.clone(), rival: probe.second_answer.clone() };
        // These files do not say under which readings a signature held, and of a skipped entry they
        // have the last real answer. Neither is a record.
        let is_recorded = self.op.signed_role().is_none() && !self.skipped;
        Pin {
            answer: Vec::from_iter(is_recorded.then(|| Mark::of(&asked, &reply))),
            was: Some(reply.actual),
            ..Pin::new(asked.case)
        }
    }
}
