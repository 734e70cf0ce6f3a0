//! Decides what goes into each piece of the npm package's WebAssembly.
//!
//! The planner is linked as one program, so all its parts agree on every address. Each export `load_NAME` stands for
//! a piece, which gets the functions, table slots and constants that this export can reach, and runs the export when
//! it is instantiated. The piece `base` gets what the other exports reach, and owns the memory and the tables.
//!
//! A piece leaves out what the pieces that it *needs* already hold. It needs `base`, and any smaller piece of which it
//! would otherwise repeat a large part. Whatever else two pieces share is in both, which does no harm: they write
//! the same constants to the same addresses, and equivalent functions to the same slots.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use crate::module::Module;
use crate::references::References;

/// The bytes that a piece may repeat of another's. Several small files compress worse than one, and take more requests.
const MOST_REPEATED: usize = 50_000;

const PREFIX: &str = "load_";

/// One thing that a piece can hold.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Item {
    /// A function, by its index in the module that wasm-bindgen wrote.
    Function(u32),
    Slot(u32),
    /// The start and the end of an object in memory.
    Data(usize, usize),
}

pub(crate) struct Piece<'a> {
    pub(crate) name: &'a str,
    /// The export `load_NAME`. Only `base` has none.
    pub(crate) start: Option<u32>,
    pub(crate) items: BTreeSet<Item>,
    /// The indices of all the pieces that must be instantiated before this one, in ascending order.
    pub(crate) needs: BTreeSet<usize>,
    /// The functions that this piece takes from those.
    pub(crate) imports: BTreeSet<u32>,
    /// The functions that other pieces take from this one.
    pub(crate) exports: BTreeSet<u32>,
}

/// Whether the export `name` belongs to `base`.
pub(crate) fn is_in_base(name: &str) -> bool {
    // The package's build calls `build_NAME` in the whole module.
    !name.starts_with(PREFIX) && !name.starts_with("build_")
}

/// Lists the pieces, each after those that it needs.
pub(crate) fn of<'a>(linked: &Module<'_>, bound: &Module<'a>) -> Result<Vec<Piece<'a>>> {
    ensure!(!linked.relocations.is_empty(), "link the module with `--emit-relocs`");
    let mut base = reached(linked, bound, &is_in_base);
    base.extend((0..bound.imports.len() as u32).map(Item::Function));
    // Only the first segment is constant. A piece must not reset the variables in the others.
    let variables = linked.segments[1..].iter().map(|it| it.addresses());
    base.extend(variables.map(|it| Item::Data(it.start, it.end)));

    let mut wanted = vec![("base", None, base)];
    for (export, function) in bound.exported_functions() {
        let Some(name) = export.strip_prefix(PREFIX) else { continue };
        let mut items = reached(linked, bound, &|it| it == export);
        items.retain(|it| !matches!(it, Item::Data(start, _) if !linked.segments[0].addresses().contains(start)));
        wanted.push((name, Some(function), items));
    }
    wanted[1..].sort_by_cached_key(|it| size(bound, it.2.iter()));

    let mut pieces: Vec<Piece<'_>> = Vec::new();
    for (name, start, all) in wanted {
        let is_needed = |it: &Piece<'_>| {
            let shared = size(bound, it.items.intersection(&all));
            it.start.is_none() || shared > MOST_REPEATED.max(size(bound, it.items.iter()) / 2)
        };
        let direct = pieces.iter().enumerate().filter(|it| is_needed(it.1));
        let needs: BTreeSet<_> =
            direct.flat_map(|(at, it)| it.needs.iter().copied().chain([at])).collect();
        let is_own = |item: &Item| !needs.iter().any(|&at| pieces[at].items.contains(item));
        let items: BTreeSet<_> = all.iter().copied().filter(is_own).collect();
        let mentioned = items.iter().flat_map(|item| mentions(bound, item)).copied();
        let imports: BTreeSet<_> =
            mentioned.filter(|&it| !items.contains(&Item::Function(it))).collect();
        for &at in &needs {
            let Piece { items, exports, .. } = &mut pieces[at];
            exports.extend(imports.iter().filter(|&&it| items.contains(&Item::Function(it))));
        }
        pieces.push(Piece { name, start, items, needs, imports, exports: BTreeSet::new() });
    }
    Ok(pieces)
}

/// Returns all that the exports which are `chosen` by their names can reach.
fn reached(
    linked: &Module<'_>,
    bound: &Module<'_>,
    chosen: &dyn Fn(&str) -> bool,
) -> BTreeSet<Item> {
    let roots = Vec::from_iter(bound.exported_functions().filter(|it| chosen(it.0)));
    // In the linked module, the names of most exports end in a hash.
    let is_root = |name: &str| {
        let unhashed = name.rsplit_once('_').filter(|it| it.1.len() == 16).map(|it| it.0);
        roots.iter().any(|it| it.0 == name || Some(it.0) == unhashed)
    };
    let References { slots, data } = References::of(
        linked,
        linked.exported_functions().filter(|it| is_root(it.0)).map(|it| it.1),
    );
    let mut items: BTreeSet<_> =
        data.into_iter().map(|(start, end)| Item::Data(start, end)).collect();
    let functions = roots.iter().map(|it| Item::Function(it.1));
    let mut unread: Vec<_> = slots.into_iter().map(Item::Slot).chain(functions).collect();
    while let Some(item) = unread.pop() {
        if items.insert(item) {
            unread.extend(mentions(bound, &item).iter().copied().map(Item::Function));
        }
    }
    items
}

/// Returns the functions that `item` names by their indices.
fn mentions<'a>(bound: &'a Module<'_>, item: &Item) -> &'a [u32] {
    match item {
        Item::Function(index) => &bound.functions[*index as usize].callees,
        Item::Slot(slot) => std::slice::from_ref(&bound.slots[slot]),
        Item::Data(..) => &[],
    }
}

/// Returns the bytes that `items` take.
fn size<'a>(bound: &Module<'_>, items: impl Iterator<Item = &'a Item>) -> usize {
    let size = |item: &Item| match *item {
        Item::Function(index) => {
            bound.functions[index as usize].body.as_ref().map_or(0, |it| it.range().len())
        }
        Item::Slot(_) => 1,
        Item::Data(start, end) => end - start,
    };
    items.map(size).sum()
}
