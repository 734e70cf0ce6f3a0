//! Reads a WebAssembly module into lists of its parts. It knows only what Rust's linker and wasm-bindgen write.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Result, bail};
use wasmparser::{
    ConstExpr, DataKind, ElementItems, ElementKind, Export, ExternalKind, FuncType, FunctionBody,
    Global, Import, KnownCustom, Linking, MemoryType, Operator, Parser, Payload, SymbolInfo,
    TableType, TypeRef,
};

/// A function, which is either imported or defined.
pub(crate) struct Function<'a> {
    /// The index of its type.
    pub(crate) ty: u32,
    pub(crate) body: Option<FunctionBody<'a>>,
    /// The positions in the file of the code that only leads to a trap, and is left out: see [`Function::read`].
    pub(crate) doomed: Vec<Range<usize>>,
    /// The functions that the rest of its code calls directly.
    pub(crate) callees: Vec<u32>,
}

impl<'a> Function<'a> {
    /// Notes what `body` calls, and which of its code is doomed.
    ///
    /// Code is doomed if it runs into `unreachable` without a branch. That is how a panic ends. Nothing prints a
    /// panic's message in a browser, so the code may as well trap at once, which drops the messages and their
    /// formatting.
    fn read(&mut self, body: FunctionBody<'a>) -> Result<()> {
        use Operator::*;
        let mut operators = body.get_operators_reader()?;
        // Where the code since the latest branch or label starts, and how many calls came before it.
        let mut start = (operators.original_position(), 0);
        while !operators.eof() {
            match operators.read_with_offset()? {
                (Call { function_index }, _) => self.callees.push(function_index),
                (Unreachable, at) => {
                    self.doomed.push(start.0..at);
                    self.callees.truncate(start.1);
                }
                (
                    Block { .. }
                    | Loop { .. }
                    | If { .. }
                    | Else
                    | End
                    | Br { .. }
                    | BrIf { .. }
                    | BrTable { .. }
                    | Return,
                    _,
                ) => {
                    start = (operators.original_position(), self.callees.len());
                }
                _ => {}
            }
        }
        self.body = Some(body);
        Ok(())
    }

    /// Whether the code at `position` in the file is kept.
    pub(crate) fn keeps(&self, position: usize) -> bool {
        !self.doomed.iter().any(|it| it.contains(&position))
    }
}

/// Bytes that memory starts out with.
pub(crate) struct Segment<'a> {
    pub(crate) address: usize,
    pub(crate) bytes: &'a [u8],
    /// Where the bytes start in the file.
    pub(crate) position: usize,
}

impl Segment<'_> {
    pub(crate) fn addresses(&self) -> Range<usize> {
        self.address..self.address + self.bytes.len()
    }
}

#[derive(Default)]
pub(crate) struct Module<'a> {
    pub(crate) types: Vec<FuncType>,
    /// The imports, which are all functions, and so are the first of `functions`.
    pub(crate) imports: Vec<Import<'a>>,
    pub(crate) functions: Vec<Function<'a>>,
    pub(crate) tables: Vec<TableType>,
    pub(crate) memories: Vec<MemoryType>,
    pub(crate) globals: Vec<Global<'a>>,
    pub(crate) exports: Vec<Export<'a>>,
    /// The index of the table of functions. A function pointer is a slot in that table.
    pub(crate) function_table: Option<u32>,
    /// The function in each slot of the table.
    pub(crate) slots: BTreeMap<u32, u32>,
    pub(crate) segments: Vec<Segment<'a>>,
    /// The linker's symbols, if it was told to keep its relocations.
    pub(crate) symbols: Vec<SymbolInfo<'a>>,
    /// Each position in the file that refers to a symbol, with the relocation that the linker applied there.
    pub(crate) relocations: BTreeMap<usize, wasmparser::RelocationEntry>,
}

