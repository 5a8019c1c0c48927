//! The headline of `docs/detection.md`.

use std::fmt::Write as _;

use anyhow::Result;
use serde::Deserialize;

use super::trial::Trial;

/// Why a mutant is green by default.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Label {
    /// No caller can get another verdict or signature from it.
    Equivalent,
    /// Only an option, function or result that the adapter does not use shows it.
    Unreachable,
    /// Its changed answers are the right ones.
    Fix,
    /// A request would show it.
    Gap,
}

pub struct Row {
    pub package: String,
    pub sites: usize,
    pub mutants: Vec<Measured>,
}

pub struct Measured {
    pub trial: Trial,
    pub fails_own_tests: Option<bool>,
    pub label: Option<Label>,
}

pub fn write(rows: &[Row]) -> Result<String> {
    let mut page = String::from(
        "\n| Library | Sites | Mutants | Changed an answer | Of those, red with `--fail-on change` \
         | Of those, red by default | Not equivalent | Of those, red | Of those, failing its own tests |\n\
         |---|--:|--:|--:|--:|--:|--:|--:|--:|\n",
    );
    for row in rows {
        page += &line(&row.package, row.sites, &Vec::from_iter(&row.mutants));
    }
    let all = Vec::from_iter(rows.iter().flat_map(|row| &row.mutants));
    page += &line("All", rows.iter().map(|row| row.sites).sum(), &all);

    let count = |holds: &dyn Fn(&Measured) -> bool| all.iter().filter(|it| holds(it)).count();
    let labelled = |label| count(&|it| it.label == Some(label));
    let red = count(&|it| it.trial.red_by_default);
    let not_equivalent = all.len() - labelled(Label::Equivalent);
    writeln!(page, "\n| Red by default | Count | Share |\n|---|--:|--:|")?;
    for (what, of) in [
        ("Of all mutants", all.len()),
        ("Of those that are not equivalent", not_equivalent),
        ("Of those that the adapter can also reach", not_equivalent - labelled(Label::Unreachable)),
    ] {
        writeln!(page, "| {what} | {red} of {of} | {}% |", red * 100 / of.max(1))?;
    }
    writeln!(
        page,
        "\nGreen mutants by label: {} equivalent, {} unreachable, {} fix, {} gap. \
         Red with no change that the tee could see: {}.",
        labelled(Label::Equivalent),
        labelled(Label::Unreachable),
        labelled(Label::Fix),
        labelled(Label::Gap),
        count(&|it| it.trial.red_by_default && !it.trial.changed_an_answer),
    )?;
    Ok(page)
}

fn line(name: &str, sites: usize, mutants: &[&Measured]) -> String {
    let changed = Vec::from_iter(mutants.iter().filter(|it| it.trial.changed_an_answer));
    let real = Vec::from_iter(mutants.iter().filter(|it| it.label != Some(Label::Equivalent)));
    let own_tests =
        real.iter().map(|it| it.fails_own_tests.map(usize::from)).sum::<Option<usize>>();
    format!(
        "| {name} | {sites} | {} | {} | {} | {} | {} | {} | {} |\n",
        mutants.len(),
        changed.len(),
        changed.iter().filter(|it| it.trial.red_on_change).count(),
        changed.iter().filter(|it| it.trial.red_by_default).count(),
        real.len(),
        real.iter().filter(|it| it.trial.red_by_default).count(),
        own_tests.map_or("-".into(), |count| count.to_string()),
    )
}
