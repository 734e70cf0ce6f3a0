//! Gets programs and libraries in one of three ways: by installing system packages, by unpacking Debian's packages
//! into the cache without root, or by making an environment of conda-forge's packages in the cache.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use super::cache;
use crate::process::{Run, is_installed};

/// The packages that provide one tool, as each package manager names them. Names are separated by spaces.
pub(crate) struct SystemPackages {
    /// The tool's name in messages.
    pub(crate) what: &'static str,
    pub(crate) apt: &'static str,
    pub(crate) dnf: &'static str,
    pub(crate) pacman: &'static str,
}

impl SystemPackages {
    /// Returns the path of `program`, and first installs these packages if it is not on the `PATH`.
    pub(crate) fn provide(&self, program: &str) -> Result<PathBuf> {
        if !is_installed(program) {
            self.install()?;
        }
        which::which(program).with_context(|| format!("{} has no `{program}`", self.what))
    }

    /// Installs the packages if the user is root or agrees to it. Otherwise the error gives the command to run.
    pub(crate) fn install(&self) -> Result<()> {
        let steps = if is_installed("apt-get") {
            let install = format!("apt-get install -y -qq --no-install-recommends {}", self.apt);
            vec!["apt-get update -qq".to_owned(), install]
        } else if is_installed("dnf") {
            vec![format!("dnf install -y {}", self.dnf)]
        } else if is_installed("pacman") {
            vec![format!("pacman -S --needed --noconfirm {}", self.pacman)]
        } else {
            bail!("install {} (on Debian: sudo apt-get install {})", self.what, self.apt);
        };
        let sudo = if is_root() { "" } else { "sudo " };
        let steps: Vec<_> = steps.iter().map(|step| format!("{sudo}{step}")).collect();
        let line = steps.join(" && ");
        ensure!(
            is_root() || agrees(&format!("Install {} with `{line}`?", self.what))?,
            "{} is missing. Install it with:\n    {line}",
            self.what
        );
        // A package manager fails if another is running, and steps of CI run at the same time.
        let _lock = cache::lock("system-packages")?;
        eprintln!("Installing {} as a system package.", self.what);
        let done = Command::new("sh").args(["-c", &line]).run();
        done.with_context(|| format!("cannot install {} with:\n    {line}\n", self.what))
    }

    /// Unpacks Debian's packages into the cache as the tool `name`, with the dependencies that the system lacks, and
    /// returns their folder. This needs no root, and changes nothing outside the cache. `suite` names a suite to
    /// prefer to the system's own, such as the backports.
    pub(crate) fn unpack(&self, name: &str, suite: Option<&str>) -> Result<PathBuf> {
        ensure!(is_installed("apt-get"), "there is no apt-get");
        // The packages work only on the release that they were built for, and the cache may outlive that.
        let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
        let recipe = format!("{} {suite:?} {release}", self.apt);
        cache::fetch(name, &recipe, |folder| self.unpack_into(folder, suite))
    }

    fn unpack_into(&self, folder: &Path, suite: Option<&str>) -> Result<()> {
        let state = folder.join("apt");
        let mut sources = None;
        if let Some(suite) = suite {
            // The suite comes from the same mirror as the system's own release.
            let release = format!(" {}", suite.split('-').next().unwrap_or(suite));
            let known = apt_repositories()?;
            let mirror = known.iter().find_map(|line| line.strip_suffix(&release));
            let mirror = mirror.context("apt knows no Debian mirror")?;
            sources = Some(format!("deb {mirror} {suite} main\n"));
        }
        let apt = || private_apt(&state, sources.as_deref());
        apt()?.arg("update").run()?;
        let download = ["install", "--download-only", "--reinstall", "--no-install-recommends"];
        let suite = suite.map(|suite| format!("--target-release={suite}"));
        apt()?.args(download).args(suite).args(self.apt.split(' ')).run()?;
        for archive in fs::read_dir(state.join("archives"))? {
            let archive = archive?.path();
            if archive.extension().is_some_and(|extension| extension == "deb") {
                Command::new("dpkg-deb").arg("-x").arg(archive).arg(folder).run()?;
            }
        }
        Ok(fs::remove_dir_all(state)?)
    }
}

