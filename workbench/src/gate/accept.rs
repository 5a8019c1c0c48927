//! Writing a run into a baseline. An update names only what its run asked, so runs on other shards,
//! operations or peers may share the file.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::Value;

use super::baseline::{Baseline, Entry, Listing, Summary};
use super::mark::{Hash, Mark};
use super::packed::Packed;
use super::record::{Pin, Record, Witness};
use super::table::Filed;
use crate::case::{Case, Op};
use crate::suite::Number;

/// What one run has for the baseline of one peer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Update {
    pub peer: String,
    pub records: Vec<RecordUpdate>,
    /// The run's behaviours, without notes.
    pub entries: Vec<Entry>,
    pub listed: Listed,
}

/// What becomes of the stored [`Listing`].
#[derive(Clone, Debug, Default)]
pub(crate) enum Listed {
    /// The run asked all that is recorded, so its own account takes the place.
    Whole(Listing),
    /// No recorded answer changed, and these behaviours may be further ones.
    More(Vec<Summary>),
    /// It no longer holds for a record that changes. Runs then explain their answers, until a whole
    /// one is accepted.
    #[default]
    Part,
}

#[derive(Clone, Debug)]
pub(crate) struct RecordUpdate {
    pub profile: String,
    pub op: Op,
    /// The setup and terms that the answers were given under. None leaves the stored ones.
    pub asked_under: Option<(String, Option<Value>)>,
    /// The peer no longer offers the operation or the profile.
    pub is_withdrawn: bool,
    pub named: BTreeMap<String, Vec<Mark>>,
    /// None in place of an answer leaves its case without a record.
    pub answers: BTreeMap<Number, Option<Filed>>,
    /// Of all the results that the run got.
    pub hashes: BTreeMap<Number, Hash>,
    /// The pinned cases that `pins` take the place of.
    pub unpinned: Vec<Case>,
    pub pins: Vec<Pin>,
}

impl RecordUpdate {
    pub fn new(profile: &str, op: Op) -> Self {
        Self {
            profile: profile.into(),
            op,
            asked_under: None,
            is_withdrawn: false,
            named: BTreeMap::new(),
            answers: BTreeMap::new(),
            hashes: BTreeMap::new(),
            unpinned: Vec::new(),
            pins: Vec::new(),
        }
    }
}

impl Baseline {
    pub(crate) fn update(&mut self, update: &Update) {
        let Update { peer, records, entries, listed } = update;
        let before = self.of_peers(|name| name == peer);
        for change in records {
            let RecordUpdate { profile, op, .. } = change;
            let record = self.records.entry((peer.clone(), profile.clone(), *op));
            let record = record.or_insert_with(|| Record::new(peer, profile, *op));
            record.update(change);
            let is_own = |it: &Listing| it.peer == *peer && it.profiles.contains(profile);
            match listed {
                Listed::More(more) => {
                    self.listings.iter_mut().filter(|it| is_own(it)).for_each(|it| it.add(more));
                }
                Listed::Part if before.record(peer, profile, *op) == Some(record) => {}
                _ => self.listings.retain(|it| !is_own(it)),
            }
        }
        self.records.retain(|_, record| !record.is_empty() || !record.pinned.is_empty());
        if let Listed::Whole(listing) = listed {
            self.listings.push(listing.clone());
            self.listings.sort_by_cached_key(|it| (it.peer.clone(), it.profiles.clone()));
        }
        self.update_entries(peer, entries, &before, matches!(listed, Listed::Whole(_)));
    }

