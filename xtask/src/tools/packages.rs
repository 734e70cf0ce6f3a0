//! Gets programs and libraries from the system's package manager or from conda-forge.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::process::{Run, is_installed};

/// Held while something is fetched, since steps of CI run side by side.
static FETCHING: Mutex<()> = Mutex::new(());

/// What one thing is called in each family of distributions.
pub(crate) struct SystemPackages {
    pub(crate) what: &'static str,
    pub(crate) apt: &'static str,
    pub(crate) dnf: &'static str,
    pub(crate) pacman: &'static str,
}

impl SystemPackages {
    /// The path of their `program`, for which they are installed if need be.
    pub(crate) fn provide(&self, program: &str) -> Result<PathBuf> {
        if !is_installed(program) {
            self.install()?;
        }
        which::which(program).with_context(|| format!("{} has no `{program}`", self.what))
    }

    /// Installs them as root or after asking. Otherwise the error gives the command.
    pub(crate) fn install(&self) -> Result<()> {
        let _alone = FETCHING.lock();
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
        eprintln!("Installing {} as a system package.", self.what);
        let done = Command::new("sh").args(["-c", &line]).run();
        done.with_context(|| format!("cannot install {} with:\n    {line}\n", self.what))
    }

    /// Unpacks Debian's packages, and what the system lacks of their dependencies, into `folder`.
    /// It needs no root and changes nothing outside. `suite` is one to prefer to the system's own.
    pub(crate) fn unpack_into(&self, folder: &Path, suite: Option<&str>) -> Result<()> {
        ensure!(is_installed("apt-get"), "there is no apt-get");
        let state = folder.with_extension("apt");
        let _ = fs::remove_dir_all(&state);
        let mut sources = None;
        if let Some(suite) = suite {
            // From the mirror that has the system's own release.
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
        let unpacked = state.join("root");
        for archive in fs::read_dir(state.join("archives"))? {
            let archive = archive?.path();
            if archive.extension().is_some_and(|extension| extension == "deb") {
                Command::new("dpkg-deb").arg("-x").args([&archive, &unpacked]).run()?;
            }
        }
        // Renamed last, so that an interrupted download is never taken for a whole one.
        let _ = fs::remove_dir_all(folder);
        fs::rename(unpacked, folder)?;
        Ok(fs::remove_dir_all(state)?)
    }
}

/// The repositories that the system's apt takes packages from, each as `URI RELEASE`.
fn apt_repositories() -> Result<BTreeSet<String>> {
    let query = ["indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE)"];
    Ok(Command::new("apt-get").args(query).read()?.lines().map(str::to_owned).collect())
}

/// An `apt-get` that keeps its lists and downloads in `state`, and so needs no root. It reads `sources`
/// in place of the system's `sources.list`.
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
    // Other publishers' repositories may have no sources.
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

/// Where the libraries of unpacked Debian packages are.
pub(crate) fn debian_libraries(folder: &Path) -> PathBuf {
    folder.join(format!("usr/lib/{}-linux-gnu", env::consts::ARCH))
}

fn conda() -> Option<&'static str> {
    ["micromamba", "mamba", "conda"].into_iter().find(|program| is_installed(program))
}

/// Whether [`conda_into`] can work here.
pub(crate) fn has_conda() -> bool {
    cfg!(unix) && conda().is_some()
}

/// Makes `folder` an environment of conda-forge's `packages`, unless it is one already.
pub(crate) fn conda_into(folder: &Path, packages: &[&str]) -> Result<()> {
    let _alone = FETCHING.lock();
    let (receipt, wanted) = (folder.join("fetched.txt"), packages.join(" "));
    if fs::read_to_string(&receipt).is_ok_and(|fetched| fetched == wanted) {
        return Ok(());
    }
    let mut create = Command::new(conda().context("there is no micromamba, mamba or conda")?);
    eprintln!("Fetching {wanted} from conda-forge into {}.", folder.display());
    let _ = fs::remove_dir_all(folder);
    create.args(["create", "-y", "-q", "--override-channels", "-c", "conda-forge", "-p"]);
    create.arg(folder).args(packages).run()?;
    Ok(fs::write(receipt, wanted)?)
}

/// Whether the user is root.
pub(crate) fn is_root() -> bool {
    cfg!(unix) && Command::new("id").arg("-u").read().is_ok_and(|id| id.trim() == "0")
}

fn agrees(question: &str) -> Result<bool> {
    if !io::stdin().is_terminal() {
        return Ok(false);
    }
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
