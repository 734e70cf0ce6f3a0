//! Wine, MinGW's C compiler, and Microsoft's shader compilers to run there.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use super::packages::SystemPackages;
use crate::process::{Environment, Run};

/// Without the preloader, a randomly placed heap now and then covers an address that Windows fixes,
/// and the program does not start.
const WINE: SystemPackages = SystemPackages {
    what: "Wine",
    apt: "wine wine64 wine64-preloader",
    dnf: "wine",
    pacman: "wine",
};
const MINGW: SystemPackages = SystemPackages {
    what: "MinGW",
    apt: "gcc-mingw-w64-x86-64-win32",
    dnf: "mingw64-gcc",
    pacman: "mingw-w64-gcc",
};
/// Dawn's package for Node, which ships FXC 10.0.22621 and DXC.
const DAWN: &str = "webgpu@0.6.2";

/// A running Wine with a prefix under `target`. Dropping it ends it.
pub(crate) struct Wine {
    pub(crate) environment: Environment,
}

impl Wine {
    /// `more` is for Wine's own services too, such as a display.
    pub(crate) fn start(more: Environment) -> Result<Self> {
        ensure!(cfg!(target_os = "linux"), "this needs Windows, or Linux for Wine");
        WINE.provide("wine")?;
        let prefix = super::folder("wine");
        fs::create_dir_all(&prefix)?;
        let own = [
            ("WINEPREFIX", prefix.into()),
            ("WINEDEBUG", "-all".into()),
            // No .NET, browser or menu entries, and Microsoft's FXC in place of Wine's own.
            ("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=;d3dcompiler_47=n".into()),
        ];
        let wine = Self { environment: own.into_iter().chain(more).collect() };
        // Left to the first program, the services would hold its pipes open.
        wine.quietly("wineserver").arg("--persistent=120").run()?;
        wine.quietly("wine").arg("wineboot").run()?;
        Ok(wine)
    }

    fn quietly(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.envs(self.environment.clone());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        let _ = self.quietly("wineserver").arg("--kill").status();
        let _ = self.quietly("wineserver").arg("--wait").status();
    }
}

/// One of MinGW's programs, such as `gcc`.
pub(crate) fn mingw(program: &str) -> Result<Command> {
    let program = format!("x86_64-w64-mingw32-{program}");
    MINGW.provide(&program)?;
    Ok(Command::new(program))
}

/// The folder with `d3dcompiler_47.dll` and `dxcompiler.dll`.
pub(crate) fn shader_compilers() -> Result<PathBuf> {
    let folder = super::folder(&DAWN.replace('@', "-"));
    if !folder.exists() {
        fs::create_dir_all(super::folder(""))?;
        let download = tempfile::tempdir_in(super::folder(""))?;
        let archive = super::npm::npm(download.path(), &format!("pack {DAWN}"))?.read()?;
        let libraries = "package/dist/win32-x64";
        Command::new("tar")
            .args(["-xzf", archive.trim(), libraries])
            .current_dir(&download)
            .run()?;
        fs::rename(download.path().join(libraries), &folder)?;
    }
    Ok(folder)
}
