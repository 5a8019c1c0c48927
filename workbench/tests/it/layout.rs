//! The folders of `src` form layers, so there is no import cycle.

use std::path::Path;

/// A folder imports only from those before it.
const LAYERS: &[&str] = &[
    "support",
    "case",
    "http",
    "signing",
    "profile",
    "traits",
    "judge",
    "readings",
    "verify",
    "generate",
    "selfcheck",
    "store",
    "suite",
    "peer",
    "gate",
    "explain",
    "input",
    "fuzz",
    "campaign",
    "report",
];

#[test]
fn the_gate_cannot_see_how_findings_are_explained() {
    let position = |name| LAYERS.iter().position(|layer| *layer == name).unwrap();
    assert!(position("gate") < position("explain"));
}

#[test]
fn a_folder_imports_only_from_those_before_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut wrong = Vec::new();
    for (position, layer) in LAYERS.iter().enumerate() {
        let files = walkdir::WalkDir::new(source.join(layer)).into_iter().flatten();
        for file in files.filter(|entry| entry.file_type().is_file()) {
            let text = std::fs::read_to_string(file.path()).unwrap();
            for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
                let is_allowed =
                    |path: &str| LAYERS[..=position].iter().any(|layer| path.starts_with(layer));
                if !line.split("crate::").skip(1).all(is_allowed) {
                    wrong.push(format!("{}: {line}", file.path().display()));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
