//! Finds the constant data and the function pointers that some functions can reach.
//!
//! In the code these are plain numbers, so only the linker's relocations tell them from other numbers. wasm-bindgen
//! renumbers the functions, but it moves neither data nor table slots, so the answers also hold for its output.

use std::collections::{BTreeSet, HashMap, HashSet};

use wasmparser::{RelocationType, SymbolInfo};

use crate::module::Module;

/// What some functions can reach other than by direct calls.
#[derive(Clone, Default)]
pub(crate) struct References {
    /// The slots in the table of functions.
    pub(crate) slots: BTreeSet<u32>,
    /// The start and the end of each object in memory.
    pub(crate) data: BTreeSet<(usize, usize)>,
}

impl References {
    /// Follows the relocations of `linked` from the functions `roots`.
    pub(crate) fn of(linked: &Module<'_>, roots: impl Iterator<Item = u32>) -> Self {
        let slot_of: HashMap<_, _> =
            linked.slots.iter().map(|(slot, function)| (function, slot)).collect();
        let code_of =
            |function: u32| linked.functions[function as usize].body.as_ref().map(|it| it.range());
        let doomed = linked.functions.iter().flat_map(|it| &it.doomed);
        let doomed: HashSet<_> =
            doomed.flat_map(|it| linked.relocations.range(it.clone())).map(|it| it.0).collect();
        // Each function or object that is still to be searched, as its bytes in the file.
        let mut unread: Vec<_> = roots.filter_map(code_of).collect();
        let (mut found, mut seen) = (Self::default(), HashSet::new());
        while let Some(bytes) = unread.pop() {
            if !seen.insert(bytes.clone()) {
                continue;
            }
            for (_, relocation) in
                linked.relocations.range(bytes).filter(|it| !doomed.contains(it.0))
            {
                // The index of this kind of relocation is that of a type, and not of a symbol.
                if relocation.ty == RelocationType::TypeIndexLeb {
                    continue;
                }
                match linked.symbols[relocation.index as usize] {
                    SymbolInfo::Func { index, .. } => {
                        unread.extend(code_of(index));
                        if relocation.ty != RelocationType::FunctionIndexLeb {
                            found.slots.extend(slot_of.get(&index).copied());
                        }
                    }
                    SymbolInfo::Data { symbol: Some(object), .. } => {
                        // Data that starts out as zeros has no segment.
                        let Some(segment) = linked.segments.get(object.index as usize) else {
                            continue;
                        };
                        let (start, end) =
                            (object.offset as usize, (object.offset + object.size) as usize);
                        if end <= segment.bytes.len() {
                            unread.push(segment.position + start..segment.position + end);
                            found.data.insert((segment.address + start, segment.address + end));
                        }
                    }
                    _ => {}
                }
            }
        }
        found
    }
}
