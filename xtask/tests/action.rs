//! The step of `action.yml`, on a stand-in for the command that prints its arguments.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Output};

const PRINT_WORDS: &str = r#"printf '<%s>' "$@""#;

#[test]
fn args_are_split_as_sh_splits_them() {
    for args in [
        r#"--header "A: \"b\"""#,
        r#"--header 'A: "b\"' --name it\'s"#,
        r#"a\ b "c\d" "e\\f" "\$g" "\`" 'h'"i"j"#,
        r#"--name '' "" x"#,
        "  --cases 300 \\\n\t--name 'two\nlines' \"one \\\nline\" ",
        "--name bücher",
    ] {
        let script = format!("set -- {args}\n{PRINT_WORDS}");
        let by_sh = Command::new("sh").args(["-c", &script]).output().expect("sh starts");
        assert_eq!(words(args), String::from_utf8_lossy(&by_sh.stdout), "{args}");
    }
}

#[test]
fn nothing_is_expanded_and_a_line_break_is_a_space() {
    assert_eq!(words(r#"$HOME "$(id)" * ~ a;b"#), "<$HOME><$(id)><*><~><a;b>");
    assert_eq!(words("--all\r\n--cases \\\r\n3\n"), "<--all><--cases><3>");
}

#[test]
fn an_open_quote_is_named() {
    let output = step("--header \"A: b", "");
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("`args` opens a \""));
}

#[test]
fn a_time_to_fuzz_changes_the_command() {
    for (fuzz, start) in
        [("", "\n<diff><--html>"), ("9", "\n<fuzz><--time><9><--corpus><a b><--html>")]
    {
        assert!(String::from_utf8_lossy(&step("", fuzz).stdout).contains(start), "{fuzz}");
    }
}

/// What the command gets after the flags that the step itself adds.
fn words(args: &str) -> String {
    let output = String::from_utf8(step(args, "").stdout).expect("text");
    let (_, rest) = output.split_once("results.json>").expect("the command ran");
    rest.rsplit_once("::sigdiff-").expect("the step ended").0.to_owned()
}

fn step(args: &str, fuzz: &str) -> Output {
    let folder = tempfile::tempdir().expect("a folder");
    let stand_in = folder.path().join("sigdiff/bin/sigdiff");
    fs::create_dir_all(folder.path().join("sigdiff/bin")).expect("a folder");
    // Written by a child, since a file that this process has open for writing cannot be run.
    let write = Command::new("sh")
        .args(["-c", r#"printf '#!/bin/sh\n%s\n' "$0" >"$1""#, PRINT_WORDS])
        .arg(&stand_in)
        .status();
    assert!(write.expect("sh starts").success());
    fs::set_permissions(&stand_in, fs::Permissions::from_mode(0o755)).expect("a mode");
    Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../packaging/action.sh"))
        .current_dir(&folder)
        .env("RUNNER_TEMP", folder.path())
        .envs([("GITHUB_OUTPUT", "output"), ("GITHUB_STEP_SUMMARY", "summary")])
        .envs([
            ("PEER_CMD", ""),
            ("BASELINE", ""),
            ("ARGS", args),
            ("FUZZ", fuzz),
            ("CORPUS", "a b"),
        ])
        .output()
        .expect("bash starts")
}
