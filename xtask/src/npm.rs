//! Builds the npm package, and installs it as a user would.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::cargo::{root, target};
use crate::process::Run;
use crate::tools::npm::npm;
use crate::wasm;
use crate::workspace::{VERSION, files_in};

/// Returns a command that runs one of the tools in `js/package.json`, in the folder `js`. The tools are installed
/// first if they are missing or older than their lock file.
pub(crate) fn tool(name_and_arguments: &str) -> Result<Command> {
    let folder = root().join("js");
    let modified = |file| fs::metadata(folder.join(file)).and_then(|it| it.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        npm(&folder, "ci")?.run()?;
    }
    npm(&folder, &format!("exec --no -- {name_and_arguments}"))
}

/// The built npm package, both as a folder and as a tarball.
pub(crate) struct Package {
    pub(crate) folder: PathBuf,
    pub(crate) tarball: PathBuf,
}

impl Package {
    /// Builds the package under `target/npm`:
    ///
    /// 1. Compiles `js/planner` to WebAssembly, generates its JavaScript glue, and cuts it into pieces.
    /// 2. Generates the TypeScript that comes from those: the types of the options, and a module for each piece.
    /// 3. Checks the types in `js/src`, writes their declarations, and bundles the code.
    /// 4. Adds the manifest, the manual and the licences, and packs the folder.
    pub(crate) fn build() -> Result<Self> {
        let (sources, output) = (root().join("js"), target().join("npm"));
        let (glue, folder) = (output.join("glue"), output.join("package"));
        let _ = fs::remove_dir_all(&output);
        let mut build = wasm::cargo("rustc --package upsweep-planner --profile npm")?;
        // The relocations tell which data and function pointers each piece needs.
        build.args(["--", "-Clink-arg=--emit-relocs"]);
        build.env("CARGO_ENCODED_RUSTFLAGS", path_hiding_flags()?).run()?;
        wasm::bindgen("npm/upsweep_planner.wasm", &glue)?.arg("--for-npm").run()?;
        Command::new("node").arg(sources.join("build/generate.js")).arg(&glue).run()?;
        tool("tsc --outDir")?.arg(&folder).run()?;
        Command::new("node").arg(sources.join("build/bundle.js")).arg(&folder).run()?;
        let own = ["package.json", "README.md"].map(|name| sources.join(name));
        let licenses = ["LICENSE-APACHE", "LICENSE-MIT"].map(|name| root().join(name));
        let manual = files_in(&root().join("docs"))?.into_iter().filter(|it| {
            it.file_name().is_some_and(|name| name.to_string_lossy().starts_with("javascript"))
        });
        copy_files(own.into_iter().chain(licenses).chain(manual), &folder)?;
        npm(&folder, "pkg delete devDependencies")?.run()?;
        npm(&folder, &format!("pkg set version={VERSION}"))?.run()?;
        let tarball = npm(&output, "pack ./package")?.read()?;
        Ok(Self { folder, tarball: output.join(tarball.trim()) })
    }

    /// Copies the project in `js/NAME` to a temporary folder, and installs its dependencies and this package's
    /// tarball there.
    pub(crate) fn install_in_copy_of(&self, name: &str) -> Result<TempDir> {
        let copy = tempfile::tempdir()?;
        copy_files(files_in(&root().join("js").join(name))?, copy.path())?;
        npm(copy.path(), "ci")?.run()?;
        npm(copy.path(), "install --no-save")?.arg(&self.tarball).run()?;
        Ok(copy)
    }
}

/// Returns the rustc flags that keep this machine's paths out of the panic messages in the WebAssembly.
fn path_hiding_flags() -> Result<String> {
    let home = env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cargo")));
    let registries = fs::read_dir(home.context("there is no home folder")?.join("registry/src"));
    let flag =
        |registry: fs::DirEntry| format!("--remap-path-prefix={}=", registry.path().display());
    Ok(Vec::from_iter(registries.into_iter().flatten().flatten().map(flag)).join("\x1f"))
}

/// Copies `files` into `folder`, which is created if it does not exist.
pub(crate) fn copy_files(files: impl IntoIterator<Item = PathBuf>, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    for file in files {
        fs::copy(&file, folder.join(file.file_name().unwrap_or_default()))?;
    }
    Ok(())
}
