//! The table of signers by verifiers. All text that leaves here is safe to show.

use super::style::{BAD, GOOD, QUIET, STRONG, paint};
use super::summary::{grouped_by, peer_name};
use crate::campaign::Results;
use crate::store::interop::{Failure, Pairing};
use crate::support::text::brief;

pub(super) const MEANING: &str = "The share of ordinary requests that pass, from each signer (row) \
    to each verifier (column). The signer is asked for what the verifier demands.";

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

pub(super) fn circumstances(pairing: &Pairing) -> String {
    if let Some(why) = &pairing.untried {
        return format!("Not tried: {}", brief(why, 200));
    }
    let profile = pairing.profile.map(|profile| format!(", under {profile}")).unwrap_or_default();
    let alg =
        pairing.alg.as_ref().map(|alg| format!(" with {}", brief(alg, 40))).unwrap_or_default();
    format!("{} of {} pass{profile}{alg}", pairing.passed, pairing.of)
}

/// Whose fault, and what it is.
pub(super) fn blame(failure: &Failure) -> String {
    let title = brief(&failure.title, 160);
    match failure.peer.as_ref().zip(failure.side) {
        Some((peer, side)) => format!("{} as {}: {title}", peer_name(peer), side.name()),
        None => title,
    }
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

    lines.extend(reasons(results, "At fault", |failure| failure.peer.is_some()));
    lines.extend(reasons(results, "Nobody at fault", |failure| failure.peer.is_none()));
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

/// Each reason once, the commonest first, with the pairs that fail for it.
fn reasons(results: &Results, heading: &str, is_meant: fn(&Failure) -> bool) -> Vec<String> {
    let failures = results
        .interop
        .iter()
        .flat_map(|pairing| pairing.failures.iter().map(move |it| (pairing, it)));
    let mut reasons = grouped_by(failures.filter(|(_, it)| is_meant(it)), |(_, it)| blame(it));
    reasons.sort_by_key(|alike| {
        std::cmp::Reverse(alike.iter().map(|(_, it)| u128::from(it.count)).sum::<u128>())
    });
    let mut lines =
        Vec::from_iter((!reasons.is_empty()).then(|| paint(STRONG, format!("\n{heading}"))));
    for alike in reasons {
        let pair = |(pairing, failure): &(&Pairing, &Failure)| {
            let [signer, verifier] =
                [&pairing.signer, &pairing.verifier].map(|name| peer_name(name));
            let who = match failure.side {
                Some(sigdiff_core::Role::Signer) => format!("to {verifier}"),
                Some(_) => format!("from {signer}"),
                None => format!("{signer} to {verifier}"),
            };
            format!("{who} ({} of {})", failure.count, pairing.of)
        };
        lines.push(format!("  {}", blame(alike[0].1)));
        lines.push(paint(
            QUIET,
            format!("    {}", Vec::from_iter(alike.iter().map(pair)).join(", ")),
        ));
    }
    lines
}
