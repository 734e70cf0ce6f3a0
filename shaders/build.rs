//! Makes a constant of each WGSL file and a module of each folder. A file's constant holds those that
//! it imports, so a missing import does not compile, and a program links only the files that it uses.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut all = Vec::new();
    let modules = module(Path::new("."), "", &mut all)?;
    let list = format!("#[doc(hidden)] pub const ALL: &[File] = &[{}];", all.join(", "));
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(folder.join("files.rs"), modules + &list)
}

/// The items of `folder`, whose path within the crate is `prefix`.
fn module(folder: &Path, prefix: &str, all: &mut Vec<String>) -> io::Result<String> {
    let mut entries: Vec<_> = fs::read_dir(folder)?.collect::<Result<_, _>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut items = String::new();
    for entry in entries {
        let name = entry.file_name().to_string_lossy().into_owned();
        let path = format!("{prefix}{name}");
        if let Some(stem) = name.strip_suffix(".wgsl") {
            let mut source = fs::read_to_string(entry.path())?;
            if env::var("OPT_LEVEL").is_ok_and(|level| level == "z") {
                source = source.lines().map(shortened).collect();
            }
            let imports = source.lines().filter_map(|line| line.strip_prefix("#import "));
            let imports = imports.filter_map(|rest| rest.split(' ').next());
            let imports: Vec<_> = imports.filter(|it| !it.ends_with('*')).map(constant).collect();
            items += &format!(
                "pub const {}: crate::File = crate::File {{ path: {path:?}, source: {source:?}, imports: &[{}] }};\n",
                stem.to_uppercase(),
                imports.join(", ")
            );
            all.push(constant(&format!("{prefix}{stem}")));
        } else if entry.path().is_dir() {
            let inner = module(&entry.path(), &format!("{path}/"), all)?;
            if !inner.is_empty() {
                items += &format!("#[doc(hidden)] pub mod {name} {{\n{inner}}}\n");
            }
        }
    }
    Ok(items)
}

/// For a build that is optimized for size. The composer reads the mark on a loop, and its depth of indentation.
fn shortened(line: &str) -> String {
    let code = match line.split_once("//") {
        Some((code, comment)) if comment != " unroll" => code.trim_end(),
        _ => line,
    };
    code.replace("    ", " ") + "\n"
}

/// `crate::core::COUNT` for `core/count`.
fn constant(import: &str) -> String {
    let (folder, stem) = import.rsplit_once('/').expect("an import names its folder");
    format!("crate::{}::{}", folder.replace('/', "::"), stem.to_uppercase())
}
