//! `cargo xtask web`.

use anyhow::{Context, Result};

use crate::site::{Purpose, Site, listen};
use crate::tools::rust::{Toolchain, WASM};

/// Serve a page that runs the self-check and a short benchmark on the visitor's GPU
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The port on 127.0.0.1
    #[arg(long, default_value_t = 8000)]
    port: u16,
    /// Only write the page to target/web, for any static host with HTTPS
    #[arg(long)]
    build_only: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let server = (!args.build_only).then(|| listen(args.port)).transpose();
    let server = server.context("choose another --port")?;
    let site = Site::build(&Toolchain::for_target(WASM)?, Purpose::Visitors)?;
    println!("The page is in {}", site.folder.display());
    if let Some((server, address)) = server {
        println!("Open {address} in a browser with WebGPU. Ctrl-C stops the server.");
        server.incoming_requests().for_each(|request| site.respond(request));
    }
    Ok(())
}
