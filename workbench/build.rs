//! Gives the built-in peers their versions: those in the lock file that ships with the crate.

use std::path::Path;
use std::{env, fs};

fn main() {
    let manifest = env::var("CARGO_MANIFEST_DIR").expect("cargo sets it");
    // A package has its own lock file; a checkout has the workspace's.
    let lock = Path::new(&manifest)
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
