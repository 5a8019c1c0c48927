//! `--baseline` and `--accept`: reading the file, and writing a run into it.

use std::path::Path;

use crate::campaign::Results;
use crate::gate::Baseline;
use crate::report::style::{counted, grouped};
use crate::store::file;
use crate::support::error::Error;
use crate::support::text::visible;

pub(super) fn load(path: &Path, accept: bool) -> Result<Baseline, Error> {
    if accept {
        file::check_writable(path)?;
    }
    match path.try_exists() {
        Ok(false) if accept => Ok(Baseline::default()),
        Ok(false) => Err(Error::file(path, "there is no such baseline; add --accept to create it")),
        _ => Baseline::load(path),
    }
}

/// Writes the run into the file, and says in a sentence what that did.
pub(super) fn write(path: &Path, results: &Results) -> Result<String, Error> {
    // Read again: another run may have written to it meanwhile.
    let _lock = file::lock(path)?;
    let mut baseline = load(path, true)?;
    baseline.accept(results);
    baseline.save(path)?;
    let records = results.peers.iter().flat_map(|peer| baseline.records_of(&peer.name));
    let answers = records.map(|record| record.len() + record.pins().count()).sum::<usize>();
    Ok(format!(
        "Accepted {} into {}, and dropped {} fixed. It records {} answers.",
        counted(results.new_findings().count(), "new finding"),
        visible(&path.to_string_lossy()),
        results.fixed.len(),
        grouped(answers as u64)
    ))
}
