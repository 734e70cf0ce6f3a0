//! Makes a Rust constant of each WGSL file and of each alternative of a `#choice`, and a module of each folder.
//!
//! A file's constant holds the files that it imports, so a missing import does not compile, and a program links only
//! the files that it uses. An import under `#if CHOICE == ALTERNATIVE` is held by that alternative instead, so it is
//! linked only into a program that can choose it.

mod shorten;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{env, fs, io};

/// The constant of an imported file, and the two names in the innermost `#if CHOICE == ALTERNATIVE` around the import.
type Import<'a> = (String, Option<[&'a str; 2]>);

/// A WGSL file.
struct Source {
    /// The path within the crate, without `.wgsl`.
    path: String,
    text: String,
}

impl Source {
    /// Lists the files that this one imports by name.
    fn imports(&self) -> Vec<Import<'_>> {
        let (mut imports, mut conditions) = (Vec::new(), Vec::new());
        for words in self.text.lines().map(words) {
            if let ["#elif" | "#else" | "#endif", ..] = words[..] {
                conditions.pop();
            }
            match words[..] {
                ["#if" | "#elif", choice, "==", alternative] => {
                    conditions.push(Some([choice, alternative]))
                }
                ["#if" | "#elif" | "#else", ..] => conditions.push(None),
                ["#import", path, ..] if !path.ends_with('*') => {
                    imports.push((constant(path), conditions.iter().rev().find_map(|&it| it)));
                }
                _ => {}
            }
        }
        imports
    }
}

fn main() -> io::Result<()> {
    let mut sources = Vec::new();
    read_folder("", &mut sources)?;
    let all = Vec::from_iter(sources.iter().map(|it| constant(&it.path))).join(", ");
    let list = format!("#[doc(hidden)] pub const ALL: &[File] = &[{all}];");
    let imports = Vec::from_iter(sources.iter().flat_map(Source::imports));
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(folder.join("files.rs"), module("", &sources, &imports) + &list)
}

/// Adds the files under the folder whose path within the crate is `prefix`, in the order of their names.
fn read_folder(prefix: &str, sources: &mut Vec<Source>) -> io::Result<()> {
    let mut entries: Vec<_> = fs::read_dir(format!("./{prefix}"))?.collect::<Result<_, _>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let path = format!("{prefix}{}", entry.file_name().display());
        if let Some(path) = path.strip_suffix(".wgsl") {
            let mut text = fs::read_to_string(entry.path())?;
            if env::var("OPT_LEVEL").is_ok_and(|level| level == "z") {
                text = shorten::shortened(&text);
            }
            sources.push(Source { path: path.into(), text });
        } else if entry.path().is_dir() {
            read_folder(&format!("{path}/"), sources)?;
        }
    }
    Ok(())
}

/// Returns the Rust items for the `sources` under the folder `prefix`. `imports` are those of all files.
fn module(prefix: &str, sources: &[Source], imports: &[Import<'_>]) -> String {
    let folder_of =
        |source: &Source| source.path[prefix.len()..].split_once('/').map(|it| it.0.to_owned());
    let mut items = String::new();
    for run in sources.chunk_by(|a, b| folder_of(a).is_some() && folder_of(a) == folder_of(b)) {
        if let Some(name) = folder_of(&run[0]) {
            let inner = module(&format!("{prefix}{name}/"), run, imports);
            items += &format!("#[doc(hidden)] pub mod {name} {{\n{inner}}}\n");
            continue;
        }
        let Source { path, text } = &run[0];
        items += &format!(
            "pub const {}: crate::File = crate::File {{ path: \"{path}.wgsl\", source: {text:?}, imports: {} }};\n",
            path[prefix.len()..].to_uppercase(),
            list(&run[0].imports(), None)
        );
        for words in text.lines().map(words) {
            if let ["#choice", name, ref alternatives @ ..] = words[..] {
                items += &choice(prefix, name, alternatives, imports);
            }
        }
    }
    items
}

/// Returns the words of a line, without its comment.
fn words(line: &str) -> Vec<&str> {
    let code = line.split("//").next().unwrap_or_default();
    code.split([' ', '\t', '\r', ':', ',']).filter(|word| !word.is_empty()).collect()
}

/// Returns a Rust slice of those `imports` that have this `condition`.
fn list(imports: &[Import<'_>], condition: Option<[&str; 2]>) -> String {
    let files =
        BTreeSet::from_iter(imports.iter().filter(|it| it.1 == condition).map(|it| it.0.as_str()));
    format!("&[{}]", Vec::from_iter(files).join(", "))
}

/// Returns the module for `#choice NAME: FIRST, SECOND`, which has a constant for each alternative.
fn choice(prefix: &str, name: &str, alternatives: &[&str], imports: &[Import<'_>]) -> String {
    let constant = |value: &&str| {
        let (path, imports) =
            (format!("{prefix}{name}/{value}"), list(imports, Some([name, value])));
        format!(
            "pub const {}: crate::Choice = crate::Choice {{ path: {path:?}, file: None, imports: {imports} }};\n",
            value.to_uppercase()
        )
    };
    format!("pub mod {name} {{\n{}}}\n", alternatives.iter().map(constant).collect::<String>())
}

/// Returns the Rust path of an imported file, such as `crate::core::COUNT` for `core/count`.
fn constant(import: &str) -> String {
    let (folder, stem) = import.rsplit_once('/').expect("an import names its folder");
    format!("crate::{}::{}", folder.replace('/', "::"), stem.to_uppercase())
}