    fn update_entries(&mut self, peer: &str, entries: &[Entry], before: &Self, is_whole: bool) {
        let witnesses = |baseline: &Self| {
            let all = baseline.records_of(peer).flat_map(Record::witnesses);
            Vec::from_iter(all.map(|(pin, witness)| (pin.clone(), witness.clone())))
        };
        let (then, now) = (witnesses(before), witnesses(self));
        let shown = BTreeSet::from_iter(now.iter().map(|(_, witness)| &witness.of));
        for entry in entries.iter().filter(|entry| shown.contains(&entry.id)) {
            let stored = self.entries.entry(entry.key()).or_insert_with(|| entry.clone());
            // Each profile has a witness of its own, and the entry must not change with every run.
            let case = &stored.witness.0.case;
            let is_stale =
                now.iter().all(|(pin, witness)| witness.of != entry.id || pin.case != *case);
            if is_stale || (is_whole && case.profile == entry.witness.0.case.profile) {
                *stored = Entry { note: stored.note.clone(), ..entry.clone() };
            }
        }
        for (old_pin, old) in &then {
            let note = before.entry(peer, &old.of).map_or("", |entry| &entry.note);
            let heirs = now.iter().filter(|(pin, new)| is_same_finding((old_pin, old), (pin, new)));
            for (_, new) in heirs {
                let entry = self.entries.get_mut(&(peer.into(), new.of.clone()));
                entry.into_iter().for_each(|entry| entry.add_note(note));
            }
            if !shown.contains(&old.of) {
                self.entries.remove(&(peer.into(), old.of.clone()));
            }
        }
        for entry in
            self.entries.values_mut().filter(|it| it.peer == peer && shown.contains(&it.id))
        {
            let mut pins = now.iter().filter(|(_, witness)| witness.of == entry.id);
            entry.skipped = pins.all(|(pin, _)| pin.is_skipped());
        }
    }
}

/// A finding keeps its name when it gains a reading, or moves to another behaviour.
fn is_same_finding((old_pin, old): (&Pin, &Witness), (pin, new): (&Pin, &Witness)) -> bool {
    let is_same_check = pin.case.change().is_some() && pin.case.change() == old_pin.case.change();
    let name = |witness: &Witness| witness.reading.as_ref().map(|reading| reading.name());
    let is_namesake = old.key("", &old_pin.case) == new.key("", &pin.case);
    is_same_check || (is_namesake && (old.reading.is_none() || name(old) == name(new)))
}

impl Record {
    fn update(&mut self, update: &RecordUpdate) {
        if update.is_withdrawn {
            self.forget_answers();
        }
        if let Some((setup, terms)) = &update.asked_under {
            if (setup, terms) != (&self.setup, &self.terms) {
                self.forget_answers();
            }
            (self.setup, self.terms) = (setup.clone(), terms.clone());
        }
        let mut named = self.named();
        named.extend(update.named.clone());
        self.set_named(named);
        let mut table = self.table();
        table.update(&update.answers, &update.hashes);
        self.set_table(&table);

        let unpinned = HashSet::<&Case>::from_iter(&update.unpinned);
        self.pinned.retain(|pin| !unpinned.contains(&pin.0.case));
        for pin in &update.pins {
            self.pin(pin.clone());
        }
        self.sort_pins();
    }

    /// Another shard may have pinned the same case, or another one for the same finding.
    pub(super) fn pin(&mut self, mut pin: Pin) {
        let identity = |case, witness: &Witness| (witness.key("", case), witness.reading.clone());
        let live = self.witnesses().filter(|(other, _)| !other.is_skipped() && !pin.is_skipped());
        let known = Vec::from_iter(live.map(|(other, witness)| identity(&other.case, witness)));
        let case = pin.case.clone();
        pin.shows.retain(|witness| !known.contains(&identity(&case, witness)));
        match self.pinned.iter_mut().find(|other| other.0.case == pin.case) {
            Some(Packed(other)) => {
                other.shows.extend(pin.shows);
                if !pin.answer.is_empty() {
                    other.answer = pin.answer;
                }
            }
            None => self.pinned.push(Packed(pin)),
        }
    }

    /// One behaviour's witnesses stand together.
    pub(super) fn sort_pins(&mut self) {
        self.pinned.sort_by_cached_key(|Packed(pin)| {
            let behaviour = pin.shows.first().map(|witness| witness.of.clone());
            (behaviour.is_none(), behaviour, pin.case.to_string())
        });
    }
}
