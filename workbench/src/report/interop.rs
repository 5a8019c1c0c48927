//! The table of signers by verifiers. All text that leaves here is safe to show.

use super::style::{BAD, GOOD, QUIET, STRONG, paint};
use super::summary::{grouped_by, peer_name};
use crate::campaign::Results;
use crate::store::interop::{Failure, Pairing};
use crate::support::text::brief;

pub(super) const MEANING: &str = "The share of ordinary requests that pass, from each signer (row) \
to each verifier (column), on the components and an algorithm that both support.";

pub(super) struct Table<'a> {
    pub verifiers: Vec<String>,
    /// Each signer, with a cell for each verifier that it met.
    pub rows: Vec<(String, Vec<Option<&'a Pairing>>)>,
}

impl<'a> Table<'a> {
    pub fn of(results: &'a Results) -> Option<Self> {
        let columns = grouped_by(&results.interop, |pairing| &pairing.verifier);
        let verifiers = Vec::from_iter(columns.iter().map(|column| &column[0].verifier));
        let row = |own: Vec<&'a Pairing>| {
            let cell =
                |name: &&String| own.iter().copied().find(|pairing| pairing.verifier == **name);
            (peer_name(&own[0].signer), verifiers.iter().map(cell).collect())
        };
        let rows =
            grouped_by(&results.interop, |pairing| &pairing.signer).into_iter().map(row).collect();
        let verifiers = Vec::from_iter(verifiers.iter().map(|name| peer_name(name)));
        (!verifiers.is_empty()).then_some(Self { verifiers, rows })
    }
}

/// Rounded so that only all is 100%, and only none is 0%.
pub(super) fn share(pairing: &Pairing) -> String {
    match (pairing.passed, pairing.of) {
        (_, 0) => "-".into(),
        (passed, of) => {
            let percent = u128::from(passed) * 100 / u128::from(of);
            format!("{}%", percent.max(u128::from(passed > 0)))
        }
    }
}

/// What was tried, or why nothing was.
pub(super) fn circumstances(pairing: &Pairing) -> String {
    match (&pairing.untried, pairing.profile.zip(pairing.alg.as_ref())) {
        (None, Some((profile, alg))) => {
            format!(
                "{} of {} pass, under {profile} with {}",
                pairing.passed,
                pairing.of,
                brief(alg, 40)
            )
        }
        (why, _) => {
            format!("Not tried: {}", brief(why.as_deref().unwrap_or("no request fits both"), 200))
        }
    }
}

/// Whose fault, and what it is.
pub(super) fn blame(failure: &Failure) -> String {
    format!(
        "{} as {}: {}",
        peer_name(&failure.peer),
        failure.side.name(),
        brief(&failure.title, 160)
    )
}

pub(super) fn lines(results: &Results) -> Vec<String> {
    let Some(Table { verifiers, rows }) = Table::of(results) else { return Vec::new() };
    let width = rows.iter().map(|(name, _)| name.chars().count()).fold(6, usize::max);
    let numbers = String::from_iter((1..=verifiers.len()).map(|number| format!("{number:>5}")));
    let mut lines =
        vec![MEANING.into(), String::new(), paint(STRONG, format!("{:width$}{numbers}", "signer"))];
    for (signer, cells) in &rows {
        let cell = |cell: &Option<&Pairing>| {
            let style = cell
                .filter(|it| it.of > 0)
                .map_or(QUIET, |it| if it.passed == it.of { GOOD } else { BAD });
            paint(style, format!("{:>5}", cell.map_or("-".into(), share)))
        };
        lines.push(format!("{signer:width$}{}", String::from_iter(cells.iter().map(cell))));
    }
    lines.push(String::new());
    lines.extend(
        (1..).zip(&verifiers).map(|(number, name)| paint(QUIET, format!("{number:>3}  {name}"))),
    );

    let failures = results
        .interop
        .iter()
        .flat_map(|pairing| pairing.failures.iter().map(move |it| (pairing, it)));
    let mut faults = grouped_by(failures, |(_, failure)| blame(failure));
    faults.sort_by_key(|fault| {
        std::cmp::Reverse(fault.iter().map(|(_, it)| u128::from(it.count)).sum::<u128>())
    });
    lines.extend((!faults.is_empty()).then(|| paint(STRONG, "\nAt fault")));
    for fault in faults {
        let other = |(pairing, failure): &(&Pairing, &Failure)| {
            let other = if failure.side == sigdiff_core::Role::Signer {
                &pairing.verifier
            } else {
                &pairing.signer
            };
            format!("{} ({} of {})", peer_name(other), failure.count, pairing.of)
        };
        lines.push(format!("  {}", blame(fault[0].1)));
        lines.push(paint(
            QUIET,
            format!("    fails with {}", Vec::from_iter(fault.iter().map(other)).join(", ")),
        ));
    }
    let untried =
        grouped_by(results.interop.iter().filter(|it| it.of == 0), |it| circumstances(it));
    lines.extend((!untried.is_empty()).then(String::new));
    for alike in untried {
        let pairs = match &alike[..] {
            [only] => format!("{} to {}", peer_name(&only.signer), peer_name(&only.verifier)),
            _ => format!("{} pairs", alike.len()),
        };
        lines.push(paint(QUIET, format!("{} ({pairs}).", circumstances(alike[0]))));
    }
    lines.push(String::new());
    lines
}
