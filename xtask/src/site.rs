//! Builds the web page, and serves it to this machine alone.

use std::fs;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, anyhow};
use tiny_http::{Header, Request, Response, Server};

use crate::cargo::{Program, root, target};
use crate::process::Run;
use crate::tools::rust::{Toolchain, WASM};

/// What a site is built for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Optimized.
    Visitors,
    /// Quick to build, and with the browser tests.
    Tests,
    /// The same with the feature `wgpu-30`.
    TestsOnWgpu30,
}

/// A folder of static files.
pub(crate) struct Site {
    pub(crate) folder: PathBuf,
}

impl Site {
    /// Builds the crate `web` and gathers its files under `target`.
    pub(crate) fn build(toolchain: &Toolchain, purpose: Purpose) -> Result<Self> {
        let (name, options, profile, sources) = match purpose {
            Purpose::Visitors => ("web", "--release", "release", &["page"][..]),
            Purpose::Tests => ("web-tests", "--features=tests", "debug", &["page", "tests"][..]),
            Purpose::TestsOnWgpu30 => {
                let options = "--no-default-features --features=tests,wgpu-30";
                ("web-tests-wgpu-30", options, "debug", &["page", "tests"][..])
            }
        };
        wasm_cargo(toolchain, "build")?.args(options.split(' ')).run()?;
        let folder = target().join(name);
        let _ = fs::remove_dir_all(&folder);
        let wasm = wasm_target().join(WASM).join(profile).join("upsweep_web.wasm");
        let bindgen = Program { features: "xtask/bindgen", ..Program::new("bindgen") }.build()?;
        Command::new(bindgen).args([&wasm, &folder]).run()?;
        for source in sources {
            for file in fs::read_dir(root().join("crates/dev/web").join(source))? {
                let file = file?;
                fs::copy(file.path(), folder.join(file.file_name()))?;
            }
        }
        Ok(Self { folder })
    }

    /// Answers with one of the folder's files.
    pub(crate) fn respond(&self, request: Request) {
        let path = request.url().split('?').next().unwrap_or_default();
        let name = if path == "/" { "index.html" } else { path.trim_start_matches('/') };
        // Looked up among the folder's entries, so that no address leads out of it.
        let mut files = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let body = files.find(|it| it.file_name() == name).and_then(|it| fs::read(it.path()).ok());
        let response = match body {
            Some(body) => Response::from_data(body).with_header(content_type(name)),
            None => Response::from_data("not found").with_status_code(404),
        };
        // The visitor may have left.
        let _ = request.respond(response);
    }
}

/// `cargo VERB` for the crate `web`, and so every published crate, with the browser's target.
pub(crate) fn wasm_cargo(toolchain: &Toolchain, verb: &str) -> Result<Command> {
    let mut command = toolchain.cargo(&format!("{verb} --package upsweep-web --target {WASM}"))?;
    command.arg("--target-dir").arg(wasm_target());
    // Stripping everything would take a section that wasm-bindgen reads.
    command.env("CARGO_PROFILE_RELEASE_STRIP", "debuginfo");
    Ok(command)
}

fn wasm_target() -> PathBuf {
    target().join("other-toolchain")
}

/// A server on the loopback address, and its URL. Port 0 is any free one.
pub(crate) fn listen(port: u16) -> Result<(Server, String)> {
    let server = Server::http((Ipv4Addr::LOCALHOST, port));
    let server = server.map_err(|error| anyhow!("cannot listen on port {port}: {error}"))?;
    let address = format!("http://{}/", server.server_addr());
    Ok((server, address))
}

fn content_type(name: &str) -> Header {
    let kind = match Path::new(name).extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    };
    Header::from_bytes("Content-Type", kind).expect("an ASCII header")
}
