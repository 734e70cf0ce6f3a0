//! `cargo xtask web`, which builds the demonstration page in `js/page` and serves it to this machine.

use anyhow::{Context, Result};

use crate::site::{Site, listen};

/// Serve a page that draws sorted points, and checks and times the npm package on the visitor's GPU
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
    let server = server.context("the server did not start; try another --port")?;
    let site = Site::new("web");
    site.add_page()?;
    println!("The page is in {}", site.folder.display());
    if let Some((server, address)) = server {
        println!("Open {address} in a browser with WebGPU. Ctrl-C stops the server.");
        server.incoming_requests().for_each(|request| site.respond(request));
    }
    Ok(())
}
