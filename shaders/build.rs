//! Makes a Rust constant of each WGSL file and of each alternative of a `#choice`, and a module of each folder.
//! A file's constant holds the files that it imports, so a missing import does not compile, and a program links
//! only the files that it uses.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut all = Vec::new();
    let modules = module(Path::new("."), "", &mut all)?;
    let list = format!("#[doc(hidden)] pub const ALL: &[File] = &[{}];", all.join(", "));
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(folder.join("files.rs"), modules + &list)
}

/// Returns the Rust items for `folder`, whose path within the crate is `prefix`, and adds its files to `all`.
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
            let imports = directives(&source, "#import").map(|words| words[0]);
            let imports: Vec<_> = imports.filter(|it| !it.ends_with('*')).map(constant).collect();
            items += &format!(
                "pub const {}: crate::File = crate::File {{ path: {path:?}, source: {source:?}, imports: &[{}] }};\n",
                stem.to_uppercase(),
                imports.join(", ")
            );
            items.extend(directives(&source, "#choice").map(|words| choice(prefix, &words)));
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

/// Returns the words that follow `directive` in each line that starts with it.
fn directives<'a>(source: &'a str, directive: &'a str) -> impl Iterator<Item = Vec<&'a str>> {
    source.lines().filter_map(move |line| {
        let rest = line.split("//").next()?.trim().strip_prefix(directive)?;
        Some(rest.split([' ', '\t', ':', ',']).filter(|word| !word.is_empty()).collect())
    })
}

/// Returns the module for `#choice NAME: FIRST, SECOND`, which has a constant for each alternative.
fn choice(prefix: &str, words: &[&str]) -> String {
    let (name, alternatives) = words.split_first().expect("a `#choice` has a name");
    let constant = |value: &&str| {
        format!(
            "pub const {}: crate::Choice = crate::Choice {{ path: \"{prefix}{name}/{value}\", file: None }};\n",
            value.to_uppercase()
        )
    };
    format!("pub mod {name} {{\n{}}}\n", alternatives.iter().map(constant).collect::<String>())
}

/// Drops a line's comment and the spaces that mean nothing, for a build that is optimized for size. The mark on an
/// unrolled loop stays, because the composer reads it.
fn shortened(line: &str) -> String {
    let (code, mark) = match line.split_once("//") {
        Some((code, comment)) if comment.trim().starts_with("unroll") => {
            (code, &line[code.len()..])
        }
        Some((code, _)) => (code, ""),
        None => (line, ""),
    };
    if code.trim_start().starts_with('#') {
        return format!("{}\n", code.trim());
    }
    let is_word = |it: char| it.is_alphanumeric() || "_$#".contains(it);
    let is_operator = |it: char| "+-*/%&|^<>=!".contains(it);
    let mut short = String::new();
    for part in code.split_whitespace() {
        // Two words, or two operators, could become one without the space between them.
        let would_join =
            |kind: &dyn Fn(char) -> bool| short.ends_with(kind) && part.starts_with(kind);
        // A template's parameter may be replaced by either.
        let has_parameter =
            part.starts_with('$') || short.rsplit(' ').next().is_some_and(|it| it.contains('$'));
        if !short.is_empty() && (would_join(&is_word) || would_join(&is_operator) || has_parameter)
        {
            short.push(' ');
        }
        short += part;
    }
    format!("{short}{mark}\n")
}

/// Returns the Rust path of an imported file, such as `crate::core::COUNT` for `core/count`.
fn constant(import: &str) -> String {
    let (folder, stem) = import.rsplit_once('/').expect("an import names its folder");
    format!("crate::{}::{}", folder.replace('/', "::"), stem.to_uppercase())
}
