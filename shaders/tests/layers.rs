//! Checks the rules that keep the shader files apart, which `docs/architecture.md` describes: imports point down
//! the layers, a file can reach every name that it uses, a name has one meaning, and every `#if` names a real choice.
//! The checks read the text alone, and take every branch of an `#if` as present.

use std::collections::{BTreeMap, BTreeSet};

use upsweep_shaders::{ALL, File};

/// The shared layers, from the lowest up. Each may import those before it, and a product may import them all.
const LAYERS: [&str; 3] = ["core/", "workgroup/", "device/"];

/// The products that are built on the engine in `scan/`, and so may import its files.
const BUILT_ON_SCAN: [&str; 3] = ["reduce/", "select/", "expand/"];

/// Returns the top folder of `path`, with its slash.
fn top_folder(path: &str) -> &str {
    path.split_inclusive('/').next().unwrap()
}

/// Returns the folder of the engine that the file at `path` is built on, or else its own top folder.
fn engine_folder(path: &str) -> &str {
    if BUILT_ON_SCAN.contains(&top_folder(path)) { "scan/" } else { top_folder(path) }
}

/// Splits the code of `text`, without its comments, into identifiers and numbers.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().map(|line| line.split("//").next().unwrap());
    let is_gap = |c: char| !c.is_alphanumeric() && !"_$".contains(c);
    code.flat_map(move |line| line.split(is_gap)).filter(|word| !word.is_empty())
}

/// Returns what follows `name` in each line of `file` that starts with it.
fn directives(file: &File, name: &'static str) -> impl Iterator<Item = &'static str> + use<> {
    file.source.lines().filter_map(move |line| Some(line.trim().strip_prefix(name)?.trim()))
}

/// Returns the files that `file` imports. For `#import FOLDER/*`, that is every file of the folder.
fn imports(file: &File) -> impl Iterator<Item = &'static File> + use<> {
    directives(file, "#import ").flat_map(|rest| {
        let path = rest.split(' ').next().unwrap();
        let start = path.strip_suffix('*').map_or(format!("{path}.wgsl"), Into::into);
        ALL.iter().filter(move |it| it.path.starts_with(&start))
    })
}

/// Returns the folders from which Rust chooses a file.
fn chosen_folders() -> impl Iterator<Item = &'static str> {
    let imports = ALL.iter().flat_map(|file| directives(file, "#import "));
    imports.filter_map(|rest| Some(rest.split_once("/*")?.0))
}

/// Returns the module-scope names that `file` declares, and whether each is a binding.
fn declarations(file: &File) -> impl Iterator<Item = (&'static str, bool)> + use<> {
    let starts = ["fn ", "const ", "override ", "alias ", "struct ", "var<", "@group"];
    let lines = file.source.lines().filter(move |it| starts.iter().any(|s| it.starts_with(s)));
    lines.filter_map(|line| {
        let name = words(line).find(|word| is_ours(word) || word.starts_with('$'))?;
        is_ours(name).then_some((name, line.starts_with("@group")))
    })
}

/// Returns whether `word` has the prefix of the library's module-scope names.
fn is_ours(word: &str) -> bool {
    word.to_lowercase().starts_with("ups")
}

/// Returns the names that `file` may use. A name that ends in `_` is the prefix of a template's copy, and stands for
/// all the names that start with it.
fn in_reach(file: &File) -> BTreeSet<String> {
    let prefixes = directives(file, "#import ").filter_map(|it| it.split_once(" as "));
    let prefixes = prefixes.map(|(_, rest)| format!("{}_", words(rest).next().unwrap()));
    let own = declarations(file).map(|it| it.0).chain(directives(file, "#needs ").flat_map(words));
    own.map(String::from).chain(prefixes).chain(imports(file).flat_map(in_reach)).collect()
}

#[test]
fn imports_point_down_the_layers() {
    for file in ALL {
        let own = LAYERS.iter().position(|layer| file.path.starts_with(layer));
        let folders = [top_folder(file.path), engine_folder(file.path)];
        let allowed = [&LAYERS[..own.unwrap_or(LAYERS.len())], &folders].concat();
        for import in imports(file) {
            let is_allowed = allowed.iter().any(|folder| import.path.starts_with(folder));
            assert!(is_allowed, "{} imports {}", file.path, import.path);
        }
    }
}

#[test]
fn a_file_imports_or_asks_for_every_name_that_it_uses() {
    let mut faults = BTreeSet::new();
    for file in ALL {
        let known = in_reach(file);
        let is_known = |word: &str| {
            let covers = |it: &String| it.ends_with('_') && format!("{word}_").starts_with(it);
            word == "ups_params" || known.contains(word) || known.iter().any(covers)
        };
        let unknown = words(file.source).filter(|word| is_ours(word) && !is_known(word));
        faults.extend(unknown.map(|word| (file.path, word)));
    }
    assert!(faults.is_empty(), "{faults:?}");
}

/// A name may be declared in several files only if they are the alternatives of one folder, if it is a binding, or if a
/// `#needs` asks for it and the files belong to one product, or to one engine and its products.
#[test]
fn a_name_has_one_meaning() {
    let mut homes = BTreeMap::<_, BTreeSet<_>>::new();
    for file in ALL {
        let folder = file.path.rsplit_once('/').unwrap().0;
        let home = if chosen_folders().any(|it| it == folder) { folder } else { file.path };
        for (name, is_binding) in declarations(file) {
            homes.entry(name).or_default().insert(if is_binding { "a binding" } else { home });
        }
    }
    let asked: Vec<_> =
        ALL.iter().flat_map(|it| directives(it, "#needs ")).flat_map(words).collect();
    homes.retain(|name, homes| {
        let folders: BTreeSet<_> =
            homes.iter().map(|home| engine_folder(home).trim_end_matches('/')).collect();
        folders.len() > 1 || homes.len() > 1 && !asked.contains(name)
    });
    assert!(homes.is_empty(), "{homes:?}");
}

/// Returns the name of each choice that `file` declares or imports by `/*`, with the choice's alternatives.
fn choices(file: &File) -> Vec<(&'static str, BTreeSet<&'static str>)> {
    let declared = directives(file, "#choice ").map(|rest| {
        let (name, alternatives) = rest.split_once(':').unwrap();
        (name.trim(), words(alternatives).collect())
    });
    let folders = directives(file, "#import ").filter_map(|rest| Some(rest.split_once("/*")?.0));
    let of_files = folders.map(|folder| {
        let stem =
            |it: &File| it.path.strip_prefix(folder)?.strip_prefix('/')?.strip_suffix(".wgsl");
        (folder.rsplit('/').next().unwrap(), ALL.iter().filter_map(stem).collect())
    });
    declared.chain(of_files).collect()
}

/// `#if` knows a choice by its bare name, so the name must be unique. The composer cannot catch a misspelt alternative,
/// which looks like one that was not chosen.
#[test]
fn a_condition_names_one_choice_and_one_of_its_alternatives() {
    let all: BTreeSet<_> = ALL.iter().flat_map(choices).collect();
    for file in ALL {
        let conditions = directives(file, "#if ").chain(directives(file, "#elif "));
        for comparison in conditions.flat_map(|it| it.split("||")) {
            let [name, value] = words(comparison).collect::<Vec<_>>()[..] else {
                panic!("{}: `{comparison}` is no comparison", file.path)
            };
            let found: Vec<_> = all.iter().filter(|choice| choice.0 == name).collect();
            assert_eq!(found.len(), 1, "{}: the choices called `{name}` are {found:?}", file.path);
            assert!(found[0].1.contains(value), "{}: `{name}` has no `{value}`", file.path);
        }
    }
}
