//! `cargo xtask test-web`.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tiny_http::Response;

use crate::cargo::Program;
use crate::process::Run;
use crate::site::{Purpose, Site, listen, wasm_cargo};
use crate::tools::chromium::{self, Browser};
use crate::tools::rust::Toolchain;

/// Compile every shader and run the crates and the web page in headless Chromium
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only the tests whose names contain this
    #[arg(value_parser = word)]
    filter: Option<String>,
}

/// A test that reports nothing for this long hangs.
const SILENCE: Duration = Duration::from_secs(600);

pub(crate) fn run(args: Args) -> Result<()> {
    chromium::program()?;
    let toolchain = Toolchain::for_wasm()?;
    let site = Site::build(&toolchain, Purpose::Tests)?;
    let mut export = Command::new(Program::new("validate-shaders").build()?);
    export.arg("--export").arg(site.folder.join("shaders.json")).run()?;
    run_in_browser(&site, &args.filter.unwrap_or_default())?;
    // The crate is empty on other targets, so `lint` does not see it.
    wasm_cargo(&toolchain, "clippy")?
        .args(["--all-features", "--no-deps", "--", "-Dwarnings"])
        .run()
}

/// The test page posts each line of its output to `/log`, and its verdict to `/passed` or `/failed`.
fn run_in_browser(site: &Site, filter: &str) -> Result<()> {
    let (server, address) = listen(0)?;
    let mut browser = Browser::open(&format!("{address}tests.html?{filter}"))?;
    let mut heard = Instant::now();
    loop {
        ensure!(!browser.has_ended()?, "Chromium ended early:\n{}", browser.log());
        ensure!(heard.elapsed() < SILENCE, "the tests hang:\n{}", browser.log());
        let Some(mut request) = server.recv_timeout(Duration::from_secs(1))? else { continue };
        heard = Instant::now();
        let url = request.url().to_owned();
        if !["/log", "/passed", "/failed"].contains(&url.as_str()) {
            site.respond(request);
            continue;
        }
        println!("{}", std::io::read_to_string(request.as_reader())?);
        request.respond(Response::empty(204))?;
        ensure!(url != "/failed", "tests failed in Chromium");
        if url == "/passed" {
            return Ok(());
        }
    }
}

fn word(text: &str) -> Result<String, &'static str> {
    let is_word = text.chars().all(|it| it.is_ascii_alphanumeric() || "_:".contains(it));
    is_word.then(|| text.to_owned()).ok_or("names have only letters, digits, `_` and `:`")
}
