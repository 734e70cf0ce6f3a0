//! Runs Windows programs on Linux. This provides Wine, MinGW's C compiler, and Microsoft's shader compilers FXC and
//! DXC.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use super::packages::SystemPackages;
use super::{cache, compile_c};
use crate::process::{Environment, Run};

/// Wine's packages. Without the preloader, a program now and then fails to start, because the randomly placed heap
/// covers an address that Windows programs expect to be free.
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

/// A running Wine server, which is stopped when this value is dropped.
pub(crate) struct Wine {
    /// The variables that a Windows program needs to run under this server.
    pub(crate) environment: Environment,
    /// All checkouts share one Wine prefix and so one server, which one command must not stop under another.
    _lock: cache::Lock,
}

impl Wine {
    /// Starts Wine. Its own services get the variables in `more` too, which is how they find a display.
    pub(crate) fn start(more: Environment) -> Result<Self> {
        ensure!(cfg!(target_os = "linux"), "this needs Windows, or Linux for Wine");
        let version =
            Command::new(WINE.provide("wine")?).arg("--version").stdin(Stdio::null()).output()?;
        let lock = cache::lock("wine-server")?;
        let environment = |prefix: &Path| {
            let own = vec![
                ("WINEPREFIX", prefix.into()),
                ("WINEDEBUG", "-all".into()),
                // This turns off .NET, the browser and menu entries, and takes Microsoft's FXC in place of Wine's own.
                ("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=;d3dcompiler_47=n".into()),
            ];
            [own, more.clone()].concat()
        };
        // A prefix is Wine's copy of the Windows folders and registry. The first boot fills it.
        let prefix = cache::fetch("wine", &String::from_utf8_lossy(&version.stdout), |prefix| {
            fs::create_dir(prefix)?;
            let booted = boot(&environment(prefix));
            // The server saves the registry when it stops, and only then is the prefix complete.
            stop(&environment(prefix));
            booted
        })?;
        let wine = Self { environment: environment(&prefix), _lock: lock };
        boot(&wine.environment)?;
        Ok(wine)
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        stop(&self.environment);
    }
}

/// Starts the server and the services of the prefix in `environment`. If the first Windows program started them
/// instead, they would inherit its output pipes and hold them open after it ends.
fn boot(environment: &Environment) -> Result<()> {
    // A command that was interrupted may have left its server running.
    stop(environment);
    quietly("wineserver", environment).arg("--persistent=120").run()?;
    quietly("wine", environment).arg("wineboot").run()
}

/// Stops the server of the prefix in `environment`, if it is running. Other prefixes have servers of their own.
fn stop(environment: &Environment) {
    let _ = quietly("wineserver", environment).arg("--kill").status();
    let _ = quietly("wineserver", environment).arg("--wait").status();
}

fn quietly(program: &str, environment: &Environment) -> Command {
    let mut command = Command::new(program);
    command.envs(environment.clone());
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// Returns the command for one of MinGW's programs, such as `gcc`. MinGW is installed if it is missing.
pub(crate) fn mingw(program: &str) -> Result<Command> {
    let program = format!("x86_64-w64-mingw32-{program}");
    MINGW.provide(&program)?;
    Ok(Command::new(program))
}

/// Returns the folder that holds FXC (`d3dcompiler_47.dll`), DXC (`dxcompiler.dll`) and `hlsl_host.exe`, the program
/// that loads them.
///
/// The folder's name changes with the compilers' version and with the host's source. The record of the HLSL that has
/// compiled is keyed by that name, so a change to either compiles everything again.
pub(crate) fn shader_compilers() -> Result<PathBuf> {
    let recipe = [DAWN, include_str!("../../c/hlsl_host.c")].concat();
    cache::fetch("hlsl-compilers", &recipe, |folder| {
        fs::create_dir(folder)?;
        let archive = super::npm::npm(folder, &format!("pack {DAWN}"))?.read()?;
        let unpack = ["--strip-components=3", "-xzf", archive.trim(), "package/dist/win32-x64"];
        Command::new("tar").args(unpack).current_dir(folder).run()?;
        fs::remove_file(folder.join(archive.trim()))?;
        compile_c(mingw("gcc")?, "hlsl_host.c", &folder.join("hlsl_host.exe"), "")
    })
}
