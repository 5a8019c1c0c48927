//! Lists the built-in profiles, and gives the built-in peers their versions.

use std::path::Path;
use std::{env, fs};

fn main() {
    let manifest = env::var("CARGO_MANIFEST_DIR").expect("cargo sets it");
    list_profiles(&Path::new(&manifest).join("profiles"));
    pass_on_versions(&manifest);
}

/// Every TOML file in the folder is built in, so a new profile needs no code.
fn list_profiles(folder: &Path) {
    println!("cargo::rerun-if-changed={}", folder.display());
    let entries = fs::read_dir(folder).expect("the profiles are readable");
    let files = entries.map(|entry| entry.expect("the profiles are readable").file_name());
    let mut names =
        Vec::from_iter(files.filter_map(|it| Some(it.to_str()?.strip_suffix(".toml")?.to_owned())));
    names.sort();
    let row = |name: &String| {
        let path = format!("/profiles/{name}.toml");
        format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),")
    };
    let list = Path::new(&env::var("OUT_DIR").expect("cargo sets it")).join("profiles.rs");
    fs::write(list, format!("&[{}]", String::from_iter(names.iter().map(row))))
        .expect("cargo's folder is writable");
}

/// Those in the lock file that ships with the crate.
fn pass_on_versions(manifest: &str) {
    // A package has its own lock file; a checkout has the workspace's.
    let lock = Path::new(manifest)
        .ancestors()
        .take(2)
        .map(|folder| folder.join("Cargo.lock"))
        .find(|path| path.exists());
    let Some(lock) = lock else { return };
    println!("cargo::rerun-if-changed={}", lock.display());
    let text = fs::read_to_string(lock).expect("the lock file is readable");
    // Of several versions of one crate the newest comes last, and ours is the newest.
    for (name, version) in text.lines().zip(text.lines().skip(1)) {
        if let (Some(name), Some(version)) =
            (name.strip_prefix("name = "), version.strip_prefix("version = "))
        {
            println!(
                "cargo::rustc-env=LOCKED_{}={}",
                name.trim_matches('"'),
                version.trim_matches('"')
            );
        }
    }
}
