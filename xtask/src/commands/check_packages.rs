//! `cargo xtask check-packages`, which tries the crates as a user gets them.
//!
//! 1. It packages every published crate, and separately commits the working tree to a temporary git repository.
//! 2. For each of those two sources it writes a crate outside the checkout, whose `main.rs` is the README's first
//!    program, and runs that crate on the oldest supported Rust.
//! 3. It checks that the scan crate depends on no other primitive.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::cargo::{Program, cargo, root, target};
use crate::process::Run;
use crate::tools::adapter;
use crate::tools::rust::Toolchain;
use crate::workspace::{self, RUST_VERSION, VERSION};

/// Package the crates, then run the README's first program from the packages and from a git URL
#[derive(clap::Args)]
pub(crate) struct Args {}

const LICENSES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

pub(crate) fn run(_: Args) -> Result<()> {
    let packages = workspace::published()?;
    let environment = adapter::ensure(Program::new("adapter"))?;
    let toolchain = Toolchain::oldest()?.unwrap_or_else(|| {
        eprintln!(
            "Rust {RUST_VERSION} is not installed, so this uses your own Rust. \
             To test the oldest one, run `rustup toolchain install {RUST_VERSION}`."
        );
        Toolchain::Current
    });
    let outside = tempfile::tempdir()?;
    let outside = outside.path();
    let sources =
        [("packages", from_packages(&packages, outside)?), ("git", from_git(&packages, outside)?)];
    for (source, dependencies) in sources {
        let user = outside.join(format!("user-of-{source}"));
        write_user_crate(&user, &dependencies)?;
        let mut run = toolchain.cargo("run")?;
        run.current_dir(&user).arg("--target-dir").arg(target().join("other-toolchain"));
        run.envs(environment.clone()).run()?;
        println!("The README's first program runs from {source}.");
    }
    scan_stands_alone()
}

/// Packages the crates, unpacks them in `outside`, and returns the lines of a `Cargo.toml` that depend on them.
fn from_packages(packages: &[String], outside: &Path) -> Result<String> {
    // Cargo's own verification only builds each package, which the user's crate does anyway.
    let chosen = packages.iter().flat_map(|name| ["--package", name]);
    cargo("package --no-verify --allow-dirty").args(chosen).run()?;
    let (mut dependencies, mut patches) = (String::new(), String::new());
    for name in packages {
        let archive = target().join(format!("package/{name}-{VERSION}.crate"));
        Command::new("tar").arg("-xzf").arg(archive).current_dir(outside).run()?;
        let unpacked = outside.join(format!("{name}-{VERSION}"));
        ensure!(unpacked.join("README.md").exists(), "{name} has no README.md");
        for license in LICENSES {
            let is_copy =
                fs::read(unpacked.join(license)).ok() == Some(fs::read(root().join(license))?);
            ensure!(is_copy, "{name} needs a copy of {license}");
        }
        dependencies += &format!("{name} = \"{VERSION}\"\n");
        patches += &format!("{name} = {{ path = \"../{name}-{VERSION}\" }}\n");
    }
    Ok(format!("{dependencies}\n[patch.crates-io]\n{patches}"))
}

/// Commits the working tree to a new repository in `outside`, and returns the lines of a `Cargo.toml` that depend on
/// the crates in it.
fn from_git(packages: &[String], outside: &Path) -> Result<String> {
    let repository = outside.join("upsweep.git");
    Command::new("git").args(["init", "--quiet", "--bare"]).arg(&repository).run()?;
    let identity = "-c user.name=xtask -c user.email= -c commit.gpgsign=false";
    for step in ["add --all", &format!("{identity} commit --quiet --no-verify -m Snapshot")] {
        let mut git = Command::new("git");
        git.current_dir(root()).env("GIT_DIR", &repository).env("GIT_WORK_TREE", root());
        git.env_remove("GIT_INDEX_FILE").args(step.split(' ')).run()?;
    }
    let url = format!("file://{}", repository.display());
    Ok(packages.iter().map(|name| format!("{name} = {{ git = {url:?} }}\n")).collect())
}

/// Writes a crate in `folder` that has the README's first program and the given lines of `dependencies`.
fn write_user_crate(folder: &Path, dependencies: &str) -> Result<()> {
    let readme = fs::read_to_string(root().join("README.md")).context("README.md")?;
    let program = first_rust_block(&readme).context("README.md has no Rust block")?;
    fs::create_dir_all(folder.join("src"))?;
    fs::write(folder.join("src/main.rs"), program)?;
    // The lock file pins the third-party crates, so that a new release of one of them cannot fail this check.
    fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    let manifest = format!(
        "[package]\nname = \"user\"\nedition = \"2024\"\n\n[workspace]\n\n\
         [profile.dev]\ndebug = false\n\n[dependencies]\n{dependencies}"
    );
    Ok(fs::write(folder.join("Cargo.toml"), manifest)?)
}

fn first_rust_block(markdown: &str) -> Option<String> {
    let lines = markdown.lines().skip_while(|line| !line.starts_with("```rust")).skip(1);
    let lines: Vec<_> = lines.take_while(|line| !line.starts_with("```")).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// Checks that a user who depends on the scan alone builds no other primitive but the transform. That small crate's job
/// evaluates the maps and predicates over views that do not fit the scan's own kernels.
fn scan_stands_alone() -> Result<()> {
    let tree = cargo("tree --package upsweep-scan --edges no-dev --prefix none").read()?;
    let names = tree.lines().filter_map(|line| line.split(' ').next()?.strip_prefix("upsweep-"));
    for name in names {
        let is_base = ["scan", "transform", "kernels", "shaders", "slicing"].contains(&name);
        ensure!(is_base, "upsweep-scan must not depend on upsweep-{name}");
    }
    Ok(())
}