/// Returns the repositories that the system's apt takes packages from, each as `URI RELEASE`.
fn apt_repositories() -> Result<BTreeSet<String>> {
    let query = ["indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE)"];
    Ok(Command::new("apt-get").args(query).read()?.lines().map(str::to_owned).collect())
}

/// Returns an `apt-get` command that keeps its lists and downloads in `state`, and so needs no root. If `sources` is
/// given, it replaces the system's `sources.list`.
fn private_apt(state: &Path, sources: Option<&str>) -> Result<Command> {
    for part in ["lists/partial", "archives/partial"] {
        fs::create_dir_all(state.join(part))?;
    }
    let mut apt = Command::new("apt-get");
    apt.args(["-qq", "-o", "Debug::NoLocking=1", "-o", "APT::Sandbox::User=root"]);
    apt.arg(format!("-oDir::State::Lists={}", state.join("lists").display()));
    apt.arg(format!("-oDir::Cache={}", state.display()));
    if let Some(sources) = sources {
        let list = state.join("more.list");
        fs::write(&list, sources)?;
        apt.arg(format!("-oDir::Etc::SourceList={}", list.display()));
    }
    Ok(apt)
}

/// Downloads the files of the distribution's source `package` into `folder`.
pub(crate) fn download_source(package: &str, folder: &Path) -> Result<()> {
    let mut own = apt_repositories()?;
    // Only the distribution's own repositories are asked, because third-party ones may have no source packages.
    own.retain(|it| it.contains("/debian") || it.contains("/ubuntu"));
    let sources = Vec::from_iter(own.iter().map(|it| format!("deb-src {it} main\n"))).concat();
    let apt = || -> Result<Command> {
        let mut apt = private_apt(&folder.join("apt"), Some(&sources))?;
        apt.arg("-oDir::Etc::SourceParts=-").current_dir(folder);
        Ok(apt)
    };
    apt()?.arg("update").run()?;
    apt()?.args(["source", "--download-only", package]).run()
}

/// Returns the folder of shared libraries in a Debian file tree whose root is `folder`.
pub(crate) fn debian_libraries(folder: &Path) -> PathBuf {
    folder.join(format!("usr/lib/{}-linux-gnu", env::consts::ARCH))
}

fn conda() -> Option<&'static str> {
    ["micromamba", "mamba", "conda"].into_iter().find(|program| is_installed(program))
}

/// Whether [`conda_environment`] can work here.
pub(crate) fn has_conda() -> bool {
    cfg!(unix) && conda().is_some()
}

/// Returns the folder of a conda environment with conda-forge's `packages`, and fetches it into the cache as the tool
/// `name` if it is not there yet.
pub(crate) fn conda_environment(name: &str, packages: &[&str]) -> Result<PathBuf> {
    cache::fetch(name, &packages.join(" "), |folder| {
        let mut create = Command::new(conda().context("there is no micromamba, mamba or conda")?);
        // All environments share conda's own folder of downloads.
        let _lock = cache::lock("conda")?;
        create.args(["create", "-y", "-q", "--override-channels", "-c", "conda-forge", "-p"]);
        create.arg(folder).args(packages).run()
    })
}

/// Whether the user is root.
pub(crate) fn is_root() -> bool {
    cfg!(unix) && Command::new("id").arg("-u").read().is_ok_and(|id| id.trim() == "0")
}

/// Asks the user `question`. Without a terminal the answer is no, unless `UPSWEEP_INSTALL_PACKAGES` is 1.
fn agrees(question: &str) -> Result<bool> {
    if env::var_os("UPSWEEP_INSTALL_PACKAGES").is_some_and(|it| it == "1") {
        return Ok(true);
    }
    if !io::stdin().is_terminal() {
        return Ok(false);
    }
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
