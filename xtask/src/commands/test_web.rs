//! `cargo xtask test-web`, which runs the tests in a headless browser.
//!
//! 1. It builds a site from the test page and the WebAssembly of `crates/dev/web`, the npm package, and the WGSL of
//!    every variant.
//! 2. It serves the site on the loopback address, and opens the test page in the browser.
//! 3. It prints what the page reports, until the page says that the tests have passed or failed.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tiny_http::Response;

use crate::cargo::Program;
use crate::process::Run;
use crate::site::{Site, listen, respond_and_close};
use crate::tools::browser::Browser;
use crate::tools::{adapter, chromium, firefox};
use crate::wasm;

/// Compile every shader and run the crates, the npm package and the web page in a headless browser
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only the tests whose names contain this
    #[arg(value_parser = test_name)]
    filter: Option<String>,
    /// Use Firefox instead of Chromium
    #[arg(long)]
    firefox: bool,
    /// Build with the feature `wgpu-30`
    #[arg(long = "wgpu-30")]
    wgpu_30: bool,
    /// Of the smoke tests, run only those of tiles, of sampled sorts and of whole programs, and only on the best path
    /// that the browser has. Leave out the web page's long sorts
    #[arg(long)]
    quick: bool,
}

/// A test page that reports nothing for this long is taken to hang.
const SILENCE_LIMIT: Duration = Duration::from_secs(600);

pub(crate) fn run(args: Args) -> Result<()> {
    if args.firefox { firefox::program() } else { chromium::program() }?;
    let (name, features) = match args.wgpu_30 {
        true => ("web-tests-wgpu-30", "--no-default-features --features=wgpu-30"),
        false => ("web-tests", "--features=wgpu-31"),
    };
    let site = Site::new(name);
    wasm::cargo(&format!("build --package upsweep-web {features}"))?.run()?;
    wasm::bindgen("debug/upsweep_web.wasm", &site.folder)?.run()?;
    site.add("crates/dev/web/tests", "")?;
    if !args.wgpu_30 {
        site.add_page()?;
        site.add("js/tests", "js")?;
    }
    let mut export = Command::new(Program::new("validate-shaders").build()?);
    export.arg("--export").arg(site.folder.join("shaders.json")).run()?;
    run_in_browser(&site, &args)?;
    if args.firefox || args.wgpu_30 {
        return Ok(());
    }
    // Code that is compiled only for the browser is linted here, because `cargo xtask lint` does not see it.
    let mut clippy = wasm::cargo("clippy --package upsweep-web --package upsweep-kernels")?;
    clippy.args(["--no-deps", "--", "-Dwarnings"]).run()
}

/// Serves `site` to a browser until its tests end. The test page posts each line of its output to `/log`, and its
/// final result to `/passed` or `/failed`.
fn run_in_browser(site: &Site, args: &Args) -> Result<()> {
    let (server, address) = listen(0)?;
    // The tuned path needs subgroups. Firefox has none, and wgpu 30 does not expose the browser's.
    let best = if args.firefox || args.wgpu_30 { "portable" } else { "tuned" };
    let filter = args.filter.as_deref().unwrap_or_default();
    let page = format!(
        "{address}tests.html?best={best}&filter={filter}&npm={}&quick={}",
        !args.wgpu_30, args.quick
    );
    let mut browser = if args.firefox {
        // Unlike Chromium, Firefox brings no software driver of its own.
        let driver = adapter::ensure(Program::new("adapter"))?;
        let command = |profile: &Path| {
            let mut firefox = firefox::command(profile)?;
            firefox.envs(driver);
            Ok(firefox)
        };
        Browser::open(command, &page)?
    } else {
        Browser::open(chromium::command, &page)?
    };
    let mut last_request = Instant::now();
    loop {
        ensure!(!browser.has_ended()?, "the browser ended early:\n{}", browser.log());
        ensure!(last_request.elapsed() < SILENCE_LIMIT, "the tests hang:\n{}", browser.log());
        let Some(mut request) = server.recv_timeout(Duration::from_secs(1))? else { continue };
        last_request = Instant::now();
        let url = request.url().to_owned();
        if !["/log", "/passed", "/failed"].contains(&url.as_str()) {
            site.respond(request);
            continue;
        }
        println!("{}", std::io::read_to_string(request.as_reader())?);
        respond_and_close(request, Response::empty(204));
        ensure!(url != "/failed", "tests failed in the browser");
        if url == "/passed" {
            return Ok(());
        }
    }
}

/// Accepts a filter only if it can be part of a test's name, which also makes it safe to put in a URL.
fn test_name(text: &str) -> Result<String, &'static str> {
    let is_word = text.chars().all(|it| it.is_ascii_alphanumeric() || "_:".contains(it));
    is_word.then(|| text.to_owned()).ok_or("a test's name has only letters, digits, `_` and `:`")
}
