//! Each hop's table in `docs/servers.md`.

use anyhow::Result;

use super::{Behaviour, Measured};
use crate::repo;

/// Rewrites the table, or fails if it is stale. It has what breaks ordinary requests or does harm.
pub fn sync(measured: &Measured, rewrite: bool) -> Result<()> {
    let Measured { hop, version, usual, safe } = measured;
    let mut lines =
        vec![format!("### {} {version}", hop.name).trim_end().to_owned(), String::new()];
    let mut titles = Vec::new();
    for behaviour in usual.iter().chain(safe).filter(|it| it.harmful || it.ordinary.failed > 0) {
        titles.extend((!titles.contains(&&behaviour.title)).then_some(&behaviour.title));
    }
    lines.push(match titles.is_empty() {
        true => "Neither setup breaks an ordinary request, or lets a changed one through.".into(),
        false => "| Behaviour | Usual | Safe |\n|---|---|---|".into(),
    });
    for title in titles {
        let [usual, safe] = [usual, safe]
            .map(|all| all.iter().find(|it| it.title == *title).map(cell).unwrap_or_default());
        let title = title.replace('|', "\\|").replace('<', "&lt;");
        lines.push(format!("| {title} | {usual} | {safe} |"));
    }
    repo::sync_section(
        "docs/servers.md",
        &format!("hops {}", hop.name),
        &(lines.join("\n") + "\n"),
        rewrite,
    )
}

fn cell(behaviour: &Behaviour) -> String {
    let (failed, of) = (behaviour.ordinary.failed, behaviour.ordinary.of);
    let share = format!("{:.1}%", 100.0 * failed as f64 / of as f64);
    match (failed, behaviour.harmful) {
        (0, true) => "harmful".into(),
        (0, false) => "rare".into(),
        (_, true) => format!("{share}, harmful"),
        (_, false) => share,
    }
}
