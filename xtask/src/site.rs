//! Assembles the static files of a web page in a folder, and serves them on the loopback address only. Both `cargo
//! xtask web` and `cargo xtask test-web` use it.

use std::fs;
use std::io::{Read, Write};
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use tiny_http::{HTTPVersion, Header, Method, Request, Response, Server};

use crate::cargo::{root, target};
use crate::npm::{Package, copy_files};
use crate::workspace::files_in;

/// A folder of static files.
pub(crate) struct Site {
    pub(crate) folder: PathBuf,
}

impl Site {
    /// Starts an empty site in `target/NAME`, and deletes any earlier one there.
    pub(crate) fn new(name: &str) -> Self {
        let folder = target().join(name);
        let _ = fs::remove_dir_all(&folder);
        Self { folder }
    }

    /// Copies the files of the checkout's folder `source` into the site's subfolder `prefix`.
    pub(crate) fn add(&self, source: &str, prefix: &str) -> Result<()> {
        copy_files(files_in(&root().join(source))?, &self.folder.join(prefix))
    }

    /// Adds the demonstration page, and builds and adds the npm package that the page imports.
    pub(crate) fn add_page(&self) -> Result<()> {
        copy_files(files_in(&Package::build()?.folder)?, &self.folder.join("upsweep"))?;
        self.add("js/page", "")
    }

    /// Answers `request` with one of the site's files, or with status 404.
    pub(crate) fn respond(&self, request: Request) {
        let path = request.url().split('?').next().unwrap_or_default();
        let name = if path == "/" { "index.html" } else { path.trim_start_matches('/') };
        // Each part of the path is looked up among a folder's real entries, so that `..` cannot lead out of the site.
        let file = name.split('/').try_fold(self.folder.clone(), |folder, part| {
            Some(fs::read_dir(folder).ok()?.flatten().find(|it| it.file_name() == part)?.path())
        });
        let response = match file.and_then(|file| fs::read(file).ok()) {
            Some(body) => Response::from_data(body).with_header(content_type(name)),
            None => Response::from_data("not found").with_status_code(404),
        };
        respond_and_close(request, response);
    }
}

/// Answers in HTTP/1.0, after which the browser closes the connection. If several connections arrive at once, tiny_http
/// may queue some behind the threads of the others, and would never serve them if those were kept alive.
pub(crate) fn respond_and_close(request: Request, response: Response<impl Read>) {
    let (is_head, mut writer) = (*request.method() == Method::Head, request.into_writer());
    // An error here only means that the browser has closed the connection.
    let _ = response
        .raw_print(&mut writer, HTTPVersion(1, 0), &[], is_head, None)
        .and_then(|()| writer.flush());
}

/// Starts a server on the loopback address, and returns it with its URL. Port 0 takes any free port.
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
