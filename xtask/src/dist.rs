//! Packages for this machine that install without Rust: a wheel, and two npm tarballs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use xshell::{Shell, cmd};

use crate::repo;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub struct Args {
    /// Package a debug build, to try the packaging itself
    #[arg(long)]
    debug: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let shell = repo::shell()?;
    let (out, work) = (repo::target().join("dist"), tempfile::tempdir()?);
    shell.remove_path(&out)?;
    shell.create_dir(&out)?;

    let wheel = wheel(&shell, args, &out, work.path())?;
    let unpacked = work.path().join("wheel");
    cmd!(shell, "python3 -m zipfile --extract {wheel} {unpacked}").quiet().run()?;
    let program = unpacked.join(format!("sigdiff-{VERSION}.data/scripts/sigdiff"));
    npm_program(&shell, &program, &out, &work.path().join("program"))?;
    npm_library(&shell, &out, &work.path().join("library"))?;

    repo::files_in(&out).iter().for_each(|file| println!("{}", file.display()));
    Ok(())
}

fn wheel(shell: &Shell, args: &Args, out: &Path, work: &Path) -> Result<PathBuf> {
    // Copies, since maturin takes no link for a module.
    let folder = work.join("python");
    let project = shell.read_file("packaging/pyproject.toml")?;
    let root = shell.current_dir().display().to_string();
    shell.write_file(folder.join("pyproject.toml"), project.replace("REPOSITORY", &root))?;
    shell.write_file(folder.join("sigdiff/py.typed"), "")?;
    shell.copy_file("workbench/adapters/python/protocol.py", folder.join("sigdiff/__init__.py"))?;
    shell.copy_file("workbench/adapters/python/places.py", folder.join("sigdiff"))?;
    add_licences(shell, &folder)?;
    let _inside = shell.push_dir(folder);
    let maturin = project.split('"').find(|text| text.starts_with("maturin=="));
    let maturin = maturin.context("pyproject.toml pins no maturin")?;
    let tools = work.join("tools");
    cmd!(shell, "python3 -m venv {tools}").quiet().run()?;
    cmd!(shell, "{tools}/bin/pip install --quiet --disable-pip-version-check {maturin}")
        .quiet()
        .run()?;
    let release: &[_] = if args.debug { &[] } else { &["--release", "--strip"] };
    cmd!(shell, "{tools}/bin/maturin build --locked {release...} --out {out}")
        .env("CARGO_TARGET_DIR", repo::target())
        .quiet()
        .run()?;
    repo::files_in(out).pop().context("maturin built no wheel")
}

/// The package that holds the program. It has no `os` or `cpu`: npm would refuse it on another
/// platform, and with it every lock file that lists it. The launcher picks by name.
fn npm_program(shell: &Shell, program: &Path, out: &Path, folder: &Path) -> Result<()> {
    let os = cmd!(shell, "node --print process.platform").read()?;
    let cpu = cmd!(shell, "node --print process.arch").read()?;
    let name = format!("sigdiff-{os}-{cpu}");
    shell.create_dir(folder)?;
    shell.copy_file(program, folder)?;
    cmd!(shell, "chmod 755 {folder}/sigdiff").quiet().run()?;
    let description = format!("The sigdiff command for {os} on {cpu}");
    pack(shell, json!({"name": name, "description": description}), out, folder)
}

/// The package `sigdiff`: the adapters' own `serve` with its types, and the command's launcher.
/// It is the same on every platform.
fn npm_library(shell: &Shell, out: &Path, folder: &Path) -> Result<()> {
    shell.create_dir(folder)?;
    for file in [
        "packaging/npm/package.json",
        "packaging/npm/command.mjs",
        "workbench/adapters/node/index.mjs",
        "workbench/adapters/node/places.mjs",
        "workbench/adapters/node/protocol.mjs",
    ] {
        shell.copy_file(file, folder)?;
    }
    let mut manifest: Value = serde_json::from_str(&shell.read_file(folder.join("package.json"))?)?;
    {
        let _inside = shell.push_dir(folder);
        cmd!(shell, "npm install --include=dev --ignore-scripts --no-audit --no-fund --silent")
            .quiet()
            .run()?;
        cmd!(shell, "node_modules/.bin/tsc --checkJs --strict --skipLibCheck --module nodenext --declaration --emitDeclarationOnly index.mjs")
            .quiet()
            .run()?;
    }
    manifest.as_object_mut().context("package.json is no object")?.remove("devDependencies");
    pack(shell, manifest, out, folder)
}

fn pack(shell: &Shell, mut manifest: Value, out: &Path, folder: &Path) -> Result<()> {
    manifest["version"] = VERSION.into();
    manifest["license"] = env!("CARGO_PKG_LICENSE").into();
    shell.write_file(folder.join("package.json"), serde_json::to_string_pretty(&manifest)?)?;
    add_licences(shell, folder)?;
    let _inside = shell.push_dir(folder);
    Ok(cmd!(shell, "npm pack --loglevel=error --pack-destination {out}")
        .quiet()
        .ignore_stdout()
        .run()?)
}

fn add_licences(shell: &Shell, folder: &Path) -> Result<()> {
    let mut licences = ["LICENSE-MIT", "LICENSE-APACHE"].into_iter();
    Ok(licences.try_for_each(|licence| shell.copy_file(licence, folder))?)
}
