//! Writes one piece as a WebAssembly module.
//!
//! Pieces import everything from the module `""`, for which `js/src/pieces.ts` passes the exports of all the pieces
//! that it has instantiated. A function is named by its index in the whole program.

use std::borrow::Cow;
use std::collections::HashMap;
use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{
    CodeSection, ConstExpr, DataSection, ElementSection, Elements, EntityType, ExportKind,
    ExportSection, FunctionSection, GlobalSection, ImportSection, MemorySection, StartSection,
    TableSection, TypeSection,
};

use crate::module::Module;
use crate::pieces::{Item, Piece, is_in_base};

/// Objects in memory that lie at most this many bytes apart share a segment, whose header would take as many.
const SMALL_GAP: usize = 8;

/// The sections of a piece, and its own numbering of the program's functions and types.
#[derive(Default)]
struct Writer {
    function_indices: HashMap<u32, u32>,
    /// The types that the piece uses, in the order in which it numbers them.
    types: Vec<u32>,
    imports: ImportSection,
    tables: TableSection,
    memories: MemorySection,
    globals: GlobalSection,
    exports: ExportSection,
}

impl Reencode for Writer {
    type Error = Infallible;

    fn function_index(&mut self, function: u32) -> Result<u32, reencode::Error> {
        Ok(self.function_indices[&function])
    }

    fn type_index(&mut self, ty: u32) -> Result<u32, reencode::Error> {
        let known = self.types.iter().position(|&it| it == ty);
        self.types.extend(known.is_none().then_some(ty));
        Ok(known.unwrap_or(self.types.len() - 1) as u32)
    }
}

/// Returns the bytes of `piece`. Its data comes from the module that was `linked`, and the rest from the one that
/// wasm-bindgen has `bound`.
pub(crate) fn module(
    piece: &Piece<'_>,
    linked: &Module<'_>,
    bound: &Module<'_>,
) -> Result<Vec<u8>> {
    let own = piece
        .items
        .iter()
        .filter_map(|it| if let Item::Function(it) = it { Some(*it) } else { None });
    let all: Vec<_> = piece.imports.iter().copied().chain(own).collect();
    let mut writer =
        Writer { function_indices: all.iter().copied().zip(0..).collect(), ..Writer::default() };
    match piece.start {
        None => writer.define_state(bound)?,
        Some(_) => writer.import_state(bound)?,
    }
    let (mut functions, mut code) = (FunctionSection::new(), CodeSection::new());
    for index in all {
        let function = &bound.functions[index as usize];
        let ty = writer.type_index(function.ty)?;
        if piece.imports.contains(&index) {
            writer.imports.import("", &index.to_string(), EntityType::Function(ty));
        } else if let Some(body) = &function.body {
            functions.function(ty);
            let (mut copy, mut operators) =
                (writer.new_function_with_parsed_locals(body)?, body.get_operators_reader()?);
            while !operators.eof() {
                let (operator, position) = operators.read_with_offset()?;
                if function.keeps(position) {
                    copy.instruction(&writer.instruction(operator)?);
                }
            }
            code.function(&copy);
        } else {
            let import = &bound.imports[index as usize];
            writer.imports.import(import.module, import.name, EntityType::Function(ty));
        }
    }
    for index in &piece.exports {
        writer.exports.export(&index.to_string(), ExportKind::Func, writer.function_indices[index]);
    }
    let mut types = TypeSection::new();
    for ty in writer.types.clone() {
        types.ty().func_type(&writer.func_type(bound.types[ty as usize].clone())?);
    }

    let mut module = wasm_encoder::Module::new();
    module.section(&types).section(&writer.imports).section(&functions).section(&writer.tables);
    module.section(&writer.memories).section(&writer.globals).section(&writer.exports);
    if let Some(start) = piece.start {
        module.section(&StartSection { function_index: writer.function_indices[&start] });
    }
    module.section(&writer.elements(piece, bound)).section(&code).section(&data(piece, linked));
    Ok(module.finish())
}

impl Writer {
    /// Gives `base` the memory, the tables and the globals, and exports them beside what the glue calls.
    fn define_state(&mut self, bound: &Module<'_>) -> Result<()> {
        for (index, &memory) in (0..).zip(&bound.memories) {
            self.memories.memory(memory.into());
            self.exports.export(&format!("m{index}"), ExportKind::Memory, index);
        }
        for (index, &table) in (0..).zip(&bound.tables) {
            self.tables.table(table.try_into()?);
            self.exports.export(&format!("t{index}"), ExportKind::Table, index);
        }
        for (index, global) in (0..).zip(&bound.globals) {
            self.globals.global(global.ty.try_into()?, &global.init_expr.clone().try_into()?);
            self.exports.export(&format!("g{index}"), ExportKind::Global, index);
        }
        for export in bound.exports.iter().filter(|it| is_in_base(it.name)) {
            let index = self.external_index(export.kind, export.index)?;
            self.exports.export(export.name, export.kind.into(), index);
        }
        Ok(())
    }

    /// Imports what [`define_state`](Self::define_state) exports, so that all of it keeps its index.
    fn import_state(&mut self, bound: &Module<'_>) -> Result<()> {
        for (index, &memory) in bound.memories.iter().enumerate() {
            self.imports.import("", &format!("m{index}"), EntityType::Memory(memory.into()));
        }
        for (index, &table) in bound.tables.iter().enumerate() {
            self.imports.import("", &format!("t{index}"), EntityType::Table(table.try_into()?));
        }
        for (index, global) in bound.globals.iter().enumerate() {
            self.imports.import(
                "",
                &format!("g{index}"),
                EntityType::Global(global.ty.try_into()?),
            );
        }
        Ok(())
    }

    /// Fills the piece's slots of the table, with one segment for each run of neighbours.
    fn elements(&self, piece: &Piece<'_>, bound: &Module<'_>) -> ElementSection {
        let slots = piece
            .items
            .iter()
            .filter_map(|it| if let Item::Slot(it) = it { Some(*it) } else { None });
        let mut section = ElementSection::new();
        for run in Vec::from_iter(slots).chunk_by(|a, b| a + 1 == *b) {
            let functions =
                run.iter().map(|slot| self.function_indices[&bound.slots[slot]]).collect();
            let offset = ConstExpr::i32_const(run[0] as i32);
            section.active(
                bound.function_table,
                &offset,
                Elements::Functions(Cow::Owned(functions)),
            );
        }
        section
    }
}

/// Writes the piece's objects to memory, with one segment for each run of neighbours.
fn data(piece: &Piece<'_>, linked: &Module<'_>) -> DataSection {
    let mut section = DataSection::new();
    for segment in &linked.segments {
        let mut runs: Vec<(usize, usize)> = Vec::new();
        for item in &piece.items {
            let Item::Data(start, end) = *item else { continue };
            match runs.last_mut() {
                _ if !segment.addresses().contains(&start) => {}
                Some(run) if start <= run.1 + SMALL_GAP => run.1 = run.1.max(end),
                _ => runs.push((start, end)),
            }
        }
        for (start, end) in runs {
            let bytes = &segment.bytes[start - segment.address..end - segment.address];
            section.active(0, &ConstExpr::i32_const(start as i32), bytes.iter().copied());
        }
    }
    section
}
