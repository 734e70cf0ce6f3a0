//! `cargo xtask test --dx12`, which runs the smoke tests and the demo through wgpu's DX12 backend.
//!
//! On Windows they run natively. On Linux they are cross-compiled for Windows and run under Wine, which translates
//! Direct3D 12 to Vulkan for lavapipe.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::cargo::{cargo, executables, target};
use crate::process::{Environment, Run};
use crate::suite::Suite;
use crate::tools::adapter;
use crate::tools::packages::SystemPackages;
use crate::tools::windows;
use crate::tools::wine::Wine;

const XVFB: SystemPackages = SystemPackages {
    what: "Xvfb",
    apt: "xvfb",
    dnf: "xorg-x11-server-Xvfb",
    pacman: "xorg-server-xvfb",
};

/// The packages that both builds select, so that they get the same features and share one build of wgpu.
const PACKAGES: &str = "-p upsweep-integration -p upsweep";

pub(crate) fn run(filters: &[String]) -> Result<()> {
    let build = |arguments: &str, tests| {
        let arguments = format!("{arguments} {PACKAGES}");
        let mut build = if cfg!(windows) { cargo(&arguments) } else { windows::cargo(&arguments)? };
        executables(&mut build, tests)
    };
    let suite = Suite(build("test --no-run --test integration", true)?);
    // Selecting the test as well gives the demo the same features as the tests.
    let demo = build("build --example demo --test integration", false)?
        .pop()
        .context("cargo built no program `demo`")?;
    // With wgpu's debug flag on, the shaders would be compiled without optimization.
    let dx12 = vec![("WGPU_BACKEND", "dx12".into()), ("WGPU_DEBUG", "0".into())];
    if cfg!(windows) {
        return test(&demo, &suite, filters, &dx12);
    }
    [&demo]
        .into_iter()
        .chain(&suite.0)
        .try_for_each(|program| windows::copy_libraries_beside(program))?;
    let vulkan = adapter::recent_lavapipe().context(
        "Wine's Direct3D 12 needs conda-forge's lavapipe: on Debian 12's it binds no buffer",
    )?;
    let (_display, name) = Display::start()?;
    let settings = vec![
        ("DISPLAY", name.into()),
        ("WINE_D3D_CONFIG", "renderer=vulkan".into()),
        // Wine 8's Direct3D runs FXC's output only.
        ("WGPU_DX12_COMPILER", "fxc".into()),
    ];
    let wine = Wine::start([vulkan, settings, dx12].concat())?;
    test(&demo, &suite, filters, &wine.environment)
}

/// Runs the demo and then the tests of `suite`, both in `environment`.
fn test(demo: &Path, suite: &Suite, filters: &[String], environment: &Environment) -> Result<()> {
    let mut demo = crate::process::command(demo);
    let printed = demo.arg("--out").arg(target().join("dx12")).envs(environment.clone()).read()?;
    print!("{printed}");
    ensure!(
        printed.contains("dx12") && printed.contains("the CPU agrees"),
        "the demo did not pass on DX12"
    );
    let filters = match filters {
        // With FXC a device has no subgroups, so only the portable path can be tested.
        [] if !printed.contains("path tuned") => &["portable::".to_owned()],
        _ => filters,
    };
    suite.run("DX12", filters, environment).map(drop)
}

/// An X server without a screen, which Wine needs in order to find its adapters. The server is stopped when this
/// value is dropped.
struct Display(Child);

impl Display {
    /// Starts the server, and returns it with the value for the variable `DISPLAY`.
    fn start() -> Result<(Self, String)> {
        XVFB.provide("Xvfb")?;
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-nolisten", "tcp"]).stdout(Stdio::piped());
        let mut display = Self(server.spawn().context("cannot start Xvfb")?);
        let number = BufReader::new(display.0.stdout.take().expect("a pipe")).lines().next();
        Ok((display, format!(":{}", number.context("Xvfb ended")??)))
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        // `kill` asks the server to stop. `Child::kill` would end it at once, and leave its socket behind.
        let _ = Command::new("kill").arg(self.0.id().to_string()).status();
        let _ = self.0.wait();
    }
}
