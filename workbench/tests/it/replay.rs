//! `sigdiff replay`, and the committed corpora.

use crate::{Scratch, in_repository};

#[test]
fn the_corpora_pass_every_oracle() {
    Scratch::new().run("replay", &[&in_repository("corpora")]).exits(0).says(" passed, 0 failed");
}

#[test]
fn the_corpora_can_be_given_to_any_peer() {
    let results = Scratch::new().results(0, "diff --input", &[&in_repository("corpora")]);
    assert!(
        results["peers"]
            .as_array()
            .unwrap()
            .iter()
            .all(|peer| peer["compared"].as_u64() > Some(20))
    );
}

#[test]
fn the_corpora_stay_small() {
    let files = walkdir::WalkDir::new(in_repository("corpora"))
        .into_iter()
        .map(|entry| entry.unwrap().metadata().unwrap())
        .filter(|file| file.is_file());
    let sizes: Vec<_> = files.map(|file| file.len()).collect();
    assert!(sizes.len() < 2000 && sizes.iter().sum::<u64>() < 2_000_000, "{} files", sizes.len());
}

#[test]
fn it_goes_on_past_a_failure() {
    let scratch = Scratch::new();
    scratch
        .write(
            "in/a.json",
            r#"{"sigdiff":1,"cases":[{"op":"token","token":"QQ","expect":{"reject":""}}]}"#,
        )
        .write("in/crash-1", b"\xff\n");
    scratch
        .run("replay in", &[])
        .exits(1)
        .says("FAIL in/a.json: stored-answer")
        .says("1 passed, 1 failed");
}

#[test]
fn no_input_is_an_error() {
    Scratch::new().run("replay", &[]).exits(2).says("corpora");
    Scratch::new().write("corpora/README.md", "").run("replay", &[]).exits(2).says("no input");
}