impl<'a> Module<'a> {
    pub(crate) fn read(bytes: &'a [u8]) -> Result<Self> {
        let (mut module, mut section_starts, mut bodies) = (Self::default(), Vec::new(), 0);
        for payload in Parser::new(0).parse_all(bytes) {
            let payload = payload?;
            section_starts.extend(payload.as_section().map(|(_, range)| range.start));
            match payload {
                Payload::CodeSectionEntry(body) => {
                    module.functions[module.imports.len() + bodies].read(body)?;
                    bodies += 1;
                }
                Payload::CustomSection(section) => {
                    module.add_custom(section.as_known(), &section_starts)?
                }
                section => module.add(section)?,
            }
        }
        Ok(module)
    }

    /// Lists the exported functions by their names.
    pub(crate) fn exported_functions(&self) -> impl Iterator<Item = (&'a str, u32)> {
        self.exports.iter().filter(|it| it.kind == ExternalKind::Func).map(|it| (it.name, it.index))
    }

    fn add(&mut self, section: Payload<'a>) -> Result<()> {
        let function = |ty| Function { ty, body: None, doomed: Vec::new(), callees: Vec::new() };
        match section {
            Payload::TypeSection(all) => self.types = listed(all.into_iter_err_on_gc_types())?,
            Payload::ImportSection(all) => {
                self.imports = listed(all.into_imports())?;
                for import in &self.imports {
                    let TypeRef::Func(ty) = import.ty else { bail!("{import:?} is no function") };
                    self.functions.push(function(ty));
                }
            }
            Payload::FunctionSection(all) => {
                self.functions.extend(listed(all)?.into_iter().map(function))
            }
            Payload::TableSection(all) => self.tables.extend(listed(all)?.iter().map(|it| it.ty)),
            Payload::MemorySection(all) => self.memories = listed(all)?,
            Payload::GlobalSection(all) => self.globals = listed(all)?,
            Payload::ExportSection(all) => self.exports = listed(all)?,
            Payload::ElementSection(all) => {
                for element in listed(all)? {
                    let (
                        ElementKind::Active { table_index, offset_expr },
                        ElementItems::Functions(functions),
                    ) = (element.kind, element.items)
                    else {
                        bail!("an element segment is not a plain list of functions");
                    };
                    self.function_table = table_index;
                    self.slots.extend((constant(&offset_expr)?..).zip(listed(functions)?));
                }
            }
            Payload::DataSection(all) => {
                for data in listed(all)? {
                    let DataKind::Active { offset_expr, .. } = data.kind else {
                        bail!("data is passive")
                    };
                    let (address, position) =
                        (constant(&offset_expr)? as usize, data.range.end - data.data.len());
                    self.segments.push(Segment { address, bytes: data.data, position });
                }
            }
            Payload::StartSection { .. } | Payload::TagSection(_) => {
                bail!("the module has a start or tags")
            }
            _ => {}
        }
        Ok(())
    }

    fn add_custom(&mut self, section: KnownCustom<'a>, section_starts: &[usize]) -> Result<()> {
        match section {
            KnownCustom::Linking(subsections) => {
                for subsection in subsections {
                    if let Linking::SymbolTable(symbols) = subsection? {
                        self.symbols = listed(symbols)?;
                    }
                }
            }
            KnownCustom::Reloc(relocations) => {
                let start = section_starts[relocations.section_index() as usize];
                let entries = listed(relocations.entries())?;
                self.relocations
                    .extend(entries.into_iter().map(|it| (start + it.offset as usize, it)));
            }
            _ => {}
        }
        Ok(())
    }
}

fn listed<T>(items: impl IntoIterator<Item = wasmparser::Result<T>>) -> Result<Vec<T>> {
    Ok(items.into_iter().collect::<Result<_, _>>()?)
}

fn constant(expression: &ConstExpr<'_>) -> Result<u32> {
    match expression.get_operators_reader().read()? {
        Operator::I32Const { value } => Ok(value as u32),
        other => bail!("an offset is {other:?}"),
    }
}
